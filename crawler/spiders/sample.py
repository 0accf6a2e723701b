"""The spider behind `vet`: it stores a few recent articles of each site, listed or not."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any

from corpus.blacklist.sites import Site, SiteList, parse_address
from corpus.crawl_state.links import article_at
from corpus.crawl_state.sources import KnownSource
from corpus.records import DiscoveredLink
from corpus.rejections import Problem, Rejection
from corpus.sites.samples import ENOUGH_ARTICLES, LEADS_TO, SAMPLE_ARTICLES, SAMPLE_SECONDS, note_sample
from corpus.utils.urls import host_of, url_key
from corpus.workspace import Workspace
from crawler.discovery.explorer import Explorer
from crawler.discovery.listing import Listing
from crawler.discovery.source_reader import SourceReader
from crawler.download.failures import is_outage
from crawler.download.response import OutOfTime, Rejected
from crawler.runs.context import CrawlContext
from crawler.spiders.on_demand import OnDemandSpider
from crawler.url_rules.action_links import is_action_link

MOST_FAILURES = 5  # then the site is left in peace


class _Enough(Exception):
    """Ends discovery, whose further requests would only take time from the sample."""


class _LinkCollector(SourceReader):
    """Keeps the links that it finds, and leaves the crawl's queue alone."""

    def __init__(self, context: CrawlContext, site: Site, deadline: float) -> None:
        super().__init__(context, site, [], deadline)
        self.links: dict[str, DiscoveredLink] = {}
        self.first_failure: Rejected | None = None

    async def read(self, source: KnownSource) -> Listing | None:
        try:
            listing = await super().read(source)
        except Rejected as rejected:
            self.first_failure = self.first_failure or rejected
            raise
        self.fresh |= len(self._old) >= ENOUGH_ARTICLES  # guessing at newer sources would use up the time
        return listing

    def queue_links(self, links: list[DiscoveredLink], *_: Any, **__: Any) -> int:
        self.links |= {url_key(link.url): link for link in links if not is_action_link(link.url)}
        if len(self.links) >= SAMPLE_ARTICLES:
            raise _Enough
        return len(links)


class _QuickExplorer(Explorer):
    """It guesses at feeds only if the front page links to no article, since each guess costs one."""

    async def _read_common_paths(self, home: str) -> None:
        if not any(page.articles for page in self._pages):
            await super()._read_common_paths(home)


class SampleSpider(OnDemandSpider):
    """Each job is a site's address."""

    name = "sample"

    def prepare(self, workspace: Workspace, jobs: list[str]) -> None:
        listed = workspace.site_list
        # They have no start yet, since a start in the list may be a private address.
        unlisted = {parse_address(job).site_name() for job in jobs if not listed.named(job)}
        sites = [*listed.sites.values(), *(Site(name, "watch", []) for name in unlisted)]
        workspace.site_list = SiteList(sites, listed.settings)

    async def do(self, context: CrawlContext, job: str) -> dict[str, Any]:
        site = context.site_list.named(job)
        assert site
        site.starts = site.starts or [parse_address(job)]
        if (health := self.health.get(site.name)) and health.problem == Problem.PARKED:
            return {"obstacle": health.cause}
        deadline = monotonic() + SAMPLE_SECONDS
        collector = _LinkCollector(context, site, deadline - SAMPLE_SECONDS / 3)
        try:
            with suppress(_Enough, OutOfTime):
                await _QuickExplorer(collector).run()
            with suppress(_Enough):
                collector.take_old_articles()
            if collector.first_failure and not (collector.links or collector.live_source):
                raise collector.first_failure
        except Rejected as rejected:
            has_moved = rejected.rejection is Rejection.OFF_SITE
            obstacle: str | None = (
                LEADS_TO + host_of(rejected.url) if has_moved else rejected.rejection.explanation
            )
            if is_outage(rejected):  # so the next check tries again
                return {"obstacle": obstacle}
        else:
            newest = sorted(collector.links.values(), key=lambda link: -link.priority)[:SAMPLE_ARTICLES]
            obstacle = (
                await self._fetch(context, collector, newest, deadline) if newest else "no article was found"
            )
        with context.db.write() as connection:
            note_sample(connection, site.name)
        return {"obstacle": obstacle}

    async def _fetch(
        self, context: CrawlContext, reader: SourceReader, links: list[DiscoveredLink], deadline: float
    ) -> str | None:
        """Returns what kept articles out of the sample, if anything did."""
        with context.db.read() as connection:
            waiting = iter([link for link in links if not article_at(connection, link.url)])
        obstacles: list[str] = []

        async def fetch_each() -> None:
            while len(obstacles) < MOST_FAILURES and (link := next(waiting, None)):
                try:
                    incoming = await context.fetch_article(
                        link.url, "check", deadline, reader.owns, reader.owns, link.listed_at
                    )
                except Rejected as rejected:
                    if rejected.rejection.is_temporary:
                        obstacles.append(rejected.rejection.explanation)
                except OutOfTime:
                    obstacles.append("the site is slow, or asks for long pauses")
                    return
                else:
                    group.create_task(self.store.submit(incoming))

        async with asyncio.TaskGroup() as group:
            for _ in range(context.parallel_fetches):
                group.create_task(fetch_each())
        return next(iter(obstacles), None)
