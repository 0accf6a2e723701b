"""For how long a domain was the listed outlet's, by the archive's monthly captures of its front page."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import inf
from typing import Any

from corpus.articles.fingerprints import compare
from corpus.rejections import Rejection
from corpus.utils.dates import now
from crawler.download.response import OutOfTime, Rejected
from crawler.history.identity import Identity, read_identity
from crawler.history.wayback import Capture, Wayback
from crawler.pool.tasks import Job, Reading, read_article
from crawler.runs.context import CrawlContext

LOOK_BACK = timedelta(days=3 * 365)  # a domain may have changed hands before the period
NEAR = timedelta(days=31)  # a front page's redirect may lead to a capture of another day
ARTICLES_ASKED = 3  # since any may have been withdrawn
PARKED, REDIRECTED, SOLD = "was parked", "led to another site", "showed another owner's pages"
_ENDS = {Rejection.PARKED: PARKED, Rejection.OFF_SITE: REDIRECTED}


@dataclass
class Tenure:
    start: datetime
    end: datetime | None = None
    cause: str = ""  # completes "By then the domain"
    last_seen: datetime | None = None  # the outlet's front page; the sale came between this and `end`
    identities: tuple[Identity, Identity] | None = None  # the outlet's and the new owner's

    def covers(self, moment: datetime) -> bool:
        return self.start <= moment and not (self.end and moment >= self.end)

    def end_by(self, moment: datetime | None, cause: str) -> None:
        if moment and self.covers(moment):
            self.end, self.cause = moment, cause

    def is_in_doubt(self, moment: datetime) -> bool:
        return bool(self.identities and self.last_seen and moment > self.last_seen)

    def shows_new_owner(self, page: Identity) -> bool:
        return bool(self.identities and page.likeness(self.identities[1]) > page.likeness(self.identities[0]))

    def as_json(self) -> list[Any]:
        times = [at and at.isoformat() for at in (self.start, self.end, self.last_seen)]
        return [times, self.cause, self.identities]

    @classmethod
    def from_json(cls, saved: list[Any]) -> "Tenure":
        times, cause, identities = saved
        start, end, last_seen = (at and datetime.fromisoformat(at) for at in times)
        return cls(
            start, end, cause, last_seen, identities and (Identity(*identities[0]), Identity(*identities[1]))
        )


class FrontPages:
    """One scope's front pages through time. The outlet is whoever has the first of them."""

    def __init__(
        self, context: CrawlContext, wayback: Wayback, scope: str, owns: Callable[[str], bool]
    ) -> None:
        self._context, self._wayback, self._scope, self._owns = context, wayback, scope, owns
        self.has_gap = False  # the archive failed on a capture, which may have been the one that tells

    async def tenure(self, start: datetime, until: datetime, is_live: bool, today: Identity | None) -> Tenure:
        """Raises ArchiveFailed, or Rejected if the archive excludes the site."""
        tenure, last = Tenure(start), None
        # A month's first capture stands for it, so there are too few for a second page.
        captures, _ = await self._wayback.search(
            self._scope, ("from", start), ("to", until), ("collapse", "timestamp:6")
        )
        for capture in (each for each in captures if each.status[:1] not in ("4", "5")):
            download = None
            try:
                download, _ = await self._wayback.page(capture, self._owns, _near(capture.at))
                identity: Identity = await self._context.read(read_identity, download)
            except Rejected as rejected:
                self.has_gap |= not download and rejected.rejection is Rejection.SERVER_ERROR
                if not (cause := _ENDS.get(rejected.rejection)):
                    continue
                if not last:  # the domain waited for the outlet
                    tenure.start = capture.at + timedelta(seconds=1)
                    continue
                tenure.end_by(capture.at, cause)
                break
            if not last and is_live and await self._still_serves(identity, capture.at):
                return tenure
            if last and last.has_other_owner(identity):
                tenure.end, tenure.cause, tenure.identities = capture.at, SOLD, (last, identity)
                break
            if identity.names or not last:
                last, tenure.last_seen = identity, capture.at
        if last and today and not tenure.end and last.has_other_owner(today):
            tenure.end, tenure.cause, tenure.identities = now(), SOLD, (last, today)
        if tenure.end and is_live and last and await self._still_serves(last, tenure.last_seen or start):
            return Tenure(tenure.start)  # a new design, or a passing redirect
        return tenure

    async def _still_serves(self, front: Identity, seen_at: datetime) -> bool:
        """Only its old owner has its old articles."""
        for url in front.articles[:ARTICLES_ASKED]:
            with suppress(Rejected, OutOfTime):
                live = await self._context.fetch_article(url, "history", inf, self._owns)
                download, _ = await self._wayback.page(Capture(seen_at, url), self._owns, _near(seen_at))
                old, _ = await self._context.read(read_article, download, (), Job(self._scope, "history"))
                if (
                    isinstance(old, Reading)
                    and compare(live.fingerprint.signature, old.incoming.fingerprint.signature).is_copy
                ):
                    return True
        return False


def _near(moment: datetime) -> Callable[[datetime], bool]:
    return lambda other: abs(other - moment) <= NEAR
