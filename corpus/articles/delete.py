"""Deletes articles, and with them their revisions, their stories and their words in the full-text index."""

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from itertools import batched

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, false, func, select, update

from corpus.articles.fingerprints import lookup_keys
from corpus.blacklist.sites import site_name
from corpus.crawl_state.links import link_key
from corpus.crawl_state.tables import links
from corpus.db.connection import Database
from corpus.db.schema import articles, identifiers, sites, stories, story_keys
from corpus.errors import NewssiftError
from corpus.history.tables import history_links
from corpus.sites import evidence
from corpus.sites.ties import refresh_ties
from corpus.utils.progress import Progress

BATCH_ROWS = 500  # a crawl waits for one batch at most
MERGED_PAGES = 2000  # of the full-text index in one transaction: 8 MB


@dataclass(frozen=True)
class Selection:
    """The articles that meet all of these."""

    origin: str | None = None
    sites: tuple[str, ...] | None = None  # any of them
    before: datetime | None = None  # published then or, without a date, stored then

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions = []
        if self.origin is not None:
            conditions.append(articles.c.origin == self.origin)
        if self.sites is not None:
            conditions.append(articles.c.site.in_(map(site_name, self.sites)))
        if self.before is not None:
            conditions.append(func.coalesce(articles.c.published_at, articles.c.fetched_at) < self.before)
        if not conditions:
            raise NewssiftError("Say what to forget: an origin, a site or an age.")
        return conditions

    def queued_urls(self) -> ColumnElement[bool]:
        """A whole file's that wait to be fetched, or its articles would come back."""
        if self.origin is None or self != Selection(self.origin):
            return false()
        return history_links.c.origin == self.origin


def count_selected(db: Database, selection: Selection) -> tuple[int, int, int]:
    """How many articles would go, how many of those a person has reviewed, and how many queued URLs."""
    counts = select(func.count(), func.count(articles.c.review)).where(*selection.conditions())
    with db.read() as connection:
        selected, reviewed = connection.execute(counts).one()
        queued = select(func.count()).select_from(history_links).where(selection.queued_urls())
        return selected, reviewed, connection.execute(queued).scalar_one()


def require_origin(db: Database, origin: str) -> None:
    """A mistyped origin must not pass for one that is forgotten already."""
    with db.read() as connection:
        known = sorted(connection.scalars(select(articles.c.origin).distinct()))
    if origin not in known:
        nearest = get_close_matches(origin, known, n=20, cutoff=0)
        raise NewssiftError(
            f"No article has the origin {origin!r}. There are: {', '.join(nearest) or 'none'}."
        )


def forget_selected(db: Database, selection: Selection, progress: Progress | None = None) -> int:
    forgotten = 0
    # The ids come from one snapshot, so that what a crawl stores meanwhile is left alone.
    chosen = select(articles.c.id).where(*selection.conditions()).order_by(articles.c.id)
    with db.write() as connection:
        _overwrite_deleted(connection)
        connection.execute(delete(history_links).where(selection.queued_urls()))
    with db.read() as connection:
        ids = array("q", connection.scalars(chosen.execution_options(yield_per=BATCH_ROWS)))
    for batch in batched(ids, BATCH_ROWS):
        with db.write() as connection:
            _overwrite_deleted(connection)
            forgotten += _delete(connection, batch)
        if progress:
            progress(forgotten, len(ids))
    if forgotten and db.is_sqlite:
        _purge_index(db)
    return forgotten


def _delete(connection: Connection, ids: Sequence[int]) -> int:
    # Texts, revisions and linked hosts follow by cascade.
    gone = connection.execute(delete(articles).where(articles.c.id.in_(ids)).returning(articles)).all()
    # A crawled link stays, so that the article is not crawled again. What was read or imported leaves no URL.
    noted = [
        {"noted": link_key(row.url), "gone": row.id} for row in gone if row.url and row.origin != "crawl"
    ]
    if noted:
        own = (links.c.key == bindparam("noted")) & (links.c.article_id == bindparam("gone"))
        connection.execute(delete(links).where(own, links.c.attempts == 0), noted)
    if checked := [row.id for row in gone if row.origin == "check"]:
        connection.execute(delete(links).where(links.c.article_id.in_(checked)))
    removed = Counter(row.site for row in gone if row.site)
    evidence.add_articles(connection, {site: -count for site, count in removed.items()})
    connection.execute(update(sites).where(sites.c.name.in_(removed)).values(sampled_at=None))
    with_articles = select(sites.c.name).where(sites.c.articles > 0)
    connection.execute(
        delete(identifiers).where(identifiers.c.site.in_(removed), identifiers.c.site.not_in(with_articles))
    )
    evidence.refresh(connection, removed, {row.story_id for row in gone})
    refresh_ties(connection)
    orphaned = stories.c.id.in_({row.story_id for row in gone}) & ~exists().where(
        articles.c.story_id == stories.c.id
    )
    keys = [
        {"band": key, "story": story.id}
        for story in connection.execute(delete(stories).where(orphaned).returning(stories)).all()
        for key in lookup_keys(story.signature)
    ]
    if keys:
        own = (story_keys.c.key == bindparam("band")) & (story_keys.c.story_id == bindparam("story"))
        connection.execute(delete(story_keys).where(own), keys)
    return len(gone)


def _overwrite_deleted(connection: Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")


def _purge_index(db: Database) -> None:
    """FTS5 only marks words as deleted, until it merges its segments. This merges them all, in steps."""
    pages, merged = -MERGED_PAGES, True  # a negative number starts a merge of all segments
    while merged:
        with db.write() as connection:
            _overwrite_deleted(connection)
            before = connection.execute(select(func.total_changes())).scalar_one()
            connection.exec_driver_sql(
                "INSERT INTO text_index(text_index, rank) VALUES ('merge', ?)", (pages,)
            )
            merged = connection.execute(select(func.total_changes())).scalar_one() - before >= 2
        pages = MERGED_PAGES
    with db.engine.connect() as connection:
        # The write-ahead log holds old pages too. If others are reading it, it goes when the last one closes.
        connection.exec_driver_sql("PRAGMA busy_timeout = 1000")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
        connection.invalidate()
