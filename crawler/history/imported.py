"""Fetches the URLs that `newssift import` has queued, host by host."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from math import inf
from time import monotonic

from corpus.blacklist.outlets import outlet_of
from corpus.crawl_state.health import load_health
from corpus.history.queue import Queue, count_imported, imported_hosts
from corpus.rejections import Problem, Rejection
from corpus.utils.text import counted
from corpus.utils.urls import host_of
from crawler.download.private_addresses import is_private
from crawler.download.response import OutOfTime
from crawler.history.recovery import Recovery, captures_of
from crawler.history.summary import reasons_in_words
from crawler.history.tenure import LOOK_BACK, PARKED, FrontPages
from crawler.history.wayback import ArchiveFailed, Excluded, Wayback
from crawler.pipelines import StorePipeline
from crawler.runs.concurrency import for_each
from crawler.runs.context import CrawlContext
from crawler.runs.run import SITES_AT_ONCE

HOURLY_ATTEMPTS = 5  # then a URL is left to the history crawl


class ImportedUrls:
    """With a `wayback`, what a site no longer serves is taken from there."""

    def __init__(
        self,
        context: CrawlContext,
        store: StorePipeline,
        wayback: Wayback | None = None,
        is_chosen: Callable[[str], bool] = lambda host: True,
    ) -> None:
        self._context, self._store, self._wayback = context, store, wayback
        self._most_attempts = None if wayback else HOURLY_ATTEMPTS
        with context.db.read() as connection:
            self.hosts = list(filter(is_chosen, imported_hosts(connection, self._most_attempts)))
            self._healths = load_health(connection) if self.hosts else {}
        self.under_way: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.obstacle: str | None = None

    async def fetch(self, deadline: float = inf) -> None:
        hosts = takewhile(lambda _: monotonic() < deadline, self.hosts)
        await for_each(hosts, lambda host: self._fetch_host(host, deadline), SITES_AT_ONCE)

    def summary(self) -> str:
        if not self.hosts:
            return ""
        with self._context.db.read() as connection:
            left = count_imported(connection)
        words = f"Imported URLs: {counted(self.counts['new'], 'new article')}, {left.total():,} not stored"
        words += f" ({reasons_in_words(left)})." if left else "."
        if self.obstacle:
            return f"{words} The Wayback Machine could not be used ({self.obstacle})."
        if left and not self._wayback:
            return f"{words} `scrapy crawl history` also looks for them in the Wayback Machine."
        return words

    async def _fetch_host(self, host: str, deadline: float) -> None:
        site_list = self._context.site_list
        site, queue = site_list.named(host), Queue(self._context.db, host, None)

        def owns(url: str) -> bool:
            return outlet_of(host_of(url)) == outlet_of(host) or bool(
                site and site_list.belongs_to(site, url)
            )

        health = self._healths.get(site.name) if site else None
        parked_at = health.problem_since if health and health.problem == Problem.PARKED else None
        recovery = Recovery(self._context, self._store, queue, owns, self.counts)
        self.under_way.add(host)
        with suppress(OutOfTime):
            if not parked_at:
                await recovery.from_site(deadline, self._most_attempts)
        self.under_way.remove(host)
        try:
            if (
                self._wayback
                and not is_private(host)
                and (times := await self._look_up(self._wayback, queue))
            ):
                pages = FrontPages(self._context, self._wayback, host, owns)
                tenure = await pages.tenure(min(times) - LOOK_BACK, max(times), False, None)
                tenure.end_by(parked_at, PARKED)
                tenure.end_by(queue.first_parked_capture(tenure.start), PARKED)
                await recovery.from_archive(self._wayback, tenure, is_live=not tenure.end)
        except ArchiveFailed as failure:
            self.obstacle = str(failure)
        except Excluded, OutOfTime:
            pass
        queue.drop_stored()
        self._context.fetcher.leave(host)

    async def _look_up(self, wayback: Wayback, queue: Queue) -> list[datetime]:
        """Find each URL's first capture. Returns the times of those that wait."""
        for link in queue.due_at_archive(captured=False):
            if captures := await captures_of(wayback, link.url):
                link.captured_at, link.captured_url, _ = captures[0]
            else:
                link.archive_rejection = Rejection.GONE
            queue.save(link)
        return [link.captured_at for link in queue.due_at_archive() if link.captured_at]
