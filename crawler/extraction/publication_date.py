"""When an article was published: right, or not known."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import islice

from lxml import etree

from corpus.utils.dates import parse_date
from crawler.extraction.page import Page, strings, text_of
from crawler.url_rules.page_kind import date_in_url

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # earlier dates are nearly always a zero in disguise
ZONE_SLACK = timedelta(hours=14)  # how far ahead of UTC a local time can be

_META_NAMES = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "article:published", "article.published", "parsely-pub-date", "sailthru.date", "pubdate", "publishdate",
    "publish-date", "publish_date", "published_time", "published_date", "publication_date", "date",
    "cxenseparse:publishtime", "cxenseparse:recs:publishtime", "dc.date.issued", "dcterms.issued", "dc.date",
    "dcterms.date", "dcterms.created", "citation_publication_date", "datecreated",
)  # fmt: skip
_MICRODATA = etree.XPath("descendant::*/@itemprop[contains(., 'datePublished')]/..")
_ZONE = re.compile(r":\d\d(?:\.\d+)? ?(?:[+-]\d\d|[A-Z]{1,4}$)")


def declared_date(page: Page) -> datetime | None:
    """The date in the page's structured data. Of its spellings, one with a time zone is the most exact."""
    spellings = [
        text for item in (page.article_item, *page.items) for text in strings(item.get("datePublished"))
    ][:1]
    spellings += [page.meta[name][0] for name in _META_NAMES if name in page.meta]
    dates = [(moment, text) for text in spellings if (moment := _believable(parse_date(text)))]
    if not dates:
        marked = (
            node.get("datetime") or node.get("content") or text_of(node) for node in _MICRODATA(page.tree)[:1]
        )
        return _believable(parse_date(next(marked, "")))
    first = dates[0][0]
    same_day = [(moment, text) for moment, text in dates if _same_day(first, moment)]
    return max(same_day, key=lambda date: (date[0].time() != time(), bool(_ZONE.search(date[1]))))[0]


def shown_date(page: Page) -> datetime | None:
    """The <time> of the byline: the first near the headline. Others belong to teasers and comments."""
    headline = next((h1 for h1 in page.tree.iter("h1") if h1.find("a[@href='/']") is None), None)
    for ancestor in islice(headline.iterancestors(), 4) if headline is not None else ():
        if ancestor.tag == "body":
            break
        if moment := next(_times(ancestor), None):
            return moment
    return None


def publication_date(page: Page, stated: datetime | None, listed: datetime | None) -> datetime | None:
    """`stated` is the page's declared date, and `listed` the feed's or sitemap's."""
    listed = _believable(listed)
    found = stated or _believable(date_in_url(page.url or page.canonical or ""))
    if found and found.time() != time():
        return found
    shown = shown_date(page)
    if found:  # only a day, which a date with an hour may refine
        return next(
            (
                exact
                for exact in (shown, listed)
                if exact and exact.time() != time() and _same_day(found, exact)
            ),
            found,
        )
    if shown and (shown.time() != time() or not listed or not _same_day(shown, listed)):
        return shown
    return listed or _date_in_text(page)


def _times(parent: etree._Element) -> Iterator[datetime]:
    for element in islice(parent.iter("time"), 5):
        label = element.get("class", "") + element.get("itemprop", "")
        updated = re.search("updat|modif", label, re.IGNORECASE) and "publish" not in label
        in_teaser = next(element.iterancestors("aside", "nav"), None) is not None
        if (
            not updated
            and not in_teaser
            and (moment := _believable(parse_date(element.get("datetime") or text_of(element))))
        ):
            yield moment


def _date_in_text(page: Page) -> datetime | None:
    from htmldate import find_date  # few pages need it

    latest = datetime.now(UTC) + ZONE_SLACK  # its default is the machine's today
    day = find_date(
        page.tree, extensive_search=False, original_date=True, max_date=latest.replace(tzinfo=None)
    )
    return _believable(parse_date(day or ""))


def _believable(moment: datetime | None) -> datetime | None:
    return moment.astimezone(UTC) if moment and EARLIEST <= moment <= datetime.now(UTC) + ZONE_SLACK else None


def _same_day(day: datetime, moment: datetime) -> bool:
    """Whether `moment` falls on that day in some time zone."""
    return -ZONE_SLACK <= moment - day <= timedelta(days=1) + ZONE_SLACK
