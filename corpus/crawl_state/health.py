"""How each site is faring, and when it may be visited again."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, select

from corpus.db.connection import upsert
from corpus.db.schema import now, site_health, sites

FAILURES_FORGIVEN = 2  # runs in a row; most outages are over by then
LONGEST_BACK_OFF = timedelta(days=7)


class Problem(StrEnum):
    DEAD = "dead"
    STRUGGLING = "struggling"
    BLOCKING = "blocking"
    WALLED = "walled"
    DISALLOWED = "disallowed"
    BAD_CERTIFICATE = "bad_certificate"
    PRIVATE_ADDRESS = "private_address"
    MOVED = "moved"
    PARKED = "parked"
    FEED_ELSEWHERE = "feed_elsewhere"
    SILENT = "silent"


# The site gave nothing that could be read.
UNREACHED = {
    Problem.DEAD,
    Problem.STRUGGLING,
    Problem.BLOCKING,
    Problem.BAD_CERTIFICATE,
    Problem.PRIVATE_ADDRESS,
}
BACKED_OFF = UNREACHED | {Problem.MOVED, Problem.PARKED}

# Each problem's cause, and what to do.
_WORDS = {
    Problem.DEAD: (
        "dead or down: {detail}",
        "Check the address. If it is gone, set `crawl: false`; its articles still train.",
    ),
    Problem.STRUGGLING: ("struggling: {detail}", "Wait. It is visited less often until it recovers."),
    Problem.BLOCKING: (
        "blocking us: {detail}",
        "Set `contact` and ask the publisher for access, or set `crawl: false`.",
    ),
    Problem.WALLED: (
        "its articles are behind a wall: {detail}",
        "List an open section of it, or set `crawl: false`.",
    ),
    Problem.DISALLOWED: (
        "blocking us: robots.txt disallows crawling",
        "Ask the publisher, or set `crawl: false`.",
    ),
    Problem.BAD_CERTIFICATE: (
        "bad certificate",
        "Wait for the site to renew it, or list the site with http://.",
    ),
    Problem.PRIVATE_ADDRESS: (
        "it leads to a private address",
        "If that server is yours, list its IP address and port.",
    ),
    Problem.MOVED: (
        "moved to {detail}",
        "If that is the same outlet, add `also: [{detail}]`. If it was sold, set `crawl: false`.",
    ),
    Problem.PARKED: (
        "parked or sold",
        "Set `crawl: false`. If the outlet is back, run `scrapy crawl news -a site={site}` once.",
    ),
    Problem.FEED_ELSEWHERE: (
        "its feed's items live on {detail}",
        "If that is the same outlet, add `also: [{detail}]`.",
    ),
    Problem.SILENT: ("silent: {detail}", "Name its feed or sitemap under `feeds:`, or set `crawl: false`."),
}


@dataclass
class Health:
    site: str
    entry: str | None = None
    explored_at: datetime | None = None
    visited_at: datetime | None = None
    last_article_at: datetime | None = None
    problem: str | None = None
    detail: str | None = None
    problem_since: datetime | None = None
    failures: int = 0
    retry_at: datetime | None = None

    @property
    def cause(self) -> str | None:
        return self.problem and _WORDS[Problem(self.problem)][0].format(detail=self.detail)

    @property
    def advice(self) -> str | None:
        return self.problem and _WORDS[Problem(self.problem)][1].format(detail=self.detail, site=self.site)

    def diagnose(self, problem: Problem | None, detail: str | None = None) -> None:
        if problem != self.problem:
            self.problem_since = now() if problem else None
        self.problem, self.detail = problem, detail
        if problem not in BACKED_OFF:
            self.failures = 0

    def back_off(self) -> None:
        """Count a failed visit. The wait starts at an hour, and doubles."""
        self.failures += 1
        if self.failures > FAILURES_FORGIVEN:
            wait = timedelta(hours=2 ** min(self.failures - FAILURES_FORGIVEN - 1, 10))
            self.retry_at = max(now() + min(wait, LONGEST_BACK_OFF), self.retry_at or now())


def load_health(connection: Connection) -> dict[str, Health]:
    """The health of each listed site that has been visited."""
    rows = connection.execute(select(site_health).join(sites, sites.c.name == site_health.c.site))
    return {row.site: Health(**row._asdict()) for row in rows}


def ailing_sites(connection: Connection) -> list[Health]:
    """The sites that are crawled and have a problem, the silent ones last."""
    query = select(site_health).join(sites, (sites.c.name == site_health.c.site) & sites.c.crawl)
    query = query.where(site_health.c.problem.is_not(None))
    order = (site_health.c.problem == Problem.SILENT, site_health.c.problem, site_health.c.site)
    return [Health(**row._asdict()) for row in connection.execute(query.order_by(*order))]


def save_health(connection: Connection, health: Health) -> None:
    connection.execute(upsert(connection, site_health, *site_health.c.keys()[1:]), asdict(health))
