"""Why a URL gave no article, and all that follows from each reason. Pool processes import this."""

from enum import Flag, StrEnum, auto
from typing import Self


class Problem(StrEnum):
    """What is wrong with a whole site."""

    DEAD = "dead"
    STRUGGLING = "struggling"
    BLOCKING = "blocking"
    WALLED = "walled"
    DISALLOWED = "disallowed"
    BAD_CERTIFICATE = "bad_certificate"
    PRIVATE_ADDRESS = "private_address"
    MOVED = "moved"
    PARKED = "parked"
    FEED_ELSEWHERE = "feed_elsewhere"
    UNREADABLE = "unreadable"
    BEHIND = "behind"
    GAPS = "gaps"
    SILENT = "silent"


class _Trait(Flag):
    FINAL = 0
    TEMPORARY = auto()
    FAILURE = auto()
    NO_CONNECTION = auto()
    WALL = auto()
    DOUBTFUL = auto()


_FINAL, _TEMPORARY, _DOUBTFUL = _Trait.FINAL, _Trait.TEMPORARY, _Trait.DOUBTFUL
_FAILURE, _WALL = _TEMPORARY | _Trait.FAILURE, _TEMPORARY | _Trait.WALL
_NO_CONNECTION = _FAILURE | _Trait.NO_CONNECTION


class Rejection(StrEnum):
    """Each has its stored name, its explanation, its traits, and the site's problem if most URLs meet it."""

    NOT_AN_ARTICLE = "not_an_article", "it is not an article", _DOUBTFUL
    NOT_HTML = (
        "not_html",
        "it is not a web page. To check the items of a feed, save it and name the file",
        _DOUBTFUL,
    )
    TOO_SHORT = "too_short", "it has too little text", _DOUBTFUL
    TOO_LARGE = "too_large", "it is too large"
    GONE = "gone", "it no longer exists", _DOUBTFUL
    SOFT_404 = "soft_404", "it no longer exists", _DOUBTFUL
    NOINDEX = "noindex", "it asks not to be indexed", _DOUBTFUL
    DUPLICATE = "duplicate", "it is stored under another address", _DOUBTFUL
    DROPPED = "dropped", "an item pipeline dropped it"
    EXTRACTION_FAILED = "extraction_failed", "its text could not be extracted", _TEMPORARY
    PARKED = "parked", "its domain is parked", _TEMPORARY, Problem.PARKED
    OFF_SITE = "off_site", "it leads to another site", _TEMPORARY, Problem.MOVED
    ROBOTS = "robots", "the site's robots.txt does not allow it", _TEMPORARY, Problem.DISALLOWED
    REDIRECT_LOOP = "redirect_loop", "it redirects without end", _TEMPORARY, Problem.BLOCKING
    CONSENT_WALL = "consent_wall", "it is behind a consent form", _WALL, Problem.WALLED
    PAYWALL = "paywall", "it is behind a paywall", _WALL, Problem.WALLED
    CHALLENGE = "challenge", "the site blocks automatic readers", _WALL | _FAILURE, Problem.BLOCKING
    BLOCKED = "blocked", "the site blocks automatic readers", _FAILURE, Problem.BLOCKING
    SERVER_ERROR = "server_error", "the site answered with an error", _FAILURE, Problem.STRUGGLING
    UNREACHABLE = "unreachable", "the site did not answer", _NO_CONNECTION, Problem.STRUGGLING
    BAD_CERTIFICATE = "bad_certificate", "its certificate is invalid", _NO_CONNECTION, Problem.BAD_CERTIFICATE
    PROXY = "proxy", "the proxy could not be used", _NO_CONNECTION, Problem.STRUGGLING
    PRIVATE_ADDRESS = (
        "private_address",
        "its address is private",
        _Trait.NO_CONNECTION | _DOUBTFUL,
        Problem.PRIVATE_ADDRESS,
    )

    explanation: str  # completes "The page could not be read: "
    problem: Problem | None
    is_temporary: bool  # the same URL could give an article later
    is_doubtful: bool  # it is usually final, but a site's bad hour looks the same
    is_failure: bool  # the page could not be downloaded; the others judge a page that was
    affects_host: bool  # no other URL on its host would connect either
    is_wall: bool  # something stands before the article, often on another host

    def __new__(
        cls, name: str, explanation: str = "", traits: _Trait = _FINAL, problem: Problem | None = None
    ) -> Self:
        member = str.__new__(cls, name)
        member._value_, member.explanation, member.problem = name, explanation, problem
        member.is_temporary, member.is_failure = _TEMPORARY in traits, _Trait.FAILURE in traits
        member.affects_host, member.is_wall = _Trait.NO_CONNECTION in traits, _Trait.WALL in traits
        member.is_doubtful = _DOUBTFUL in traits
        return member

    @property
    def may_hide_article(self) -> bool:
        """Whether the page was not seen, rather than seen and found wanting."""
        return self.is_temporary or self in (Rejection.GONE, Rejection.SOFT_404)

    @property
    def suggests_new_owner(self) -> bool:
        return self.problem in (Problem.MOVED, Problem.PARKED)
