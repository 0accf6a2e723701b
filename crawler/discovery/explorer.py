"""Where to look for a site's articles: where they were last time, or else in all the usual places."""

from collections import deque
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from urllib.parse import urljoin

from corpus.blacklist.sites import Address
from corpus.crawl_state.sources import KnownSource
from corpus.rejections import Rejection
from corpus.utils.urls import url_key
from crawler.discovery.listing import Listing
from crawler.discovery.source_reader import SourceReader
from crawler.download.reachable import reachable
from crawler.download.response import OutOfTime, Rejected
from crawler.url_rules.page_kind import is_pagination

FEED_PATHS = ("/feed/", "/rss.xml", "/rss", "/feed.xml", "/atom.xml", "/index.xml", "/feed.json")
SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
MAX_FEEDS = 4  # that a page advertises
MAX_SITEMAPS = 8  # that robots.txt names
PAGES_FOLLOWED = 25  # on a site with no live feed or sitemap, or with a gap in them
PAGES_POLLED = 8


async def poll(sources: SourceReader) -> bool:
    """Ask the remembered sources. False if the site needs exploring: one has gone, or they leave a gap."""
    roots = sources.cache.roots()
    failures = []
    leads_on = False
    for source in roots:
        try:
            listing = await sources.read(source)
        except Rejected as rejected:
            failures.append(rejected)
        else:
            if listing and listing.kind == "page":
                sources.take_page(listing)
                leads_on |= bool(listing.sections)
    if len(failures) == len(roots) and {each.rejection for each in failures} == {Rejection.SERVER_ERROR}:
        raise failures[0]
    if len(failures) == len(roots) or any(_has_gone(each) for each in failures):
        return False
    await sources.read_sitemaps()
    # When most of a page's stories are new, others may have come and gone since the last run.
    is_mostly_new = len(sources.coverage.new) > len(sources.listed) / 2
    return not (sources.coverage.has_open_gap or (leads_on and not sources.fresh and is_mostly_new))


def _has_gone(failure: Rejected) -> bool:
    return not failure.rejection.is_temporary or failure.rejection.suggests_new_owner


class Explorer:
    """Finds a site's sources from its entry alone."""

    def __init__(self, sources: SourceReader) -> None:
        self._sources, self._site = sources, sources.site
        self._pages: list[Listing] = []
        self._failures: list[Rejected] = []
        self._earlier = {source.url for source in sources.cache.roots()}
        self._answered = self._start_was_down = False
        self._rank = 0

    async def run(self) -> bool:
        """False if an outage may have hidden a source.

        Raises Rejected, with the first start's fault, if the site gives nothing.
        """
        self._sources.start_afresh()
        try:
            await self._look_everywhere()
        except OutOfTime:
            for page in self._pages:  # they may be all that a slow site ever gets to show
                if not self._sources.take_page(page):
                    self._sources.cache.forget(page.url)
            raise
        if self._failures and not self._answered:
            raise self._failures[0]
        return not self._start_was_down

    async def _look_everywhere(self) -> None:
        sources = self._sources
        homes = [home for start in self._site.starts if (home := await self._read_start(start))]
        for feed in self._site.feeds:
            await self._read(await self._reachable(feed), "start")
        if not homes and sources.coverage.has_open_gap:  # the entry is a feed, which is not enough
            start = self._site.starts[0]
            root = replace(start, url=urljoin(start.url, "/"))
            homes = [home] if (home := await self._read_start(root)) else []
        for home in homes:
            await self._read_advertised(home)
        await sources.read_sitemaps(in_full=True)
        for home in homes:
            if not sources.fresh or sources.coverage.has_open_gap:
                await self._read_common_paths(home)
        await self._follow_links()

    async def _read_start(self, start: Address) -> str | None:
        """Returns the page from which to look further, unless the start is itself a feed or sitemap."""
        url = await self._reachable(start)
        try:
            listing = await self._read_or_raise(url, "start")
        except Rejected as rejected:
            if rejected.rejection.suggests_new_owner and not self._answered:
                raise
            self._failures.append(rejected)
            self._start_was_down |= rejected.rejection in (Rejection.SERVER_ERROR, Rejection.UNREACHABLE)
            # Many sites wall their home page, not their feed.
            return None if rejected.rejection.affects_host else url
        return listing.url if listing and listing.kind == "page" else None

    async def _reachable(self, address: Address) -> str:
        url, failure = await reachable(self._sources.context.fetcher, address, self._sources.deadline)
        self._failures += [failure] if failure else []
        return url

    async def _read_advertised(self, home: str) -> None:
        for feed in next((page.feeds for page in self._pages if page.url == home), [])[:MAX_FEEDS]:
            await self._read(feed, "feed")
        with suppress(Rejected):
            robots = await self._sources.context.fetcher.robots(home, self._sources.deadline)
            named = robots.sitemaps(home)
            named.sort(key=lambda url: "news" not in url.partition("//")[2].partition("/")[2])
            if not any([await self._read(url, "sitemap") for url in named[:MAX_SITEMAPS]]):
                await self._guess(home, SITEMAP_PATHS, "sitemap")

    async def _read_common_paths(self, home: str) -> None:
        root = urljoin(home, "/")
        if front := await self._read(root, "page", is_guess=True):  # the start was a section
            for feed in front.feeds[:MAX_FEEDS]:
                await self._read(feed, "feed")
        if not self._sources.fresh:
            await self._guess(root, FEED_PATHS, "feed")
        await self._sources.read_sitemaps()

    async def _guess(self, home: str, paths: tuple[str, ...], kind: str) -> None:
        for path in paths:
            if await self._read(urljoin(home, path), kind, is_guess=True):
                return

    async def _follow_links(self) -> None:
        """Take the pages' story links, and remember only the pages that add to what was found."""
        sources = self._sources
        sections: deque[str] = deque()
        followed = polled = 0
        has_gap = sources.coverage.has_open_gap
        while self._pages or (sections and followed < PAGES_FOLLOWED):
            if not self._pages:
                followed += url_key(sections[0]) not in sources.tried
                await self._read(sections.popleft(), "page", is_guess=True)
                continue
            page = self._pages.pop(0)
            adds = sources.take_page(page)
            polled += adds
            if not adds or polled > PAGES_POLLED:
                sources.cache.forget(page.url)
            has_gap |= sources.coverage.has_open_gap
            may_list = (
                sources.is_near if has_gap else sources.owns
            )  # a part's articles are on its host's pages
            onward = [url for url in page.sections if may_list(url) and url_key(url) not in sources.tried]
            if has_gap and sources.coverage.is_mostly_new(page.url):  # the rest are on its next page
                sections.extendleft(islice(filter(is_pagination, onward), 1))
            if (has_gap or not sources.fresh) and (adds or not followed):
                sections.extend(onward)

    async def _read(self, url: str, kind: str, is_guess: bool = False) -> Listing | None:
        try:
            return await self._read_or_raise(url, kind)
        except Rejected as rejected:
            if not is_guess:
                self._failures.append(rejected)
            if (not is_guess or url in self._earlier) and rejected.rejection.is_failure:
                self._sources.cache.add(KnownSource(url, kind, rank=self._rank))  # for the next run
            return None

    async def _read_or_raise(self, url: str, kind: str) -> Listing | None:
        if url_key(url) in self._sources.tried:
            return None
        self._rank += 1
        listing = await self._sources.read(KnownSource(url, kind, rank=self._rank))
        self._answered = True
        if listing and listing.kind == "page":
            self._pages.append(listing)
        return listing
