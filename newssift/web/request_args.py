"""Reads a request's parameters, and answers a bad one with a message that names it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from math import nan
from typing import Generic, TypeVar, cast
from urllib.parse import urlencode

from flask import abort, request

from corpus.articles.search import Filters
from corpus.utils.text import printable
from newssift.api.filters import BOUNDS, CHOICES, FilterArguments, make_filters

MAX_LENGTH = 2000  # of anything typed into a one-line field
T = TypeVar("T")


def typed(name: str) -> str | None:
    value = printable(request.values.get(name, "")).strip()
    if len(value) > MAX_LENGTH:
        abort(400, f"“{name}” can have {MAX_LENGTH:,} characters at most.")
    return value or None


def choice(name: str, choices: Collection[str]) -> str | None:
    value = typed(name)
    if value and value.lower() not in choices:
        abort(400, f"“{name}” must be one of: {', '.join(choices)}.")
    return value and value.lower()


def whole_number(name: str, lowest: int, highest: int) -> int | None:
    value = typed(name)
    if value and not (value.isdecimal() and lowest <= int(value) <= highest):
        abort(400, f"“{name}” must be a whole number from {lowest:,} to {highest:,}.")
    return int(value) if value else None


def filters() -> Filters:
    """A bad one raises a NewssiftError."""
    given = {
        **{name: typed(name) for name in ("site", "since", "until")},
        **{name: choice(name, choices) for name, choices in CHOICES.items()},
        **{name: _number(name) for name in BOUNDS},
    }
    return make_filters(typed("q"), cast(FilterArguments, given))


def _number(name: str) -> float | None:
    try:
        return float(value.replace(",", ".")) if (value := typed(name)) else None
    except ValueError:
        return nan


@dataclass
class Page(Generic[T]):
    rows: list[T]
    number: int
    has_more: bool
    is_deepest: bool


def current_page(fetch: Callable[[int, int], list[T]], size: int, deepest: int) -> Page[T]:
    """The page that the request asks for. `fetch` takes a limit and an offset."""
    number = whole_number("page", 1, deepest) or 1
    rows = fetch(size + 1, (number - 1) * size)
    return Page(rows[:size], number, len(rows) > size, number == deepest)


def url_with(**changes: object) -> str:
    """This page's address with some parameters changed."""
    return "?" + urlencode(
        {name: value for name, value in (request.args.to_dict() | changes).items() if value}
    )
