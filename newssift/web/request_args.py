"""Reads a request's parameters, and answers a bad one with a message that names it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from math import nan
from typing import Any, cast
from urllib.parse import urlencode

from flask import abort, request
from werkzeug.exceptions import BadRequest

from corpus.articles.full_text import has_phrase
from corpus.articles.review_queue import largest_sites
from corpus.articles.search import Filters
from corpus.db.connection import Connection
from corpus.errors import NewssiftError
from corpus.utils.text import printable
from newssift.api.filters import BOUNDS, CHOICES, FilterArguments, make_filters

MAX_LENGTH = 2000  # of anything typed into a one-line field
OFFERED_SITES = 1000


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


def filters() -> tuple[Filters, dict[str, str]]:
    """The search, and what is wrong with each of its fields."""
    given: dict[str, Any] = {}
    faults = {}
    for name in ("q", *FilterArguments.__annotations__):
        try:
            given[name] = _filter(name)
            if name != "q":
                make_filters(None, cast(FilterArguments, {name: given[name]}))
            elif given[name]:
                has_phrase(given[name])  # which reads the search
        except (NewssiftError, BadRequest) as fault:
            given[name] = None
            faults[name] = str(getattr(fault, "description", fault)).replace(f"“{name}”", "This")
    return make_filters(given.pop("q"), cast(FilterArguments, given)), faults


def search_form(connection: Connection, filters: Filters, faults: dict[str, str]) -> dict[str, Any]:
    """What `search_form.html` shows."""
    return {
        "faults": faults,
        "filtered": replace(filters, words=None) != Filters() or bool(faults.keys() - {"q"}),
        "choices": CHOICES,
        "sites": largest_sites(connection, OFFERED_SITES),
    }


def _filter(name: str) -> object:
    if name == "site":
        sites = (site.strip() for value in request.args.getlist(name) for site in printable(value).split(","))
        return list(filter(None, sites)) or None
    if name == "reviewed":
        return {"yes": True, "no": False}.get(choice(name, ("yes", "no")) or "")
    return (
        choice(name, CHOICES[name]) if name in CHOICES else _number(name) if name in BOUNDS else typed(name)
    )


def _number(name: str) -> float | None:
    try:
        return float(value.replace(",", ".")) if (value := typed(name)) else None
    except ValueError:
        return nan


@dataclass
class Page[T]:
    rows: list[T]
    number: int
    has_more: bool
    is_deepest: bool


def current_page[T](fetch: Callable[[int, int], list[T]], size: int, deepest: int) -> Page[T]:
    """The page that the request asks for. `fetch` takes a limit and an offset."""
    number = whole_number("page", 1, deepest) or 1
    rows = fetch(size + 1, (number - 1) * size)
    return Page(rows[:size], number, len(rows) > size, number == deepest)


def url_with(**changes: object) -> str:
    """This page's address with some parameters changed."""
    given = request.args.to_dict(flat=False) | {name: [value] for name, value in changes.items()}
    return "?" + urlencode([(name, value) for name, values in given.items() for value in values if value])
