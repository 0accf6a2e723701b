"""Turns an article into counted terms. A term is known by its hash, so that no step loops over n-grams."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain
from struct import pack
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from classifier.features.cleaning import QUOTATION, TITLE_CHARACTERS
from classifier.features.groups import FeatureGroup
from classifier.features.tokens import Views, tokenize, views_of
lazy from classifier.features import linguistic  # loads nltk

Array = NDArray[Any]

HASH_BITS = 27  # a term's key is its group's number followed by this many bits of hash
END_TOKENS = 50  # about a paragraph
END_CHARACTERS = 16 * END_TOKENS  # more than those tokens take
CACHED_PIECES = 150_000  # about 25 MB; nearly every piece of an article is among them
CACHED_CHARACTERS = 24
_MULTIPLIER = np.uint32(0x9E3779B1)  # odd, with mixed bits, as multiplicative hashing needs
_COLUMNS = {view: column for column, view in enumerate(Views._fields)}
_TOKEN_BYTES = 4 * len(_COLUMNS)
_TITLE_EDGE = "\n"


class TermCounts:
    """An article's distinct terms: sorted `keys`, and their `counts`."""

    def __init__(self, title: str, text: str, groups: Sequence[FeatureGroup]) -> None:
        self.groups = groups
        self._strings = {"text": text, "title": title[:TITLE_CHARACTERS]}
        self._parts = {part: _Tokens(self._pieces(part)) for part in {group.part for group in groups}}
        self._spelled: dict[int, list[str]] = {}
        self._runs: list[list[Array]] = []  # for each group and size, the keys in the text's order
        for number, group in enumerate(groups):
            hashes, prefix = self._view(number), np.uint32(number << HASH_BITS)
            self._runs.append([_ngrams(hashes, size) >> (32 - HASH_BITS) | prefix for size in group.sizes])
        every = np.concatenate([run for runs in self._runs for run in runs])
        self.keys, self.counts = np.unique(every, return_counts=True)

    def spell(self, key: int) -> list[str]:
        """The tokens of a term's first occurrence; for a linguistic view, what they are seen as."""
        number = key >> HASH_BITS
        group = self.groups[number]
        for size, run in zip(group.sizes, self._runs[number], strict=True):
            if len(places := (run == key).nonzero()[0]):
                start = int(places[0])
                if number in self._spelled:
                    return self._spelled[number][start : start + size]
                return self._parts[group.part].between(start, start + size)
        raise KeyError(key)

    def _pieces(self, part: str) -> list[str]:
        text = self._strings["text"]
        if part == "title":
            return (tokens := tokenize(self._strings["title"])) and [_TITLE_EDGE, *tokens, _TITLE_EDGE]
        if part == "opening":
            return tokenize(text[:END_CHARACTERS])[:END_TOKENS]
        if part == "ending":
            return tokenize(text[-END_CHARACTERS:])[-END_TOKENS:]
        return (QUOTATION.sub("“”", text) if part == "narration" else text).replace("\n", " \n ").split(" ")

    def _view(self, number: int) -> Array:
        part, view = self.groups[number][:2]
        if view == "characters":
            return np.frombuffer(self._strings[part].encode("utf-32-le", "replace"), np.uint32) * _MULTIPLIER
        if view not in _COLUMNS:
            self._spelled[number] = linguistic.TOKEN_TRANSFORMS[view](
                tokenize(" ".join(self._parts[part].pieces))
            )
            return np.frombuffer(_pack(self._spelled[number]), "<u4")
        return self._parts[part].hashes[:, _COLUMNS[view]]


class _Tokens:
    """The hashes of each token in a text's pieces. Splitting at spaces is far faster than tokenising."""

    def __init__(self, pieces: list[str]) -> None:
        self.pieces, self._packed = pieces, list(map(_PIECE_HASHES.__getitem__, pieces))
        self.hashes = np.frombuffer(b"".join(self._packed), "<u4").reshape(-1, len(_COLUMNS))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate(map(len, self._packed), initial=0))

    def between(self, start: int, end: int) -> list[str]:
        first, last = (bisect(self._starts, place * _TOKEN_BYTES) - 1 for place in (start, end - 1))
        skipped = self._starts[first] // _TOKEN_BYTES
        return tokenize(" ".join(self.pieces[first : last + 1]))[start - skipped : end - skipped]


class _PieceHashes(dict[str, bytes]):
    def __missing__(self, piece: str) -> bytes:
        tokens = tokenize(piece)
        if tokens == [piece] or len(piece) == 1:
            packed = _pack(chain.from_iterable(map(views_of, tokens)))
        else:
            packed = b"".join(map(self.__getitem__, tokens))
        if len(piece) <= CACHED_CHARACTERS:
            if len(self) >= CACHED_PIECES:
                self.clear()
            self[piece] = packed
        return packed


_PIECE_HASHES = _PieceHashes()


def look_up(vocabulary: Array, keys: Array) -> tuple[Array, Array]:
    """Which of the keys are in the sorted vocabulary, and the columns of those that are."""
    columns = vocabulary.searchsorted(keys)
    known = vocabulary.take(columns, mode="clip") == keys if len(vocabulary) else np.zeros(len(keys), bool)
    return known, columns[known]


def _ngrams(hashes: Array, size: int) -> Array:
    count = max(0, len(hashes) - size + 1)
    keys = hashes[:count]
    for offset in range(1, size):
        keys = keys * _MULTIPLIER + hashes[offset : offset + count]
    return keys * _MULTIPLIER


def _pack(strings: Iterable[str]) -> bytes:
    hashes = [crc32(string.encode("utf-8", "replace")) for string in strings]
    return pack(f"<{len(hashes)}I", *hashes)
