"""The steps from a response to an article, cheapest rejections first."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from lxml import etree

from corpus.records import Article
from corpus.rejections import Rejection
from corpus.utils.language import detect_language
from crawler.download.response import Download
from crawler.extraction import walls
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement
from crawler.extraction.is_article import Candidate, is_article
from crawler.extraction.metadata.authors import find_authors
from crawler.extraction.metadata.byline import Byline
from crawler.extraction.metadata.canonical import article_url
from crawler.extraction.metadata.publication_date import publication_date, stated_dates
from crawler.extraction.metadata.title import Title, find_title, other_titles
from crawler.extraction.next_page import is_later_page, next_page_url
from crawler.extraction.page import Page, parse_response, text_of
from crawler.extraction.permissions import is_opted_out, robots_directives
from crawler.extraction.text.links import linked_hosts
from crawler.extraction.text.paragraphs import Body, find_body, is_too_short
from crawler.extraction.text.read_more import open_boxes
from crawler.extraction.text.region import find_region
from crawler.extraction.text.substitute import substitute_body
from crawler.url_rules.page_kind import is_service

# Each is about ten times what a long live blog has. Together they bound the time that a page can take.
MAX_ELEMENTS = 100_000
MAX_PROSE = 2_000_000  # characters
_ELEMENT_COUNT = etree.XPath("count(descendant::*)")

# After these the feed may still give the article. The others say that it is gone, paid for or not wanted.
_ONLY_OF_THE_PAGE = (Rejection.BLOCKED, Rejection.CHALLENGE, Rejection.CONSENT_WALL, Rejection.NOT_HTML)


class Extraction(NamedTuple):
    outcome: Article | Rejection
    other_titles: Sequence[str] = ()
    next_url: str | None = None  # where the article goes on
    is_later_page: bool = False  # of an article that starts elsewhere


class _Read(NamedTuple):
    page: Page
    title: Title
    body: Body


def extract(
    body: bytes, url: str, headers: Mapping[str, str], listed_date: datetime | None = None
) -> Article | Rejection:
    """The article in one response, or why there is none.

    `url` is clean, or empty if unknown. `headers` has lower-case names. `listed_date` is the feed's or
    sitemap's date.
    """
    return extract_pages([Download(url, 200, dict(headers), body)], listed_date).outcome


def extract_pages(
    downloads: Sequence[Download],
    listed_at: datetime | None = None,
    announced: Announcement = NO_ANNOUNCEMENT,
) -> Extraction:
    """The article in its first page and those that follow. The first may be a refusal, such as a 403."""
    first, listed_at = downloads[0], announced.as_written(listed_at)
    read = _read(first, announced.title)
    result = (
        Extraction(read) if isinstance(read, Rejection) else _judge(read, downloads, listed_at, announced)
    )
    if result.outcome in _ONLY_OF_THE_PAGE and announced.html:
        shell = _read(Download(first.url, 200, {}, b"<html></html>"), announced.title)
        if not isinstance(shell, Rejection):
            from_feed = _judge(shell, [first], listed_at, announced)
            return from_feed if isinstance(from_feed.outcome, Article) else result
    return result


def _read(download: Download, announced_title: str) -> _Read | Rejection:
    if walls.is_challenge(download.headers):
        return Rejection.CHALLENGE
    if download.status >= 400:
        return Rejection.BLOCKED
    page = parse_response(download.body, download.url, download.headers)
    if not page:
        return Rejection.NOT_HTML
    if len(page.markup) > 3 * MAX_ELEMENTS and _ELEMENT_COUNT(page.tree) > MAX_ELEMENTS:  # three bytes each
        return Rejection.TOO_LARGE
    title = find_title(page, announced_title)
    region = find_region(page, title.heading)
    if region.prose[page.tree] > MAX_PROSE:
        return Rejection.TOO_LARGE
    if open_boxes(page, region, title.heading):
        region = find_region(page, title.heading)
    headlines = {title.text} if title.heading is None else {title.text, text_of(title.heading)}
    return _Read(page, title, find_body(page, region, headlines))


def _judge(
    read: _Read, downloads: Sequence[Download], listed_at: datetime | None, announced: Announcement
) -> Extraction:
    page, title, shown = read
    headers = downloads[0].headers
    headline = title.text if title.is_confirmed else ""
    # Walls come first: most say noindex, but unlike the article's own noindex they are temporary.
    wall = None if is_service(page.url) else walls.find_wall(page, shown.lines, headline)
    if not wall and is_too_short(shown.lines) and not is_service(page.url):
        wall = walls.find_wall(page, walls.visible_lines(page), headline)
    body = shown
    if wall in (None, Rejection.CONSENT_WALL):  # a shell may show nothing but its cookie banner
        body = substitute_body(shown, title.text, announced.html) or shown
    if wall and body is shown:
        return Extraction(wall)
    if robots_directives(page, headers) & {"noindex", "none"}:
        return Extraction(wall or walls.titled_wall(page) or Rejection.NOINDEX)

    byline = Byline(title.heading, shown.region)
    dates = stated_dates(page, byline, listed_at)
    authors = find_authors(page, byline, announced.authors)
    is_announced = bool(announced.title or listed_at)
    if not is_article(Candidate(page, body, headline, bool(dates), authors, is_announced)):
        return Extraction(walls.titled_wall(page) or Rejection.NOT_AN_ARTICLE)
    if walls.is_teaser(body):
        return Extraction(Rejection.PAYWALL)

    bodies, next_url = _with_following(read._replace(body=body), downloads[1:])
    lines = [line for each in bodies for line in each.lines]
    if is_too_short(lines):
        return Extraction(Rejection.TOO_SHORT, next_url=next_url)
    text = "\n".join(lines)
    article = Article(
        title=title.text,
        text=text,
        url=article_url(page),
        authors=authors,
        language=detect_language(text, page.language.partition("-")[0]),
        published_at=publication_date(page, byline, dates, listed_at),
        linked_hosts=linked_hosts(bodies, text),
        opted_out=is_opted_out(page, headers),
    )
    return Extraction(article, other_titles(page, title, announced.title), next_url, is_later_page(body))


def _with_following(first: _Read, following: Sequence[Download]) -> tuple[list[Body], str | None]:
    """The bodies of the pages that go on with the article, and the address of the one after them."""
    bodies, seen = [first.body], set(first.body.lines)
    for download in following:
        read = _read(download, first.title.text)
        if isinstance(read, Rejection) or not first.title.is_like(read.title):
            return bodies, None
        # Each page repeats the standfirst, and a server may answer any number with the first page.
        read.body.lines = [line for line in read.body.lines if line not in seen]
        if (
            not read.body.lines
            or walls.find_wall(read.page, read.body.lines, read.title.text)
            or walls.is_teaser(read.body)
        ):
            return bodies, None
        bodies.append(read.body)
        seen.update(read.body.lines)
    return bodies, next_page_url(bodies[-1], first.page.url, len(bodies) + 1) if first.page.url else None
