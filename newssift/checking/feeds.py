"""The entries of an RSS, Atom or JSON feed as items, and the feed without some of them."""

import json
import re
from collections.abc import Collection
from html import unescape
from pathlib import Path

from corpus.errors import NewssiftError
from crawler.action_links import is_action_link
from crawler.discovery.feeds import json_feed_links, xml_feed_links
from newssift.checking.layout import Span, cut
from newssift.checking.records import Digest, Item
from newssift.checking.saved_text import SavedText, write_bytes
from newssift.checking.wrapped_links import unwrap

# No XML parser tells where an element stands, and the rest of the feed is to stay byte for byte.
_ENTRY_TAG = re.compile(
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(?P<end>/?)(?:\w+:)?(?:item|entry)(?:\s[^<>]*)?(?<!/)>",
    re.DOTALL,
)
_TITLE = re.compile(r"<(?:atom:|dc:)?title\b[^<>]*>(.{0,4000}?)</(?:\w+:)?title>", re.DOTALL)
_RDF_REFERENCE = re.compile(r"<rdf:li\s+(?:rdf:)?resource=[\"']([^\"']*)[\"']\s*/>")


def read_xml_feed(saved: SavedText) -> Digest:
    entries = [(span, _xml_item(saved.text[slice(*span)])) for span in _entry_spans(saved.text)]
    entries = [(span, item) for span, item in entries if _is_story(item)]

    def write(dropped: Collection[int], path: Path) -> None:
        spans = [entries[position][0] for position in dropped]
        urls = {entries[position][1].url for position in dropped}
        spans += [
            listed.span() for listed in _RDF_REFERENCE.finditer(saved.text) if unescape(listed[1]) in urls
        ]
        write_bytes(path, saved.encode(cut(saved.text, spans)))

    return Digest([item for _, item in entries], write)


def read_json_feed(saved: SavedText, name: str) -> Digest:
    if json_feed_links(saved.text, "") is None:
        raise NewssiftError(f"{name} is not a valid JSON Feed.")
    feed = json.loads(saved.text, strict=False)
    items = [
        (number, _json_item(entry)) for number, entry in enumerate(feed["items"]) if isinstance(entry, dict)
    ]
    items = [(number, item) for number, item in items if _is_story(item)]

    def write(dropped: Collection[int], path: Path) -> None:
        numbers = {items[position][0] for position in dropped}
        kept = [entry for number, entry in enumerate(feed["items"]) if number not in numbers]
        write_bytes(path, json.dumps(feed | {"items": kept}, indent=2).encode() + b"\n")

    return Digest([item for _, item in items], write)


def _entry_spans(xml: str) -> list[Span]:
    spans, start = [], None
    for tag in _ENTRY_TAG.finditer(xml):
        if tag["end"] == "" and start is None:
            start = tag.start()
        elif tag["end"] and start is not None:
            spans.append((start, tag.end()))
            start = None
    return spans


def _xml_item(entry: str) -> Item:
    link = next(xml_feed_links(entry, ""), None)
    title = _TITLE.search(entry)
    markup = unescape(re.sub(r"<!\[CDATA\[|\]\]>", "", title[1])) if title else ""
    return Item(link.url if link else None, unescape(re.sub(r"</?\w+[^<>]*>", "", markup)))


def _json_item(entry: dict[str, object]) -> Item:
    # A link blog's own `url` is its comment on the story.
    url = entry.get("external_url") or entry.get("url") or entry.get("id")
    return Item(url if isinstance(url, str) else None, str(entry.get("title") or ""))


def _is_story(item: Item) -> bool:
    return not is_action_link(unwrap(item.url or ""))
