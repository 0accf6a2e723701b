"""Connections, transactions and locks, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from corpus.errors import Busy, NewssiftError

URL_VARIABLE = "NEWSSIFT_DATABASE_URL"
WRITER_PATIENCE_SECONDS = 120


class Database:
    def __init__(self, url: str | Path) -> None:
        """Open the corpus at a URL or in an SQLite file, making or upgrading it if need be."""
        from corpus.migrations import upgrade

        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        # Without the query, which may hold a password too.
        self.name = str(self.url.database) if self.is_sqlite else str(self.url.set(query={}))
        self.engine = _sqlite_engine(self.url) if self.is_sqlite else _postgres_engine(self.url)
        self._lock_holders: list[Connection] = []
        upgrade(self)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One snapshot. It neither waits for a writer nor holds one up."""
        with self._connect() as connection:
            begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction. Writers take turns in PostgreSQL too, so look-then-insert is safe in both."""
        with self._connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(select(func.pg_advisory_xact_lock(_lock_key("write"))))
            yield connection
            connection.commit()

    @contextmanager
    def lock(self, name: str, shared: bool = False) -> Iterator[None]:
        """Held by one process at a time, and freed when that process dies. Raises Busy if it is taken.

        In PostgreSQL, holders of a `shared` lock exclude only a holder that does not share.
        """
        busy = Busy(f"Another {name} is running on {self.name}.")
        if self.is_sqlite:
            import filelock

            try:
                held = filelock.FileLock(f"{self.name}.{name}.lock").acquire(blocking=False)
            except filelock.Timeout:
                raise busy from None
            with held:
                yield
            return
        with self._connect() as connection:
            take = func.pg_try_advisory_lock_shared if shared else func.pg_try_advisory_lock
            if not connection.scalar(select(take(_lock_key(name)))):
                raise busy
            connection.commit()
            self._lock_holders.append(connection)
            try:
                yield
            finally:
                self._lock_holders.remove(connection)
                connection.invalidate()  # ending the session frees the lock

    def confirm_locks(self) -> None:
        """Raises if a lock was lost, as it is when PostgreSQL restarts."""
        for connection in self._lock_holders:
            with self._explained():
                connection.execute(select(1))
                connection.commit()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().partition("\n")[0]
            raise NewssiftError(f"Cannot use the database {self.name}: {cause}.") from error


def upsert(connection: Connection, table: Table, *updated: str) -> Any:
    """An INSERT that, where the primary key is taken, sets only the `updated` columns."""
    return _upsert(connection.dialect.name, table, updated)


@cache
def _upsert(dialect: str, table: Table, updated: tuple[str, ...]) -> Any:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if not updated:
        return insert.on_conflict_do_nothing()
    values = {name: insert.excluded[name] for name in updated}
    return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=values)


def _parse(location: str | Path) -> URL:
    if isinstance(location, Path):
        return URL.create("sqlite", database=str(location))
    wanted = "A database URL looks like sqlite:///corpus.db or postgresql://user:password@host/name"
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise NewssiftError(f"{wanted}.") from None  # the cause may quote the password
    if "@" in (url.host or "") + (url.database or "") and url.password:
        raise NewssiftError(f"{wanted}. Write an @ in the password as %40.")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise NewssiftError(f"{wanted}.")
    return URL.create("sqlite", database=str(Path(str(url.database)).absolute()))


def _sqlite_engine(url: URL) -> Engine:
    # The driver's own transactions begin too late: at the first write, and never for a read.
    engine = create_engine(url, connect_args={"timeout": WRITER_PATIENCE_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA cache_size = -64000; PRAGMA wal_autocheckpoint = 10000;"
            "PRAGMA journal_size_limit = 64000000"
        )

    return engine


def _postgres_engine(url: URL) -> Engine:
    try:
        return create_engine(url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
    except ImportError:
        raise NewssiftError('PostgreSQL needs its driver: pip install ".[postgres]"') from None


def _lock_key(name: str) -> int:
    return crc32(f"newssift {name}".encode())
