"""Finds rows of `scored_articles` by their words and by filters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, cast, func, select

from corpus.articles.full_text import has_phrase, word_match
from corpus.blacklist.parser import parse_list
from corpus.blacklist.sites import Address, site_name
from corpus.db.schema import articles, revisions, sites, state
from corpus.db.views import scored_articles

Row = dict[str, Any]
COLUMNS = tuple(scored_articles.c.keys())
# Sorting every match of a common word by date would take seconds in a large corpus.
SORTED_MATCHES = 5000
FEW_ARTICLES = 20_000  # that the filters leave: testing matches against their ids beats reading rows
NEWEST_TRIED = 10_000  # articles; a filter that these do not satisfy counts as rare
LOOKED_UP = 5000  # in the full-text index one by one, at 0.1 ms each

_view = scored_articles.c
_parsed = lru_cache(1)(parse_list)
_UNDATED = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Filters:
    words: str | None = None  # all must appear; also "a phrase", this OR that, -without and prefix*
    site: str | tuple[str, ...] | None = None  # any of them
    label: str | None = None
    verdict: str | None = None
    decision: str | None = None
    origin: str | None = None
    language: str | None = None
    reviewed: bool | None = None
    min_score: float | None = None
    max_score: float | None = None
    min_risk: float | None = None
    max_risk: float | None = None
    since: datetime | None = None  # of publication, inclusive
    until: datetime | None = None  # exclusive


def search(
    connection: Connection,
    filters: Filters,
    columns: Sequence[str] = COLUMNS,
    limit: int = 20,
    offset: int = 0,
) -> list[Row]:
    """The most recently published articles that match, or of reviewed ones the last reviewed."""
    matches = matching_ids(connection, filters)
    published, wanted = _view.reviewed_at if filters.reviewed else _view.published_at, offset + limit
    if filters.words:
        last_stored = matches.order_by(matches.selected_columns[0].desc()).limit(max(SORTED_MATCHES, wanted))
        found = connection.execute(last_stored.add_columns(published)).all()
        ids = [id_ for id_, _ in sorted(found, key=lambda row: row[1] or _UNDATED, reverse=True)]
    else:
        ids = []
        # Apart, since no one index puts undated articles last in both databases.
        for part in (
            _newest_first(connection, matches, filters, published, wanted),
            matches.where(published.is_(None)),
        ):
            if len(ids) < wanted:
                ids += connection.scalars(part.order_by(_view.id.desc()).limit(wanted - len(ids)))
    return rows_by_id(connection, ids[offset:wanted], columns)


def _newest_first(
    connection: Connection, matches: Select[Any], filters: Filters, published: Any, wanted: int
) -> Select[Any]:
    """SQLite joins the sites much faster in their own order. So a rare match is sought that way."""
    narrows_by_index = filters.site or filters.since or filters.until or filters.origin or filters.reviewed
    needs_sites = filters.decision or filters.label or (filters.min_risk, filters.max_risk) != (None, None)
    if connection.dialect.name == "sqlite" and needs_sites and not narrows_by_index:
        dates = select(articles.c.published_at).order_by(articles.c.published_at.desc())
        edge = connection.scalar(dates.offset(NEWEST_TRIED).limit(1))
        if edge and len(connection.scalars(matches.where(published > edge).limit(wanted)).all()) < wanted:
            published = cast(published, Text)  # which no index has
    return matches.where(published.is_not(None)).order_by(published.desc())


def rows_by_id(connection: Connection, ids: Sequence[int], columns: Sequence[str] = COLUMNS) -> list[Row]:
    """These articles in the order given, less any that do not exist."""
    query = select(_view.id, *(_view[name] for name in columns))
    found = {
        id_: dict(zip(columns, values, strict=True))
        for some in batched(ids, 5000)  # a statement's parameters are limited
        for id_, *values in connection.execute(query.where(_view.id.in_(some)))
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


def count(connection: Connection, filters: Filters, most: int | None = None) -> int:
    query = select(func.count()).select_from(matching_ids(connection, filters).limit(most).subquery())
    return connection.execute(query).scalar_one()


def matching_ids(connection: Connection, filters: Filters) -> Select[Any]:
    """A query for the matches' ids, to which any column of `scored_articles` can be added."""
    # SQLite plans without knowing how many rows a condition keeps. Adding 0 takes an index out of its choice.
    is_sqlite = connection.dialect.name == "sqlite"
    conditions = _conditions(
        connection, filters, score=_view.fake_probability + 0 if is_sqlite else _view.fake_probability
    )
    filtered = select(_view.id).where(*conditions)
    if not filters.words:
        return filtered
    ids, match = word_match(connection.dialect.name, filters.words)
    joined = _view.id == (ids + 0 if is_sqlite else ids)  # from the words to the articles, never back
    matches = select(ids).join_from(ids.table, scored_articles, joined).where(match)
    if is_sqlite and conditions:
        few = connection.scalars(filtered.limit(FEW_ARTICLES + 1)).all()
        if len(few) <= FEW_ARTICLES:
            # Reading all of a word's matches takes 0.1 s in a million articles, and a phrase's up to 0.7 s.
            look_up = len(few) <= LOOKED_UP and has_phrase(filters.words)
            among = select(ids).where(match, (ids if look_up else ids + 0).in_(few))
            return select(_view.id).where(_view.id.in_(among))
    return matches.where(*conditions)


def _conditions(
    connection: Connection, filters: Filters, score: ColumnElement[Any]
) -> list[ColumnElement[bool]]:
    exact = ("label", "verdict", "decision", "origin", "language")
    conditions = [_view[name] == value for name in exact if (value := getattr(filters, name))]
    if filters.site:
        typed = [filters.site] if isinstance(filters.site, str) else filters.site
        conditions.append(_view.site.in_({_stored_site(connection, each) for each in typed}))
    if filters.reviewed is not None:
        conditions.append(
            _view.reviewed_at.is_not(None)
            if filters.reviewed
            else _view.label_source.is_distinct_from("review")
        )
    if filters.min_score is not None:
        conditions.append(score >= filters.min_score)
    if filters.max_score is not None:
        conditions.append(score <= filters.max_score)
    if filters.min_risk is not None:
        conditions.append(_view.risk >= filters.min_risk)
    if filters.max_risk is not None:
        conditions.append(_view.risk <= filters.max_risk)
    if filters.since:
        conditions.append(_view.published_at >= filters.since)
    if filters.until:
        conditions.append(_view.published_at < filters.until)
    return conditions


def _stored_site(connection: Connection, typed: str) -> str:
    """The site's name in the corpus. It may be typed as one of its URLs, subdomains or other addresses."""
    name, address = site_name(typed), Address.parse(typed)
    if not address or connection.scalar(select(sites.c.name).where(sites.c.name == name)):
        return name
    return _parsed(connection.execute(select(state.c.list_text)).scalar_one()).site_of(address.url)


def has_articles(connection: Connection) -> bool:
    return connection.scalar(select(articles.c.id).limit(1)) is not None


def earlier_texts(connection: Connection, article_id: int, limit: int) -> list[Row]:
    """An article's revisions, newest first."""
    query = select(revisions).where(revisions.c.article_id == article_id).order_by(revisions.c.id.desc())
    return [row._asdict() for row in connection.execute(query.limit(limit))]
