"""The entries of an RSS, Atom or JSON feed as items, and the feed without some of them."""

import json
import re
from collections.abc import Collection
from html import unescape
from itertools import zip_longest
from pathlib import Path

from corpus.utils.encoding import SavedText
from corpus.utils.files import write_bytes
from corpus.utils.unwrap import unwrap
from corpus.utils.urls import clean_url, host_of
from crawler.discovery.parsers import feeds
from crawler.url_rules.action_links import is_action_link
from newssift.checker.items import Item, ParsedInput
from newssift.checker.newsletter.document import Span, cut

# No XML parser tells where an element stands, and the rest of the feed is to stay byte for byte.
_ENTRY_TAG = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    r"|<(?P<end>/?)(?:atom:|rss:)?(?:(?P<entry>item|entry)|(?<=/)(?:channel|feed))(?:\s[^<>]*)?(?<!/)>",
    re.DOTALL,
)
# A saved feed has no address of its own, so relative links start from the first that its head gives.
_BASE = re.compile(r"(?:xml:base=[\"']|<link\b[^<>]*?(?:href=[\"']|>))(https?://[^\s\"'<>]+)")
_SOURCE = re.compile(r"<source(?:\s[^<>]*?\burl|>.{0,2000}?<link\s[^<>]*?\bhref)=[\"']([^\"']+)", re.DOTALL)
_HIDDEN = "Google News does not give the article's address, so only its source was judged."
_RDF_REFERENCE = re.compile(r"<rdf:li\s+(?:rdf:)?resource=[\"']([^\"']*)[\"']\s*/>")


def read_xml_feed(saved: SavedText) -> ParsedInput:
    spans = _entry_spans(saved.text)
    base = _BASE.search(saved.text, 0, spans[0][0] if spans else 0)
    read = ((span, feeds.xml_entries(saved.text[slice(*span)], base[1] if base else "")) for span in spans)
    entries = [
        (span, _item(next(found, feeds.FeedEntry(None, "")), saved.text[slice(*span)]))
        for span, found in read
    ]
    entries = [(span, item) for span, item in entries if _is_story(item)]

    def write(dropped: Collection[int], path: Path) -> None:
        spans = [entries[position][0] for position in dropped]
        urls = {entries[position][1].url for position in dropped}
        spans += [
            listed.span() for listed in _RDF_REFERENCE.finditer(saved.text) if unescape(listed[1]) in urls
        ]
        saved.write(cut(saved.text, spans), path)

    return ParsedInput([item for _, item in entries], write)


def read_json_feed(saved: SavedText) -> ParsedInput | None:
    """None if the text, which starts with a brace, is not a JSON Feed."""
    if not (feed := feeds.load_json_feed(saved.text)):
        return None
    names = ("external_url", "url")  # a link blog's own `url` is its comment on the story
    items = [
        (number, _item(feeds.json_entry(entry, "", names)))
        for number, entry in enumerate(feed["items"])
        if isinstance(entry, dict)
    ]
    items = [(number, item) for number, item in items if _is_story(item)]

    def write(dropped: Collection[int], path: Path) -> None:
        numbers = {items[position][0] for position in dropped}
        kept = [entry for number, entry in enumerate(feed["items"]) if number not in numbers]
        write_bytes(path, json.dumps(feed | {"items": kept}, indent=2).encode() + b"\n")

    return ParsedInput([item for _, item in items], write)


def _entry_spans(xml: str) -> list[Span]:
    """An entry that is never closed ends where the next one starts, or where the feed ends."""
    tags = [tag for tag in _ENTRY_TAG.finditer(xml) if tag["end"] is not None]
    spans = []
    for tag, following in zip_longest(tags, tags[1:]):
        if not tag["end"]:
            closes = following and following["end"] and following["entry"]
            spans += [
                (tag.start(), following.end() if closes else following.start() if following else len(xml))
            ]
    return spans


def _item(entry: feeds.FeedEntry, xml: str = "") -> Item:
    """An aggregator's link may hide the publisher, whom the entry's <source> names."""
    url, source = entry.link.url if entry.link else None, _SOURCE.search(xml)
    site = clean_url(unescape(source[1])) if source else None
    is_hidden = url and site and host_of(unwrap(url)) == "news.google.com"
    return Item(url, entry.title, site=site or "", problem=_HIDDEN if is_hidden else None)


def _is_story(item: Item) -> bool:
    return not is_action_link(unwrap(item.url or ""))
