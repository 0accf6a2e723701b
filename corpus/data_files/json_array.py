"""Streams the objects of a file that is one JSON array, which may be a single line of any length."""

import io
import json
import re
from collections.abc import Iterator
from itertools import count, islice

from corpus.data_files.reader import (
    HEAD_CHARACTERS,
    HEAD_LINES,
    MAX_ROW_CHARACTERS,
    TableFile,
    TableRow,
    normal_name,
    object_row,
)
from corpus.errors import NewssiftError
from corpus.utils.encoding import BYTE_ORDER_MARK

_OPENING = re.compile(rf"{BYTE_ORDER_MARK}?\s*\[\s*(?=[{{\]])")
_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


class TableOrArrayFile(TableFile):
    """Also reads a JSON array. Its rows have numbers for lines, so it cannot be copied line by line."""

    is_array = False

    def __iter__(self) -> Iterator[TableRow]:
        return self._array_rows() if self.is_array else super().__iter__()

    def _read_head(self, known: set[str]) -> None:
        self.is_array = bool(_OPENING.match(next(self._blocks(), "")))
        if self.is_array:
            self.header = list({key: 0 for row in islice(self, HEAD_LINES) for key in row.raw})
            self.columns = list(dict.fromkeys(map(normal_name, self.header)))
        else:
            super()._read_head(known)

    def _blocks(self) -> Iterator[str]:
        with self._bytes() as file, io.TextIOWrapper(file, self.encoding) as text:
            try:
                yield from iter(lambda: text.read(HEAD_CHARACTERS), "")
            except UnicodeError:
                raise NewssiftError(
                    f"{self.name} changes its encoding, or is cut short. Save it as UTF-8."
                ) from None

    def _array_rows(self) -> Iterator[TableRow]:
        blocks = self._blocks()
        text, place = _OPENING.sub("", next(blocks), count=1), 0
        for number in count(1):
            while True:
                place = gap.end() if (gap := _GAP.match(text, place)) else place
                if text.startswith("]", place):
                    if text[place + 1 :].strip() or any(map(str.strip, blocks)):
                        raise NewssiftError(f"{self.name} goes on after its array. Give each array a file.")
                    return
                try:
                    value, place = _DECODER.raw_decode(text, place)
                    break
                except (ValueError, RecursionError):
                    # As much again, so that a long row is not parsed once for every block.
                    more = "".join(islice(blocks, 1 + (len(text) - place) // HEAD_CHARACTERS))
                    if not more or len(text) - place > MAX_ROW_CHARACTERS:
                        raise NewssiftError(
                            f"{self.name}, item {number} is not valid JSON. The file may be cut short."
                        ) from None
                    text, place = text[place:] + more, 0
            is_object = isinstance(value, dict)
            yield object_row(number, value) if is_object else TableRow(number, {}, {}, "not a JSON object")
