"""Renews stored scores."""

from collections.abc import Callable, Collection, Sequence
from datetime import timedelta

from sqlalchemy import bindparam, func, select, union, update

from corpus.articles.store import score_columns
from corpus.articles.vectors import save_vectors
from corpus.db.connection import Database
from corpus.db.schema import articles, sites, texts, vectors
from corpus.records import Article, Score
from corpus.sites import evidence
from corpus.utils.batches import batches
from corpus.utils.dates import now

RECENT = timedelta(days=7)  # as far back as a digest looks
MOST_OUTDATED = 500_000  # more than a run has time for

_scored_by = articles.c.model_id  # adding 0 to it keeps SQLite from choosing its index
_READ = (
    select(*articles.c["id", "text_hash", "site", "language"], texts.c.title, texts.c.text, vectors.c.vector)
    .join_from(articles, texts)
    .outerjoin(vectors)
)
# A crawl may have revised the article, and scored the new text, since it was read.
_WRITE = update(articles).where(articles.c.id == bindparam("read"), articles.c.text_hash == bindparam("hash"))


def all_ids(db: Database) -> list[int]:
    with db.read() as connection:
        return list(connection.scalars(select(articles.c.id).order_by(articles.c.id)))


def urgent_ids(db: Database, model_id: int) -> list[int]:
    """Of the articles that this model has not scored, those that cannot wait.

    They have no score, or one from a version that was gone back from; or they are recent; or they give an
    unlabelled site its risk.
    """
    if not count_outdated(db, model_id):
        return []
    ids, recent = select(articles.c.id), articles.c.published_at > now() - RECENT
    urgent = union(
        ids.where(_scored_by.is_(None)),
        ids.where(_scored_by > model_id),
        ids.where(recent, _scored_by + 0 < model_id),
    )
    with db.read() as connection:
        found = set(connection.scalars(urgent))
        unlabelled = connection.scalars(
            select(sites.c.name).where(sites.c.label.is_(None), sites.c.articles > 0)
        ).all()
    return sorted(found.union(outdated_among(db, model_id, (), unlabelled)))


def outdated_ids(db: Database, model_id: int) -> list[int]:
    """Some of those that earlier models scored, the last stored first."""
    query = (
        select(articles.c.id).where(_scored_by < model_id).order_by(_scored_by.desc(), articles.c.id.desc())
    )
    with db.read() as connection:
        return list(connection.scalars(query.limit(MOST_OUTDATED)))


def outdated_among(
    db: Database, model_id: int, ids: Collection[int], site_names: Collection[str]
) -> list[int]:
    """Those of these articles, and of these sites' recent ones, that this model has not scored."""
    outdated = select(articles.c.id).where((_scored_by + 0).is_distinct_from(model_id))
    with db.read() as connection:
        chosen = set(ids).union(
            *(connection.scalars(evidence.RECENT_OWN, {"site": name}) for name in site_names)
        )
        return [
            id_
            for some in batches(chosen, 5000)
            for id_ in connection.scalars(outdated.where(articles.c.id.in_(some)))
        ]


def count_outdated(db: Database, model_id: int) -> int:
    """Reads only the index on models."""
    others = (_scored_by.is_(None), _scored_by < model_id, _scored_by > model_id)
    with db.read() as connection:
        return sum(connection.execute(select(func.count()).where(each)).scalar_one() for each in others)


def renew_scores(db: Database, ids: Sequence[int], score: Callable[[list[Article]], list[Score]]) -> int:
    """Scores outside any transaction, so that other writers wait only for the update."""
    with db.read() as connection:
        rows = connection.execute(_READ.where(articles.c.id.in_(ids))).all()
    read = [
        Article(row.title, row.text, site=row.site, language=row.language, vector=row.vector) for row in rows
    ]
    scores, pairs = score(read), zip(rows, read, strict=True)
    changes = [
        score_columns(each) | {"read": row.id, "hash": row.text_hash}
        for row, each in zip(rows, scores, strict=True)
    ]
    if changes:
        with db.write() as connection:
            connection.execute(_WRITE, changes)
            save_vectors(
                connection, {row.id: each.vector for row, each in pairs if each.vector != row.vector}
            )
            evidence.refresh(connection, {row.site for row in rows})
    return len(changes)
