"""The records that travel between packages. Pool processes import this, so it stays light."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple, Protocol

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
    vector: bytes | None = field(default=None, repr=False, compare=False)  # from a pretrained encoder


@dataclass(frozen=True, slots=True)
class Score:
    """What a model says of an article. Without a probability, `reason` says why."""

    fake_probability: float | None
    verdict: Verdict | None
    reason: str
    model_id: int | None


class ScoreArticles(Protocol):
    """It can be pickled."""

    @property
    def has_encoder(self) -> bool:
        """Then it uses every core by itself, and gives the articles their vectors."""

    def __call__(self, articles: list[Article]) -> list[Score]: ...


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
    identifiers: tuple[str, ...] | None = None  # of its site's owner, if the page was searched for them


class DiscoveredLink(NamedTuple):
    """A URL that a feed, sitemap or page names."""

    url: str
    listed_at: datetime | None  # the date of publication that it gives
    modified_at: datetime | None  # the latest date that it gives
    priority: int  # a time in seconds, made up where there is no date
