"""Whether what a site's sources list today joins up with what they listed before."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import NamedTuple

from corpus.crawl_state.links import link_key
from corpus.crawl_state.sources import KnownSource
from corpus.records import DiscoveredLink
from corpus.utils.urls import url_key

NEWEST_COMPARED, OLDEST_COMPARED = 1000, 10  # of a source's links
NEARLY_ALL = 0.8  # a sitemap may be some minutes behind the feed
WITHIN_ERROR = 0.6  # of an estimate from the pace of a few dozen items
FEWEST_ITEMS = 5  # fewer that are all new may be all that there were


class _LastRead(NamedTuple):
    at: datetime | None
    newest_at: datetime | None


@dataclass(frozen=True)
class _Seen:
    kind: str
    keys: set[int]
    reaches_back: bool  # to what was known
    is_gap: bool
    estimate: int | None  # of the articles in the gap


class Coverage:
    """A feed whose items are all new shows a gap, unless other sources fill it."""

    def __init__(self, known: Sequence[KnownSource], now: datetime) -> None:
        self.new: set[int] = set()  # the keys of the links that this visit has queued
        self._now = now
        self._last_read = {
            url_key(source.url): _LastRead(source.read_at, source.newest_at)
            for source in known
            if source.read_at or source.backlog_days
        }
        self._has_only_pages = all(source.kind == "page" for source in known)
        self._seen: dict[str, _Seen] = {}

    def was_read_before(self, url: str) -> bool:
        return url_key(url) in self._last_read

    def note(
        self, source: KnownSource, links: list[DiscoveredLink], unqueued: Sequence[DiscoveredLink] = ()
    ) -> bool:
        """Call it once a source's `links` are queued, newest first. True if it reaches back to what is known.

        The `unqueued` are too old, or another site's.
        """
        last = self._last_read.get(url_key(source.url))
        newest_at = last.newest_at if last else None
        compared = links[:NEWEST_COMPARED] + links[NEWEST_COMPARED:][-OLDEST_COMPARED:]
        keys = {link_key(found.url) for found in compared}
        dates = [found.modified_at for found in unqueued if found.modified_at]
        earlier = [
            found.modified_at
            for found in compared
            if link_key(found.url) not in self.new or _is_renamed(found, newest_at)
        ]
        earlier += [date for date in dates if not newest_at or date <= newest_at]
        # A few items that are older than the last ones we saw are pinned, and show nothing.
        reaches_back = 2 * len(earlier) >= len(compared) + len(dates) or any(
            not (date and newest_at) or date >= newest_at for date in earlier
        )
        is_stream = not source.parent and (source.kind != "page" or self._has_only_pages)
        is_gap = bool(last and is_stream and not reaches_back)
        new = [found for found in links if link_key(found.url) in self.new] if is_gap else []
        estimate = self._estimate(new, last) if last else None
        # An index's sitemaps are the parts of one list.
        self._seen[url_key(source.url)] = _Seen(
            source.kind, keys, reaches_back or bool(source.parent), is_gap, estimate
        )
        return reaches_back

    def is_mostly_new(self, url: str) -> bool:
        seen = self._seen.get(url_key(url))
        return bool(seen and len(seen.keys & self.new) > len(seen.keys) / 2)

    @property
    def has_all_new_source(self) -> bool:
        return any(seen.keys and seen.keys <= self.new for seen in self._seen.values())

    @property
    def has_open_gap(self) -> bool:
        return any(seen.is_gap and not self._is_filled(seen) for seen in self._seen.values())

    @property
    def missed(self) -> int:
        """About how many articles no source listed. Negative if some that seemed missed have turned up."""
        return max((self._missed_in(seen) for seen in self._seen.values() if seen.is_gap), default=0)

    def _missed_in(self, gap: _Seen) -> int:
        beyond_found = (gap.estimate or 0) - len(self.new - gap.keys)
        if self._is_filled(gap):
            return min(beyond_found, 0)
        if len(gap.keys) < FEWEST_ITEMS:
            return max(beyond_found, 0)
        return len(gap.keys) if gap.estimate is None else max(beyond_found, 1)

    def _is_filled(self, gap: _Seen) -> bool:
        joined = [seen for seen in self._seen.values() if seen.reaches_back]
        extra, most = self.new - gap.keys, NEARLY_ALL * len(gap.keys)
        streams = [seen.keys for seen in joined if seen.kind != "page"]
        if streams and len(gap.keys & set().union(*streams)) >= most:
            return True
        # A page may be one section of many, or reach back only in its sidebar.
        is_enough = len(extra) >= WITHIN_ERROR * (gap.estimate or 0)
        return any(seen.keys & extra and (is_enough or len(seen.keys & gap.keys) >= most) for seen in joined)

    def _estimate(self, new: list[DiscoveredLink], last: _LastRead) -> int | None:
        """What the site would publish in the gap, at the pace of the new items that are nearest to it."""
        dates = sorted(date for found in new if (date := found.listed_at or found.modified_at))
        older_half = dates[: len(dates) // 2 + 1]
        if not dates or not (interval := (older_half[-1] - dates[0]) / max(1, len(older_half) - 1)):
            return None
        # Each is by one clock alone, since the site's may be hours off.
        lengths = [dates[0] - last.newest_at] if last.newest_at else []
        lengths += [self._now - last.at - (dates[-1] - dates[0])] if last.at else []
        return max(0, round(min(lengths, default=interval) / interval) - 1)


def _is_renamed(found: DiscoveredLink, newest_at: datetime | None) -> bool:
    """Whether this is the item that was newest before, at the address that a redesign has given it."""
    return bool(newest_at and found.modified_at == newest_at and newest_at.time() != time())
