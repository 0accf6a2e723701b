"""A worker: it takes one job at a time, runs it in a child process, and outlives faults of the database."""

import asyncio
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from procrastinate import App, JobContext, RetryStrategy
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job

from corpus.db.connection import URL_VARIABLE
from corpus.errors import NewssiftError
from corpus.workspace import Workspace
from crawler.launcher import DONE, start_spider
from newssift.cluster.job_queue import (
    CRAWL,
    HEARTBEAT_SECONDS,
    NEEDS_POSTGRES,
    QUEUE,
    TRAIN,
    open_queue,
    title,
)
from newssift.cluster.recovery import RETRIES, JobMonitor, job_lock

POLL_SECONDS = 1  # for stalled jobs, and for retries, which procrastinate does not announce
RECONNECT_SECONDS = 2
STOP_SECONDS = 8  # for a crawl to store what it has; Docker kills a container after 10


class PermanentFailure(Exception):
    """The job ran to its end and met a fault, which it would only meet again."""


class _Retry(RetryStrategy):
    def get_retry_decision(self, *, exception: BaseException, job: Job) -> Any:
        return (
            None
            if isinstance(exception, PermanentFailure)
            else super().get_retry_decision(exception=exception, job=job)
        )


class Worker:
    """What `newssift worker` runs."""

    def __init__(self, log: Callable[[str], None]) -> None:
        if not os.environ.get(URL_VARIABLE):
            raise NewssiftError(NEEDS_POSTGRES)
        self._workspace, self._log = Workspace(follow_file=False), log
        self._db = self._workspace.db
        self._stopping = asyncio.Event()
        self._has_worked = False

    async def run(self) -> None:
        """Until SIGINT or SIGTERM. A job that is under way then goes back to the queue."""
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(_ignore_lost_connections)
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self._stopping.set)
        last_fault = ""
        while not self._stopping.is_set():
            try:
                async with open_queue(self._db) as app:
                    last_fault = ""
                    await self._serve(app)
            except NewssiftError as error:
                if not self._has_worked:  # so the set-up is wrong, and waiting will not mend it
                    raise
                if str(error) != last_fault:
                    self._log(f"{(last_fault := str(error))} Waiting for it.")
            await _wait(self._stopping, RECONNECT_SECONDS)
        self._log("Stopped.")

    async def _serve(self, app: App) -> None:
        """Until told to stop, or until the database is lost."""
        for name in (CRAWL, TRAIN):
            retry = _Retry(max_attempts=RETRIES, exponential_wait=2)
            app.task(name=name, queue=QUEUE, pass_context=True, retry=retry)(self._do)
        self._has_worked = True
        self._log(f"Taking jobs from {self._db.name}.")
        working = app.run_worker_async(
            queues=[QUEUE],
            install_signal_handlers=False,
            shutdown_graceful_timeout=0,
            fetch_job_polling_interval=POLL_SECONDS,
            update_heartbeat_interval=HEARTBEAT_SECONDS,
        )
        tasks = [asyncio.create_task(each) for each in (working, self._monitor(app), self._stopping.wait())]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(result, Exception):
                raise result

    async def _monitor(self, app: App) -> None:
        monitor = JobMonitor(self._db, app)
        while True:
            for message in await monitor.recover():
                self._log(message)
            await asyncio.sleep(POLL_SECONDS)

    async def _do(self, context: JobContext, /, **_: Any) -> None:
        job = context.job
        self._log(f"{title(job)}: started.")
        try:
            with self._db.lock(job_lock(job), shared=True):
                await _wait_for_child(self._start_child(job))
        except BaseException as error:
            again = job.attempts < RETRIES and not isinstance(error, PermanentFailure)
            cause = str(error) or "It was stopped."
            self._log(f"{title(job)}: {'to be tried again' if again else 'failed'}. {cause}")
            raise
        self._log(f"{title(job)}: done.")

    def _start_child(self, job: Job) -> subprocess.Popen[str]:
        # In its own session it gets Ctrl-C only through us. A second signal would cut its stop short.
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "start_new_session": True,
        }
        if job.task_name == TRAIN:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "newssift.cluster.train_job"], text=True, **pipes
            )
        shard = f"shard={job.task_kwargs['shard']}"
        return start_spider(self._workspace, "news", "-a", shard, "-a", "for_worker=yes", **pipes)


async def _wait_for_child(child: subprocess.Popen[str]) -> None:
    def output() -> str:
        assert child.stdout
        said: str = child.stdout.read()
        child.wait()
        return said

    with child:
        ending = asyncio.ensure_future(asyncio.to_thread(output))
        try:
            said = await asyncio.shield(ending)
        except asyncio.CancelledError:
            child.terminate()
            await asyncio.wait([ending], timeout=STOP_SECONDS)
            child.kill()
            raise
    if DONE not in said:
        raise NewssiftError(f"Its process ended early, with code {child.returncode}.")
    if child.returncode:
        raise PermanentFailure(f"Its process ended with code {child.returncode}.")


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)


def _ignore_lost_connections(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """procrastinate drops the error if it cannot record a job's end. The job then counts as stalled."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)
