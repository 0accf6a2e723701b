"""What came of each URL: an article, or a rejection that may be tried again."""

from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select, update

from corpus.articles.fingerprints import hash64
from corpus.crawl_state.tables import links
from corpus.db.connection import upsert
from corpus.db.direct import run
from corpus.db.schema import articles
from corpus.rejections import Rejection
from corpus.utils.dates import now
from corpus.utils.urls import url_key

# The waits after each failed attempt. The first is none, since most outages are over by the next run.
RETRY_WAITS = (timedelta(0), timedelta(0), timedelta(hours=6), timedelta(days=1), timedelta(days=4))
# A doubtful rejection gets fewer, and only if the link was announced lately.
SECOND_LOOK_WAITS = (timedelta(0), timedelta(days=1))
ANNOUNCED_LATELY = timedelta(days=7)
# A changed article is fetched again only so often, since some sitemaps say that everything changed just now.
REFETCHES = 3

_LINK = select(links.c.attempts, links.c.article_id, links.c.priority).where(links.c.key == bindparam("key"))
_COUNT_ATTEMPT = (
    update(links)
    .where(links.c.key == bindparam("tried"))
    .values(attempts=links.c.attempts + 1)
    .returning(links.c.key)
)
_ARTICLE = (
    select(articles.c.id, articles.c.story_id)
    .join(links, links.c.article_id == articles.c.id)
    .where(links.c.key == bindparam("key"))
)


class KnownArticle(NamedTuple):
    id: int
    story_id: int


class _Link(NamedTuple):
    attempts: int = 0
    article_id: int | None = None
    priority: int | None = None

    @property
    def is_lately_announced(self) -> bool:
        return bool(self.priority and self.priority > (now() - ANNOUNCED_LATELY).timestamp())


@lru_cache(maxsize=1024)
def link_key(url: str) -> int:
    return hash64(url_key(url).encode())


def article_at(connection: Connection, url: str) -> KnownArticle | None:
    """The stored article that this URL, in any spelling, gave."""
    rows = run(connection, _ARTICLE, {"key": link_key(url)})
    return KnownArticle(*rows[0]) if rows else None


def forgotten_at(connection: Connection, url: str) -> int | None:
    """The id of the article that this URL gave, if it has since been forgotten."""
    link = _link(connection, url)
    return link.article_id if link.article_id and not article_at(connection, url) else None


def site_has_story(connection: Connection, site: str, story_id: int) -> bool:
    return site in connection.scalars(select(articles.c.site).filter_by(story_id=story_id)).all()


def withdraw_alias(connection: Connection, url: str, article_id: int) -> str | None:
    """If an article has only claimed this URL, free it, and return the URL at which the article was found."""
    if _link(connection, url).attempts:
        return None
    fetched = select(links.c.url).filter_by(article_id=article_id, rejection=None).where(links.c.attempts > 0)
    found_at: str | None = connection.scalar(fetched.limit(1))
    if found_at:
        connection.execute(update(links).filter_by(key=link_key(url)).values(article_id=None))
    return found_at


def add_alias(connection: Connection, url: str, site: str, article_id: int) -> None:
    """Note an article's own URL, so that it is not fetched when a feed names it."""
    row = {"key": link_key(url), "url": url, "site": site, "article_id": article_id, "tried_at": now()}
    run(connection, upsert(connection, links, "article_id", "due_at", "rejection", "announcement"), row)


def mark_stored(connection: Connection, url: str, site: str, article_id: int, repeated: bool) -> None:
    if repeated and not (link := _link(connection, url)).article_id and link.is_lately_announced:
        mark_rejected(connection, url, site, Rejection.DUPLICATE)  # a notice may stand in for every article
        return
    rejection = Rejection.DUPLICATE if repeated else None
    _record_attempt(connection, url, site, article_id=article_id, rejection=rejection, due_at=None)


def mark_rejected(connection: Connection, url: str, site: str, rejection: Rejection) -> None:
    link = _link(connection, url)
    attempts = link.attempts
    if known := article_at(connection, url):  # a later look at a stored article failed, and its text stands
        if rejection is Rejection.NOINDEX:
            connection.execute(update(articles).filter_by(id=known.id).values(opted_out=True))
        due_at = now() if rejection.is_temporary and attempts < REFETCHES else None
        _record_attempt(connection, url, site, due_at=due_at)
        return
    is_doubted = rejection.is_doubtful and link.is_lately_announced
    waits = RETRY_WAITS if rejection.is_temporary else SECOND_LOOK_WAITS if is_doubted else ()
    due_at = now() + waits[attempts] if attempts < len(waits) else None
    _record_attempt(connection, url, site, rejection=rejection, due_at=due_at)


def _link(connection: Connection, url: str) -> _Link:
    return _Link(*next(iter(run(connection, _LINK, {"key": link_key(url)})), ()))


def _record_attempt(connection: Connection, url: str, site: str, **outcome: object) -> None:
    key, changes = link_key(url), outcome | {"tried_at": now()}
    if not outcome["due_at"]:
        changes["announcement"] = None
    if not run(connection, _COUNT_ATTEMPT, {"tried": key} | changes):
        connection.execute(insert(links), {"key": key, "url": url, "site": site, "attempts": 1} | changes)
