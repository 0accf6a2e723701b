"""Takes articles out of the corpus: as a file, as a frozen release, or as a copy of the whole database."""

from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import IO, NamedTuple, Unpack

from corpus.data_files.export import export_rows
from corpus.data_files.release.data_card import Contents
from corpus.data_files.release.writer import write_release
from corpus.db.connection import Database
from corpus.db.copy import copy_corpus
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.api.filters import FilterArguments, make_filters
from newssift.api.workspace import output_path

SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")


class Exported(NamedTuple):
    articles: int
    texts_withheld: int  # because the publisher opted out


def export(
    target: str | PathLike[str] | IO[bytes],
    *,
    words: str | None = None,
    format: str | None = None,
    with_text: bool = True,
    with_opted_out: bool = False,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> Exported:
    """Write the matching articles as CSV, JSON Lines or Parquet, which a file's name chooses between.

    A file appears whole or not at all. An opted-out article has no text unless `with_opted_out`.
    """
    opened = open_workspace(workspace)
    file = output_path(target, opened) if isinstance(target, str | PathLike) else target
    chosen = make_filters(words, filters)
    return Exported(*export_rows(opened.db, file, chosen, format, with_text, with_opted_out, progress))


def release(
    folder: str | PathLike[str],
    *,
    words: str | None = None,
    format: str | None = None,
    with_text: bool = True,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> Contents:
    """Freeze the matching articles in a new folder, in splits that share no site and no story."""
    db, chosen = open_workspace(workspace).db, make_filters(words, filters)
    return write_release(db, Path(folder), chosen, format or "jsonl", with_text, progress)


def copy(
    target: str | PathLike[str],
    *,
    source: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> dict[str, int]:
    """Copy a corpus into an empty database and verify it. Gives the number of rows in each table.

    Each is a database URL or an SQLite file. The source is by default the workspace's.
    """
    with ExitStack() as stack:
        if source is None:
            source_db = open_workspace(workspace).db
        else:
            if isinstance(location := _location(source), Path) and not location.is_file():
                raise NewssiftError(f"There is no corpus at {location}.")
            source_db = stack.enter_context(closing(Database(location)))
        return copy_corpus(source_db, stack.enter_context(closing(Database(_location(target)))), progress)


def _location(given: str | PathLike[str]) -> str | Path:
    if isinstance(given, str) and given.startswith("sqlite:///"):
        return Path(given.removeprefix("sqlite:///")).resolve()
    # A mistyped URL must not become a file that is named after its password.
    if isinstance(given, str) and ("://" in given or not given.lower().endswith(SQLITE_ENDINGS)):
        return given
    return Path(given).resolve()
