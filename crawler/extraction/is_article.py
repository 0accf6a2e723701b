"""Tells an article from a site's other pages, nearly all of which have some text to extract.

No one sign will do: sections claim to be articles, and old articles claim nothing. So the signs are added up.
"""

import re

from corpus.utils.text import count_words
from crawler.extraction.content_region import Region
from crawler.extraction.page import Page, text_of, type_of
from crawler.url_rules import page_kind

POINTS_NEEDED = 2.5  # a story's URL and one more sign, a headline over a long text, or any three signs
RUNNING_LENGTH = 500  # of paragraphs side by side; a listing scatters its prose over many cards
LONG_LENGTH = 1500  # more than the blurbs of home and product pages
PARAGRAPH_LENGTH = 100  # tables and lists of links have shorter lines
LISTING_TEASERS = 4  # fewer are an article's "read also" boxes

_OTHER_TYPE = re.compile(
    r"(?:collection|profile|searchresults|about|contact|checkout)page|^(?:product|jobposting)$"
)
# What WordPress and Drupal, which run most small sites, call the <body> of other pages.
_OTHER_CLASS = re.compile(
    r"(?:^| )(?:home|archive|search-results|error404|page-id-\d+|path-frontpage)(?: |$)"
)


def is_article(page: Page, region: Region, lines: list[str], headline: str, dated: bool) -> bool:
    """`headline` is empty unless the page shows it, and `dated` is whether the page states a date."""
    url = page.url or page.canonical or ""
    if page.url and page_kind.is_home(url):
        return False
    length = sum(map(len, lines))
    in_paragraphs = sum(len(line) for line in lines if len(line) > PARAGRAPH_LENGTH) > length / 2
    running = _longest_run(region) if in_paragraphs else 0
    teasers = sum(1 for teaser in region.teasers if region.element in teaser.iterancestors())
    scattered = running < RUNNING_LENGTH and _is_scattered(page, region, length)
    typed = bool(page.article_item) or "schema.org/NewsArticle" in page.html
    points = (
        (1.5 * page_kind.looks_like_article(url) if page.url else 1)
        + page.first("og:type").lower().endswith("article")
        + typed
        + dated
        + (count_words(headline) >= page_kind.HEADLINE_WORDS)
        + (running >= RUNNING_LENGTH)
        + 0.5 * (running >= LONG_LENGTH)
        - scattered
        - 2 * (teasers >= LISTING_TEASERS and running < LONG_LENGTH and _is_mostly_teasers(region))
        - 2 * (page_kind.is_index(url) or page_kind.is_pagination(url))
        - 3 * page_kind.is_service(url)
        - 2.5 * (not typed and _says_it_is_another_page(page))
        - _points_home(page)
    )
    return points >= POINTS_NEEDED


def _longest_run(region: Region) -> float:
    """The most prose that one element of the region holds itself or in its own paragraphs."""
    runs = {element: region.prose[element] for element in region.element.iter() if element in region.prose}
    for element in list(runs)[1:]:
        if element.tag not in ("p", "span", "font", "em", "strong", "blockquote"):
            runs[element.getparent()] -= region.prose[element]
    return max(runs.values())


def _is_scattered(page: Page, region: Region, length: int) -> bool:
    """Whether the text is a small part of the region's, or mostly from outside it."""
    return (
        "articleBody" not in page.article_item and not 0.5 < length / (len(text_of(region.element)) or 1) < 2
    )


def _is_mostly_teasers(region: Region) -> bool:
    in_teasers = sum(region.prose[element] for element in region.element.iter() if element in region.teasers)
    return in_teasers > region.prose[region.element] / 2


def _says_it_is_another_page(page: Page) -> bool:
    body = page.tree.find("body")
    by_class = body is not None and _OTHER_CLASS.search(body.get("class", ""))
    return bool(by_class) or any(_OTHER_TYPE.search(type_of(item)) for item in page.items)


def _points_home(page: Page) -> bool:
    """Only a weak sign, since sloppy sites do so on every page."""
    return any(url and page_kind.is_home(url) for url in (page.canonical, page.first("og:url")))
