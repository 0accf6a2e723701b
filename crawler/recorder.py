"""Stores what came of each link, many to a transaction."""

from collections import deque
from dataclasses import dataclass

from corpus.articles import store
from corpus.database import Database
from corpus.links import mark_rejected
from corpus.records import Arrival, Rejection
from corpus.runs import Tally

# The page could not be had. Any other rejection is a judgement on the page.
FAILURES = {
    Rejection.BAD_CERTIFICATE,
    Rejection.BLOCKED,
    Rejection.CHALLENGE,
    Rejection.SERVER_ERROR,
    Rejection.UNREACHABLE,
}


@dataclass(slots=True)
class Result:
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
        with self._db.write() as connection:
            outcomes = [
                store(connection, result.outcome)
                if isinstance(result.outcome, Arrival)
                else mark_rejected(connection, result.url, result.site, result.outcome)
                for result in results
            ]
        for result, stored in zip(results, outcomes, strict=True):
            tally, outcome = result.tally, result.outcome
            if isinstance(outcome, Rejection):
                tally.failed += outcome in FAILURES
                tally.rejected += outcome not in FAILURES
            elif stored and stored.outcome in ("new", "revised"):
                tally.stored += stored.outcome == "new"
                tally.flagged += bool(outcome.score and outcome.score.verdict == "fake")
                self.stored_ids.append(stored.article_id)
            elif stored:
                tally.rejected += stored.outcome == "duplicate"
