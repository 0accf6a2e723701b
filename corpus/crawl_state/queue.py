"""The links that wait to be fetched, site by site."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import batched
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from corpus.crawl_state.links import ANNOUNCED_LATELY, REFETCHES, link_key
from corpus.crawl_state.tables import links
from corpus.db.schema import articles
from corpus.records import DiscoveredLink
from corpus.rejections import Rejection
from corpus.utils.dates import now

REFETCH_WINDOW = timedelta(days=7)  # later changes are seldom more than a new template
CHUNK = 2000  # keys in one statement
MOST_NEWS = 50_000  # in one visit, which bounds its memory
SEEN_PRECISION = timedelta(days=7)

_KNOWN = (
    select(*(column for column in links.c if column.name != "announcement"))
    .add_columns(func.coalesce(func.length(links.c.announcement), 0).label("announced_length"))
    .add_columns(func.coalesce(articles.c.published_at, articles.c.fetched_at).label("appeared_at"))
    .outerjoin(articles, articles.c.id == links.c.article_id)
    .where(links.c.key.in_(bindparam("keys", expanding=True)))
)
_INSERT = insert(links)
_UPDATE = update(links).where(links.c.key == bindparam("known"))
_WAITING = (links.c.site == bindparam("name")) & links.c.due_at.is_not(None)
_DUE_COLUMNS = select(
    *links.c["url", "listed_at", "attempts", "priority", "due_at", "rejection"],
    links.c.announcement.is_not(None),
)
_ANNOUNCEMENT = select(links.c.announcement).where(links.c.key == bindparam("key"))
_IS_NEWS = (links.c.priority >= bindparam("news_from")) & (
    links.c.rejection.is_(None) | (links.c.priority > bindparam("lately"))
)
_DUE = _DUE_COLUMNS.where(_WAITING, links.c.due_at <= bindparam("now"))
_DUE_NEWS = _DUE.where(_IS_NEWS).order_by(links.c.priority.desc()).limit(MOST_NEWS)
_DUE_BACKLOG = (
    _DUE.where(~_IS_NEWS)
    .order_by(links.c.rejection.is_not(None), links.c.priority.desc())
    .limit(bindparam("limit"))
)
_EXPIRE = delete(links).where(_WAITING, links.c.attempts == 0, links.c.due_at < bindparam("horizon"))


class Due(NamedTuple):
    url: str
    listed_at: datetime | None
    attempts: int
    priority: int
    due_at: datetime | None  # for an untried link, when it was queued
    rejection: str | None
    is_announced: bool = False


def enqueue(
    connection: Connection,
    site: str,
    found: Sequence[DiscoveredLink],
    limit: int | None = None,
    announcements: Mapping[str, str] | None = None,
) -> list[int]:
    """Queue the links that are new, up to `limit`, and those that changed. Returns the new ones' keys.

    `announcements` holds what the sources say about each URL, which is kept until it has been fetched.
    """
    said = announcements or {}
    unseen = {link_key(each.url): each for each in reversed(found)}
    keys, moment = list(unseen), now()
    for some in batched(keys, CHUNK):
        for known in connection.execute(_KNOWN, {"keys": some}).all():
            link = unseen.pop(known.key)
            changes = _changes(known, link, site, moment) | _sighting(known, moment)
            # A feed says more than a sitemap, and a changed entry replaces its earlier text.
            is_better = "modified_at" in changes or len(said.get(link.url, "")) > known.announced_length
            if is_better and link.url in said and (known.due_at or changes.get("due_at")):
                changes["announcement"] = said[link.url]
            if changes:
                connection.execute(_UPDATE, {"known": known.key} | changes)
    newest = sorted(unseen.items(), key=lambda item: -item[1].priority)[:limit]
    if rows := [
        {"key": key, "site": site, "due_at": moment, "announcement": said.get(each.url)} | each._asdict()
        for key, each in newest
    ]:
        connection.execute(_INSERT, rows)
    return [key for key, _ in newest]


def due_links(connection: Connection, site: str, followed_since: datetime | None, backlog: int) -> list[Due]:
    """All of the news, and up to `backlog` other links."""
    values = {"name": site, "now": now(), "lately": int((now() - ANNOUNCED_LATELY).timestamp())}
    values["news_from"] = int(followed_since.timestamp()) if followed_since else 2**62
    due = [
        *connection.execute(_DUE_NEWS, values),
        *connection.execute(_DUE_BACKLOG, values | {"limit": backlog}),
    ]
    # Retries go last, so that a few failing pages cannot keep a site's news out.
    return sorted(map(Due._make, due), key=lambda link: bool(link.rejection))


def announcement_of(connection: Connection, url: str) -> str | None:
    """It is read link by link, since a site's waiting texts may be many."""
    announcement: str | None = connection.scalar(_ANNOUNCEMENT, {"key": link_key(url)})
    return announcement


def longest_rejected(connection: Connection, site: str, served_at: datetime | None) -> list[Due]:
    """One of the links that failed since the site last served an article, to see whether it has recovered."""
    query = _DUE_COLUMNS.where(_rejected_since(site, served_at)).order_by(links.c.tried_at).limit(1)
    return list(map(Due._make, connection.execute(query)))


def reassign_link(connection: Connection, url: str, site: str) -> None:
    """Give a waiting link to the site that now covers it."""
    connection.execute(_UPDATE, {"known": link_key(url), "site": site})


def retry_lost(connection: Connection, site: str) -> None:
    """Make due every link behind which there may be an article, even one that was given up."""
    lost = _rejected(site, [each for each in Rejection if each.may_hide_article])
    connection.execute(update(links).where(lost).values(due_at=now()))


def retry_outage(connection: Connection, site: str, served_at: datetime | None, until: datetime) -> int:
    """Make due what was rejected while the site served no article at all. Returns how many links that is."""
    outage = update(links).where(_rejected_since(site, served_at), links.c.tried_at < until)
    return connection.execute(outage.values(due_at=now())).rowcount


def refetch(connection: Connection, article_id: int) -> None:
    if url := connection.scalar(select(articles.c.url).filter_by(id=article_id)):
        connection.execute(
            _UPDATE, {"known": link_key(url), "due_at": now(), "priority": int(now().timestamp())}
        )


def expire(connection: Connection, site: str, horizon: datetime) -> int:
    """Drop links that have waited since before the horizon. Returns how many."""
    return connection.execute(_EXPIRE, {"name": site, "horizon": horizon}).rowcount


def count_stored_or_queued(connection: Connection, site: str, enough: int) -> int:
    """How many of a site's articles are stored or waiting, counted no further than `enough`."""
    stored = select(articles.c.id).where(articles.c.site == site).limit(enough)
    waiting = select(links.c.key).where(_WAITING, links.c.article_id.is_(None)).limit(enough)
    counts = (select(func.count()).select_from(query.subquery()) for query in (stored, waiting))
    return min(enough, sum(connection.execute(count, {"name": site}).scalar_one() for count in counts))


def _rejected(site: str, reasons: list[Rejection]) -> ColumnElement[bool]:
    return (links.c.site == site) & links.c.rejection.in_(reasons) & links.c.article_id.is_(None)


def _rejected_since(site: str, moment: datetime | None) -> ColumnElement[bool]:
    rejected = _rejected(site, [each for each in Rejection if each.is_temporary or each.is_doubtful])
    return rejected & (links.c.tried_at > moment) if moment else rejected


def _sighting(known: Any, moment: datetime) -> dict[str, Any]:
    """A link without an article is pruned only once no source lists it, or it would be fetched again."""
    last = known.seen_at or known.tried_at
    return {"seen_at": moment} if not known.appeared_at and last and last < moment - SEEN_PRECISION else {}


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
