"""Spreads a long run of like jobs over the cores, and gives their results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from functools import partial
from itertools import chain, islice
from typing import Any

from corpus.pool.pool import JobFailed, Pool, core_count

JOBS_ALONE = 4  # a run of no more is done in this process, so that it waits for no other to start
JOBS_AHEAD = 3  # for each core
JOB_SECONDS = 600


_work: Callable[[Any], Any]


def spread[Job, Result](
    work: Callable[[Job], Result], jobs: Iterable[Job], alone: bool = False
) -> Iterator[tuple[Job, Result]]:
    """Each process gets one copy of `work`. With `alone`, there is no other process."""
    remaining = iter(jobs)
    first = list(islice(remaining, JOBS_ALONE + 1))
    remaining = chain(first, remaining)
    if alone or core_count() == 1 or len(first) <= JOBS_ALONE:
        yield from ((job, work(job)) for job in remaining)
        return
    waiting: deque[tuple[Job, Future[Result]]] = deque()
    with Pool(partial(_take_work, work), JOB_SECONDS) as pool:
        while True:
            for job in islice(remaining, JOBS_AHEAD * core_count() - len(waiting)):
                waiting.append((job, pool.submit(_do, job)))
            if not waiting:
                return
            job, future = waiting.popleft()
            # A failed job is done again here, where its error has its own type and traceback.
            yield job, work(job) if isinstance(future.exception(), JobFailed) else future.result()


def _take_work(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work


def _do(job: Any) -> Any:
    return _work(job)
