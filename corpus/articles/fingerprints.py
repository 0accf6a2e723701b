"""What tells that two texts are the same, or nearly. Pool processes compute it."""

from hashlib import blake2b
from operator import eq, lt
from string import punctuation
from struct import pack, unpack, unpack_from
from typing import NamedTuple

from rensa import RMinHash

from corpus.records import Fingerprint
from corpus.utils.text import single_spaced

PERMUTATIONS = 128
# Shares of four-word shingles. Different reports of one event have 0.15 or less in common.
NEAR_COPY = 0.45  # of both texts together
REWRITE = 0.48  # of each text; with every tenth word changed, 0.6 is left
EXCERPT = 0.7  # of the shorter text, which may add an introduction and a credit,
LEAST_EXCERPT = 0.18  # and must also be this much of the longer: less is a quotation
KEYS = 16  # a third of a text shares one of them with the whole in 99.8% of cases
SIGNATURE_BYTES = 4 * PERMUTATIONS

_TO_SPACES = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_WIDE_PUNCTUATION = "‘’‚‛“”„‟–—…、。，"


class Overlap(NamedTuple):
    jaccard: float
    is_copy: bool  # whole, rewritten or an excerpt
    is_whole: bool = False  # and neither text is only a part of the other
    is_part: bool = False  # the first is an excerpt of the second


def fingerprint(text: str) -> Fingerprint:
    words = _without_punctuation(text.lower()).split()
    minhash = RMinHash(PERMUTATIONS, seed=1)
    shingles = zip(words, words[1:], words[2:], words[3:], strict=False)
    minhash.update(list(map(" ".join, shingles)) or [text])
    return Fingerprint(text_hash(text), pack(f"<{PERMUTATIONS}I", *minhash.digest()))


def text_hash(text: str) -> int:
    return hash64(single_spaced(text).encode())


def lookup_keys(signatures: bytes) -> list[int]:
    """Keys of which an excerpt or a copy is very likely to share one."""
    starts = (unpack_from(f"<{KEYS}I", each) for each in _split(signatures))
    return [place << 32 | value for start in starts for place, value in enumerate(start)]


def compare(signature: bytes, other: bytes) -> Overlap:
    ours, theirs = _values(signature), _values(other)
    same = sum(map(eq, ours, theirs, strict=True))
    if same < LEAST_EXCERPT * PERMUTATIONS:
        return Overlap(same / PERMUTATIONS, False)
    # Where a text has the smaller hash, that shingle is its alone.
    only_ours = sum(map(lt, ours, theirs, strict=True))
    of_ours, of_theirs = same / (same + only_ours), same / (PERMUTATIONS - only_ours)
    is_whole = min(of_ours, of_theirs) >= REWRITE
    is_copy = is_whole or max(of_ours, of_theirs) >= EXCERPT
    return Overlap(same / PERMUTATIONS, is_copy, is_whole, not is_whole and of_ours >= EXCERPT)


def compare_with_story(signature: bytes, signatures: bytes) -> Overlap:
    """The best match among its versions. One that contains the first may contain other stories too."""
    first, *later = _split(signatures)
    best = compare(signature, first)
    for version in later:
        overlap = compare(signature, version)
        if overlap.is_whole or (overlap.is_copy and compare(first, version).is_whole):
            best = max(best, overlap, key=lambda each: (each.is_copy, each.jaccard))
    return best


def _split(signatures: bytes) -> list[bytes]:
    return [signatures[at : at + SIGNATURE_BYTES] for at in range(0, len(signatures), SIGNATURE_BYTES)]


def _without_punctuation(text: str) -> str:
    """A pattern, or `str.translate`, takes several times as long."""
    for mark in _WIDE_PUNCTUATION:
        text = text.replace(mark, " ")
    return text.encode().translate(_TO_SPACES).decode()


def _values(signature: bytes) -> tuple[int, ...]:
    return unpack(f"<{PERMUTATIONS}I", signature)


def hash64(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "big", signed=True)
