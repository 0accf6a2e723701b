"""The known sites and their article counts, found without reading the whole table of articles."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, case, func, select, union

from corpus.crawl_state.health import Health
from corpus.crawl_state.tables import site_health
from corpus.db.connection import Database
from corpus.db.schema import articles, sites

MOST_COUNTED = 10_000  # articles of one site


class KnownSite(NamedTuple):
    name: str
    section: str  # of the list, or `unlisted`
    articles: int  # up to MOST_COUNTED
    health: Health | None  # None before its first visit


def known_sites(
    connection: Connection, containing: str | None, section: str | None, limit: int, offset: int = 0
) -> list[KnownSite]:
    """Sites that are listed or have articles: those with a problem, the other listed ones, then the rest."""
    known = union(stored_sites(), select(sites.c.name)).subquery()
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


def stored_sites() -> Select[Any]:
    """Hops along the index from each site to the next. DISTINCT would read an entry for every article."""
    first = select(func.min(articles.c.site).label("name"))
    hops = first.cte(recursive=True)
    following = first.where(articles.c.site > hops.c.name).scalar_subquery()
    hops = hops.union_all(select(following).where(hops.c.name.is_not(None)))
    return select(hops.c.name).where(hops.c.name.is_not(None))


class SiteSums(NamedTuple):
    site: str
    articles: int
    total: float
    squares: float


def site_sums(db: Database) -> list[SiteSums]:
    """Reads only the index on sites."""
    score = articles.c.fake_probability
    query = select(articles.c.site, func.count(score), func.sum(score), func.sum(score * score))
    with db.read() as connection:
        rows = connection.execute(query.group_by(articles.c.site))
        return [SiteSums(*row) for row in rows if row[0] and row[1]]


def latest_articles(connection: Connection, site: str, limit: int) -> Sequence[Any]:
    """The `url` and `story_id` of the site's last crawled articles."""
    query = select(articles.c.url, articles.c.story_id).filter_by(site=site, origin="crawl")
    return connection.execute(query.order_by(articles.c.id.desc()).limit(limit)).all()


def newest_date(connection: Connection, site: str) -> datetime | None:
    """When the site's latest stored article was published."""
    newest: datetime | None = connection.scalar(
        select(func.max(articles.c.published_at)).filter_by(site=site)
    )
    return newest
