"""Parses a downloaded feed, sitemap or page, and orders its links for the queue. Runs in a pool process."""

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, time, timedelta

from corpus.records import DiscoveredLink
from corpus.rejections import Rejection
from crawler.discovery.parsers.detect import read_source
from crawler.discovery.parsers.links import Link
from crawler.download.response import Download
from crawler.url_rules.page_kind import date_in_url, looks_like_article

MOST_A_MINUTE = 100  # no site changes more articles, so this is the time at which a sitemap was made


@dataclass(slots=True)
class Listing:
    """What a feed, sitemap or page links to, newest first."""

    url: str
    kind: str
    articles: list[DiscoveredLink] = field(default_factory=list)
    sitemaps: list[DiscoveredLink] = field(default_factory=list)
    feeds: list[str] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    announcements: dict[str, str] = field(default_factory=dict)  # by URL, in JSON
    has_articles: bool = False  # some links look like stories, which a sitemap of fixed pages lacks


def read_listing(download: Download, now: datetime, rank: int) -> Listing | Rejection:
    """`rank` is the source's place among its site's, which orders the links that have no date."""
    source = read_source(download.body, download.url, download.headers)
    if source.rejection:
        return source.rejection
    in_order = source.kind in ("feed", "page")
    # Undated links go behind the day's news, and those of a sitemap behind the month's.
    start = now - timedelta(days=1 if in_order else 30, seconds=1000 * rank)

    def newest_first(links: list[Link]) -> list[DiscoveredLink]:
        last = len(links) - 1
        # A sitemap may grow at either end.
        places = [n if in_order else min(2 * n + 1, 2 * (last - n)) for n in range(len(links))]
        found = (
            _found(link, source.kind, now, start - timedelta(seconds=place))
            for link, place in zip(links, places, strict=True)
        )
        return sorted(found, key=lambda each: -each.priority)

    articles = newest_first(_without_stamps(source.articles, now))
    has_articles = any(looks_like_article(found.url) for found in articles[:200])
    sitemaps = newest_first(source.sitemaps)
    said = {link.url: link.announced.as_json() for link in source.articles if any(link.announced)}
    return Listing(
        download.url, source.kind, articles, sitemaps, source.feeds, source.sections, said, has_articles
    )


def _without_stamps(links: list[Link], now: datetime) -> list[Link]:
    """Drop a `lastmod` that would make a whole archive pass for today's news."""

    def minute(link: Link) -> datetime | None:
        is_today = (
            link.modified and link.modified > now - timedelta(days=1) and link.modified.time() != time()
        )
        return link.modified.replace(second=0, microsecond=0) if link.modified and is_today else None

    stamps = {at for at, count in Counter(map(minute, links)).items() if at and count > MOST_A_MINUTE}
    return (
        [replace(link, modified=None) if minute(link) in stamps else link for link in links]
        if stamps
        else links
    )


def _found(link: Link, kind: str, now: datetime, undated: datetime) -> DiscoveredLink:
    dates = [
        date.replace(microsecond=0)
        for date in (link.published, link.modified)
        if date and date < now + timedelta(days=2)
    ]
    # A sitemap's lastmod may be years after publication. A feed's one date seldom is.
    listed_at = dates[0] if dates and (kind == "feed" or link.published) else None
    place = dates[0] if dates else date_in_url(link.url) or undated
    return DiscoveredLink(link.url, listed_at, max(dates, default=None), int(place.timestamp()))
