"""What a table of sites says of each row, and which rows a filter picks."""

import operator
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Literal
from unicodedata import normalize

from corpus.data_files.reader import normal_name
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.text import did_you_mean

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
_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==?|<|>)\s*(.*)", re.DOTALL)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TAG_BREAK = re.compile(r"[,;|/]")


def ratings_in(text: str) -> set[Rating]:
    """What a tag, heading or comment calls a site."""
    words = _NEGATED.sub("", _NOT_RELIABLE.sub("unreliable", text.lower().replace("_", " ")))
    words = " ".join(word for word in words.split() if not re.search(r"\w\.\w", word))  # without addresses
    found: set[Rating] = {"satire"} if _SATIRE.search(words) else set()
    if len(words.split()) <= TAG_WORDS:
        found |= {"reliable"} if _RELIABLE.search(words) else set()
        found |= {"unreliable"} if _UNRELIABLE.search(words) else set()
    return found


def _folded(cell: str) -> str:
    return normalize("NFKC", cell).lower().rstrip(".")


def number_in(cell: str) -> float | None:
    try:
        number = float(cell.replace("−", "-").replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    return number / (100 if cell.endswith("%") else 1) if isfinite(number) else None


class Column:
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

    def cell(self, row: Cells) -> str:
        return _folded(row.get(self.name, ""))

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


@dataclass(frozen=True)
class Condition:
    """One filter, such as `type=fake,conspiracy`, `type!=satire` or `score<0.2`."""

    column: Column
    accepted: set[str]  # the cells that pass

    @classmethod
    def parse(cls, typed: str, columns: Mapping[str, Column]) -> "Condition":
        if not (parts := _CONDITION.fullmatch(typed.strip())):
            raise NewssiftError(f"{typed!r} is not a filter. Write one like 'type=fake,hoax' or 'score<0.2'.")
        name, sign, value = normal_name(parts[1]), parts[2], _folded(parts[3].strip("\"'"))
        if name not in columns:
            raise NewssiftError(f"There is no column {parts[1]!r}. {did_you_mean(name, columns)}")
        column = columns[name]
        if sign in _ORDERINGS:
            if (bound := number_in(value)) is None or not column.numbers:
                raise NewssiftError(f"{typed!r} must compare numbers, and {column.describe()}.")
            return cls(column, {cell for cell, n in column.numbers.items() if _ORDERINGS[sign](n, bound)})
        wanted = {value, *(part.strip() for part in value.split(","))}
        numbers = {number_in(part) for part in value.split(",")} - {None}
        equal = {
            cell
            for cell in ("", *column.values)
            if cell in wanted
            or column.numbers.get(cell) in numbers
            or (cell not in column.numbers and any(tag.strip() in wanted for tag in _TAG_BREAK.split(cell)))
        }
        if not equal:  # with != too, since a misspelt value would let every row through
            raise NewssiftError(f"No row has {name}={value}: {column.describe()}.")
        return cls(column, {"", *column.values} - equal if sign == "!=" else equal)

    def passes(self, row: Cells) -> bool:
        return self.column.cell(row) in self.accepted


def deciding_column(
    file: str, columns: Sequence[Column], conditions: Sequence[Condition], label: Label
) -> Column | None:
    """The column whose words must vouch for each row. None if the table rates nothing, or a filter decides.

    A table that rates its rows in a way that only the user can read is refused.
    """
    unread = sorted((c for c in columns if c.may_rate), key=lambda column: not column.is_named_as_rating)
    understood = [column for column in columns if column.is_understood]
    # Where one column is named as the rating, a filter on some other category leaves it unread.
    named = any(column.is_named_as_rating for column in unread)
    deciding = [c for c in unread if c.is_named_as_rating or c.is_numeric or not named] + understood
    if any(condition.column in deciding for condition in conditions):
        return None
    if understood or not unread:
        return next(iter(understood), None)
    raise NewssiftError(
        f"{file} rates its sites, so they may not all be {label}: {unread[0].describe()}. "
        f'Pick rows with a filter, such as --where "{unread[0].likely_filter(label)}", or give --all-rows.'
    )
