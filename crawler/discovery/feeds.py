"""The items of RSS, RDF, Atom and JSON feeds."""

import json
from collections.abc import Iterator

from lxml import etree

from corpus.urls import clean_url
from crawler.discovery.records import Link
from crawler.discovery.xml import entries, make_link, name_of

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"


def xml_feed_links(xml: str, url: str) -> Iterator[Link]:
    for entry in entries(xml, "item", "entry"):
        fields = _fields(entry)
        href = _first(fields, "origlink", "link") or _permalink(entry, fields)  # origLink skips FeedBurner
        published = _first(fields, "pubdate", "published", "issued", "date")
        base = (entry.base and clean_url(entry.base, url)) or url
        if link := make_link(href, base, published, _first(fields, "updated", "modified")):
            yield link


def json_feed_links(text: str, url: str) -> list[Link] | None:
    """None if the text is not a JSON Feed."""
    try:
        items = json.loads(text, strict=False).get("items")
    except (ValueError, RecursionError):
        return None
    if not isinstance(items, list):
        return None
    links = []
    for item in items:
        if isinstance(item, dict):
            fields = {name: value for name, value in item.items() if isinstance(value, str)}
            href = fields.get("url") or clean_url(fields.get("id", "")) or ""
            links.append(
                make_link(href, url, _first(fields, "date_published"), _first(fields, "date_modified"))
            )
    return list(filter(None, links))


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
