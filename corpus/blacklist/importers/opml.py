"""Reads a feed reader's subscriptions, and tells whose each feed is."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from lxml import etree

from corpus.blacklist.known_hosts import HOSTS, is_among
from corpus.blacklist.sites import Address
from corpus.errors import NewssiftError
from corpus.utils.urls import host_of

_FEED_HOST = re.compile(r"^(?:feeds?|rss(?:feeds?)?|xml|syndication)\d*\.(?=.*\.)")
_FEED_SEGMENT = re.compile(
    r"(?:rss|atom)?(?:feeds?)?2?|posts|default|.*\.(?:xml|rss|atom|rdf|json|php|cms|aspx?)"
)
_COMMENT_OR_FEED = re.compile(r"<!--.*?(?:-->|\Z)|xmlUrl\s*(=)", re.IGNORECASE | re.DOTALL)
# Longer references stay as text: some readers write an emoji as two surrogates, which lxml cannot return.
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d{1,4}|#x0*[0-9a-fA-F]{1,3});)")


class Subscription(NamedTuple):
    line: int
    address: Address | None  # of the feed
    home: str | None  # None if only a feed service is named
    guessed: bool  # `home` comes from the feed's address, and has no scheme
    folders: list[str]


def read_subscriptions(text: str, file: str) -> Iterator[Subscription]:
    # Starting at the root, it can declare no entity. Blanks keep the lines' numbers.
    start = text.lower().index("<opml")
    xml = "\n" * text.count("\n", 0, start) + _BARE_AMPERSAND.sub("&amp;", text[start:].replace("\xa0", " "))
    root = etree.fromstring(xml.encode(), etree.XMLParser(recover=True, resolve_entities=False))
    outlines = [] if root is None else list(root.iter("{*}outline"))
    feeds_read = sum(name.lower() == "xmlurl" for outline in outlines for name in outline.attrib)
    if feeds_read < _COMMENT_OR_FEED.findall(xml).count("="):
        raise NewssiftError(f"{file} is not well-formed XML, so some feeds cannot be read. Export it again.")
    for outline in outlines:
        given = {name.lower(): value for name, value in outline.items()}
        feed = Address.parse(re.sub(r"^feed:(?://)?", "", given.get("xmlurl", "")))
        page = Address.parse(given.get("htmlurl") or given.get("url", ""))
        folders = [
            given.get("category", ""),
            *(f.get("text") or f.get("title", "") for f in outline.iterancestors()),
        ]
        if page and page != feed and not _is_on_service(page):
            yield Subscription(outline.sourceline, feed, str(page), False, folders)
        elif feed:
            words = " ".join(given.get(name, "") for name in ("text", "title", "description"))
            yield Subscription(outline.sourceline, feed, _guess_home(feed, words), True, folders)


def _is_on_service(address: Address) -> bool:
    return is_among(host_of(address.url), HOSTS["feed_services"])


def _guess_home(feed: Address, words: str) -> str | None:
    host, path = host_of(feed.url), urlsplit(feed.url).path.lower()
    if _is_on_service(feed):
        # A domain in the feed's title, if the service's name for the feed bears it out.
        named = (
            address.site_name() for word in words.split() if (address := Address.parse(word.strip(".,:()")))
        )
        return next(
            (n for n in named if n.split(".")[0] in path and not is_among(n, HOSTS["feed_services"])), None
        )
    if _FEED_HOST.match(host):
        return _FEED_HOST.sub("", host)
    authority = urlsplit(feed.url).netloc.removeprefix("www.")
    return "/".join([authority, *(part for part in path.split("/") if not _FEED_SEGMENT.fullmatch(part))])
