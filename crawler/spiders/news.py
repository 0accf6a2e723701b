"""`scrapy crawl news`: find, fetch, extract, score and store, then retrain if that is due."""

import asyncio
import re
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from time import monotonic
from zlib import crc32

from classifier.kinds import listed_kind
from corpus.blacklist.sites import Site, host_part, named_sites
from corpus.errors import NewssiftError
from corpus.models.versions import active_version
from corpus.utils.progress import progress_bar
from corpus.workspace import Workspace
from crawler.exporters import checked_exporter
from crawler.history.busy_hosts import claiming
from crawler.history.imported import ImportedUrls
from crawler.launcher import end_with_worker, report_done
from crawler.runs import summary
from crawler.runs.run import Run
from crawler.spiders.job import JobSpider

FEWEST_TO_FAIL_A_SHARD = 3  # a smaller one may happen to have only dead sites


class NewsSpider(JobSpider):
    """Visits the list's sites. Each article is an item, which `StorePipeline` stores."""

    name = "news"
    arguments = ("site", "shard", "for_worker")
    site: str | None = None  # -a site=NAME, or several with commas between
    shard: str | None = None  # -a shard=2/8, which is a worker's job
    for_worker: str | None = None  # set by the worker that started this process

    def may_leave(self) -> bool:
        return not self.shard  # a worker's job has still to be done

    async def do_job(self) -> None:
        started = monotonic()
        if self.for_worker:
            end_with_worker()
        self._workspace = workspace = Workspace(follow_file=not self.for_worker)
        sites = self._chosen_sites()
        listed_kind(workspace.site_list)
        export = checked_exporter(self.crawler)
        with ExitStack() as locks:
            locks.enter_context(workspace.db.lock("crawl", shared=bool(self.shard)))
            if self.shard:
                locks.enter_context(workspace.db.lock(f"crawl of shard {self.shard}"))
            self.has_begun, self.awaits_first_model = True, not active_version(workspace.db)
            run, imported = await self._crawl(sites)
            if run.own_fault and run.reached_nothing and not self.shard:
                raise NewssiftError(run.own_fault.message)
            if export and not self.awaits_first_model:
                await export.finish(self)
            # A round of workers trains once, after its last job.
            model = None if self.shard or self._close_reason == "shutdown" else self._retrain(run)
        self.tell(
            "\n".join(filter(None, [summary.summary(run, monotonic() - started), imported.summary(), model]))
        )
        if self.for_worker and self._close_reason != "shutdown":
            report_done()
        if export:
            await export.finish(self)
            export.require_whole()
        if run.own_fault and (not self.shard or len(run.own_fault.visits) >= FEWEST_TO_FAIL_A_SHARD):
            raise NewssiftError(run.own_fault.message)
        if run.own_fault:
            summary.say(run.own_fault.message)
        if run.reached_nothing and not self.shard:
            raise NewssiftError("No site could be reached.")
        self.require_sound_pipelines()
        if run.broken:
            raise NewssiftError(f"A fault in newssift ended the visit to {', '.join(run.broken)}.")

    def _chosen_sites(self) -> list[Site]:
        site_list = self._workspace.site_list
        if self.site is not None:
            return named_sites(site_list, self.site.split(","))
        if not site_list.sites:
            summary.say(f"The list has no sites yet. Add some to {self._workspace.list_path}.")
        sites = [site for site in site_list.sites.values() if site.crawl]
        return sites_of_shard(sites, self.shard) if self.shard else sites

    async def _crawl(self, sites: list[Site]) -> tuple[Run, ImportedUrls]:
        with self.open_context(self._workspace) as context:
            run = Run(context, self.store, sites, requested=self.site is not None)
            imported = ImportedUrls(context, self.store, is_chosen=self._takes_imported)

            def hosts() -> set[str]:
                return {host_part(v.site.name) for v in run.visits if not v.is_over} | imported.under_way

            try:
                with (
                    claiming(context.db, hosts),
                    progress_bar("Crawling", lambda: summary.totals(run)) as progress,
                ):
                    await run.visit_all(progress)
                    if not run.own_fault:
                        await imported.fetch(run.deadline)
            except asyncio.CancelledError:  # by a signal, or a CLOSESPIDER setting
                run.finish("interrupted")
            except NewssiftError, OSError:
                with suppress(NewssiftError):  # the database may be what failed
                    run.finish("failed")
                raise
            else:
                run.finish()
        return run, imported

    def _takes_imported(self, host: str) -> bool:
        listed = self._workspace.site_list.named(host)  # the shard that crawls a site fetches its URLs too
        site = listed or Site(host, "watch", [])
        return self.site is None and (not self.shard or bool(sites_of_shard([site], self.shard)))

    def _retrain(self, run: Run) -> str:
        is_promoted, words = self.retrain(self._workspace)
        if is_promoted:
            run.recount_flagged()
        return words


def sites_of_shard(sites: Iterable[Site], shard: str) -> list[Site]:
    """A shard such as `2/8`. A host's sites share one, and keep it when the list changes."""
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise NewssiftError(f"A shard is written like 2/8, not {shard!r}.")
    number, count = int(parts[1]), int(parts[2])
    return [site for site in sites if crc32(host_part(site.name).encode()) % count == number - 1]
