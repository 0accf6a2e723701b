"""Pages that stand in an article's place: challenges, consent walls, parked domains, soft 404s and teasers.

A wall often keeps the article's metadata, and an article may be about walls. So what counts is how much of
the visible text matches a wall's phrases, outside quotation marks, and whether the headline explains it.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from corpus.rejections import Rejection
from corpus.utils.text import count_words
from crawler.extraction import wall_phrases as phrases
from crawler.extraction.metadata.title import TITLE_SEPARATOR
from crawler.extraction.page import Page, text_of
from crawler.extraction.text.paragraphs import Body, length_of

MAX_NOTICE_LENGTH = 1500  # of a challenge, parked page or error page
MAX_TEASER_WORDS = 250  # a longer part of an article is worth having
OFFER_REACH = 400  # characters from a teaser's end to the offer of a subscription
MIN_LOCKED_WORDS = 100  # a locked page with fewer is a teaser even if nothing says so
BARE_LENGTH = 600  # a page with less text has nothing to say beyond its notice
SAMPLE_LENGTH = 3000  # consent walls can run on for pages, but show what they are at once
MAX_EXTRA_WORDS = 3  # beside the stock phrase in a wall's title, as in "Oops! That page can't be found"

_QUOTED = re.compile(r'["“„«「‘][^"“”«»「」]{0,200}?["”“»」’](?!\w)')


class Wall(NamedTuple):
    says: re.Pattern[str]
    topic: re.Pattern[str]  # an article with this in its headline is about such walls
    markup: re.Pattern[bytes] | None = None


WALLS = {
    Rejection.CHALLENGE: Wall(phrases.CHALLENGE, phrases.CHALLENGE_TOPIC, phrases.CHALLENGE_MARKUP),
    Rejection.PARKED: Wall(phrases.PARKED, phrases.PARKED_TOPIC, phrases.PARKED_MARKUP),
    Rejection.SERVER_ERROR: Wall(phrases.OUTAGE, phrases.OUTAGE_TOPIC),
    Rejection.SOFT_404: Wall(phrases.MISSING, phrases.MISSING_TOPIC),
    Rejection.CONSENT_WALL: Wall(phrases.CONSENT, phrases.CONSENT_TOPIC),
}


@dataclass
class Notice:
    """What a page says, and the wall that it is compared with."""

    wall: Wall
    page: Page
    sample: list[str]  # its first lines, in lower case and without quotations
    length: int  # of all its lines
    headline: str  # the article's, if the page shows it

    @cached_property
    def said(self) -> float:
        """The share of the text that is in the wall's stock phrases, unless the headline explains them."""
        return 0 if self._is_explained else _share(self.sample, self.wall.says)

    @cached_property
    def on_cookies(self) -> float:
        """Only a consent wall's first lines are stock phrases, and the word "cookie" is international."""
        return _share(self.sample, self.wall.topic) if self.is_consent and not self._is_explained else 0

    @property
    def is_consent(self) -> bool:
        return self.wall.says is phrases.CONSENT

    @property
    def is_short(self) -> bool:
        return self.length <= MAX_NOTICE_LENGTH

    @property
    def is_bare(self) -> bool:
        return self.length < BARE_LENGTH and not self.headline

    @property
    def _is_explained(self) -> bool:
        return bool(self.wall.topic.search(self.headline.lower()))


# Any one of them makes a wall.
SIGNS: dict[str, Callable[[Notice], object]] = {
    "vendor's script": lambda it: it.is_bare and it.wall.markup and it.wall.markup.search(it.page.markup),
    "wall's title": lambda it: it.is_short and _is_titled_as(it.wall, it.page),
    "mostly stock phrases": lambda it: it.is_short and not (it.is_consent and it.headline) and it.said >= 0.5,
    "stock phrase on a bare page": lambda it: it.is_bare and not it.is_consent and it.said,
    "stock phrase amid cookies": lambda it: it.on_cookies >= (0.6 if it.headline else 0.3) and it.said,
    "nothing but cookies": lambda it: not it.headline and it.on_cookies >= 0.75,
}


def is_challenge(headers: Mapping[str, str]) -> bool:
    """Whether Cloudflare or AWS says that it sent a challenge."""
    return any(
        headers.get(name, "").lower() in ("challenge", "captcha")
        for name in ("cf-mitigated", "x-amzn-waf-action")
    )


def find_wall(page: Page, lines: list[str], headline: str = "") -> Rejection | None:
    """The wall that these lines amount to. `headline` is the article's, if the page shows it."""
    return next((rejection for rejection, _ in signs_of(page, lines, headline)), None)


def signs_of(page: Page, lines: list[str], headline: str) -> Iterator[tuple[Rejection, str]]:
    text, length = "\n".join(lines)[:SAMPLE_LENGTH], length_of(lines)
    if length > MAX_NOTICE_LENGTH and not phrases.CONSENT_TOPIC.search(text[:BARE_LENGTH].lower()):
        return  # as for most articles
    sample = _unquoted(text).split("\n")
    for rejection, wall in WALLS.items():
        notice = Notice(wall, page, sample, length, headline)
        yield from ((rejection, name) for name, is_shown_by in SIGNS.items() if is_shown_by(notice))


def titled_wall(page: Page) -> Rejection | None:
    """The wall that the title names. Error pages are often padded with teasers, which hide their notice."""
    return next((rejection for rejection, wall in WALLS.items() if _is_titled_as(wall, page)), None)


def visible_lines(page: Page) -> list[str]:
    """All of the page's text, for pages from which no article could be extracted."""
    body = page.tree.find("body")
    lines = (text.strip() for text in (page.tree if body is None else body).itertext())
    return list(islice(filter(None, lines), SAMPLE_LENGTH))


def shows_paywall(page: Page) -> bool:
    """Whether the page says, anywhere, that its article is for subscribers."""
    return page.is_locked or bool(phrases.PAYWALL.search(_unquoted(" ".join(visible_lines(page)))))


def is_teaser(body: Body) -> bool:
    """Whether a paywall holds back the rest. Many locked pages carry their whole text, and are articles."""
    page, region, text = body.page, body.region, "\n".join(body.lines)
    if len(text) > SAMPLE_LENGTH or (words := count_words(text)) > MAX_TEASER_WORDS:
        return False
    if region.withheld > 2 * len(text):
        return True
    if page.is_locked and (
        words < MIN_LOCKED_WORDS or words < _declared_words(page) / 2 or text.endswith(("…", "..."))
    ):
        return True
    # The offer stands where the text breaks off, in it or just after. Any page may have one elsewhere.
    parent = region.element.getparent()
    around = text_of(region.element if parent is None else parent)
    end = max(0, around.rfind(text.rpartition("\n")[2][-30:]))
    return bool(phrases.PAYWALL.search(_unquoted(around[max(0, end - OFFER_REACH) : end + OFFER_REACH])))


def _declared_words(page: Page) -> int:
    count = str(page.article_item.get("wordCount"))
    return int(count) if re.fullmatch("[0-9]{1,6}", count) else 0


def _is_titled_as(wall: Wall, page: Page) -> bool:
    headings = map(text_of, islice(page.tree.iter("h1"), 3))
    for title in (*TITLE_SEPARATOR.split(page.title)[:2], *headings):
        unquoted = _unquoted(title[:200])
        if (found := wall.says.search(unquoted)) and count_words(unquoted) - count_words(
            found[0]
        ) <= MAX_EXTRA_WORDS:
            return True
    return False


def _unquoted(text: str) -> str:
    """The text outside quotation marks, in lower case."""
    return _QUOTED.sub("", text).lower().replace("’", "'")


def _share(lines: list[str], pattern: re.Pattern[str]) -> float:
    """How much of the text is in lines that match."""
    return sum(len(line) for line in lines if pattern.search(line)) / (sum(map(len, lines)) or 1)
