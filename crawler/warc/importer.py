"""Imports the listed sites' pages from WARC files, through the crawl's own extraction."""

import zlib
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from classifier.versions.active import stored_model
from corpus.articles.store import store_all
from corpus.blacklist.sites import SiteList
from corpus.errors import NewssiftError
from corpus.pool.pool import BATCH, JobFailed, core_count
from corpus.records import IncomingArticle
from corpus.rejections import Rejection
from corpus.utils.dates import parse_date
from corpus.utils.progress import Progress
from corpus.utils.urls import clean_url
from corpus.workspace import Workspace
from crawler.download.response import MAX_PAGE_BYTES, Download, is_cut_off, merge_headers
from crawler.pool import tasks
from crawler.pool.tasks import settle_url
from crawler.warc.recorder import LISTED_DATE, ROLE

STORED_AT_ONCE = 50


class _Page(NamedTuple):
    download: Download
    site: str
    fetched_at: datetime | None
    listed_at: datetime | None


def import_archive(workspace: Workspace, path: Path, progress: Progress | None = None) -> Counter[str]:
    """Returns how many records were `new`, `duplicate` or `revised`, or skipped for each reason."""
    counts: Counter[str] = Counter()
    submitted: deque[tuple[Future[IncomingArticle | Rejection], str, datetime | None]] = deque()
    incoming_articles: list[IncomingArticle] = []

    def collect(left: int) -> None:
        while len(submitted) > left:
            future, url, fetched_at = submitted.popleft()
            outcome = (
                Rejection.EXTRACTION_FAILED if isinstance(future.exception(), JobFailed) else future.result()
            )
            if isinstance(outcome, Rejection):
                counts[outcome] += 1
            else:
                outcome.fetched_at = fetched_at
                settle_url(outcome, url, workspace.site_list)
                incoming_articles.append(outcome)
        if len(incoming_articles) >= STORED_AT_ONCE or not left:
            with workspace.db.write() as connection:
                stored = store_all(connection, incoming_articles)
            counts.update(each.outcome.replace("unchanged", "duplicate") for each in stored)
            incoming_articles.clear()

    with path.open("rb") as file, tasks.scoring_pool(stored_model(workspace.db)) as pool:
        for page in _pages(file, path.name, workspace.site_list, counts):
            future = pool.submit(tasks.read_article, page.download, page.site, path.name, page.listed_at)
            submitted.append((future, page.download.url, page.fetched_at))
            collect(left=4 * BATCH * core_count())
            if progress:
                progress(file.tell(), path.stat().st_size)
        collect(left=0)
    return counts


def _pages(file: BinaryIO, name: str, site_list: SiteList, counts: Counter[str]) -> Iterator[_Page]:
    records = 0
    try:
        for record in ArchiveIterator(file):
            records += 1
            if record.rec_type == "response" and record.rec_headers.get(ROLE) != "discovery":
                page = _page(record, site_list)
                if isinstance(page, _Page):
                    yield page
                else:
                    counts[page] += 1
    except (ArchiveLoadFailed, zlib.error, EOFError, AttributeError) as error:  # the last, for half a header
        if "non-chunked gzip" in str(error):
            raise NewssiftError(
                f"{name} was gzipped as a whole. Unzip it, and import the .warc file."
            ) from None
        counts["truncated"] += 1
    if not records:
        raise NewssiftError(f"{name} is not a WARC file.")


def _page(record: Any, site_list: SiteList) -> _Page | str:
    """A listed site's page, or why the record is skipped."""
    fields, http = record.rec_headers, record.http_headers
    url = clean_url(fields.get("WARC-Target-URI") or "")
    if not url or not (site := site_list.find(url)):
        return "not_listed"
    if not http or http.get_statuscode() != "200":
        return "no_page"
    body = record.content_stream().read(MAX_PAGE_BYTES + 1)
    if len(body) > MAX_PAGE_BYTES:
        return Rejection.TOO_LARGE
    record.raw_stream.read(MAX_PAGE_BYTES)  # a chunked body's trailer
    if fields.get("WARC-Truncated") or record.raw_stream.limit or is_cut_off(body):
        return "truncated"
    fetched_at, listed_at = (parse_date(fields.get(name) or "") for name in ("WARC-Date", LISTED_DATE))
    return _Page(Download(url, 200, merge_headers(http.headers), body), site.name, fetched_at, listed_at)
