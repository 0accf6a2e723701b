"""Each site's stored health, and how to word it. The crawler's `diagnosis.py` decides it."""

import tomllib
from dataclasses import asdict, dataclass
from datetime import datetime
from importlib.resources import files
from shlex import quote

from sqlalchemy import Connection, select

from corpus.crawl_state.tables import site_health
from corpus.db.connection import upsert
from corpus.db.schema import sites
from corpus.rejections import Problem
from corpus.utils.dates import now

_WORDS = tomllib.loads(files(__package__).joinpath("problems.toml").read_text("utf-8"))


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
    followed_since: datetime | None = None
    served_at: datetime | None = None
    rejected_since: int = 0
    missed: int = 0
    missed_at: datetime | None = None

    @property
    def cause(self) -> str | None:
        if not self.problem:
            return None
        cause: str = _WORDS[self.problem]["cause"]
        return cause.format(detail=self.detail) if self.detail else cause.removesuffix(": {detail}")

    @property
    def advice(self) -> str | None:
        """Its commands can be pasted into a shell."""
        if not self.problem:
            return None
        words, site, detail = _WORDS[self.problem], quote(self.site), self.detail or ""
        fitting = (advice for phrase, advice in words.get("if_detail_has", {}).items() if phrase in detail)
        amend = f"newssift blacklist add {site}{' --only' * ('/' in self.site)}"
        advice: str = next(fitting, words["advice"])
        return advice.format(site=site, detail=quote(detail), amend=amend, stop=f"{amend} --no-crawl")

    def diagnose(self, problem: Problem | None, detail: str | None = None) -> None:
        if problem != self.problem:
            self.problem_since = now() if problem else None
        self.problem, self.detail = problem, detail


def load_health(connection: Connection) -> dict[str, Health]:
    """The health of each listed site that has been visited."""
    rows = connection.execute(select(site_health).join(sites, sites.c.name == site_health.c.site))
    return {row.site: Health(**row._asdict()) for row in rows}


def sites_with_problems(connection: Connection) -> list[Health]:
    """The sites that are crawled and have a problem, the silent ones last."""
    query = select(site_health).join(sites, (sites.c.name == site_health.c.site) & sites.c.crawl)
    query = query.where(site_health.c.problem.is_not(None))
    order = (site_health.c.problem == Problem.SILENT, site_health.c.problem, site_health.c.site)
    return [Health(**row._asdict()) for row in connection.execute(query.order_by(*order))]


def save_health(connection: Connection, health: Health) -> None:
    connection.execute(upsert(connection, site_health, *site_health.c.keys()[1:]), asdict(health))
