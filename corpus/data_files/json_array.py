"""Streams the items of a file that is one JSON array, which may be a single line of any length."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, count

from corpus.errors import NewssiftError
from corpus.utils.encoding import BYTE_ORDER_MARK

BLOCK_CHARACTERS = 2**16
CODE_FENCE = re.compile(r"\s*```\w*\s*")  # around a table that was copied from a chat or a README
ARRAY_START = re.compile(rf"{BYTE_ORDER_MARK}?(?:{CODE_FENCE.pattern})?\s*\[\s*(?=[{{\]])")

_GAP = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)


def array_items(read: Callable[[int], str], name: str, max_characters: int) -> Iterator[object]:
    """`read` gives up to so many characters of the file. No item may be longer than `max_characters`."""
    text, place = ARRAY_START.sub("", read(BLOCK_CHARACTERS), count=1), 0
    for number in count(1):
        while True:
            place = gap.end() if (gap := _GAP.match(text, place)) else place
            if text.startswith("]", place):
                rest = chain([text[place + 1 :]], iter(lambda: read(BLOCK_CHARACTERS), ""))
                if any(block.strip().strip("`") for block in rest):
                    raise NewssiftError(f"{name} goes on after its array. Give each array a file.")
                return
            try:
                item, place = _DECODER.raw_decode(text, place)
                break
            except ValueError, RecursionError:
                # As much again, so that a long item is not parsed once for every block.
                more = read(BLOCK_CHARACTERS + len(text) - place)
                if not more or len(text) - place > max_characters:
                    cause = "is not valid JSON. The file may be cut short"
                    raise NewssiftError(f"{name}, item {number} {cause}.") from None
                text, place = text[place:] + more, 0
        yield item
