"""The steps around a worker that the crawl, `check` and archive import share."""

from functools import partial

from corpus.blacklist.sites import SiteList
from corpus.db.connection import Database
from corpus.models.versions import active_version, load_arrays
from corpus.records import IncomingArticle
from crawler.pool import tasks
from crawler.pool.pool import Pool


def scoring_pool(db: Database) -> Pool:
    """Workers that score with the active model, if there is one."""
    version = active_version(db)
    return Pool(partial(tasks.load_model, (version.id, load_arrays(db, version.id)) if version else None))


def settle_url(incoming: IncomingArticle, requested_url: str, site_list: SiteList) -> None:
    """A canonical link counts only within the page's own site."""
    article = incoming.article
    incoming.requested_url = requested_url
    if not article.url or site_list.site_of(article.url) != article.site:
        article.url = incoming.final_url
