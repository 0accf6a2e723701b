"""Where to look for a site's articles: where they were last time, or else everywhere that is customary."""

from collections import deque
from contextlib import suppress
from urllib.parse import urljoin

from corpus.records import Rejection
from corpus.sites import Address
from corpus.sources import KnownSource
from corpus.urls import clean_url, url_key
from crawler.records import Listing, Rejected
from crawler.sources import Sources

FEED_PATHS = ("/feed/", "/rss.xml", "/rss", "/feed.xml", "/atom.xml", "/index.xml", "/feed.json")
SITEMAP_PATHS = ("/sitemap.xml", "/sitemap_index.xml")
MAX_FEEDS = 4  # that a page advertises
MAX_SITEMAPS = 8  # that robots.txt names
PAGES_FOLLOWED = 25  # on a site with no live feed or sitemap
PAGES_POLLED = 8

# When the start fails so, the site's other addresses are not worth asking.
_FINAL = {Rejection.UNREACHABLE, Rejection.BAD_CERTIFICATE, Rejection.PRIVATE_ADDRESS}
_NEW_OWNER = {Rejection.OFF_SITE, Rejection.PARKED}


async def poll(sources: Sources) -> bool:
    """Ask the remembered sources. False if the site needs exploring, since one of them has gone."""
    roots = sources.memory.roots()
    failures = []
    for source in roots:
        try:
            listing = await sources.read(source)
        except Rejected as rejected:
            failures.append(rejected)
        else:
            if listing and listing.kind == "page":
                sources.take_page(listing)
    if len(failures) == len(roots) and {each.rejection for each in failures} == {Rejection.SERVER_ERROR}:
        raise failures[0]
    if len(failures) == len(roots) or any(_has_gone(each) for each in failures):
        return False
    await sources.read_sitemaps()
    return True


def _has_gone(failure: Rejected) -> bool:
    return not failure.rejection.may_pass or failure.rejection in _NEW_OWNER


class Exploration:
    """Finds a site's sources from its entry alone."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._site = sources, sources.site
        self._pages: list[Listing] = []
        self._failures: list[Rejected] = []
        self._answered = False
        self._rank = 0

    async def run(self) -> None:
        """Raises Rejected, with the first start's fault, if the site gives nothing."""
        sources = self._sources
        for source in sources.memory.roots():
            sources.memory.forget(source.url)
        sources.tried.clear()
        homes = [home for start in self._site.starts if (home := await self._read_start(start))]
        for feed in self._site.feeds:
            await self._read(await self._reachable(feed), "start")
        for home in homes:
            await self._read_advertised(home)
        await sources.read_sitemaps(in_full=True)
        for home in homes:
            if not sources.fresh:
                await self._read_customary(home)
        await self._follow_links()
        if self._failures and not self._answered:
            raise self._failures[0]

    async def _read_start(self, start: Address) -> str | None:
        """Returns the page from which to look further, unless the start is itself a feed or sitemap."""
        url = await self._reachable(start)
        try:
            listing = await self._read_or_raise(url, "start")
        except Rejected as rejected:
            if rejected.rejection in _NEW_OWNER and not self._answered:
                raise
            self._failures.append(rejected)
            return (
                None if rejected.rejection in _FINAL else url
            )  # many sites wall their home page, not their feed
        return listing.url if listing and listing.kind == "page" else None

    async def _reachable(self, address: Address) -> str:
        """Without a scheme: HTTPS, or HTTP if no connection can be made."""
        if not address.scheme_given:
            try:
                await self._sources.tools.fetcher.robots(address.url, self._sources.deadline)
            except Rejected as rejected:
                if rejected.rejection is Rejection.UNREACHABLE:
                    return address.url.replace("https:", "http:", 1)
        return address.url

    async def _read_advertised(self, home: str) -> None:
        for feed in next((page.feeds for page in self._pages if page.url == home), [])[:MAX_FEEDS]:
            await self._read(feed, "feed")
        with suppress(Rejected):
            robots = await self._sources.tools.fetcher.robots(home, self._sources.deadline)
            named = [url for typed in robots.sitemaps if (url := clean_url(typed, home))]
            named.sort(key=lambda url: "news" not in url.partition("//")[2].partition("/")[2])
            if not any([await self._read(url, "sitemap") for url in named[:MAX_SITEMAPS]]):
                await self._guess(home, SITEMAP_PATHS, "sitemap")

    async def _read_customary(self, home: str) -> None:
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
        while self._pages or (sections and followed < PAGES_FOLLOWED):
            if not self._pages:
                followed += url_key(sections[0]) not in sources.tried
                await self._read(sections.popleft(), "page", is_guess=True)
                continue
            page = self._pages.pop(0)
            adds = sources.take_page(page)
            polled += adds
            if not adds or polled > PAGES_POLLED:
                sources.memory.forget(page.url)
            if not sources.fresh and (adds or not followed):
                sections.extend(url for url in page.sections if sources.owns(url))

    async def _read(self, url: str, kind: str, is_guess: bool = False) -> Listing | None:
        try:
            return await self._read_or_raise(url, kind)
        except Rejected as rejected:
            if not is_guess:
                self._failures.append(rejected)
                if rejected.rejection in (Rejection.SERVER_ERROR, Rejection.UNREACHABLE):
                    self._sources.memory.add(KnownSource(url, kind, rank=self._rank))  # for the next run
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
