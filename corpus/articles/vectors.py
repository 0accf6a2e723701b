"""Keeps what a pretrained encoder made of each article."""

from collections.abc import Mapping

from sqlalchemy import Connection, select

from corpus.db.connection import upsert
from corpus.db.schema import articles, vectors


def save_vectors(connection: Connection, by_article: Mapping[int, bytes | None]) -> None:
    """An article that was deleted in the meantime is passed over."""
    if given := [id_ for id_, vector in by_article.items() if vector]:
        present = connection.scalars(select(articles.c.id).where(articles.c.id.in_(given)))
        if rows := [{"article_id": id_, "vector": by_article[id_]} for id_ in present]:
            connection.execute(upsert(connection, vectors, "vector"), rows)
