"""One domain's part of a history crawl: find whose it was, list the period's articles, and fetch them."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from math import inf
from urllib.parse import urljoin

from corpus.blacklist.sites import Address, Site, host_part
from corpus.crawl_state.health import Health
from corpus.history.checkpoints import Checkpoints
from corpus.history.period import Period
from corpus.history.queue import PastLink, Queue
from corpus.rejections import Problem, Rejection
from corpus.utils.dates import now
from corpus.utils.urls import host_of
from crawler.download.fetcher import FetchOptions
from crawler.download.private_addresses import is_private
from crawler.download.reachable import reachable
from crawler.download.response import OutOfTime, Rejected
from crawler.history.archive_list import read_archive_list
from crawler.history.identity import Identity, read_identity
from crawler.history.recovery import Recovery
from crawler.history.site_lists import SiteLists
from crawler.history.tenure import LOOK_BACK, PARKED, FrontPages, Tenure
from crawler.history.wayback import ArchiveFailed, Wayback
from crawler.pipelines import StorePipeline
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import LONG_CRAWL_DELAY

# An undated page of a live site that the archive first saw later than this is taken to be newer.
CAPTURED_WITHIN = timedelta(days=180)
TENURE, GAP = "tenure", "gap in the front pages"
RESTING = "the site asked us to come back later"


@dataclass
class Job:
    """What all the sites of one command share."""

    name: str  # its dates as typed, under which its checkpoints are kept
    context: CrawlContext
    store: StorePipeline
    wayback: Wayback
    healths: dict[str, Health]
    owner_since: datetime | None
    counts: Counter[str] = field(default_factory=Counter)


class SiteHistory:
    """`scope` is the site's name or one of its `also`, each of which may have changed hands by itself."""

    def __init__(self, job: Job, site: Site, scope: str, period: Period) -> None:
        self.site, self.scope, self.queue = site, scope, Queue(job.context.db, scope, period)
        self.notes: list[str] = []
        self.obstacles: list[str] = []  # what the same command may get past another time
        self.tenure = Tenure(job.owner_since or period.since - LOOK_BACK)
        self._job, self._context, self._period = job, job.context, period
        self._recovery = Recovery(job.context, job.store, self.queue, self._owns, job.counts)
        self._has_archive = not is_private(host_part(scope))

    async def run(self) -> None:
        checkpoints = Checkpoints(self._context.db, self._job.name, self.scope)
        home, front = await self._find_site()
        try:
            await self._find_tenure(checkpoints, bool(home), front)
        except (ArchiveFailed, Rejected) as failure:
            self._lose_archive(failure)
        home = None if self.tenure.end else home
        try:
            if home:
                await self._read_site_lists(checkpoints, home, front)
        except OutOfTime:
            self.obstacles.append(RESTING)
        try:
            if self._has_archive:
                undated_until = min(self._period.until, now()) + CAPTURED_WITHIN if home else None
                await read_archive_list(
                    self._job.wayback, self.queue, checkpoints, self.tenure, self._owns, undated_until
                )
        except (ArchiveFailed, Rejected) as failure:
            self._lose_archive(failure)
        await self._fetch(bool(home))
        self.queue.drop_stored()
        self._context.fetcher.leave(host_part(self.scope))

    async def _find_site(self) -> tuple[str | None, Identity | None]:
        """The live site's front page, unless there is nothing to ask there, and how it looks."""
        fetcher, start = self._context.fetcher, Address(f"https://{self.scope}", scheme_given=False)
        start = next((each for each in self.site.starts if host_of(each.url) == host_part(self.scope)), start)
        home = urljoin(start.url, "/" + self.scope.partition("/")[2])
        try:
            home, _ = await reachable(fetcher, Address(home, start.scheme_given), inf)
            if (await fetcher.robots(home, inf)).crawl_delay >= LONG_CRAWL_DELAY:
                raise Rejected(Rejection.BLOCKED, home, "its Crawl-delay is too long for an archive")
            try:
                download = await fetcher.get(home, FetchOptions(inf, self._is_near))
                return download.url, await self._context.read(read_identity, download)
            except Rejected as rejected:
                if rejected.rejection.suggests_new_owner or rejected.rejection.affects_host:
                    raise
                return home, None  # many sites wall their front page, and not their articles
        except Rejected as rejected:
            self.notes.append(f"The site was not read ({rejected.detail}).")
        except OutOfTime:
            self.obstacles.append(RESTING)
        return None, None

    async def _find_tenure(self, checkpoints: Checkpoints, is_live: bool, front: Identity | None) -> None:
        try:
            if saved := checkpoints.get(TENURE):
                self.tenure = Tenure.from_json(saved)
            elif self._has_archive:
                pages = FrontPages(self._context, self._job.wayback, self.scope, self._owns)
                self.tenure = await pages.tenure(self.tenure.start, now(), is_live, front)
                if pages.has_gap and not checkpoints.get(GAP):  # the second time, it is likely for good
                    checkpoints.set(GAP, True)
                    raise ArchiveFailed("it failed on a capture of the front page")
                checkpoints.set(TENURE, self.tenure.as_json())
        finally:
            health = self._job.healths.get(self.scope)
            if health and health.problem == Problem.PARKED:
                self.tenure.end_by(health.problem_since, PARKED)
        if self.tenure.end or not is_live:
            self.tenure.end_by(self.queue.first_parked_capture(self.tenure.start), PARKED)

    async def _read_site_lists(self, checkpoints: Checkpoints, home: str, front: Identity | None) -> None:
        lists = SiteLists(self._context, self.queue, self._period, checkpoints, self._owns)
        entries = self.site.starts + self.site.feeds if self.scope == self.site.name else []
        paths = [each.url for each in entries if each.url.count("/") > 3 or not each.url.endswith("/")]
        await lists.read(home, front, paths)
        self.obstacles += [
            f"{each.url.partition('?')[0]} failed ({each.detail})" for each in lists.failures[:1]
        ]

    async def _fetch(self, is_live: bool) -> None:
        try:
            if is_live:
                await self._recovery.from_site()
        except OutOfTime:
            self.obstacles.append(RESTING)
        try:
            if self._has_archive:
                await self._recovery.from_archive(self._job.wayback, self.tenure, is_live)
        except (ArchiveFailed, OutOfTime) as failure:
            self._lose_archive(failure)
        if (
            is_live
            and (failure_ := self._recovery.last_failure)
            and any(map(_awaits_site, self.queue.unstored()))
        ):
            self.obstacles.append(f"the site failed on some articles ({failure_.detail})")
        if self._has_archive and any(
            link.archive_rejection == Rejection.SERVER_ERROR for link in self.queue.unstored()
        ):
            self.obstacles.append("the Wayback Machine failed on some captures")

    def _lose_archive(self, failure: Exception) -> None:
        self._has_archive = False
        if isinstance(failure, Rejected):
            self.notes.append("The Wayback Machine excludes it.")
        else:
            self.obstacles.append(f"the Wayback Machine could not be used ({failure or 'out of time'})")

    def _owns(self, url: str) -> bool:
        return self._context.site_list.belongs_to(self.site, url)

    def _is_near(self, url: str) -> bool:
        """On this domain. One that leads to another of the site's is that one's to read."""
        return f".{host_of(url)}".endswith(f".{host_part(self.scope)}")


def _awaits_site(link: PastLink) -> bool:
    return not link.rejection or Rejection(link.rejection).is_failure
