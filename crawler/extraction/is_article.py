"""Tells an article from a site's other pages, nearly all of which have some text to extract.

No one sign will do: sections claim to be articles, and old articles claim nothing. So the signs are added up.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from corpus.utils.text import count_words
from crawler.extraction.metadata.names import is_personal
from crawler.extraction.page import Page, text_of, type_of
from crawler.extraction.text.paragraphs import Body, length_of
from crawler.extraction.text.region import PARAGRAPH_LENGTH
from crawler.url_rules import page_kind

POINTS_NEEDED = 2.5  # a story's URL and one more sign, a headline over a long text, or any three signs
RUNNING_LENGTH = 500  # of paragraphs side by side; a listing scatters its prose over many cards
LONG_LENGTH = 1500  # more than the blurbs of home and product pages
ESSAY_LENGTH = 3000
LISTING_TEASERS = 4  # fewer are an article's "read also" boxes

_MICRODATA = re.compile(rb"schema\.org/(?:NewsArticle|BlogPosting)")
_PARAGRAPH_TAGS = {"p", "span", "font", "em", "strong", "blockquote"}
_OTHER_TYPE = re.compile(
    r"(?:collection|profile|searchresults|about|contact|checkout)page|^(?:product|jobposting)$"
)
# What WordPress and Drupal, which run most small sites, call the <body> of other pages.
_LISTING_CLASS = re.compile(r"(?:^| )(?:home|archive|search-results|error404|path-frontpage)(?: |$)")
_FIXED_PAGE_CLASS = re.compile(r"(?:^| )page-id-\d+(?: |$)")


@dataclass
class Candidate:
    """A page that may be an article."""

    page: Page
    body: Body
    headline: str  # empty unless the page shows it
    is_dated: bool
    authors: str | None
    is_announced: bool  # by a feed or a news sitemap

    @cached_property
    def url(self) -> str:
        return self.page.url or self.page.canonical or ""

    @cached_property
    def is_typed(self) -> bool:
        return bool(self.page.article_item or _MICRODATA.search(self.page.markup))

    @cached_property
    def body_class(self) -> str:
        return next((str(body.get("class", "")) for body in self.page.tree.iterchildren("body")), "")

    @cached_property
    def running_length(self) -> float:
        """The most prose that one element of the region holds itself or in its own paragraphs."""
        lines, region = self.body.lines, self.body.region
        if sum(len(line) for line in lines if len(line) > PARAGRAPH_LENGTH) <= length_of(lines) / 2:
            return 0  # tables and lists of links have short lines
        runs: dict[object, float] = defaultdict(float)
        within = set(region.element.iter())
        for holder, text in region.passages:
            if holder in within:
                while holder.tag in _PARAGRAPH_TAGS and holder is not region.element:
                    holder = holder.getparent()
                runs[holder] += len(text.strip())
        return min(max(runs.values(), default=0), length_of(lines))


class Sign(NamedTuple):
    points: float
    is_shown_by: Callable[[Candidate], object]


def _is_scattered(it: Candidate) -> bool:
    """Whether the text is a small part of the region's, or mostly from outside it."""
    if it.running_length >= RUNNING_LENGTH:
        return False
    return not 0.5 < length_of(it.body.lines) / (len(text_of(it.body.region.element)) or 1) < 2


def _is_mostly_teasers(it: Candidate) -> bool:
    region = it.body.region
    if len(region.teasers) < LISTING_TEASERS or it.running_length >= LONG_LENGTH:
        return False
    amounts = [region.prose[each] for each in region.element.iter() if each in region.teasers]
    return len(amounts) >= LISTING_TEASERS and sum(amounts) > region.prose[region.element] / 2


def _is_mostly_links(it: Candidate) -> bool:
    if it.running_length >= RUNNING_LENGTH:
        return False
    labels = {text_of(link) for link in it.body.region.element.iter("a")}
    linked = [line for line in it.body.lines if line.removeprefix("- ") in labels]
    return length_of(linked) > length_of(it.body.lines) / 2


def _is_called_listing(it: Candidate) -> bool:
    named = _LISTING_CLASS.search(it.body_class) or any(_OTHER_TYPE.search(type_of(i)) for i in it.page.items)
    return bool(named) and not it.is_typed


def _points_home(it: Candidate) -> bool:
    return any(url and page_kind.is_home(url) for url in (it.page.canonical, it.page.first("og:url")))


SIGNS = {
    "story's address": Sign(1.5, lambda it: it.page.url and page_kind.looks_like_article(it.url)),
    "unknown address": Sign(1, lambda it: not it.page.url),
    "announced": Sign(0.5, lambda it: it.is_announced),
    "Open Graph article": Sign(1, lambda it: it.page.first("og:type").lower().endswith("article")),
    "schema.org article": Sign(1, lambda it: it.is_typed),
    "dated": Sign(1, lambda it: it.is_dated),
    "signed": Sign(0.5, lambda it: it.authors and is_personal(it.authors.partition(";")[0])),
    "headline": Sign(1, lambda it: count_words(it.headline) >= page_kind.HEADLINE_WORDS),
    "running text": Sign(1, lambda it: it.running_length >= RUNNING_LENGTH),
    "long text": Sign(0.5, lambda it: it.running_length >= LONG_LENGTH),
    "essay": Sign(0.5, lambda it: it.running_length >= ESSAY_LENGTH),
    "scattered text": Sign(-1, _is_scattered),
    "canonical link to the home page": Sign(-1, _points_home),  # weak, since sloppy sites have it everywhere
    "mostly teasers": Sign(-2, _is_mostly_teasers),
    "mostly links": Sign(-2, _is_mostly_links),
    "listing's address": Sign(-2, lambda it: page_kind.is_index(it.url) or page_kind.is_pagination(it.url)),
    "called a listing": Sign(-2.5, _is_called_listing),
    "called a fixed page": Sign(-2.5, lambda it: _FIXED_PAGE_CLASS.search(it.body_class) and not it.is_typed),
    "service's address": Sign(-3, lambda it: page_kind.is_service(it.url)),
    "home page's address": Sign(-20, lambda it: it.page.url and page_kind.is_home(it.url)),
}


def signs_of(candidate: Candidate) -> list[str]:
    return [name for name, sign in SIGNS.items() if sign.is_shown_by(candidate)]


def is_article(candidate: Candidate) -> bool:
    return sum(SIGNS[name].points for name in signs_of(candidate)) >= POINTS_NEEDED
