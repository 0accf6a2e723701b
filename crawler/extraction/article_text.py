"""An article's text. trafilatura extracts it, from as little of the page as will do."""

import re
import warnings
from copy import deepcopy
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from lxml import etree
from lxml.html import HtmlElement

from corpus.utils.urls import clean_url, host_of
from crawler.extraction.content_region import Region, is_boilerplate
from crawler.extraction.page import Page, raw_text_of, text_of, tidy

warnings.filterwarnings("ignore", "SOCKS support")  # from importing trafilatura's downloader, which is unused

MAIN_SHARE = 0.25  # an element with this much of the region's prose is part of the article, whatever its name
LINK_SHARE = 0.7  # a line that is this much link says "read also"
ENOUGH_SHARE = 0.5  # of the region's prose; with less, trafilatura is given the whole page
ENOUGH_LENGTH = 250  # trafilatura's own threshold for trying harder
MAX_STANDFIRST_LENGTH = 700  # a longer block is the body itself
MAX_LINKS = 500  # each costs a search of the text

_LINES = {"p", "li", "h2", "h3", "h4"}
_INLINE = {"a", "em", "strong", "b", "i"}
_MEANINGFUL_WHEN_EMPTY = {"br", "td", "th"}
_SHARING = re.compile(r"[/.](?:share\w*|intent|submit|send|pin/create)\b[^?]*\?|//wa\.me/|addtoany|addthis")


def find_lines(page: Page, region: Region, title: str) -> list[str]:
    """The article's paragraphs, without its headline."""
    lines = _extract(_bare_copy(region), all_article=True)
    expected = min(region.prose[region.element], region.weighted[region.element])
    if _length(lines) < max(ENOUGH_LENGTH, ENOUGH_SHARE * expected):
        lines = max(lines, _extract(page.tree), key=_length)
    if _length(lines) < ENOUGH_LENGTH and (declared := _declared_body(page)):
        lines = max(lines, _extract(declared), key=_length)
    headlines = {title, *map(text_of, islice(page.tree.iter("h1"), 1))}
    lines = [line for line in lines if line not in headlines]
    standfirst = _standfirst(page, region)
    opening = "\n".join(lines[:10])
    if (
        standfirst
        and standfirst not in headlines
        and standfirst[:50] not in opening
        and standfirst[-50:] not in opening
    ):
        lines.insert(0, standfirst)
    return lines


def linked_hosts(page: Page, region: Region, text: str) -> tuple[str, ...]:
    """The other hosts that the links within `text` lead to."""
    own = host_of(page.url or page.canonical or "")
    external = (
        link
        for link in region.element.iter("a")
        if link.get("href", "").lstrip().startswith(("http://", "https://", "//"))
    )
    hosts: dict[str, None] = {}
    for link in islice(external, MAX_LINKS):
        href = link.get("href")
        if (
            _is_in(text, link)
            and not _SHARING.search(href[:200])
            and (host := _host(href.strip().split("/")[2]))
        ):
            hosts[host] = None
    return tuple(host for host in hosts if host != own)


@lru_cache(maxsize=1024)
def _host(authority: str) -> str | None:
    url = clean_url(f"https://{authority}")
    return url and host_of(url)


def _is_in(text: str, link: HtmlElement) -> bool:
    """Whether the link's words are in the text with their neighbours, not just somewhere by chance."""
    words = raw_text_of(link)
    previous = link.getprevious()
    before = (link.getparent().text if previous is None else previous.tail) or ""
    return bool(words.strip()) and tidy(before[-20:] + words + (link.tail or "")[:20]) in text


def _bare_copy(region: Region) -> HtmlElement:
    """The region as a page of its own. trafilatura's time goes on elements and attributes, not on text."""
    copy = deepcopy(region.element)
    copy.tail = None
    main_amount = MAIN_SHARE * region.weighted[region.element]
    main = {element for element, amount in region.weighted.items() if amount > main_amount}
    # A body that comes in chunks has the same classes on each.
    main_classes = {element.get("class") for element in main if len(element)} - {None, ""}
    # Children come before their parents, so that a wrapper of nothing but junk is seen to be empty.
    for source, element in reversed(list(zip(region.element.iter(), copy.iter(), strict=True))):
        tag = element.tag
        if source in main or (source in region.prose and source.get("class") in main_classes):
            element.attrib.clear()
            if tag in ("body", "form") or is_boilerplate(element):
                element.tag = "div"
        elif tag in _INLINE:
            element.attrib.clear()
        elif (
            source in region.teasers
            or is_boilerplate(element)
            or _is_empty(element)
            or (tag in _LINES and _is_a_link(element))
        ):
            element.tag = "junk"
        elif tag == "p" and source in region.prose:
            _make_plain(element)
    copy.tag = "div"
    copy.set("itemprop", "articleBody")  # or trafilatura may take one part of the body for the whole
    etree.strip_elements(copy, "junk", with_tail=False)
    root = copy.makeelement("html")
    etree.SubElement(root, "body").append(copy)
    return root


def _make_plain(paragraph: HtmlElement) -> None:
    """Strip classes and inline tags from a paragraph that will be kept anyway, to save trafilatura time."""
    for name in ("class", "id"):
        paragraph.attrib.pop(name, None)
    if len(paragraph):
        etree.strip_tags(paragraph, *_INLINE)


def _declared_body(page: Page) -> str:
    """JSON-LD's copy of the text: all there is of a page that scripts draw, but else worse than the page."""
    text = page.article_item.get("articleBody")
    lines = text.splitlines() if isinstance(text, str) else []
    return f"<html><body><article><p>{'</p><p>'.join(lines)}</p></article></body></html>" if lines else ""


def _is_empty(element: HtmlElement) -> bool:
    if element.tag in _MEANINGFUL_WHEN_EMPTY or (
        element.text and (element.tag == "span" or not element.text.isspace())
    ):
        return False
    return all(child.tag == "junk" and not (child.tail or "").strip() for child in element)


def _is_a_link(line: HtmlElement) -> bool:
    linked = sum(len(raw_text_of(link)) for link in line.iter("a"))
    return linked > 25 and linked > LINK_SHARE * len(raw_text_of(line).strip())


def _standfirst(page: Page, region: Region) -> str:
    """The lede under the headline. It often stands outside the body, and doubles as the description."""
    start = tidy(page.first("og:description", "description"))[:30]
    for holder, passage in region.passages if len(start) == 30 else ():
        if start in passage and holder.tag not in ("title", "h1", "a", "figcaption"):
            line = text_of(holder)
            return line if len(line) < MAX_STANDFIRST_LENGTH else ""
    return ""


def _extract(tree: HtmlElement | str, all_article: bool = False) -> list[str]:
    from trafilatura import bare_extraction  # slow to import, and discovery does without

    document: Any = bare_extraction(tree, options=_options(all_article))
    return [line for line in map(tidy, document.text.split("\n")) if line] if document else []


@cache
def _options(all_article: bool) -> Any:
    from trafilatura.settings import Extractor

    # Favouring recall skips its searches for teasers and for text that it missed.
    return Extractor(output_format="python", fast=True, comments=False, recall=all_article)


def _length(lines: list[str]) -> int:
    return sum(map(len, lines))
