"""`scrapy crawl news`: find, fetch, extract, score and store, then retrain if that is due."""

import asyncio
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic

from scrapy.exceptions import CloseSpider

from classifier.versions.retrain import retrain_if_due
from corpus.articles.search import Row, rows_by_id
from corpus.blacklist.sites import Site
from corpus.crawl_state.round_totals import WorkerWorkspace
from corpus.errors import Busy, NewssiftError
from corpus.models.versions import active_version
from corpus.utils.progress import progress_bar
from corpus.workspace import Workspace
from crawler import lifeline
from crawler.exporters import require_writable
from crawler.runs import summary
from crawler.runs.context import open_context
from crawler.runs.run import Run
from crawler.selection import named_sites, sites_of_shard
from crawler.spiders.base import BaseSpider

ITEMS_AT_ONCE = 100


class NewsSpider(BaseSpider):
    """Its items are the rows of `scored_articles` that the run added or revised."""

    name = "news"
    site: str | None = None  # -a site=NAME, or several with commas between
    shard: str | None = None  # -a shard=2/8, which is a worker's job
    for_worker: str | None = None  # set by the worker that started this process

    has_begun = False
    _run: Run | None = None
    _job: asyncio.Task[bool] | None = None
    _items_wait = False
    _close_reason = ""

    async def start(self) -> AsyncIterator[Row]:
        self._job = asyncio.create_task(self._succeeds())
        while (items := self._take_items()) or not self._job.done():
            if not items:
                await asyncio.wait([self._job], timeout=0.2)
            for item in items:
                yield item
        if is_incomplete := self.settings.getdict("FEEDS") and self._run and self._run.recorder.stored_ids:
            summary.say("Error: The database was lost before the export was complete.")
        if is_incomplete or not self._job.result():
            raise CloseSpider("failed", error=True)

    async def closed(self, reason: str) -> None:
        if self._job and not self._close_reason:
            self._close_reason = reason
            self._job.cancel()
        if self._job:
            await asyncio.wait([self._job])

    async def last_items(self, reason: str) -> AsyncIterator[Row]:
        await self.closed(reason)
        while items := self._take_items():
            for item in items:
                yield item

    async def _succeeds(self) -> bool:
        try:
            await self._do_job()
        except Busy as busy:
            summary.say(f"{busy} This one leaves.")
            return not self.shard  # a worker's job has still to be done
        except (NewssiftError, OSError) as error:
            summary.say(f"Error: {error}")
            self._run = None  # its items may be out of reach
            return False
        self._items_wait = False
        return True

    async def _do_job(self) -> None:
        started = monotonic()
        if self.for_worker:
            lifeline.end_with_worker()
        self._workspace = workspace = WorkerWorkspace() if self.for_worker else Workspace()
        sites = self._chosen_sites()
        require_writable(self.settings.getdict("FEEDS"))
        with ExitStack() as locks:
            locks.enter_context(workspace.db.lock("crawl", shared=bool(self.shard)))
            if self.shard:
                locks.enter_context(workspace.db.lock(f"crawl of shard {self.shard}"))
            # A first crawl's articles get their scores at its end, and an export should have them.
            exports = self.settings.getdict("FEEDS") and not self.settings.getint("CLOSESPIDER_ITEMCOUNT")
            self._items_wait = bool(exports) and not active_version(workspace.db)
            self.has_begun = True
            run = await self._crawl(sites)
            # A round of workers trains once, after its last job.
            model = None if self.shard or self._close_reason == "shutdown" else self._retrain(run)
        summary.say("\n".join(filter(None, [summary.summary(run, monotonic() - started), model])))
        if self.for_worker and self._close_reason != "shutdown":
            lifeline.report_done()
        if run.reached_nothing and not self.shard:
            hint = " Check this machine's network and proxy." if len(run.visits) > 1 else ""
            raise NewssiftError(f"No site could be reached.{hint}")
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

    async def _crawl(self, sites: list[Site]) -> Run:
        with open_context(self.crawler, self._workspace) as context:
            self._run = run = Run(context, sites, requested=self.site is not None)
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
                run.finish(run.outcome)
        return run

    def _retrain(self, run: Run) -> str:
        """Retrain if that is due, and say which model is active."""
        with _signals_end_the_process(), progress_bar("Training") as progress:
            outcome = retrain_if_due(self._workspace, progress)
        if outcome and outcome.promoted:
            run.recount_flagged()
        if outcome:
            return outcome.summary
        version = active_version(self._workspace.db)
        return (
            f"Model {version.id} ({version.kind}) is still active." if version else "There is no model yet."
        )

    def _take_items(self) -> list[Row]:
        if not self._run or self._items_wait or not (waiting := self._run.recorder.stored_ids):
            return []
        ids = [waiting.popleft() for _ in range(min(ITEMS_AT_ONCE, len(waiting)))]
        try:
            with self._workspace.db.read() as connection:
                return rows_by_id(connection, ids)
        except NewssiftError:  # the run meets the same fault, and reports it
            waiting.extendleft(reversed(ids))
            return []


@contextmanager
def _signals_end_the_process() -> Iterator[None]:
    """Training holds the event loop, so Scrapy could not act on a signal. Dying at any point is safe."""
    handlers = {number: signal.signal(number, signal.SIG_DFL) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
