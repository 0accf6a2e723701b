"""Stores what came of each link, many to a transaction."""

from collections import deque
from typing import NamedTuple

from corpus.articles.store import store
from corpus.crawl_state.links import mark_rejected
from corpus.crawl_state.runs import VisitCounts
from corpus.db.connection import Database
from corpus.records import IncomingArticle, Rejection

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
    outcome: IncomingArticle | Rejection
    counts: VisitCounts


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
            for url, site, outcome, counts in results:
                if isinstance(outcome, IncomingArticle):
                    stored.append((store(connection, outcome), outcome.score, counts))
                else:
                    mark_rejected(connection, url, site, outcome)
                    counts.failed += outcome in FAILURES
                    counts.rejected += outcome not in FAILURES
        for (article_id, fate), score, counts in stored:  # only once they are committed
            counts.stored += fate == "new"
            counts.rejected += fate == "duplicate"
            counts.flagged += fate == "new" and score is not None and score.verdict == "fake"
            if fate in ("new", "revised"):
                self.stored_ids.append(article_id)
