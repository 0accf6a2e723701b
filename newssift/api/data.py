"""Brings articles into the corpus, takes them out, and deletes them."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import IO, Literal, NamedTuple, Unpack

lazy import pandas as pd

from classifier.scoring.stored_model import BulkScorer
from classifier.versions.active import stored_model
from corpus.articles.delete import Selection, forget_selected
from corpus.articles.scores import why_waiting
from corpus.data_files.export import export_rows
from corpus.data_files.importer.dates import DateOrder
from corpus.data_files.importer.loader import ImportReport, import_rows
from corpus.data_files.importer.rows import ImportOptions, Table
from corpus.data_files.importer.tables import open_tables, survey
from corpus.data_files.importer.urls import queue_urls
from corpus.data_files.reader import TableRow, normal_names, object_row
from corpus.data_files.release.data_card import Contents
from corpus.data_files.release.writer import write_release
from corpus.db.connection import Database
from corpus.db.copy import copy_corpus
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.files import user_path
from corpus.utils.progress import Progress
from corpus.utils.text import printable
from corpus.workspace import WorkspaceLike, open_workspace, output_path
from newssift.api.filters import FilterArguments, Moment, make_filters, moment, several
lazy from crawler.warc.importer import import_archive

ARCHIVE_ENDINGS = (".warc", ".warc.gz")
FRAME_BATCH_ROWS = 1000
SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")


def import_files(
    *sources: str | PathLike[str] | pd.DataFrame,
    label: Label | Literal["none"] | None = None,
    fake_values: Collection[object] = (),
    reputable_values: Collection[object] = (),
    date_order: DateOrder | None = None,
    origin: str | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> ImportReport:
    """Store the articles of CSV, TSV, JSON, Parquet and WARC files, of NELA-GT, or of pandas frames.

    A table that has URLs and no texts is queued for the next crawl.
    `label` is for every row. `fake_values` and `reputable_values` say what a label column's codes mean.
    `origin` replaces the file's name in the column of that name; a frame's is "frame".
    Every table is checked before any is stored.
    """
    opened = open_workspace(workspace)
    options = ImportOptions(label, fake_values, reputable_values, date_order)
    archives: list[Path] = []
    given: list[Table] = []
    for source in sources:
        if not isinstance(source, str | PathLike):
            given.append(_Frame(source))
        elif (path := user_path(source)).name.lower().endswith(ARCHIVE_ENDINGS):
            if not path.is_file():  # before anything is stored
                raise NewssiftError(f"There is no file {path}.")
            archives.append(path)
        else:
            given += open_tables(path)
    tables, urls, notes = survey(given, opened.site_list, options)
    if archives and label:
        raise NewssiftError("The list labels the pages of a web archive. Import it without --label.")
    model = stored_model(opened.db) if tables else None
    report = import_rows(opened, tables, origin, BulkScorer(model) if model else None, progress)
    report.notes = notes
    if report.new and (cause := why_waiting(opened.db)):
        notes.append(cause)
    queue_urls(opened.db, urls, origin, report)
    for path in archives:
        outcomes = import_archive(opened, path, progress)
        report.new += outcomes.pop("new", 0)
        report.duplicates += outcomes.pop("duplicate", 0) + outcomes.pop("revised", 0)
        report.skipped.update(outcomes)
    return report


class _Frame:
    name = "frame"

    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame = frame
        self.columns = list(normal_names(tuple(map(str, frame.columns))))

    def __iter__(self) -> Iterator[TableRow]:
        for start in range(0, len(self._frame), FRAME_BATCH_ROWS):
            part = self._frame.iloc[start : start + FRAME_BATCH_ROWS].astype(object)
            rows = part.where(part.notna(), None).itertuples(index=False, name=None)
            for number, values in enumerate(rows, start + 1):
                plain = (value.tolist() if hasattr(value, "tolist") else value for value in values)  # NumPy's
                yield object_row(number, dict(zip(self.columns, plain, strict=True)))


def forget(
    *,
    origin: str | None = None,
    site: str | Iterable[str] | None = None,
    older_than: Moment | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> int:
    """Delete, without asking, the articles that meet all that is given. Gives how many there were."""
    return forget_selected(open_workspace(workspace).db, selection_of(origin, site, older_than), progress)


def selection_of(
    origin: str | None, site: str | Iterable[str] | None, older_than: Moment | None
) -> Selection:
    before = None if older_than is None else moment(older_than, "older than")
    return Selection(origin and printable(origin), None if site is None else tuple(several(site)), before)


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
    return write_release(db, user_path(folder), chosen, format or "jsonl", with_text, progress)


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
    return user_path(given).resolve()
