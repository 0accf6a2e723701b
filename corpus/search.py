"""Finds rows of `scored_articles` by their words and by filters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, func, select

from corpus.full_text import word_match
from corpus.sites import Address
from corpus.text import printable
from corpus.views import scored_articles

Row = dict[str, Any]
COLUMNS = tuple(scored_articles.c.keys())
# Sorting every match of a common word by date would take seconds in a large corpus.
SORTED_MATCHES = 5000

_view = scored_articles.c


@dataclass(frozen=True)
class Filters:
    words: str | None = None  # all must appear; also "a phrase", this OR that, and -without
    site: str | None = None
    label: str | None = None
    verdict: str | None = None
    decision: str | None = None
    origin: str | None = None
    language: str | None = None
    min_score: float | None = None
    max_score: float | None = None
    since: datetime | None = None  # of publication, inclusive
    until: datetime | None = None  # exclusive


def search(
    connection: Connection,
    filters: Filters,
    columns: Sequence[str] = COLUMNS,
    limit: int = 20,
    offset: int = 0,
) -> list[Row]:
    """The most recently published articles that match."""
    matches = matching_ids(connection, filters)
    if filters.words:
        newest_stored = matches.order_by(matches.selected_columns[0].desc())
        kept = newest_stored.limit(max(SORTED_MATCHES, offset + limit)).correlate(None)
        matches = select(_view.id).where(_view.id.in_(kept))
    # Apart, since no one index puts undated articles last in both databases.
    dated = matches.where(_view.published_at.is_not(None)).order_by(_view.published_at.desc())
    ids: list[int] = []
    for part in (dated, matches.where(_view.published_at.is_(None))):
        if wanted := offset + limit - len(ids):
            ids += connection.scalars(part.order_by(_view.id.desc()).limit(wanted))
    return rows_by_id(connection, ids[offset:], columns)


def rows_by_id(connection: Connection, ids: Sequence[int], columns: Sequence[str] = COLUMNS) -> list[Row]:
    """These articles in the order given, less any that do not exist."""
    query = select(_view.id, *(_view[name] for name in columns))
    found = {
        id_: dict(zip(columns, values, strict=True))
        for start in range(0, len(ids), 5000)  # a statement's parameters are limited
        for id_, *values in connection.execute(query.where(_view.id.in_(ids[start : start + 5000])))
    }
    return [found[id_] for id_ in ids if id_ in found]


def stream(connection: Connection, filters: Filters, columns: Sequence[str] = COLUMNS) -> Iterator[Row]:
    """Every match in the order stored, in constant memory."""
    matches = matching_ids(connection, filters)
    query = matches.order_by(matches.selected_columns[0]).with_only_columns(
        *(_view[name] for name in columns)
    )
    for values in connection.execute(query.execution_options(yield_per=500)):
        yield dict(zip(columns, values, strict=True))


def count(connection: Connection, filters: Filters) -> int:
    query = select(func.count()).select_from(matching_ids(connection, filters).subquery())
    return connection.execute(query).scalar_one()


def matching_ids(connection: Connection, filters: Filters) -> Select[Any]:
    conditions = _conditions(filters)
    if not filters.words:
        return select(_view.id).where(*conditions)
    ids, match = word_match(connection.dialect.name, filters.words)
    return select(ids).join_from(ids.table, scored_articles, _view.id == ids).where(match, *conditions)


def site_name(typed: str) -> str:
    address = Address.parse(typed)
    return address.site_name(only=True) if address else printable(typed).strip().lower()


def _conditions(filters: Filters) -> list[ColumnElement[bool]]:
    exact = ("label", "verdict", "decision", "origin", "language")
    conditions = [_view[name] == value for name in exact if (value := getattr(filters, name))]
    if filters.site:
        conditions.append(_view.site == site_name(filters.site))
    if filters.min_score is not None:
        conditions.append(_view.fake_probability >= filters.min_score)
    if filters.max_score is not None:
        conditions.append(_view.fake_probability <= filters.max_score)
    if filters.since:
        conditions.append(_view.published_at >= filters.since)
    if filters.until:
        conditions.append(_view.published_at < filters.until)
    return conditions
