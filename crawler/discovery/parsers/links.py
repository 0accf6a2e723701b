"""What the parsers return: a document's links, as it gives them."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from corpus.rejections import Rejection
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement

MAX_SOURCE_BYTES = 52_428_800  # the sitemap protocol's limit, after decompression
MAX_LINKS = 50_000  # and its limit on URLs


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    published: datetime | None = None
    modified: datetime | None = None
    announced: Announcement = field(default=NO_ANNOUNCEMENT, compare=False)


@dataclass(slots=True)
class Source:
    """What a feed, sitemap or page links to, on any host."""

    kind: Literal["feed", "sitemap", "sitemap_index", "page", "unknown"]
    articles: list[Link] = field(default_factory=list)  # in document order
    feeds: list[str] = field(default_factory=list)  # that a page advertises
    sitemaps: list[Link] = field(default_factory=list)  # an index's children
    sections: list[str] = field(default_factory=list)  # pages that may lead to more, best first
    rejection: Rejection | None = None
