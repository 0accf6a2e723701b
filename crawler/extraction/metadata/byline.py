"""The short texts around an article's headline and at its end, where its authors and its date stand."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from lxml.html import HtmlElement

from crawler.extraction.page import tidy
from crawler.extraction.text.boilerplate import HEADINGS, traits_of
from crawler.extraction.text.region import Region

MAX_LENGTH = 120  # a longer text is prose
MAX_PROSE = 900  # characters; a standfirst and a caption may come between the headline and the byline
TEXTS_BELOW, TEXTS_ABOVE, TEXTS_AT_END = 40, 8, 15
MAX_STEPS = 1000  # of the search for those texts

_MASTHEAD = re.compile(
    r"masthead|top-?bar|site-header|(?<!\S)header(?!\S)|today|current-?date", re.IGNORECASE
)


class Text(NamedTuple):
    holder: HtmlElement
    text: str  # empty only for a <time>


class Byline:
    """Each place is read when it is first asked for. Its texts are in the page's order."""

    def __init__(self, heading: HtmlElement | None, region: Region) -> None:
        self._heading, self.region = heading, region

    def places(self) -> Iterator[list[Text]]:
        """The likeliest first."""
        yield self.below
        yield self.above
        yield self.at_end

    def common_box(self) -> HtmlElement:
        """What holds the headline and the text."""
        boxes = [self.region.element, *self.region.element.iterancestors()]
        above = set(boxes[1:2] if self._heading is None else self._heading.iterancestors())
        return next((box for box in boxes if box in above), boxes[0])

    @cached_property
    def below(self) -> list[Text]:
        if self._heading is None:
            return self._read(self.region.parts, 1, TEXTS_ABOVE)
        return self._read(_beside(self._heading, 1), 1, TEXTS_BELOW)

    @cached_property
    def above(self) -> list[Text]:
        start = self.region.parts[0] if self._heading is None else self._heading
        return self._read(_beside(start, -1), -1, TEXTS_ABOVE)

    @cached_property
    def at_end(self) -> list[Text]:
        last = self.region.parts[-1]
        return self._read([last], -1, TEXTS_ABOVE, MAX_LENGTH) + self._read(_beside(last, 1), 1, TEXTS_AT_END)

    def _read(
        self, nodes: Iterable[HtmlElement | Text], step: int, most: int, max_prose: int = MAX_PROSE
    ) -> list[Text]:
        """The first short texts of these nodes, forwards or backwards, outside menus and comments."""
        region, stack = self.region, [iter(nodes)]
        found: list[Text] = []
        prose = 0.0
        for _ in range(MAX_STEPS):
            if not stack or len(found) == most or prose > max_prose:
                break
            node = next(stack[-1], None)
            if node is None:
                stack.pop()
            elif isinstance(node, Text):
                if len(line := tidy(node.text)) > MAX_LENGTH:
                    prose += len(line)
                else:
                    found.append(Text(node.holder, line))
            elif (
                node.tag in ("p", "li")
                and region.prose.get(node, 0) > MAX_LENGTH
                and node not in region.outsiders
            ):
                prose += region.prose[node]
            elif node is region.element or not (node in region.foreign or traits_of(node).is_elsewhere):
                stack.append(_contents(node, step))
        return found[::step]


def _contents(element: HtmlElement, step: int) -> Iterator[HtmlElement | Text]:
    own = _text(element, element.text) or ([Text(element, "")] if element.tag == "time" else [])
    if step > 0:
        yield from own
    for child in element.iterchildren(reversed=step < 0):
        yield from (child, *_text(element, child.tail))[::step]
    if step < 0:
        yield from own


def _beside(element: HtmlElement, step: int) -> Iterator[HtmlElement | Text]:
    """What follows the element in the page, or what precedes it, nearest first."""
    while (parent := element.getparent()) is not None and element.tag != "body":
        if step < 0 and parent.tag == "body" and element.tag not in HEADINGS:
            return  # what comes before the article's box is the top of every page
        if step > 0:
            yield from _text(parent, element.tail)
        for sibling in element.itersiblings(preceding=step < 0):
            if step < 0 and _is_masthead(sibling):
                return
            yield from (sibling, *_text(parent, sibling.tail))[::step]
        if step < 0:
            yield from _text(parent, parent.text)
            if parent.tag in ("article", "main"):
                return
        element = parent


def _is_masthead(element: HtmlElement) -> bool:
    """Whether it is the top of every page, which may show today's date."""
    return element.tag == "header" or bool(_MASTHEAD.search(f"{element.get('id')} {element.get('class')}"))


def _text(holder: HtmlElement, text: str | None) -> list[Text]:
    return [Text(holder, text)] if text and not text.isspace() else []
