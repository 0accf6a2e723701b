"""Fetches one queue's links: from the site, and then from the archive what the site no longer serves."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile
from math import inf
from urllib.parse import urlsplit

from corpus.articles.store import Stored
from corpus.blacklist.sites import Address
from corpus.crawl_state.links import article_at, forgotten_at
from corpus.history.period import DAY
from corpus.history.queue import PastLink, Queue
from corpus.records import IncomingArticle
from corpus.rejections import Rejection
from corpus.utils.dates import now
from corpus.utils.urls import url_key
from crawler.download.failures import is_outage
from crawler.download.reachable import try_robots_txt
from crawler.download.response import Rejected
from crawler.extraction.site_wide import Marks
from crawler.history.capture_fetch import ORIGIN, CaptureFetch
from crawler.history.tenure import PARKED, Tenure
from crawler.history.wayback import PAGES, Capture, Excluded, Wayback
from crawler.pipelines import StorePipeline
from crawler.pool.tasks import Reading
from crawler.runs.articles import ArticleFetch, SampleOfVisit
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import FAILURES_IN_A_ROW
from crawler.runs.visit import TRIES_FOR_ALL_PAGES
from crawler.url_rules.action_links import is_action_link
from crawler.url_rules.page_kind import looks_like_article

SCHEDULED_AHEAD = timedelta(days=31)  # a post's last change may come before its publication
OTHER_CAPTURES = 3  # tried when a page's first capture is of no use
_SAME_IN_EVERY_CAPTURE = (Rejection.NOT_AN_ARTICLE, Rejection.NOINDEX, Rejection.PAYWALL, Rejection.PARKED)


Fetched = tuple[ArticleFetch, Reading]


class Recovery:
    """`counts` has how many links were `tried`, and articles `new`, `archived` and `undated`."""

    def __init__(
        self,
        context: CrawlContext,
        store: StorePipeline,
        queue: Queue,
        owns: Callable[[str], bool],
        counts: Counter[str],
    ) -> None:
        self._context, self._store, self._queue, self._owns = context, store, queue, owns
        self._counts = counts
        self._failures_in_a_row = 0
        self.last_failure: Rejected | None = None  # of the site, and one that may pass

    async def from_site(self, deadline: float = inf, most_attempts: int | None = None) -> None:
        """Raises OutOfTime."""
        due = self._queue.due_at_site(most_attempts)
        links = takewhile(lambda _: self._failures_in_a_row < FAILURES_IN_A_ROW, due)
        await self._fetch_all(links, partial(self._fetch, deadline), self._context.parallel_fetches)

    async def from_archive(self, wayback: Wayback, tenure: Tenure, is_live: bool) -> None:
        """One at a time and oldest first, so that a parked page stops the rest. Raises ArchiveFailed."""
        await self._fetch_all(
            self._queue.due_at_archive(), partial(self._recover, wayback, tenure, is_live), 1
        )

    async def _fetch_all(
        self,
        links: Iterator[PastLink],
        fetch: Callable[[PastLink, Marks], Awaitable[Fetched | None]],
        at_once: int,
    ) -> None:
        context = self._context
        # It is not saved, since the hourly crawl needs what today's articles share.
        sample = SampleOfVisit(context, context.site_list.site_of(f"http://{self._queue.scope}"))

        async def fetch_each() -> None:
            for link in links:
                with self._context.db.read() as connection:
                    if article_at(connection, link.url):  # by another crawl, or at another address
                        continue
                if fetched := await fetch(link, sample.site_wide):
                    sample.add(fetched[1].marks)
                    storing.create_task(self._submit(link, *fetched, sample))
                self._counts["tried"] += 1
                await asyncio.sleep(0)  # a link may be passed over without a request

        async with asyncio.TaskGroup() as storing:
            faults = await asyncio.gather(*(fetch_each() for _ in range(at_once)), return_exceptions=True)
            sample.close()
        for fault in filter(None, faults):  # only now, so that what was fetched is stored
            raise fault

    async def _fetch(self, deadline: float, link: PastLink, site_wide: Marks) -> Fetched | None:
        def may_follow(url: str) -> bool:  # an imported URL may be a shortener's
            is_short = link.origin is not None and not looks_like_article(link.url)
            return not is_action_link(url) and (is_short or self._owns(url))

        url = link.url
        if not link.scheme_given:
            url, _ = await try_robots_txt(self._context.fetcher, Address(url, False), deadline)
        origin, date = link.origin or ORIGIN, link.published_at
        fetch = ArticleFetch(self._context, url, origin, deadline, may_follow, may_follow, date)
        fetch.must_be_whole = link.attempts < TRIES_FOR_ALL_PAGES
        try:
            if is_action_link(link.url):
                raise Rejected(Rejection.NOT_AN_ARTICLE, link.url)
            reading = await fetch.read(site_wide)
            if _is_another_article(link, reading.incoming):
                raise Rejected(Rejection.GONE, link.url)
        except Rejected as rejected:
            self._failures_in_a_row = self._failures_in_a_row + 1 if rejected.rejection.is_failure else 0
            self.last_failure = rejected.with_traceback(None) if is_outage(rejected) else self.last_failure
            self._reject(link, rejected.rejection)
            return None
        self._failures_in_a_row = 0
        return fetch, reading

    async def _recover(
        self, wayback: Wayback, tenure: Tenure, is_live: bool, link: PastLink, site_wide: Marks
    ) -> Fetched | None:
        context = self._context
        first = Capture(link.captured_at or link.latest, link.captured_url or link.url)
        if not tenure.covers(first.at):
            return None
        is_reserved = False
        with suppress(Rejected):  # what the site asks today also holds for its old pages
            if is_live:
                if not (await context.fetcher.robots(link.url, inf)).allows(link.url):
                    self._reject(link, Rejection.ROBOTS)
                    return None
                rules = await context.reservations.rules_for(
                    link.url, context.site_list.site_of(link.url), inf, remember=False
                )
                is_reserved = rules.opt_out(link.url)
        captures, rejections = [first], []
        for capture in captures:
            fetch = CaptureFetch(context, wayback, tenure, capture, link, self._owns)
            fetch.must_be_whole = not link.archive_rejection
            try:
                reading = await fetch.read(site_wide)
            except Rejected as rejected:
                rejections.append(rejected.rejection)
                if rejected.rejection is Rejection.PARKED and not is_live:
                    tenure.end_by(capture.at, PARKED)
                if rejected.rejection in _SAME_IN_EVERY_CAPTURE:
                    break
                if capture is first:
                    others = await captures_of(wayback, link.url, first.at + timedelta(seconds=1))
                    captures += [each for each in others if tenure.covers(each.at)][:OTHER_CAPTURES]
            else:
                reading.incoming.article.opted_out |= is_reserved
                return fetch, reading
        link.archive_rejection = (
            Rejection.SERVER_ERROR if Rejection.SERVER_ERROR in rejections else rejections[0]
        )
        self._queue.save(link)
        return None

    async def _submit(
        self, link: PastLink, fetch: ArticleFetch, reading: Reading, sample: SampleOfVisit
    ) -> None:
        incoming = await sample.finish(fetch, reading)
        article, period = incoming.article, self._queue.period
        incoming.import_label = link.label
        if _is_misdated(link, incoming):
            article.published_at = link.published_at
        # An undated article counts as of the last moment at which it can have appeared.
        date = article.published_at or link.latest
        if period and not period.overlaps(date, date):
            link.earliest, link.latest = article.published_at or date - timedelta(seconds=1), date
            self._queue.save(link)
            return
        with self._context.db.read() as connection:
            is_forgotten = forgotten_at(connection, article.url or link.url)
        match Rejection.DROPPED if is_forgotten else await self._store.submit(incoming):
            case Rejection() as rejection:
                self._reject(link, rejection)
            case Stored(_, "new"):
                self._counts.update(
                    new=1, archived=isinstance(fetch, CaptureFetch), undated=not article.published_at
                )
                self._context.stats.inc_value("articles/stored")

    def _reject(self, link: PastLink, rejection: Rejection) -> None:
        link.rejection, link.attempts = rejection, link.attempts + 1
        self._queue.save(link)
        self._context.stats.inc_value(f"rejections/{rejection}")


async def captures_of(wayback: Wayback, url: str, since: datetime | None = None) -> list[Capture]:
    """One page's different captures, oldest first. Raises ArchiveFailed."""
    options = *PAGES, ("collapse", "digest"), *([("from", since)] if since else [])
    with suppress(Excluded):
        return (await wayback.search(url, *options))[0]
    return []


def _is_misdated(link: PastLink, incoming: IncomingArticle) -> bool:
    """Whether the date is only the day's own, from the page's header. It would pass for news in a digest."""
    date, served_at = incoming.article.published_at, incoming.fetched_at or now()
    return bool(date and date > served_at - 2 * DAY and date > link.latest + SCHEDULED_AHEAD)


def _is_another_article(link: PastLink, incoming: IncomingArticle) -> bool:
    """Sites send the readers of a withdrawn article to a similar one. The archive is surer, if it has it."""
    asked, reached = (urlsplit(f"//{url_key(url)}").path for url in (link.url, str(incoming.final_url)))
    if asked.rpartition("/")[2].partition(".")[0] in reached or not looks_like_article(link.url):
        return False
    date = incoming.article.published_at or link.latest
    return (
        bool(link.captured_at) or not (link.earliest or date) - DAY <= date <= link.latest + SCHEDULED_AHEAD
    )
