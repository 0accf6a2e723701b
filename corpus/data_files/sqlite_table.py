"""Streams the rows of the table of articles in an SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corpus.data_files.reader import TableRow, normal_names, object_row
from corpus.errors import NewssiftError

TABLES = ("newsdata", "articles")  # as NELA-GT has called it
_START = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_START)) == _START


class SqliteTable:
    """The file is only read."""

    def __init__(self, path: Path) -> None:
        self.name, self._path = path.name, path
        with self._connect() as connection:
            names = [
                name
                for (name,) in connection.execute(
                    "SELECT lower(name) FROM sqlite_master WHERE type = 'table'"
                )
            ]
            if "story_keys" in names:
                raise NewssiftError(
                    f"{self.name} is a newssift corpus. Import what `newssift export` writes of it."
                )
            if not (table := next((name for name in TABLES if name in names), None)):
                found = ", ".join(names[:12]) or "none"
                raise NewssiftError(f"{self.name} has no table called {' or '.join(TABLES)}. It has {found}.")
            self._query = f"SELECT * FROM {table}"
            header = tuple(column[0] for column in connection.execute(self._query).description)
        self.columns = list(normal_names(header))

    def __iter__(self) -> Iterator[TableRow]:
        with self._connect() as connection:
            for number, values in enumerate(connection.execute(self._query), 1):
                yield object_row(number, dict(zip(self.columns, values, strict=True)))

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(f"{self._path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
                connection.text_factory = lambda text: text.decode(errors="replace")
                yield connection
        except sqlite3.Error as error:
            raise NewssiftError(f"{self.name} is damaged or cut short: {error}.") from None
