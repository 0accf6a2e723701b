"""Where in a page the article is, so that trafilatura need not read the rest."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

Amounts = dict[HtmlElement, float]  # characters of prose
Parents = dict[HtmlElement, HtmlElement]  # in which every parent comes before its children

REGION_SHARE = 0.75  # of its parent's prose; the rest is bylines, notes and promotions
SIBLING_SHARE = 0.1  # of the region's prose; this much in like siblings is the article going on
BOILERPLATE_WEIGHT = 0.1  # not zero, since a wrapper's class may mislead
BODY_WEIGHT = 5.0  # for what the markup calls the article's body
TEASER_LENGTH = 400  # the most prose that goes with a linked heading in a list of other articles
MIN_BODY_LENGTH = 200  # captions and summaries borrow the body's class
MAX_CLIMB = 6  # levels from a teaser's heading to its card

# Menu items, dates and labels are shorter. The first test is the cheaper.
_PROSE = etree.XPath("descendant::text()[string-length() > 40][string-length(normalize-space()) > 40]")
_INLINE_TAGS = {"span", "em", "strong", "b", "i", "font"}
_PARTS_OF_A_TEXT = _INLINE_TAGS | {"p", "ul", "ol", "li", "blockquote", "pre", "h2", "h3", "table"}
_FORM_TAGS = {"button", "dialog", "label", "textarea"}
_BOILERPLATE_TAGS = _FORM_TAGS | {"head", "nav", "aside", "footer", "figure", "figcaption", "noscript"}
_BOILERPLATE_NAME = re.compile(
    r"comment(?!ary)|disqus|related|recommend|recirc|read-?(?:more|also|next)|more-(?:on|from|stories)|popular"
    r"|trending|(?<!has-)(?<!with-)(?<!no-)sidebar(?![_-]+(?:grid|layout))|footer|newsletter|cookie|consent|modal|popup|promo|teaser|outbrain|taboola|caption"
    r"|credit|breadcrumb|author|byline|shar(?:e|ing)|subscribe(?!r)|sign-?up|advert"
    r"|(?<![a-z])(?:ads?|nav|menu|bio|cta|tags)(?![a-z])"
)
_BODY_NAME = re.compile(
    r"(?:article|entry|post|story)[_-]{0,2}(?:body|content|text)|body-?text|content[_-]{0,2}body"
)


@dataclass(slots=True)
class Region:
    element: HtmlElement  # the smallest that holds the article's text
    prose: Amounts  # within each element that has some
    weighted: Amounts  # the same, by how likely it is to be the article's
    teasers: set[HtmlElement]
    passages: list[tuple[HtmlElement, str]]  # every run of prose in the page, with the element that holds it


def find_region(tree: HtmlElement) -> Region:
    passages = [
        (text.getparent().getparent() if text.is_tail else text.getparent(), text) for text in _PROSE(tree)
    ]
    own: Amounts = defaultdict(float)
    for holder, text in passages:
        own[holder] += len(text.strip())
    parents = _parents(tree, own)
    prose = _totals(tree, parents, own)
    around_headline = set(_parents(tree, dict.fromkeys(tree.iter("h1"), 0))) | {tree}
    teasers = _teasers(tree, prose) - around_headline
    weights = _weights(tree, parents, prose, around_headline, teasers)
    weighted = _totals(tree, parents, {holder: amount * weights[holder] for holder, amount in own.items()})
    return Region(_narrowest(tree, weighted), prose, weighted, teasers, passages)


def is_boilerplate(element: HtmlElement) -> bool:
    """Whether its tag or name says that it surrounds an article: menus, comments, captions and the like."""
    return (
        element.tag in _BOILERPLATE_TAGS
        or _names_boilerplate(element.get("class"))
        or _names_boilerplate(element.get("id"))
    )


@lru_cache(maxsize=4096)  # a page repeats its class names
def _names_boilerplate(names: str | None) -> bool:
    return bool(names and _BOILERPLATE_NAME.search(names.lower()))


def _is_called_body(element: HtmlElement) -> bool:
    return bool(_BODY_NAME.search(f"{element.get('class')} {element.get('itemprop')}".lower()))


def _parents(tree: HtmlElement, elements: Amounts) -> Parents:
    """The parents of these elements and of their ancestors, each visited once."""
    parents: Parents = {}
    for element in elements:
        path = []
        while element is not tree and element not in parents:
            parent = element.getparent()
            path.append((element, parent))
            element = parent
        parents.update(reversed(path))
    return parents


def _totals(tree: HtmlElement, parents: Parents, own: Amounts) -> Amounts:
    totals = dict.fromkeys((tree, *parents), 0.0) | own
    for element, parent in reversed(parents.items()):
        totals[parent] += totals[element]
    return totals


def _teasers(tree: HtmlElement, prose: Amounts) -> set[HtmlElement]:
    """Cards that hold a linked heading and a little prose."""
    teasers = set()
    for heading in tree.iter("h2", "h3", "h4", "h5"):
        link = next(heading.iter("a"), None)
        if link is None or link.get("href", "#").startswith("#") or (heading.text or "").strip():
            continue
        in_heading = prose.get(heading, 0)
        for card in islice(heading.iterancestors(), MAX_CLIMB):
            if beside_heading := prose.get(card, 0) - in_heading:
                if beside_heading < TEASER_LENGTH:
                    teasers.add(card)
                break
    return teasers


def _weights(
    tree: HtmlElement,
    parents: Parents,
    prose: Amounts,
    around_headline: set[HtmlElement],
    teasers: set[HtmlElement],
) -> Amounts:
    """How much each element's own prose counts."""
    in_main_article = {
        element
        for element in around_headline
        if element.tag == "article" and prose.get(element, 0) > TEASER_LENGTH
    }
    weights = {tree: 1.0}
    for element, parent in parents.items():
        weight, tag = weights[parent], element.tag
        if parent in in_main_article:
            in_main_article.add(element)
        another_article = tag == "article" and in_main_article and element not in in_main_article
        # Within the headline's own <article>, a body is believed even below a misleading name.
        may_be_body = weight == 1 or (weight < 1 and element in in_main_article)
        is_body = may_be_body and prose[element] > MIN_BODY_LENGTH and _is_called_body(element)
        if element not in around_headline and (
            tag == "a" or another_article or element in teasers or is_boilerplate(element)
        ):
            weight *= BOILERPLATE_WEIGHT
        elif is_body:
            weight = BODY_WEIGHT
        weights[element] = weight
    return weights


def _narrowest(element: HtmlElement, weighted: Amounts) -> HtmlElement:
    while children := [child for child in element if child in weighted]:
        best = max(children, key=weighted.__getitem__)
        if best.tag in _PARTS_OF_A_TEXT or weighted[best] < REGION_SHARE * weighted[element]:
            break
        children.remove(best)
        kind = (best.tag, best.get("class"))
        alike = (child for child in children if child.tag == "p" or (child.tag, child.get("class")) == kind)
        beside = sum(weighted[child] for child in alike)
        # If each paragraph opens a wrapper that is never closed, the text runs on from parent to child.
        unclosed = kind == (element.tag, element.get("class")) and None not in (
            element.find("p"),
            best.find("p"),
        )
        if best.tag != "article" and beside > (0 if unclosed else SIBLING_SHARE * weighted[best]):
            break
        element = best
    return element
