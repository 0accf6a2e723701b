"""Finds articles, and records what a person thinks of them."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Unpack

lazy import pandas as pd

from corpus.articles import search as queries
from corpus.articles.search import COLUMNS, Row
from corpus.articles.store import set_review
from corpus.articles.url_reviews import set_url_review, url_review
from corpus.crawl_state.links import article_at
from corpus.db.connection import Connection
from corpus.db.views import decide
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.unwrap import typed_url
from corpus.workspace import Workspace, WorkspaceLike, open_workspace
from crawler.url_rules.page_kind import is_home
from newssift.api.filters import FilterArguments, make_filters
from newssift.api.frames import to_frame

DEFAULT_ROWS = 20
MAX_ROWS = 100_000  # they are held in memory, texts and all

_REVIEW_COLUMNS = ("id", "site", "title", "label", "label_source", "reviewed_at", "decision", "decided_by")


def search(
    words: str | None = None,
    *,
    limit: int | None = None,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> pd.DataFrame:
    """The most recently published rows of `scored_articles` that have all the words and meet the filters.

    Without a `limit` it gives 20, and warns if there are more. `frame.attrs["has_more"]` always tells.
    """
    rows, has_more = search_rows(words, filters, COLUMNS, DEFAULT_ROWS if limit is None else limit, workspace)
    if has_more and limit is None:
        advice = f"Give a larger `limit`, up to {MAX_ROWS:,}, or use `export` for all."
        warnings.warn(f"More articles match than these {DEFAULT_ROWS}. {advice}", stacklevel=2)
    frame = to_frame(rows, COLUMNS)
    frame.attrs["has_more"] = has_more
    return frame


def search_rows(
    words: str | None,
    filters: FilterArguments,
    columns: Sequence[str],
    limit: int,
    workspace: WorkspaceLike = None,
) -> tuple[list[Row], bool]:
    """The rows, and whether more match."""
    if not 0 < limit <= MAX_ROWS:
        raise NewssiftError(f"A search gives from 1 to {MAX_ROWS:,} articles. `export` has no limit.")
    with open_workspace(workspace).db.read() as connection:
        rows = queries.search(connection, make_filters(words, filters), columns, limit + 1)
    return rows[:limit], len(rows) > limit


def review(
    articles: int | str | Iterable[int | str], label: Label | None, *, workspace: WorkspaceLike = None
) -> list[Row]:
    """Record a person's verdict on articles, named by id or URL, or with None withdraw it.

    A review outranks the list and the model, and survives retraining. Gives each article's new decision.
    A URL with no stored article, as of an item that could not be fetched, settles what `check` says of it.
    """
    if label not in ("fake", "reputable", None):
        raise NewssiftError(f"A review is fake or reputable, not {label!r}.")
    named = [articles] if isinstance(articles, str) or not isinstance(articles, Iterable) else articles
    opened = open_workspace(workspace)
    with opened.db.write() as connection:
        targets = list(dict.fromkeys(id_or_url(connection, name) for name in named))
        for target in targets:
            if isinstance(target, int):
                set_review(connection, target, label)
            else:
                set_url_review(connection, target, label)
        return [_reviewed(connection, opened, target, label) for target in targets]


def id_or_url(connection: Connection, article: int | str) -> int | str:
    """The id of an article that is named by either, or else the clean URL of one that is not stored."""
    name = str(article).strip()
    if name.isdecimal() and len(name) < 19:
        return int(name)
    url = typed_url(name)
    if url and (known := article_at(connection, url)):
        return known.id
    if not url or is_home(url):
        raise no_such_article(name)
    return url


def no_such_article(name: int | str) -> NewssiftError:
    return NewssiftError(
        f"No stored article has the id or URL {str(name)[:200]!r}. `newssift search` shows ids."
    )


def _reviewed(connection: Connection, workspace: Workspace, target: int | str, label: Label | None) -> Row:
    if isinstance(target, int):
        return queries.rows_by_id(connection, [target], _REVIEW_COLUMNS)[0]
    site = workspace.site_list.site_of(target)
    row = {"site": site, "title": f"Not stored: {target}", "label": label, "label_source": label and "review"}
    row |= decide(connection, site=site, review=label)._asdict() | url_review(connection, target)._asdict()
    return {name: row.get(name) for name in _REVIEW_COLUMNS}
