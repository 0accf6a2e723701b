"""The items of RSS, RDF, Atom and JSON feeds."""

import json
import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from corpus.utils.urls import clean_url
from crawler.discovery.parsers.links import MAX_LINKS, Link, Source
from crawler.discovery.parsers.xml import entries, make_link, name_of

MAX_HEAD_LENGTH = 100_000  # Blogger lists every label before the first item

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_FIRST_ITEM = re.compile(r"<(?:\w{1,20}:)?(?:item|entry)[\s>]")
# RFC 5005, section 3
_NEXT_LINK = re.compile(r"""<(?:\w{1,20}:)?link(?=[^<>]*\srel=["']next["'])[^<>]*\shref=["']([^"'<>]+)""")
_WORDPRESS = re.compile(r"<generator[^<]{0,40}wordpress\.(?:org|com)")
_TAG = re.compile(r"</?\w+[^<>]*>")
_PAGED = re.compile(r"[?&]paged=(\d{1,4})$")


class FeedEntry(NamedTuple):
    link: Link | None
    title: str


def read_xml_feed(xml: str, url: str) -> Source:
    return _source(xml_entries(xml, url), _next_page(xml, url))


def _next_page(xml: str, url: str) -> list[str]:
    head = _FIRST_ITEM.split(xml[:MAX_HEAD_LENGTH], maxsplit=1)[0]
    if (named := _NEXT_LINK.search(head)) and (link := make_link(named[1], url)):
        return [link.url]
    if _WORDPRESS.search(head):  # its feeds have pages, and do not say so
        page, first = _PAGED.search(url), _PAGED.sub("", url)
        return [f"{first}{'&' if '?' in first else '?'}paged={int(page[1]) + 1 if page else 2}"]
    return []


def xml_entries(xml: str, url: str) -> Iterator[FeedEntry]:
    for entry in entries(xml, "item", "entry"):
        fields = _fields(entry)
        href = _first(fields, "origlink", "link") or _permalink(entry, fields)  # origLink skips FeedBurner
        published = _first(fields, "pubdate", "published", "issued", "date")
        base = (entry.base and clean_url(entry.base, url)) or url
        link = make_link(href, base, published, _first(fields, "updated", "modified"))
        markup = unescape(_first(fields, "title").replace("&#38;", "&"))
        yield FeedEntry(link, unescape(_TAG.sub("", markup)))


def read_json_feed(text: str, url: str) -> Source | None:
    if not (feed := load_json_feed(text)):
        return None
    next_page = isinstance(named := feed.get("next_url"), str) and named and clean_url(named, url)
    return _source((json_entry(item, url) for item in feed["items"]), [next_page] if next_page else [])


def load_json_feed(text: str) -> dict[str, Any] | None:
    """None if the text, which starts with a brace, is not a JSON Feed."""
    try:
        feed: dict[str, Any] = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    return feed if isinstance(feed.get("items"), list) else None


def json_entry(item: Any, url: str, link_names: Sequence[str] = ("url",)) -> FeedEntry:
    fields = {k: v for k, v in item.items() if v and isinstance(v, str)} if isinstance(item, dict) else {}
    href = _first(fields, *link_names) or clean_url(_first(fields, "id")) or ""
    link = make_link(href, url, _first(fields, "date_published"), _first(fields, "date_modified"))
    return FeedEntry(link, _first(fields, "title"))


def _source(found: Iterator[FeedEntry], next_page: list[str]) -> Source:
    return Source("feed", [link for link, _ in islice(found, MAX_LINKS) if link], sections=next_page)


def _fields(entry: etree._Element) -> dict[str, str]:
    """The first value under each name. Children come first, but an unclosed tag may have buried a field."""
    fields: dict[str, str] = {}
    children = [child for child in entry if name_of(child) != "source"]  # that describes another feed
    for element in (*children, *(below for child in children for below in child.iterdescendants())):
        name = name_of(element).lower()
        value = "".join(element.itertext()) if name == "title" else element.text
        if name == "link" and element.get("href"):
            value = (
                element.get("href")
                if element.get("rel", "alternate") == "alternate" and "html" in element.get("type", "html")
                else None
            )
        elif name == "guid" and element.get("isPermaLink", "true").lower() == "false":
            continue
        if value and not value.isspace():
            fields.setdefault(name, value)
    return fields


def _permalink(entry: etree._Element, fields: dict[str, str]) -> str:
    identifier = _first(fields, "guid", "id") or entry.get(_RDF_ABOUT, "")
    return clean_url(identifier) or ""


def _first(fields: dict[str, str], *names: str) -> str:
    return next((fields[name] for name in names if name in fields), "")
