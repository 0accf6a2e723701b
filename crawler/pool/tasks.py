"""What worker processes do: bytes in, and an article, a listing or a rejection out."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from corpus.articles.fingerprints import fingerprint
from corpus.records import DiscoveredLink, IncomingArticle, Rejection
from crawler.discovery.listing import Link
from crawler.discovery.parsers.detect import read_source
from crawler.download.response import Download, Listing
from crawler.extraction.extract import extract
from crawler.url_rules.page_kind import date_in_url, looks_like_article

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer

_scorer: "Scorer | None" = None


def load_model(model: tuple[int, bytes] | None) -> None:
    global _scorer
    if model:
        from classifier.scoring.scorer import Scorer  # NumPy, which the parent does without

        _scorer = Scorer(*model)


def read_article(
    download: Download, site: str, origin: str, listed_at: datetime | None
) -> IncomingArticle | Rejection:
    article = extract(download.body, download.url, download.headers, listed_at)
    if isinstance(article, Rejection):
        return article
    article = replace(article, site=site)
    score = _scorer.score([article])[0] if _scorer else None
    return IncomingArticle(article, fingerprint(article.text), origin, score, final_url=download.url)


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

    articles = newest_first(source.articles)
    has_articles = any(looks_like_article(found.url) for found in articles[:200])
    sitemaps = newest_first(source.sitemaps)
    return Listing(download.url, source.kind, articles, sitemaps, source.feeds, source.sections, has_articles)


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
