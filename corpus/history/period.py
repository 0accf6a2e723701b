"""The period that a history crawl covers."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from corpus.errors import NewssiftError
from corpus.utils.dates import now, parse_date

FIRST_YEAR = 1990
DAY = timedelta(days=1)  # also what a time zone can add to a date


class Period(NamedTuple):
    since: datetime
    until: datetime  # the first moment after it

    @classmethod
    def of_month(cls, year: int, month: int | None = None) -> Period:
        """Without a month, the whole year."""
        start = datetime(year, 1 if month is None else month, 1, tzinfo=UTC)
        last = month or 12
        return cls(start, datetime(year + last // 12, last % 12 + 1, 1, tzinfo=UTC))

    def overlaps(self, earliest: datetime | None, latest: datetime) -> bool:
        return latest >= self.since and not (earliest and earliest >= self.until)

    def padded(self) -> Period:
        """Wide enough for dates in any time zone."""
        return Period(self.since - DAY, self.until + DAY)

    def months(self) -> Iterator[datetime]:
        """The start of each of its months that has begun."""
        month = Period.of_month(self.since.year, self.since.month)
        while month.since < min(self.until, now()):
            yield month.since
            month = Period.of_month(month.until.year, month.until.month)


def parse_period(since: str, until: str | None) -> Period:
    """Both ends are included whole."""
    start = parse_span(since, "since").since
    if start > now():
        raise NewssiftError(f"`since` is in the future: {start:%Y-%m-%d}.")
    end = now() + DAY if until is None else parse_span(until, "until").until
    if end <= start:
        raise NewssiftError(f"`until` ({until}) is before `since` ({since}).")
    return Period(start, end)


def parse_span(typed: str, name: str) -> Period:
    """A year, a month, a day or a second."""
    span = None
    if short := re.fullmatch(r"([0-9]{4})(?:[-/]([0-9]{1,2}))?", typed.strip()):
        with suppress(ValueError):
            span = Period.of_month(int(short[1]), int(short[2]) if short[2] else None)
    elif (start := parse_date(typed)) and start.year < now().year + 100:
        is_day = ":" not in typed and start.time() == time()
        span = Period(start, start + (DAY if is_day else timedelta(seconds=1)))
    if not span or span.since.year < FIRST_YEAR:
        raise NewssiftError(
            f"`{name}` must be a year, month or day from {FIRST_YEAR} on, such as 2024, 2024-03 or "
            f"2024-03-14, not {typed[:40]!r}."
        )
    return span
