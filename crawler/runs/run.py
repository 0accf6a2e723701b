"""One run: it visits the sites side by side, within a time budget, and keeps the record."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from math import ceil
from time import monotonic
from typing import Any

from corpus.blacklist.sites import Site
from corpus.crawl_state.health import Health, load_health, save_health
from corpus.crawl_state.pruning import prune
from corpus.crawl_state.runs import finish_run, has_run_this_week, record_visit, recount_flagged, start_run
from corpus.crawl_state.shortfall import shortfall_by_site
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress
from crawler.pipelines import StorePipeline
from crawler.runs.concurrency import first_fault
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import BACKED_OFF, UNREACHED, back_off, is_backed_off, without_blame
from crawler.runs.own_faults import OwnFault, fault_from_the_start, fault_on_the_way, network_works
from crawler.runs.visit import Visit, entry_of

logger = logging.getLogger(__name__)

SITES_AT_ONCE = 256  # at a request a second each, more than one machine can extract
SITE_SECONDS = 600  # or what its cap needs at our delay, so that no slow site's backlog prolongs every run
FLUSH_SECONDS = 0.25


class Run:
    """Shares the time budget among the visits, and records them."""

    def __init__(
        self, context: CrawlContext, store: StorePipeline, sites: Sequence[Site], requested: bool
    ) -> None:
        """Sites that were `requested` by name are explored afresh, whatever their health."""
        self._context, self._store, self._requested = context, store, requested
        self.own_fault: OwnFault | None = None
        self.shortfall: list[dict[str, Any]] = []
        self.visits: list[Visit] = []
        self._done = 0
        self.broken: list[str] = []  # sites whose visit met a fault of ours
        self._unrecorded: list[Visit] = []
        self._unconfirmed: list[Visit] = []  # they failed, and the fault may be ours
        self.deadline = monotonic() + 60 * context.settings.run_minutes
        with context.db.write() as connection:
            self._prunes = not has_run_this_week(connection)
            self.id = start_run(connection)
            known = load_health(connection)
        healths = {site.name: known.get(site.name) or Health(site.name) for site in sites}
        due = [site for site in sites if requested or not is_backed_off(healths[site.name], entry_of(site))]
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
        self.own_fault = await fault_on_the_way(self._ended, self._context.fetcher)
        if self._prunes:
            prune(self._context.db, self._context.settings.backlog_days)

    @property
    def reached_nothing(self) -> bool:
        unreached = (v.is_over and not v.reached and v.health.problem in UNREACHED for v in self.visits)
        return bool(self.visits) and (
            all(unreached) or bool(self.own_fault and not network_works(self.visits))
        )

    @property
    def ran_out_of_time(self) -> bool:
        return bool(self._waiting) or any(visit.cut_short for visit in self.visits)

    @property
    def outcome(self) -> str:
        if self.reached_nothing:
            return "no site reached"
        if self.own_fault:
            return "network failed"
        return "out of time" if self.ran_out_of_time else "finished"

    def recount_flagged(self) -> None:
        """Count again after a new model has scored the articles that arrived without a score."""
        with self._context.db.write() as connection:
            flagged = recount_flagged(connection, self.id)
        for visit in self.visits:
            visit.counts.flagged = flagged.get(visit.site.name, 0)
        self._context.stats.set_value("articles/flagged", sum(visit.counts.flagged for visit in self.visits))

    def finish(self, early_end: str | None = None) -> None:
        """Record the visits that failed, now that it is known whose fault that was."""
        fault = self.own_fault or fault_from_the_start(self._ended, self._context.fetcher)
        spoiled, is_sure = set(fault.visits if fault else ()), network_works(self._ended)
        self.own_fault = None if early_end else fault  # the sound sites may not have answered yet
        outcome = early_end or self.outcome
        for visit in self._unconfirmed:
            if visit in spoiled:
                visit.health = without_blame(visit.earlier_health, visit.health, visit.reached)
            elif is_sure and visit.health.problem in BACKED_OFF:
                back_off(visit.health)
        self._unrecorded += self._unconfirmed + [visit for visit in self.visits if not visit.is_over]
        self._unconfirmed = []
        self._flush()
        with self._context.db.write() as connection:
            finish_run(connection, self.id, outcome)
        visited = {visit.site.name for visit in self.visits}
        with self._context.db.read() as connection:
            self.shortfall = [row for row in shortfall_by_site(connection) if row["site"] in visited]

    @property
    def _ended(self) -> list[Visit]:
        """And those that were stopped after they had reached their site."""
        return [visit for visit in self.visits if visit.is_over or visit.reached]

    async def _visit_each(self) -> None:
        while self._waiting and monotonic() < self.deadline:
            waves_left = ceil(self._total / SITES_AT_ONCE) - len(self.visits) // SITES_AT_ONCE
            share = (self.deadline - monotonic()) / waves_left
            most = max(SITE_SECONDS, 2 * self._context.settings.articles_per_site * self._context.delay)
            deadlines = monotonic() + min(share, most), monotonic() + share
            visit = Visit(self._context, self._store, *self._waiting.popleft(), *deadlines)
            self.visits.append(visit)
            try:
                await visit.run(self._requested)
            except Exception as fault:
                if isinstance(first_fault(fault), NewssiftError | OSError):
                    raise
                # One site that trips a bug must not stop all the others, run after run.
                logger.exception("The visit to %s failed", visit.site.name)
                self.broken.append(visit.site.name)
            else:
                is_sound = visit.reached and visit.health.problem not in BACKED_OFF
                (self._unrecorded if is_sound else self._unconfirmed).append(visit)
            self._done += 1

    def _flush(self) -> None:
        self._context.db.confirm_locks()
        self._store.flush()
        visits, self._unrecorded = self._unrecorded, []
        if visits:
            with self._context.db.write() as connection:
                for visit in visits:
                    record_visit(connection, self.id, visit.site.name, visit.counts, visit.health.problem)
                    if visit.health != visit.earlier_health:
                        save_health(connection, visit.health)
