"""The rest of an article, in a box that stays closed until the reader asks to "read more"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile

from lxml import etree
from lxml.html import HtmlElement

from crawler.extraction import walls
from crawler.extraction.page import Page, text_of
from crawler.extraction.text.boilerplate import CACHE_SIZE, is_boilerplate_name, traits_of
from crawler.extraction.text.region import Region

MAX_BOXES = 20  # each is compared with all the text before it
REACH = 3  # siblings on each side, since an advert may stand between a box and its button
MAX_LABEL_LENGTH = 40  # of a button
CUT_OFF_LENGTH = 20  # an excerpt ends in half a word, an ellipsis or a button's label
MIN_EXCERPT_LENGTH = 80  # two sentences may open with the same few words

_NAME = re.compile(
    r"(?:read|show|see|view)[_-]?(?:more|all|full|rest)|more[_-]?(?:text|content)|continu(?:e|ation|ed)"
    r"|full[_-]?(?:text|story|article|content)|(?<![a-z])(?:rest|remainder)(?![a-z])|(?<!\S)more(?!\S)"
)
_LABEL = re.compile(
    r"\W*(?:(?:read|show|see|view) (?:more|all|on|(?:the )?(?:full|rest|whole))\b|(?:continue|keep) reading"
    r"|(?:more|expand)\W*$|weiterlesen|mehr (?:lesen|anzeigen)|lire (?:la suite|plus)|(?:leer|ver) más"
    r"|seguir leyendo|(?:leia|ler|ver) mais|continu\w+ (?:lendo|a ler|a leggere)|leggi (?:tutto|di più)"
    r"|lees (?:meer|verder)|l[eäæ]s mer|czytaj (?:dalej|więcej)|читать (?:далее|дальше|полностью)|devamını"
    r"|baca selengkapnya|اقرأ المزيد|और पढ़ें|続きを読む|(?:阅读|展开)全文|더 ?보기)"
)
_PAID = re.compile(r"premium|subscri|member|(?<![a-z])(?:paid|locked|gated)")
_BOX_TAGS = {"div", "section", "span", "p"}
_TARGETS = ("aria-controls", "href", "data-target", "data-bs-target", "onclick")


def open_boxes(page: Page, region: Region, headline: HtmlElement | None) -> bool:
    """Join such boxes to the text before them. If there were any, the region must be found again."""
    possible = (each for each in region.prose if each.tag in _BOX_TAGS and each not in region.foreign)
    closed = (each for each in possible if each in region.outsiders or each.get("aria-hidden"))
    boxes = list(islice((each for each in closed if _is_read_more(each, region)), MAX_BOXES))
    if not boxes or region.withheld or walls.shows_paywall(page):
        return False
    for box in boxes:
        labels = (each for each in _buttons(box, region) if _LABEL.match(text_of(each).lower()))
        for needless in [*labels, *_excerpts(box, region)]:
            if headline not in needless.iter():
                needless.clear(keep_tail=True)
        box.attrib.clear()
        if box.find("p") is not None:
            box.tag = "opened"
    etree.strip_tags(page.tree, "opened")
    return True


def _is_read_more(box: HtmlElement, region: Region) -> bool:
    """It takes two of three signs, since spam is hidden too, and lists of other stories have such names."""
    names = _names(box)
    is_hidden = traits_of(box).is_hidden or box.get("aria-hidden") == "true"
    is_named = _says_more(names)
    return (
        (is_hidden or is_named)
        and not (is_boilerplate_name(_NAME.sub("", names)) or _PAID.search(names))
        and _follows_text(box, region)
        and ((is_hidden and is_named) or any(True for _ in _buttons(box, region)))
        and next(box.iter("input", "textarea"), None) is None
        and sum(len(text_of(link)) for link in box.iter("a")) < region.prose[box] / 2
    )


def _follows_text(box: HtmlElement, region: Region) -> bool:
    return bool((box.getparent().text or "").strip()) or any(
        each in region.prose and each not in region.foreign for each in box.itersiblings(preceding=True)
    )


def _excerpts(box: HtmlElement, region: Region) -> Iterator[HtmlElement]:
    """What is shown before a box that holds the whole article."""
    whole = text_of(box)
    for shown in box.itersiblings(preceding=True):
        text = text_of(shown) if shown in region.prose else ""
        if text and text[: max(MIN_EXCERPT_LENGTH, len(text) - CUT_OFF_LENGTH)] in whole:
            yield shown


def _buttons(box: HtmlElement, region: Region) -> Iterator[HtmlElement]:
    """What opens the box: beside it, or at the end of the paragraph before it."""
    last = box if box.getnext() is not None or box.getparent() is None else box.getparent()
    near: list[HtmlElement] = [] if (previous := box.getprevious()) is None else previous[-1:]
    for siblings in (box.itersiblings(preceding=True), last.itersiblings()):
        near += takewhile(lambda each: each not in region.prose, islice(siblings, REACH))
    return (each for top in near for each in top.iter() if _opens(each, box.get("id")))


def _opens(button: HtmlElement, box_id: str | None) -> bool:
    links = (*button.iter("a"), *button.iterancestors("a"))
    if not all(link.get("href", "#").startswith(("#", "javascript:")) for link in links):
        return False  # it leads to another page
    label = text_of(button).lower()
    targets = re.findall(r"[\w-]+", " ".join(button.get(name, "") for name in _TARGETS))
    return len(label) <= MAX_LABEL_LENGTH and bool(
        box_id in targets or _LABEL.match(label) or _says_more(_names(button))
    )


@lru_cache(maxsize=CACHE_SIZE)
def _says_more(names: str) -> bool:
    return bool(_NAME.search(names))


def _names(element: HtmlElement) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}".lower()
