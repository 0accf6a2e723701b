"""For how long a domain was the listed outlet's, by the archive's monthly captures of its front page."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import inf
from typing import Any
from urllib.parse import urlsplit

from corpus.articles.fingerprints import compare
from corpus.history.months import month_of
from corpus.rejections import Rejection
from corpus.utils.dates import now
from corpus.utils.urls import url_key
from crawler.download.response import OutOfTime, Rejected
from crawler.history.addresses import may_be_article
from crawler.history.identity import Identity, read_identity
from crawler.history.wayback import Capture, Wayback, all_pages_of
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
    def from_json(cls, saved: list[Any]) -> Tenure:
        times, cause, identities = saved
        start, end, last_seen = (at and datetime.fromisoformat(at) for at in times)
        return cls(
            start, end, cause, last_seen, identities and (Identity(*identities[0]), Identity(*identities[1]))
        )


class FrontPages:
    """One scope's front pages through time. The outlet is whoever had the domain first."""

    def __init__(
        self, context: CrawlContext, wayback: Wayback, scope: str, owns: Callable[[str], bool]
    ) -> None:
        self._context, self._wayback, self._scope, self._owns = context, wayback, scope, owns
        self.has_gap = False  # the archive failed on a capture, which may have been the one that tells

    async def tenure(self, start: datetime, until: datetime, is_live: bool, today: Identity | None) -> Tenure:
        """Raises ArchiveFailed or Excluded."""
        tenure, last = Tenure(start), None
        for capture in _monthly(await self._fronts(start, until)):
            shown = await self._read(capture)
            if isinstance(shown, Rejection):
                if shown not in _ENDS:
                    continue
                if last or (tenure.start == start and await self._had_articles(start, capture.at)):
                    tenure.end_by(capture.at, _ENDS[shown])
                    break
                tenure.start = capture.at + timedelta(seconds=1)  # the domain waited for the outlet
            elif not last and is_live and await self._still_serves(shown, capture.at):
                return tenure
            elif last and last.has_other_owner(shown):
                tenure.end, tenure.cause, tenure.identities = capture.at, SOLD, (last, shown)
                break
            elif shown.names or not last:
                last, tenure.last_seen = shown, capture.at
        if last and today and not tenure.end and last.has_other_owner(today):
            tenure.end, tenure.cause, tenure.identities = now(), SOLD, (last, today)
        if tenure.end and is_live and last and await self._still_serves(last, tenure.last_seen or start):
            return Tenure(tenure.start)  # a new design, or a passing redirect
        if not (tenure.end or today):
            tenure.end_by(await self._first_parked_article(tenure, until), PARKED)
        return tenure

    async def _fronts(self, since: datetime, until: datetime) -> list[Capture]:
        """One in each ten days, which is a timestamp's seventh digit."""
        options = ("from", since), ("to", until), ("collapse", "timestamp:7")
        folder = self._scope.partition("/")[2]
        return [
            each
            for each in await self._wayback.first_rows(self._scope, *options)
            if each.status[:1] not in ("4", "5") and urlsplit(each.url).path.strip("/").lower() == folder
        ]

    async def _articles(self, since: datetime, until: datetime) -> list[Capture]:
        """Oldest first. One search covers a small site, and a large one has its front pages to go by."""
        options = *all_pages_of(self._scope), ("from", since), ("to", until), ("collapse", "digest")
        captures = await self._wayback.first_rows(self._scope, *options)
        return sorted(each for each in captures if since <= each.at < until and may_be_article(each.url))

    async def _had_articles(self, since: datetime, until: datetime) -> bool:
        captures = await self._articles(since, until)
        return bool(captures) and isinstance(await self._read(captures[0]), Identity)

    async def _first_parked_article(self, tenure: Tenure, until: datetime) -> datetime | None:
        """Among later captures, since the last front page. First captures are read in any case."""
        captures = await self._articles(tenure.start, until)
        firsts = {url_key(each.url): each for each in reversed(captures)}
        later = {*captures} - {*firsts.values()}
        for capture in _monthly(each for each in later if each.at > (tenure.last_seen or tenure.start)):
            if await self._read(capture) is Rejection.PARKED:
                return capture.at
        return None

    async def _read(self, capture: Capture) -> Identity | Rejection:
        download = None
        try:
            download, _ = await self._wayback.page(capture, self._owns, _near(capture.at))
            identity: Identity = await self._context.read(read_identity, download)
        except Rejected as rejected:
            self.has_gap |= not download and rejected.rejection is Rejection.SERVER_ERROR
            return rejected.rejection
        return identity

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


def _monthly(captures: Iterable[Capture]) -> list[Capture]:
    """Each month's first, and the last of all."""
    newest_first = sorted(captures, reverse=True)
    return sorted({*{month_of(each.at): each for each in newest_first}.values(), *newest_first[:1]})


def _near(moment: datetime) -> Callable[[datetime], bool]:
    return lambda other: abs(other - moment) <= NEAR
