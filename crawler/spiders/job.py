"""What the spiders that people start share: their exit code, their signals, and training at the end."""

import asyncio
import logging
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

from scrapy.exceptions import CloseSpider

from classifier.versions.retrain import retrain_if_due
from corpus.errors import Busy, NewssiftError
from corpus.models.versions import active_version
from corpus.utils.progress import progress_bar
from corpus.utils.text import counted
from corpus.workspace import Workspace
from crawler.runs import summary
from crawler.spiders.base import BaseSpider


class JobSpider(BaseSpider):
    """Runs `do_job`, which a signal cancels. An error in it is one line and exit code 1."""

    has_begun = awaits_first_model = False
    _job: asyncio.Task[bool] | None = None
    _close_reason = ""

    async def do_job(self) -> None:
        raise NotImplementedError

    def may_leave(self) -> bool:
        """Whether it is no failure that another process holds the job's lock."""
        return True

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
            self.refuse_unknown_arguments()
            await self.do_job()
        except Busy as busy:
            self.tell(f"{busy} This one leaves.")
            return self.may_leave()
        except (NewssiftError, OSError) as error:
            summary.say(f"Error: {error}")
            return False
        except Exception:  # Scrapy would log it and exit 0
            self.logger.exception("The crawl failed")
            return False
        return True

    def tell(self, message: str) -> None:
        """For what is no fault. Under `-L ERROR` it is not said, so that cron has nothing to mail."""
        if self.settings["LOG_LEVEL"] not in ("ERROR", "CRITICAL", logging.ERROR, logging.CRITICAL):
            summary.say(message)

    def retrain(self, workspace: Workspace) -> tuple[bool, str]:
        """Retrain if that is due. Returns whether a new model took over, and a line on the active one."""
        try:
            with _signals_interrupt(), progress_bar("Training") as progress:
                outcome = retrain_if_due(workspace, progress)
        except KeyboardInterrupt:
            return False, "Training was stopped. The next run does it."
        if outcome:
            return outcome.promoted, outcome.summary
        if version := active_version(workspace.db):
            return False, f"Model {version.id} ({version.kind}) is still active."
        return False, "There is no model yet."

    def require_sound_pipelines(self) -> None:
        if failed := self.store.failed_items:
            raise NewssiftError(f"An item pipeline failed on {counted(failed, 'article')}, which stay due.")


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
