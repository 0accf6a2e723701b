"""`scrapy crawl history`: a period's articles, from the sites and from the Wayback Machine."""

import asyncio
import sys
from collections import Counter
from functools import partial
from itertools import groupby
from time import monotonic

from corpus.blacklist.sites import Site, named_sites, parse_address
from corpus.crawl_state.health import Health, load_health
from corpus.errors import NewssiftError
from corpus.history.checkpoints import clear_checkpoints
from corpus.history.period import Period, parse_period, parse_span
from corpus.history.queue import count_imported
from corpus.models.versions import active_version
from corpus.rejections import Problem
from corpus.utils.progress import progress_bar
from corpus.utils.text import counted
from corpus.workspace import Workspace
from crawler.exporters import checked_exporter
from crawler.history.busy_hosts import POLL_SECONDS, hold_busy_hosts
from crawler.history.imported import ImportedUrls
from crawler.history.site_history import Job, SiteHistory
from crawler.history.summary import site_summary
from crawler.history.wayback import Wayback
from crawler.runs.concurrency import first_fault, for_each
from crawler.runs.summary import say
from crawler.spiders.job import JobSpider

SITES_AT_ONCE = 32  # each holds the links of a whole sitemap
LINE_SECONDS = 60  # between lines of progress, where there is no terminal for a bar
ENDED = (Problem.DEAD, Problem.PARKED, Problem.MOVED)


class HistorySpider(JobSpider):
    """Without dates, it fetches only the imported URLs."""

    name = "history"
    arguments = ("since", "until", "site", "owner_since")
    since: str | None = None  # a year, a month or a day
    until: str | None = None
    site: str | None = None  # -a site=NAME, or several with commas between
    owner_since: str | None = None  # when the named site's domain became the listed outlet's

    async def do_job(self) -> None:
        workspace = Workspace()
        period = self._period(workspace)
        owner_since = None if self.owner_since is None else parse_span(self.owner_since, "owner_since").since
        with workspace.db.read() as connection:
            healths = load_health(connection)
        sites = self._chosen_sites(workspace, healths) if period else []
        address = parse_address(self.settings["WAYBACK_ADDRESS"])
        export = checked_exporter(self.crawler)
        with workspace.db.lock("history crawl"):
            self.has_begun, self.awaits_first_model = True, not active_version(workspace.db)
            with self.open_context(workspace) as context:
                name = f"{period and period.since} {self.until} {owner_since}"
                job = Job(name, context, self.store, Wayback(context.fetcher, address), healths, owner_since)
                parts = [
                    SiteHistory(job, site, scope, period)
                    for site in sites
                    for scope in (site.name, *site.also)
                    if period
                ]
                imported = ImportedUrls(context, self.store, job.wayback, lambda _: not period)
                imported.counts = job.counts
                try:
                    await self._crawl(job, parts, imported)
                except asyncio.CancelledError:  # by a signal, or a CLOSESPIDER setting
                    self.store.flush()
                    say(f"Stopped, with {_totals(job.counts)}. The same command carries on.")
                    return
            is_in_vain = self._report(job, parts, period) if period else bool(imported.obstacle)
            say("\n".join(filter(None, [imported.summary(), self.retrain(workspace)[1]])))
        if export:
            await export.finish(self)
            export.require_whole()
        self.require_sound_pipelines()
        if is_in_vain and not job.counts["new"]:
            raise NewssiftError("Nothing could be fetched.")

    def _period(self, workspace: Workspace) -> Period | None:
        if self.owner_since is not None and (self.site is None or "," in self.site):
            raise NewssiftError("`-a owner_since` is about one site. Name it with `-a site`.")
        if self.since is not None:
            return parse_period(self.since, self.until)
        with workspace.db.read() as connection:
            if self.until is None and self.site is None and count_imported(connection):
                return None
        raise NewssiftError(
            "Give the period, as in `scrapy crawl history -a since=2024-01 -a until=2024-12`."
        )

    def _chosen_sites(self, workspace: Workspace, healths: dict[str, Health]) -> list[Site]:
        if self.site is not None:
            return named_sites(workspace.site_list, self.site.split(","))
        # Sites that have ended are usually marked not to be crawled, and are what the archive is for.
        ended = {name for name, health in healths.items() if health.problem in ENDED}
        listed = workspace.site_list.sites.values()
        sites = [site for site in listed if site.crawl or site.name in ended]
        if left_out := len(listed) - len(sites):
            say(f"Left out, for `crawl: false`: {counted(left_out, 'site')}. `-a site=NAME` takes any.")
        if not listed:
            say(f"The list has no sites yet. Add some to {workspace.list_path}.")
        return sites

    async def _crawl(self, job: Job, parts: list[SiteHistory], imported: ImportedUrls) -> None:
        def state() -> str:
            sites = f"{job.counts['sites']:,} of {counted(len(parts), 'site')} done, " if parts else ""
            return f"{sites}{counted(job.counts['tried'], 'page')} tried, {_totals(job.counts)}"

        said_at = monotonic()
        hold_busy_hosts(job.context)
        work = for_each(parts, partial(self._crawl_part, job), SITES_AT_ONCE) if parts else imported.fetch()
        try:
            with progress_bar("Crawling", state) as progress:
                async with asyncio.TaskGroup() as group:
                    task = group.create_task(work)
                    while not task.done():
                        await asyncio.wait([task], timeout=POLL_SECONDS)
                        job.context.db.confirm_locks()
                        hold_busy_hosts(job.context)
                        progress(job.counts["sites"], len(parts) or None)
                        if not sys.stderr.isatty() and monotonic() > said_at + LINE_SECONDS:
                            say(f"{state()}.")
                            said_at = monotonic()
        except ExceptionGroup as faults:
            raise first_fault(faults) from None

    async def _crawl_part(self, job: Job, part: SiteHistory) -> None:
        try:
            await part.run()
        except Exception as fault:
            if isinstance(first_fault(fault), NewssiftError | OSError):
                raise
            # One site that trips a bug must not stop all the others.
            self.logger.exception("The history of %s failed", part.scope)
            self.crawler.stats.set_value("finish_reason_error", True)
            part.obstacles.append("a fault in newssift ended it")
        job.counts["sites"] += 1

    def _report(self, job: Job, parts: list[SiteHistory], period: Period) -> bool:
        """Returns whether something failed and the corpus has nothing of the period."""
        held = 0
        say(f"Stored {_totals(job.counts)}. In the period, the corpus now has:")
        for _, of_site in groupby(parts, lambda part: part.site.name):
            count, lines = site_summary(job.context.db, list(of_site), period)
            held += count
            say("\n".join(lines))
        if unfinished := {part.site.name for part in parts if part.obstacles}:
            say(f"Unfinished: {counted(len(unfinished), 'site')}. The same command carries on.")
        else:
            clear_checkpoints(job.context.db, job.name, [part.scope for part in parts])
        return bool(unfinished) and not held


def _totals(counts: Counter[str]) -> str:
    undated = f", {counts['undated']:,} without a date" if counts["undated"] else ""
    return (
        f"{counted(counts['new'], 'new article')} ({counts['archived']:,} from the Wayback Machine{undated})"
    )
