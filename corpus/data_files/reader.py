"""Streams the rows of CSV, TSV, JSON and Parquet files, as people and spreadsheets save them."""

import csv
import gzip
import io
import json
import re
import shutil
import tempfile
import zlib
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, cast

lazy import pyarrow.parquet

from corpus.data_files.json_array import ARRAY_START, CODE_FENCE, array_items
from corpus.data_files.writers import original_cell
from corpus.errors import NewssiftError
from corpus.utils.encoding import BYTE_ORDER_MARK, encoding_of

SEPARATORS = ",;\t|"
MAX_ROW_CHARACTERS = 20_000_000  # the longest live blogs have a few hundred thousand
HEAD_LINES = 100  # the header is among these
HEAD_CHARACTERS = 2**16
PARQUET_BATCH_ROWS = 500

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)  # Excel's hint
_DATA_CELL = re.compile(r"https?://|[\w-]+(\.[\w-]+)+(/|$)|.{100}", re.DOTALL)
_GZIP_START, _PARQUET_START = b"\x1f\x8b", b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class TableRow(NamedTuple):
    line: int  # where it starts; in Parquet or a JSON array, its number
    cells: dict[str, Any]  # by normal column name. Text is stripped; JSON and Parquet keep their types
    raw: Sequence[str] | Mapping[str, Any]  # as written: a CSV row's cells, or the object
    problem: str | None = None  # why it cannot be read; `cells` is then empty
    height: int = 1  # in lines


class TableFile:
    """A table, gzipped or not, whose format is told from its content. It can be read many times.

    A CSV's header is the row that holds most of the `known` column names. If no row holds any,
    `header` is empty, every row is data, and the columns are `column_1`, `column_2` and so on.
    """

    def __init__(self, source: Path | bytes, known: Collection[str], name: str | None = None) -> None:
        self.source = source
        self.name = name or (source.name if isinstance(source, Path) else "The input")
        self.format: Literal["csv", "jsonl", "array", "parquet"] = "csv"
        self.separator = ","
        self.header: list[str] = []  # as written; in JSON, the keys of the first rows
        self.columns: list[str] = []  # the header's normal names
        self._lines_above_rows = 0
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise NewssiftError(f"{source} is a folder or a pipe. Name a file.")
        with self._bytes() as file:
            start = file.read(4)
        if start in _WORKBOOK_STARTS:
            raise NewssiftError(f"{self.name} is a workbook or a zip file. Save it as CSV, or unpack it.")
        if start == _PARQUET_START:
            self.format = "parquet"
            with self.parquet() as parquet:
                self.header = parquet.schema_arrow.names
        else:
            self.encoding = self._find_encoding()
            self._read_head({normal_name(column) for column in known})
        self.columns = self.columns or list(normal_names(tuple(self.header)))

    def __iter__(self) -> Iterator[TableRow]:
        """Blank lines and a CSV's empty rows are no rows. An empty object is one, and keeps its place."""
        if self.format == "array":
            return (_json_row(number, item) for number, item in enumerate(self.array_items(), 1))
        return {"csv": self._csv_rows, "jsonl": self._json_rows, "parquet": self._parquet_rows}[self.format]()

    def array_items(self) -> Iterator[object]:
        with self._text() as text:
            yield from array_items(text.read, self.name, MAX_ROW_CHARACTERS)

    def lines(self) -> Iterator[str]:
        """The lines of CSV or JSON Lines as they were saved, with their ends and any byte order mark."""
        number = 0
        with self._text(lambda: f", after line {number}") as text:
            for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_CHARACTERS), ""), 1):
                if len(line) == MAX_ROW_CHARACTERS:
                    limit = f"the limit of {MAX_ROW_CHARACTERS:,} characters"
                    raise NewssiftError(f"{self.name}, line {number} is longer than {limit}.")
                yield line

    def _read_head(self, known: set[str]) -> None:
        with self._text() as file:
            text = file.read(HEAD_CHARACTERS).removeprefix(BYTE_ORDER_MARK).lstrip()
        text = CODE_FENCE.sub("", text, count=1) if text.startswith("`") else text
        if re.match(r'\{\s*[\r\n]\s*"', text):
            raise NewssiftError(f"{self.name} is one JSON object. Save its rows as an array, or one a line.")
        ending = self.name.lower().removesuffix(".gz").rpartition(".")[2]
        if ARRAY_START.match(text) or text.startswith("{") or ending in ("jsonl", "ndjson"):
            self.format = "array" if ARRAY_START.match(text) else "jsonl"
            self.header = list({key: 0 for row in islice(self, HEAD_LINES) for key in row.raw})
            self.columns = list(dict.fromkeys(map(normal_name, self.header)))
            return
        if ending == "json" and text.startswith(("//", "/*", "#")):
            raise NewssiftError(f"{self.name} starts with a comment, which JSON does not allow.")
        lines = [line[:HEAD_CHARACTERS] for line in islice(self._unmarked_lines(), HEAD_LINES)]
        hint = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
        above = 1 if hint else 0
        readings = {mark: _lenient_rows(lines[above:], mark) for mark in (hint[1] if hint else SEPARATORS)}
        candidates = [(mark, end, row) for mark, rows in readings.items() for end, row in rows]

        def fit(candidate: tuple[str, int, list[str]]) -> tuple[bool, bool, int, bool, int]:
            _, end, cells = candidate
            names = set(map(normal_name, cells)) - {""}
            # A row of data may hold known words too, beside an address or a text. A title fills one cell.
            is_data = any(_DATA_CELL.match(cell.strip()) for cell in cells)
            return bool(names & known), not is_data, len(names & known), len(names) > 1, -end

        if candidates and fit(best := max(candidates, key=fit))[0]:
            self.separator, end, self.header = best
            self._lines_above_rows = above + end
            return
        self.separator = max(readings, key=lambda mark: _evenness(readings[mark]))
        self._lines_above_rows = above
        width = max((len(row) for _, row in readings[self.separator]), default=0)
        self.columns = list(normal_names(("",) * width))

    def _csv_rows(self) -> Iterator[TableRow]:
        width = len(self.columns)
        for line, height, raw in self._csv_records():
            if raw == self.header or not any(map(str.strip, raw)):  # joined files repeat their header
                continue
            if CODE_FENCE.fullmatch(raw[0]) and not any(raw[1:]):
                continue
            if width == 1 and any(raw[1:]):  # with one column, nothing needed quoting
                raw = [self.separator.join(raw)]
            if self.header and any(map(str.strip, raw[width:])):
                yield TableRow(line, {}, raw, "more cells than the header", height)
            else:
                values = [original_cell(cell).strip() for cell in raw] + [""] * (width - len(raw))
                yield TableRow(line, dict(zip(self.columns, values, strict=False)), raw, None, height)

    def _csv_records(self) -> Iterator[tuple[int, int, list[str]]]:
        """Each record's first line, number of lines, and cells."""
        lines = islice(self._unmarked_lines(), self._lines_above_rows, None)
        taken: list[str] = []  # the lines of the record being read
        put_back: deque[str] = deque()

        def take() -> str:
            taken.append(put_back.popleft() if put_back else next(lines, ""))
            return taken[-1]

        csv.field_size_limit(MAX_ROW_CHARACTERS)
        number = self._lines_above_rows + 1
        while True:
            try:
                for cells in csv.reader(iter(take, ""), **_dialect(self.separator), strict=True):
                    if self._are_rows(taken):
                        raise csv.Error
                    yield number, len(taken), cells
                    number += len(taken)
                    taken.clear()
                return
            except csv.Error:
                yield number, 1, self._split_without_quoting(taken, number)
                put_back.extendleft(reversed(taken[1:]))
                number += 1
                taken.clear()

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether the lines of one record are each a row, which stray quotation marks have joined."""
        if len(lines) < 2 or lines[0].count(self.separator) != len(self.columns) - 1:
            return False
        rows = [line for line in lines if line.strip()]
        # In a text, a space follows the comma, or it groups a number's digits.
        between_cells = rf"{re.escape(self.separator)}(?! (?! *http)|(?<=\d,)\d{{3}}(?![\d-]))"
        return len(rows) > 1 and all(
            len(re.findall(between_cells, re.sub(r'"[^"]*"', "", row))) == len(self.columns) - 1
            and re.search(r"\w{4}" if self.columns[1:] else r'^"?https?://\S+$', row.rstrip())
            for row in rows
        )

    def _split_without_quoting(self, lines: list[str], number: int) -> list[str]:
        """The cells of the first line, whose quotation marks are part of its text, as is usual in TSV."""
        cells = lines[0].rstrip("\r\n").split(self.separator)
        is_open = self.separator != "\t" and lines[0].count('"') % 2 and not self._are_rows(lines)
        if len(cells) != len(self.columns) or is_open:
            raise NewssiftError(
                f"{self.name}, line {number}: a quoted cell is not closed, or holds a quotation mark that is "
                "not doubled. The file may be cut short."
            )
        return cells

    def _json_rows(self) -> Iterator[TableRow]:
        for number, line in enumerate(self._unmarked_lines(), 1):
            if not line.strip() or CODE_FENCE.fullmatch(line):
                continue
            try:
                value = json.loads(line.rstrip().removesuffix(","), strict=False)
            except ValueError, RecursionError:
                value = None
            yield _json_row(number, value)

    def _parquet_rows(self) -> Iterator[TableRow]:
        with self.parquet() as parquet:
            batches = parquet.iter_batches(PARQUET_BATCH_ROWS, use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield object_row(number, row)

    @contextmanager
    def parquet(self) -> Iterator[Any]:
        with self._bytes() as file, tempfile.TemporaryFile() as unpacked:
            if isinstance(file, gzip.GzipFile):  # Parquet is read out of order
                shutil.copyfileobj(file, unpacked)
                file = unpacked
            try:
                yield pyarrow.parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            except (pyarrow.ArrowException, OSError) as error:
                raise NewssiftError(f"{self.name} is damaged or cut short: {error}") from None

    def _unmarked_lines(self) -> Iterator[str]:
        return (line.removeprefix(BYTE_ORDER_MARK) for line in self.lines())  # joined files have several

    def _find_encoding(self) -> str:
        with self._bytes() as file:
            # Whole lines, so that no character is cut. Only bytes beyond ASCII tell encodings apart.
            blocks = iter(lambda: file.read(HEAD_CHARACTERS) + file.readline(MAX_ROW_CHARACTERS), b"")
            sample = next((block for block in blocks if not block.isascii() or b"\0" in block[:10]), b"")
        return encoding_of(
            sample.replace(b"<", b" "), self.name
        )  # HTML in a cell does not speak for the file

    @contextmanager
    def _text(self, place: Callable[[], str] = str) -> Iterator[IO[str]]:
        with self._bytes() as file, io.TextIOWrapper(file, self.encoding, newline="") as text:
            try:
                yield text
            except UnicodeError:
                cause = "changes its encoding, or is cut short"
                raise NewssiftError(f"{self.name} {cause}{place()}. Save it as UTF-8.") from None

    @contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        try:
            with self.source.open("rb") if isinstance(self.source, Path) else io.BytesIO(self.source) as file:
                packed = file.read(2) == _GZIP_START
                file.seek(0)
                yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
        except EOFError, gzip.BadGzipFile, zlib.error:
            raise NewssiftError(f"{self.name} is a gzip file that is damaged or cut short.") from None
        except OSError as error:
            raise NewssiftError(f"Cannot read {self.name}: {error.strerror}.") from None


def is_packed(start: bytes) -> bool:
    """Whether a file that starts so is no plain text, and only `TableFile` can read it or say why not."""
    return start.startswith((_GZIP_START, _PARQUET_START, *_WORKBOOK_STARTS))


def normal_name(name: str) -> str:
    """A column's name in lower case, with `_` between its words."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


@lru_cache(maxsize=64)
def normal_names(header: tuple[str, ...]) -> tuple[str, ...]:
    """One name for each column. One that has no name, or a name that is taken, is called by its place."""
    names: dict[str, None] = {}
    for place, name in enumerate(map(normal_name, header), 1):
        names[name if name and name not in names else f"column_{place}"] = None
    return tuple(names)


def object_row(line: int, values: Mapping[str, Any]) -> TableRow:
    cells = (value.strip() if isinstance(value, str) else value for value in values.values())
    return TableRow(line, dict(zip(normal_names(tuple(values)), cells, strict=False)), values)


def _json_row(line: int, value: object) -> TableRow:
    return object_row(line, value) if isinstance(value, dict) else TableRow(line, {}, {}, "not a JSON object")


def _dialect(separator: str) -> dict[str, Any]:
    return {"delimiter": separator, "skipinitialspace": separator != " "}


def _lenient_rows(lines: Iterable[str], separator: str) -> list[tuple[int, list[str]]]:
    """The rows that are not empty, each with the number of its last line."""
    rows = []
    with suppress(csv.Error, ValueError):  # with the wrong separator, a quotation mark may never close
        reader = csv.reader(lines, **_dialect(separator))
        for row in reader:
            if any(row):
                rows.append((reader.line_num, row))
    return rows


def _evenness(rows: list[tuple[int, list[str]]]) -> int:
    """How many rows split into the same number of cells."""
    return max(Counter(len(row) for _, row in rows if len(row) > 1).values(), default=0)
