"""The article's region as a small, plain page for trafilatura.

trafilatura's time goes on elements, not on text. It also loses text that stands loose between blocks, and
whatever has a class such as "slide" or "widget". So the copy has no wrappers, inline tags or classes.
"""

import re
from copy import deepcopy
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement

from corpus.utils.text import printable
from crawler.extraction.page import Page, text_of
from crawler.extraction.text.boilerplate import HEADINGS, traits_of
from crawler.extraction.text.region import PARAGRAPH_LENGTH, Region, is_layout

MAIN_SHARE = 0.25  # an element with this much of the region's prose is part of the article, whatever its name
LINK_SHARE = 0.7  # a line that is this much link says "read also"
MIN_LINK_LENGTH = 25  # a shorter link is a name, not another story's headline
MAX_POINTER_LENGTH = 250  # of a line such as "Read more: ..."
MIN_SENTENCE_LENGTH = 40  # trafilatura drops some shorter lines, such as the names of sharing buttons
MAX_CAPTION_LENGTH = 300
MAX_PROMOTION_LENGTH = 1200  # a box with more prose is misnamed, or was never closed
PARAGRAPH_BREAK = "\u241e"  # trafilatura would turn a line break into a space

_TABLE = {"table", "thead", "tbody", "tfoot", "tr", "td", "th", "caption"}
_WRAPPERS = {
    "div", "section", "article", "main", "header", "footer", "aside", "nav", "center", "figure", "form",
    "details", "summary", "address", "hgroup", "fieldset", "body", "html", "noscript",
}  # fmt: skip
_KEPT = {*_TABLE, *HEADINGS, "p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "br", "hr", "math"}
_EMPHASIS = {"em", "strong", "b", "i", "u"}
_NO_TEXT = {"video", "audio", "object", "canvas", "picture", "input", "link", "menu", "title"}
_LINES = {*HEADINGS, "p", "li", "div", "ul", "ol"}
_TEXT_BLOCKS = (*HEADINGS, "p", "li", "table", "blockquote", "pre", "br")
# Lines that send the reader elsewhere, in lower case. They count only if they have a link.
_READ_ALSO = re.compile(
    r"\W*(?:(?:also )?(?:read|see|watch)(?: also| more| next)?|related(?: \w+)?|more|don.t miss|recommended"
    r"|lesen sie auch|auch interessant|mehr zum thema|(?:à )?lire aussi|le[ei]a? (?:también|também|más|mais)"
    r"|leggi anche|lees ook|l[eäæ]s (?:også|också|mer)|читайте также|baca juga) ?[:|>»]"
)
_PLEA = re.compile(
    r"\b(?:click here|(?:sign up|subscribe) (?:here|now|(?:for|to) (?:our|my)\b)|our (?:\w+ )?newsletter"
    r"|follow (?:us|me|@\w+) on\b)"
)


def bare_copy(page: Page, region: Region) -> HtmlElement:
    root = page.tree.makeelement("html")
    # Without this name, trafilatura may take one part of the body for the whole.
    body = etree.SubElement(etree.SubElement(root, "body"), "article", itemprop="articleBody")
    judge, waiting = _Judge(page, region), []
    for part in region.parts:
        body.append(copy := deepcopy(part))
        copy.tail = None
        waiting.append((part, copy))
    while waiting:
        source, copy = waiting.pop()
        tag = source.tag
        if (new_tag := judge.new_tag(source, tag)) != tag:
            copy.tag = new_tag
        if new_tag != "junk" and tag not in ("math", "pre"):
            copy.attrib.clear()
            if len(source):
                waiting += zip(source, copy, strict=True)
    etree.strip_elements(body, "junk", with_tail=False)
    etree.strip_tags(body, "span")
    _unwrap(body)
    _join_paragraphs(body)
    return root


class _Judge:
    """Decides what becomes of each element of a region."""

    def __init__(self, page: Page, region: Region) -> None:
        self._page, self._region = page, region
        main_amount = MAIN_SHARE * region.weighted[region.element]
        main = {element for element, amount in region.weighted.items() if amount > main_amount}
        main -= region.foreign
        # A body that comes in chunks has the same classes on each.
        classes = {element.get("class") for element in main if len(element)} - {None, ""}
        self._main = {
            *main,
            *region.parts,
            *(each for each in region.outsiders - region.foreign if each.get("class") in classes),
        }
        boxes = (each for each, amount in region.prose.items() if amount > PARAGRAPH_LENGTH)
        self._paragraph_classes = {None, *(box.get("class") for box in boxes if box.tag == "div")}
        tables = (table for part in region.parts for table in part.iter("table"))
        self._layouts = {None, *region.element.iterancestors("table")}
        self._layouts.update(table for table in tables if is_layout(table, region.prose))

    def new_tag(self, element: HtmlElement, tag: str) -> str:
        """The tag "junk" drops it, "span" joins its text to the line, and "div" makes lines of it."""
        if tag in _EMPHASIS and element not in self._region.outsiders:
            return "span"
        if element not in self._main and self._is_junk(element, tag):
            return "junk"
        if tag in _TABLE:
            table = element if tag == "table" else next(element.iterancestors("table"), None)
            if table not in self._layouts:
                return tag
            is_menu = element not in self._region.prose and next(element.iter("a"), None) is not None
            return "junk" if is_menu and element not in self._main else "div"
        if tag in _KEPT:
            return tag
        return "div" if tag in _WRAPPERS or ("-" in tag and not _is_within_a_line(element)) else "span"

    def _is_junk(self, element: HtmlElement, tag: str) -> bool:
        if tag in ("a", "time"):  # alone between blocks, it is a button, a teaser or a dateline
            return element.getparent().tag in _WRAPPERS and not _is_within_a_line(element)
        amount = self._region.prose.get(element, 0)
        if element in self._region.outsiders:
            its = traits_of(element)
            return (
                tag != "div"
                or amount < MAX_PROMOTION_LENGTH
                or its.is_elsewhere
                or its.is_hidden
                or element in self._region.foreign
            )
        if not amount and ((its := traits_of(element)).is_boilerplate or its.is_hidden):
            return not (its.is_author and _is_within_a_line(element))
        return (
            tag in _NO_TEXT
            or (tag in _WRAPPERS and amount < MAX_CAPTION_LENGTH and self._is_label(element, amount))
            or (tag in _LINES and len(element) > 0 and self._leads_away(element, tag))
        )

    def _is_label(self, box: HtmlElement, amount: float) -> bool:
        """Whether the box holds a caption, a date, a button's name or the like."""
        if traits_of(box).is_media:
            return next(box.iter(*HEADINGS, "blockquote"), None) is None
        return (
            amount < PARAGRAPH_LENGTH
            and box.get("class") not in self._paragraph_classes
            and next(box.iter(*_TEXT_BLOCKS), None) is None
        )

    def _leads_away(self, line: HtmlElement, tag: str) -> bool:
        """Whether the line, or the list, only points to other stories or to this one's sections."""
        is_list = tag in ("ul", "ol")
        if (not is_list and self._region.prose.get(line, 0) > MAX_POINTER_LENGTH) or not (
            links := list(line.iter("a"))
        ):
            return False
        if tag == "div" and next(line.iterdescendants("div", "p", "li", "br"), None) is not None:
            return False
        text = text_of(line).lower()
        if len(links) == 1 and "button" in links[0].get("class", "") and text == text_of(links[0]).lower():
            return True
        if len(text) < MAX_POINTER_LENGTH and (_READ_ALSO.match(text) or _PLEA.search(text)):
            return True
        linked = sum(
            len(text_of(link))
            for link in links
            if self._page.leads_within_site(link) or (is_list and link.get("href", "#").startswith("#"))
        )
        return linked > max(MIN_LINK_LENGTH, LINK_SHARE * len(text))


def _is_within_a_line(element: HtmlElement) -> bool:
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    beside = (
        each.tag in _EMPHASIS or each.tag == "span"
        for each in (previous, element.getnext())
        if each is not None
    )
    return bool((before or "").strip() or (element.tail or "").strip()) or any(beside)


def _unwrap(body: HtmlElement) -> None:
    """Replace each <div> by its blocks, and by paragraphs for the text that stands loose in it."""
    for wrapper in list(body.iter("div")):
        has_text = (wrapper.text or "").strip()
        if has_text and len(wrapper) == 0:
            wrapper.tag = "p"
            continue
        for child in list(wrapper):
            if (child.tail or "").strip():
                paragraph, child.tail = _paragraph(body, child.tail), None
                child.addnext(paragraph)
            if child.tag == "br":
                child.tag = "div"
        if has_text:
            wrapper.insert(0, _paragraph(body, wrapper.text))
            wrapper.text = None
    etree.strip_tags(body, "div")


def _join_paragraphs(body: HtmlElement) -> None:
    """Make one element of each run of paragraphs that trafilatura would keep anyway."""

    def is_prose(block: HtmlElement) -> bool:
        return block.tag == "p" and len(block) == 0 and len(block.text or "") > MIN_SENTENCE_LENGTH

    for joinable, run in groupby(list(body), is_prose):
        first, *others = run
        if joinable and others:
            texts = (text for text, _ in groupby(each.text for each in (first, *others)))  # without repeats
            first.text = printable(PARAGRAPH_BREAK.join(texts))
            for other in others:
                body.remove(other)


def _paragraph(body: HtmlElement, text: str) -> HtmlElement:
    paragraph = body.makeelement("p")
    paragraph.text = printable(" ".join(text.split()))
    return paragraph
