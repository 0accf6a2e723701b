"""When a site may be asked again: our delay, its Crawl-delay and Retry-After, and its recent errors."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from math import inf
from time import monotonic

from corpus.utils.dates import parse_date
from crawler.download.response import OutOfTime

LONGEST_HOLD_SECONDS = 60  # a longer Retry-After is left to a later run
LONGEST_PAUSE_SECONDS = 4  # after errors; a visit gives up after a few of them anyway
LONGEST_BACK_OFF = timedelta(days=7)


class SharedLimits:
    """The limits that all sites share. Its queue is first come, first served, which keeps it fair."""

    def __init__(self, concurrency: int, has_room: Callable[[], Awaitable[object]]) -> None:
        self.places = asyncio.Semaphore(concurrency)
        self.has_room = has_room


class SiteThrottle:
    """Spaces out one site's requests. Times are `time.monotonic`'s."""

    def __init__(self, limits: SharedLimits, delay: float, concurrency: int) -> None:
        self.crawl_delay = 0.0
        self.held_until = -inf  # by Retry-After
        self._limits, self._delay = limits, delay
        self._places, self._next_in_line = asyncio.Semaphore(concurrency), asyncio.Lock()
        self._started = self._ended = -inf
        self._pause = 0.0

    @asynccontextmanager
    async def turn(self, deadline: float) -> AsyncIterator[None]:
        async with self._places:
            async with self._next_in_line:
                await self._take_place(deadline)
            try:
                yield
            finally:
                self._ended = monotonic()
                self._limits.places.release()

    def record_success(self) -> None:
        self._pause = 0

    def record_failure(self, retry_after: str | None = None) -> None:
        self._pause = min(max(2 * self._pause, self._delay, 0.1), LONGEST_PAUSE_SECONDS)
        if retry_after:
            self.hold(_seconds(retry_after))

    def hold(self, seconds: float) -> None:
        self.held_until = max(self.held_until, monotonic() + seconds)

    async def _take_place(self, deadline: float) -> None:
        while True:
            if (
                max(self._ready_at(), monotonic()) > deadline
                or self.held_until > monotonic() + LONGEST_HOLD_SECONDS
            ):
                raise OutOfTime
            if (wait := self._ready_at() - monotonic()) > 0:
                await asyncio.sleep(wait)
                continue
            await self._limits.has_room()
            await self._limits.places.acquire()
            if self._ready_at() <= monotonic() <= deadline:  # a Retry-After may have come meanwhile
                self._started = monotonic()
                return
            self._limits.places.release()

    def _ready_at(self) -> float:
        # A site's own delay also counts from the last reply, so that it never sees a shorter gap.
        asked = max(self._started, self._ended) + max(self.crawl_delay, self._pause)
        return max(self._started + self._delay, asked, self.held_until)


def _seconds(retry_after: str) -> float:
    """Retry-After is a number of seconds or a date (RFC 9110, section 10.2.3)."""
    if retry_after.strip().replace(".", "", 1).isdecimal():
        seconds = float(retry_after)
    else:
        date = parse_date(retry_after)
        seconds = (date - datetime.now(UTC)).total_seconds() if date else 0
    return min(seconds, LONGEST_BACK_OFF.total_seconds())
