"""Streams rows as JSON Lines, or as CSV that is safe to open in a spreadsheet."""

import csv
import gzip
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, TextIO, cast

from corpus.utils.files import replacing

# Text that only looks guarded is guarded too, so that reading takes off exactly what writing put on.
_FORMULA = re.compile(r"'*\s*[-=+@＝＋－＠]")


def write_jsonl(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], file: TextIO) -> None:
    for row in rows:
        # Escaped to ASCII, so that no terminal code or Unicode line break in a text is written raw.
        file.write(json.dumps({name: row[name] for name in columns}, default=datetime.isoformat) + "\n")


def write_csv(
    rows: Iterable[Mapping[str, Any]], columns: Sequence[str], file: TextIO, header: bool = True
) -> None:
    # Quoting all text keeps a cell whole in spreadsheets that split at semicolons.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    if header:
        writer.writerow(columns)
    writer.writerows([spreadsheet_cell(row[name]) for name in columns] for row in rows)


def spreadsheet_cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value


def original_cell(cell: str) -> str:
    """A cell without the apostrophe that kept a spreadsheet from running it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@contextmanager
def output_file(path: Path) -> Iterator[IO[bytes]]:
    """A file that appears whole or not at all, and is gzipped if its name says so."""
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
            yield cast(IO[bytes], packed)
