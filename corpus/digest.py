"""Chooses the articles of a digest: those to keep, one for each story."""

from dataclasses import replace

from sqlalchemy import Connection, select

from corpus.schema import articles
from corpus.search import Filters, Row, rows_by_id, stream

COLUMNS = ("id", "url", "site", "title", "authors", "text", "published_at", "fake_probability")
_RANKING = ("id", "url", "story_id", "site_label", "label_source", "published_at")


def digest_rows(connection: Connection, filters: Filters, limit: int) -> list[Row]:
    """The best copy of each of the newest stories that match, newest first."""
    vetoed = set(connection.scalars(select(articles.c.story_id).where(articles.c.review == "fake")))
    best: dict[int, Row] = {}
    for row in stream(connection, replace(filters, decision="keep"), _RANKING):
        if row["url"] and row["story_id"] not in vetoed:
            best[row["story_id"]] = min(best.get(row["story_id"], row), row, key=_rank)
    newest = sorted(best.values(), key=lambda row: (row["published_at"], row["id"]), reverse=True)
    return rows_by_id(connection, [row["id"] for row in newest[:limit]], COLUMNS)


def _rank(row: Row) -> tuple[object, ...]:
    """Lowest is best: a reputable site's copy, one that a person kept, and then the first published."""
    return row["site_label"] != "reputable", row["label_source"] != "review", row["published_at"], row["id"]
