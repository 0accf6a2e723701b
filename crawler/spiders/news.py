"""`scrapy crawl news`: find, fetch, extract, score and store, then retrain if that is due."""

import asyncio
import logging
import re
import signal
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from zlib import crc32

from scrapy.exceptions import CloseSpider

from classifier.kinds import listed_kind
from classifier.versions.retrain import retrain_if_due
from corpus.blacklist.sites import Site, host_part, named_sites
from corpus.errors import Busy, NewssiftError
from corpus.models.versions import active_version
from corpus.utils.progress import progress_bar
from corpus.utils.text import counted
from corpus.workspace import Workspace
from crawler.exporters import checked_exporter
from crawler.launcher import end_with_worker, report_done
from crawler.runs import summary
from crawler.runs.run import Run
from crawler.spiders.base import BaseSpider

FEWEST_TO_FAIL_A_SHARD = 3  # a smaller one may happen to have only dead sites


class NewsSpider(BaseSpider):
    """Visits the list's sites. Each article is an item, which `StorePipeline` stores."""

    name = "news"
    arguments = ("site", "shard", "for_worker")
    site: str | None = None  # -a site=NAME, or several with commas between
    shard: str | None = None  # -a shard=2/8, which is a worker's job
    for_worker: str | None = None  # set by the worker that started this process

    has_begun = awaits_first_model = False
    _job: asyncio.Task[bool] | None = None
    _close_reason = ""

    async def start(self) -> AsyncIterator[None]:
        # A task of its own: Scrapy cancels `start` at a signal, before the requests under way have ended.
        self._job = asyncio.create_task(self._succeeds())
        if not await asyncio.shield(self._job):
            raise CloseSpider("failed", error=True)
        return
        yield  # Scrapy wants a generator

    async def closed(self, reason: str) -> None:
        if self._job and not self._close_reason:
            self._close_reason = reason
            self._job.cancel()
        if self._job:
            await asyncio.wait([self._job])
            if not self._job.cancelled() and not self._job.result():  # even if a signal closed the spider
                self.crawler.stats.set_value("finish_reason_error", True)

    async def _succeeds(self) -> bool:
        try:
            await self._do_job()
        except Busy as busy:
            self._tell(f"{busy} This one leaves.")
            return not self.shard  # a worker's job has still to be done
        except (NewssiftError, OSError) as error:
            summary.say(f"Error: {error}")
            return False
        except Exception:  # Scrapy would log it and exit 0
            self.logger.exception("The crawl failed")
            return False
        return True

    async def _do_job(self) -> None:
        started = monotonic()
        self.refuse_unknown_arguments()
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
            run = await self._crawl(sites)
            if run.own_fault and run.reached_nothing and not self.shard:
                raise NewssiftError(run.own_fault.message)
            if export and not self.awaits_first_model:
                await export.finish(self)
            # A round of workers trains once, after its last job.
            model = None if self.shard or self._close_reason == "shutdown" else self._retrain(run)
        self._tell("\n".join(filter(None, [summary.summary(run, monotonic() - started), model])))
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
        if failed := self.store.failed_items:
            raise NewssiftError(f"An item pipeline failed on {counted(failed, 'article')}, which stay due.")
        if run.broken:
            raise NewssiftError(f"A fault in newssift ended the visit to {', '.join(run.broken)}.")

    def _tell(self, message: str) -> None:
        """For what is no fault. Under `-L ERROR` it is not said, so that cron has nothing to mail."""
        if self.settings["LOG_LEVEL"] not in ("ERROR", "CRITICAL", logging.ERROR, logging.CRITICAL):
            summary.say(message)

    def _chosen_sites(self) -> list[Site]:
        site_list = self._workspace.site_list
        if self.site is not None:
            return named_sites(site_list, self.site.split(","))
        if not site_list.sites:
            summary.say(f"The list has no sites yet. Add some to {self._workspace.list_path}.")
        sites = [site for site in site_list.sites.values() if site.crawl]
        return sites_of_shard(sites, self.shard) if self.shard else sites

    async def _crawl(self, sites: list[Site]) -> Run:
        with self.open_context(self._workspace) as context:
            run = Run(context, self.store, sites, requested=self.site is not None)
            try:
                with progress_bar("Crawling", lambda: summary.totals(run)) as progress:
                    await run.visit_all(progress)
            except asyncio.CancelledError:  # by a signal, or a CLOSESPIDER setting
                run.finish("interrupted")
            except (NewssiftError, OSError):
                with suppress(NewssiftError):  # the database may be what failed
                    run.finish("failed")
                raise
            else:
                run.finish()
        return run

    def _retrain(self, run: Run) -> str:
        """Retrain if that is due, and say which model is active."""
        try:
            with _signals_interrupt(), progress_bar("Training") as progress:
                outcome = retrain_if_due(self._workspace, progress)
        except KeyboardInterrupt:
            return "Training was stopped. The next run does it."
        if outcome and outcome.promoted:
            run.recount_flagged()
        if outcome:
            return outcome.summary
        version = active_version(self._workspace.db)
        return (
            f"Model {version.id} ({version.kind}) is still active." if version else "There is no model yet."
        )


@contextmanager
def _signals_interrupt() -> Iterator[None]:
    """Training holds the event loop, so Scrapy could not act on a signal. A second one ends the process."""
    numbers = (signal.SIGINT, signal.SIGTERM)

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        raise KeyboardInterrupt

    handlers = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def sites_of_shard(sites: Iterable[Site], shard: str) -> list[Site]:
    """A shard such as `2/8`. A host's sites share one, and keep it when the list changes."""
    parts = re.fullmatch(r"(\d{1,6})/(\d{1,6})", shard)
    if not parts or not 1 <= int(parts[1]) <= int(parts[2]):
        raise NewssiftError(f"A shard is written like 2/8, not {shard!r}.")
    number, count = int(parts[1]), int(parts[2])
    return [site for site in sites if crc32(host_part(site.name).encode()) % count == number - 1]
