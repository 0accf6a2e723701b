"""What an address says: whether it may be an article's, and of the dates of an article or a sitemap."""

import re
from datetime import datetime
from urllib.parse import urlsplit

from corpus.history.period import DAY, Period
from corpus.history.queue import PastLink
from corpus.utils.dates import now
from crawler.url_rules import page_kind
from crawler.url_rules.action_links import is_action_link

_MONTH_FOLDER = re.compile(r"/(199\d|20\d\d)/(0[1-9]|1[0-2])/.")
# As in sitemap-2024.xml, /2024/03/sitemap.xml, sitemap20240314.xml and sitemap.xml?yyyy=2024&mm=03.
_SITEMAP_DATE = re.compile(r"(?<!\d)(199\d|20\d\d)(?:(?:[-_/]|&m\w*=)?(\d\d)(?:\d\d)?)?(?!\d)")
_NO_ARTICLE = re.compile(
    r"/(?:feed|embed|trackback|print|comment-page-\d+|(?:199|20\d)\d(?:/\d\d?){0,2})/?$|/wp-(?:json|content)/"
)
_NO_ARTICLE_TESTS = (
    page_kind.is_home,
    page_kind.is_index,
    page_kind.is_pagination,
    page_kind.is_service,
    page_kind.is_file,
    is_action_link,
)


def may_be_article(url: str) -> bool:
    """Looser than `looks_like_article`, which counts on a link's text when a slug is short."""
    if urlsplit(url).query:  # an article's own, or only a variant such as ?replytocom=7
        return page_kind.looks_like_article(url) and not page_kind.looks_like_article(url.partition("?")[0])
    return not (_NO_ARTICLE.search(urlsplit(url).path) or any(test(url) for test in _NO_ARTICLE_TESTS))


def past_link(url: str, published_at: datetime | None = None, seen_at: datetime | None = None) -> PastLink:
    """`seen_at` is a time by which it had been published, such as that of a change or a capture."""
    if published_at:
        return PastLink(url, published_at, published_at)
    latest = seen_at + DAY if seen_at else now()
    if day := page_kind.date_in_url(url):
        span = Period(day, day + DAY).padded()
    elif month := _MONTH_FOLDER.search(urlsplit(url).path):
        span = Period.of_month(int(month[1]), int(month[2])).padded()
    else:
        return PastLink(url, None, latest)
    if latest <= span.since:  # the date is that of something to come, such as an election
        return PastLink(url, None, latest)
    return PastLink(url, span.since, min(latest, span.until))


def periods_named(sitemaps: list[str]) -> dict[str, Period]:
    """The year or month that each of an index's sitemaps is named after, for those that are."""
    names = {url: "?".join(urlsplit(url)[2:4]) for url in sitemaps}
    dated = {url: found for url, name in names.items() if (found := _SITEMAP_DATE.search(name))}
    if any(re.search(r"(?<!\d)\d{3,4}(?!\d)", name) for url, name in names.items() if url not in dated):
        return {}  # they are numbered, and some numbers look like years
    has_months = all(1 <= int(found[2]) <= 12 for found in dated.values() if found[2])  # and not weeks
    return {
        url: Period.of_month(int(found[1]), int(found[2]) if found[2] and has_months else None)
        for url, found in dated.items()
    }
