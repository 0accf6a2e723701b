"""What pool processes do with an article's page: extract, fingerprint and score it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from classifier.scoring.stored_model import StoredModel
from corpus.articles.fingerprints import fingerprint
from corpus.blacklist.sites import SiteList
from corpus.errors import NewssiftError
from corpus.pool.pool import Pool
from corpus.records import Article, Fingerprint, IncomingArticle, Score
from corpus.rejections import Rejection
from crawler.download.response import Download
from crawler.extraction.announcement import NO_ANNOUNCEMENT, Announcement
from crawler.extraction.extract import extract_pages
from crawler.extraction.identifiers import find_identifiers
from crawler.extraction.site_wide import Marks, marks_of, without_site_wide
lazy from classifier.scoring.scorer import Scorer

PAGES_SEARCHED = 2  # of a site, for identifiers: its pages nearly all have the same

_scorer: Scorer | None = None
_pages_read: Counter[str] = Counter()


class Job(NamedTuple):
    """What is known of an article before it is read."""

    site: str
    origin: str
    listed_at: datetime | None = None
    announced: Announcement = NO_ANNOUNCEMENT
    site_wide: Marks = frozenset()


class Reading(NamedTuple):
    incoming: IncomingArticle
    other_titles: Sequence[str]
    marks: Marks  # of its lines and titles, as the page has them
    dropped: Marks  # those of them that were taken for the site's


def scoring_pool(model: StoredModel | None) -> Pool:
    return Pool(partial(load_model, model), is_large=bool(model and model.has_encoder))


def load_model(model: StoredModel | None) -> None:
    global _scorer
    _scorer = model.load() if model else None
    if _scorer and _scorer.encoder:
        with suppress(NewssiftError):  # each score then gives the cause
            _scorer.encoder.load()  # now, since a job's time limit leaves no room for a download


def read_article(
    first: Download, following: Sequence[Download], job: Job
) -> tuple[Reading | Rejection, str | None]:
    """The article in these pages, and the address of its next page if it has one."""
    article, other_titles, next_url, is_later_page = extract_pages(
        [first, *following], job.listed_at, job.announced
    )
    if isinstance(article, Rejection):
        return article, next_url
    if is_later_page and job.origin != "check":  # its first page gives the whole article
        return Rejection.NOT_AN_ARTICLE, None
    article.site = job.site
    marks = marks_of(article, other_titles)
    if dropped := marks & job.site_wide:
        article = without_site_wide(article, other_titles, dropped)
    fingerprinted, score = analyse(article)
    incoming = IncomingArticle(article, fingerprinted, job.origin, score, final_url=first.url)
    _pages_read[job.site] += bool(first.body)
    if first.body and _pages_read[job.site] <= PAGES_SEARCHED:
        incoming.identifiers = find_identifiers(first.body)
    return Reading(incoming, other_titles, marks, dropped), next_url


def drop_site_wide(reading: Reading, site_wide: Marks) -> Reading:
    """For an article that was read before it was known what its site's articles share."""
    incoming, dropped = reading.incoming, reading.dropped | (reading.marks & site_wide)
    if (article := without_site_wide(incoming.article, reading.other_titles, dropped)) != incoming.article:
        incoming.article = article
        incoming.fingerprint, incoming.score = analyse(article)
    return reading._replace(dropped=dropped)


def analyse(article: Article) -> tuple[Fingerprint, Score | None]:
    return fingerprint(article.text), _scorer.score([article])[0] if _scorer else None


def settle_url(incoming: IncomingArticle, requested_url: str, site_list: SiteList) -> None:
    """A canonical link counts only within the page's own site."""
    article = incoming.article
    incoming.requested_url = requested_url
    if not article.url or site_list.site_of(article.url) != article.site:
        article.url = incoming.final_url
