"""Requeues stalled jobs, and queues a round's training. Every worker does so: no machine is special."""

from contextlib import suppress
from time import monotonic

from procrastinate import App
from procrastinate.jobs import Job, Status

from corpus.db.connection import Database
from corpus.errors import Busy
from newssift.cluster.job_queue import CONNECTION_WAIT_SECONDS, QUEUE, TRAIN, Round, load_round, title

RETRIES = 6  # after 2, 4, ... 64 s, which together outlast the locks of a machine that has vanished
# A job's own worker gets this long to record how it ended.
STALLED_SECONDS = CONNECTION_WAIT_SECONDS + 1


def job_lock(job: Job) -> str:
    """Its worker holds it while the job runs.

    Heartbeats are a worse sign of life: a busy machine misses them, and they go on when a worker
    has lost track of a job because the database restarted at the wrong moment.
    """
    return f"job {job.id}"


class JobMonitor:
    """Notices the jobs whose worker has gone."""

    def __init__(self, db: Database, app: App) -> None:
        self._db, self._app = db, app
        self._unheld_since: dict[tuple[int | None, int], float] = {}  # by job and attempt

    async def recover(self) -> list[str]:
        """Queue stalled jobs again, and the training once the shards have ended. Says what it did."""
        current = await load_round(self._app)
        if not current or not (self._stalled(current) or current.awaits_training):
            return []
        with suppress(Busy), self._db.lock("job recovery"):
            if current := await load_round(self._app):  # another worker may have been first
                if current.awaits_training:
                    training = self._app.configure_task(TRAIN, queue=QUEUE)
                    await training.defer_async(round=current.number, mark=[*current.mark])
                return [await self._take_back(job) for job in self._stalled(current)]
        return []

    def _stalled(self, current: Round) -> list[Job]:
        running = [job for job in current.jobs if job.status == "doing"]
        free = self._db.free_locks(map(job_lock, running)) if running else []
        unheld = {(job.id, job.attempts): job for job in running if job_lock(job) in free}
        self._unheld_since = {key: self._unheld_since.get(key, monotonic()) for key in unheld}
        return [job for key, job in unheld.items() if monotonic() > self._unheld_since[key] + STALLED_SECONDS]

    async def _take_back(self, job: Job) -> str:
        if job.attempts < RETRIES:
            await self._app.job_manager.retry_job(job)
            return f"{title(job)}: lost its worker, and is queued again."
        # It may be the job that kills them.
        await self._app.job_manager.finish_job(job, Status.FAILED, delete_job=False)
        return f"{title(job)}: lost its worker, and has failed too often to be tried again."
