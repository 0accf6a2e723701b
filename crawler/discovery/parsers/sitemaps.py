"""The URLs in sitemaps and their indexes."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from crawler.discovery.parsers.links import MAX_LINKS, Link
from crawler.discovery.parsers.xml import entries, make_link, name_of, plain_text
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement
from crawler.extraction.page import MAX_TITLE_LENGTH

# More than these cannot all have changed in the same minute.
MOST_PAGES_AT_ONCE, MOST_SITEMAPS_AT_ONCE = 2000, 12

_OTHER_CONTENT = re.compile(
    r"tags?|authors?|autor(?:en|es)?|users?|categor(?:y|ies|ias?)|taxonom(?:y|ies)|topics?|themen"
    r"|images?|videos?|attachments?|products?"
)
_ARTICLE_CONTENT = re.compile(r"news|articles?|posts|stor(?:y|ies)")


class _Entry(NamedTuple):
    """As it is written."""

    href: str
    published: str = ""
    modified: str = ""
    announced: Announcement = NO_ANNOUNCEMENT


def sitemap_links(xml: str, url: str) -> list[Link]:
    return _without_generation_time(_links(_entries(xml, "url"), url), MOST_PAGES_AT_ONCE)


def index_links(xml: str, url: str) -> list[Link]:
    return _without_generation_time(_links(_entries(xml, "sitemap"), url), MOST_SITEMAPS_AT_ONCE)


def text_links(text: str) -> list[Link]:
    return _links((_Entry(line[0]) for line in re.finditer(r"[^\r\n]+", text)), "")


def may_list_articles(sitemap_url: str) -> bool:
    """False if the sitemap's name says that it holds tags, authors, categories or media."""
    parts = urlsplit(sitemap_url)
    words = re.findall("[a-z]+", f"{parts.path} {parts.query}".lower().replace("sitemap", " "))
    return not any(map(_OTHER_CONTENT.fullmatch, words)) or any(map(_ARTICLE_CONTENT.fullmatch, words))


def _links(listed: Iterator[_Entry], base: str) -> list[Link]:
    """A sitemap may grow at either end, so one that is too long loses its middle."""
    ends = [*islice(listed, MAX_LINKS // 2), *deque(listed, MAX_LINKS // 2)]
    return [
        link
        for each in ends
        if (link := make_link(each.href, base, each.published, each.modified, each.announced))
    ]


def _without_generation_time(links: list[Link], most: int) -> list[Link]:
    """Without lastmod, if that is only the time at which the file was made."""
    dates = [link.modified for link in links if link.modified]
    if len(dates) <= most or max(dates) - min(dates) > timedelta(minutes=1):
        return links
    is_abandoned = max(dates) < datetime.now(UTC) - timedelta(days=30)  # then it does show their age
    return links if is_abandoned else [replace(link, modified=None) for link in links]


def _entries(xml: str, entry_name: str) -> Iterator[_Entry]:
    for entry in entries(xml, entry_name):
        href, published, modified = entry.text or "", "", ""  # some indexes leave out <loc>
        announced = NO_ANNOUNCEMENT
        for child in entry:
            name = name_of(child)
            if name == "loc" and not href.strip():
                href = child.text or ""
            elif name == "lastmod":
                modified = child.text or ""
            elif name == "news":
                news = {name_of(field): field.text or "" for field in child}
                published = news.get("publication_date", "")
                announced = Announcement(plain_text(news.get("title", ""))[:MAX_TITLE_LENGTH])
        yield _Entry(href, published, modified, announced)
