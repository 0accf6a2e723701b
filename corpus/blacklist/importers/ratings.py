"""What a table of sites says of each row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Literal
from unicodedata import normalize

from corpus.blacklist.sites import Address
from corpus.records import Label

Rating = Literal["satire", "reliable", "unreliable"]
Cells = Mapping[str, str]

OBJECTIONS: dict[str, set[Rating]] = {
    "fake": {"satire", "reliable"},
    "reputable": {"satire", "unreliable"},
    "watch": set(),
}
UNDERSTOOD_SHARE = 0.9  # of a column's cells; real lists have a few misspelt tags
MAX_CATEGORIES = 20  # a column with more different words holds names or remarks
TAG_WORDS = 5  # a longer cell is a remark, in which only satire is looked for

_SATIRE = re.compile(r"\b(?:sat[ií]r\w*|parod\w+|humou?r\w*|spoof\w*|comedy)")
_RELIABLE = re.compile(
    r"\b(?:reliable|reputable|credible|trusted|trustworthy|legit\w*|mainstream|real|pro.science|least.biased)\b"
)
_UNRELIABLE = re.compile(
    r"\b(?:fake\w*|false|hoax\w*|un(?:reliable|trust\w+)|conspira\w+|junk\w*|pseudo\w+|rumou?r\w*|clickbait"
    r"|hate|spam|propaganda|[dm]isinfo\w*|impost[eo]r|questionable|deprecated|blacklisted)\b"
)
_DOUBTFUL = re.compile(r"bias(?:ed)?|political|mixed|state")  # known words that rule out neither label
_NEGATED = re.compile(r"\b(?:no|not|non|never|without|except|exclud\w+|end(?: of)?)[ -](?:a |any )?\w+")
_NOT_RELIABLE = re.compile(rf"\b(?:not|non|less)[ -](?:very )?{_RELIABLE.pattern}")
_HIGH = re.compile(r"(?:very.)?high|v?h|mostly.factual|mf|true|yes")
_LOW = re.compile(r"(?:very.)?low|v?l|false|no")
_HIGH_IS_GOOD = re.compile(r"(?<![a-z])(?:reliab|credib|trust|reputa|quality|factual|accura|newsguard|pc1)")
_RATING_NAME = re.compile(
    r"label|rat(?:ing|ed)|score|class|categor|type|tag|verdict|status|grade|risk|fake|satir|misinfo"
)
_NOT_A_RATING = re.compile(
    r"(?:^|_)(?:id|no|nr|index|rank|year|years|date|added|count|volume|visits|articles|http|source|country|language)(?:_|$)"
)


def ratings_in(text: str) -> set[Rating]:
    """What a tag, heading or comment calls a site."""
    words = _NEGATED.sub("", _NOT_RELIABLE.sub("unreliable", text.lower().replace("_", " ")))
    words = " ".join(word for word in words.split() if not re.search(r"\w\.\w", word))  # without addresses
    found: set[Rating] = {"satire"} if _SATIRE.search(words) else set()
    if len(words.split()) <= TAG_WORDS:
        found |= {"reliable"} if _RELIABLE.search(words) else set()
        found |= {"unreliable"} if _UNRELIABLE.search(words) else set()
    return found


def folded(cell: str) -> str:
    return normalize("NFKC", cell).lower().rstrip(".")


def number_in(cell: str) -> float | None:
    try:
        number = float(cell.replace("−", "-").replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    return number / (100 if cell.endswith("%") else 1) if isfinite(number) else None


class Column:
    """A column of a table of sites, and the rating that each of its values stands for."""

    def __init__(self, name: str, rows: Sequence[Cells]) -> None:
        self.name = name
        self._rows = len(rows)
        self.values = Counter(filter(None, map(self.cell, rows)))
        self.numbers = {cell: n for cell in self.values if (n := number_in(cell)) is not None}
        self.is_numeric = sum(self.values[cell] for cell in self.numbers) > self.values.total() / 2
        self._high_is_good = bool(_HIGH_IS_GOOD.search(name)) and not _NOT_A_RATING.search(name)
        highest = max(self.numbers.values(), default=0)
        self._top = next((top for top in (1, 5, 10, 100) if highest <= top), None)
        self._ratings = {cell: self._rate(cell) for cell in self.values}

    @property
    def is_understood(self) -> bool:
        """Whether it rates the rows in words that tell satire and reliable sites from the rest."""
        known = sum(count for cell, count in self.values.items() if self._is_known(cell))
        return not self.is_numeric and known > UNDERSTOOD_SHARE * self._rows

    @property
    def may_rate(self) -> bool:
        if len(self.values) < 2 or _NOT_A_RATING.search(self.name):
            return False
        is_switch = self.values.keys() <= {"true", "false", "yes", "no", "y", "n"}
        is_category = len(self.values) <= min(MAX_CATEGORIES, self.values.total() / 2)
        return self.is_numeric or is_switch or is_category or self.is_named_as_rating

    @property
    def is_named_as_rating(self) -> bool:
        return self._high_is_good or bool(_RATING_NAME.search(self.name))

    @property
    def states_opinion(self) -> bool:
        """Mostly by its name, so that the next edition's opinions are read from the same columns."""
        return self.is_understood or (self.is_named_as_rating and not _NOT_A_RATING.search(self.name))

    def opinion(self, row: Cells) -> str:
        """Numbers are spelled one way, so that saving the file again changes no opinion."""
        cell = self.cell(row)
        return (
            cell and f"{self.name} {format(self.numbers[cell], '.4g') if cell in self.numbers else cell[:60]}"
        )

    def cell(self, row: Cells) -> str:
        return folded(row.get(self.name, ""))

    def rate(self, row: Cells) -> set[Rating]:
        return self._ratings.get(self.cell(row), set())

    def understands(self, row: Cells) -> bool:
        return self._is_known(self.cell(row))

    def describe(self) -> str:
        if self.is_numeric:
            return (
                f"{self.name} runs from {min(self.numbers.values()):.3g} to {max(self.numbers.values()):.3g}"
            )
        commonest = ", ".join(cell[:30] for cell, _ in self.values.most_common(12))
        return f"{self.name} holds {commonest or 'nothing'}"

    def likely_filter(self, label: Label) -> str:
        if not self.is_numeric:
            return f"{self.name}=VALUE"
        low, high = min(self.numbers.values()), max(self.numbers.values())
        margin = (high - low) / 5
        below, above = (0, 0) if low < 0 else (low + margin, high - margin)
        if (label == "fake") != bool(re.search("fake|risk|unreliab|misinfo", self.name)):
            return f"{self.name}<{below:.3g}"
        return f"{self.name}>{above:.3g}"

    def _is_known(self, cell: str) -> bool:
        return bool(self._ratings.get(cell) or _DOUBTFUL.fullmatch(cell))

    def _rate(self, cell: str) -> set[Rating]:
        number = self.numbers.get(cell)
        if _SATIRE.search(self.name.replace("_", " ")) and (number == 1 or cell in ("true", "yes", "y", "x")):
            return {"satire"}
        if self._high_is_good and number is not None and self._top:
            # The top and bottom thirds of its scale.
            if number > self._top * 2 / 3:
                return {"reliable"}
            return {"unreliable"} if number < self._top / 3 else set()
        if self._high_is_good and (_HIGH.fullmatch(cell) or _LOW.fullmatch(cell)):
            return {"reliable"} if _HIGH.fullmatch(cell) else {"unreliable"}
        if cell == "false" or number is not None:
            return set()
        # A site may be called Real News, or Fake News Watch.
        return set() if re.search("name|title|description", self.name) else ratings_in(cell)


@dataclass(slots=True)
class SiteRow:
    line: int
    typed: str  # the site, as the file has it
    ratings: set[Rating] = field(default_factory=set)
    remark: str = ""  # the file's own words for it
    feed: Address | None = None
    whole_host: bool = False  # its path is only where discovery starts
    problem: str | None = None
    opinion: str | None = None  # all that the file says of it, whatever the filter; None if it is unreadable
    is_picked: bool = True  # by the filter
