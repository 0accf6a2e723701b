"""Which hosts the hourly crawls are asking, on any machine. The history crawl leaves those alone."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select

from corpus.history.tables import busy_hosts
from corpus.utils.dates import now

LEASE = timedelta(seconds=60)  # for how long a killed crawl keeps its hosts


def claim_hosts(connection: Connection, process: str, hosts: Collection[str]) -> None:
    """In place of the process's earlier claim."""
    is_over = (busy_hosts.c.process == process) | (busy_hosts.c.expires_at < now())
    connection.execute(delete(busy_hosts).where(is_over))
    if hosts:
        row = {"process": process, "hosts": sorted(hosts), "expires_at": now() + LEASE}
        connection.execute(insert(busy_hosts), row)


def claimed_hosts(connection: Connection) -> set[str]:
    claims = connection.scalars(select(busy_hosts.c.hosts).where(busy_hosts.c.expires_at >= now()))
    return {host for hosts in claims for host in hosts}
