"""Imports the listed sites' pages from WARC files, through the crawl's own extraction."""

from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from classifier.versions.active import stored_model
from corpus.articles.store import store_all
from corpus.blacklist.edits import ListEdits
from corpus.crawl_state.reservations import load_signals
from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.pool.pool import BATCH, JobFailed, core_count
from corpus.records import IncomingArticle
from corpus.rejections import Rejection
from corpus.utils.progress import Progress
from corpus.workspace import Workspace
from crawler.pool import tasks
from crawler.pool.tasks import Job, Reading, settle_url
from crawler.runs.reservations import OriginRules
from crawler.warc.reader import ArchivedPage, listed_pages

STORED_AT_ONCE = 50


def import_archive(workspace: Workspace, path: Path, progress: Progress | None = None) -> Counter[str]:
    """Returns how many records were `new`, `duplicate` or `revised`, or skipped for each reason."""
    counts: Counter[str] = Counter()
    submitted: deque[tuple[Future[tuple[Reading | Rejection, str | None]], ArchivedPage]] = deque()
    batch: list[IncomingArticle] = []
    list_edits, is_reserved = ListEdits(workspace.list_text), _known_reservations(workspace.db)

    def collect(left: int) -> None:
        while len(submitted) > left:
            future, page = submitted.popleft()
            has_failed = isinstance(future.exception(), JobFailed)
            outcome = Rejection.EXTRACTION_FAILED if has_failed else future.result()[0]
            if isinstance(outcome, Rejection):
                counts[outcome] += 1
            else:
                outcome.incoming.fetched_at = page.fetched_at
                outcome.incoming.article.opted_out |= is_reserved(page.download.url)
                settle_url(outcome.incoming, page.download.url, workspace.site_list)
                batch.append(outcome.incoming)
        if len(batch) >= STORED_AT_ONCE or not left:
            with workspace.db.write() as connection:
                list_edits.reassign(connection, [incoming.article for incoming in batch])
                stored = store_all(connection, batch)
            counts.update(each.outcome.replace("unchanged", "duplicate") for each in stored)
            batch.clear()

    with tasks.scoring_pool(stored_model(workspace.db)) as pool:
        try:
            for page in listed_pages(path, workspace.site_list, counts, progress):
                job = Job(
                    page.site, path.name, page.notes.listed_at, page.notes.announced, page.notes.dropped
                )
                submitted.append((pool.submit(tasks.read_article, page.download, page.following, job), page))
                collect(left=4 * BATCH * core_count())
        except NewssiftError:
            collect(left=0)  # what came before the damage
            raise
        collect(left=0)
    return counts


def _known_reservations(db: Database) -> Callable[[str], bool]:
    """What a site has reserved, as far as a crawl has seen, also holds for its archived pages."""

    @lru_cache(maxsize=1024)
    def rules_of(origin: str) -> OriginRules:
        with db.read() as connection:
            return OriginRules(load_signals(connection, origin))

    return lambda url: rules_of("{}://{}".format(*urlsplit(url))).opt_out(url)
