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
from crawler.history.site_lists import GOES_BACK, SiteLists
from crawler.history.tenure import LOOK_BACK, PARKED, FrontPages, Tenure
from crawler.history.wayback import ArchiveFailed, Excluded, Wayback
from crawler.pipelines import StorePipeline
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import LONG_CRAWL_DELAY

# Where a site's own lists go back to the period, an undated page first captured this much later is newer.
CAPTURED_WITHIN = timedelta(days=180)
TENURE, GAP = "tenure", "gap in the front pages"
_OF_AN_EMPTY_SERVER = (Rejection.GONE, Rejection.SOFT_404, Rejection.SERVER_ERROR)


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
        self._checkpoints = Checkpoints(job.context.db, job.name, scope)
        self._home: str | None = None  # of the live site, while there is something to ask there
        self._front: Identity | None = None
        self._front_failure: Rejected | None = None

    async def run(self) -> None:
        for step in (
            self._find_site,
            self._find_tenure,
            self._read_site_lists,
            self._read_archive_list,
            self._fetch_from_site,
            self._fetch_from_archive,
        ):
            try:
                await step()
            except OutOfTime:
                self.obstacles.append("the site asked us to come back later")
            except Excluded:
                self._has_archive = False
                self.notes.append("The Wayback Machine excludes it.")
            except ArchiveFailed as failure:
                self._has_archive = False
                self.obstacles.append(f"the Wayback Machine could not be used ({failure})")
        self._note_failed_pages()
        self.queue.drop_stored()
        self._context.fetcher.leave(host_part(self.scope))

    async def _find_site(self) -> None:
        fetcher, start = self._context.fetcher, Address(f"https://{self.scope}", scheme_given=False)
        start = next((each for each in self.site.starts if host_of(each.url) == host_part(self.scope)), start)
        home = urljoin(start.url, "/" + self.scope.partition("/")[2])
        try:
            home, _ = await reachable(fetcher, Address(home, start.scheme_given), inf)
            if (await fetcher.robots(home, inf)).crawl_delay >= LONG_CRAWL_DELAY:
                raise Rejected(Rejection.BLOCKED, home, "its Crawl-delay is too long for an archive")
        except Rejected as rejected:
            self._leave_site(rejected)
            return
        try:
            download = await fetcher.get(home, FetchOptions(inf, self._is_near))
            self._front, home = await self._context.read(read_identity, download), download.url
        except Rejected as rejected:
            if rejected.rejection.suggests_new_owner or rejected.rejection.affects_host:
                self._leave_site(rejected)
                return
            self._front_failure = rejected  # many sites wall their front page, and not their articles
        self._home = home

    def _leave_site(self, cause: Rejected) -> None:
        self._home = None
        self.notes.append(f"The site was not read ({cause.detail}).")

    async def _find_tenure(self) -> None:
        checkpoints = self._checkpoints
        try:
            if saved := checkpoints.get(TENURE):
                self.tenure = Tenure.from_json(saved)
            elif self._has_archive:
                pages = FrontPages(self._context, self._job.wayback, self.scope, self._owns)
                self.tenure = await pages.tenure(self.tenure.start, now(), bool(self._home), self._front)
                if pages.has_gap and not checkpoints.get(GAP):  # the second time, it is likely for good
                    checkpoints.set(GAP, True)
                    raise ArchiveFailed("it failed on a capture of the front page")
                checkpoints.set(TENURE, self.tenure.as_json())
        finally:
            health = self._job.healths.get(self.scope)
            if health and health.problem == Problem.PARKED:
                self.tenure.end_by(health.problem_since, PARKED)
            self._home = None if self.tenure.end else self._home

    async def _read_site_lists(self) -> None:
        if not self._home:
            return
        lists = SiteLists(self._context, self.queue, self._period, self._checkpoints, self._owns)
        entries = self.site.starts + self.site.feeds if self.scope == self.site.name else []
        paths = [each.url for each in entries if each.url.count("/") > 3 or not each.url.endswith("/")]
        has_list, failure = await lists.read(self._home, self._front, paths), self._front_failure
        if failure and not has_list and failure.rejection in _OF_AN_EMPTY_SERVER:
            self._leave_site(failure)
        self.obstacles += [
            f"{each.url.partition('?')[0]} failed ({each.detail})" for each in lists.failures[:1]
        ]

    async def _read_archive_list(self) -> None:
        if not self._home:
            self.tenure.end_by(self.queue.first_parked_capture(self.tenure.start), PARKED)
        if self._has_archive:
            is_listed = self._home and self._checkpoints.get(GOES_BACK)
            undated_until = min(self._period.until, now()) + CAPTURED_WITHIN if is_listed else None
            await read_archive_list(
                self._job.wayback, self.queue, self._checkpoints, self.tenure, self._owns, undated_until
            )

    async def _fetch_from_site(self) -> None:
        if self._home:
            await self._recovery.from_site()

    async def _fetch_from_archive(self) -> None:
        if self._has_archive:
            await self._recovery.from_archive(self._job.wayback, self.tenure, is_live=bool(self._home))

    def _note_failed_pages(self) -> None:
        if (failure := self._recovery.last_failure) and any(map(_awaits_site, self.queue.unstored())):
            self.obstacles.append(f"the site failed on some articles ({failure.detail})")
        if self._has_archive and any(
            link.archive_rejection == Rejection.SERVER_ERROR for link in self.queue.unstored()
        ):
            self.obstacles.append("the Wayback Machine failed on some captures")

    def _owns(self, url: str) -> bool:
        return self._context.site_list.belongs_to(self.site, url)

    def _is_near(self, url: str) -> bool:
        """On this domain. One that leads to another of the site's is that one's to read."""
        return f".{host_of(url)}".endswith(f".{host_part(self.scope)}")


def _awaits_site(link: PastLink) -> bool:
    return not link.rejection or Rejection(link.rejection).is_failure
