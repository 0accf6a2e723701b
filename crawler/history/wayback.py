"""Asks the Wayback Machine: its CDX API for the captures that it has, and its replay for their bytes.

Setting: WAYBACK_ADDRESS. Without a scheme it is asked over HTTPS, or HTTP if no connection can be made.
"""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from math import inf
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from corpus.blacklist.sites import Address
from corpus.rejections import Rejection
from corpus.utils.dates import parse_date
from corpus.utils.urls import clean_url, host_of
from crawler.download.failures import EMPTY_PAGE, is_outage
from crawler.download.fetcher import Fetcher, FetchOptions
from crawler.download.reachable import try_robots_txt
from crawler.download.response import Download, OutOfTime, Rejected, is_cut_off, last_value

# The archive asks for no more than 24 searches and 480 other requests a minute, and a minute's rest at a 429.
SEARCH_SECONDS, REQUEST_SECONDS, REST_SECONDS = 60 / 24, 60 / 480, 60
RETRY_SECONDS = (2, 8)  # it gives passing errors of 5xx
LONGEST_WAIT_SECONDS = 900  # a longer Retry-After is left to the next command
FAILURES_IN_A_ROW = 4  # of requests with their retries; then the archive is left in peace
ROWS_A_SEARCH = 3000  # one block of its index; larger searches time out
PAGES = (("filter", "statuscode:200"), ("filter", "mimetype:text/html"))

_TIMESTAMP = "%Y%m%d%H%M%S"
_REPLAY = re.compile(r"https?://[^/]+/web/(\d{14})id_/(https?):/+(.+)")
_ORIGINAL_HEADER = "x-archive-orig-"
_OWN_PAGE = re.compile(rb"<(?:title|h1)[^>]*>\s*(?:Wayback Machine|Internet Archive)")


class ArchiveFailed(Exception):
    """The archive cannot be used for now. The message says why."""


class Excluded(Exception):
    """The owner of a site or page has had it taken out of the archive."""


class Capture(NamedTuple):
    at: datetime
    url: str  # as the archive spells it
    status: str = "200"  # "-" for a page that had not changed


class Wayback:
    """One is shared by all sites, so that the limits hold for the whole command."""

    def __init__(self, fetcher: Fetcher, address: Address) -> None:
        self._fetcher, self._address, self._host = fetcher, address, host_of(address.url)
        self._base: str | None = None
        self._searching, self._searched_at = asyncio.Lock(), -inf
        self._failures, self._last_failure = 0, ""
        fetcher.slow_down(self._host, REQUEST_SECONDS)

    async def search(
        self, url: str, *options: tuple[str, object], resume_key: str | None = None
    ) -> tuple[list[Capture], str | None]:
        """One page of captures, and the key of the next. Raises ArchiveFailed or Excluded."""
        given = [(name, f"{v:{_TIMESTAMP}}" if isinstance(v, datetime) else v) for name, v in options]
        paging = {"output": "json", "showResumeKey": "true", "limit": ROWS_A_SEARCH}
        query = urlencode([("url", url), *given, *paging.items()])
        if resume_key:
            query += f"&resumeKey={quote(resume_key, safe='%+')}"  # it comes encoded
        try:
            async with self._searching:
                download = await self._get(f"cdx/search/cdx?{query}", self._is_here, is_search=True)
        except Rejected as rejected:
            if rejected.detail == "HTTP 403":
                raise Excluded from None
            raise ArchiveFailed(rejected.detail) from None
        try:
            captures, next_key = read_captures(download.body)
        except ValueError, TypeError, LookupError, RecursionError:
            raise ArchiveFailed("its reply is no list of captures") from None
        if next_key and next_key == resume_key:
            raise ArchiveFailed("its list of captures does not advance")
        return captures, next_key

    async def first_rows(self, url: str, *options: tuple[str, object]) -> list[Capture]:
        """As many as one search should give. The server may have a lower limit of its own."""
        captures, key = await self.search(url, *options)
        while key and len(captures) < ROWS_A_SEARCH / 2:  # odd rows were left out
            more, key = await self.search(url, *options, resume_key=key)
            captures += more
        return captures

    async def page(
        self, capture: Capture, owns: Callable[[str], bool], is_in_time: Callable[[datetime], bool]
    ) -> tuple[Download, datetime]:
        """The page as its site served it, under the site's URL, and when. Raises Rejected or ArchiveFailed.

        The archive redirects to the nearest capture, however far that is, so every hop is checked.
        """

        def may_follow(url: str) -> bool:
            target = self._capture_at(url)
            return bool(target and owns(target.url) and is_in_time(target.at))

        try:
            download = await self._get(f"web/{capture.at:{_TIMESTAMP}}id_/{capture.url}", may_follow)
        except Rejected as rejected:
            target = self._capture_at(rejected.url)
            if rejected.rejection is Rejection.OFF_SITE and not owns(target.url if target else rejected.url):
                is_own_page = not target and self._is_here(rejected.url)
                raise Rejected(Rejection.GONE if is_own_page else Rejection.OFF_SITE, capture.url) from None
            rejection = Rejection.SERVER_ERROR if is_outage(rejected) else Rejection.GONE
            raise Rejected(rejection, capture.url, rejected.detail) from None
        served, stated_at = self._capture_at(download.url), last_value(download, "memento-datetime")
        if not stated_at and _OWN_PAGE.search(download.body):
            raise Rejected(Rejection.SERVER_ERROR, capture.url, "the archive sent a page of its own")
        if (
            not served
            or not is_in_time(at := parse_date(stated_at) or served.at)
            or is_cut_off(download.body)
        ):
            raise Rejected(Rejection.GONE, capture.url)
        headers = {
            name.removeprefix(_ORIGINAL_HEADER): value
            for name, value in download.headers.items()
            if name.startswith(_ORIGINAL_HEADER) or name == "content-type"
        }
        return Download(served.url, download.status, headers, download.body), at

    async def _get(self, path: str, may_follow: Callable[[str], bool], is_search: bool = False) -> Download:
        options = FetchOptions(inf, may_follow, retries=0)  # the fetcher's own would come too soon
        for pause in (*RETRY_SECONDS, 0):
            try:
                if self._failures >= FAILURES_IN_A_ROW:
                    raise ArchiveFailed(self._last_failure)
                download = await (self._ask_in_turn if is_search else self._ask)(path, options)
            except Rejected as rejected:
                if is_search and rejected.detail == EMPTY_PAGE:  # one way to say that there are none
                    return Download(path, 200, {}, b"[]")
                if not is_outage(rejected):
                    raise
                failure = rejected
                self._fetcher.leave(self._host)  # its robots.txt may be what failed
                if not self._fetcher.held_for(self._host):
                    self._fetcher.hold(self._host, REST_SECONDS if rejected.detail == "HTTP 429" else pause)
            else:
                self._failures = 0
                return download
        self._failures, self._last_failure = self._failures + 1, failure.detail
        raise failure

    async def _ask(self, path: str, options: FetchOptions) -> Download:
        while (wait := self._fetcher.held_for(self._host)) < LONGEST_WAIT_SECONDS:
            await asyncio.sleep(wait)
            with suppress(OutOfTime):  # a long Retry-After came meanwhile
                if not self._base:
                    url, failure = await try_robots_txt(self._fetcher, self._address, inf)
                    if failure:
                        raise failure
                    self._base = url.rstrip("/")
                return await self._fetcher.get(f"{self._base}/{path}", options)
        raise ArchiveFailed("it asked us to come back later")

    async def _ask_in_turn(self, path: str, options: FetchOptions) -> Download:
        await asyncio.sleep(max(0, self._searched_at + SEARCH_SECONDS - monotonic()))
        try:
            return await self._ask(path, options)
        finally:
            self._searched_at = monotonic()

    def _is_here(self, url: str) -> bool:
        return host_of(url) == self._host

    def _capture_at(self, url: str) -> Capture | None:
        """What a replay's URL stands for, with a clean URL."""
        found = _REPLAY.fullmatch(url) if self._is_here(url) else None
        if found and (at := _moment(found[1])) and (original := clean_url(f"{found[2]}://{found[3]}")):
            return Capture(at, original)
        return None


def all_pages_of(scope: str) -> tuple[tuple[str, str], ...]:
    """The options of a search for every web page of a domain, or of a folder."""
    return ("matchType", "prefix" if "/" in scope else "domain"), *PAGES


def read_captures(body: bytes) -> tuple[list[Capture], str | None]:
    """The rows follow one that names their fields. After an empty row comes the resumption key."""
    rows: Any = json.loads(body)
    if not isinstance(rows, list):
        raise TypeError
    if not rows:
        return [], None
    places = [rows[0].index(name) for name in ("timestamp", "original", "statuscode")]
    end = rows.index([]) if [] in rows else len(rows)
    captures = []
    for row in rows[1:end]:
        stamp, url, status = (str(row[place]) for place in places)
        # The index holds whatever its crawlers took for an address.
        if (at := _moment(stamp)) and url.isprintable() and clean_url(url):
            captures.append(Capture(at, url, status))
    return captures, str(rows[end + 1][0]) if rows[end + 1 :] else None


def _moment(timestamp: str) -> datetime | None:
    try:
        return datetime.strptime(timestamp, _TIMESTAMP).replace(tzinfo=UTC)
    except ValueError:
        return None
