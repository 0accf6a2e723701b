"""What the web page asks of the corpus, besides searches. None of it reads the whole table of articles."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, case, func, select, union

from corpus.articles.search import Row, rows_by_id
from corpus.crawl_state.health import Health
from corpus.db.schema import articles, revisions, site_health, sites
from corpus.db.views import scored_articles

EVEN = 0.5  # the most doubtful score
NEAREST_READ = 1000  # on each side of it; some milliseconds' work
MOST_COUNTED = 10_000  # articles of one site

_view = scored_articles.c
_doubt = func.abs(_view.fake_probability - EVEN)


class KnownSite(NamedTuple):
    name: str
    section: str  # of the list, or `unlisted`
    articles: int  # up to MOST_COUNTED
    health: Health | None  # None before its first visit


def has_articles(connection: Connection) -> bool:
    return connection.scalar(select(articles.c.id).limit(1)) is not None


def copies(connection: Connection, article: Row, limit: int) -> list[Row]:
    """The articles of the same story on other sites, in the order stored."""
    elsewhere = articles.c.site.is_distinct_from(article["site"])
    query = select(articles.c.id).where(articles.c.story_id == article["story_id"], elsewhere)
    return rows_by_id(connection, connection.scalars(query.order_by(articles.c.id).limit(limit)).all())


def earlier_texts(connection: Connection, article_id: int, limit: int) -> list[Row]:
    """An article's revisions, newest first."""
    query = select(revisions).where(revisions.c.article_id == article_id).order_by(revisions.c.id.desc())
    return [row._asdict() for row in connection.execute(query.limit(limit))]


def review_queue(connection: Connection, limit: int, offset: int = 0) -> list[int]:
    """The ids of articles that nobody has reviewed.

    First come those whose decision is `review`: by how near their score is to 0.5, then those with no
    score. The other scored articles follow, again by nearness.
    """
    wanted = offset + limit
    nearest = _nearest_to_even(connection, max(wanted, NEAREST_READ))
    queue = [id_ for id_, decision in nearest if decision == "review"]
    if len(queue) < wanted:
        queue = _undecided(connection, wanted) + [id_ for id_, decision in nearest if decision != "review"]
    return queue[offset:wanted]


def _nearest_to_even(connection: Connection, limit: int) -> list[tuple[int, str]]:
    """Walks the index of scores outwards, in both directions."""
    score, unreviewed = _view.fake_probability, _view.label_source.is_distinct_from("review")
    query = select(_doubt, _view.id, _view.decision).where(unreviewed).limit(limit)
    above = connection.execute(query.where(score >= EVEN).order_by(score, _view.id))
    below = connection.execute(query.where(score < EVEN).order_by(score.desc(), _view.id.desc()))
    rows = sorted([*above, *below], key=lambda row: row[0])
    return [(id_, decision) for _, id_, decision in rows[:limit]]


def _undecided(connection: Connection, limit: int) -> list[int]:
    """Articles whose decision is `review`, where they are too sparse to find by walking the scores.

    It goes by site instead, as each label leaves only some verdicts in doubt.
    """
    labelled = select(sites.c.name).where(sites.c.label.is_not(None))
    unlabelled = (_view.site.is_(None), _view.site.in_(_stored_sites().except_(labelled)))
    reputable = _view.site.in_(labelled.where(sites.c.label == "reputable"))
    undecided = select(_doubt, _view.id).where(_view.decision == "review").limit(limit)
    nearest_first = undecided.order_by(_doubt, _view.id)
    queries = [nearest_first.where(reputable, _view.verdict == "fake")]
    queries += [nearest_first.where(site, _view.verdict != "reputable") for site in unlabelled]
    found = sorted(tuple(row) for query in queries for row in connection.execute(query))
    for site in unlabelled:
        if len(found) < limit:
            unscored = undecided.where(site, _view.fake_probability.is_(None))
            found += map(tuple, connection.execute(unscored.order_by(_view.site)))
    return [id_ for _, id_ in found]


def known_sites(
    connection: Connection, containing: str | None, section: str | None, limit: int, offset: int = 0
) -> list[KnownSite]:
    """Sites that are listed or have articles: those with a problem, the other listed ones, then the rest."""
    known = union(_stored_sites(), select(sites.c.name)).subquery()
    unlisted = sites.c.name.is_(None)
    its_section = case((unlisted, "unlisted"), else_=func.coalesce(sites.c.label, "watch"))
    query = (
        select(known.c.name, its_section, site_health)
        .outerjoin_from(known, sites, sites.c.name == known.c.name)
        .outerjoin(site_health, site_health.c.site == sites.c.name)
        .order_by(site_health.c.problem.is_(None), unlisted, known.c.name)
    )
    if containing:
        query = query.where(known.c.name.contains(containing.lower(), autoescape=True))
    if section:
        query = query.where(its_section == section)
    return [
        KnownSite(name, listed_as, _count(connection, name), Health(*health) if health[0] else None)
        for name, listed_as, *health in connection.execute(query.limit(limit).offset(offset)).all()
    ]


def _count(connection: Connection, site: str) -> int:
    some = select(articles.c.site).where(articles.c.site == site).limit(MOST_COUNTED).subquery()
    return connection.execute(select(func.count()).select_from(some)).scalar_one()


def _stored_sites() -> Select[Any]:
    """Hops along the index from each site to the next. DISTINCT would read an entry for every article."""
    first = select(func.min(articles.c.site).label("name"))
    hops = first.cte(recursive=True)
    following = first.where(articles.c.site > hops.c.name).scalar_subquery()
    hops = hops.union_all(select(following).where(hops.c.name.is_not(None)))
    return select(hops.c.name).where(hops.c.name.is_not(None))
