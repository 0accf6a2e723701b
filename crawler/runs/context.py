"""The fetcher and the pool, set up for one spider."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import Any

from scrapy.crawler import Crawler

from corpus.blacklist.edits import ListEdits
from corpus.crawl_state.site_samples import load_sample
from corpus.pool.pool import JobFailed, Pool
from corpus.records import Article, Fingerprint, IncomingArticle, Score
from corpus.rejections import Rejection
from corpus.workspace import Workspace
from crawler.discovery.parsers.links import MAX_SOURCE_BYTES
from crawler.download.fetcher import Fetcher
from crawler.download.response import Download, Rejected
from crawler.download.throttle import SharedLimits
from crawler.extraction.site_wide import Marks, SiteSample
from crawler.pool import tasks
from crawler.runs.articles import ArticleFetch
from crawler.runs.reservations import Reservations
from crawler.warc.recorder import WarcRecorder

logger = logging.getLogger(__name__)

BACKLOG_BYTES = 24 * 2**20  # of pages that wait for the pool; past it, downloads wait
USUAL_SOURCE_BYTES = 2 * 2**20
LARGE_SOURCES_AT_ONCE = 6  # so that a few slow ones do not hold up the others


class CrawlContext:
    """What a spider's coroutines share: the corpus, the list, the fetcher and the pool."""

    def __init__(
        self, crawler: Crawler, workspace: Workspace, pool: Pool, archive: WarcRecorder | None
    ) -> None:
        self.db, self.site_list, self.settings = workspace.db, workspace.site_list, workspace.settings
        self.stats = crawler.stats
        self._pool, self._backlog, self._room = pool, 0, asyncio.Event()
        self._room.set()
        self._large_sources = asyncio.Semaphore(LARGE_SOURCES_AT_ONCE)
        self.delay = crawler.settings.getfloat("DOWNLOAD_DELAY")
        self.parallel_fetches = crawler.settings.getint("REQUESTS_PER_SITE")
        if not self.delay:  # so that the pool is kept busy even by one site
            self.parallel_fetches += 2
        limits = SharedLimits(crawler.settings.getint("CONCURRENT_REQUESTS") or 1000, self._room.wait)
        self.fetcher = Fetcher(crawler, self.site_list, limits, archive)
        self.archive = archive
        self.reservations = Reservations(self.db, self.fetcher)
        self.list_edits = ListEdits(workspace.list_text)

    async def read[T](self, job: Callable[..., T | Rejection], download: Download, *args: Any) -> T:
        """Run a job on a download in the pool. Raises Rejected."""
        self._add_backlog(len(download.body))
        try:
            result = await self.run(job, download, *args)
        except JobFailed as failure:
            logger.warning("Could not read %s: %s", download.url, failure)
            result = Rejection.EXTRACTION_FAILED
        finally:
            self._add_backlog(-len(download.body))
        if isinstance(result, Rejection):
            raise Rejected(result, download.url)
        return result

    async def read_source[T](self, read_up_to: Callable[[int], Awaitable[T]]) -> T:
        """A large source is asked for again, a few at a time: a hundred at once would take a gigabyte."""
        try:
            return await read_up_to(USUAL_SOURCE_BYTES)
        except Rejected as rejected:
            if rejected.rejection is not Rejection.TOO_LARGE:
                raise
        async with self._large_sources:  # outside the handler, whose traceback holds the first bytes
            return await read_up_to(MAX_SOURCE_BYTES)

    async def run[T](self, job: Callable[..., T], *args: Any) -> T:
        return await asyncio.wrap_future(self._pool.submit(job, *args))

    async def analyse(self, article: Article) -> tuple[Fingerprint, Score | None]:
        return await self.run(tasks.analyse, article)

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
        site_wide = self.site_wide(self.site_list.site_of(url))
        fetch = ArticleFetch(self, url, origin, deadline, may_follow, may_end_at, listed_at)
        return await fetch.finish(await fetch.read(site_wide), site_wide)

    def site_wide(self, site: str) -> Marks:
        """What the site's articles shared at its last visit."""
        with self.db.read() as connection:
            return SiteSample(load_sample(connection, site)).site_wide()

    def _add_backlog(self, size: int) -> None:
        self._backlog += size
        (self._room.set if self._backlog < BACKLOG_BYTES else self._room.clear)()
