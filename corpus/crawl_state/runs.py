"""The record of each run, and of its visit to each site."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from corpus.crawl_state.tables import runs, visits
from corpus.db.schema import articles
from corpus.utils.dates import now

KEPT_FOR = timedelta(days=30)  # hourly runs over 10,000 sites add a quarter of a million visits a day
COUNTS = ("found", "stored", "flagged", "rejected", "failed")
_INSERT_VISIT = insert(visits)


@dataclass
class VisitCounts:
    found: int = 0  # URLs that were new
    stored: int = 0
    flagged: int = 0  # stored with the verdict `fake`
    rejected: int = 0
    failed: int = 0  # could not be fetched


def has_run_this_week(connection: Connection) -> bool:
    last = connection.scalar(select(runs.c.started_at).order_by(runs.c.id.desc()).limit(1))
    return bool(last and last.isocalendar()[:2] == now().isocalendar()[:2])


def start_run(connection: Connection) -> int:
    connection.execute(delete(runs).where(runs.c.started_at < now() - KEPT_FOR))
    run_id: int = connection.execute(insert(runs).values(started_at=now()).returning(runs.c.id)).scalar_one()
    return run_id


def record_visit(
    connection: Connection, run_id: int, site: str, counts: VisitCounts, problem: str | None
) -> None:
    connection.execute(_INSERT_VISIT, {"run_id": run_id, "site": site, "problem": problem} | asdict(counts))


def recount_flagged(connection: Connection, run_id: int) -> dict[str, int]:
    started_at = select(runs.c.started_at).where(runs.c.id == run_id).scalar_subquery()
    query = select(articles.c.site).where(
        articles.c.fetched_at >= started_at, articles.c.origin == "crawl", articles.c.verdict == "fake"
    )
    flagged = Counter(connection.scalars(query))
    for site, count in flagged.items():
        connection.execute(update(visits).filter_by(run_id=run_id, site=site).values(flagged=count))
    return flagged


def finish_run(connection: Connection, run_id: int, outcome: str) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(finished_at=now(), outcome=outcome))


def recent_runs(connection: Connection, limit: int) -> list[dict[str, Any]]:
    """Newest first, with their visits' totals. A run that is going on, or was killed, is `unfinished`."""
    latest = select(runs).order_by(runs.c.id.desc()).limit(limit).subquery()
    query = select(
        latest.c.id.label("run"),
        latest.c.started_at,
        latest.c.finished_at,
        func.coalesce(latest.c.outcome, "unfinished").label("outcome"),
        func.count(visits.c.site).label("sites"),
        *(func.coalesce(func.sum(visits.c[name]), 0).label(name) for name in COUNTS),
    ).outerjoin_from(latest, visits, visits.c.run_id == latest.c.id)
    return [
        row._asdict() for row in connection.execute(query.group_by(*latest.c).order_by(latest.c.id.desc()))
    ]
