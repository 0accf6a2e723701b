"""Reads labelled articles for the classifier."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched, chain
from typing import NamedTuple, TypedDict
from zlib import crc32

from sqlalchemy import func, select, true

from corpus.db.connection import Database
from corpus.db.schema import articles, sites, texts, vectors
from corpus.db.views import scored_articles
from corpus.records import Article, Label

CHUNK = 500  # ids in one query

_scored = scored_articles.c


class LabelCounts(TypedDict):
    """The labels in the corpus, in brief. Two tallies show whether any changed."""

    listed: dict[str, str]
    counts: dict[str, int]  # by "site label"
    reviews: int  # a checksum


class LabelledRow(NamedTuple):
    id: int
    site: str | None
    label: Label
    language: str | None
    reviewed: bool


@dataclass(slots=True)
class Example:
    article: Article
    label: Label
    story_id: int
    label_source: str = "list"  # or "review", or "import"
    article_id: int = 0


def listed_labels(db: Database) -> dict[str, str]:
    """The label of each listed site that has articles."""
    query = select(sites.c.name, sites.c.label).where(sites.c.label.is_not(None), sites.c.articles > 0)
    with db.read() as connection:
        return dict(connection.execute(query).all())


def label_counts(db: Database) -> LabelCounts:
    """Reads only the index on sites."""
    site, review, imported = articles.c.site, articles.c.review, articles.c.import_label
    by_site = select(site, func.count(), func.count(review), func.count(imported)).group_by(site)
    labels = listed_labels(db)
    found: LabelCounts = {"listed": labels, "counts": {}, "reviews": 0}
    with db.read() as connection:
        for name, count, reviews, imports in connection.execute(by_site).all():
            if name in labels:
                found["counts"][f"{name} {labels[name]}"] = count
            elif imports:
                fake = connection.execute(
                    select(func.count()).where(site == name, imported == "fake")
                ).scalar_one()
                found["counts"] |= {f"{name} fake": fake, f"{name} reputable": imports - fake}
            if reviews:
                for row in connection.execute(
                    select(articles.c.id, review).where(site == name, review.is_not(None))
                ):
                    found["reviews"] += crc32(f"{row.id} {row.review}".encode())
    return found


def last_article_id(db: Database) -> int:
    with db.read() as connection:
        return connection.scalar(select(func.max(articles.c.id))) or 0


def opted_out_count(db: Database, up_to_id: int) -> int:
    with db.read() as connection:
        query = select(func.count()).where(articles.c.id <= up_to_id, articles.c.opted_out)
        return connection.execute(query).scalar_one()


def labelled_rows(db: Database, with_opted_out: bool = False) -> Iterator[LabelledRow]:
    """Every labelled article, newest first."""
    query = (
        select(*_scored["id", "site", "label", "language"], _scored.label_source == "review")
        .where(_scored.label.is_not(None), true() if with_opted_out else ~_scored.opted_out)
        .order_by(func.coalesce(_scored.published_at, _scored.fetched_at).desc(), _scored.id)
    )
    with db.read() as connection:
        yield from map(LabelledRow._make, chain.from_iterable(connection.execute(query).partitions(CHUNK)))


def examples(db: Database, ids: Sequence[int]) -> Iterator[Example]:
    """Those articles, but for stories that both labels carry. A person's review always counts."""
    wanted = (_scored.site, _scored.language, _scored.published_at, _scored.label, _scored.label_source)
    query = (
        select(texts.c.title, texts.c.text, vectors.c.vector, _scored.id, _scored.story_id, *wanted)
        .join_from(scored_articles, texts, texts.c.article_id == _scored.id)
        .outerjoin(vectors, vectors.c.article_id == _scored.id)
    )
    shared = (
        select(_scored.story_id).group_by(_scored.story_id).having(func.count(_scored.label.distinct()) > 1)
    )
    with db.read() as connection:
        for some in batched(ids, CHUNK):
            chosen = _scored.id.in_(some)
            stories = select(articles.c.story_id).where(articles.c.id.in_(some))
            on_both_sides = set(connection.scalars(shared.where(_scored.story_id.in_(stories))))
            for row in connection.execute(query.where(chosen).order_by(_scored.id)):
                if row.label and (row.label_source == "review" or row.story_id not in on_both_sides):
                    article = Article(
                        row.title,
                        row.text,
                        site=row.site,
                        language=row.language,
                        published_at=row.published_at,
                        vector=row.vector,
                    )
                    yield Example(article, row.label, row.story_id, row.label_source, row.id)
