"""The records that travel between packages. Worker processes import this, so it stays light."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, NamedTuple

Label = Literal["fake", "reputable"]
Verdict = Literal["fake", "reputable", "unsure"]
Decision = Literal["keep", "review", "drop"]


@dataclass(slots=True)
class Article:
    title: str
    text: str  # one paragraph a line
    url: str | None = None
    site: str | None = None
    authors: str | None = None  # joined by "; "
    language: str | None = None  # ISO 639
    published_at: datetime | None = None  # aware
    linked_hosts: tuple[str, ...] = ()  # other hosts that the body links to
    opted_out: bool = False  # the publisher reserves text and data mining


@dataclass(frozen=True, slots=True)
class Score:
    """What a model says of an article. Without a probability, `reason` says why."""

    fake_probability: float | None
    verdict: Verdict | None
    reason: str
    model_id: int | None


@dataclass(frozen=True, slots=True)
class Fingerprint:
    text_hash: int
    signature: bytes


@dataclass(slots=True)
class IncomingArticle:
    """An article on its way into the corpus."""

    article: Article
    fingerprint: Fingerprint
    origin: str
    score: Score | None = None
    import_label: Label | None = None
    requested_url: str | None = None  # for a fetched page
    final_url: str | None = None  # after redirects; the article's own URL is the canonical one
    fetched_at: datetime | None = None  # by default, now


class DiscoveredLink(NamedTuple):
    """A URL that a feed, sitemap or page names."""

    url: str
    listed_at: datetime | None  # the date of publication that it gives
    modified_at: datetime | None  # the latest date that it gives
    priority: int  # a time in seconds, made up where there is no date


class Rejection(StrEnum):
    """Why a URL gave no new article."""

    NOT_AN_ARTICLE = "not_an_article"
    NOT_HTML = "not_html"
    TOO_SHORT = "too_short"
    SOFT_404 = "soft_404"
    PARKED = "parked"
    NOINDEX = "noindex"
    CONSENT_WALL = "consent_wall"
    CHALLENGE = "challenge"
    PAYWALL = "paywall"
    DUPLICATE = "duplicate"
    GONE = "gone"
    BLOCKED = "blocked"
    SERVER_ERROR = "server_error"
    UNREACHABLE = "unreachable"
    BAD_CERTIFICATE = "bad_certificate"
    ROBOTS = "robots"
    OFF_SITE = "off_site"
    REDIRECT_LOOP = "redirect_loop"
    PRIVATE_ADDRESS = "private_address"
    TOO_LARGE = "too_large"
    EXTRACTION_FAILED = "extraction_failed"

    @property
    def is_temporary(self) -> bool:
        """Whether the same URL could give an article later."""
        return self in _PASSING


_PASSING = {
    Rejection.CONSENT_WALL,
    Rejection.CHALLENGE,
    Rejection.PAYWALL,
    Rejection.PARKED,
    Rejection.BLOCKED,
    Rejection.SERVER_ERROR,
    Rejection.UNREACHABLE,
    Rejection.BAD_CERTIFICATE,
    Rejection.ROBOTS,
    Rejection.OFF_SITE,
    Rejection.REDIRECT_LOOP,
    Rejection.EXTRACTION_FAILED,
}
