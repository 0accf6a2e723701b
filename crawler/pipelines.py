"""Stores what came of each link, many to a transaction."""

from collections import deque
from typing import NamedTuple

from corpus.articles.store import store
from corpus.crawl_state.links import mark_rejected
from corpus.crawl_state.runs import Tally
from corpus.db.connection import Database
from corpus.records import Arrival, Rejection

# The page could not be had. Any other rejection is a judgement on the page.
FAILURES = {
    Rejection.BAD_CERTIFICATE,
    Rejection.BLOCKED,
    Rejection.CHALLENGE,
    Rejection.SERVER_ERROR,
    Rejection.UNREACHABLE,
}


class Result(NamedTuple):
    url: str
    site: str
    outcome: Arrival | Rejection
    tally: Tally


class Recorder:
    """What waits here is lost by a kill, but its links are then still due, so the next run fetches it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.waiting: list[Result] = []
        self.stored_ids: deque[int] = deque()

    def flush(self) -> None:
        results, self.waiting = self.waiting, []
        if not results:
            return
        stored = []
        with self._db.write() as connection:
            for url, site, outcome, tally in results:
                if isinstance(outcome, Arrival):
                    stored.append((store(connection, outcome), outcome.score, tally))
                else:
                    mark_rejected(connection, url, site, outcome)
                    tally.failed += outcome in FAILURES
                    tally.rejected += outcome not in FAILURES
        for (article_id, fate), score, tally in stored:  # only once they are committed
            tally.stored += fate == "new"
            tally.rejected += fate == "duplicate"
            tally.flagged += fate == "new" and score is not None and score.verdict == "fake"
            if fate in ("new", "revised"):
                self.stored_ids.append(article_id)
