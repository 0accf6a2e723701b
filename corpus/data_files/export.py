"""Streams rows of `scored_articles` to CSV, JSON Lines or Parquet."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import batched
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Boolean, Double, Integer
lazy import pyarrow
lazy import pyarrow.parquet

from corpus.articles.search import COLUMNS, Filters, Row, count, stream
from corpus.data_files.writers import output_file, write_csv, write_jsonl
from corpus.db.connection import Database
from corpus.db.schema import UtcTime
from corpus.db.views import scored_articles
from corpus.errors import NewssiftError
from corpus.utils.progress import Progress

FORMATS = ("csv", "jsonl", "parquet")
BATCH_ROWS = 2000  # also a Parquet row group: about 10 MB of text

WriteRows = Callable[[Sequence[Row]], None]


def export_rows(
    db: Database,
    target: Path | IO[bytes],
    filters: Filters,
    file_format: str | None = None,
    with_text: bool = True,
    with_opted_out: bool = False,
    progress: Progress | None = None,
) -> tuple[int, int]:
    """How many articles were written, and from how many of them the text was withheld for an opt-out."""
    file_format = file_format or (_format_of(target) if isinstance(target, Path) else "jsonl")
    columns = [name for name in COLUMNS if with_text or name != "text"]
    written = withheld = 0
    opened = output_file(target) if isinstance(target, Path) else nullcontext(target)
    with db.read() as connection, opened as file:
        total = count(connection, filters) if progress else None
        with row_writer(file, file_format, columns, is_saved=isinstance(target, Path)) as write:
            for rows in batched(stream(connection, filters, columns), BATCH_ROWS):
                if with_text and not with_opted_out:
                    withheld += sum(map(withhold_opted_out, rows))
                write(rows)
                written += len(rows)
                if progress:
                    progress(written, total)
    return written, withheld


def withhold_opted_out(row: Row) -> bool:
    if row["opted_out"]:
        row["text"] = None
    return bool(row["opted_out"])


@contextmanager
def row_writer(
    file: IO[bytes], file_format: str, columns: Sequence[str], is_saved: bool
) -> Iterator[WriteRows]:
    if file_format not in FORMATS:
        raise NewssiftError(f"A format is one of {', '.join(FORMATS)}, not {file_format!r}.")
    if file_format == "parquet":
        schema = pyarrow.schema([(name, _arrow_type(name)) for name in columns])
        with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as parquet:
            yield lambda rows: parquet.write_table(pyarrow.Table.from_pylist(rows, schema))
        return
    # Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
    text = io.TextIOWrapper(file, "utf-8-sig" if file_format == "csv" and is_saved else "utf-8", newline="")
    try:
        if file_format == "csv":
            write_csv([], columns, text)
            yield lambda rows: write_csv(rows, columns, text, header=False)
        else:
            yield lambda rows: write_jsonl(rows, columns, text)
    finally:
        text.detach()  # the file is the caller's to close


def _arrow_type(name: str) -> Any:
    """Stated, since the first rows may have no value to tell it by."""
    types = {
        Integer: pyarrow.int64(),
        Double: pyarrow.float64(),
        Boolean: pyarrow.bool_(),
        UtcTime: pyarrow.timestamp("ms", "UTC"),
    }
    stored = scored_articles.c[name].type if name in scored_articles.c else None
    return next((arrow for kind, arrow in types.items() if isinstance(stored, kind)), pyarrow.string())


def _format_of(path: Path) -> str:
    ending = path.name.lower().removesuffix(".gz").rpartition(".")[2]
    if ending not in FORMATS:
        raise NewssiftError(f"End {path.name} in .csv, .jsonl or .parquet, or name its format with --format.")
    return ending
