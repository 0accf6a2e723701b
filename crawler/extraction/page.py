"""A page, parsed once, with what it declares about itself."""

import json
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from corpus.utils.urls import clean_url

MAX_TITLE_LENGTH = 500  # longer ones are an unclosed tag's doing
MAX_DEPTH = 50  # only unclosed tags go deeper

SNIFF_LENGTH = 20_000  # some pages open with long comments or blank lines
MAX_STRAY_NULS = 20  # more mean a binary file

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

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
_ARTICLE_TYPE = re.compile(r"article|blogposting|\breport\b")
_TOO_DEEP = etree.XPath("/".join("*" * MAX_DEPTH))
_NEVER_TEXT = ("script", "style", "svg", "template", "iframe", "img", "source", "meta", "select")


@dataclass(slots=True)
class Page:
    url: str  # empty if unknown
    html: str
    tree: HtmlElement  # without scripts, styles and media
    base: str  # for relative links
    title: str = ""  # of the <title> element
    canonical: str | None = None  # as declared, believable or not
    meta: dict[str, list[str]] = field(default_factory=dict)  # by name or property, in lower case
    links: list[HtmlElement] = field(default_factory=list)  # the <link> elements
    items: list[Item] = field(default_factory=list)  # from JSON-LD, outermost first
    article_item: Item = field(default_factory=dict)  # the one that is an article, if any

    def first(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next((self.meta[name][0] for name in names if name in self.meta), "")


def parse_page(html: str, url: str) -> Page | None:
    """None if this is not HTML. The content decides, since servers often mislabel it."""
    start = html[:SNIFF_LENGTH]
    if _OTHER_START.match(start) or not _HTML_START.search(start) or start.count("\0") > MAX_STRAY_NULS:
        return None
    tree = etree.fromstring(html.encode(errors="replace"), _PARSER)
    if tree is None:
        return None
    page = Page(url, html, tree, base=url)
    _read_declarations(page)
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    _flatten(tree)
    titles = map(text_of, tree.iter("title"))  # SVG's own are gone by now
    page.title = next(titles, "")[:MAX_TITLE_LENGTH]
    return page


def tidy(text: str) -> str:
    """One line, without control characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNPRINTABLE.sub("", line).split())


def text_of(element: HtmlElement) -> str:
    return tidy(raw_text_of(element))


def raw_text_of(element: HtmlElement) -> str:
    if len(element) == 0:
        return element.text or ""
    return str(etree.tostring(element, method="text", encoding=str, with_tail=False))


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
            page.links.append(element)
        elif tag == "base":
            page.base = clean_url(get("href", ""), page.url) or page.url
        elif "ld+json" in get("type", ""):
            page.items.extend(_json_ld(element.text or ""))
    page.article_item = next((item for item in page.items if _ARTICLE_TYPE.search(type_of(item))), {})
    hrefs = (link.get("href") for link in page.links if link.get("rel", "").lower() == "canonical")
    if href := next(filter(None, hrefs), None):
        page.canonical = clean_url(href, page.base)


def _flatten(tree: HtmlElement) -> None:
    """Unwrap what is nested too deeply. trafilatura's time grows with the square of the depth."""
    for top in _TOO_DEEP(tree):
        for element in top.iterdescendants():
            is_paragraph = element.tag == "p" and next(element.iterdescendants("p", "div"), None) is None
            if not is_paragraph and any(map(len, element)):
                element.tag = "unwrap"
        etree.strip_tags(top, "unwrap")


def _json_ld(script: str) -> Iterator[Item]:
    try:
        # Line breaks within strings, and a CDATA wrapper or semicolon around the data, are common.
        unwrapped = script.rpartition("<![CDATA[")[2].lstrip("\t\r\n */")
        data, _ = json.JSONDecoder(strict=False).raw_decode(unwrapped)
    except (ValueError, RecursionError):
        return
    waiting = deque(as_list(data))
    while waiting:
        item = waiting.popleft()
        if isinstance(item, dict):
            yield item
            waiting.extend(as_list(item.get("@graph")) + as_list(item.get("mainEntity")))
