"""Worker processes. A job that hangs or kills its worker costs only that job.

The standard pools cannot do that: they have no time limit, and one death breaks every job.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple, ParamSpec, Self, TypeVar

from corpus.errors import NewssiftError

JOB_SECONDS = 20  # the largest real pages and sitemaps take two or three
BATCH = 8  # jobs sent at once, so that a worker seldom waits for the busy parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")

P = ParamSpec("P")
T = TypeVar("T")


class JobFailed(Exception):
    """The job raised, ran out of time or killed its worker."""


class _Job(NamedTuple):
    call: Any
    future: Future[Any]


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """At Python's default threshold, the collector takes a tenth of a crawl's time."""
    gc.freeze()
    gc.set_threshold(20_000)


class Pool:
    """Workers start as the work piles up, one for each core at most. Each first calls `prepare`."""

    def __init__(self, prepare: Callable[[], object], job_seconds: float = JOB_SECONDS) -> None:
        self._greeting = (prepare, job_seconds)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads: list[Thread] = []
        self._workers: set[subprocess.Popen[bytes]] = set()
        self._size = core_count()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._jobs.put(None)
        for worker in list(self._workers):
            worker.kill()
        for thread in self._threads:
            thread.join()

    def submit(self, function: Callable[P, T], *args: P.args, **options: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # so that it cannot be cancelled under the thread's feet
        self._jobs.put(_Job((function, args, options), future))
        if len(self._threads) < min(self._size, self._jobs.qsize()) or not self._threads:
            self._threads.append(Thread(target=self._feed_a_worker, daemon=True))
            self._threads[-1].start()
        return future

    def _feed_a_worker(self) -> None:
        worker = None
        batch: deque[_Job] = deque()
        while self._fill(batch):
            try:
                if worker is None or worker.poll() is not None:
                    self._stop(worker)
                    worker = self._start()
            except NewssiftError as error:
                while batch:
                    batch.popleft().future.set_exception(error)
                continue
            try:
                _send(worker, [job.call for job in batch])
                while batch:
                    result = _receive(worker)
                    future = batch.popleft().future
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._stop(worker)
                batch.popleft().future.set_exception(JobFailed("its worker hung or died"))
        self._stop(worker)

    def _fill(self, batch: deque[_Job]) -> bool:
        """Take this worker's share of the waiting jobs. False once the pool is closed."""
        share = min(BATCH, 1 + self._jobs.qsize() // self._size)
        with suppress(Empty):
            while len(batch) < share and (job := self._jobs.get(block=not batch)):
                batch.append(job)
        if self._closed:
            self._jobs.put(None)  # wakes the next thread
        return not self._closed

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps a folder named `corpus` in the workspace from hiding the package.
        command, pipe = [sys.executable, "-P", "-m", "crawler.pool.process"], subprocess.PIPE
        try:
            worker = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=os.environ | ONE_THREAD, pipesize=2**20, process_group=0
            )
            self._workers.add(worker)
            _send(worker, self._greeting)
            _receive(worker)
        except (EOFError, OSError) as error:
            raise NewssiftError(f"A worker process could not start: {error}.") from error
        return worker

    def _stop(self, worker: subprocess.Popen[bytes] | None) -> None:
        if worker:
            with suppress(OSError), worker:
                worker.kill()
            worker.wait()
            self._workers.discard(worker)


def _send(worker: subprocess.Popen[bytes], message: object) -> None:
    assert worker.stdin
    pickle.dump(message, worker.stdin, pickle.HIGHEST_PROTOCOL)
    worker.stdin.flush()


def _receive(worker: subprocess.Popen[bytes]) -> Any:
    assert worker.stdout
    return pickle.load(worker.stdout)
