"""The fetcher and the pool, set up for one spider."""

import asyncio
import logging
from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeVar

from scrapy.crawler import Crawler

from corpus.blacklist.edits import ListEdits
from corpus.pool.pool import JobFailed, Pool
from corpus.records import Article, Fingerprint, IncomingArticle, Score
from corpus.rejections import Rejection
from corpus.workspace import Workspace
from crawler.download.fetcher import Fetcher, FetchOptions
from crawler.download.response import Download, Rejected, is_cut_off
from crawler.download.throttle import SharedLimits
from crawler.pool import tasks
from crawler.pool.tasks import settle_url
from crawler.runs.reservations import Reservations
from crawler.warc.recorder import LISTED_DATE, WarcRecorder

logger = logging.getLogger(__name__)

BACKLOG_BYTES = 24 * 2**20  # of pages that wait for the pool; past it, downloads wait
LARGE_SOURCES_AT_ONCE = 6  # so that a few slow ones do not hold up the others

T = TypeVar("T")


class CrawlContext:
    """What a spider's coroutines share: the corpus, the list, the fetcher and the pool."""

    def __init__(
        self, crawler: Crawler, workspace: Workspace, pool: Pool, archive: WarcRecorder | None
    ) -> None:
        self.db, self.site_list, self.settings = workspace.db, workspace.site_list, workspace.settings
        self.stats = crawler.stats
        self._pool, self._backlog, self._room = pool, 0, asyncio.Event()
        self._room.set()
        self.large_sources = asyncio.Semaphore(LARGE_SOURCES_AT_ONCE)
        self.delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self.parallel_fetches = crawler.settings.getint("REQUESTS_PER_SITE")
        if not self.delay:  # so that the pool is kept busy even by one site
            self.parallel_fetches += 2
        limits = SharedLimits(crawler.settings.getint("CONCURRENT_REQUESTS") or 1000, self._room.wait)
        self.fetcher = Fetcher(crawler, self.site_list, limits, archive)
        self._reservations = Reservations(self.db, self.fetcher)
        self.list_edits = ListEdits(workspace.list_text)

    async def read(self, job: Callable[..., T | Rejection], download: Download, *args: Any) -> T:
        """Run a job on a download in the pool. Raises Rejected."""
        self._add_backlog(len(download.body))
        try:
            result = await asyncio.wrap_future(self._pool.submit(job, download, *args))
        except JobFailed as failure:
            logger.warning("Could not read %s: %s", download.url, failure)
            result = Rejection.EXTRACTION_FAILED
        finally:
            self._add_backlog(-len(download.body))
        if isinstance(result, Rejection):
            raise Rejected(result, download.url)
        return result

    async def analyse(self, article: Article) -> tuple[Fingerprint, Score | None]:
        return await asyncio.wrap_future(self._pool.submit(tasks.analyse, article))

    async def fetch_article(
        self,
        url: str,
        origin: str,
        deadline: float,
        may_follow: Callable[[str], bool],
        may_end_at: Callable[[str], bool] = lambda url: True,
        listed_at: datetime | None = None,
    ) -> IncomingArticle:
        """Download, extract and score one article. Raises Rejected or OutOfTime."""
        notes = {LISTED_DATE: listed_at.isoformat()} if listed_at else {}
        download = await self.fetcher.get(url, FetchOptions(deadline, may_follow, archive_notes=notes))
        if not may_end_at(download.url):
            raise Rejected(Rejection.OFF_SITE, download.url)
        if is_cut_off(download.body):
            raise Rejected(Rejection.UNREACHABLE, download.url, "the page was cut off")
        site = self.site_list.site_of(download.url)
        # What somebody checked leaves no trace but its article.
        rules = await self._reservations.rules_for(download.url, site, deadline, remember=origin == "crawl")
        if rules.reserve_mining(download.url):  # the page's own header or tag overrides the site's file
            download.headers.setdefault("tdm-reservation", "1")
        incoming: IncomingArticle = await self.read(tasks.read_article, download, site, origin, listed_at)
        incoming.article.opted_out |= rules.forbid_training(download.url)
        settle_url(incoming, url, self.site_list)
        return incoming

    def _add_backlog(self, size: int) -> None:
        self._backlog += size
        (self._room.set if self._backlog < BACKLOG_BYTES else self._room.clear)()
