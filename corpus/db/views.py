"""What users query: `scored_articles` and `rejections`. Views hold no data, so migrations remake them."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import ColumnElement, Connection, Select, Text, case, func, literal, select

from corpus.crawl_state.tables import links
from corpus.db.schema import articles, sites, state, texts
from corpus.records import Decision, Label, Verdict


def decision_rule(
    review: ColumnElement[Any], site_label: ColumnElement[Any], verdict: ColumnElement[Any]
) -> ColumnElement[Decision]:
    model_may_drop = select(state.c.model_may_drop).scalar_subquery()
    return case(
        (review == "fake", "drop"),
        (review == "reputable", "keep"),
        (site_label == "fake", "drop"),
        (site_label == "reputable", case((verdict == "fake", "review"), else_="keep")),
        (verdict == "reputable", "keep"),
        ((verdict == "fake") & model_may_drop, "drop"),
        else_="review",
    )


def decide(connection: Connection, site_label: Label | None, verdict: Verdict | None) -> Decision:
    """The decision on something that is not stored, and so has no review."""
    rule = decision_rule(literal(None, Text), literal(site_label, Text), literal(verdict, Text))
    return connection.execute(select(rule)).scalar_one()


def _from_texts(name: str) -> ColumnElement[str]:
    # Unlike a join, a subquery costs nothing in queries that do not ask for it.
    return select(texts.c[name]).where(texts.c.article_id == articles.c.id).scalar_subquery().label(name)


_SCORED_ARTICLES = select(
    *articles.c["id", "url", "site"],
    sites.c.label.label("site_label"),
    func.coalesce(articles.c.review, sites.c.label, articles.c.import_label).label("label"),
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
    decision_rule(articles.c.review, sites.c.label, articles.c.verdict).label("decision"),
    func.coalesce(articles.c.reason, select(state.c.no_model_reason).scalar_subquery()).label("reason"),
    articles.c.model_id,
    articles.c.opted_out,
).outerjoin_from(articles, sites, sites.c.name == articles.c.site)

_REJECTIONS = select(
    links.c.url,
    links.c.site,
    links.c.rejection.label("reason"),
    links.c.attempts,
    links.c.tried_at,
    links.c.due_at.label("retry_at"),
).where(links.c.rejection.is_not(None))

_DEFINITIONS: dict[str, Select[Any]] = {"scored_articles": _SCORED_ARTICLES, "rejections": _REJECTIONS}
scored_articles, rejections = (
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
