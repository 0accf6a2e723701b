"""The links that wait to be fetched, site by site."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from corpus.crawl_state.links import REFETCHES, link_key
from corpus.crawl_state.tables import links
from corpus.db.schema import articles
from corpus.records import DiscoveredLink
from corpus.utils.batches import batches
from corpus.utils.dates import now

REFETCH_WINDOW = timedelta(days=7)  # later changes are seldom more than a new template
CHUNK = 2000  # keys in one statement

_KNOWN = (
    select(links, func.coalesce(articles.c.published_at, articles.c.fetched_at).label("appeared_at"))
    .outerjoin(articles, articles.c.id == links.c.article_id)
    .where(links.c.key.in_(bindparam("keys", expanding=True)))
)
_INSERT = insert(links)
_UPDATE = update(links).where(links.c.key == bindparam("known"))
_WAITING = (links.c.site == bindparam("name")) & links.c.due_at.is_not(None)
_DUE = (
    select(links.c.url, links.c.listed_at, links.c.attempts)
    .where(_WAITING, links.c.due_at <= bindparam("now"))
    # Retries go last, so that a few failing pages cannot keep a site's news out.
    .order_by(links.c.rejection.is_not(None), links.c.priority.desc())
    .limit(bindparam("limit"))
)
_EXPIRE = delete(links).where(_WAITING, links.c.attempts == 0, links.c.due_at < bindparam("horizon"))


class Due(NamedTuple):
    url: str
    listed_at: datetime | None
    attempts: int


def enqueue(
    connection: Connection, site: str, found: Sequence[DiscoveredLink], limit: int | None = None
) -> int:
    """Queue the links that are new, up to `limit`, and those that changed. Returns how many are new."""
    unseen = {link_key(each.url): each for each in reversed(found)}
    keys, moment = list(unseen), now()
    for some in batches(keys, CHUNK):
        for known in connection.execute(_KNOWN, {"keys": some}).all():
            if changes := _changes(known, unseen.pop(known.key), site, moment):
                connection.execute(_UPDATE, {"known": known.key} | changes)
    newest = sorted(unseen.items(), key=lambda item: -item[1].priority)[:limit]
    if rows := [{"key": key, "site": site, "due_at": moment} | each._asdict() for key, each in newest]:
        connection.execute(_INSERT, rows)
    return len(rows)


def due_links(connection: Connection, site: str, limit: int) -> list[Due]:
    return [Due(*row) for row in connection.execute(_DUE, {"name": site, "now": now(), "limit": limit})]


def reassign_link(connection: Connection, url: str, site: str) -> None:
    """Give a waiting link to the site that now covers it."""
    connection.execute(_UPDATE, {"known": link_key(url), "site": site})


def retry_now(connection: Connection, site: str) -> None:
    """End the wait of a site's links that are to be tried again."""
    connection.execute(
        update(links).where(_WAITING, links.c.due_at > now()).values(due_at=now()), {"name": site}
    )


def expire(connection: Connection, site: str, horizon: datetime) -> None:
    """Drop links that have waited since before the horizon, as a site that outruns its cap leaves them."""
    connection.execute(_EXPIRE, {"name": site, "horizon": horizon})


def count_stored_or_queued(connection: Connection, site: str, enough: int) -> int:
    """How many of a site's articles are stored or waiting, counted no further than `enough`."""
    stored = select(articles.c.id).where(articles.c.site == site).limit(enough)
    waiting = select(links.c.key).where(_WAITING, links.c.article_id.is_(None)).limit(enough)
    counts = (select(func.count()).select_from(query.subquery()) for query in (stored, waiting))
    return min(enough, sum(connection.execute(count, {"name": site}).scalar_one() for count in counts))


def _changes(known: Any, found: DiscoveredLink, site: str, moment: datetime) -> dict[str, Any]:
    if known.article_id is None and known.site != site:  # an edit of the list gave the URL to another site
        return found._asdict() | {"site": site, "due_at": moment, "attempts": 0, "rejection": None}
    if not found.modified_at or found.modified_at <= (known.modified_at or known.tried_at or moment):
        if found.listed_at and not known.listed_at and known.attempts == 0:
            return {"listed_at": found.listed_at}
        return {}
    changes = {"modified_at": found.modified_at}
    # What was rejected may have been a stub, or listed before it was published.
    appeared_at = known.appeared_at if known.article_id else known.listed_at or known.tried_at
    if appeared_at and appeared_at > moment - REFETCH_WINDOW and known.attempts <= REFETCHES:
        return changes | {"due_at": moment, "site": site, "priority": found.priority}
    return changes if known.attempts == 0 else {}
