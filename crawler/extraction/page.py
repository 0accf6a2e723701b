"""A page, parsed once, with what it declares about itself."""

import json
import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import unescape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement
from w3lib.encoding import html_encoding

from corpus.utils.encoding import decode_page
from corpus.utils.text import INVISIBLE, single_spaced
from corpus.utils.urls import clean_url, host_of
from crawler.extraction.shadow_dom import attach_shadow_roots

MAX_TITLE_LENGTH = 500  # longer ones are an unclosed tag's doing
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
    rb"<(?:!doctype html|html|head|body|meta|title|div|p|h1|article|script)[\s>]", re.IGNORECASE
)
_OTHER_START = re.compile(
    rb"\s*(?:[{\[]|%PDF|(?:<[?!][^>]*>\s*){0,9}<(?:rss|feed|rdf:RDF|urlset|sitemapindex|svg)\b)"
)
_HAS_TEXT_AFTER_END = etree.XPath("boolean((. | body)/following-sibling::*/descendant-or-self::p)")
_END_TAG = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)

_UNPRINTABLE = re.compile(rf"[\x00-\x08\x0e-\x1b\x7f-\x9f{INVISIBLE}\ud800-\udfff\ufffe\uffff]")
_NO_LETTERS = re.compile(r"[\W_]+")
_ARTICLE_TYPE = re.compile(r"article|blogposting|\breport\b")
_META_KEYS = ("property", "name", "itemprop", "http-equiv")
_NEVER_TEXT = ("script", "style", "svg", "template", "iframe", "img", "source", "meta", "select", "rt", "rp")


@dataclass
class Page:
    url: str  # empty if unknown
    markup: bytes  # in UTF-8
    tree: HtmlElement  # without scripts, styles and media
    base: str  # for relative links
    title: str = ""  # of the <title> element
    language: str = ""  # as declared, such as "en-gb"
    canonical: str | None = None  # as declared, believable or not
    meta: dict[str, list[str]] = field(default_factory=dict)  # by name or property, in lower case
    links: list[HtmlElement] = field(default_factory=list)  # the <link> elements
    scripts: list[HtmlElement] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)  # from JSON-LD, outermost first
    article_item: Item = field(default_factory=dict)  # the one that is an article, if any

    def first(self, *names: str) -> str:
        """The content of the first of these meta tags that the page has."""
        return next((self.meta[name][0] for name in names if name in self.meta), "")

    @cached_property
    def host(self) -> str:
        return host_of(self.url or self.canonical or "")

    @cached_property
    def site_names(self) -> set[str]:
        """The `letters` of each name that the site goes by."""
        names = [self.first("og:site_name"), self.first("application-name")]
        sites = [item for item in self.items if type_of(item) == "website"]
        for site in as_list(self.article_item.get("publisher")) + sites:
            names += strings(site.get("name") if isinstance(site, dict) else site)
        return set(map(letters, (*names, self.host, *self.host.split(".")[:-1]))) - {""}

    @cached_property
    def is_locked(self) -> bool:
        """Whether the page declares that its article, or a part of it, is for subscribers."""
        parts = [part for item in self.items for part in (item, *as_list(item.get("hasPart")))]
        free = (str(part.get("isAccessibleForFree")).lower() for part in parts if isinstance(part, dict))
        return (
            any(each.endswith("false") for each in free)
            or self.first("article:content_tier").lower() == "locked"
        )

    def has_markup(self, text: str) -> bool:
        return text.encode(errors="replace") in self.markup

    def names_the_site(self, text: str) -> bool:
        given = letters(text)  # may add a few to the name, as in "The Paper Online"
        return given in self.site_names or any(
            len(name) > 3 and name in given and len(given) < len(name) + 10 for name in self.site_names
        )

    def leads_within_site(self, link: HtmlElement) -> bool:
        """Whether the link leads to another of the site's pages."""
        href = link.get("href", "#")
        if href.startswith(("http://", "https://", "//")):
            return self.host in href.split("/")[2]
        return not href.startswith(("#", "mailto:"))


def parse_response(body: bytes, url: str, headers: Mapping[str, str]) -> Page | None:
    if html_encoding(headers.get("content-type"), body, url=url or None) == "utf-8":
        return parse_page(body.removeprefix(BOM_UTF8), url)  # which is how the parser wants it
    return parse_page(decode_page(body, url, headers), url)


def parse_page(html: str | bytes, url: str) -> Page | None:
    """None if this is not HTML. The content decides, since servers often mislabel it."""
    markup = html if isinstance(html, bytes) else html.encode(errors="replace")
    start = markup[:SNIFF_LENGTH]
    if _OTHER_START.match(start) or not _HTML_START.search(start) or start.count(0) > MAX_STRAY_NULS:
        return None
    tree = etree.fromstring(markup, _PARSER)
    if tree is None:
        return None
    if _HAS_TEXT_AFTER_END(tree):  # browsers read on past a pasted `</body>`, and libxml2 does not
        tree = etree.fromstring(_END_TAG.sub(b"", markup), _PARSER)
    page = Page(url, markup, tree, base=url)
    _read_declarations(page)
    attach_shadow_roots(tree)
    etree.strip_elements(tree, *_NEVER_TEXT, with_tail=False)
    titles = map(text_of, tree.iter("title"))  # SVG's own are gone by now
    page.title = next(titles, "")[:MAX_TITLE_LENGTH]
    language, locale = (
        tag.strip().lower().replace("_", "-") for tag in (tree.get("lang", ""), page.first("og:locale"))
    )
    page.language = locale if locale.startswith(language) else language
    return page


def tidy(text: str) -> str:
    """One line, without control characters, soft hyphens or spaces of no width."""
    line = single_spaced(text)
    return line if line.isprintable() else single_spaced(_UNPRINTABLE.sub("", line))


def text_of(element: HtmlElement) -> str:
    return tidy(raw_text_of(element))


def raw_text_of(element: HtmlElement) -> str:
    if len(element) == 0:
        return element.text or ""
    return str(etree.tostring(element, method="text", encoding=str, with_tail=False))


def letters(text: str) -> str:
    """What two spellings of a title or name have in common."""
    return _NO_LETTERS.sub("", text).casefold()


def type_of(item: Item) -> str:
    return " ".join(strings(item.get("@type"))).lower()


def as_list(value: Any) -> list[Any]:
    """JSON-LD allows one value or a list of them everywhere."""
    return value if isinstance(value, list) else [value]


def strings(value: Any) -> list[str]:
    return [tidy(unescape(part)) for part in as_list(value) if isinstance(part, str)]


def _read_declarations(page: Page) -> None:
    bases = []
    for element in page.tree.iter("meta", "link", "script", "base"):
        tag = element.tag
        if tag == "meta":
            attributes = dict(element.items())
            if content := attributes.get("content", "").strip():
                for name in {attributes[key] for key in _META_KEYS if key in attributes}:
                    page.meta.setdefault(name.strip().lower(), []).append(content)
        elif tag == "link":
            page.links.append(element)
        elif tag == "base":
            bases.append(element.get("href"))
        elif "ld+json" in element.get("type", ""):
            page.items.extend(_json_ld(element.text or ""))
        else:
            page.scripts.append(element)
    if (base := next((href for href in bases if href is not None), None)) is not None:  # the first counts
        page.base = clean_url(base, page.url) or page.url
    page.article_item = next((item for item in page.items if _ARTICLE_TYPE.search(type_of(item))), {})
    hrefs = (link.get("href") for link in page.links if link.get("rel", "").lower() == "canonical")
    if href := next(filter(None, hrefs), None):
        page.canonical = clean_url(href, page.base)


def _json_ld(script: str) -> Iterator[Item]:
    try:
        # Line breaks within strings, and a CDATA wrapper or semicolon around the data, are common.
        script = unescape(script) if "&quot;@type" in script else script
        unwrapped = script.rpartition("<![CDATA[")[2].lstrip("\t\r\n */")
        data, _ = json.JSONDecoder(strict=False).raw_decode(unwrapped)
    except ValueError, RecursionError:
        return
    waiting = deque(as_list(data))
    while waiting:
        item = waiting.popleft()
        if isinstance(item, dict):
            yield item
            waiting.extend(as_list(item.get("@graph")) + as_list(item.get("mainEntity")))
