"""The hourly crawl says which hosts it is asking, and the history crawl waits for those."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from math import inf
from time import monotonic
from uuid import uuid4

from corpus.db.connection import Database
from corpus.errors import NewssiftError
from corpus.history.busy_hosts import LEASE, claim_hosts, claimed_hosts
from crawler.runs.context import CrawlContext

POLL_SECONDS = 0.25
HOLD_SECONDS = 1  # longer than a poll, and the pause between the two crawls' requests


@contextmanager
def claiming(db: Database, hosts: Callable[[], Collection[str]]) -> Iterator[None]:
    """Keeps the claim up to date. A database that fails is left for the crawl itself to report."""
    process = uuid4().hex

    def claim(claimed: Collection[str]) -> None:
        with suppress(NewssiftError), db.write() as connection:
            claim_hosts(connection, process, claimed)

    async def renew() -> None:
        claimed: Collection[str] = ()
        claimed_at = -inf
        while True:
            await asyncio.sleep(POLL_SECONDS)
            if (asked := hosts()) != claimed or monotonic() > claimed_at + LEASE.total_seconds() / 3:
                claim(claimed := asked)
                claimed_at = monotonic()

    task = asyncio.create_task(renew())
    try:
        yield
    finally:
        task.cancel()
        claim(())


def hold_busy_hosts(context: CrawlContext) -> None:
    """Call it at every poll."""
    with context.db.read() as connection:
        for host in claimed_hosts(connection):
            context.fetcher.hold(host, max(HOLD_SECONDS, min(context.delay, LEASE.total_seconds() / 2)))
