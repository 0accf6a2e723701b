"""All that the corpus knows of one site. The work is the same in a corpus of any size."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean, median

from sqlalchemy import Connection, select

from corpus.articles.search import Row, rows_by_id
from corpus.db.schema import articles
from corpus.db.views import COPIED_STORIES, scored_sites
from corpus.records import Label
from corpus.sites.evidence import NEWEST_FIRST, RECENT_OWN
from corpus.sites.ties import Tie, ties_of
from corpus.trends.copying import most_copied

READ_ARTICLES = 200  # the newest, whose copies are looked at
TYPICAL_ARTICLES = 3
CHARTED_ARTICLES = 5000


@dataclass
class SiteProfile:
    """Its row of `scored_sites`, and the evidence behind that."""

    site: str
    label: Label | None = None
    section: str | None = None
    health: str | None = None
    articles: int = 0
    risk: float | None = None
    risk_low: float | None = None
    risk_high: float | None = None
    judged: int = 0
    like_fake: int = 0
    tied_to: str | None = None
    score: float | None = None  # the mean of the judged articles' scores
    typical: list[Row] = field(default_factory=list)
    read: int = 0  # of its newest articles; these two are among them
    reprints: int = 0  # of reputable outlets' stories
    fake_stories: int = 0  # that only fake sites carry
    copies_from: dict[str, int] = field(default_factory=dict)  # sites that had its stories first
    copied_by: dict[str, int] = field(default_factory=dict)
    ties: list[Tie] = field(default_factory=list)


def site_profile(connection: Connection, name: str) -> SiteProfile:
    row = connection.execute(select(scored_sites).where(scored_sites.c.site == name)).first()
    if not row:
        return SiteProfile(name)
    profile = SiteProfile(**row._asdict(), ties=list(ties_of(connection, [name])))
    scored = RECENT_OWN.with_only_columns(articles.c.id, articles.c.fake_probability)
    own = dict(connection.execute(scored, {"site": name}).all())
    if own:
        profile.score, middle = fmean(own.values()), median(own.values())
        nearest = sorted(own, key=lambda id_: abs(own[id_] - middle))[:TYPICAL_ARTICLES]
        profile.typical = rows_by_id(connection, nearest, ("id", "title", "url", "fake_probability"))
    _add_copies(connection, profile)
    return profile


def scores_over_time(connection: Connection, name: str) -> list[tuple[datetime, float]]:
    """Of its newest dated articles, oldest first."""
    columns = articles.c["published_at", "fake_probability"]
    query = NEWEST_FIRST.with_only_columns(*columns).where(*(column.is_not(None) for column in columns))
    return [
        (when, score) for when, score in connection.execute(query.limit(CHARTED_ARTICLES), {"site": name})
    ][::-1]


def _add_copies(connection: Connection, profile: SiteProfile) -> None:
    newest = NEWEST_FIRST.with_only_columns(*articles.c["story_id", "carried_by"]).limit(READ_ARTICLES)
    ours = connection.execute(newest, {"site": profile.site}).all()
    carried = Counter(row.carried_by for row in ours)
    profile.read, profile.reprints, profile.fake_stories = len(ours), carried["reputable"], carried["fake"]
    of_its_stories = COPIED_STORIES.where(articles.c.story_id.in_([row.story_id for row in ours]))
    for pair in most_copied(connection, of_its_stories):
        if pair["site"] == profile.site:
            profile.copies_from[pair["copied_from"]] = pair["stories"]
        elif pair["copied_from"] == profile.site:
            profile.copied_by[pair["site"]] = pair["stories"]
