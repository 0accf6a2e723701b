"""What users query: `scored_articles`, `scored_sites`, `copying` and `rejections`. Migrations remake them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Row, Select, case, func, select

from corpus.crawl_state.tables import links, site_health
from corpus.db.decision import FACTS, decision_columns
from corpus.db.schema import articles, sites, state, texts
from corpus.list_record import tables  # noqa: F401  (it adds its own to `metadata`)
from corpus.sites.risk import LEAST_IN_DOUBT


def decide(connection: Connection, **facts: Any) -> Row[Any]:
    """The `risk`, `decision` and `decided_by` of something that is not stored, from its FACTS."""
    return connection.execute(_DECIDE, dict.fromkeys(FACTS) | facts).one()


def _from_texts(name: str) -> ColumnElement[str]:
    # Unlike a join, a subquery costs nothing in queries that do not ask for it.
    return select(texts.c[name]).where(texts.c.article_id == articles.c.id).scalar_subquery().label(name)


LABEL = func.coalesce(articles.c.review, sites.c.label, articles.c.import_label)

_SCORED_ARTICLES = select(
    *articles.c["id", "url", "site"],
    sites.c.label.label("site_label"),
    LABEL.label("label"),
    case(
        (articles.c.review.is_not(None), "review"),
        (sites.c.label.is_not(None), "list"),
        (articles.c.import_label.is_not(None), "import"),
    ).label("label_source"),
    articles.c.origin,
    *map(_from_texts, ("title", "authors", "text")),
    *articles.c[
        "language", "published_at", "fetched_at", "scored_at", "story_id", "fake_probability", "verdict"
    ],
    *decision_columns(articles.c),
    func.coalesce(articles.c.reason, select(state.c.no_model_reason).scalar_subquery()).label("reason"),
    articles.c.model_id,
    articles.c.opted_out,
    articles.c.reviewed_at,
).outerjoin_from(articles, sites, sites.c.name == articles.c.site)

_facts = select(
    *(sa.cast(sa.bindparam(name), articles.c[name].type).label(name) for name in FACTS)
).subquery()
_DECIDE = select(*decision_columns(_facts.c)).outerjoin_from(_facts, sites, sites.c.name == _facts.c.site)


def _in_doubt(name: str) -> ColumnElement[float]:
    """A site's risk, or an end of its interval, which a tie raises as it does its articles'."""
    is_raised = sites.c.tied_to.is_not(None) & (func.coalesce(sites.c[name], 0) < LEAST_IN_DOUBT)
    return sa.cast(case((is_raised, LEAST_IN_DOUBT), else_=sites.c[name]), sa.Double).label(name)


_SCORED_SITES = select(
    sites.c.name.label("site"),
    sites.c.label,
    case((sites.c.listed, func.coalesce(sites.c.label, "watch"))).label("section"),
    case((site_health.c.visited_at.is_not(None), func.coalesce(site_health.c.problem, "healthy"))).label(
        "health"
    ),
    sites.c.articles,
    *map(_in_doubt, ("risk", "risk_low", "risk_high")),
    *sites.c["judged", "like_fake", "tied_to"],
).outerjoin_from(sites, site_health, (site_health.c.site == sites.c.name) & sites.c.crawl)

COPIED_STORIES = (
    select(
        *articles.c["site", "copied_from"],
        func.count(articles.c.story_id.distinct()).label("stories"),
        func.max(articles.c.published_at).label("last_copied_at"),
        func.max(articles.c.id).label("example_id"),
    )
    .where(articles.c.copied_from.is_not(None))
    .group_by(*articles.c["site", "copied_from"])
)

_REJECTIONS = select(
    links.c.url,
    links.c.site,
    links.c.rejection.label("reason"),
    links.c.attempts,
    links.c.tried_at,
    links.c.due_at.label("retry_at"),
).where(links.c.rejection.is_not(None))

_DEFINITIONS: dict[str, Select[*tuple[Any, ...]]] = {
    "scored_articles": _SCORED_ARTICLES,
    "scored_sites": _SCORED_SITES,
    "copying": COPIED_STORIES,
    "rejections": _REJECTIONS,
}
scored_articles, scored_sites, copying, rejections = (
    sa.Table(name, sa.MetaData(), *(sa.Column(column.name, column.type) for column in query.selected_columns))
    for name, query in _DEFINITIONS.items()
)


def drop_views(connection: Connection) -> None:
    for name in _DEFINITIONS:
        connection.exec_driver_sql(f"DROP VIEW IF EXISTS {name}")


def create_views(connection: Connection) -> None:
    for name, query in _DEFINITIONS.items():
        definition = query.compile(connection, compile_kwargs={"literal_binds": True})
        connection.exec_driver_sql(f"CREATE VIEW {name} AS {definition}")
