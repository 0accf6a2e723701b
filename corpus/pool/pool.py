"""The processes that extract and score. A job that hangs or kills its process costs only that job.

The standard pools cannot do that: they have no time limit, and one death breaks every job.
"""

import fcntl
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
from typing import Any, NamedTuple, Self

from corpus.errors import NewssiftError

JOB_SECONDS = 20  # the largest real pages and sitemaps take two or three
BATCH = 8  # jobs sent at once, so that a process seldom waits for the busy parent
LARGE_PROCESSES = 4  # at most, where each holds a pretrained encoder
PIPE_BYTES = 2**20  # so that a batch of pages is written without a wait
ALL_PIPES_BYTES = 16 * 2**20  # Linux allows all of a user's pipes 64 MB, and then refuses or shrinks them
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"], "1")
# Or else glibc hands a page's tree back to the system, and faults the next one's memory in again.
KEEP_MEMORY = dict.fromkeys(["MALLOC_TRIM_THRESHOLD_", "MALLOC_MMAP_THRESHOLD_"], str(16 * 2**20))


class JobFailed(Exception):
    """The job raised, ran out of time or killed its process."""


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
    """Processes start as the work piles up, one for each core at most. Each first calls `prepare`."""

    def __init__(
        self, prepare: Callable[[], object], job_seconds: float = JOB_SECONDS, is_large: bool = False
    ) -> None:
        self._greeting = (prepare, job_seconds)
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._threads: list[Thread] = []
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._size = min(core_count(), LARGE_PROCESSES) if is_large else core_count()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        self._jobs.put(None)
        for process in list(self._processes):
            process.kill()
        for thread in self._threads:
            thread.join()

    def submit[**P, T](self, function: Callable[P, T], *args: P.args, **options: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()  # so that it cannot be cancelled under the thread's feet
        self._jobs.put(_Job((function, args, options), future))
        if len(self._threads) < min(self._size, self._jobs.qsize()) or not self._threads:
            self._threads.append(Thread(target=self._feed_a_process, daemon=True))
            self._threads[-1].start()
        return future

    def _feed_a_process(self) -> None:
        process = None
        batch: deque[_Job] = deque()
        while self._fill(batch):
            try:
                if process is None or process.poll() is not None:
                    self._stop(process)
                    process = self._start()
            except NewssiftError as error:
                while batch:
                    batch.popleft().future.set_exception(error)
                continue
            try:
                _send(process, [job.call for job in batch])
                while batch:
                    result = _receive(process)
                    future = batch.popleft().future
                    (future.set_exception if isinstance(result, Exception) else future.set_result)(result)
            except EOFError, OSError, pickle.UnpicklingError:
                self._stop(process)
                batch.popleft().future.set_exception(JobFailed("its process hung or died"))
        self._stop(process)

    def _fill(self, batch: deque[_Job]) -> bool:
        """Take this process's share of the waiting jobs. False once the pool is closed."""
        share = min(BATCH, 1 + self._jobs.qsize() // self._size)
        with suppress(Empty):
            while len(batch) < share and (job := self._jobs.get(block=not batch)):
                batch.append(job)
        if self._closed:
            self._jobs.put(None)  # wakes the next thread
        return not self._closed

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps a folder named `corpus` in the workspace from hiding the package.
        command, pipe = [sys.executable, "-P", "-m", "corpus.pool.process"], subprocess.PIPE
        try:
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=KEEP_MEMORY | os.environ | ONE_THREAD, process_group=0
            )
            self._processes.add(process)
            _enlarge_pipes(process, min(PIPE_BYTES, ALL_PIPES_BYTES // (2 * self._size)))
            _send(process, self._greeting)
            _receive(process)
        except (EOFError, OSError) as error:
            raise NewssiftError(f"A helper process could not start: {error}.") from error
        return process

    def _stop(self, process: subprocess.Popen[bytes] | None) -> None:
        if process:
            with suppress(OSError), process:
                process.kill()
            process.wait()
            self._processes.discard(process)


def _enlarge_pipes(process: subprocess.Popen[bytes], size: int) -> None:
    """It only saves time, so a refusal does not matter."""
    if sys.platform == "linux":
        with suppress(OSError):
            for pipe in filter(None, (process.stdin, process.stdout)):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, size)


def _send(process: subprocess.Popen[bytes], message: object) -> None:
    assert process.stdin
    pickle.dump(message, process.stdin, pickle.HIGHEST_PROTOCOL)
    process.stdin.flush()


def _receive(process: subprocess.Popen[bytes]) -> Any:
    assert process.stdout
    return pickle.load(process.stdout)
