"""Deletes what the crawl no longer needs to remember."""

from array import array
from datetime import datetime, timedelta
from itertools import batched

from sqlalchemy import ColumnElement, and_, delete, exists, select

from corpus.crawl_state.tables import links, site_samples, sources
from corpus.db.connection import Database
from corpus.db.schema import articles, sites
from corpus.utils.dates import now

REJECTIONS_KEPT_DAYS = 90  # or the backlog's days
FORGOTTEN_KEPT = timedelta(days=365)
KEYS_AT_ONCE = 2000  # other writers wait for one batch at most


def prune(db: Database, backlog_days: int) -> None:
    """Drop the links without an article that no source has listed for long, and unlisted sites' sources."""
    kept = timedelta(days=max(REJECTIONS_KEPT_DAYS, backlog_days))
    unstored = links.c.article_id.is_(None) & _idle_since(now() - kept)
    is_forgotten = ~exists().where(articles.c.id == links.c.article_id)
    is_stale = unstored | (_idle_since(now() - max(kept, FORGOTTEN_KEPT)) & is_forgotten)
    with db.read() as connection:
        stale = select(links.c.key).where(is_stale).execution_options(yield_per=KEYS_AT_ONCE)
        keys = array("q", connection.scalars(stale))
    for some in batched(keys, KEYS_AT_ONCE):
        with db.write() as connection:
            connection.execute(delete(links).where(links.c.key.in_(some), is_stale))
    with db.write() as connection:
        for table in (sources, site_samples):
            connection.execute(delete(table).where(~exists().where(sites.c.name == table.c.site)))


def _idle_since(moment: datetime) -> ColumnElement[bool]:
    times = links.c["seen_at", "tried_at", "due_at"]
    return and_(*(column.is_(None) | (column < moment) for column in times))
