"""Reviews of items that could not be fetched. One passes to its article, should that be stored later."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from corpus.crawl_state.links import link_key
from corpus.db.connection import upsert
from corpus.db.schema import articles, url_reviews
from corpus.records import Label
from corpus.utils.dates import now


class UrlReview(NamedTuple):
    review: Label | None = None
    reviewed_at: datetime | None = None


def url_review(connection: Connection, url: str) -> UrlReview:
    query = select(*url_reviews.c["review", "reviewed_at"]).filter_by(key=link_key(url))
    return UrlReview(*connection.execute(query).first() or ())


def set_url_review(connection: Connection, url: str, label: Label | None) -> None:
    if label:
        row = {"key": link_key(url), "url": url, "review": label, "reviewed_at": now()}
        connection.execute(upsert(connection, url_reviews, "review", "reviewed_at"), row)
    else:
        connection.execute(delete(url_reviews).filter_by(key=link_key(url)))


def pass_to_articles(connection: Connection, article_ids: Mapping[str, int]) -> list[int]:
    """Move these URLs' reviews to their articles, unless those have their own. Gives the stories changed."""
    if not connection.scalar(select(url_reviews.c.key).limit(1)):  # as in nearly every corpus
        return []
    ids = {link_key(url): article_id for url, article_id in article_ids.items()}
    moved = connection.execute(delete(url_reviews).where(url_reviews.c.key.in_(ids)).returning(url_reviews))
    unreviewed = update(articles).where(articles.c.review.is_(None)).returning(articles.c.story_id)
    changes = [
        unreviewed.filter_by(id=ids[row.key]).values(review=row.review, reviewed_at=row.reviewed_at)
        for row in moved.all()
    ]
    return [story_id for change in changes for story_id in connection.scalars(change)]
