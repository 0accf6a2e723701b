"""Keeps each site's count and risk up to date, in the transaction that changes its articles."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import batched
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, select, update

from corpus.articles.copies import refresh_copies, shared_stories
from corpus.blacklist.known_hosts import is_shared
from corpus.db.connection import upsert
from corpus.db.schema import articles, sites, state
from corpus.sites.risk import RECENT_ARTICLES, RiskScale, SiteRisk, site_risk

_THIS_SITE = sites.c.name == bindparam("site")
_UPDATE = update(sites).where(_THIS_SITE)
_ADD_ARTICLES = _UPDATE.values(articles=sites.c.articles + bindparam("added"))
_SCALE = select(*state.c[RiskScale._fields])
# They go by the index on sites. Adding 0 keeps SQLite from choosing the one on models.
NEWEST_FIRST = (
    select(articles.c.id)
    .where(articles.c.site == bindparam("site"))
    .order_by(articles.c.published_at.desc().nulls_last(), articles.c.id.desc())
)
_NEWEST_OWN = NEWEST_FIRST.where(articles.c.carried_by.is_distinct_from("reputable")).limit(RECENT_ARTICLES)
_IS_SCORED = articles.c.fake_probability.is_not(None)
RECENT_OWN = _NEWEST_OWN.where(_IS_SCORED)
RECENT_OWN_OR_WAITING = _NEWEST_OWN.where(_IS_SCORED | (articles.c.model_id + 0).is_(None))
_RECENT_SCORES = RECENT_OWN.with_only_columns(articles.c.fake_probability)


def add_articles(connection: Connection, added: Mapping[str, int]) -> None:
    """Count articles in, or with a negative number out. An unlisted site is known while it has any."""
    if not added:
        return
    connection.execute(upsert(connection, sites), [{"name": name, "crawl": False} for name in added])
    connection.execute(_ADD_ARTICLES, [{"site": name, "added": count} for name, count in added.items()])
    if min(added.values()) < 0:
        drop_unknown_sites(connection)


def drop_unknown_sites(connection: Connection) -> None:
    connection.execute(delete(sites).where(~sites.c.listed, sites.c.articles == 0))


def refresh(
    connection: Connection, site_names: Iterable[str | None] = (), story_ids: Iterable[int] = ()
) -> None:
    """After a change to these sites' scores, or to these stories' articles, labels or reviews."""
    names = {*filter(None, site_names), *refresh_copies(connection, story_ids)}
    if names:
        scale = RiskScale(*connection.execute(_SCALE).one())
        connection.execute(
            _UPDATE, [{"site": name} | _site_columns(connection, name, scale) for name in names]
        )


def refresh_labels(connection: Connection, site_names: Sequence[str]) -> None:
    """After these sites got another label, or other articles."""
    for some in batched(site_names, 1000):
        refresh(connection, some, connection.scalars(shared_stories(some)).all())


def set_scale(connection: Connection, scale: RiskScale) -> None:
    connection.execute(update(state).values(scale._asdict()))
    refresh(connection, connection.scalars(select(sites.c.name).where(sites.c.articles > 0)).all())


def rebuild(connection: Connection) -> None:
    """Work everything out anew, as after a migration."""
    counts = (
        select(articles.c.site, func.count()).where(articles.c.site.is_not(None)).group_by(articles.c.site)
    )
    connection.execute(update(sites).values(articles=0))
    add_articles(connection, counted := dict(connection.execute(counts).all()))
    refresh(connection, counted, connection.scalars(shared_stories()).all())


def _site_columns(connection: Connection, name: str, scale: RiskScale) -> dict[str, Any]:
    # A platform's writers say nothing of one another.
    scores = [] if is_shared(name) else connection.scalars(_RECENT_SCORES, {"site": name}).all()
    columns = site_risk(scores, scale)._asdict() if scores else dict.fromkeys(SiteRisk._fields)
    return columns | {"judged": len(scores), "like_fake": sum(score > 0.5 for score in scores)}
