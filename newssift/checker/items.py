"""What a check takes."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Item:
    """One thing to decide on. It is fetched if it has a URL and no text."""

    url: str | None = None  # as found, perhaps wrapped or not a URL at all
    title: str = ""
    text: str = ""
    site: str = ""  # as a row names it
    problem: str | None = None  # why it has no text and is not to be fetched


@dataclass(frozen=True, slots=True)
class ParsedInput:
    """An input's items, and how to write it to a path without those at some positions.

    Writing a newsletter gives the positions of the items whose cut is not certain.
    """

    items: Iterable[Item]
    write: Callable[[Collection[int], Path], Collection[int] | None] | None = None
