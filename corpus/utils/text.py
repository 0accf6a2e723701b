"""Small helpers for text that is stored or shown."""

import re
from collections.abc import Collection
from difflib import get_close_matches

# PostgreSQL refuses NUL, UTF-8 has no lone surrogates, and terminals obey control and direction codes.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# The soft hyphen, zero-width space and byte order mark, for a character class. They split words unseen.
INVISIBLE = "\xad\u200b\ufeff"
# Thai, Lao, Myanmar, Khmer, kana and Han, as ranges for a character class. They put no spaces between words.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
# Python's \w leaves out combining marks: accents, Hebrew and Arabic points, and the vowels of Indic scripts.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_WORD = re.compile(rf"[^\W\d_](?:[^\W\d_]+|[{_MARKS}]+)++")


def printable(text: str) -> str:
    """The text without control characters, but for tabs and line feeds."""
    return text if text.replace("\n", "").isprintable() else _UNSAFE.sub("", text)  # the test is cheaper


def one_line(text: str) -> str:
    """Printable words with one space between them."""
    return printable(single_spaced(text))


def single_spaced(text: str) -> str:
    line = text.replace("\n", " ")
    # Of all white space, only the plain one is printable. The tests cost less than splitting.
    return line.strip() if line.isprintable() and "  " not in line else " ".join(text.split())


def did_you_mean(typed: str, known: Collection[str]) -> str:
    nearest = get_close_matches(typed, known, n=1, cutoff=0.5)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"The choices are {', '.join(known)}."


def counted(number: int, noun: str) -> str:
    """Such as "1 site" or "1,200 articles"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def count_words(text: str) -> int:
    """Words, at two characters each in scripts that have no spaces."""
    return len(_WORD.findall(text)) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)
