"""One site's part of a run: discover, fetch what is due, and note how the site is faring."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from time import monotonic

from corpus.articles.store import Stored
from corpus.articles.stories import find_story
from corpus.blacklist.sites import Site
from corpus.crawl_state.health import Health
from corpus.crawl_state.queue import Due, due_links, expire, reassign_link, retry_now
from corpus.crawl_state.runs import VisitCounts
from corpus.crawl_state.sources import load_sources, save_sources
from corpus.records import IncomingArticle
from corpus.rejections import Problem, Rejection
from corpus.sites.overview import latest_articles
from corpus.utils.dates import now
from corpus.utils.urls import host_of
from crawler.discovery.explorer import Explorer, poll
from crawler.discovery.source_reader import SourceReader
from crawler.download.response import OutOfTime, Rejected
from crawler.pipelines import StorePipeline
from crawler.runs import diagnosis
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import Finding

EXPLORE_EVERY = timedelta(days=7)
OLD_ARTICLES_ASKED = 3  # any one may have been withdrawn


def entry_of(site: Site) -> str:
    """All that exploration depends on."""
    return " ".join([*(f"{each.url} {each.scheme_given:d}" for each in site.starts + site.feeds), *site.also])


class Visit:
    """The coroutine for one site."""

    def __init__(
        self, context: CrawlContext, store: StorePipeline, site: Site, health: Health, deadline: float
    ) -> None:
        self.site, self.health, self.counts = site, health, VisitCounts()
        self.reached = self.is_over = self.cut_short = False
        self.listed = 0
        self._context, self._store, self._deadline = context, store, deadline
        self._diagnosis = diagnosis.Diagnosis(context, health)

    async def run(self) -> None:
        health, entry = self.health, entry_of(self.site)
        was_parked, in_doubt = health.problem == Problem.PARKED, diagnosis.may_have_been_sold(health, entry)
        if health.visited_at and health.entry != entry:  # the edit may be the remedy
            with self._context.db.write() as connection:
                retry_now(connection, self.site.name)
        problem, detail = await self.discover()
        self.reached = problem not in diagnosis.UNREACHED
        if was_parked if problem else in_doubt and not await self._has_same_owner():
            problem, detail = Problem.PARKED, None
        if problem not in diagnosis.BACKED_OFF:
            await self._fetch_due()
        self._diagnosis.conclude((problem, detail), self.cut_short)
        self._context.fetcher.leave(self.site.name)
        self.is_over = True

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
            return diagnosis.of_discovery(rejected)
        except OutOfTime:
            self.cut_short = True
            if sources.cache.roots() and not self._context.fetcher.held_for(site.name):
                health.explored_at = health.explored_at or now()  # a slow site would never finish
        sources.take_old_articles()
        self.counts.found, self.listed = sources.new_links, len(sources.listed)
        # Last, so that after a kill no source counts as read whose links were not queued.
        with db.write() as connection:
            save_sources(connection, site.name, sources.cache.all())
            expire(connection, site.name, sources.horizon)
        if sources.elsewhere and not sources.listed:
            return Problem.FEED_ELSEWHERE, sources.elsewhere
        return None, None

    async def _has_same_owner(self) -> bool:
        """Only a domain's old owner would serve the old articles."""
        with self._context.db.read() as connection:
            latest = latest_articles(connection, self.site.name, OLD_ARTICLES_ASKED)
        for known in latest:
            with suppress(Rejected, OutOfTime):
                incoming = await self._context.fetch_article(known.url, "crawl", self._deadline, self._owns)
                with self._context.db.read() as connection:
                    if find_story(connection, incoming.fingerprint.signature) == known.story_id:
                        return True
        return False

    async def _fetch_due(self) -> None:
        with self._context.db.read() as connection:
            due = due_links(connection, self.site.name, self._context.settings.articles_per_site)
        waiting = iter(due)
        async with asyncio.TaskGroup() as group:
            for _ in range(min(len(due), self._context.parallel_fetches)):
                group.create_task(self._fetch_each(waiting, group))

    async def _fetch_each(self, waiting: Iterator[Due], group: asyncio.TaskGroup) -> None:
        try:
            while not self._diagnosis.should_stop and (link := next(waiting, None)):
                if incoming := await self._fetch(link):  # the next download need not wait for its batch
                    group.create_task(self._submit(link, incoming))
        except OutOfTime:
            self.cut_short = True

    async def _fetch(self, link: Due) -> IncomingArticle | None:
        def may_follow(url: str) -> bool:  # a feed service's link may take a few hops to leave the service
            return self._owns(url) or (
                host_of(url) == host_of(link.url) and not self._context.site_list.find(url)
            )

        owner = self._context.site_list.find(link.url)
        if owner and owner is not self.site:  # the list has changed since it was queued
            with self._context.db.write() as connection:
                reassign_link(connection, link.url, owner.name)
            return None
        try:
            incoming = await self._context.fetch_article(
                link.url, "crawl", self._deadline, may_follow, self._owns, link.listed_at
            )
        except Rejected as rejected:
            self._diagnosis.note_rejection(rejected, is_retry=link.attempts > 0)
            self._reject(link, rejected.rejection)
            return None
        self._diagnosis.note_article(incoming.article.published_at or now())
        return incoming

    async def _submit(self, link: Due, incoming: IncomingArticle) -> None:
        match await self._store.submit(incoming):
            case Rejection() as rejection:
                self._reject(link, rejection)
            case Stored(outcome="duplicate"):
                self.counts.rejected += 1
                self._context.stats.inc_value(f"rejections/{Rejection.DUPLICATE}")
            case Stored(outcome="new"):
                flagged = incoming.score is not None and incoming.score.verdict == "fake"
                self.counts.stored, self.counts.flagged = (
                    self.counts.stored + 1,
                    self.counts.flagged + flagged,
                )
                self._context.stats.inc_value("articles/stored")
                self._context.stats.inc_value("articles/flagged", flagged)

    def _reject(self, link: Due, rejection: Rejection) -> None:
        self._store.reject(link.url, self.site.name, rejection)
        self.counts.failed += rejection.is_failure
        self.counts.rejected += not rejection.is_failure

    def _owns(self, url: str) -> bool:
        return self._context.site_list.belongs_to(self.site, url)
