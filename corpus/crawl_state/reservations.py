"""What each origin reserves for itself, and what that takes from training."""

from collections.abc import Callable
from itertools import batched
from typing import NamedTuple

from sqlalchemy import Connection, func, select, text, update

from corpus.crawl_state.tables import reservations
from corpus.db.connection import upsert
from corpus.db.schema import articles, sites
from corpus.db.views import LABEL

IDS_AT_ONCE = 2000


class Signals(NamedTuple):
    robots_rules: str = ""
    tdmrep: str = ""


class OptedOut(NamedTuple):
    label: str
    articles: int
    of: int  # all that have the label


def load_signals(connection: Connection, origin: str) -> Signals:
    query = select(reservations.c.robots_rules, reservations.c.tdmrep).filter_by(origin=origin)
    return Signals(*connection.execute(query).first() or ())


def save_signals(connection: Connection, origin: str, signals: Signals) -> None:
    connection.execute(
        upsert(connection, reservations, *Signals._fields), {"origin": origin} | signals._asdict()
    )


def opt_out_stored(connection: Connection, site: str, is_reserved: Callable[[str], bool]) -> None:
    """A new reservation also covers what is already stored."""
    query = select(articles.c.id, articles.c.url).filter_by(site=site, opted_out=False)
    stored = connection.execute(query.where(articles.c.url.is_not(None))).all()
    for ids in batched((row.id for row in stored if is_reserved(row.url)), IDS_AT_ONCE):
        connection.execute(update(articles).where(articles.c.id.in_(ids)).values(opted_out=True))


def opted_out_by_label(connection: Connection) -> list[OptedOut]:
    """The labels that have opted-out articles."""
    by_label = select(LABEL, func.count()).outerjoin_from(articles, sites, sites.c.name == articles.c.site)
    by_label = by_label.where(LABEL.is_not(None)).group_by(LABEL).order_by(LABEL)
    # Spelled as in the partial index.
    opted_out = connection.execute(by_label.where(text("opted_out"))).all()
    totals = dict(connection.execute(by_label).all()) if opted_out else {}
    return [OptedOut(name, count, totals[name]) for name, count in opted_out]
