"""The job queue, which procrastinate keeps in the corpus's database, and the rounds that its jobs form."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import psycopg
from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job

from corpus.crawl_state.round_totals import RoundStart
from corpus.db.connection import URL_VARIABLE, Database
from corpus.errors import NewssiftError
from newssift.cluster.queue_tables import prepare_queue_tables

CRAWL, TRAIN = "crawl", "train"
QUEUE = "newssift"
HEARTBEAT_SECONDS = 5
CONNECTION_WAIT_SECONDS = 5
NEEDS_POSTGRES = (
    f"Workers share a PostgreSQL database. Set {URL_VARIABLE} to its URL; `newssift copy` fills it."
)


@dataclass(frozen=True)
class Round:
    number: int
    jobs: list[Job]

    @property
    def mark(self) -> RoundStart:
        ids: Any = self.jobs[0].task_kwargs["mark"]
        return RoundStart(*ids)

    @property
    def shards(self) -> list[Job]:
        return [job for job in self.jobs if job.task_name == CRAWL]

    @property
    def awaits_training(self) -> bool:
        return self.jobs == self.shards and all(map(has_ended, self.jobs))

    @property
    def is_over(self) -> bool:
        return self.jobs != self.shards and all(map(has_ended, self.jobs))


def has_ended(job: Job) -> bool:
    return job.status not in ("todo", "doing")


def title(job: Job) -> str:
    work = f"shard {job.task_kwargs['shard']}" if job.task_name == CRAWL else "training"
    return f"Round {job.task_kwargs['round']}, {work}"


async def load_round(app: App, number: int | None = None) -> Round | None:
    """By default the latest."""
    rounds: dict[Any, list[Job]] = {}
    for job in await app.job_manager.list_jobs_async(queue=QUEUE):
        rounds.setdefault(job.task_kwargs["round"], []).append(job)
    number = number or max(rounds, default=0)
    return Round(number, rounds[number]) if number in rounds else None


@asynccontextmanager
async def open_queue(db: Database) -> AsyncIterator[App]:
    """Makes or upgrades its tables if need be. Raises NewssiftError when the database is lost."""
    if db.is_sqlite:
        raise NewssiftError(NEEDS_POSTGRES)
    for name in ("procrastinate", "psycopg"):  # they give a traceback for each retry, which we say in a line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    connector = PsycopgConnector(
        kwargs=db.driver_options, min_size=1, max_size=2, timeout=CONNECTION_WAIT_SECONDS
    )
    app = App(connector=connector)
    try:
        prepare_queue_tables(db)  # also says at once why a server cannot be reached; the pool would time out
        async with app.open_async():
            yield app
    except (ConnectorException, psycopg.Error) as error:
        raise db.failure(error.__cause__ or error) from error
