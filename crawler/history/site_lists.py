"""Queues the period's articles that a live site lists: in its WordPress API, its sitemaps and its feeds."""

import json
import re
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from itertools import count
from math import inf
from urllib.parse import urlencode, urljoin

from corpus.history.checkpoints import DONE, Checkpoints
from corpus.history.period import Period
from corpus.history.queue import PastLink, Queue
from corpus.rejections import Rejection
from corpus.utils.dates import now, parse_date
from corpus.utils.urls import clean_url, url_key
from crawler.discovery.explorer import MAX_FEEDS, SITEMAP_PATHS
from crawler.discovery.listing import Listing, read_listing
from crawler.discovery.source_cache import MAX_SITEMAP_DEPTH
from crawler.download.failures import is_outage
from crawler.download.fetcher import FetchOptions
from crawler.download.response import Download, Rejected, last_value
from crawler.history.addresses import past_link, periods_named
from crawler.history.identity import Identity
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import FAILURES_IN_A_ROW

POSTS_A_PAGE = 100  # the most that WordPress allows
WORDPRESS, GOES_BACK = "wordpress", "goes back"
FIRST_MONTH = timedelta(days=32)
_POST_SITEMAP = re.compile(r"post-sitemap|sitemap-posts-post-")  # Yoast's and WordPress's own


class SiteLists:
    """`failures` has the lists that may be readable another time."""

    def __init__(
        self,
        context: CrawlContext,
        queue: Queue,
        period: Period,
        checkpoints: Checkpoints,
        owns: Callable[[str], bool],
    ) -> None:
        self._context, self._queue, self._checkpoints, self._owns = context, queue, checkpoints, owns
        self._period = period.padded()
        self._tried: set[str] = set()
        self.failures: list[Rejected] = []

    async def read(self, home: str, front: Identity | None, named: list[str]) -> bool:
        """Whether the site has any list. `named` are the addresses in its entry. Raises OutOfTime."""
        root = front and front.wordpress_api
        try:
            await self._read_posts(root or urljoin(home, "/wp-json/"))
        except Rejected as rejected:
            if self._checkpoints.get(WORDPRESS) or (root and is_outage(rejected)):
                self.failures.append(rejected)
        robots = await self._context.fetcher.robots(home, inf)
        # A robots.txt may name only the sitemap of the last two days' news.
        guesses = [urljoin(home, path) for path in (*SITEMAP_PATHS, "/wp-sitemap.xml")]
        has_list = bool(self._checkpoints.get(WORDPRESS))
        for url in [*robots.sitemaps(home), *named, *(front.feeds[:MAX_FEEDS] if front else [])]:
            has_list |= await self._read_source(url)
        for url in guesses:
            if url_key(url) in self._tried:
                break
            if await self._read_source(url, is_guess=True):
                return True
        if front and not has_list:
            self._add(list(map(past_link, front.articles)))
        return has_list or bool(self.failures)

    def _add(self, links: list[PastLink]) -> None:
        self._queue.add(link for link in links if self._owns(link.url))
        if any(link.latest < self._period.since + FIRST_MONTH for link in links):
            self._checkpoints.set(GOES_BACK, True)

    async def _read_posts(self, root: str) -> None:
        if (done := self._checkpoints.get(WORDPRESS)) == DONE:
            return
        # The API compares the site's local times. In the order of ids, a new post moves no other.
        after, before = (f"{moment:%Y-%m-%dT%H:%M:%S}" for moment in self._period)
        query = {"after": after, "before": before, "per_page": POSTS_A_PAGE, "orderby": "id", "order": "asc"}
        route = f"{root.rstrip('/')}/wp/v2/posts{'&' if '?' in root else '?'}"  # as in /?rest_route=/
        earlier: list[PastLink] = []
        for page in count((done or 0) + 1):
            url = route + urlencode(query | {"_fields": "link,date_gmt", "page": page})
            try:
                download = await self._context.fetcher.get(url, FetchOptions(inf))
            except Rejected as rejected:
                if page > 1 and rejected.detail == "HTTP 400":  # its answer past the last page
                    break
                raise
            posts = read_posts(download)
            if posts and [post.url for post in posts] == [post.url for post in earlier]:
                raise Rejected(Rejection.SERVER_ERROR, url, "it gives the same posts on every page")
            self._add(posts)
            pages = last_value(download, "x-wp-totalpages")
            if page >= int(pages) if re.fullmatch("[0-9]{1,9}", pages) else not posts:
                break
            self._checkpoints.set(WORDPRESS, page)
            earlier = posts
        self._checkpoints.set(WORDPRESS, DONE)

    async def _read_source(self, url: str, depth: int = 1, is_guess: bool = False) -> bool:
        """Whether it is a sitemap, an index or a feed."""
        if self._checkpoints.get(url) == DONE:
            return True
        if url_key(url) in self._tried or len(self.failures) >= FAILURES_IN_A_ROW:
            return False
        self._tried.add(url_key(url))
        try:
            listing = await self._context.read_source(partial(self._listing, url))
        except Rejected as rejected:
            if is_outage(rejected) and not is_guess:
                self.failures.append(rejected)
            return False
        if listing.kind in ("page", "unknown"):
            if depth > 1:  # an error page, where an index promised a sitemap
                self.failures.append(Rejected(Rejection.SERVER_ERROR, url, "it is no sitemap"))
            return False
        failures = len(self.failures)
        self._queue_articles(listing)
        for sitemap in self._sitemaps_of_period(listing) if depth < MAX_SITEMAP_DEPTH else ():
            await self._read_source(sitemap, depth + 1)
        if len(self.failures) == failures:
            self._checkpoints.set(url, DONE)
        return True

    async def _listing(self, url: str, max_bytes: int) -> Listing:
        download = await self._context.fetcher.get(url, FetchOptions(inf, max_bytes=max_bytes))
        listing: Listing = await self._context.read(read_listing, download, now(), 0)
        return listing

    def _queue_articles(self, listing: Listing) -> None:
        links = [past_link(found.url, found.listed_at, found.modified_at) for found in listing.articles]
        # A change after the period says nothing of publication, so such a page must be fetched to tell.
        if self._checkpoints.get(WORDPRESS) == DONE and _POST_SITEMAP.search(listing.url):
            links = [link for link in links if link.earliest or link.latest < self._period.until]
        self._add(links)

    def _sitemaps_of_period(self, index: Listing) -> list[str]:
        named = periods_named([found.url for found in index.sitemaps])
        return [
            found.url
            for found in index.sitemaps
            if self._period.overlaps(*named.get(found.url, (None, found.modified_at or now())))
        ]


def read_posts(download: Download) -> list[PastLink]:
    """Raises Rejected if it is no list of posts."""
    text = download.body.decode(errors="replace")
    start = re.search(r'\[\s*(?:\{\s*"|\]\s*$)', text)  # plugins print warnings before it
    try:
        posts = json.loads(text[start.start() :] if start else "")
        pairs = [(clean_url(post["link"], download.url), str(post.get("date_gmt"))) for post in posts]
    except ValueError, TypeError, LookupError, AttributeError, RecursionError:
        raise Rejected(Rejection.SERVER_ERROR, download.url, "it is no list of posts") from None
    return [past_link(url, parse_date(date)) for url, date in pairs if url]
