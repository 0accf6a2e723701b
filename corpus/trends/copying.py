"""Who had a story first, and which sites copy which."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched
from typing import Any

from sqlalchemy import Connection, Select, select

from corpus.articles.full_text import all_matches, word_match
from corpus.articles.search import Filters, Row, matching_ids, rows_by_id
from corpus.db.schema import articles, sites
from corpus.db.views import COPIED_STORIES, scored_articles

PAIR_COLUMNS = (
    "site",
    "label",
    "copied_from",
    "copied_from_label",
    "stories",
    "last_copied_at",
    "example_id",
)

_Query = Select[*tuple[Any, ...]]
_view = scored_articles.c


def story_copies(
    connection: Connection, story_id: int, filters: Filters, columns: Sequence[str], limit: int | None = None
) -> list[Row]:
    """A story's articles in order of publication, the undated last. Each has `hours_later` than the first."""
    in_story = select(_view.id, _view.published_at).where(_view.story_id == story_id)
    in_order = in_story.order_by(_view.published_at.nulls_last(), _view.id)
    dates: dict[int, Any] = dict(
        connection.execute(_filtered(connection, in_order, filters).limit(limit)).all()
    )
    first = connection.scalar(in_order.with_only_columns(_view.published_at).limit(1))
    return [
        row | {"hours_later": when and (when - first).total_seconds() / 3600}
        for row, when in zip(rows_by_id(connection, list(dates), columns), dates.values(), strict=True)
    ]


def who_copies_whom(connection: Connection, filters: Filters, limit: int | None) -> list[Row]:
    """Pairs of sites, by the number of stories. The filters are of the copies, but `site` is either side."""
    query = COPIED_STORIES
    if filters.site:
        theirs = matching_ids(connection, Filters(site=filters.site))
        names = connection.scalars(theirs.with_only_columns(_view.site).distinct()).all()
        query = query.where(articles.c.site.in_(names) | articles.c.copied_from.in_(names))
    if filters.words:
        matches = all_matches(connection, filters.words).cte().prefix_with("MATERIALIZED")
        query = query.where((articles.c.id + 0).in_(select(matches)))  # from the copies, which are fewer
    if (filters := replace(filters, site=None, words=None)) != Filters():
        query = query.where(
            _filtered(connection, select(_view.id).where(_view.id == articles.c.id), filters).exists()
        )
    pairs = most_copied(connection, query, limit)
    labels = {
        name: label
        for some in batched({pair[side] for pair in pairs for side in ("site", "copied_from")}, 5000)
        for name, label in connection.execute(select(*sites.c["name", "label"]).where(sites.c.name.in_(some)))
    }
    return [
        pair | {"label": labels.get(pair["site"]), "copied_from_label": labels.get(pair["copied_from"])}
        for pair in pairs
    ]


def most_copied(connection: Connection, pairs: _Query, limit: int | None = None) -> list[Row]:
    """The rows of a query made from `COPIED_STORIES`, most stories first."""
    columns = pairs.selected_columns
    in_order = pairs.order_by(columns.stories.desc(), columns.example_id.desc())
    return [row._asdict() for row in connection.execute(in_order.limit(limit))]


def _filtered(connection: Connection, query: _Query, filters: Filters) -> _Query:
    """Tests the articles that a query of `scored_articles` finds, rather than finding all that match."""
    conditions = matching_ids(connection, replace(filters, words=None)).whereclause
    if conditions is not None:
        query = query.where(conditions)
    if filters.words:
        ids, match = word_match(connection.dialect.name, filters.words)
        # Adding 0 keeps SQLite from going through the word's matches for each article.
        id_ = _view.id + 0 if connection.dialect.name == "sqlite" else _view.id
        query = query.where(id_.in_(select(ids).where(match)))
    return query
