"""Connections, transactions and locks, alike on SQLite and PostgreSQL."""

import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus
from zlib import crc32

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, func, make_url, select, text
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError
lazy import filelock

from corpus.errors import Busy, NewssiftError
lazy from corpus.db.migrations import upgrade

__all__ = ["URL_VARIABLE", "Connection", "Database", "upsert"]

URL_VARIABLE = "NEWSSIFT_DATABASE_URL"
WRITER_PATIENCE_SECONDS = 120
LEAST_SQLITE = (3, 35)  # for RETURNING
LEAST_POSTGRES = 13  # for normalize(), and for procrastinate
URL_FORMS = "A database URL looks like sqlite:///corpus.db or postgresql://user:password@host/name"

# Left to the system, either end takes two hours to notice that the other has vanished, and all that time
# a dead machine keeps its locks. The client gives up after 40 s, before the server frees them after 60.
_CLIENT_OPTIONS = {
    "client_encoding": "utf8",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 10,
    "keepalives_count": 3,
    "tcp_user_timeout": 40_000,
}
_SERVER_OPTIONS = (
    "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3;"
    "SET tcp_user_timeout = 60000;"
    "SET jit = off"  # compiling the views takes longer than running them
)
_HELD_LOCKS = text(
    "SELECT objid FROM pg_locks JOIN pg_database ON pg_database.oid = database"
    " WHERE locktype = 'advisory' AND datname = current_database()"
)


class Database:
    """The corpus's engine, with read snapshots, write transactions and named locks."""

    def __init__(self, url: str | Path) -> None:
        """Open the corpus at a URL or in an SQLite file, making or upgrading it if need be."""
        self.url = _parse(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        shown = self.url.set(drivername="postgresql", query={})  # the query may hold a password too
        self.name = str(self.url.database if self.is_sqlite else shown)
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
            try:
                held = filelock.FileLock(f"{self.name}.{quote_plus(name)}.lock").acquire(blocking=False)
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
                # Ending the session frees the lock too, but only some time after we have moved on.
                with suppress(SQLAlchemyError):
                    connection.execute(select(func.pg_advisory_unlock_all()))
                connection.invalidate()

    def free_locks(self, names: Iterable[str]) -> list[str]:
        """Those that nobody holds, found without taking them. PostgreSQL only."""
        with self.read() as connection:
            held = set(connection.scalars(_HELD_LOCKS))
        return [name for name in names if _lock_key(name) not in held]

    def confirm_locks(self) -> None:
        """Raises if a lock was lost, as it is when PostgreSQL restarts."""
        for connection in self._lock_holders:
            if connection.invalidated:
                raise self.failure("the connection that held a lock was lost")
            with self._explained():
                connection.execute(select(1))
                connection.commit()

    @property
    def driver_options(self) -> dict[str, Any]:
        """What psycopg needs to connect as we do. They include the password."""
        return _driver_options(self.engine)

    def failure(self, error: object) -> NewssiftError:
        """A driver's error, in a line for the user."""
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        return NewssiftError(f"Cannot use the database {self.name}: {cause}.")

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
            raise self.failure(error.orig) from error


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
    try:
        url = make_url(location)
    except ArgumentError, ValueError:
        raise NewssiftError(f"{URL_FORMS}.") from None  # the cause may quote the password
    if url.get_backend_name() in ("postgres", "postgresql"):
        if _may_misplace_password(location, url):
            raise NewssiftError(f"{URL_FORMS}. In a name or password, write @ as %40 and & as %26.")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.host or url.database in (None, "", ":memory:"):
        raise NewssiftError(f"{URL_FORMS}.")
    return URL.create("sqlite", database=str(Path(str(url.database)).absolute()))


def _may_misplace_password(location: str, url: URL) -> bool:
    """Whether a slip may have put some of the password in a part of the URL that messages show."""
    others = [str(value) for name, value in url.query.items() if not name.endswith("password")]
    parts = [url.username, url.password, url.host, url.database, *others]
    return (
        location.count("@") > (url.username is not None)
        or ":" in f"{url.username}{url.database}"
        or any(re.search(r"password\s*=", part or "", re.IGNORECASE) for part in parts)
    )


def _sqlite_engine(url: URL) -> Engine:
    if sqlite3.sqlite_version_info < LEAST_SQLITE:
        raise NewssiftError(
            f"newssift needs SQLite {'.'.join(map(str, LEAST_SQLITE))} or later, and this Python has "
            f"{sqlite3.sqlite_version}. Use a Python from python.org, uv or conda, or set {URL_VARIABLE} "
            "to a PostgreSQL database."
        )
    # The driver's own transactions begin too late: at the first write, and never for a read.
    engine = create_engine(url, connect_args={"timeout": WRITER_PATIENCE_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        _use_write_ahead_log(connection)
        connection.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"
            "PRAGMA cache_size = -64000; PRAGMA wal_autocheckpoint = 10000;"
            "PRAGMA journal_size_limit = 64000000"
        )

    return engine


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """When two processes switch a new file at once, SQLite fails one of them without waiting."""
    deadline = time.monotonic() + WRITER_PATIENCE_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _postgres_engine(url: URL) -> Engine:
    try:
        from psycopg import ProgrammingError
        from psycopg.conninfo import make_conninfo
    except ImportError:
        raise NewssiftError('PostgreSQL needs its driver: pip install "newssift[postgres]"') from None
    options = {name: value for name, value in _CLIENT_OPTIONS.items() if name not in url.query}
    try:
        # At any stricter level, a writer would not see what was written while it waited for its turn.
        engine = create_engine(
            url, pool_pre_ping=True, isolation_level="READ COMMITTED", connect_args=options
        )
        make_conninfo(**_driver_options(engine))
    except ArgumentError, ProgrammingError:  # they quote the option, which may be the end of a password
        raise NewssiftError(
            "The database URL has an option that PostgreSQL does not take. In a password, write & as %26."
        ) from None

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        if (version := connection.info.server_version // 10_000) < LEAST_POSTGRES:
            raise NewssiftError(f"newssift needs PostgreSQL {LEAST_POSTGRES} or later, not {version}.")
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            raise NewssiftError(
                f"The database {url.database} is in {encoding}, which cannot hold every language. "
                "Make one with `createdb --encoding=UTF8 --locale=C.UTF-8 --template=template0`."
            )
        connection.execute(_SERVER_OPTIONS)
        connection.commit()

    return engine


def _driver_options(engine: Engine) -> dict[str, Any]:
    _, options = engine.dialect.create_connect_args(engine.url)
    return _CLIENT_OPTIONS | {name: value for name, value in options.items() if name != "context"}


def _lock_key(name: str) -> int:
    return crc32(f"newssift {name}".encode())
