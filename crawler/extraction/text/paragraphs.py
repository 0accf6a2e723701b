"""An article's text. trafilatura extracts it, from as little of the page as will do."""

import re
import warnings
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
lazy from trafilatura import bare_extraction  # slow to import, and discovery does without
lazy from trafilatura.settings import Extractor

from corpus.utils.text import count_words
from crawler.extraction.page import Page, parse_page, text_of, tidy
from crawler.extraction.text.bare_copy import PARAGRAPH_BREAK, bare_copy
from crawler.extraction.text.region import PARAGRAPH_LENGTH, Region, find_region

warnings.filterwarnings("ignore", "SOCKS support")  # from importing trafilatura's downloader, which is unused

ENOUGH_SHARE = 0.5  # of the region's prose; with less, trafilatura is given the whole page
ENOUGH_LENGTH = 250  # trafilatura's own threshold for trying harder
MIN_WORDS = 40  # a news brief has more; a caption or a video's blurb, fewer
LONG_ENOUGH = 1000  # characters, at which words need no counting
MAX_STANDFIRST_LENGTH = 700  # a longer block is the body itself
DOUBLED_SHARE = 0.9  # of a text in repeated lines; with more, the page has it once for each width of screen
MAX_DEPTH = 50  # only unclosed tags go deeper

_LABEL = re.compile(
    r"\W*(?:advert(?:isement)?s?|(?:story|article) continues[a-z ]*|anzeige|werbung|publici[dt]\w+"
    r"|pubblicità|annons\w?|advertentie|reklam\w?|реклама|share(?: this\w*(?: \w+)?)?"
    r"|like this|loading|related(?: \w+)?)\W*",
    re.IGNORECASE,
)
_TOO_DEEP = etree.XPath("/".join("*" * MAX_DEPTH))


@dataclass(slots=True)
class Body:
    """An article's paragraphs, without its headline, and where they stand."""

    page: Page
    region: Region
    lines: list[str]


def body_of_markup(html: str, url: str, title: str) -> Body | None:
    """For a text that comes without a page around it, in a feed or a script."""
    if not (page := parse_page(f'<html><body><div itemprop="articleBody">{html}</div></body></html>', url)):
        return None
    region = find_region(page, None)
    region.parts = [page.tree.find("body")]
    return Body(page, region, [line for line in _extract(bare_copy(page, region), True) if line != title])


def find_body(page: Page, region: Region, headlines: set[str]) -> Body:
    lines = _extract(bare_copy(page, region), all_article=True)
    expected = min(region.prose[region.element], region.weighted[region.element])
    if length_of(lines) < max(ENOUGH_LENGTH, ENOUGH_SHARE * expected):
        whole = [line for line in _extract(deepcopy(page.tree)) if line not in headlines]
        lines = whole if length_of(whole) > length_of(lines) + PARAGRAPH_LENGTH else lines
    counts = Counter(lines)
    if length_of([line for line in lines if counts[line] > 1]) > DOUBLED_SHARE * length_of(lines):
        lines = list(counts)
    lines = [
        line for line in lines if line not in headlines and not (len(line) < 40 and _LABEL.fullmatch(line))
    ]
    # The lede under the headline often stands outside the body, and doubles as the description.
    standfirst = "" if region.described is None else text_of(region.described)
    opening = "\n".join(lines[:10])
    if (
        0 < len(standfirst) < MAX_STANDFIRST_LENGTH
        and standfirst not in headlines
        and standfirst[:50] not in opening
        and standfirst[-50:] not in opening
    ):
        lines.insert(0, standfirst)
    return Body(page, region, lines)


def is_too_short(lines: list[str]) -> bool:
    return length_of(lines) < LONG_ENOUGH and count_words("\n".join(lines)) < MIN_WORDS


def length_of(lines: list[str]) -> int:
    return sum(map(len, lines))


def _extract(tree: HtmlElement, all_article: bool = False) -> list[str]:
    _flatten(tree)
    document: Any = bare_extraction(tree, options=_options(all_article))
    lines = document.text.replace(PARAGRAPH_BREAK, "\n").split("\n") if document else []
    return list(filter(None, map(tidy, lines)))


def _flatten(tree: HtmlElement) -> None:
    """Unwrap what is nested too deeply. trafilatura's time grows with the square of the depth."""
    for top in _TOO_DEEP(tree):
        for element in top.iterdescendants():
            is_paragraph = element.tag == "p" and next(element.iterdescendants("p", "div"), None) is None
            if not is_paragraph and any(map(len, element)):
                element.tag = "unwrap"
        etree.strip_tags(top, "unwrap")


@cache
def _options(all_article: bool) -> Any:
    # Favouring recall skips its searches for teasers and for text that it missed.
    return Extractor(output_format="python", fast=True, comments=False, recall=all_article)
