"""Fetches a URL through Scrapy. Every hop and retry passes scope, robots.txt and pacing."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from time import monotonic
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    CannotResolveHostError,
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadTimeoutError,
    IgnoreRequest,
)
from scrapy.http import Response
from w3lib.html import get_meta_refresh

from corpus.records import Rejection
from corpus.sites import SiteList
from corpus.urls import clean_url, host_of
from crawler.extraction.walls import is_challenge
from crawler.pacing import Pace, Traffic
from crawler.records import Download, OutOfTime, Rejected, last_value, merge_headers
from crawler.robots import Robots
from crawler.scope import Scope
from crawler.warc_writer import Archive

logger = logging.getLogger(__name__)

REDIRECTS = (301, 302, 303, 307, 308)
REFRESH_PAGE_BYTES = 2000  # a larger page with a meta refresh has content of its own
CONSENT_HOSTS = ("consent.", "guce.", "myprivacy.", "cookiewall.")
_TOO_LARGE = (DownloadCancelledError, IgnoreRequest)  # before and after decompression
_CAUSES: dict[type[Exception], str] = {
    CannotResolveHostError: "its name is not in DNS",
    DownloadConnectionRefusedError: "connection refused",
    DownloadTimeoutError: "timed out",
}


@dataclass(slots=True)
class Terms:
    """How one URL is to be fetched."""

    deadline: float
    may_follow: Callable[[str], bool] = lambda url: True
    headers: Mapping[str, str] = field(default_factory=dict)
    max_bytes: int | None = None  # by default, DOWNLOAD_MAXSIZE
    archive_notes: Mapping[str, str] | None = None  # None unless it is fetched as an article


class Fetcher:
    def __init__(
        self, crawler: Crawler, site_list: SiteList, traffic: Traffic, archive: Archive | None
    ) -> None:
        settings = crawler.settings
        self._engine, self._site_list, self._archive = crawler.engine, site_list, archive
        self._timeout = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._max_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._retries, self._redirects = settings.getint("RETRY_TIMES"), settings.getint("REDIRECT_MAX_TIMES")
        contact = site_list.settings.contact
        self._user_agent = settings["USER_AGENT"] + (f" (+{contact})" if contact else "")
        delay, concurrency = (
            settings.getfloat("DOWNLOAD_DELAY"),
            settings.getint("REQUESTS_PER_SITE"),
        )
        self._paces: dict[str, Pace] = defaultdict(lambda: Pace(traffic, delay, concurrency))
        self._robots: dict[str, dict[str, Robots | Rejected]] = defaultdict(dict)
        self._asking_robots: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._scope = Scope(site_list)
        self._scope.guard_dns()

    async def get(self, url: str, terms: Terms) -> Download:
        """A reply with the status 200 or 304. Raises Rejected or OutOfTime."""
        download = await self._follow(url, terms, obey_robots=True)
        if download.status != 200 and not (download.status == 304 and terms.headers):
            raise _rejected_for_status(download)
        return download

    async def robots(self, url: str, deadline: float) -> Robots:
        """The rules of a URL's origin. While they cannot be had, everything is Rejected (section 2.3.1.4)."""
        parts = urlsplit(url)
        origin, known = f"{parts.scheme}://{parts.netloc}", self._robots[self._pace_key(url)]
        if origin not in known:
            async with self._asking_robots[origin]:
                if origin not in known:
                    known[origin] = await self._fetch_robots(origin, deadline)
        if isinstance(rules := known[origin], Rejected):
            raise Rejected(rules.rejection, url, rules.detail)
        return rules

    def held_for(self, site: str) -> float:
        """For how many more seconds a site has asked to be left alone."""
        return max(0.0, self._paces[site.partition("/")[0]].held_until - monotonic())

    def leave(self, site: str) -> None:
        """Free the memory that a site's rules take."""
        self._robots.pop(site, None)

    async def _fetch_robots(self, origin: str, deadline: float) -> Robots | Rejected:
        try:
            download = await self._follow(f"{origin}/robots.txt", Terms(deadline), obey_robots=False)
        except Rejected as rejected:
            # Endless redirects count as no file (section 2.3.1.2).
            return Robots() if rejected.rejection is Rejection.REDIRECT_LOOP else rejected
        if _is_struggling(download.status):
            return _rejected_for_status(download)
        rules = Robots(download.body if download.status < 300 else b"")
        pace = self._paces[self._pace_key(origin)]
        pace.crawl_delay = max(pace.crawl_delay, rules.crawl_delay)
        return rules

    async def _follow(self, url: str, terms: Terms, obey_robots: bool) -> Download:
        asked = url  # with any tracking parameter that a redirect insists on
        for _ in range(self._redirects + 1):
            if not self._scope.allows(url):
                raise Rejected(Rejection.PRIVATE_ADDRESS, url)
            if obey_robots and not (await self.robots(url, terms.deadline)).allows(asked):
                raise Rejected(Rejection.ROBOTS, url)
            download = await self._download(url, asked, terms)
            if not (location := _redirect_of(download)):
                return download
            if not (target := clean_url(location, url)):
                raise Rejected(Rejection.GONE, url, "it redirects to something that is not a web page")
            if obey_robots and host_of(target).startswith(CONSENT_HOSTS):
                raise Rejected(Rejection.CONSENT_WALL, url)
            if not terms.may_follow(target):
                raise Rejected(Rejection.OFF_SITE, target)
            query = urlsplit(location).query
            url, asked = target, target.partition("?")[0] + (f"?{query}" if query else "")
        raise Rejected(Rejection.REDIRECT_LOOP, url)

    async def _download(self, url: str, asked: str, terms: Terms) -> Download:
        pace = self._paces[self._pace_key(url)]
        outcome = await self._attempt(url, asked, terms, pace)
        for _ in range(self._retries):
            if not _is_worth_retrying(outcome):
                break
            try:
                outcome = await self._attempt(url, asked, terms, pace)
            except OutOfTime:
                break
        if isinstance(outcome, Exception):
            raise self._rejected_for_error(url, outcome)
        if self._archive:
            self._archive.write(outcome, terms.archive_notes)
        return outcome

    async def _attempt(self, url: str, asked: str, terms: Terms, pace: Pace) -> Download | Exception:
        async with pace.turn(terms.deadline):
            if not self._engine.running:
                await asyncio.Future()  # Scrapy is shutting down, and the spider will cancel this task
            timeout = min(self._timeout, terms.deadline - monotonic() + 1)
            meta = {
                "download_timeout": timeout,
                "download_maxsize": terms.max_bytes or self._max_bytes,
                "proxy": _proxy_for(*urlsplit(url)[:2]),
            }
            try:
                request = Request(asked, headers={"User-Agent": self._user_agent, **terms.headers}, meta=meta)
                download = _download_of(url, await self._engine.download_async(request))
            except Exception as error:  # Twisted and OpenSSL share no narrower class
                logger.debug("Could not fetch %s: %r", url, error)
                if timeout < self._timeout and isinstance(error, DownloadTimeoutError):
                    raise OutOfTime from None
                pace.struggled()
                return error
            if _is_struggling(download.status):
                pace.struggled(last_value(download, "retry-after"))
            else:
                pace.coped()
            return download

    def _pace_key(self, url: str) -> str:
        """The listed host, so that a site's subdomains and parts share their turns."""
        site = self._site_list.find(url)
        return site.name.partition("/")[0] if site else host_of(url)

    def _rejected_for_error(self, url: str, error: Exception) -> Rejected:
        if isinstance(error, _TOO_LARGE):
            return Rejected(Rejection.TOO_LARGE, url)
        if _is_bad_certificate(error):
            return Rejected(Rejection.BAD_CERTIFICATE, url)
        if urlsplit(url).hostname in self._scope.refused:
            return Rejected(Rejection.PRIVATE_ADDRESS, url)
        return Rejected(Rejection.UNREACHABLE, url, _CAUSES.get(type(error), "the connection failed"))


@lru_cache(maxsize=1024)
def _proxy_for(scheme: str, authority: str) -> str | None:
    """Left to itself, Scrapy reads the whole environment for every request."""
    return None if proxy_bypass(authority) else getproxies().get(scheme)


def _download_of(url: str, response: Response) -> Download:
    # As UTF-8, since that is how servers send an unescaped Location.
    headers = merge_headers(
        (name.decode(errors="replace"), value.decode(errors="replace"))
        for name, values in response.headers.items()
        for value in values
    )
    return Download(url, response.status, headers, response.body)


def _redirect_of(download: Download) -> str | None:
    if download.status in REDIRECTS:
        return last_value(download, "location")
    if download.status == 200 and len(download.body) < REFRESH_PAGE_BYTES:
        try:
            target = get_meta_refresh(download.body.decode(errors="replace"), download.url)[1]
        except ValueError:
            return None
        return target if target != download.url else None
    return None


def _is_struggling(status: int) -> bool:
    return status >= 500 or status in (408, 429)


def _is_bad_certificate(error: Exception) -> bool:
    # Twisted wraps the cause in several layers, which differ with the moment of failure.
    return any(
        mark in repr(error) + str(error) for mark in ("certificate verify failed", "VerificationError")
    )


def _is_worth_retrying(outcome: Download | Exception) -> bool:
    if isinstance(outcome, Download):
        return _is_struggling(outcome.status)
    return not (isinstance(outcome, _TOO_LARGE) or type(outcome) in _CAUSES or _is_bad_certificate(outcome))


def _rejected_for_status(download: Download) -> Rejected:
    if is_challenge(download.headers):
        rejection = Rejection.CHALLENGE
    elif download.status == 402:
        rejection = Rejection.PAYWALL
    elif download.status in (404, 410):
        rejection = Rejection.GONE
    elif download.status >= 500 or download.status == 408:
        rejection = Rejection.SERVER_ERROR
    else:
        rejection = Rejection.BLOCKED
    return Rejected(rejection, download.url, f"HTTP {download.status}")
