"""A page, parsed once, with what it declares about itself."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import unescape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_to_unicode

from corpus.urls import clean_url

MAX_ELEMENTS = 200_000  # twenty times a long live blog; bounds the time and memory of extraction

Item = dict[str, Any]  # a schema.org object

# Without huge_tree, libxml2 stops at 256 levels, which unclosed tags reach on real pages.
_PARSER = etree.HTMLParser(
    encoding="utf-8", remove_comments=True, remove_pis=True, collect_ids=False, huge_tree=True
)
# trafilatura wants HtmlElement; lxml.html's own parser would call Python to choose each element's class.
_PARSER.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))

_HTML_START = re.compile(
    r"<(?:!doctype html|html|head|body|meta|title|div|p|h1|article|script)[\s>]", re.IGNORECASE
)
_OTHER_START = re.compile(
    r"\s*(?:[{\[]|%PDF|(?:<[?!][^>]*>\s*){0,9}<(?:rss|feed|rdf:RDF|urlset|sitemapindex|svg)\b)"
)
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_ARTICLE_TYPE = re.compile(r"article|blogposting|\breport\b")
_NEVER_TEXT = ("script", "style", "svg", "template", "iframe", "img", "source", "link", "meta", "select")


@dataclass(slots=True)
class Page:
    url: str  # empty if unknown
    tree: HtmlElement  # without scripts, styles and media
    title: str  # of the <title> element
    meta: dict[str, list[str]]  # contents, by name, property or itemprop in lower case
    links: list[dict[str, str]]  # the attributes of <link> elements
    items: list[Item]  # from JSON-LD, outermost first
    html: str
    base: str  # for relative links

    def first(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next((self.meta[name][0] for name in names if name in self.meta), "")

    @property
    def size(self) -> int:
        return int(self.tree.xpath("count(descendant::*)"))

    @property
    def article_item(self) -> Item:
        """The schema.org article that the page is, or an empty one."""
        return next((item for item in self.items if _ARTICLE_TYPE.search(type_of(item))), {})

    @property
    def canonical(self) -> str | None:
        """The canonical link as declared, believable or not."""
        hrefs = (link.get("href") for link in self.links if link.get("rel", "").lower() == "canonical")
        href = next(filter(None, hrefs), None)
        return clean_url(href, self.base) if href else None


def decode(body: bytes, url: str, headers: Mapping[str, str]) -> str:
    return html_to_unicode(headers.get("content-type"), body, url=url or None)[1]


def parse_page(html: str, url: str) -> Page | None:
    """None if this is not HTML. The content decides, since servers often mislabel it."""
    start = html[:20_000]
    if _OTHER_START.match(start) or not _HTML_START.search(start) or start.count("\0") > 20:
        return None
    tree = etree.fromstring(html.encode(errors="replace").translate(None, _CONTROL_BYTES), _PARSER)
    if tree is None:
        return None
    page = Page(url, tree, "", {}, [], [], html, url)
    _read_declarations(page)
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    page.title = text_of(title) if (title := next(tree.iter("title"), None)) is not None else ""
    return page


def tidy(text: str) -> str:
    """One line, without control characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", line).split())


def text_of(element: HtmlElement) -> str:
    return tidy(raw_text_of(element))


def raw_text_of(element: HtmlElement) -> str:
    text: str = (
        etree.tostring(element, method="text", encoding=str, with_tail=False)
        if len(element)
        else element.text or ""
    )
    return text


def type_of(item: Item) -> str:
    return " ".join(strings(item.get("@type"))).lower()


def as_list(value: Any) -> list[Any]:
    """JSON-LD allows one value or a list of them everywhere."""
    return value if isinstance(value, list) else [value]


def strings(value: Any) -> list[str]:
    return [tidy(unescape(part)) for part in as_list(value) if isinstance(part, str)]


def _read_declarations(page: Page) -> None:
    for element in page.tree.iter("meta", "link", "script", "base"):
        tag, get = element.tag, element.get
        if tag == "meta":
            if content := get("content", "").strip():
                for name in filter(None, {get("property"), get("name"), get("itemprop"), get("http-equiv")}):
                    page.meta.setdefault(name.strip().lower(), []).append(content)
        elif tag == "link":
            page.links.append(dict(element.items()))
        elif tag == "base":
            page.base = clean_url(get("href", ""), page.url) or page.url
        elif "ld+json" in get("type", ""):
            page.items.extend(_json_ld(element.text or ""))


def _json_ld(script: str) -> Iterator[Item]:
    try:
        # Line breaks within strings, and a CDATA wrapper or semicolon around the data, are common.
        data, _ = json.JSONDecoder(strict=False).raw_decode(
            script.rpartition("<![CDATA[")[2].lstrip("\t\r\n */")
        )
    except (ValueError, RecursionError):
        return
    waiting = deque(as_list(data))
    while waiting:
        item = waiting.popleft()
        if isinstance(item, dict):
            yield item
            waiting.extend(as_list(item.get("@graph")) + as_list(item.get("mainEntity")))
