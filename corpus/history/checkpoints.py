"""How far each list of articles has been read, so that a stopped command does not ask for it again."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import delete, select

from corpus.db.connection import Database, upsert
from corpus.history.tables import history_checkpoints

DONE = "done"
_row = history_checkpoints.c


class Checkpoints:
    """One scope's, by source. Set one only after the links up to there are queued."""

    def __init__(self, db: Database, job: str, scope: str) -> None:
        self._db, self._key = db, {"job": job, "scope": scope}
        with db.read() as connection:
            rows = connection.execute(select(_row.source, _row.position).filter_by(**self._key))
            self._positions = {row.source: row.position for row in rows}

    def get(self, source: str) -> Any:
        return self._positions.get(source)

    def set(self, source: str, position: Any) -> None:
        self._positions[source] = position
        with self._db.write() as connection:
            row = self._key | {"source": source, "position": position}
            connection.execute(upsert(connection, history_checkpoints, "position"), row)


def clear_checkpoints(db: Database, job: str, scopes: Iterable[str]) -> None:
    """The same command will then look afresh."""
    with db.write() as connection:
        for scope in scopes:
            connection.execute(delete(history_checkpoints).filter_by(job=job, scope=scope))
