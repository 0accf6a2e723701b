"""Which rows of a table of sites `--where` picks, and when a table must be filtered."""

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from corpus.blacklist.importers.ratings import Cells, Column, folded, number_in
from corpus.data_files.reader import normal_name
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.text import did_you_mean

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==?|<|>)\s*(.*)", re.DOTALL)
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TAG_BREAK = re.compile(r"[,;|/]")


@dataclass(frozen=True)
class Condition:
    """One filter, such as `type=fake,conspiracy`, `type!=satire` or `score<0.2`."""

    column: Column
    accepted: set[str]  # the cells that pass

    @classmethod
    def parse(cls, typed: str, columns: Mapping[str, Column]) -> Condition:
        if not (parts := _CONDITION.fullmatch(typed.strip())):
            raise NewssiftError(f"{typed!r} is not a filter. Write one like 'type=fake,hoax' or 'score<0.2'.")
        name, sign, value = normal_name(parts[1]), parts[2], folded(parts[3].strip("\"'"))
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
