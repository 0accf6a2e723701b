"""The rows of a CSV, TSV, JSON Lines or Parquet file as items, and the file without some of them."""

import gzip
import io
import re
from collections.abc import Collection, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from corpus.data_files.labelled_rows import FIELDS, KNOWN_COLUMNS
from corpus.data_files.tables import HEAD_LINES, TableFile, TableRow
from corpus.errors import NewssiftError
from newssift.checking.records import Digest, Item
from newssift.checking.saved_text import SavedText, write_bytes

_NAMES = {field: FIELDS[field].replace("_", "").split() for field in ("url", "title", "text", "site")}
_GAPS = ("nan", "none", "null", "n/a", "#n/a", "-")
_LINE_END = re.compile(r"\r\n|\r|\n")
_WEB_ADDRESS = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)


class _Table(TableFile):
    """An empty object or Parquet row is still a row, which a script pairs with a result by its position."""

    def __iter__(self) -> Iterator[TableRow]:
        if self.format == "csv":
            return super().__iter__()
        return self._json_rows() if self.format == "jsonl" else self._parquet_rows()


def read_table(source: Path | bytes, name: str) -> Digest:
    table = _Table(source, KNOWN_COLUMNS, name)
    names = dict(_NAMES)
    head = list(islice(table, HEAD_LINES))
    columns = {column.replace("_", "") for column in table.columns}
    if columns.isdisjoint(names["url"]):
        names["url"] = [*names["url"], *_address_columns(head)[:1]]
    if head and columns.isdisjoint(names["url"] + names["text"]):
        found = (
            f"Its columns are {', '.join(table.header[:12])[:200]}." if table.header else "It has no header."
        )
        raise NewssiftError(f"{name} has no column called url or text, and none that holds URLs. {found}")
    # A first row without an address, above rows that have one, is a header with names unknown to us.
    headed = not table.header and len(head) > 1 and not _address_columns(head[:1])

    def rows() -> Iterator[TableRow]:
        return islice(table, headed, None)

    return Digest((_item(row, names, name) for row in rows()), partial(_write, table, headed))


def _address_columns(rows: list[TableRow]) -> list[str]:
    """The columns that hold URLs, with the longest first: a home page's is shorter than a story's."""
    lengths: dict[str, int] = {}
    for column, value in (cell for row in rows for cell in row.cells.items()):
        if (
            isinstance(value, str)
            and _WEB_ADDRESS.fullmatch(value)
            and not re.search("image|photo|thumb|logo", column)
        ):
            lengths[column.replace("_", "")] = lengths.get(column.replace("_", ""), 0) + len(value)
    return sorted(lengths, key=lengths.__getitem__, reverse=True)


def _item(row: TableRow, names: dict[str, list[str]], file_name: str) -> Item:
    if row.problem:
        return Item(problem=f"Line {row.line} of {file_name} could not be read: {row.problem}.")
    cells = {column.replace("_", ""): value for column, value in row.cells.items()}
    url, title, text, site = (next(filter(None, (_text(cells.get(n)) for n in names[f])), "") for f in _NAMES)
    return Item(url or None, title, text, site or None)


def _text(value: object) -> str:
    if isinstance(value, list):  # of paragraphs
        value = "\n".join(part for part in value if isinstance(part, str))
    return value if isinstance(value, str) and value[:5].lower() not in _GAPS else ""


def _write(table: TableFile, headed: bool, dropped: Collection[int], path: Path) -> None:
    rows = (row for position, row in enumerate(islice(table, headed, None)) if position in dropped)
    lines = {line for row in rows for line in range(row.line, row.line + _height(row, table))}
    content = table.source.read_bytes() if isinstance(table.source, Path) else table.source
    packed = content.startswith(b"\x1f\x8b")
    content = gzip.decompress(content) if packed else content
    if table.format == "parquet":
        content = _parquet_without(content, lines)
    else:
        saved = SavedText(content, table.name)
        numbered = enumerate(io.StringIO(saved.text, newline=""), 1)
        content = saved.encode("".join(line for number, line in numbered if number not in lines))
    write_bytes(path, gzip.compress(content) if path.suffix.lower() == ".gz" else content)


def _height(row: TableRow, table: TableFile) -> int:
    """How many of the file's lines a row takes up."""
    return 1 + (sum(len(_LINE_END.findall(cell)) for cell in row.raw) if table.format == "csv" else 0)


def _parquet_without(content: bytes, numbers: set[int]) -> bytes:
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read()
    kept = pyarrow.array((number not in numbers for number in range(1, len(table) + 1)), pyarrow.bool_())
    pyarrow.parquet.write_table(table.filter(kept), written := io.BytesIO())
    return written.getvalue()
