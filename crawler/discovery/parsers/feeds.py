"""The items of RSS, RDF, Atom and JSON feeds."""

import json
import re
from collections.abc import Iterator, Sequence
from html import escape
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from corpus.utils.text import one_line
from corpus.utils.urls import clean_url, host_of
from crawler.discovery.parsers.links import MAX_LINKS, Link, Source
from crawler.discovery.parsers.xml import TAG, entries, html_of, make_link, name_of, plain_text
from crawler.extraction.announcement import MAX_AUTHORS, MIN_WHOLE_TEXT, Announcement
from crawler.extraction.page import MAX_TITLE_LENGTH, as_list, strings

MAX_HEAD_LENGTH = 100_000  # Blogger lists every label before the first item
MAX_CONTENT = 300_000  # characters; an entry's text waits in the database until its page is read

_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_FIRST_ITEM = re.compile(r"<(?:\w{1,20}:)?(?:item|entry)[\s>]")
# RFC 5005, section 3
_NEXT_LINK = re.compile(r"""<(?:\w{1,20}:)?link(?=[^<>]*\srel=["']next["'])[^<>]*\shref=["']([^"'<>]+)""")
_WORDPRESS = re.compile(r"<generator[^<]{0,40}wordpress\.(?:org|com)")
_MEDIA = re.compile(r"media:|\{[^}]*/mrss")  # its titles and descriptions are those of pictures
_PAGED = re.compile(r"[?&]paged=(\d{1,4})$")


class FeedEntry(NamedTuple):
    link: Link | None
    title: str


def read_xml_feed(xml: str, url: str) -> Source:
    return _source(xml_entries(xml, url, own_posts=True), _next_page(xml, url))


def _next_page(xml: str, url: str) -> list[str]:
    head = _FIRST_ITEM.split(xml[:MAX_HEAD_LENGTH], maxsplit=1)[0]
    if (named := _NEXT_LINK.search(head)) and (link := make_link(named[1], url)):
        return [link.url]
    if _WORDPRESS.search(head):  # its feeds have pages, and do not say so
        page, first = _PAGED.search(url), _PAGED.sub("", url)
        return [f"{first}{'&' if '?' in first else '?'}paged={int(page[1]) + 1 if page else 2}"]
    return []


def xml_entries(xml: str, url: str, own_posts: bool = False) -> Iterator[FeedEntry]:
    """A link blog's entry leads to the page that it discusses, or with `own_posts`, to its own page."""
    for entry in entries(xml, "item", "entry"):
        elements = _fields(entry)
        fields = {name: element.get("href") or element.text or "" for name, element in elements.items()}
        permalink = clean_url(_first(fields, "guid", "id") or entry.get(_RDF_ABOUT, "")) or ""
        href = _first(fields, "origlink", "link") or permalink  # origLink skips FeedBurner
        if own_posts and _is_elsewhere(href, url):
            own = (each for each in (fields.get("related", ""), permalink) if "://" in each)
            href = next((each for each in own if not _is_elsewhere(each, url)), href)
        base = elements.get("link", entry).base
        title = plain_text("".join(elements["title"].itertext())) if "title" in elements else ""
        content, summary = (
            next((html_of(elements[name]) for name in names if name in elements), "")
            for names in (("encoded", "content", "full-text"), ("description", "summary"))
        )
        announced = _announcement(title, _authors(entry), content, summary)
        published = _first(fields, "pubdate", "published", "issued", "date")
        modified = _first(fields, "updated", "modified")
        yield FeedEntry(
            make_link(href, (base and clean_url(base, url)) or url, published, modified, announced), title
        )


def read_json_feed(text: str, url: str) -> Source | None:
    if not (feed := load_json_feed(text)):
        return None
    next_page = isinstance(named := feed.get("next_url"), str) and named and clean_url(named, url)
    return _source((json_entry(item, url) for item in feed["items"]), [next_page] if next_page else [])


def load_json_feed(text: str) -> dict[str, Any] | None:
    """None if the text, which starts with a brace, is not a JSON Feed."""
    try:
        feed: dict[str, Any] = json.loads(text, strict=False)
    except ValueError, RecursionError:
        return None
    return feed if isinstance(feed.get("items"), list) else None


def json_entry(item: Any, url: str, link_names: Sequence[str] = ("url",)) -> FeedEntry:
    fields = {k: v for k, v in item.items() if v and isinstance(v, str)} if isinstance(item, dict) else {}
    href = _first(fields, *link_names) or clean_url(_first(fields, "id")) or ""
    people = (
        [*as_list(item.get("authors")), item.get("author")] if fields else []
    )  # the last is version 1.0's
    authors = [name for person in people if isinstance(person, dict) for name in strings(person.get("name"))]
    title, content = (
        _first(fields, "title"),
        _first(fields, "content_html") or escape(_first(fields, "content_text")),
    )
    announced = _announcement(one_line(title), authors, content, _first(fields, "summary"))
    dates = _first(fields, "date_published"), _first(fields, "date_modified")
    return FeedEntry(make_link(href, url, *dates, announced), title)


def _announcement(title: str, authors: list[str], content: str, summary: str) -> Announcement:
    """A summary counts as the text only if it is long, as on Blogger, whose RSS has no other field for it."""
    if content in ("", summary):
        content = summary if len(TAG.sub("", summary)) >= MIN_WHOLE_TEXT else ""
    names = tuple(name[:MAX_TITLE_LENGTH] for name in authors[:MAX_AUTHORS] if name)
    return Announcement(title[:MAX_TITLE_LENGTH], names, content if len(content) <= MAX_CONTENT else "")


def _source(found: Iterator[FeedEntry], next_page: list[str]) -> Source:
    return Source("feed", [link for link, _ in islice(found, MAX_LINKS) if link], sections=next_page)


def _fields(entry: etree._Element) -> dict[str, etree._Element]:
    """The first element under each name. Children come first, but an unclosed tag may have buried a field."""
    fields: dict[str, etree._Element] = {}
    children = [child for child in entry if name_of(child) != "source"]  # that describes another feed
    for element in (*children, *(below for child in children for below in child.iterdescendants())):
        name = name_of(element).lower()
        if _MEDIA.match(str(element.tag)):
            continue
        if name == "link" and element.get("href"):
            relation = element.get("rel", "alternate")
            if "html" in element.get("type", "html"):
                fields.setdefault({"alternate": "link", "related": "related"}.get(relation, ""), element)
        elif name == "guid" and element.get("isPermaLink", "true").lower() == "false":
            continue
        elif (element.text or "").strip() or (len(element) and name in ("title", "content", "summary")):
            fields.setdefault(name, element)
    return fields


def _authors(entry: etree._Element) -> list[str]:
    credits = (child for child in entry if name_of(child) in ("creator", "author"))
    names = (next((part for part in credit if name_of(part) == "name"), credit) for credit in credits)
    return [plain_text(name.text or "") for name in names]


def _is_elsewhere(href: str, feed_url: str) -> bool:
    if not (url := clean_url(href, feed_url)):
        return False
    host, own = f".{host_of(url)}", f".{host_of(feed_url)}"
    return not (host.endswith(own) or own.endswith(host))


def _first(fields: dict[str, str], *names: str) -> str:
    return next((fields[name] for name in names if name in fields), "")
