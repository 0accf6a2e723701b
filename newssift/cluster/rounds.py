"""Queues a round, and waits for its end."""

import asyncio
from dataclasses import dataclass
from math import ceil
from time import monotonic

from procrastinate.types import JSONDict

from classifier.kinds import listed_kind
from corpus.crawl_state.round_totals import RoundTotals, current_start, live_workers, totals_since
from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.models.versions import active_version, no_model_reason
from corpus.utils.progress import Progress
from corpus.workspace import Workspace, WorkspaceLike, open_workspace
from newssift.cluster.job_queue import (
    CRAWL,
    HEARTBEAT_SECONDS,
    QUEUE,
    Round,
    has_ended,
    load_round,
    open_queue,
    title,
)

FEWEST_SITES = 32  # in a shard: at a request a second each, fewer would not keep one core busy
SITES_A_SHARD_WITHOUT_WORKERS = 256  # as many as one crawl visits at once
MOST_SHARDS = 1000  # each costs a process, and every worker reads every job
JOBS_KEPT_HOURS = 1
POLL_SECONDS = 0.5
OUTAGE_SECONDS = 120  # without a worker or the database; enough for either to restart


@dataclass(frozen=True)
class QueuedRound:
    number: int
    shards: int
    workers: int  # that were alive
    is_new: bool  # if not, this earlier round is unfinished and no other was queued


@dataclass(frozen=True)
class RoundResult:
    totals: RoundTotals
    model: str  # in words
    failures: list[str]  # empty if the round did its job


def queue_round(shards: int | None = None, *, workspace: WorkspaceLike = None) -> QueuedRound:
    """Queue one crawl of the whole list for the workers, unless a round is unfinished."""
    if shards is not None and not 1 <= shards <= MOST_SHARDS:
        raise NewssiftError(f"A round has from 1 to {MOST_SHARDS} shards.")
    return asyncio.run(_queue(open_workspace(workspace), shards))


def wait_for_round(
    number: int, *, workspace: WorkspaceLike = None, progress: Progress | None = None
) -> RoundResult:
    """Wait until a round has trained. Raises NewssiftError if the workers or the database stay away."""
    db = open_workspace(workspace).db
    ended = asyncio.run(_wait(db, number, progress))
    with db.read() as connection:
        totals = totals_since(connection, ended.mark)
    failures = [
        f"{title(job)} failed. The workers' logs say why." for job in ended.jobs if job.status != "succeeded"
    ]
    if set(totals.outcomes) == {"no site reached"}:
        failures.append("No site could be reached. Check the workers' networks and proxies.")
    version = active_version(db)
    model = f"Model {version.id} ({version.kind}) is active." if version else no_model_reason(db)
    return RoundResult(totals, model, failures)


def shard_count(sites: int, workers: int) -> int:
    """One for each worker. More would be slower, since every shard waits for its slowest site."""
    if not workers:
        return ceil(sites / SITES_A_SHARD_WITHOUT_WORKERS)
    return min(workers, ceil(sites / FEWEST_SITES))


async def _queue(workspace: Workspace, shards: int | None) -> QueuedRound:
    db = workspace.db
    async with open_queue(db) as app:
        listed_kind(workspace.site_list)
        sites = sum(site.crawl for site in workspace.site_list.sites.values())
        if not sites:
            raise NewssiftError(f"The list has no sites to crawl. Add some to {workspace.list_path}.")
        with db.write() as connection:  # of two commands at once, the second sees the first one's round
            workers, last = _live_workers(db), await load_round(app)
            if last and not last.is_over:
                return QueuedRound(last.number, len(last.shards), workers, is_new=False)
            # A crawl that is left over from a round with other shards would share sites with this one.
            with db.lock("crawl"):
                number, shards = last.number + 1 if last else 1, shards or shard_count(sites, workers)
                mark = current_start(connection)
            await app.job_manager.delete_old_jobs(
                JOBS_KEPT_HOURS, QUEUE, include_failed=True, include_cancelled=True, include_aborted=True
            )
            deferrer = app.configure_task(CRAWL, queue=QUEUE, task_kwargs={"round": number, "mark": [*mark]})
            jobs: list[JSONDict] = [{"shard": f"{n + 1}/{shards}"} for n in range(shards)]
            await deferrer.batch_defer_async(*jobs)
    return QueuedRound(number, shards, workers, is_new=True)


async def _wait(db: Database, number: int, progress: Progress | None) -> Round:
    last_seen_working = monotonic()
    while True:
        try:
            async with open_queue(db) as app:
                while (current := await load_round(app, number)) and not current.is_over:
                    if progress:
                        progress(sum(map(has_ended, current.jobs)), len(current.shards) + 1)
                    if not _live_workers(db):
                        raise NewssiftError(f"No worker is running. Round {number} stays queued.")
                    last_seen_working = monotonic()
                    await asyncio.sleep(POLL_SECONDS)
                break
        except NewssiftError:
            if db.is_sqlite or monotonic() > last_seen_working + OUTAGE_SECONDS:
                raise
            await asyncio.sleep(POLL_SECONDS)
    if not current:
        raise NewssiftError(f"There is no round {number} in the queue.")
    return current


def _live_workers(db: Database) -> int:
    with db.read() as connection:
        return live_workers(connection, silent_seconds=3 * HEARTBEAT_SECONDS)
