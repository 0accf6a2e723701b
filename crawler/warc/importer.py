"""Imports the listed sites' pages from WARC files, through the crawl's own extraction."""

import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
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
from crawler.download.response import MAX_PAGE_BYTES, Download, is_cut_off, merge_headers, refusal
from crawler.pool import tasks
from crawler.pool.tasks import Job, Reading, settle_url
from crawler.warc.recorder import LISTED_DATE, ROLE, SOFTWARE, Notes

STORED_AT_ONCE = 50

_DAMAGE = (ArchiveLoadFailed, zlib.error, EOFError, AttributeError)  # the last, for half a header


class _Page(NamedTuple):
    download: Download
    following: list[Download]
    site: str
    fetched_at: datetime | None
    notes: Notes


def import_archive(workspace: Workspace, path: Path, progress: Progress | None = None) -> Counter[str]:
    """Returns how many records were `new`, `duplicate` or `revised`, or skipped for each reason."""
    counts: Counter[str] = Counter()
    submitted: deque[tuple[Future[tuple[Reading | Rejection, str | None]], str, datetime | None]] = deque()
    incoming_articles: list[IncomingArticle] = []

    def collect(left: int) -> None:
        while len(submitted) > left:
            future, url, fetched_at = submitted.popleft()
            outcome = (
                Rejection.EXTRACTION_FAILED
                if isinstance(future.exception(), JobFailed)
                else future.result()[0]
            )
            if isinstance(outcome, Rejection):
                counts[outcome] += 1
            else:
                outcome.incoming.fetched_at = fetched_at
                settle_url(outcome.incoming, url, workspace.site_list)
                incoming_articles.append(outcome.incoming)
        if len(incoming_articles) >= STORED_AT_ONCE or not left:
            with workspace.db.write() as connection:
                stored = store_all(connection, incoming_articles)
            counts.update(each.outcome.replace("unchanged", "duplicate") for each in stored)
            incoming_articles.clear()

    with path.open("rb") as file, tasks.scoring_pool(stored_model(workspace.db)) as pool:
        for page in _pages(file, path, workspace.site_list, counts):
            job = Job(page.site, path.name, page.notes.listed_at, page.notes.announced, page.notes.dropped)
            future = pool.submit(tasks.read_article, page.download, page.following, job)
            submitted.append((future, page.download.url, page.fetched_at))
            collect(left=4 * BATCH * core_count())
            if progress:
                progress(file.tell(), path.stat().st_size)
        collect(left=0)
    return counts


def _pages(file: BinaryIO, path: Path, site_list: SiteList, counts: Counter[str]) -> Iterator[_Page]:
    records, name = 0, path.name
    try:
        with path.open("rb") as second_reader:
            extras = _Extras(second_reader)
            for record in ArchiveIterator(file):
                records += 1
                role = record.rec_headers.get(ROLE, "article")
                if (record.rec_type == "response" and role == "article") or role == "notes":
                    page = _page(record, site_list, extras)
                    if isinstance(page, _Page):
                        yield page
                    elif page:
                        counts[page] += 1
    except _DAMAGE as error:
        if "non-chunked gzip" in str(error):
            raise NewssiftError(
                f"{name} was gzipped as a whole. Unzip it, and import the .warc file."
            ) from None
        counts["truncated"] += 1
    if not records:
        raise NewssiftError(f"{name} is not a WARC file.")


def _page(record: Any, site_list: SiteList, extras: "_Extras") -> _Page | str | None:
    """A listed site's page, or why the record is skipped."""
    fields = record.rec_headers
    url = clean_url(fields.get("WARC-Target-URI") or "")
    notes = extras.notes(url) or Notes(parse_date(fields.get(LISTED_DATE) or ""))
    if notes.is_refused != (record.rec_type == "metadata"):  # then the notes stand in the page's place
        return None
    if not url or not (site := site_list.find(url)):
        return "not_listed"
    download = refusal(url) if notes.is_refused else _download(record, url)
    if isinstance(download, str):
        return download
    fetched_at = parse_date(fields.get("WARC-Date") or "")
    return _Page(download, extras.pages(notes.following), site.name, fetched_at, notes)


def _download(record: Any, url: str) -> Download | str:
    http = record.http_headers
    if not http or http.get_statuscode() not in ("200", "203"):
        return "no_page"
    body = record.content_stream().read(MAX_PAGE_BYTES + 1)
    if len(body) > MAX_PAGE_BYTES:
        return Rejection.TOO_LARGE
    record.raw_stream.read(MAX_PAGE_BYTES)  # a chunked body's trailer
    if record.rec_headers.get("WARC-Truncated") or record.raw_stream.limit or is_cut_off(body):
        return "truncated"
    return Download(url, 200, merge_headers(http.headers), body)


class _Extras:
    """The notes and later pages in one of the crawl's own files. They follow their article's first page."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._offsets: dict[tuple[str, str | None], int] = {}
        with suppress(*_DAMAGE):
            records = ArchiveIterator(file)
            first = next(records, None)
            is_ours = (
                first and first.rec_type == "warcinfo" and SOFTWARE.encode() in first.raw_stream.read(100)
            )
            for record in records if is_ours else ():
                key = record.rec_headers.get(ROLE), record.rec_headers.get("WARC-Target-URI")
                if key[0] in ("notes", "following"):
                    self._offsets[key] = records.get_record_offset()

    def notes(self, url: str | None) -> Notes | None:
        with suppress(ValueError, KeyError, TypeError):  # of a record that is cut short
            if record := self._record("notes", url):
                return Notes.from_json(record.content_stream().read(MAX_PAGE_BYTES))
        return None

    def pages(self, urls: Iterable[str]) -> list[Download]:
        found = (_download(record, url) for url in urls if (record := self._record("following", url)))
        return [page for page in found if isinstance(page, Download)]

    def _record(self, role: str, url: str | None) -> Any:
        if (role, url) not in self._offsets:
            return None
        self._file.seek(self._offsets[role, url])
        return next(ArchiveIterator(self._file), None)
