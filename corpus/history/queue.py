"""The past articles and imported URLs that wait to be fetched, from their site or from the archive."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, func, select, tuple_, update

from corpus.crawl_state.links import link_key
from corpus.crawl_state.tables import links
from corpus.db.connection import Database, upsert
from corpus.db.schema import articles
from corpus.db.views import scored_articles
from corpus.history.period import Period
from corpus.history.tables import history_links
from corpus.records import Label
from corpus.rejections import Rejection
from corpus.sites import evidence
from corpus.utils.urls import host_of

ROWS_AT_ONCE = 1000
NOT_TRIED = "not tried"  # in place of a rejection
# The site still has these pages, and does not want them read. So they are not taken from the archive.
WITHHELD = (Rejection.ROBOTS, Rejection.PAYWALL, Rejection.NOINDEX, Rejection.DROPPED)
_TEMPORARY = [each for each in Rejection if each.is_temporary]

_row = history_links.c
_IS_STORED = exists().where(links.c.key == _row.key, links.c.article_id.is_not(None))


@dataclass(slots=True)
class PastLink:
    """A row of `history_links`."""

    url: str
    earliest: datetime | None
    latest: datetime
    origin: str | None = None
    label: Label | None = None
    attempts: int = 0
    rejection: str | None = None
    captured_at: datetime | None = None
    captured_url: str | None = None
    archive_rejection: str | None = None
    scheme_given: bool = True

    @property
    def published_at(self) -> datetime | None:
        return self.latest if self.earliest == self.latest else None

    def absorb(self, other: PastLink) -> None:
        """Take in what another list says of the same URL."""
        if other.published_at and not self.published_at:
            self.earliest = self.latest = other.latest
        elif not self.published_at and not (self.earliest and other.latest < self.earliest):
            self.latest = min(self.latest, other.latest)
        if other.captured_at and other.captured_at != self.captured_at:
            self.captured_at, self.captured_url = other.captured_at, other.captured_url
            self.archive_rejection = None


_FIELDS = [field.name for field in fields(PastLink)]


class Queue:
    """One scope's links within a period, or without a period those that were imported for one host."""

    def __init__(self, db: Database, scope: str, period: Period | None) -> None:
        self._db, self.scope, self.period = db, scope, period
        self._own = (_row.imported == (period is None)) & (_row.scope == scope)
        self._waiting = self._own & ~_IS_STORED
        if period:
            self._waiting &= (_row.latest >= period.since) & (
                _row.earliest.is_(None) | (_row.earliest < period.until)
            )

    def add(self, found: Iterable[PastLink], only_if_known: Iterable[PastLink] = ()) -> None:
        """Links from outside the period are not queued, but correct the dates of those that are."""
        entries = [*((link, True) for link in found), *((link, False) for link in only_if_known)]
        for some in batched(entries, ROWS_AT_ONCE):
            keys = [link_key(link.url) for link, _ in some]
            with self._db.write() as connection:
                known = select(*_row[*_FIELDS]).where(self._own, _row.key.in_(keys))
                merged = {link_key(row.url): PastLink(*row) for row in connection.execute(known)}
                for key, (link, may_be_new) in zip(keys, some, strict=True):
                    if key in merged:
                        merged[key].absorb(link)
                    elif may_be_new and self.period and self.period.overlaps(link.earliest, link.latest):
                        merged[key] = link
                _save(connection, [(self.scope, link) for link in merged.values()])

    def save(self, link: PastLink) -> None:
        with self._db.write() as connection:
            _save(connection, [(self.scope, link)])

    def unstored(self) -> Iterator[PastLink]:
        return self._pages(self._waiting, _row.latest)

    def due_at_site(self, most_attempts: int | None = None) -> Iterator[PastLink]:
        """Retries go last, so that a few failing pages cannot keep the others out."""
        retried = self._waiting & _row.rejection.in_(_TEMPORARY)
        if most_attempts:
            retried &= _row.attempts < most_attempts
        return self._new_first(self._waiting & _row.rejection.is_(None), retried, _row.latest)

    def due_at_archive(self, captured: bool = True) -> Iterator[PastLink]:
        """In the order of capture. Or those of which no capture is known."""
        wanted = self._waiting & (_row.rejection.is_(None) | _row.rejection.not_in(WITHHELD))
        wanted &= _row.captured_at.is_not(None) if captured else _row.captured_at.is_(None)
        return self._new_first(
            wanted & _row.archive_rejection.is_(None),
            wanted & (_row.archive_rejection == Rejection.SERVER_ERROR),
            _row.captured_at if captured else _row.latest,
        )

    def first_parked_capture(self, since: datetime) -> datetime | None:
        parked = (_row.archive_rejection == Rejection.PARKED) & (_row.captured_at >= since)
        with self._db.read() as connection:
            first: datetime | None = connection.scalar(
                select(func.min(_row.captured_at)).where(self._own, parked)
            )
        return first

    def drop_stored(self) -> None:
        with self._db.write() as connection:
            _drop_stored(connection, self._own)

    def _new_first(
        self, new: ColumnElement[bool], retried: ColumnElement[bool], order: Any
    ) -> Iterator[PastLink]:
        with self._db.read() as connection:  # now, since what fails in this pass waits for the next
            earlier = set(connection.scalars(select(_row.key).where(retried)))
        yield from self._pages(new, order)
        yield from (link for link in self._pages(retried, order) if link_key(link.url) in earlier)

    def _pages(self, condition: ColumnElement[bool], order: Any) -> Iterator[PastLink]:
        """No transaction stays open while they are fetched."""
        first = query = select(*_row[*_FIELDS]).where(condition).order_by(order, _row.key).limit(ROWS_AT_ONCE)
        while True:
            with self._db.read() as connection:
                rows = connection.execute(query).all()
            yield from (PastLink(*row) for row in rows)
            if len(rows) < ROWS_AT_ONCE:
                return
            query = first.where(
                tuple_(order, _row.key) > (getattr(rows[-1], order.name), link_key(rows[-1].url))
            )


def queue_imported(connection: Connection, imported: Sequence[PastLink]) -> tuple[int, int]:
    """Returns how many of them are stored already, and how many of those were relabelled."""
    keys = [link_key(link.url) for link in imported]
    is_forgotten = links.c.article_id.is_not(None) & ~exists().where(articles.c.id == links.c.article_id)
    connection.execute(delete(links).where(links.c.key.in_(keys), is_forgotten))  # it is asked for by name
    _save(connection, [(host_of(link.url), link) for link in imported])
    stored = set(connection.scalars(select(links.c.key).where(links.c.key.in_(keys), links.c.article_id > 0)))
    by_host: dict[str, list[int]] = defaultdict(list)
    for key, link in zip(keys, imported, strict=True):
        if key in stored:
            by_host[host_of(link.url)].append(key)
    relabelled = sum(
        _drop_stored(connection, _row.imported & (_row.scope == host) & _row.key.in_(own))
        for host, own in by_host.items()
    )
    return len(stored), relabelled


def imported_hosts(connection: Connection, most_attempts: int | None = None) -> list[str]:
    """With `most_attempts`, only those that have a URL still to be tried at the site."""
    query = select(_row.scope).where(_row.imported).distinct().order_by(_row.scope)
    if most_attempts:
        is_retried = _row.rejection.in_(_TEMPORARY) & (_row.attempts < most_attempts)
        query = query.where(_row.rejection.is_(None) | is_retried)
    return list(connection.scalars(query))


def count_imported(connection: Connection) -> Counter[str]:
    """Those that are not stored, by their site's answer."""
    reason = func.coalesce(_row.rejection, _row.archive_rejection)
    counts = connection.execute(
        select(reason, func.count()).where(_row.imported, ~_IS_STORED).group_by(reason)
    )
    return Counter({name or NOT_TRIED: count for name, count in counts})


def _save(connection: Connection, scoped: list[tuple[str, PastLink]]) -> None:
    rows = [
        {"imported": link.origin is not None, "scope": scope, "key": link_key(link.url)}
        | {name: getattr(link, name) for name in _FIELDS}
        for scope, link in scoped
    ]
    if rows:
        connection.execute(upsert(connection, history_links, *_FIELDS), rows)


def _drop_stored(connection: Connection, chosen: ColumnElement[bool]) -> int:
    """Returns how many articles took their link's label, having been stored by another way."""
    view = scored_articles.c
    relabelled = connection.execute(
        select(view.id, view.story_id, _row.label).where(
            chosen,
            links.c.key == _row.key,
            view.id == links.c.article_id,
            _row.label.is_not(None),
            view.label.is_(None) | ((view.label_source == "import") & (view.label != _row.label)),
        )
    ).all()
    if relabelled:
        changes = [{"changed": row.id, "import_label": row.label} for row in relabelled]
        connection.execute(update(articles).where(articles.c.id == bindparam("changed")), changes)
        evidence.refresh(connection, story_ids={row.story_id for row in relabelled})
    connection.execute(delete(history_links).where(chosen, _IS_STORED))
    return len(relabelled)
