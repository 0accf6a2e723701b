"""One site's part of a run: discover, fetch what is due, and note how the site is faring."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from time import monotonic

from corpus.articles.store import Stored
from corpus.blacklist.sites import Site
from corpus.crawl_state import queue
from corpus.crawl_state.health import Health
from corpus.crawl_state.queue import Due
from corpus.crawl_state.runs import VisitCounts
from corpus.crawl_state.sources import load_sources, save_sources
from corpus.rejections import Problem, Rejection
from corpus.utils.dates import now
from corpus.utils.urls import host_of
from crawler.discovery.explorer import Explorer, poll
from crawler.discovery.source_reader import SourceReader
from crawler.download.response import OutOfTime, Rejected
from crawler.extraction.announcement import Announcement
from crawler.extraction.site_wide import Marks
from crawler.pipelines import StorePipeline
from crawler.pool.tasks import Reading
from crawler.runs import diagnosis, ownership
from crawler.runs.articles import ArticleFetch, SampleOfVisit
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import Finding

EXPLORE_EVERY = timedelta(days=7)
TRIES_FOR_ALL_PAGES = 2  # after them, an article is stored as far as its pages load


def entry_of(site: Site) -> str:
    """All that exploration depends on."""
    return " ".join([*(f"{each.url} {each.scheme_given:d}" for each in site.starts + site.feeds), *site.also])


class Visit:
    """The coroutine for one site."""

    def __init__(
        self,
        context: CrawlContext,
        store: StorePipeline,
        site: Site,
        health: Health,
        deadline: float,
        news_deadline: float | None = None,
    ) -> None:
        """The site's news may be fetched until `news_deadline`, if that is later."""
        self.site, self.health, self.counts = site, health, VisitCounts()
        self.earlier_health = replace(health)
        self.cut_short = False
        self.listed = 0
        self.failure: Rejected | None = None  # why it gave no source
        self.live_source: str | None = None
        self.answered_at = self.ended_at = 0.0  # by `monotonic`; the first is when it last proved to be there
        self._context, self._store, self._began_at = context, store, now()
        self._deadline, self._news_deadline = deadline, news_deadline or deadline
        self._diagnosis = diagnosis.Diagnosis(context, health)
        self._has_all_new_source, self._missed = False, 0
        self._tried: set[str] = set()
        self._notices: set[int] = set()
        self._copies: dict[int, set[int]] = defaultdict(set)  # their links' dates, by the article repeated

    @property
    def reached(self) -> bool:
        return bool(self.answered_at)

    @property
    def is_over(self) -> bool:
        return bool(self.ended_at)

    async def run(self, requested: bool = False) -> None:
        """A site that is `requested` by name is explored afresh, whatever its health."""
        health = self.health
        was_parked = health.problem == Problem.PARKED
        is_edited = health.entry not in (None, entry_of(self.site))
        # In either case its user has done as `status` advises if the outlet is the same.
        is_vouched_for = (requested and was_parked) or (is_edited and health.problem == Problem.MOVED)
        if requested or is_edited:  # the edit may be the remedy
            health.entry, health.failures = None, 0
            health.missed = 0 if is_edited else health.missed
            with self._context.db.write() as connection:
                queue.retry_lost(connection, self.site.name)
        finding, due = await self.discover(), []
        if was_parked and finding[0] and not is_vouched_for:
            finding = Problem.PARKED, health.detail
        elif finding[0] not in diagnosis.BACKED_OFF:
            due = self._due()
            if not is_vouched_for and (doubt := await self._doubt_of_owner(due)):
                finding = doubt
            else:
                await self._fetch_all(due)
                await self._catch_up()
                self._refetch_notices()
        if finding[0] is not Problem.PARKED:
            self._diagnosis.note_missed(self._missed)
        news_left = sum(self._is_news(link) and link.url not in self._tried for link in due)
        self._diagnosis.conclude(finding, self.cut_short, news_left if self.cut_short else 0)
        self._context.fetcher.leave(self.site.name)
        self._tried.clear()
        self.ended_at = monotonic()

    async def discover(self) -> Finding:
        site, health, db = self.site, self.health, self._context.db
        with db.read() as connection:
            known = load_sources(connection, site.name)
        halfway = (monotonic() + self._deadline) / 2  # leaves time to fetch what is found
        sources = SourceReader(self._context, site, known, halfway)
        is_current = (
            health.entry == entry_of(site)
            and health.explored_at
            and health.explored_at > now() - EXPLORE_EVERY
        )
        try:
            if not (is_current and known and await poll(sources)):
                health.entry, health.explored_at = entry_of(site), None
                if await Explorer(sources).run():
                    health.explored_at = now()
        except Rejected as rejected:
            self.failure = Rejected(rejected.rejection, rejected.url, rejected.detail)  # without its frames
        except OutOfTime:
            self.cut_short = True
            if sources.cache.roots() and not self._context.fetcher.held_for(site.name):
                health.explored_at = health.explored_at or now()  # a slow site would never finish
        if sources.live_source:
            self.live_source, self.answered_at = sources.live_source, monotonic()
        if self.failure:
            return diagnosis.of_discovery(self.failure)
        self._has_all_new_source, self._missed = sources.coverage.has_all_new_source, sources.coverage.missed
        sources.take_old_articles()
        self.counts.found, self.listed = len(sources.coverage.new), len(sources.listed)
        if self.listed:
            health.followed_since = health.followed_since or now()
        # Last, so that after a kill no source counts as read whose links were not queued.
        with db.write() as connection:
            if self.reached or not known:  # or else a captive portal may have answered
                save_sources(connection, site.name, sources.cache.all())
            self._missed += queue.expire(connection, site.name, sources.cache.horizon)
        if sources.elsewhere and not sources.listed:
            return Problem.FEED_ELSEWHERE, sources.elsewhere
        return None, None

    def _due(self) -> list[Due]:
        name, health = self.site.name, self.health
        with self._context.db.read() as connection:
            due = queue.due_links(
                connection, name, health.followed_since, self._context.settings.articles_per_site
            )
            if self._diagnosis.serves_nothing and all(link.attempts and not link.rejection for link in due):
                due += queue.longest_rejected(connection, name, health.served_at)
        return [link for link in due if link.url not in self._tried]

    async def _doubt_of_owner(self, due: list[Due]) -> Finding | None:
        """None if articles may be stored. Otherwise they wait, and the site's problem is this, if any."""
        if not ownership.is_in_doubt(self.health, due, self._began_at, self._has_all_new_source):
            return None
        old_articles, has_others = ownership.OldArticles(self._context, self.site, self.health), False
        try:
            if not await old_articles.are_gone(self._news_deadline):
                return None
            site_wide = self._context.site_wide(self.site.name)
            for link in old_articles.likeliest_among(due):
                if fetched := await self._fetch(link, site_wide):
                    self._tried.remove(link.url)
                    if old_articles.include(fetched[1].incoming):
                        return None
                    has_others = True
        except OutOfTime:
            self.cut_short = True
        if has_others and not self.cut_short:
            return Problem.PARKED, "it has new articles, and none of its earlier ones"
        return (Problem.PARKED, self.health.detail) if self.health.problem == Problem.PARKED else (None, None)

    async def _catch_up(self) -> None:
        """Once a site serves articles again, what it failed to serve meanwhile is tried too."""
        served_at, visited_at = self.health.served_at, self.health.visited_at
        if self._diagnosis.was_served and served_at != visited_at:
            with self._context.db.write() as connection:
                revived = queue.retry_outage(connection, self.site.name, served_at, self._began_at)
            if revived:
                await self._fetch_all([link for link in self._due() if link.rejection])

    def _refetch_notices(self) -> None:
        """In the next run, when the articles that they hid may be back."""
        for article_id in self._notices:
            with self._context.db.write() as connection:
                queue.refetch(connection, article_id)

    async def _fetch_all(self, due: list[Due]) -> None:
        if not due:
            return
        waiting = (link for link in due if link.url not in self._tried)
        sample = SampleOfVisit(self._context, self.site.name)
        async with asyncio.TaskGroup() as submissions:
            async with asyncio.TaskGroup() as fetches:
                for _ in range(min(len(due), self._context.parallel_fetches)):
                    fetches.create_task(self._fetch_each(waiting, sample, submissions))
            sample.close()
            sample.save()

    async def _fetch_each(
        self, waiting: Iterator[Due], sample: SampleOfVisit, group: asyncio.TaskGroup
    ) -> None:
        while not self._diagnosis.should_stop and (link := next(waiting, None)):
            try:
                if fetched := await self._fetch(link, sample.site_wide):
                    sample.add(fetched[1].marks)
                    group.create_task(self._submit(link, *fetched, sample))  # the next download need not wait
            except OutOfTime:
                self.cut_short = True
                if self._is_news(link):  # or else there may be time for a retry of news
                    return

    async def _fetch(self, link: Due, site_wide: Marks) -> tuple[ArticleFetch, Reading] | None:
        def may_follow(url: str) -> bool:  # a feed service's link may take a few hops to leave the service
            return self._owns(url) or (
                host_of(url) == host_of(link.url) and not self._context.site_list.find(url)
            )

        owner = self._context.site_list.find(link.url)
        if owner and owner is not self.site:  # the list has changed since it was queued
            with self._context.db.write() as connection:
                queue.reassign_link(connection, link.url, owner.name)
            return None
        deadline, asked_at = self._news_deadline if self._is_news(link) else self._deadline, monotonic()
        fetch = ArticleFetch(
            self._context, link.url, "crawl", deadline, may_follow, self._owns, link.listed_at
        )
        fetch.must_be_whole = link.attempts < TRIES_FOR_ALL_PAGES
        if link.is_announced:
            with self._context.db.read() as connection:
                fetch.announced = Announcement.from_json(queue.announcement_of(connection, link.url))
        try:
            fetched = fetch, await fetch.read(site_wide)
        except Rejected as rejected:
            self._diagnosis.note_rejection(rejected, is_retry=link.attempts > 0)
            self._reject(link, rejected.rejection)
            fetched = None
        else:
            self._diagnosis.note_page()
            self.answered_at = max(self.answered_at, asked_at)
        self._tried.add(link.url)
        return fetched

    async def _submit(self, link: Due, fetch: ArticleFetch, reading: Reading, sample: SampleOfVisit) -> None:
        incoming = await sample.finish(fetch, reading)
        stored = await self._store.submit(incoming)
        match stored:
            case Rejection():
                self._reject(link, stored)
                self._diagnosis.note_article(None, incoming.article.published_at or now())
            case Stored(article_id, "duplicate"):
                self.counts.rejected += 1
                self._context.stats.inc_value(f"rejections/{Rejection.DUPLICATE}")
                if incoming.article.url == incoming.final_url:  # or else it says that it is a copy
                    self._suspect_notice(link, article_id)
            case Stored(article_id, "new"):
                flagged = incoming.score is not None and incoming.score.verdict == "fake"
                self.counts.stored += 1
                self.counts.flagged += flagged
                self._context.stats.inc_value("articles/stored")
                self._context.stats.inc_value("articles/flagged", flagged)
                self._diagnosis.note_article(article_id, incoming.article.published_at or now())

    def _suspect_notice(self, link: Due, article_id: int) -> None:
        """One text at links of different dates is likely a notice, which the article will later replace."""
        (dates := self._copies[article_id]).add(link.priority)
        if len(dates) >= diagnosis.COPIES_OF_A_NOTICE or self._diagnosis.serves_nothing:
            self._diagnosis.note_notice(article_id, link.url, is_retry=link.attempts > 0)
            self._notices.add(article_id)

    def _is_news(self, link: Due) -> bool:
        return bool(self.health.followed_since and link.priority >= self.health.followed_since.timestamp())

    def _reject(self, link: Due, rejection: Rejection) -> None:
        self._store.reject(link.url, self.site.name, rejection)
        self.counts.failed += rejection.is_failure
        self.counts.rejected += not rejection.is_failure

    def _owns(self, url: str) -> bool:
        return self._context.site_list.belongs_to(self.site, url)
