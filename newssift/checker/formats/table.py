"""The rows of a CSV, TSV, JSON or Parquet file as items, and the file without some of them."""

import json
import re
from collections import Counter
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import IO

lazy import pyarrow.parquet

from corpus.data_files.export import BATCH_ROWS
from corpus.data_files.importer.columns import KNOWN_COLUMNS, cell, columns_of, line_of, text_of
from corpus.data_files.reader import HEAD_LINES, TableFile, TableRow
from corpus.data_files.writers import output_file
from corpus.errors import NewssiftError
from corpus.utils.encoding import BYTE_ORDER_MARK
from corpus.utils.unwrap import typed_url
from newssift.checker.items import Item, ParsedInput

HEADLINE_CHARACTERS = 300  # too few to score, in any case

_HEADLINE_OR_TEXT = {"article", "news"}  # in a digest such a column holds headlines, and in a data set texts
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_PICTURE_COLUMN = re.compile("image|photo|thumb|logo")


def read_table(source: Path | bytes, name: str) -> ParsedInput:
    table = TableFile(source, KNOWN_COLUMNS, name)
    head, columns = list(islice(table, HEAD_LINES)), tuple(table.columns)
    if not (head or columns):
        raise NewssiftError(f"{name} is empty.")
    # A spreadsheet saves only the words of a link, so a column called `link` may hold no URL.
    url_column = None if any(typed_url(text_of(row, "url")) for row in head) else _column_of_urls(head)
    may_hold_headlines = _HEADLINE_OR_TEXT.intersection(columns_of("text", columns)[:1])
    if head and not (url_column or columns_of("url", columns) or columns_of("text", columns)):
        header = ", ".join(table.header[:12])[:200]
        found = f"Its columns are {header}." if header else "It has no header."
        raise NewssiftError(f"{name} has no column called url or text, and none that holds URLs. {found}")
    # Rows without an address, above the first that has one, are a title or a header with unknown names.
    first = 0 if table.header else next((n for n, row in enumerate(head) if _column_of_urls([row])), 0)

    def item_of(row: TableRow) -> Item:
        if row.problem:
            return Item(problem=f"Line {row.line} of {name} could not be read: {row.problem}.")
        url = str(cell(row, url_column) or "") or text_of(row, "url")
        url = url.strip('"')  # a stray mark
        title, text = line_of(row, "title"), text_of(row, "text")
        if url and may_hold_headlines and len(text) <= HEADLINE_CHARACTERS:
            title, text = title or text, ""
        return Item(url or None, title, text, line_of(row, "site"))

    def write(dropped: Collection[int], path: Path) -> None:
        rows = (row for position, row in enumerate(islice(table, first, None)) if position in dropped)
        lines = {line for row in rows for line in range(row.line, row.line + row.height)}
        with output_file(path) as file:
            {"parquet": _copy_parquet, "array": _copy_array}.get(table.format, _copy_lines)(
                table, lines, file
            )

    return ParsedInput(map(item_of, islice(table, first, None)), write)


def _column_of_urls(rows: list[TableRow]) -> str | None:
    """The column with the longest URLs: a home page's is shorter than a story's."""
    lengths: Counter[str] = Counter()
    for column, value in (each for row in rows for each in row.cells.items()):
        if isinstance(value, str) and _WEB_ADDRESS.fullmatch(value) and not _PICTURE_COLUMN.search(column):
            lengths[column] += len(value)
    return max(lengths, key=lengths.__getitem__, default=None)


def _copy_lines(table: TableFile, left_out: set[int], file: IO[bytes]) -> None:
    for number, line in enumerate(table.lines(), 1):
        if number not in left_out:
            file.write(line.encode(table.encoding))
        elif number == 1 and line.startswith(BYTE_ORDER_MARK):
            file.write(BYTE_ORDER_MARK.encode(table.encoding))


def _copy_array(table: TableFile, left_out: set[int], file: IO[bytes]) -> None:
    kept = (item for number, item in enumerate(table.array_items(), 1) if number not in left_out)
    file.write(b"[")
    file.writelines(b"," * bool(place) + b"\n" + json.dumps(item).encode() for place, item in enumerate(kept))
    file.write(b"\n]\n")


def _copy_parquet(table: TableFile, left_out: set[int], file: IO[bytes]) -> None:
    with table.parquet() as parquet, pyarrow.parquet.ParquetWriter(file, parquet.schema_arrow) as writer:
        done = 0
        for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False):
            writer.write_batch(batch.filter([done + n not in left_out for n in range(1, len(batch) + 1)]))
            done += len(batch)
