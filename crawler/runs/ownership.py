"""Whether a domain still belongs to the outlet that was listed. Only its old owner has its old articles."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from corpus.articles.stories import find_story
from corpus.blacklist.sites import Site
from corpus.crawl_state.health import Health
from corpus.crawl_state.links import site_has_story
from corpus.crawl_state.queue import Due
from corpus.records import IncomingArticle
from corpus.rejections import Problem, Rejection
from corpus.sites.overview import latest_articles
from corpus.utils.dates import now
from crawler.download.response import Rejected
from crawler.runs.context import CrawlContext
from crawler.runs.diagnosis import BACKED_OFF

LAPSED_AFTER = timedelta(days=30)  # about when an expired domain is sold
LATEST_ASKED, AMONG_LATEST = 3, 100  # and two older ones, since any may have been withdrawn
NEW_LINKS_ASKED = 3  # of each kind


def is_in_doubt(health: Health, due: Sequence[Due], began_at: datetime, has_all_new_source: bool) -> bool:
    """Whether the site must show one of its old articles before more are stored."""
    if health.problem == Problem.PARKED:
        return True
    served_at, has_failed = health.served_at, health.problem in BACKED_OFF or health.rejected_since
    if has_all_new_source or has_failed or not served_at or served_at < now() - LAPSED_AFTER:
        return bool(due)
    # A visit that served nothing may have queued these, and been stopped or refused before it was sure.
    return any(not link.attempts and link.due_at and served_at < link.due_at < began_at for link in due)


class OldArticles:
    """Looks for the stored articles of one site on that site."""

    def __init__(self, context: CrawlContext, site: Site, health: Health) -> None:
        self._context, self._site, self._health = context, site, health

    async def are_gone(self, deadline: float) -> bool:
        """Whether none is at its address any more. Raises OutOfTime."""
        was_parked = self._health.problem == Problem.PARKED
        with self._context.db.read() as connection:
            urls = [row.url for row in latest_articles(connection, self._site.name, AMONG_LATEST)]
        if not urls:
            return was_parked
        owns = partial(self._context.site_list.belongs_to, self._site)
        for url in dict.fromkeys([*urls[:LATEST_ASKED], urls[len(urls) // 2], urls[-1]]):
            try:
                if self.include(await self._context.fetch_article(url, "crawl", deadline, owns)):
                    return False
            except Rejected as rejected:
                if rejected.rejection in (Rejection.PAYWALL, Rejection.ROBOTS) and not was_parked:
                    return False  # many sites close their archive
        return True

    def likeliest_among(self, due: Sequence[Due]) -> list[Due]:
        """The links that a redesign may have given them: the last from their time, and the oldest."""
        newest_first = sorted(due, key=lambda link: -link.priority)
        last = (self._health.last_article_at or now()).timestamp()
        from_then = [link for link in newest_first if link.priority <= last]
        return list(dict.fromkeys(from_then[:NEW_LINKS_ASKED] + newest_first[::-1][:NEW_LINKS_ASKED]))

    def include(self, incoming: IncomingArticle) -> bool:
        with self._context.db.read() as connection:
            story_id = find_story(connection, incoming.fingerprint.signature)
            return bool(story_id and site_has_story(connection, self._site.name, story_id))
