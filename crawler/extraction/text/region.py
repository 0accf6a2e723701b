"""Where in a page the article is, so that trafilatura need not read the rest."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from lxml import etree
from lxml.html import HtmlElement

from crawler.extraction.page import Page, tidy
from crawler.extraction.text import other_stories
from crawler.extraction.text.boilerplate import HEADINGS, traits_of

Amounts = dict[HtmlElement, float]  # characters of prose
Parents = dict[HtmlElement, HtmlElement]  # in which every parent comes before its children

REGION_SHARE = 0.75  # of its parent's prose; the rest is bylines, notes and promotions
SIBLING_SHARE = 0.1  # of the region's prose; this much in like siblings is the article going on
BOILERPLATE_WEIGHT = 0.1  # not zero, since a wrapper's class may mislead
BODY_WEIGHT = 5.0  # for what the markup calls the article's body
MIN_BODY_LENGTH = 200  # captions and summaries borrow the body's class
LONG_BODY_LENGTH = 1500  # more than a teaser of the article itself
PARAGRAPH_LENGTH = 100  # a shorter text that is no <p> is a label
MIN_BOX_LENGTH = 150  # of its paragraphs, for a box beside the region to be part of the text
MAX_CELL_LENGTH = 500  # of the prose in a table of data

# Menu items, dates and labels are shorter. The first test is the cheaper.
_PROSE = etree.XPath("descendant::text()[string-length() > 40][string-length(normalize-space()) > 40]")
_INLINE_TAGS = {"span", "em", "strong", "b", "i", "font"}
_PARTS_OF_A_TEXT = _INLINE_TAGS | {"p", "ul", "ol", "li", "blockquote", "pre", "h2", "h3"}


@dataclass(slots=True)
class Region:
    element: HtmlElement  # the smallest that holds the bulk of the article's text
    parts: list[HtmlElement]  # that element, among the boxes in which the text opens and ends
    prose: Amounts  # within each element that has some
    weighted: Amounts  # the same, by how likely it is to be the article's
    teasers: set[HtmlElement]
    foreign: set[HtmlElement]  # the teasers, comments and other stories
    outsiders: set[HtmlElement]  # those, and the other elements with prose that seem no part of the article
    passages: list[tuple[HtmlElement, str]]  # every run of prose in the page, with the element that holds it
    described: HtmlElement | None  # what shows the page's description
    withheld: float = 0  # the most prose that a paid page hides in one place


def find_region(page: Page, headline: HtmlElement | None) -> Region:
    tree = page.tree
    passages = [
        (text.getparent().getparent() if text.is_tail else text.getparent(), text) for text in _PROSE(tree)
    ]
    own: Amounts = defaultdict(float)
    for holder, text in passages:
        own[holder] += len(text.strip())
    parents = _parents(tree, own)
    prose = _totals(tree, parents, own)
    around_headline = {tree, *_parents(tree, tree.iter("h1") if headline is None else [headline])}
    teasers = set(other_stories.teasers(page, prose)) - around_headline
    foreign = {*teasers, *other_stories.comments(page, prose)}
    foreign.update(() if headline is None else other_stories.next_stories(headline, prose))
    main_article = _main_article(parents, prose, around_headline)
    outsiders, bodies = set(foreign), set()
    for element in parents:
        tag = element.tag
        is_another_article = tag == "article" and main_article and element not in main_article
        if tag == "a" or is_another_article or (its := traits_of(element)).is_boilerplate or its.is_hidden:
            outsiders.add(element)
        elif its.is_body and prose[element] > MIN_BODY_LENGTH:
            bodies.add(element)
    outsiders -= around_headline
    # The page's description is often its first words, which show the body whatever it is called.
    described = _described(page, passages)
    if described is not None and described.tag == "p" and prose[parents[described]] > LONG_BODY_LENGTH:
        outsiders -= {each for each in described.iterancestors() if not traits_of(each).is_hidden}
    locked = (each for each in outsiders if page.is_locked or "paywall" in each.get("class", ""))
    if hidden := [each for each in locked if traits_of(each).is_hidden]:
        for element in hidden:  # which may hold the paid text
            element.clear(keep_tail=True)
        return replace(find_region(page, headline), withheld=max(prose.get(each, 0) for each in hidden))
    weights = _weights(parents, bodies, outsiders, main_article)
    weighted = _totals(tree, parents, {each: amount * weights.get(each, 1) for each, amount in own.items()})
    bulk = _narrowest(tree, weighted, prose)
    region = Region(
        bulk, [bulk], prose, weighted, teasers, foreign - around_headline, outsiders, passages, described
    )
    if headline is not None:
        region.parts = [*_opening(region, headline), bulk, *_ending(region, around_headline)]
    return region


def is_layout(table: HtmlElement, prose: Amounts) -> bool:
    """Whether the table lays out a page, and holds no data."""
    return any(prose.get(cell, 0) > MAX_CELL_LENGTH for cell in table.iter("td"))


def _parents(tree: HtmlElement, elements: Iterable[HtmlElement]) -> Parents:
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


def _described(page: Page, passages: list[tuple[HtmlElement, str]]) -> HtmlElement | None:
    start = tidy(page.first("og:description", "description"))[:30]
    holders = (holder for holder, passage in passages if start in passage) if len(start) == 30 else ()
    return next((holder for holder in holders if holder.tag not in ("title", "h1", "a", "figcaption")), None)


def _main_article(parents: Parents, prose: Amounts, around_headline: set[HtmlElement]) -> set[HtmlElement]:
    """The headline's <article>, if that holds more than a teaser does, and what has prose within it."""
    found = {
        each
        for each in around_headline
        if each.tag == "article" and prose.get(each, 0) > other_stories.TEASER_LENGTH
    }
    for element, parent in parents.items() if found else ():
        if parent in found:
            found.add(element)
    return found


def _weights(
    parents: Parents, bodies: set[HtmlElement], outsiders: set[HtmlElement], main_article: set[HtmlElement]
) -> Amounts:
    """How much each element's own prose counts."""
    weights: Amounts = {}
    for element, parent in parents.items():
        weight = weights.get(parent, 1.0)
        if element in outsiders:
            weight *= BOILERPLATE_WEIGHT
        # Within the headline's own <article>, a body is believed even below a misleading name.
        elif element in bodies and (weight == 1 or (weight < 1 and element in main_article)):
            weight = BODY_WEIGHT
        weights[element] = weight
    return weights


def _narrowest(element: HtmlElement, weighted: Amounts, prose: Amounts) -> HtmlElement:
    while children := [child for child in element if child in weighted]:
        best = max(children, key=weighted.__getitem__)
        is_part = best.tag in _PARTS_OF_A_TEXT or (best.tag == "table" and not is_layout(best, prose))
        if is_part or weighted[best] < REGION_SHARE * weighted[element]:
            break
        if (
            prose[element] - sum(prose[child] for child in children) > PARAGRAPH_LENGTH
            and best.tag != "article"
            and element.tag != "body"
        ):
            break  # a paragraph stands loose beside it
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


def _in_paragraphs(region: Region, box: HtmlElement) -> float:
    """The prose in those of the box's paragraphs that are not boilerplate, teasers or list items."""
    amount, waiting = 0.0, [box]
    while waiting:
        element = waiting.pop()
        if element in region.prose and element not in region.outsiders:
            if element.tag == "p" or len((element.text or "").strip()) > PARAGRAPH_LENGTH:
                amount += region.prose[element]
            elif element.tag not in ("a", "li", *HEADINGS):
                waiting += element
    return amount


def _opening(region: Region, headline: HtmlElement) -> list[HtmlElement]:
    """The boxes of paragraphs between the headline and the region."""
    boxes = _between(headline, region.element)
    return [
        box
        for box in boxes
        if (box.tag == "p" or not traits_of(box).is_media) and _in_paragraphs(region, box) >= MIN_BOX_LENGTH
    ]


def _between(first: HtmlElement, last: HtmlElement) -> list[HtmlElement]:
    """The outermost elements that start after one element and end before the other."""
    above_last = [last, *last.iterancestors()]
    path, found = set(above_last), []
    while first not in path:
        for sibling in first.itersiblings():
            if sibling in path:
                for inner in reversed(above_last[: above_last.index(sibling)]):
                    found += reversed(list(inner.itersiblings(preceding=True)))
                return found
            found.append(sibling)
        first = first.getparent()
    return []


def _ending(region: Region, around_headline: set[HtmlElement]) -> Iterator[HtmlElement]:
    """The boxes of paragraphs in which the text goes on after the region, within the headline's <article>."""
    path = [region.element, *region.element.iterancestors()]
    article = next((each for each in path if each.tag == "article"), None)
    if article in around_headline:
        is_past_body = False
        for inner in path[: path.index(article)]:
            is_past_body = is_past_body or traits_of(inner).is_body
            for box in inner.itersiblings():
                amount = _in_paragraphs(region, box)
                # Once the markup has closed the body, only more of the body goes on with it.
                if amount >= MIN_BOX_LENGTH and (
                    not is_past_body or region.weighted[box] >= BODY_WEIGHT * amount
                ):
                    yield box
