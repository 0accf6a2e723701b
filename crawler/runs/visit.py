"""One site's part of a run: discover, fetch what is due, and note how the site is faring."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from math import ceil
from time import monotonic

from corpus.articles.stories import find_story
from corpus.blacklist.sites import Site
from corpus.crawl_state.health import BACKED_OFF, UNREACHED, Health, Problem
from corpus.crawl_state.queue import (
    Due,
    due_links,
    expire,
    latest_articles,
    newest_date,
    reassign_link,
    retry_now,
)
from corpus.crawl_state.runs import VisitCounts
from corpus.crawl_state.sources import load_sources, save_sources
from corpus.db.schema import now
from corpus.utils.urls import host_of
from crawler.discovery.explorer import Explorer, poll
from crawler.discovery.source_reader import SourceReader
from crawler.download.response import OutOfTime, Rejected
from crawler.pipelines import FAILURES, Recorder, Result
from crawler.runs import diagnosis
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import Finding

EXPLORE_EVERY = timedelta(days=7)
SILENT_AFTER = timedelta(days=30)
LAPSED_AFTER = timedelta(days=30)  # about when an expired domain is sold
OLD_ARTICLES_ASKED = 3  # any one may have been withdrawn
FAILURES_IN_A_ROW = 8  # then the site is left in peace until the next run
LONG_CRAWL_DELAY = 60  # seconds; with a shorter one, a visit that fetches nothing had too small a budget


def entry_of(site: Site) -> str:
    """All that exploration depends on."""
    return " ".join([*(f"{each.url} {each.scheme_given:d}" for each in site.starts + site.feeds), *site.also])


class Visit:
    def __init__(
        self, context: CrawlContext, recorder: Recorder, site: Site, health: Health, deadline: float
    ) -> None:
        self.site, self.health, self.counts = site, health, VisitCounts()
        self.reached = self.is_over = self.cut_short = False
        self._context, self._recorder, self._deadline = context, recorder, deadline
        self.listed = self._tried = self._failures_in_a_row = 0
        self._rejections: list[Rejected] = []

    async def run(self) -> None:
        health = self.health
        was_parked, was_away = health.problem == Problem.PARKED, self._may_have_been_sold()
        if health.visited_at and health.entry != entry_of(self.site):  # the edit may be the remedy
            with self._context.db.write() as connection:
                retry_now(connection, self.site.name)
        problem, detail = await self.discover()
        self.reached = problem not in UNREACHED
        in_doubt = (was_parked or was_away) and not problem
        if (was_parked and problem) or (in_doubt and not await self._has_same_owner()):
            problem, detail = Problem.PARKED, None
        if problem not in BACKED_OFF:
            await self._fetch_due()
        if not problem:
            problem, detail = self._judge()
        wait = self._context.fetcher.held_for(self.site.name)
        health.retry_at = now() + timedelta(seconds=ceil(wait)) if wait else None
        health.diagnose(problem, detail)
        health.visited_at = now()
        self._context.fetcher.leave(self.site.name)
        self._rejections.clear()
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

    def _may_have_been_sold(self) -> bool:
        health = self.health
        if health.entry != entry_of(self.site) or not health.last_article_at or not health.problem_since:
            return False
        has_lapsed = health.problem == Problem.DEAD and health.problem_since < now() - LAPSED_AFTER
        return has_lapsed or health.problem == Problem.MOVED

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
            for _ in range(min(len(due), self._context.pages_in_hand)):
                group.create_task(self._fetch_each(waiting))

    async def _fetch_each(self, waiting: Iterator[Due]) -> None:
        try:
            while self._failures_in_a_row < FAILURES_IN_A_ROW and (link := next(waiting, None)):
                await self._fetch(link)
        except OutOfTime:
            self.cut_short = True

    async def _fetch(self, link: Due) -> None:
        def may_follow(url: str) -> bool:  # a feed service's link may take a few hops to leave the service
            return self._owns(url) or (
                host_of(url) == host_of(link.url) and not self._context.site_list.find(url)
            )

        owner = self._context.site_list.find(link.url)
        if owner and owner is not self.site:  # the list has changed since it was queued
            with self._context.db.write() as connection:
                reassign_link(connection, link.url, owner.name)
            return
        try:
            incoming = await self._context.fetch_article(
                link.url, "crawl", self._deadline, may_follow, self._owns, link.listed_at
            )
        except Rejected as rejected:
            self._failures_in_a_row = self._failures_in_a_row + 1 if rejected.rejection in FAILURES else 0
            self._recorder.waiting.append(Result(link.url, self.site.name, rejected.rejection, self.counts))
            # A sound site has a few broken links, so retries can only confirm a problem.
            if link.attempts and diagnosis.PROBLEMS.get(rejected.rejection) != (self.health.problem or ""):
                return
            self._rejections.append(rejected.with_traceback(None))  # its frames hold the page
        else:
            self._failures_in_a_row = 0
            published_at = incoming.article.published_at or now()
            self.health.last_article_at = max(published_at, self.health.last_article_at or published_at)
            self._recorder.waiting.append(Result(link.url, self.site.name, incoming, self.counts))
        self._tried += 1

    def _judge(self) -> Finding:
        health = self.health
        rejections, tried = self._rejections, self._tried
        if self._failures_in_a_row >= FAILURES_IN_A_ROW:  # whatever went well before them
            rejections, tried = (
                [each for each in rejections[-FAILURES_IN_A_ROW:] if each.rejection in FAILURES],
                0,
            )
        if (finding := diagnosis.of_articles(rejections, tried))[0]:
            return finding
        if health.problem == Problem.WALLED and len(self._rejections) == self._tried:  # no sign of a change
            return Problem.WALLED, health.detail
        if self._context.fetcher.held_for(self.site.name):
            return Problem.STRUGGLING, "it asked us to come back later"
        return self._judge_silence()

    def _judge_silence(self) -> Finding:
        last, lately = self.health.last_article_at, now() - SILENT_AFTER
        if not last or last < lately:  # an import or a killed run may have stored later ones
            with self._context.db.read() as connection:
                dates = filter(None, [last, newest_date(connection, self.site.name)])
            last = self.health.last_article_at = max(dates, default=None)
        if last and last >= lately:
            return None, None
        if not self.cut_short:
            return (
                Problem.SILENT,
                f"no article since {last:%Y-%m-%d}" if last else "no article has been found",
            )
        if (
            not self._tried
            and (delay := self._context.fetcher.crawl_delay(self.site.name)) >= LONG_CRAWL_DELAY
        ):
            return Problem.BLOCKING, f"its Crawl-delay is {delay:g} s"
        return None, None

    def _owns(self, url: str) -> bool:
        return self._context.site_list.belongs_to(self.site, url)
