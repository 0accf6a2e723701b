"""Reads one site's feeds, sitemaps and pages, and queues the articles that they list."""

from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import islice
from urllib.parse import urlsplit

from corpus.blacklist.sites import Site, host_part, with_parents
from corpus.crawl_state.links import link_key
from corpus.crawl_state.queue import count_stored_or_queued, enqueue
from corpus.crawl_state.sources import KnownSource
from corpus.records import DiscoveredLink
from corpus.rejections import Rejection
from corpus.utils.dates import now
from corpus.utils.urls import host_of, url_key
from crawler.discovery.coverage import Coverage
from crawler.discovery.listing import Listing, read_listing
from crawler.discovery.source_cache import SourceCache
from crawler.download.fetcher import FetchOptions
from crawler.download.response import Download, Rejected
from crawler.runs.context import CrawlContext

SITEMAPS_A_RUN = 12  # of those that indexes name; the rest wait for later runs
FEED_PAGES = 10  # at WordPress's ten items each, a hundred articles
FEED_PAGES_IN_A_GAP = 200
UNDATED_LINKS = 5000  # of one source, since no horizon bounds them
FEWEST_ARTICLES = 100  # a site that has fewer within the backlog's days is followed further back
FRESH = timedelta(days=30)
FEWEST_STORIES = 3  # a captive portal's page may have a link or two that look like stories

Links = list[DiscoveredLink]


class SourceReader:
    """Downloads a site's sources during one visit, and queues their links."""

    def __init__(self, context: CrawlContext, site: Site, known: list[KnownSource], deadline: float) -> None:
        self.context, self.site, self.deadline = context, site, deadline
        self._started = now()
        self._is_first = not known
        days = context.settings.backlog_days
        self._backlog_has_grown = any((source.backlog_days or days) < days for source in known)
        self.coverage = Coverage(known, self._started)
        self.cache = SourceCache(known, self._started, days)
        self.live_source: str | None = None  # one that answered as only the site itself could
        self._paged: set[str] = set()
        self.tried: set[str] = set()  # by url_key
        self.listed: set[int] = set()  # the keys of each source's newest links
        self.fresh = False  # some feed or sitemap is being kept up
        self.elsewhere: str | None = None  # where a feed's items are, if not on the site
        self._old: Links = []
        self._announcements: dict[str, str] = {}  # of the links that are about to be queued

    def owns(self, url: str) -> bool:
        return self.context.site_list.belongs_to(self.site, url)

    def start_afresh(self) -> None:
        for source in self.cache.roots():
            self.cache.forget(source.url)
        self.tried, self.listed, self.fresh, self._old = set(), set(), False, []

    async def read(self, source: KnownSource) -> Listing | None:
        """What a source lists, or None if that has not changed. Raises Rejected.

        A source of the kind `start` may turn out to be anything. A page's links wait for `take_page`.
        """
        self.tried.add(url_key(source.url))
        download, listing = await self.context.read_source(partial(self._fetch, source))
        if not listing:
            source.times_unchanged += 1
            self.live_source = download.url
            return None
        self.tried.add(url_key(listing.url))
        if listing.kind == "unknown" or (listing.kind == "page" and source.kind not in ("page", "start")):
            raise Rejected(Rejection.GONE, listing.url, "it is no feed, sitemap or page of links")
        if listing.kind == "page" and not self.is_near(listing.url):
            raise Rejected(Rejection.OFF_SITE, listing.url)
        if listing.kind != "page" or sum(self.owns(f.url) for f in listing.articles[:100]) >= FEWEST_STORIES:
            self.live_source = listing.url
        taken = None if listing.kind == "page" else await self._take_articles(listing, source)
        self.cache.remember(source, listing, download)
        if taken and url_key(source.url) not in self._paged:
            await self._read_older_pages(source, listing, *taken)
        return listing

    async def read_sitemaps(self, in_full: bool = False) -> None:
        """Read the sitemaps that indexes name, as far as they are new or may have changed."""
        live = self.cache.live_sitemaps(in_full)
        for _ in range(SITEMAPS_A_RUN):
            sitemap = next((s for s in live + self.cache.unread_sitemaps() if self._is_wanted(s)), None)
            if not sitemap:
                return
            try:
                await self.read(sitemap)
            except Rejected as rejected:
                if not rejected.rejection.is_temporary:
                    self.cache.skip_until_changed(sitemap)

    def take_page(self, page: Listing) -> bool:
        """Queue a page's story links. True if it has any that no source before it had."""
        links = [found for found in page.articles if self.owns(found.url)]
        adds = any(link_key(found.url) not in self.listed for found in links)
        self.queue_links(self._prioritised(links, page.url))
        self.coverage.note(KnownSource(page.url, "page"), links)
        return adds

    def take_old_articles(self) -> None:
        """For a site with few recent articles, also queue the newest of its older ones."""
        if self._old:
            newest = sorted(self._old, key=lambda found: -found.priority)[:FEWEST_ARTICLES]
            self.queue_links(newest, self._room_for_old())

    async def _fetch(self, source: KnownSource, max_bytes: int) -> tuple[Download, Listing | None]:
        # A feed may be handed to a feed service, but a page that leaves the site has moved.
        is_home = urlsplit(source.url)[2:4] == ("/", "")
        may_follow = self.is_near if source.kind == "page" or is_home else lambda url: True
        options = FetchOptions(self.deadline, may_follow, self.cache.validators(source), max_bytes)
        download = await self.context.fetcher.get(source.url, options)
        if download.status == 304:
            return download, None
        listing: Listing = await self.context.read(read_listing, download, self._started, source.rank)
        download.body = b""  # only its headers are needed now
        return download, listing

    def is_near(self, url: str) -> bool:
        """On the site, or on the host that it is a part of."""
        return self.owns(url) or host_of(url) == host_part(self.site.name)

    def _is_wanted(self, sitemap: KnownSource) -> bool:
        if url_key(sitemap.url) in self.tried:
            return False
        if self.cache.is_old(sitemap) and len(self._old) >= self._room_for_old():
            self.cache.skip_until_changed(sitemap)
            return False
        return True

    async def _read_older_pages(self, source: KnownSource, feed: Listing, links: Links, old: Links) -> None:
        """Follow a paged feed until it meets what is known or old."""
        self._paged.add(url_key(source.url))
        wants_backlog = self._is_first or self._backlog_has_grown
        foreign = [
            found for found in feed.articles[:100] if self.is_near(found.url) and not self.owns(found.url)
        ]
        reaches_back = self.coverage.note(source, links, old + foreign)
        is_gap = not reaches_back and self.coverage.was_read_before(source.url)
        with suppress(Rejected):
            for page in range(1, FEED_PAGES_IN_A_GAP if is_gap else FEED_PAGES):
                if (reaches_back and (old or not wants_backlog)) or feed.kind != "feed" or not feed.sections:
                    return
                download = await self.context.fetcher.get(feed.sections[0], FetchOptions(self.deadline))
                feed = await self.context.read(read_listing, download, self._started, source.rank + page)
                more, old = await self._take_articles(feed, source) if feed.kind == "feed" else ([], [])
                urls = {found.url for found in links}
                if not old and all(found.url in urls for found in more):  # it ignores the page's number
                    return
                links = links + more
                reaches_back = self.coverage.note(source, links, old) or bool(old)

    async def _take_articles(self, listing: Listing, source: KnownSource) -> tuple[Links, Links]:
        """Queue a feed's or sitemap's links. Returns them, and some of those that are too old to queue."""
        if not listing.articles:
            return [], []
        has_own = any(self.owns(found.url) for found in listing.articles)
        feed_proxy = None if has_own else await self._feed_proxy_of(listing)
        recent: Links = []
        undated: Links = []
        old: Links = []
        for found in listing.articles:
            date = found.listed_at or found.modified_at
            (undated if not date else recent if date >= self.cache.horizon else old).append(found)

        def own(links: Links, limit: int | None = None) -> Links:
            return list(islice((f for f in links if self.owns(f.url) or host_of(f.url) == feed_proxy), limit))

        recent, undated, old = own(recent), own(undated, UNDATED_LINKS), own(old, FEWEST_ARTICLES)
        self._old += old
        lately = bool(recent) and recent[0].priority > (self._started - FRESH).timestamp()
        self.fresh |= (lately or bool(undated)) and (listing.kind == "feed" or listing.has_articles)
        said_of_old = {found.url: said for found in self._old if (said := self._announcements.get(found.url))}
        self._announcements = listing.announcements | said_of_old
        self.queue_links(self._prioritised(recent + undated, source.url))
        return recent + undated, old

    def _prioritised(self, links: Links, source_url: str) -> Links:
        """Nothing is news at a site's first visit. Later, so is an undated link that a source has gained."""
        started = int(self._started.timestamp())
        if self._is_first:
            return [found._replace(priority=min(found.priority, started - 1)) for found in links]
        if self._backlog_has_grown or not self.coverage.was_read_before(source_url):
            return links
        return [
            found if found.modified_at else found._replace(priority=started + len(links) - place)
            for place, found in enumerate(links)
        ]

    async def _feed_proxy_of(self, listing: Listing) -> str | None:
        """The feed service whose links count readers and redirect to the site, if that is what they are."""
        first = listing.articles[0].url
        host = host_of(first)
        if listing.kind == "feed" and (not self.is_near(listing.url) or host.startswith("feed")):
            with suppress(Rejected):
                if self.owns((await self.context.fetcher.get(first, FetchOptions(self.deadline))).url):
                    return host
        if host_part(self.site.name) not in with_parents(host):
            self.elsewhere = host
            raise Rejected(Rejection.GONE, listing.url, f"its links lead to {host}")
        return None  # a part of a host may have nothing in the host's feed today

    def queue_links(self, links: Links, limit: int | None = None) -> int:
        if not links:
            return 0
        self.listed.update(link_key(found.url) for found in links[:1000])
        with self.context.db.write() as connection:
            new = enqueue(connection, self.site.name, links, limit, self._announcements)
        self.coverage.new.update(new)
        return len(new)

    def _room_for_old(self) -> int:
        with self.context.db.read() as connection:
            return FEWEST_ARTICLES - count_stored_or_queued(connection, self.site.name, FEWEST_ARTICLES)
