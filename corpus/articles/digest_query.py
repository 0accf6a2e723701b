"""Chooses the articles of a digest: those to keep, one for each story."""

from datetime import datetime

from sqlalchemy import Connection, select

from corpus.articles.search import Filters, Row, rows_by_id, search
from corpus.db.views import scored_articles

COLUMNS = ("url", "site", "title", "authors", "text", "published_at")

_view = scored_articles.c


def digest_rows(
    connection: Connection, words: str | None, since: datetime, until: datetime, limit: int
) -> list[Row]:
    """The best copy of each of the newest stories that match, newest first."""
    filters = Filters(words, decision="keep", since=since, until=until)
    best: dict[int, int | None] = {}
    wanted = limit
    while True:
        found = search(connection, filters, ["story_id"], wanted)
        for story_id in (row["story_id"] for row in found):
            if story_id not in best:
                best[story_id] = _best_copy(connection, story_id, since, until)
        ids = list(filter(None, best.values()))
        if len(ids) >= limit or len(found) < wanted:
            rows = rows_by_id(connection, ids[:limit], COLUMNS)
            return sorted(rows, key=lambda row: row["published_at"], reverse=True)
        wanted *= 4  # copies and dropped stories took up places


def _best_copy(connection: Connection, story_id: int, since: datetime, until: datetime) -> int | None:
    """A reputable site's copy, else one that a person kept, else the first. None if a person dropped any."""
    names = ("id", "url", "site_label", "label_source", "decision", "published_at")
    copies = connection.execute(
        select(*(_view[name] for name in names)).where(_view.story_id == story_id)
    ).all()
    if any((copy.label_source, copy.decision) == ("review", "drop") for copy in copies):
        return None
    ranks = [
        (copy.site_label != "reputable", copy.label_source != "review", copy.published_at, int(copy.id))
        for copy in copies
        if copy.url and copy.decision == "keep" and copy.published_at and since <= copy.published_at < until
    ]
    return min(ranks)[-1] if ranks else None
