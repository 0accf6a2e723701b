"""Copies a whole corpus from one database to another, and checks the copy before it commits."""

import json
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import closing
from hashlib import blake2b
from typing import Any

from sqlalchemy import Connection, Table, column, delete, exists, func, insert, select, table

from corpus.crawl_state import tables  # noqa: F401  (it adds its own to `metadata`)
from corpus.db.connection import Database
from corpus.db.schema import metadata, model_versions, sites, state
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress

BATCH_ROWS = 1000

_FROM_THE_LIST = (state, sites)  # filled as soon as a workspace opens a database, so no sign of a corpus
_sqlite_sequence = table("sqlite_sequence", column("name"), column("seq"))


class _Checksums:
    """Each table's number of rows, and a hash of them that does not depend on their order."""

    def __init__(self) -> None:
        self.rows: Counter[str] = Counter()
        self.hashes: Counter[str] = Counter()

    def add(self, name: str, rows: list[dict[str, Any]]) -> None:
        self.rows[name] += len(rows)
        for row in rows:
            spelled = json.dumps(list(row.values()), default=_spelled, sort_keys=True)
            self.hashes[name] += int.from_bytes(blake2b(spelled.encode(), digest_size=16).digest())


def copy_corpus(source: Database, target: Database, progress: Progress | None = None) -> dict[str, int]:
    """The number of rows copied, by table."""
    if source.url == target.url:
        raise NewssiftError(f"{target.name} is the source too. Name another database.")
    with source.read() as connection:
        counts = (select(func.count()).select_from(each) for each in metadata.sorted_tables)
        total = 2 * sum(connection.execute(query).scalar_one() for query in counts)  # written, then read
    sent, found = _Checksums(), _Checksums()

    def note(tally: _Checksums, each: Table, rows: list[dict[str, Any]]) -> None:
        tally.add(each.name, rows)
        if progress:
            progress(sent.rows.total() + found.rows.total(), total)

    with target.write() as connection, closing(_snapshot(source)) as snapshot:
        _clear(connection, target.name)
        for each, rows in snapshot:
            connection.execute(insert(each), rows)
            note(sent, each, rows)
        for each, rows in _batches(connection):
            note(found, each, rows)
        for name in metadata.tables:
            if (sent.rows[name], sent.hashes[name]) != (found.rows[name], found.hashes[name]):
                raise NewssiftError(
                    f"The copy of the table {name} differs from its source. Nothing was kept."
                )
        for each, last_id in _last_ids(source).items():
            _continue_after(connection, each, last_id)
        if not target.is_sqlite:
            connection.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")
    return {name: sent.rows[name] for name in metadata.tables}


def _clear(connection: Connection, name: str) -> None:
    for each in metadata.sorted_tables:
        if each in _FROM_THE_LIST:
            connection.execute(delete(each))
        elif connection.scalar(select(exists().select_from(each))):
            raise NewssiftError(f"{name} already holds a corpus. Copy into an empty database.")


def _snapshot(source: Database) -> Generator[tuple[Table, list[dict[str, Any]]]]:
    # Read in here, so that a failure names the source and not the target.
    with source.read() as connection:
        yield from _batches(connection)


def _batches(connection: Connection) -> Iterator[tuple[Table, list[dict[str, Any]]]]:
    for each in metadata.sorted_tables:
        size = 1 if each is model_versions else BATCH_ROWS  # a model is megabytes
        query = select(each).order_by(*each.primary_key).execution_options(yield_per=size)
        names = each.c.keys()
        for rows in connection.execute(query).partitions():
            yield each, [dict(zip(names, row, strict=True)) for row in rows]


def _spelled(value: object) -> str:
    return blake2b(value).hexdigest() if isinstance(value, bytes) else str(value)


def _last_ids(source: Database) -> dict[Table, int]:
    """The highest id that each table ever gave, though its row may be forgotten."""
    last_ids = {}
    with source.read() as connection:
        for each in metadata.sorted_tables:
            if (ids := each.autoincrement_column) is None:
                continue
            if source.is_sqlite:
                given = select(_sqlite_sequence.c.seq).where(_sqlite_sequence.c.name == each.name)
            else:
                given = select(func.pg_sequence_last_value(_sequence(each)))
            if last := max(connection.scalar(given) or 0, connection.scalar(select(func.max(ids))) or 0):
                last_ids[each] = last
    return last_ids


def _continue_after(connection: Connection, each: Table, last_id: int) -> None:
    if connection.dialect.name != "sqlite":
        connection.execute(select(func.setval(_sequence(each), last_id)))
    elif each.dialect_options["sqlite"]["autoincrement"]:
        connection.execute(delete(_sqlite_sequence).where(_sqlite_sequence.c.name == each.name))
        connection.execute(insert(_sqlite_sequence).values(name=each.name, seq=last_id))


def _sequence(each: Table) -> Any:
    return func.pg_get_serial_sequence(each.name, "id")
