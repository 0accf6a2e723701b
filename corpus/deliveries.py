"""What each digest or alert has sent, so that it sends nothing twice."""

from collections.abc import Iterable

from sqlalchemy import Connection, delete, select

from corpus.db.connection import upsert
from corpus.db.schema import deliveries
from corpus.utils.dates import now


def recorded(connection: Connection, digest: str) -> set[str]:
    return set(connection.scalars(select(deliveries.c.item).where(deliveries.c.digest == digest)))


def record(connection: Connection, digest: str, items: Iterable[str], only: bool = False) -> None:
    """With `only`, the digest's earlier items are forgotten."""
    if only:
        connection.execute(delete(deliveries).where(deliveries.c.digest == digest))
    if rows := [{"digest": digest, "item": item, "sent_at": now()} for item in items]:
        connection.execute(upsert(connection, deliveries), rows)
