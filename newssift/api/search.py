"""Finds articles, and records what a person thinks of them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Unpack

from corpus.articles import search as queries
from corpus.articles.search import COLUMNS, Row
from corpus.articles.store import set_review
from corpus.crawl_state.links import article_at
from corpus.db.connection import Connection
from corpus.errors import NewssiftError
from corpus.records import Label
from corpus.utils.unwrap import typed_url
from corpus.workspace import WorkspaceLike, open_workspace
from newssift.api.filters import FilterArguments, make_filters

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 100_000  # they are held in memory, texts and all


def search(
    words: str | None = None,
    *,
    limit: int = 20,
    workspace: WorkspaceLike = None,
    **filters: Unpack[FilterArguments],
) -> "pd.DataFrame":
    """The most recently published rows of `scored_articles` that have all the words and meet the filters."""
    import pandas as pd

    frame = pd.DataFrame(search_rows(words, filters, COLUMNS, limit, workspace), columns=list(COLUMNS))
    # A column keeps its type when it has no values.
    for name in ("published_at", "fetched_at", "scored_at"):
        frame[name] = pd.to_datetime(frame[name], utc=True)
    return frame.astype({"fake_probability": "float64", "risk": "float64", "model_id": "Int64"})


def search_rows(
    words: str | None,
    filters: FilterArguments,
    columns: Sequence[str],
    limit: int,
    workspace: WorkspaceLike = None,
) -> list[Row]:
    if not 0 < limit <= MAX_ROWS:
        raise NewssiftError(f"A search gives from 1 to {MAX_ROWS:,} articles. `export` has no limit.")
    with open_workspace(workspace).db.read() as connection:
        return queries.search(connection, make_filters(words, filters), columns, limit)


def review(
    articles: int | str | Iterable[int | str], label: Label | None, *, workspace: WorkspaceLike = None
) -> list[Row]:
    """Record a person's verdict on articles, named by id or URL, or with None withdraw it.

    A review outranks the list and the model, and survives retraining. Gives each article's new decision.
    """
    if label not in ("fake", "reputable", None):
        raise NewssiftError(f"A review is fake or reputable, not {label!r}.")
    named = [articles] if isinstance(articles, str) or not isinstance(articles, Iterable) else articles
    with open_workspace(workspace).db.write() as connection:
        ids = list(dict.fromkeys(_article_id(connection, str(name).strip()) for name in named))
        for article_id in ids:
            set_review(connection, article_id, label)
        return queries.rows_by_id(
            connection, ids, ("id", "site", "title", "label", "label_source", "decision", "decided_by")
        )


def _article_id(connection: Connection, name: str) -> int:
    if name.isdecimal() and len(name) < 20:
        return int(name)
    url = typed_url(name)
    known = article_at(connection, url) if url else None
    if not known:
        raise NewssiftError(
            f"No stored article has the id or URL {name[:200]!r}. `newssift search` shows ids."
        )
    return known.id
