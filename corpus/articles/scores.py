"""Renews stored scores."""

from collections.abc import Collection, Iterator, Sequence
from datetime import timedelta
from functools import partial
from itertools import batched
from typing import NamedTuple

from sqlalchemy import bindparam, func, select, union, update

from corpus.articles.store import score_columns
from corpus.articles.vectors import save_vectors
from corpus.db.connection import Database
from corpus.db.schema import articles, sites, texts, vectors
from corpus.pool.spread import spread
from corpus.records import Article, Score, ScoreArticles
from corpus.sites import evidence
from corpus.utils.dates import now

BATCH = 250  # articles scored between two writes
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
    """Site by site, so that a batch changes the risk of few sites."""
    with db.read() as connection:
        return list(connection.scalars(select(articles.c.id).order_by(articles.c.site)))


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
            *(connection.scalars(evidence.RECENT_OWN_OR_WAITING, {"site": name}) for name in site_names)
        )
        return [
            id_
            for some in batched(chosen, 5000)
            for id_ in connection.scalars(outdated.where(articles.c.id.in_(some)))
        ]


def count_outdated(db: Database, model_id: int) -> int:
    """Reads only the index on models."""
    others = (_scored_by.is_(None), _scored_by < model_id, _scored_by > model_id)
    with db.read() as connection:
        return sum(connection.execute(select(func.count()).where(each)).scalar_one() for each in others)


def why_waiting(db: Database) -> str | None:
    """What kept a model from scoring an article that still waits, such as missing weights."""
    waiting = select(articles.c.reason).where(_scored_by.is_(None)).order_by(articles.c.id.desc())
    with db.read() as connection:
        reason: str | None = connection.scalar(waiting.limit(1))
    return reason


def renew_scores(db: Database, ids: Sequence[int], score: ScoreArticles) -> Iterator[int]:
    """Yields the size of each batch that is done. Other writers wait only for its update."""
    read = (_read(db, some) for some in batched(ids, BATCH))
    for batch, scores in spread(partial(_score_batch, score), read, score.has_encoder):
        changes = [score_columns(each) | key for key, each in zip(batch.keys, scores, strict=True)]
        now_held = {key["read"]: each.vector for key, each in zip(batch.keys, batch.articles, strict=True)}
        if changes:
            with db.write() as connection:
                connection.execute(_WRITE, changes)
                save_vectors(connection, dict(now_held.items() - batch.vectors.items()))
                evidence.refresh(connection, {each.site for each in batch.articles})
        yield len(changes)


class _Batch(NamedTuple):
    keys: list[dict[str, int]]
    articles: list[Article]
    vectors: dict[int, bytes | None]  # as stored


def _read(db: Database, ids: Sequence[int]) -> _Batch:
    with db.read() as connection:
        rows = connection.execute(_READ.where(articles.c.id.in_(ids))).all()
    return _Batch(
        [{"read": row.id, "hash": row.text_hash} for row in rows],
        [
            Article(row.title, row.text, site=row.site, language=row.language, vector=row.vector)
            for row in rows
        ],
        {row.id: row.vector for row in rows},
    )


def _score_batch(score: ScoreArticles, batch: _Batch) -> list[Score]:
    return score(batch.articles)
