"""Making a workspace, and asking how it is doing."""

import os
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from classifier.versions.retrain import list_has_changed
from corpus.articles.scores import count_outdated, why_waiting
from corpus.articles.store import article_count
from corpus.blacklist.parser import FILE_NAME
from corpus.blacklist.sync import stored_list_text
from corpus.crawl_state.health import sites_with_problems
from corpus.crawl_state.reservations import OptedOut, opted_out_by_label
from corpus.crawl_state.runs import recent_runs
from corpus.crawl_state.shortfall import shortfall_by_site
from corpus.db.connection import URL_VARIABLE, Database
from corpus.deliveries import record, recorded
from corpus.history.queue import count_imported
from corpus.models.versions import Version, active_version, list_versions, no_model_reason
from corpus.utils.dates import now
from corpus.utils.files import user_path, write_bytes
from corpus.utils.text import counted, one_line
from corpus.workspace import CORPUS_NAME, Workspace, WorkspaceLike, open_workspace
from newssift.digests.send import Destination, Send, deliver_to_each, destinations, record_name

RUNS_SHOWN = 5
LONGEST_PAUSE = timedelta(days=2)  # between crawls; a daily schedule may miss one
PROBLEMS_SENT = 100
ATTENTION_COLUMNS = ("site", "problem", "cause", "since", "next_visit", "advice")


@dataclass(frozen=True)
class Status:
    articles: int
    runs: list[dict[str, Any]]  # newest first
    model: Version | None
    no_model_reason: str | None
    sites_needing_attention: list[dict[str, Any]]
    refused_model: Version | None  # the latest candidate, if it was not promoted and none is due in its place
    articles_lacking: list[dict[str, Any]]  # by site: `waiting`, `retrying`, `given_up` and `missed`
    kept_from_training: list[OptedOut]  # by label
    scores_to_renew: int  # articles that the active model has not scored yet
    queued_urls: int  # imported, and not stored yet
    why_unscored: str | None  # what keeps the active model from scoring, such as missing weights
    list_changed: bool  # since the last training


def init(folder: str | Path = ".") -> list[Path]:
    """Make a workspace. Files that exist are kept; returns those that were written.

    The list is the one that the corpus already has, or else the starter list.
    """
    folder = user_path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with closing(Database(os.environ.get(URL_VARIABLE) or Path(folder, CORPUS_NAME).absolute())) as db:
        stored = {FILE_NAME: stored_list_text(db).encode()}
    written = [path for name in ("scrapy.cfg", FILE_NAME) if not (path := Path(folder, name)).exists()]
    for path in written:
        starter = files("newssift").joinpath("starter", path.name)
        write_bytes(path, stored.get(path.name) or starter.read_bytes())
    Workspace(folder).db.close()  # so that the list's sites can be queried before the first crawl
    return written


def status(*, send: Send = False, workspace: WorkspaceLike = None) -> Status:
    """The last runs, the active model, the articles that are lacking, and the sites that need attention.

    `send` also delivers the problems that are new: to Apprise URLs, or if True to those in NEWSSIFT_SEND_TO.
    """
    opened = open_workspace(workspace)
    db = opened.db
    model = active_version(db)
    with db.read() as connection:
        failing = sites_with_problems(connection)
        articles, runs = article_count(connection), recent_runs(connection, RUNS_SHOWN)
        lacking, queued = shortfall_by_site(connection), count_imported(connection).total()
        opted_out = [] if opened.settings.train_on_opted_out else opted_out_by_label(connection)
    cells = ((h.site, h.problem, h.cause, h.problem_since, h.retry_at, h.advice) for h in failing)
    attention = [dict(zip(ATTENTION_COLUMNS, row, strict=True)) for row in cells]
    is_stale = list_has_changed(opened)
    refused = next((version for version in list_versions(db, 1) if version.refusal and not is_stale), None)
    reason = None if model else no_model_reason(db)
    outdated = count_outdated(db, model.id) if model else 0
    report = Status(
        *(articles, runs, model, reason, attention, refused, lacking, opted_out, outdated, queued),
        why_unscored=why_waiting(db),
        list_changed=is_stale,
    )
    if send:
        deliver_to_each(destinations(send), partial(_send_new, db, _problems(report)))
    return report


def _problems(report: Status) -> dict[str, str]:
    """Each problem in words, under a name that stays the same while it lasts."""
    problems = {}
    ended = [run for run in report.runs if run["outcome"] != "unfinished"]
    since = (ended[:1] or report.runs[-1:] or [{"started_at": now()}])[0]["started_at"]
    if now() - since > LONGEST_PAUSE or len(report.runs) - len(ended) == RUNS_SHOWN:
        problems["no crawl"] = f"No crawl has finished since {since:%Y-%m-%d %H:%M} UTC. Run one to see why."
    elif ended and ended[0]["outcome"] == "failed":
        problems["failed crawl"] = "The last crawl failed. Run `scrapy crawl news` to see why."
    if report.refused_model:
        problems["refused model"] = f"Model {report.refused_model.id}: {report.refused_model.refusal}"
    if report.why_unscored:
        problems["unscored"] = f"New articles get no score. {report.why_unscored}"
    for site in report.sites_needing_attention:
        problems[f"{site['site']} {site['problem']}"] = f"{site['site']}: {site['cause']}. {site['advice']}"
    return problems


def _send_new(db: Database, problems: dict[str, str], target: Destination) -> None:
    """A problem that has passed is forgotten, so that its return is reported."""
    name = record_name("status", target.key)
    with db.lock(f"status-{name}"):
        with db.read() as connection:
            sent = recorded(connection, name)
        if new := [one_line(words) for key, words in problems.items() if key not in sent]:
            more = ["`newssift status --format csv` lists the other sites."] * (len(new) > PROBLEMS_SENT)
            target.send(
                f"newssift: {counted(len(new), 'new problem')}",
                "\n\n".join(new[:PROBLEMS_SENT] + more),
                "text",
            )
        with db.write() as connection:
            record(connection, name, problems, only=True)
