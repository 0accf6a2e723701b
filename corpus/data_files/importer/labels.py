"""Reads a file's labels. What a number means in a column called `label` is never guessed."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import cast

from corpus.errors import NewssiftError
from corpus.records import Label

FAKE_COLUMNS = ("fake", "isfake", "fakenews", "isfakenews")  # their name says what 1 means
REPUTABLE_COLUMNS = ("real", "isreal", "reliable", "isreliable", "reputable", "isreputable")
MAX_VALUES = 1000  # more different values than this are not labels, and are not remembered

_WORDS: dict[str, Label] = {
    **dict.fromkeys(("fake", "fake news", "unreliable"), "fake"),
    **dict.fromkeys(("reputable", "real", "real news", "reliable"), "reputable"),
}
_YES, _NO = ("1", "true", "yes", "y", "t"), ("0", "false", "no", "n", "f")
_OPPOSITES = dict(zip(_YES + _NO, _NO + _YES, strict=True))
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?")


class LabelColumn:
    """Show it every value with `note`, call `settle`, and then `read` the values."""

    def __init__(
        self, fake_values: Collection[object] = (), reputable_values: Collection[object] = ()
    ) -> None:
        fake, reputable = _spellings(fake_values), _spellings(reputable_values)
        if both := fake & reputable:
            raise NewssiftError(f"{min(both)!r} cannot mean both fake and reputable.")
        self._given: dict[str, Label] = {
            **dict.fromkeys(fake, "fake"),
            **dict.fromkeys(reputable, "reputable"),
        }
        self._meanings = _WORDS | self._given
        self._seen: dict[str, int] = {}  # each value's first line
        self._has_booleans = False

    def note(self, value: object, line: int) -> None:
        if len(self._seen) < MAX_VALUES and (spelled := _spelling(value)):
            self._seen.setdefault(spelled, line)
            self._has_booleans |= isinstance(value, bool)

    def settle(self, file_name: str, column: str) -> None:
        by_name = _answers(column.replace("_", ""))
        for value, label in self._given.items():
            if by_name.get(value, label) != label:
                raise NewssiftError(
                    f"{file_name}: {value!r} in a column called {column!r} cannot mean {label}."
                )
        self._meanings = (by_name or self._implied()) | self._meanings
        unknown = [value for value in self._seen if value not in self._meanings]
        codes = [value for value in unknown if _is_code(value)]
        sides = set(self._given.values())
        if len(sides) < 2 and (codes or 0 < len(unknown) == len(self._seen)):
            first = (codes or unknown)[0]
            values = ", ".join(repr(value[:20]) for value in sorted(self._seen)[:8])
            fix = (
                "--fake-value" if len(self._seen) <= 2 and not sides else "--fake-value and --reputable-value"
            )
            raise NewssiftError(
                f"{file_name}, line {self._seen[first]}: sets differ on what {first[:20]!r} means in the "
                f"column {column!r}, which holds {values}. Say which value is which with {fix}."
            )

    def read(self, value: object) -> Label | None:
        return self._meanings.get(_spelling(value))

    def _implied(self) -> dict[str, Label]:
        if self._given:
            return self._other_of_two()
        # TRUE and FALSE alone may answer "is it fake?" as well as "is it true?".
        if self._has_booleans or ("false" in self._seen and "fake" not in self._seen):
            return {}
        return {"true": "reputable", "false": "fake"}

    def _other_of_two(self) -> dict[str, Label]:
        """If one of a column's two values was named, the other has the other label."""
        (named, label), *more = self._given.items()
        others = self._seen.keys() - {named}
        is_pair = named in self._seen or others == {_OPPOSITES.get(named)}  # a file may hold one label only
        if more or named in _WORDS or len(others) != 1 or not is_pair:
            return {}
        return {others.pop(): "reputable" if label == "fake" else "fake"}


def _answers(column: str) -> dict[str, Label]:
    """What yes and no mean in a column whose name asks a question."""
    if column in FAKE_COLUMNS:
        return {**dict.fromkeys(_YES, "fake"), **dict.fromkeys(_NO, "reputable")}
    if column in REPUTABLE_COLUMNS:
        return {**dict.fromkeys(_YES, "reputable"), **dict.fromkeys(_NO, "fake")}
    return {}


def _is_code(value: str) -> bool:
    return value in _YES + _NO or bool(_NUMBER.fullmatch(value))


def _spellings(values: object) -> set[str]:
    """Of several values, or of one that was given bare."""
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return set(map(_spelling, [values] if is_one else cast(Iterable[object], values)))


def _spelling(value: object) -> str:
    text = "" if value is None else unicodedata.normalize("NFKC", str(value)[:100])
    text = " ".join(text.casefold().replace("_", " ").split()).removesuffix(".")
    # pandas writes 1.0 in a column with gaps.
    return f"{float(text.replace(',', '.')):.15g}" if _NUMBER.fullmatch(text) else text
