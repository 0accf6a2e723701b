"""What is remembered of one site's sources, and so which of them are worth asking in this run."""

from datetime import datetime, time, timedelta

from corpus.crawl_state.sources import KnownSource
from corpus.utils.urls import url_key
from crawler.discovery.listing import Listing
from crawler.download.response import Download

MAX_SITEMAP_DEPTH = 3  # an index of indexes of sitemaps
SPARE_SITEMAPS = 110  # of one index, beyond one for each day of the backlog
OLD_SITEMAPS_KEPT = 25  # for a site with few recent articles
LIVE_SITEMAPS = 3  # an index's newest, where new articles appear
SECTION_SITEMAPS = 8  # the newest of an index without dates, which may have one for each section
SECTION_IS_IDLE_AFTER = timedelta(days=30)
REREAD_UNDATED_AFTER = timedelta(days=7)  # the others of such an index
# Some feeds keep a stale ETag, and some indexes a stale lastmod, so now and then they are fetched in full.
FULL_FETCH_AFTER = timedelta(hours=12)
FULL_FETCH_AFTER_UNCHANGED = 4


class SourceCache:
    """A site's known feeds, sitemaps and pages, with their validators for conditional requests."""

    def __init__(self, known: list[KnownSource], now: datetime, backlog_days: int) -> None:
        self._known = {source.url: source for source in known}
        self._now, self._backlog_days = now, backlog_days
        self.horizon = now - timedelta(days=backlog_days)
        for source in known:
            if (source.backlog_days or 0) < backlog_days:  # its older links were passed over
                source.read_at = None

    def all(self) -> list[KnownSource]:
        for _ in range(MAX_SITEMAP_DEPTH):  # a sitemap goes with the index that named it
            self._known = {
                url: s for url, s in self._known.items() if not s.parent or s.parent in self._known
            }
        return list(self._known.values())

    def roots(self) -> list[KnownSource]:
        return [source for source in self._known.values() if not source.parent]

    def add(self, source: KnownSource) -> None:
        self._known[source.url] = source

    def forget(self, url: str) -> None:
        self._known.pop(url, None)

    def validators(self, source: KnownSource) -> dict[str, str]:
        """The headers of a conditional request, unless a full fetch is due."""
        if self._is_due_in_full(source):
            return {}
        validators = {"If-None-Match": source.etag, "If-Modified-Since": source.last_modified}
        return {name: value for name, value in validators.items() if value}

    def remember(self, source: KnownSource, listing: Listing, download: Download) -> None:
        self.forget(source.url)
        if not source.parent and (listing.kind == "page" or url_key(listing.url) == url_key(source.url)):
            source.url = listing.url  # saves the next run a redirect
        source.kind, source.read_at, source.times_unchanged = listing.kind, self._now, 0
        source.backlog_days = self._backlog_days
        source.etag, source.last_modified = (
            _safe_header(download, name) for name in ("etag", "last-modified")
        )
        dates = (found.modified_at for found in listing.articles + listing.sitemaps if found.modified_at)
        source.newest_at = max(dates, default=None)
        self.add(source)
        if listing.kind == "sitemap_index":
            self._remember_sitemaps(source, listing)

    def live_sitemaps(self, in_full: bool) -> list[KnownSource]:
        """The newest sitemaps, unless their index can be believed that they have not changed."""
        read = [source for source in self.all() if source.parent and source.read_at]
        read.sort(key=lambda source: (-(source.newest_at or self.horizon).timestamp(), source.rank))
        live = []
        for source in read[:LIVE_SITEMAPS] + list(
            filter(self._is_section, read[LIVE_SITEMAPS:SECTION_SITEMAPS])
        ):
            if in_full:
                source.times_unchanged = FULL_FETCH_AFTER_UNCHANGED
            # A lastmod with no time of day stays the same while the day's articles are added.
            if not source.modified_at or source.modified_at.time() == time() or self._is_due_in_full(source):
                live.append(source)
            else:
                source.times_unchanged += 1
        return live

    def unread_sitemaps(self) -> list[KnownSource]:
        """New and changed sitemaps, newest first. Then those without `lastmod` last read a week ago."""
        long_ago = self._now - REREAD_UNDATED_AFTER
        sitemaps = (source for source in self._known.values() if source.parent)
        unread = (s for s in sitemaps if not s.read_at or (not s.modified_at and s.read_at < long_ago))
        return sorted(unread, key=lambda source: (bool(source.read_at), source.rank))

    def skip_until_changed(self, sitemap: KnownSource) -> None:
        """Leave a sitemap until its index says that it has changed."""
        sitemap.read_at, sitemap.newest_at = self._now, self.horizon - timedelta(days=1)
        sitemap.backlog_days = self._backlog_days

    def is_old(self, sitemap: KnownSource) -> bool:
        return bool(sitemap.modified_at and sitemap.modified_at < self.horizon)

    def _is_section(self, sitemap: KnownSource) -> bool:
        return (
            not sitemap.modified_at and (sitemap.newest_at or self._now) > self._now - SECTION_IS_IDLE_AFTER
        )

    def _is_due_in_full(self, source: KnownSource) -> bool:
        overdue = not source.read_at or source.read_at < self._now - FULL_FETCH_AFTER
        return overdue or source.times_unchanged >= FULL_FETCH_AFTER_UNCHANGED

    def _remember_sitemaps(self, index: KnownSource, listing: Listing) -> None:
        earlier = {url: self._known.pop(url) for url, s in list(self._known.items()) if s.parent == index.url}
        if self._depth(index) == MAX_SITEMAP_DEPTH:
            return
        old = 0
        for rank, found in enumerate(listing.sitemaps[: self._backlog_days + SPARE_SITEMAPS]):
            sitemap = earlier.get(found.url) or KnownSource(found.url, "sitemap", index.url)
            sitemap.rank = rank
            if found.modified_at != sitemap.modified_at:
                sitemap.modified_at, sitemap.read_at = found.modified_at, None
            old += self.is_old(sitemap)
            if not self.is_old(sitemap) or old <= OLD_SITEMAPS_KEPT:
                self._known.setdefault(found.url, sitemap)

    def _depth(self, source: KnownSource) -> int:
        depth = 1
        while source.parent in self._known and depth < MAX_SITEMAP_DEPTH:
            source, depth = self._known[source.parent], depth + 1
        return depth


def _safe_header(download: Download, header: str) -> str | None:
    value = download.headers.get(header, "")
    return value if 0 < len(value) < 500 and value.isascii() and value.isprintable() else None
