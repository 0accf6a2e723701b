"""The items of RSS, RDF, Atom and JSON feeds."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from corpus.utils.urls import clean_url
from crawler.discovery.listing import MAX_LINKS, Link, Source
from crawler.discovery.parsers.xml import entries, make_link, name_of

MAX_HEAD_LENGTH = 100_000  # Blogger lists every label before the first item

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_FIRST_ITEM = re.compile(r"<(?:\w{1,20}:)?(?:item|entry)[\s>]")
# RFC 5005, section 3
_NEXT_LINK = re.compile(r"""<(?:\w{1,20}:)?link(?=[^<>]*\srel=["']next["'])[^<>]*\shref=["']([^"'<>]+)""")
_WORDPRESS = re.compile(r"<generator[^<]{0,40}wordpress\.(?:org|com)")
_PAGED = re.compile(r"[?&]paged=(\d{1,4})$")


def read_xml_feed(xml: str, url: str) -> Source:
    return Source("feed", list(islice(_xml_links(xml, url), MAX_LINKS)), sections=_next_page(xml, url))


def _next_page(xml: str, url: str) -> list[str]:
    head = _FIRST_ITEM.split(xml[:MAX_HEAD_LENGTH], maxsplit=1)[0]
    if (named := _NEXT_LINK.search(head)) and (link := make_link(named[1], url)):
        return [link.url]
    if _WORDPRESS.search(head):  # its feeds have pages, and do not say so
        page, first = _PAGED.search(url), _PAGED.sub("", url)
        return [f"{first}{'&' if '?' in first else '?'}paged={int(page[1]) + 1 if page else 2}"]
    return []


def _xml_links(xml: str, url: str) -> Iterator[Link]:
    for entry in entries(xml, "item", "entry"):
        fields = _fields(entry)
        href = _first(fields, "origlink", "link") or _permalink(entry, fields)  # origLink skips FeedBurner
        published = _first(fields, "pubdate", "published", "issued", "date")
        base = (entry.base and clean_url(entry.base, url)) or url
        if link := make_link(href, base, published, _first(fields, "updated", "modified")):
            yield link


def read_json_feed(text: str, url: str) -> Source | None:
    """None if the text is not a JSON Feed."""
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None
    items, next_url = feed.get("items"), feed.get("next_url")
    if not isinstance(items, list):
        return None
    links = []
    for item in items[:MAX_LINKS]:
        if isinstance(item, dict):
            fields = {name: value for name, value in item.items() if isinstance(value, str)}
            href = fields.get("url") or clean_url(fields.get("id", "")) or ""
            links.append(
                make_link(href, url, _first(fields, "date_published"), _first(fields, "date_modified"))
            )
    next_page = isinstance(next_url, str) and next_url and clean_url(next_url, url)
    return Source("feed", list(filter(None, links)), sections=[next_page] if next_page else [])


def _fields(entry: etree._Element) -> dict[str, str]:
    """The first value under each name. Children come first, but an unclosed tag may have buried a field."""
    fields: dict[str, str] = {}
    children = [child for child in entry if name_of(child) != "source"]  # that describes another feed
    for element in (*children, *(below for child in children for below in child.iterdescendants())):
        name, value = name_of(element).lower(), element.text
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
