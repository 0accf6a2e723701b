"""Renews stored scores, and sums them by site."""

from collections.abc import Callable, Sequence

from sqlalchemy import bindparam, select, union_all, update

from corpus.articles.store import score_columns
from corpus.db.connection import Database
from corpus.db.schema import articles, texts
from corpus.records import Article, Score

_READ = select(articles.c.id, articles.c.text_hash, articles.c.site, articles.c.language, texts).join(texts)
# A crawl may have revised the article, and scored the new text, since it was read.
_WRITE = update(articles).where(articles.c.id == bindparam("read"), articles.c.text_hash == bindparam("hash"))


def all_ids(db: Database) -> list[int]:
    with db.read() as connection:
        return list(connection.scalars(select(articles.c.id).order_by(articles.c.id)))


def waiting_ids(db: Database, model_id: int) -> list[int]:
    """The articles that no model has seen, or that a version later than the active one scored."""
    ids, scored_by = select(articles.c.id), articles.c.model_id
    with db.read() as connection:
        return sorted(
            connection.scalars(union_all(ids.where(scored_by.is_(None)), ids.where(scored_by > model_id)))
        )


def renew_scores(db: Database, ids: Sequence[int], score: Callable[[list[Article]], list[Score]]) -> int:
    """Scores outside any transaction, so that other writers wait only for the update."""
    with db.read() as connection:
        rows = connection.execute(_READ.where(articles.c.id.in_(ids))).all()
    scores = score([Article(row.title, row.text, site=row.site, language=row.language) for row in rows])
    changes = [
        score_columns(each) | {"read": row.id, "hash": row.text_hash}
        for row, each in zip(rows, scores, strict=True)
    ]
    if changes:
        with db.write() as connection:
            connection.execute(_WRITE, changes)
    return len(changes)
