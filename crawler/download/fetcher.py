"""Fetches a URL through Scrapy. Every hop and retry passes the address guard, robots.txt and the throttle.

Settings: DOWNLOAD_DELAY, DOWNLOAD_TIMEOUT, DOWNLOAD_MAXSIZE, RETRY_TIMES, REDIRECT_MAX_TIMES, USER_AGENT.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from time import monotonic
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadTimeoutError

from corpus.blacklist.sites import SiteList, host_part
from corpus.rejections import Rejection
from corpus.utils.urls import clean_url, host_of
from crawler.download import failures, redirects
from crawler.download.middleware import CHECKED_URL
from crawler.download.private_addresses import AddressGuard
from crawler.download.response import Download, OutOfTime, Rejected, last_value
from crawler.download.robots import Robots
from crawler.download.throttle import SharedLimits, SiteThrottle
from crawler.download.tls import require_trust_store
from crawler.warc.recorder import WarcRecorder

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class FetchOptions:
    """How one URL is to be fetched."""

    deadline: float
    may_follow: Callable[[str], bool] = lambda url: True
    headers: Mapping[str, str] = field(default_factory=dict)
    max_bytes: int | None = None  # by default, DOWNLOAD_MAXSIZE
    archive_notes: Mapping[str, str] | None = None  # None unless it is fetched as an article
    retries: int | None = None  # by default, RETRY_TIMES


class Fetcher:
    """Downloads single URLs, and follows their redirects itself."""

    def __init__(
        self, crawler: Crawler, site_list: SiteList, limits: SharedLimits, archive: WarcRecorder | None
    ) -> None:
        settings = crawler.settings
        self._engine, self._site_list, self._archive = crawler.engine, site_list, archive
        self._stats = crawler.stats
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._retries, self._redirects = settings.getint("RETRY_TIMES"), settings.getint("REDIRECT_MAX_TIMES")
        contact = site_list.settings.contact
        self._user_agent = settings["USER_AGENT"] + (f" (+{contact})" if contact else "")
        delay, concurrency = (
            settings.getfloat("DOWNLOAD_DELAY"),
            settings.getint("REQUESTS_PER_SITE"),
        )
        self._throttles: dict[str, SiteThrottle] = defaultdict(
            lambda: SiteThrottle(limits, delay, concurrency)
        )
        self._robots: dict[str, dict[str, Robots | Rejected]] = defaultdict(dict)
        self._asking_robots: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._addresses = AddressGuard(site_list)
        self._addresses.guard_dns()
        self.schemes_answered: set[str] = set()
        require_trust_store()

    async def get(self, url: str, options: FetchOptions) -> Download:
        """A whole page, or the 304 that answers a conditional request. Raises Rejected or OutOfTime."""
        download = await self._follow(url, options, obey_robots=True)
        if (download.status in failures.WHOLE and download.body) or (
            download.status == 304 and options.headers
        ):
            return download
        raise failures.rejected_for_status(download)

    async def robots(self, url: str, deadline: float) -> Robots:
        """The rules of a URL's origin. While they cannot be had, everything is Rejected (section 2.3.1.4)."""
        parts = urlsplit(url)
        origin, known = f"{parts.scheme}://{parts.netloc}", self._robots[self._throttle_key(url)]
        if origin not in known:
            async with self._asking_robots[origin]:
                if origin not in known:
                    known[origin] = await self._fetch_robots(origin, deadline)
        if isinstance(rules := known[origin], Rejected):
            raise Rejected(rules.rejection, url, rules.detail)
        return rules

    async def check_request(self, asked: str) -> None:
        """Raises Rejected if a request that was not made here breaks our rules."""
        if not (url := clean_url(asked)):
            raise Rejected(Rejection.GONE, asked, "it is not a web page")
        await self._check(url, asked, monotonic() + self._timeout, urlsplit(url).path != "/robots.txt")

    def held_for(self, site: str) -> float:
        """For how many more seconds a site has asked to be left alone."""
        return max(0.0, self._throttles[host_part(site)].held_until - monotonic())

    def hold(self, host: str, seconds: float) -> None:
        """Send it nothing for so long."""
        self._throttles[host].hold(seconds)

    def slow_down(self, host: str, delay: float) -> None:
        throttle = self._throttles[host]
        throttle.crawl_delay = max(throttle.crawl_delay, delay)

    def crawl_delay(self, site: str) -> float:
        return self._throttles[host_part(site)].crawl_delay

    def leave(self, site: str) -> None:
        """Free the memory that a site's rules take."""
        self._robots.pop(site, None)

    async def _fetch_robots(self, origin: str, deadline: float) -> Robots | Rejected:
        try:
            download = await self._follow(f"{origin}/robots.txt", FetchOptions(deadline), obey_robots=False)
        except Rejected as rejected:
            if rejected.rejection is Rejection.TOO_LARGE:  # which is no verdict on the pages
                return Rejected(Rejection.SERVER_ERROR, origin, "its robots.txt is too large")
            # Redirects that lead to no file count as no file (section 2.3.1.2).
            return Robots() if rejected.rejection in (Rejection.REDIRECT_LOOP, Rejection.GONE) else rejected
        if failures.is_struggling(download.status):
            return failures.rejected_for_status(download)
        rules = Robots(download.body if download.status < 300 else b"")
        self.slow_down(self._throttle_key(origin), rules.crawl_delay)
        return rules

    async def _check(self, url: str, asked: str, deadline: float, obey_robots: bool) -> None:
        if not self._addresses.allows(url):
            raise Rejected(Rejection.PRIVATE_ADDRESS, url)
        if obey_robots and not (await self.robots(url, deadline)).allows(asked):
            raise Rejected(Rejection.ROBOTS, url)

    async def _follow(self, url: str, options: FetchOptions, obey_robots: bool) -> Download:
        asked = url  # with any tracking parameter that a redirect insists on
        cookies, hop = redirects.ChainCookies(), options
        for _ in range(self._redirects + 1):
            await self._check(url, asked, options.deadline, obey_robots)
            download = await self._download(url, asked, hop)
            if download.url != url and not options.may_follow(download.url):  # a middleware led there
                raise Rejected(Rejection.OFF_SITE, download.url)
            if not (location := redirects.redirect_of(download)):
                return download
            if not (target := clean_url(location, url)):
                raise Rejected(Rejection.GONE, url, "it redirects to something that is not a web page")
            if obey_robots and (wall := redirects.redirect_wall(target)) and not redirects.redirect_wall(url):
                raise Rejected(wall, url, f"it redirects to {target.partition('?')[0]}")
            if not options.may_follow(target):
                raise Rejected(Rejection.OFF_SITE, target)
            cookies.take(download)
            hop = replace(options, headers={**options.headers, **cookies.headers_for(target)})
            query = location.partition("#")[0].partition("?")[2]
            url, asked = target, target.partition("?")[0] + (f"?{query}" if query else "")
        raise Rejected(Rejection.REDIRECT_LOOP, url)

    async def _download(self, url: str, asked: str, options: FetchOptions) -> Download:
        throttle = self._throttles[self._throttle_key(url)]
        outcome = await self._attempt(url, asked, options, throttle)
        for _ in range(self._retries if options.retries is None else options.retries):
            if not failures.is_worth_retrying(outcome):
                break
            cause = f"HTTP {outcome.status}" if isinstance(outcome, Download) else type(outcome).__name__
            logger.info("Retrying %s (%s)", url, cause)
            self._stats.inc_value("retry/count")
            try:
                outcome = await self._attempt(url, asked, options, throttle)
            except OutOfTime:
                break
        via_proxy = bool(_proxy_for(*urlsplit(url)[:2]))
        if isinstance(outcome, Exception):
            if urlsplit(url).hostname in self._addresses.refused:
                raise Rejected(Rejection.PRIVATE_ADDRESS, url)
            raise failures.rejected_for_error(url, outcome, via_proxy)
        if via_proxy and outcome.status == 407:
            raise Rejected(Rejection.PROXY, url, failures.PROXY_PASSWORD)
        self.schemes_answered.add(urlsplit(url).scheme)
        if self._archive:
            self._archive.write(outcome, options.archive_notes)
        return outcome

    async def _attempt(
        self, url: str, asked: str, options: FetchOptions, throttle: SiteThrottle
    ) -> Download | Exception:
        async with throttle.turn(options.deadline):
            await self.wait_if_closing()
            timeout = min(self._timeout, options.deadline - monotonic() + 1)
            # These keys hold back Scrapy's own middlewares, should a user turn them on.
            meta = dict.fromkeys(["dont_redirect", "dont_retry", "dont_merge_cookies"], True) | {
                "download_timeout": timeout,
                "download_maxsize": options.max_bytes or self._max_bytes,
                "proxy": _proxy_for(*urlsplit(url)[:2]),
            }
            try:
                request = Request(
                    asked, headers={"User-Agent": self._user_agent, **options.headers}, meta=meta
                )
                request.meta[CHECKED_URL] = request.url
                response = await self._engine.download_async(request)
                reached = url if response.url == request.url else clean_url(response.url) or url
                download = failures.download_of(reached, response)
            except Rejected, OutOfTime:  # from SafetyMiddleware
                raise
            except Exception as error:  # Twisted and OpenSSL share no narrower class
                await self.wait_if_closing()  # a request that we dropped says nothing of its page
                logger.debug("Could not fetch %s: %r", url, error)
                if timeout < self._timeout and isinstance(error, DownloadTimeoutError):
                    raise OutOfTime from None
                throttle.record_failure()
                return error
            if failures.is_struggling(download.status):
                throttle.record_failure(last_value(download, "retry-after"))
            else:
                throttle.record_success()
            return download

    async def wait_if_closing(self) -> None:
        if not self._engine.running:
            await asyncio.Future()  # until the spider cancels this task

    def _throttle_key(self, url: str) -> str:
        """The listed host, so that a site's subdomains and parts share their turns."""
        site = self._site_list.find(url)
        return host_part(site.name) if site else host_of(url)


@lru_cache(maxsize=1024)
def _proxy_for(scheme: str, authority: str) -> str | None:
    """Left to itself, Scrapy reads the whole environment for every request."""
    return None if proxy_bypass(authority) else getproxies().get(scheme)
