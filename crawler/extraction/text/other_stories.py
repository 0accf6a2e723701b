"""The parts of a page that look like an article's text, and are not: teasers, comments and the next story."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from lxml.html import HtmlElement

from crawler.extraction.page import Page, raw_text_of
from crawler.extraction.text.boilerplate import traits_of

TEASER_LENGTH = 400  # the most prose that goes with a linked heading in a list of other articles
MAX_CLIMB = 6  # levels from a heading to its card
MAX_THREADS = 3  # a sidebar may list the latest comments too

_COMMENTS_HEADING = re.compile(
    r"\W*(?:\d+ )?(?:(?:reader|leser)s?\W{0,2})?(?:[ck]omm?ent(?:s|a[a-z]{1,4})|replies|responses|reacties"
    r"|yorumlar|комментари\w+|评论|コメント|댓글)(?: \(?\d+\)?| (?:to|on|zu) [“\"„].*)?\W*"
    r"|\d+ thoughts on .*",
    re.IGNORECASE,
)

Prose = Mapping[HtmlElement, float]  # characters within each element that has some


def teasers(page: Page, prose: Prose) -> Iterator[HtmlElement]:
    """Cards that hold a heading which links to another of the site's pages, and a little prose."""
    for heading in page.tree.iter("h2", "h3", "h4", "h5"):
        link = next(heading.iter("a"), None) if len(heading) else None
        if link is None or (heading.text or "").strip() or not page.leads_within_site(link):
            continue
        in_heading = prose.get(heading, 0)
        for card in islice(heading.iterancestors(), MAX_CLIMB):
            if (beside_heading := prose.get(card, 0) - in_heading) or card.tag == "aside":
                if beside_heading < TEASER_LENGTH:
                    yield card
                break


def comments(page: Page, prose: Prose) -> Iterator[HtmlElement]:
    """What follows a heading such as "12 Comments", whatever its classes."""
    headings = page.tree.iter("h2", "h3", "h4")
    named = (each for each in headings if _COMMENTS_HEADING.fullmatch(raw_text_of(each).strip()[:200]))
    for top in islice(named, MAX_THREADS):
        while top.getnext() is None and top.getprevious() is None and top.tag != "html":
            top = top.getparent()
        following = [sibling for sibling in top.itersiblings() if sibling in prose]
        # Else it is the article's own heading, or a count in its byline.
        if not any(each.tag == "p" or _holds_a_body(each, prose) for each in following):
            yield from (top, *following)


def next_stories(headline: HtmlElement, prose: Prose) -> Iterator[HtmlElement]:
    """Boxes like the article's own, each with a headline and a body, that are loaded below it."""
    own = next(
        (box for box in islice(headline.iterancestors(), MAX_CLIMB) if prose.get(box, 0) > TEASER_LENGTH),
        None,
    )
    if own is not None:
        boxes = [box for box in own.itersiblings() if box in prose and next(box.iter("h1"), None) is not None]
        if boxes and _holds_a_body(own, prose):
            yield from (box for box in boxes if _holds_a_body(box, prose))


def _holds_a_body(box: HtmlElement, prose: Prose) -> bool:
    return any(each in prose and traits_of(each).is_body for each in box.iter("div", "section", "article"))
