"""Fetches one article, with its later pages and what its feed and its site's other articles say."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from corpus.crawl_state.site_samples import load_sample, save_sample
from corpus.pool.pool import JobFailed
from corpus.records import IncomingArticle
from corpus.rejections import Rejection
from crawler.download.fetcher import FetchOptions
from crawler.download.response import Download, OutOfTime, Rejected, is_cut_off, refusal
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement
from crawler.extraction.site_wide import Marks, SiteSample
from crawler.pool import tasks
from crawler.pool.tasks import Job, Reading
from crawler.warc.recorder import FIRST_PAGE, LISTED_DATE, ROLE, Notes
lazy from crawler.runs.context import CrawlContext

MAX_PAGES = 20  # of one article; only slide shows have more
FIRST_SAMPLE = 10  # a new site's articles wait for this many, or for the end of its visit
PATIENCE_SECONDS = 10  # or until none has come for this long, beyond the pause between requests

_KEEPS_ROBOTS_OUT = (Rejection.CHALLENGE, Rejection.CONSENT_WALL)


@dataclass
class ArticleFetch:
    """Call `read`, and then `finish` once it is known what the site's articles share."""

    context: CrawlContext
    url: str
    origin: str
    deadline: float
    may_follow: Callable[[str], bool]
    may_end_at: Callable[[str], bool]
    listed_at: datetime | None = None
    announced: Announcement = NO_ANNOUNCEMENT
    must_be_whole: bool = False  # or else a later page that fails ends the article
    _notes: Notes = field(default_factory=Notes, init=False)

    async def read(self, site_wide: Marks) -> Reading:
        """Raises Rejected or OutOfTime."""
        context = self.context
        first, obstacle = await self._first_page()
        site = context.site_list.site_of(first.url)
        # What somebody checked leaves no trace but its article.
        rules = await context.reservations.rules_for(first.url, site, self.deadline, self.origin == "crawl")
        if rules.reserve_mining(first.url):  # the page's own header or tag overrides the site's file
            first.headers.setdefault("tdm-reservation", "1")
        job = Job(site, self.origin, self.listed_at, self.announced, site_wide)
        try:
            reading = await self._read_pages(first, job)
        except Rejected as rejected:
            raise obstacle or rejected from None
        self._notes = self._notes._replace(is_refused=bool(obstacle))
        reading.incoming.article.opted_out |= rules.forbid_training(first.url)
        tasks.settle_url(reading.incoming, self.url, context.site_list)
        return reading

    async def finish(self, reading: Reading, site_wide: Marks) -> IncomingArticle:
        if not reading.marks & site_wide <= reading.dropped:
            with suppress(JobFailed):  # the article is good as it is
                reading = await self.context.run(tasks.drop_site_wide, reading, site_wide)
        if archive := self.context.archive:
            archive.write_notes(
                str(reading.incoming.final_url), self._notes._replace(dropped=reading.dropped)
            )
        return reading.incoming

    async def _first_page(self) -> tuple[Download, Rejected | None]:
        """The page, or what keeps robots from it if the feed has its text."""
        fields = {LISTED_DATE: self.listed_at.isoformat()} if self.listed_at else {}
        try:
            return await self._get(self.url, fields), None
        except Rejected as rejected:
            is_refused = rejected.rejection in _KEEPS_ROBOTS_OUT or rejected.detail == "HTTP 403"
            if not (is_refused and self.announced.html and self.may_end_at(rejected.url)):
                raise
            await self.context.fetcher.check_request(rejected.url)  # it may be robots.txt that was refused
            return refusal(rejected.url), rejected

    async def _read_pages(self, first: Download, job: Job) -> Reading:
        following: list[Download] = []
        while True:
            reading: Reading | Rejection
            reading, next_url = await self.context.read(tasks.read_article, first, following, job)
            if (
                next_url
                and len(following) + 1 < MAX_PAGES
                and (page := await self._next_page(next_url, first))
            ):
                following.append(page)
            elif isinstance(reading, Rejection):
                raise Rejected(reading, first.url)
            else:
                self._notes = Notes(self.listed_at, self.announced, tuple(page.url for page in following))
                return reading

    async def _next_page(self, url: str, first: Download) -> Download | None:
        try:
            return await self._get(url, {ROLE: "following", FIRST_PAGE: first.url})
        except (Rejected, OutOfTime) as stop:
            if self.must_be_whole and (isinstance(stop, OutOfTime) or stop.rejection.is_failure):
                raise
            return None

    async def _get(self, url: str, archive_notes: dict[str, str]) -> Download:
        options = FetchOptions(self.deadline, self.may_follow, archive_notes=archive_notes)
        download = await self.context.fetcher.get(url, options)
        if not self.may_end_at(download.url):
            raise Rejected(Rejection.OFF_SITE, download.url)
        if is_cut_off(download.body):
            raise Rejected(Rejection.UNREACHABLE, download.url, "the page was cut off")
        return download


class SampleOfVisit:
    """A site's sample while a visit adds to it."""

    def __init__(self, context: CrawlContext, site: str) -> None:
        self._db, self._site = context.db, site
        self._pause = max(context.delay, context.fetcher.crawl_delay(site))
        with self._db.read() as connection:
            self._sample = SiteSample(load_sample(connection, site))
        self._is_enough, self._added = asyncio.Event(), 0
        self.site_wide = self._sample.site_wide()

    def add(self, marks: Marks) -> None:
        self._sample.add(marks)
        self.site_wide = self._sample.site_wide()
        self._added += 1
        if max(self._added, len(self._sample.articles)) >= FIRST_SAMPLE:
            self._is_enough.set()

    async def finish(self, fetch: ArticleFetch, reading: Reading) -> IncomingArticle:
        """The article without the site's own lines, once there are enough articles to tell them."""
        while not self._is_enough.is_set():
            added = self._added
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_enough.wait(), PATIENCE_SECONDS + self._pause)
            if self._added == added:
                break
        return await fetch.finish(reading, self.site_wide)

    def close(self) -> None:
        """No more articles will come."""
        self._is_enough.set()

    def save(self) -> None:
        if self._added:
            with self._db.write() as connection:
                save_sample(connection, self._site, self._sample.articles)
