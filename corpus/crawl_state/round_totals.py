"""What the database knows of workers and their rounds. PostgreSQL only."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select, text

from corpus.crawl_state.tables import runs, visits
from corpus.db.schema import articles

_LIVE_WORKERS = text(
    "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - :seconds * interval '1 second'"
)


class RoundStart(NamedTuple):
    """The newest ids when a round was queued. Unlike times, they do not depend on each machine's clock."""

    run_id: int
    article_id: int


class RoundTotals(NamedTuple):
    sites: int
    stored: int
    flagged: int
    failing_sites: int
    outcomes: list[str]  # of the runs that visited a site and came to an end


def live_workers(connection: Connection, silent_seconds: float) -> int:
    return int(connection.scalar(_LIVE_WORKERS, {"seconds": silent_seconds}))


def current_start(connection: Connection) -> RoundStart:
    return RoundStart(*(connection.scalar(select(func.max(table.c.id))) or 0 for table in (runs, articles)))


def totals_since(connection: Connection, mark: RoundStart) -> RoundTotals:
    recent = visits.c.run_id > mark.run_id
    site_count = func.count(visits.c.site.distinct())
    sites, failing = connection.execute(
        select(site_count, site_count.filter(visits.c.problem.is_not(None))).where(recent)
    ).one()
    # Counted here and not from the visits, of which a killed worker leaves no record.
    stored, flagged = connection.execute(
        select(func.count(), func.count().filter(articles.c.verdict == "fake")).where(
            articles.c.id > mark.article_id, articles.c.origin == "crawl"
        )
    ).one()
    outcomes = select(runs.c.outcome).where(
        runs.c.id.in_(select(visits.c.run_id).where(recent)), runs.c.outcome.is_not(None)
    )
    return RoundTotals(sites, stored, flagged, failing, list(connection.scalars(outcomes)))
