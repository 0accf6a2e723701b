"""When an article was published: right, or not known.

Each source votes for a day, with a weight. Of those that name the winning day, the most exact gives the time.
"""

import re
from collections.abc import Iterable, Iterator
from copy import deepcopy
from datetime import UTC, datetime, time, timedelta
from itertools import takewhile
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement
lazy from htmldate import find_date  # few pages need it

from corpus.utils.dates import date_as_written, in_plain_digits, in_utc
from crawler.extraction.metadata.byline import Byline, Text
from crawler.extraction.page import Page, strings, text_of
from crawler.extraction.text.boilerplate import HEADINGS
from crawler.url_rules.page_kind import HEADLINE_WORDS, date_in_url

EARLIEST = datetime(1990, 1, 1, tzinfo=UTC)  # earlier dates are nearly always a zero in disguise
ZONE_SLACK = timedelta(hours=14)  # how far ahead of UTC a local time can be
DECLARED, LISTED, IN_URL, SHOWN, MODIFIED = 3, 2.5, 2, 1.5, 0.4  # how far each source is trusted
EARLIEST_BONUS = 2  # an edit or a rebuilt site moves a date forward, and hardly anything moves one back

_META_NAMES = (
    "article:published_time", "og:article:published_time", "og:published_time", "datepublished",
    "article:published", "article.published", "parsely-pub-date", "sailthru.date", "pubdate", "publishdate",
    "publish-date", "publish_date", "published_time", "published_date", "publication_date", "date",
    "cxenseparse:publishtime", "cxenseparse:recs:publishtime", "dc.date.issued", "dcterms.issued", "dc.date",
    "dcterms.date", "dcterms.created", "citation_publication_date", "datecreated",
)  # fmt: skip
_OTHER_NAME = re.compile(r"publi(?:sh|shed|cation)\W?_?(?:date|time|at)$")
_MODIFIED_NAMES = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified")
_MICRODATA = etree.XPath("descendant::*/@itemprop[contains(., 'datePublished')]/..")
_YEAR = re.compile(r"(?<!\d)(?:199|20\d)\d(?!\d)")
_UPDATED = re.compile(
    r"updat|modif|edited|reviewed|aktualis|mis à jour|actualiz|atualiz|aggiorn|bijgewerkt"
    r"|обновл|güncell|更新",
    re.IGNORECASE,
)
_PUBLISHED = re.compile(r"publi|posted|veröffentl|опубл", re.IGNORECASE)
MAX_WORDS_BESIDE = 12  # with more, the date is part of a sentence


class Vote(NamedTuple):
    moment: datetime  # naive if the source names no time zone
    weight: float


def stated_dates(page: Page, byline: Byline, listed: datetime | None) -> list[Vote]:
    """What the page and its address say. The byline is read only if the metadata leaves a doubt."""
    declared = [
        text for item in (page.article_item, *page.items) for text in strings(item.get("datePublished"))
    ][:1]
    declared += [page.meta[name][0] for name in _META_NAMES if name in page.meta]
    declared = declared or [values[0] for name, values in page.meta.items() if _OTHER_NAME.search(name)]
    moments = _read(page, dict.fromkeys(declared))
    if not moments and page.has_markup("datePublished"):
        moments = _read(page, map(_marked_date, _MICRODATA(page.tree)[:1]))
    # The spellings come from one field of a database, so they share one vote.
    votes = [Vote(moment, DECLARED if n == 0 else 0) for n, moment in enumerate(moments)]
    if day := date_in_url(page.url or page.canonical or ""):
        votes.append(Vote(day.replace(tzinfo=None), IN_URL))
    if not any(map(_has_time, moments)) or not all(
        _same_day(moments[0], each) for each in (*moments, listed) if each
    ):
        votes += _shown(page, byline)
    return [vote for vote in votes if _is_believable(vote.moment)]


def publication_date(
    page: Page, byline: Byline, stated: list[Vote], listed: datetime | None
) -> datetime | None:
    """`listed` is the feed's or sitemap's date, which is naive if it names no time zone."""
    votes = stated + ([Vote(listed, LISTED)] if listed and _is_believable(listed) else [])
    if not (trusted := [vote.moment for vote in votes if vote.weight > MODIFIED]):
        return _last_resort(page, byline, votes)
    earliest = min(trusted, key=in_utc)

    def support(moment: datetime) -> float:
        weight = sum(vote.weight for vote in votes if _same_day(moment, vote.moment))
        return weight + EARLIEST_BONUS * _same_day(moment, earliest)

    day = max(trusted, key=support)
    agreeing = (vote.moment for vote in votes if vote.weight != MODIFIED and _same_day(day, vote.moment))
    return in_utc(
        max(agreeing, key=lambda moment: (_has_time(moment), _has_time(moment) and bool(moment.tzinfo)))
    )


def _shown(page: Page, byline: Byline) -> list[Vote]:
    """The first date in the byline that is not called an update, or else the first that is."""
    updates = []
    for n, written in enumerate(byline.places()):
        place = [Text(holder, in_plain_digits(text)) for holder, text in written]
        texts = takewhile(lambda text: not _starts_other_stories(page, text), place) if n == 2 else place
        for moment, is_update in _dates_in(page, list(texts)):
            if not is_update:
                return [Vote(moment, SHOWN)]
            updates.append(Vote(moment, MODIFIED))
    return updates[:1]


def _starts_other_stories(page: Page, text: Text) -> bool:
    """After the article, a heading does, or a link with a headline's length and no date."""
    is_link = text.holder.tag == "a" and page.leads_within_site(text.holder) and not _YEAR.search(text.text)
    return text.holder.tag in HEADINGS or (is_link and text.text.count(" ") >= HEADLINE_WORDS)


def _dates_in(page: Page, texts: list[Text]) -> Iterator[tuple[datetime, bool]]:
    for n, (holder, text) in enumerate(texts):
        marked = next(
            (e for e in (holder, holder.getparent()) if e is not None and e.tag in ("time", "abbr")), None
        )
        spellings = [] if marked is None else [_marked_date(marked)]
        if published := _PUBLISHED.search(text):  # which may follow the date of an update
            text = text[published.start() :] if _YEAR.search(text, published.end()) else text
        if _YEAR.search(text) and text.count(" ") <= MAX_WORDS_BESIDE:
            before = texts[n - 1].text if n else ""
            spellings += [_UPDATED.split(text)[0], text, f"{before} {text}"]
        for moment in _read(page, spellings)[:1]:
            label = f"{' '.join(each.text for each in texts[max(0, n - 2) : n])[-20:]} {_YEAR.split(text)[0]}"
            names = f"{holder.get('class')} {holder.get('itemprop')}"
            yield (
                moment,
                any(_UPDATED.search(each) and not _PUBLISHED.search(each) for each in (label, names)),
            )


def _marked_date(element: HtmlElement) -> str:
    return element.get("datetime") or element.get("content") or element.get("title") or text_of(element)


def _last_resort(page: Page, byline: Byline, updates: list[Vote]) -> datetime | None:
    latest = datetime.now(UTC) + ZONE_SLACK  # its default is the machine's today
    day = find_date(
        deepcopy(byline.common_box()),
        extensive_search=False,
        original_date=True,
        max_date=latest.replace(tzinfo=None),
    )
    modified = [*strings(page.article_item.get("dateModified")), page.first(*_MODIFIED_NAMES)]
    found = [*(vote.moment for vote in updates), *_read(page, [day or "", *modified])]
    return in_utc(found[0]) if found else None


def _read(page: Page, spellings: Iterable[str]) -> list[datetime]:
    moments = (date_as_written(text, page.language) for text in spellings)
    return [moment for moment in moments if moment and _is_believable(moment)]


def _is_believable(moment: datetime) -> bool:
    return EARLIEST <= in_utc(moment) <= datetime.now(UTC) + ZONE_SLACK


def _has_time(moment: datetime) -> bool:
    return moment.time() != time()


def _same_day(one: datetime, other: datetime) -> bool:
    """Whether they can be on one day in some time zone."""
    if _has_time(one) and not _has_time(other):
        one, other = other, one
    gap = in_utc(other) - in_utc(one)
    if _has_time(one) == _has_time(other):
        return abs(gap) <= timedelta(days=1)
    return -ZONE_SLACK <= gap <= timedelta(days=1) + ZONE_SLACK
