"""Pages that stand in an article's place: challenges, consent walls, parked domains, soft 404s and teasers.

A wall often keeps the article's metadata, and an article may be about walls. So what counts is how much of
the visible text matches a wall's phrases, outside quotation marks, and whether the headline explains it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from corpus.rejections import Rejection
from corpus.utils.text import count_words
from crawler.extraction import wall_phrases
from crawler.extraction.content_region import Region
from crawler.extraction.metadata import TITLE_SEPARATOR
from crawler.extraction.page import Page, text_of

MAX_NOTICE_LENGTH = 1500  # of a challenge, parked page or error page
MAX_TEASER_WORDS = 250  # a longer part of an article is worth having
OFFER_REACH = 400  # characters from a teaser's end to the offer of a subscription
MIN_LOCKED_WORDS = 100  # a locked page with fewer is a teaser even if nothing says so
BARE_LENGTH = 600  # a page with less text has nothing to say beyond its notice
SAMPLE_LENGTH = 3000  # consent walls can run on for pages, but show what they are at once
MAX_EXTRA_WORDS = 3  # beside the stock phrase in a wall's title, as in "Oops! That page can't be found"

_QUOTED = re.compile(r'["“„«「‘][^"“”«»「」]{0,200}?["”“»」’](?!\w)')


@dataclass(frozen=True, slots=True)
class _Wall:
    rejection: Rejection
    says: re.Pattern[str]
    topic: re.Pattern[str]
    markup: re.Pattern[str] | None = None


_CONSENT = _Wall(Rejection.CONSENT_WALL, wall_phrases.CONSENT, wall_phrases.CONSENT_TOPIC)
_WALLS = (
    _Wall(
        Rejection.CHALLENGE,
        wall_phrases.CHALLENGE,
        wall_phrases.CHALLENGE_TOPIC,
        wall_phrases.CHALLENGE_MARKUP,
    ),
    _Wall(Rejection.PARKED, wall_phrases.PARKED, wall_phrases.PARKED_TOPIC, wall_phrases.PARKED_MARKUP),
    _Wall(Rejection.SERVER_ERROR, wall_phrases.OUTAGE, wall_phrases.OUTAGE_TOPIC),
    _Wall(Rejection.SOFT_404, wall_phrases.MISSING, wall_phrases.MISSING_TOPIC),
    _CONSENT,
)


def is_challenge(headers: Mapping[str, str]) -> bool:
    """Whether Cloudflare or AWS says that it sent a challenge."""
    return any(
        headers.get(name, "").lower() in ("challenge", "captcha")
        for name in ("cf-mitigated", "x-amzn-waf-action")
    )


def find_wall(page: Page, lines: list[str], headline: str = "") -> Rejection | None:
    """The wall that these lines amount to. `headline` is the article's, if the page shows it."""
    length = sum(map(len, lines))
    sample = _sample(lines)
    if length > MAX_NOTICE_LENGTH:
        is_consent = _share(sample, wall_phrases.CONSENT_TOPIC) >= 0.3 and _reads_as(
            _CONSENT, sample, headline
        )
        return Rejection.CONSENT_WALL if is_consent else None
    for wall in _WALLS:
        in_markup = length < BARE_LENGTH and not headline and wall.markup and wall.markup.search(page.html)
        if in_markup or _is_titled_as(wall, page) or _reads_as(wall, sample, headline):
            return wall.rejection
    return None


def titled_wall(page: Page) -> Rejection | None:
    """The wall that the title names. Error pages are often padded with teasers, which hide their notice."""
    return next((wall.rejection for wall in _WALLS if _is_titled_as(wall, page)), None)


def visible_lines(page: Page) -> list[str]:
    """All of the page's text, for pages from which no article could be extracted."""
    body = page.tree.find("body")
    lines = (text.strip() for text in (page.tree if body is None else body).itertext())
    return list(islice(filter(None, lines), SAMPLE_LENGTH))


def is_teaser(page: Page, region: Region, text: str) -> bool:
    """Whether a paywall holds back the rest. Many locked pages carry their whole text, and are articles."""
    words = count_words(text[:SAMPLE_LENGTH])
    if words > MAX_TEASER_WORDS:
        return False
    locked = _is_locked(page)
    if locked and (
        words < MIN_LOCKED_WORDS or words < _declared_words(page) / 2 or text.endswith(("…", "..."))
    ):
        return True
    # The offer stands where the text breaks off, in it or just after. Any page may have one elsewhere.
    parent = region.element.getparent()
    around = text_of(region.element if parent is None else parent)
    end = max(0, around.rfind(text.rpartition("\n")[2][-30:]))
    return bool(wall_phrases.PAYWALL.search(_unquoted(around[max(0, end - OFFER_REACH) : end + OFFER_REACH])))


def _declared_words(page: Page) -> int:
    count = str(page.article_item.get("wordCount"))
    return int(count) if re.fullmatch("[0-9]{1,6}", count) else 0


def _is_locked(page: Page) -> bool:
    free = (str(item.get("isAccessibleForFree")).lower() for item in page.items)
    return (
        any(value.endswith("false") for value in free)
        or page.first("article:content_tier").lower() == "locked"
    )


def _reads_as(wall: _Wall, sample: list[str], headline: str) -> bool:
    if wall.topic.search(headline.lower()):
        return False
    said = _share(sample, wall.says)
    if wall is _CONSENT:  # only its first lines are stock phrases, and the word "cookie" is international
        on_topic = _share(sample, wall.topic)
        if headline:
            return said > 0 and on_topic >= 0.6
        return said >= 0.5 or (said > 0 and on_topic >= 0.3) or on_topic >= 0.75
    return said >= 0.5 or (said > 0 and not headline and sum(map(len, sample)) < BARE_LENGTH)


def _is_titled_as(wall: _Wall, page: Page) -> bool:
    headings = map(text_of, islice(page.tree.iter("h1"), 3))
    for title in (*TITLE_SEPARATOR.split(page.title)[:2], *headings):
        unquoted = _unquoted(title[:200])
        if (found := wall.says.search(unquoted)) and count_words(unquoted) - count_words(
            found[0]
        ) <= MAX_EXTRA_WORDS:
            return True
    return False


def _sample(lines: list[str]) -> list[str]:
    return _unquoted("\n".join(lines)[:SAMPLE_LENGTH]).split("\n")


def _unquoted(text: str) -> str:
    """The text outside quotation marks, in lower case."""
    return _QUOTED.sub("", text).lower().replace("’", "'")


def _share(lines: list[str], pattern: re.Pattern[str]) -> float:
    """How much of the text is in lines that match."""
    return sum(len(line) for line in lines if pattern.search(line)) / (sum(map(len, lines)) or 1)
