"""What pool processes do with an article's page: extract, fingerprint and score it."""

from datetime import datetime
from typing import TYPE_CHECKING

from classifier.scoring.stored_model import StoredModel
from corpus.articles.fingerprints import fingerprint
from corpus.blacklist.sites import SiteList
from corpus.records import Article, Fingerprint, IncomingArticle, Score
from corpus.rejections import Rejection
from crawler.download.response import Download
from crawler.extraction.extract import extract

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer

_scorer: "Scorer | None" = None


def load_model(model: StoredModel | None) -> None:
    global _scorer
    _scorer = model.load() if model else None


def read_article(
    download: Download, site: str, origin: str, listed_at: datetime | None
) -> IncomingArticle | Rejection:
    article = extract(download.body, download.url, download.headers, listed_at)
    if isinstance(article, Rejection):
        return article
    article.site = site
    fingerprinted, score = analyse(article)
    return IncomingArticle(article, fingerprinted, origin, score, final_url=download.url)


def analyse(article: Article) -> tuple[Fingerprint, Score | None]:
    return fingerprint(article.text), _scorer.score([article])[0] if _scorer else None


def settle_url(incoming: IncomingArticle, requested_url: str, site_list: SiteList) -> None:
    """A canonical link counts only within the page's own site."""
    article = incoming.article
    incoming.requested_url = requested_url
    if not article.url or site_list.site_of(article.url) != article.site:
        article.url = incoming.final_url
