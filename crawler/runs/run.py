"""One run: it visits the sites side by side, within a time budget, and keeps the record."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from math import ceil
from time import monotonic

from corpus.blacklist.sites import Site
from corpus.crawl_state.health import Health, load_health, save_health
from corpus.crawl_state.runs import finish_run, record_visit, recount_flagged, start_run
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress
from crawler.pipelines import StorePipeline
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import BACKED_OFF, back_off, is_backed_off
from crawler.runs.visit import Visit, entry_of

logger = logging.getLogger(__name__)

SITES_AT_ONCE = 256  # at a request a second each, more than one machine can extract
SITE_SECONDS = 600  # or what its cap needs at our own delay, so that one slow site does not prolong every run
FLUSH_SECONDS = 0.25


class Run:
    """Shares the time budget among the visits, and records them."""

    def __init__(
        self, context: CrawlContext, store: StorePipeline, sites: Sequence[Site], requested: bool
    ) -> None:
        """Sites that were `requested` by name are explored afresh, whatever their health."""
        self._context, self._store = context, store
        self.visits: list[Visit] = []
        self._done = 0
        self.broken: list[str] = []  # sites whose visit met a fault of ours
        self._unrecorded: list[Visit] = []
        self._deadline = monotonic() + 60 * context.settings.run_minutes
        with context.db.write() as connection:
            self.id = start_run(connection)
            known = load_health(connection)
        healths = {site.name: known.get(site.name) or Health(site.name) for site in sites}
        for health in healths.values() if requested else ():
            health.diagnose(None)
            health.entry, health.failures = None, 0
        due = [site for site in sites if not is_backed_off(healths[site.name], entry_of(site))]
        self.backed_off, self._total = len(sites) - len(due), len(due)
        # Whoever the last run had no time for goes first.
        due.sort(key=lambda site: ((at := healths[site.name].visited_at) and at.timestamp()) or 0)
        self._waiting = deque((site, healths[site.name]) for site in due)

    async def visit_all(self, progress: Progress) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                visitors = {
                    group.create_task(self._visit_each()) for _ in range(min(SITES_AT_ONCE, self._total))
                }
                while visitors:
                    _, visitors = await asyncio.wait(visitors, timeout=FLUSH_SECONDS)
                    self._flush()
                    progress(self._done, self._total)
        except ExceptionGroup as faults:
            raise first_fault(faults) from None

    @property
    def reached_nothing(self) -> bool:
        return bool(self.visits) and all(visit.is_over for visit in self.visits) and not self._reached_some()

    @property
    def ran_out_of_time(self) -> bool:
        return bool(self._waiting) or any(visit.cut_short for visit in self.visits)

    @property
    def outcome(self) -> str:
        if self.reached_nothing:
            return "no site reached"
        return "out of time" if self.ran_out_of_time else "finished"

    def recount_flagged(self) -> None:
        """Count again after a new model has scored the articles that arrived without a score."""
        with self._context.db.write() as connection:
            flagged = recount_flagged(connection, self.id)
        for visit in self.visits:
            visit.counts.flagged = flagged.get(visit.site.name, 0)
        self._context.stats.set_value("articles/flagged", sum(visit.counts.flagged for visit in self.visits))

    def finish(self, outcome: str) -> None:
        self._unrecorded += [visit for visit in self.visits if not visit.is_over]
        self._flush()
        with self._context.db.write() as connection:
            finish_run(connection, self.id, outcome)
            if self._reached_some():  # or else the fault is probably with our own network
                for visit in self.visits:
                    if visit.is_over and visit.health.problem in BACKED_OFF:
                        back_off(visit.health)
                        save_health(connection, visit.health)

    def _reached_some(self) -> bool:
        return self._context.fetcher.was_answered and any(visit.reached for visit in self.visits)

    async def _visit_each(self) -> None:
        while self._waiting and monotonic() < self._deadline:
            waves_left = ceil(self._total / SITES_AT_ONCE) - len(self.visits) // SITES_AT_ONCE
            share = (self._deadline - monotonic()) / waves_left
            most = max(SITE_SECONDS, 2 * self._context.settings.articles_per_site * self._context.delay)
            visit = Visit(
                self._context, self._store, *self._waiting.popleft(), monotonic() + min(share, most)
            )
            self.visits.append(visit)
            try:
                await visit.run()
            except Exception as fault:
                if isinstance(first_fault(fault), NewssiftError | OSError):
                    raise
                # One site that trips a bug must not stop all the others, run after run.
                logger.exception("The visit to %s failed", visit.site.name)
                self.broken.append(visit.site.name)
            else:
                self._unrecorded.append(visit)
            self._done += 1

    def _flush(self) -> None:
        self._context.db.confirm_locks()
        self._store.flush()
        visits, self._unrecorded = self._unrecorded, []
        if visits:
            with self._context.db.write() as connection:
                for visit in visits:
                    record_visit(connection, self.id, visit.site.name, visit.counts, visit.health.problem)
                    save_health(connection, visit.health)


def first_fault(fault: Exception) -> Exception:
    return first_fault(fault.exceptions[0]) if isinstance(fault, ExceptionGroup) else fault
