"""What tells that two texts are the same, or nearly. Pool processes compute it."""

import re
from array import array
from hashlib import blake2b
from operator import eq
from struct import pack

from rensa import RMinHash

from corpus.records import Fingerprint

PERMUTATIONS = 128
# Copies of a story share 0.59 or more of their four-word shingles, and other pairs 0.01 or less.
# This is three standard errors of the estimate below 0.59.
SAME_STORY = 0.45
BANDS = 12  # of two values each: they find 99% of pairs at 0.59, and nearly all above 0.7

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~‘-‟–—…、。，]")


def fingerprint(text: str) -> Fingerprint:
    words = _PUNCTUATION.sub(" ", text.lower()).split()
    minhash = RMinHash(PERMUTATIONS, seed=1)
    shingles = zip(words, words[1:], words[2:], words[3:], strict=False)
    minhash.update(list(map(" ".join, shingles)) or [text])
    return Fingerprint(hash64(" ".join(text.split()).encode()), pack(f"<{PERMUTATIONS}I", *minhash.digest()))


def band_keys(signature: bytes) -> list[int]:
    """Keys of which two near-copies are very likely to share one."""
    return [hash64(bytes([band]) + signature[8 * band : 8 * band + 8]) for band in range(BANDS)]


def similarity(signature: bytes, other: bytes) -> float:
    return sum(map(eq, array("I", signature), array("I", other))) / PERMUTATIONS


def hash64(content: bytes) -> int:
    return int.from_bytes(blake2b(content, digest_size=8).digest(), "big", signed=True)
