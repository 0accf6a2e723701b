"""Pages through long lists without counting them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from flask import request

from newssift.web.request_args import whole_number

T = TypeVar("T")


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
