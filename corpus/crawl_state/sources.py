"""Where each site's articles were found, and what is needed to ask whether that has changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select

from corpus.crawl_state.tables import sources

_OF_SITE = sources.c.site == bindparam("name")
_SELECT = (
    select(*(column for column in sources.c if column.name != "site"))
    .where(_OF_SITE)
    .order_by(sources.c.rank)
)
_DELETE = delete(sources).where(_OF_SITE)
_INSERT = insert(sources)


@dataclass
class KnownSource:
    url: str
    kind: str
    parent: str | None = None
    rank: int = 0
    newest_at: datetime | None = None
    etag: str | None = None
    last_modified: str | None = None
    modified_at: datetime | None = None
    read_at: datetime | None = None
    times_unchanged: int = 0
    backlog_days: int | None = None


def load_sources(connection: Connection, site: str) -> list[KnownSource]:
    return [KnownSource(**row._asdict()) for row in connection.execute(_SELECT, {"name": site})]


def save_sources(connection: Connection, site: str, known: Iterable[KnownSource]) -> None:
    connection.execute(_DELETE, {"name": site})
    if rows := [{"site": site} | vars(source) for source in known]:
        connection.execute(_INSERT, rows)
