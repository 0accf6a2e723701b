"""Reads one article, with its later pages, from the archive in place of its site."""

from collections.abc import Callable
from datetime import datetime
from math import inf

from corpus.history.queue import PastLink
from corpus.rejections import Rejection
from crawler.download.response import Download, Rejected
from crawler.extraction.site_wide import Marks
from crawler.history.identity import read_identity
from crawler.history.tenure import SOLD, Tenure
from crawler.history.wayback import Capture, Wayback
from crawler.pool.tasks import Job, Reading, settle_url
from crawler.runs.articles import ArticleFetch
from crawler.runs.context import CrawlContext

ORIGIN = "history"


class CaptureFetch(ArticleFetch):
    """It sends the site nothing, since the domain may be another's by now."""

    def __init__(
        self,
        context: CrawlContext,
        wayback: Wayback,
        tenure: Tenure,
        capture: Capture,
        link: PastLink,
        owns: Callable[[str], bool],
    ) -> None:
        super().__init__(context, link.url, link.origin or ORIGIN, inf, owns, owns, link.published_at)
        self._wayback, self._tenure, self._capture = wayback, tenure, capture

    async def read(self, site_wide: Marks) -> Reading:
        """Raises Rejected or ArchiveFailed."""
        first, captured_at = await self._page(self._capture)
        site_list = self.context.site_list
        job = Job(site_list.site_of(first.url), self.origin, self.listed_at, site_wide=site_wide)
        reading = await self._read_pages(first, job)
        reading.incoming.fetched_at = captured_at
        settle_url(reading.incoming, self.url, site_list)
        return reading

    async def _get(self, url: str, archive_notes: dict[str, str]) -> Download:
        return (await self._page(Capture(self._capture.at, url)))[0]

    async def _page(self, capture: Capture) -> tuple[Download, datetime]:
        tenure = self._tenure
        download, at = await self._wayback.page(capture, self.may_follow, tenure.covers)
        if tenure.is_in_doubt(at) and tenure.shows_new_owner(
            await self.context.read(read_identity, download)
        ):
            tenure.end_by(at, SOLD)
            raise Rejected(Rejection.PARKED, capture.url)
        return download, at
