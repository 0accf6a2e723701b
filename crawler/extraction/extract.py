"""The steps from a response to an article, cheapest rejections first."""

from collections.abc import Mapping
from datetime import datetime

from corpus.records import Article
from corpus.rejections import Rejection
from corpus.utils.encoding import decode_page
from corpus.utils.language import detect_language
from corpus.utils.text import count_words
from crawler.extraction import metadata, walls
from crawler.extraction.article_text import find_lines, linked_hosts
from crawler.extraction.content_region import find_region
from crawler.extraction.is_article import is_article
from crawler.extraction.page import parse_page
from crawler.extraction.permissions import is_opted_out, robots_directives
from crawler.extraction.publication_date import declared_date, publication_date, shown_date
from crawler.url_rules.page_kind import date_in_url, is_service

# Each is about ten times what a long live blog has. Together they bound the time that a page can take.
MAX_ELEMENTS = 100_000
MAX_PROSE = 2_000_000  # characters
MIN_WORDS = 40  # a news brief has more; a caption or a video's blurb, fewer


def extract(
    body: bytes, url: str, headers: Mapping[str, str], listed_date: datetime | None = None
) -> Article | Rejection:
    """The article in a response, or why there is none.

    `url` is clean, or empty if unknown. `headers` has lower-case names. `listed_date` is the feed's or
    sitemap's date, which stands in for one that the page lacks.
    """
    if walls.is_challenge(headers):
        return Rejection.CHALLENGE
    page = parse_page(decode_page(body, url, headers), url)
    if not page:
        return Rejection.NOT_HTML
    if page.tree.xpath("count(descendant::*)") > MAX_ELEMENTS:
        return Rejection.TOO_LARGE

    title = metadata.find_title(page)
    headline = title if metadata.is_shown(page, title) else ""
    region = find_region(page.tree)
    if region.prose[page.tree] > MAX_PROSE:
        return Rejection.TOO_LARGE
    lines = find_lines(page, region, title)
    text = "\n".join(lines)
    too_short = count_words(text[:1000]) < MIN_WORDS
    # Walls come first: most say noindex, but unlike the article's own noindex they are temporary.
    wall = walls.find_wall(page, lines, headline)
    if not wall and too_short:
        wall = walls.find_wall(page, walls.visible_lines(page), headline)
    if wall and not is_service(url):  # a privacy policy has a consent wall's phrases
        return wall
    if robots_directives(page, headers) & {"noindex", "none"}:
        return walls.titled_wall(page) or Rejection.NOINDEX
    declared = declared_date(page)
    dated = bool(declared or date_in_url(url) or shown_date(page))
    if not is_article(page, region, lines, headline, dated):
        return walls.titled_wall(page) or Rejection.NOT_AN_ARTICLE
    if walls.is_teaser(page, region, text):
        return Rejection.PAYWALL
    if too_short:
        return Rejection.TOO_SHORT

    return Article(
        title=title,
        text=text,
        url=metadata.article_url(page),
        authors=metadata.find_authors(page),
        language=detect_language(text),
        published_at=publication_date(page, declared, listed_date),
        linked_hosts=linked_hosts(page, region, text),
        opted_out=is_opted_out(page, headers),
    )
