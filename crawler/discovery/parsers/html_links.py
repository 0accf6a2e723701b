"""The links of an HTML page: its feeds, its stories, and the pages that may lead to more."""

import re
from itertools import islice
from urllib.parse import urlsplit

from corpus.rejections import Rejection
from corpus.utils.urls import clean_url, host_of
from crawler.discovery.parsers.links import Link, Source
from crawler.extraction.page import Page, text_of
from crawler.extraction.walls import find_wall, titled_wall, visible_lines
from crawler.url_rules import page_kind

MAX_ANCHORS = 10_000  # the largest home pages have about 2,000
MIN_STORIES = 3  # a wall links to its policies, whose addresses can look like stories
MIN_MENU_LINKS = 2  # beside those to policies and accounts

_FEED_TYPE = re.compile(r"(?:rss|atom|rdf)\+xml|feed\+json")
_FEED_URL = re.compile(
    r"(?:/(?:feed|rss|atom)/?|\.rss|\.atom|(?:rss|feed|atom)\.xml|[?&]feed=(?:rss2?|atom))$", re.IGNORECASE
)
_COMMENTS = re.compile(r"\bcomments?\b|kommentar-?feed|commentaires|comentarios", re.IGNORECASE)
_NEWS_SECTION = re.compile(
    r"\b(?:news|latest|recent|articles|stories|blog|posts|archives?|politi\w+|world|nachrichten|aktuell\w*"
    r"|actualit\w+|noticias|notizie|nieuws|nyhe\w+|novosti)\b"
)
_ACTION_QUERY = re.compile(
    r"(?:^|&)(?:s|q|query|search|share|print|replytocom|action|redirect\w*|add-to-cart)="
)


def read_page(page: Page) -> Source:
    anchors, following = _anchors(page)
    feeds = _advertised_feeds(page) + [url for url in anchors if _FEED_URL.search(url)]
    stories, sections = [], []
    for url, text in anchors.items():
        if url == page.url or _FEED_URL.search(url) or _ACTION_QUERY.search(urlsplit(url).query):
            continue
        if page_kind.looks_like_article(url, text):
            stories.append(Link(url))
        elif page_kind.is_pagination(url) or not (
            page_kind.is_home(url) or page_kind.is_file(url) or page_kind.is_service(url)
        ):
            sections.append(url)
    sections.sort(key=lambda url: _section_rank(url, url in following))
    feeds = [url for url in dict.fromkeys(feeds) if not _COMMENTS.search(url)]
    source = Source("page", stories, feeds, sections=sections)
    wall = _wall(page, source)
    return Source("page", rejection=wall) if wall else source


def _wall(page: Page, source: Source) -> Rejection | None:
    """A page that leads somewhere on its own site is no wall, whatever its cookie banner says."""
    host = host_of(page.url)
    stories = [link for link in source.articles if host_of(link.url) == host and "?" not in link.url]
    if source.feeds or len(stories) >= MIN_STORIES:
        return None
    wall = find_wall(page, visible_lines(page)) or titled_wall(page)
    ways_on = len(stories) + sum(host_of(url) == host for url in source.sections)
    if wall is Rejection.CONSENT_WALL and ways_on >= MIN_MENU_LINKS:
        return None
    return None if wall is Rejection.SOFT_404 else wall


def _anchors(page: Page) -> tuple[dict[str, str], set[str]]:
    """Each linked URL with its longest anchor text, and those marked as the next page."""
    links = [
        (
            anchor.get("href"),
            anchor.get("rel", ""),
            text_of(anchor) or anchor.get("aria-label") or anchor.get("title", ""),
        )
        for anchor in islice(page.tree.iter("a"), MAX_ANCHORS)
    ]
    links += [(link.get("href"), "next", "") for link in page.links if link.get("rel") == "next"]
    anchors: dict[str, str] = {}
    following = set()
    for href, relation, text in links:
        if href and (url := clean_url(href, page.base)):
            anchors[url] = max(anchors.get(url, ""), text, key=len)
            if "next" in relation:
                following.add(url)
    return anchors, following


def _advertised_feeds(page: Page) -> list[str]:
    urls = []
    for link in page.links:
        kind, title, href = (link.get(name, "") for name in ("type", "title", "href"))
        # JSON Feed 1.0 used plain application/json, as WordPress does for its API.
        is_feed = _FEED_TYPE.search(kind.lower()) or (
            kind == "application/json" and "feed" in f"{title} {href}".lower()
        )
        if (
            href
            and is_feed
            and re.search("alternate|feed", link.get("rel", "").lower())
            and not _COMMENTS.search(title)
        ):
            urls.append(clean_url(href, page.base))
    return list(filter(None, urls))


def _section_rank(url: str, is_next: bool) -> tuple[bool, ...]:
    """Lower is better: news sections, then older pages, other sections, and last tags and authors."""
    parts = urlsplit(url)
    path = parts.path.lower().strip("/")
    narrow = page_kind.is_index(url) and not re.search("categor|kategor|sec[tc]ion|rubri", path)
    shallow = path.count("/") <= 1
    older = is_next or page_kind.is_pagination(url)
    return (
        narrow,
        not (shallow and not older and _NEWS_SECTION.search(path)),
        not is_next,
        not older,
        bool(parts.query),
        not shallow,
    )
