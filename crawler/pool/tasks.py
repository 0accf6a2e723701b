"""What pool processes do with an article's page: extract, fingerprint and score it."""

from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

from classifier.scoring.stored_model import StoredModel
from corpus.articles.fingerprints import fingerprint
from corpus.blacklist.sites import SiteList
from corpus.errors import NewssiftError
from corpus.pool.pool import Pool
from corpus.records import Article, Fingerprint, IncomingArticle, Score
from corpus.rejections import Rejection
from crawler.download.response import Download
from crawler.extraction.extract import extract
from crawler.extraction.identifiers import find_identifiers

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer

PAGES_SEARCHED = 2  # of a site, for identifiers: its pages nearly all have the same

_scorer: "Scorer | None" = None
_pages_read: Counter[str] = Counter()


def scoring_pool(model: StoredModel | None) -> Pool:
    return Pool(partial(load_model, model), is_large=bool(model and model.has_encoder))


def load_model(model: StoredModel | None) -> None:
    global _scorer
    _scorer = model.load() if model else None
    if _scorer and _scorer.encoder:
        with suppress(NewssiftError):  # each score then gives the cause
            _scorer.encoder.load()  # now, since a job's time limit leaves no room for a download


def read_article(
    download: Download, site: str, origin: str, listed_at: datetime | None
) -> IncomingArticle | Rejection:
    article = extract(download.body, download.url, download.headers, listed_at)
    if isinstance(article, Rejection):
        return article
    article.site = site
    fingerprinted, score = analyse(article)
    _pages_read[site] += 1
    identifiers = find_identifiers(download.body) if _pages_read[site] <= PAGES_SEARCHED else None
    return IncomingArticle(
        article, fingerprinted, origin, score, final_url=download.url, identifiers=identifiers
    )


def analyse(article: Article) -> tuple[Fingerprint, Score | None]:
    return fingerprint(article.text), _scorer.score([article])[0] if _scorer else None


def settle_url(incoming: IncomingArticle, requested_url: str, site_list: SiteList) -> None:
    """A canonical link counts only within the page's own site."""
    article = incoming.article
    incoming.requested_url = requested_url
    if not article.url or site_list.site_of(article.url) != article.site:
        article.url = incoming.final_url
