"""What came of each URL: an article, or a rejection that may be tried again."""

from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from corpus.database import upsert
from corpus.fingerprints import hash64
from corpus.records import Rejection
from corpus.schema import articles, links, now
from corpus.urls import url_key

# The waits after each failed attempt. The first is none, since most outages are over by the next run.
RETRY_WAITS = (timedelta(0), timedelta(0), timedelta(hours=6), timedelta(days=1), timedelta(days=4))

_LINK = select(links.c.attempts).where(links.c.key == bindparam("key"))
_ARTICLE = (
    select(articles.c.id, articles.c.story_id)
    .join(links, links.c.article_id == articles.c.id)
    .where(links.c.key == bindparam("key"))
)


class KnownArticle(NamedTuple):
    id: int
    story_id: int


@lru_cache(maxsize=1024)
def link_key(url: str) -> int:
    return hash64(url_key(url).encode())


def article_at(connection: Connection, url: str) -> KnownArticle | None:
    """The stored article that this URL, in any spelling, gave."""
    row = connection.execute(_ARTICLE, {"key": link_key(url)}).first()
    return KnownArticle(*row) if row else None


def add_alias(connection: Connection, url: str, site: str, article_id: int) -> None:
    """Note an article's own URL, so that it is not fetched when a feed names it."""
    row = {"key": link_key(url), "url": url, "site": site, "article_id": article_id, "tried_at": now()}
    connection.execute(upsert(connection, links, "article_id", "due_at", "rejection"), row)


def mark_stored(connection: Connection, url: str, site: str, article_id: int, repeated: bool) -> None:
    rejection = Rejection.DUPLICATE if repeated else None
    _record_attempt(connection, url, site, article_id=article_id, rejection=rejection, due_at=None)


def mark_rejected(connection: Connection, url: str, site: str, rejection: Rejection) -> None:
    if article_at(connection, url):  # a later look at a stored article failed, and its text stands
        _record_attempt(connection, url, site, due_at=None)
        return
    attempts = connection.scalar(_LINK, {"key": link_key(url)}) or 0
    due_at = now() + RETRY_WAITS[attempts] if rejection.may_pass and attempts < len(RETRY_WAITS) else None
    _record_attempt(connection, url, site, rejection=rejection, due_at=due_at)


def _record_attempt(connection: Connection, url: str, site: str, **outcome: object) -> None:
    key = link_key(url)
    changes = outcome | {"attempts": (connection.scalar(_LINK, {"key": key}) or 0) + 1, "tried_at": now()}
    connection.execute(upsert(connection, links, *changes), {"key": key, "url": url, "site": site} | changes)
