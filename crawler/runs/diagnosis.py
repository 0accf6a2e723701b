"""Every rule of a site's health: what is wrong with it, and when to back off."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from math import ceil

from corpus.crawl_state.health import Health
from corpus.crawl_state.shortfall import LOSSES_SHOWN_FOR
from corpus.rejections import Problem, Rejection
from corpus.sites.overview import newest_date
from corpus.utils.dates import now
from corpus.utils.text import counted
from corpus.utils.urls import host_of
from crawler.download.response import Rejected
from crawler.download.throttle import LONGEST_BACK_OFF
from crawler.runs.context import CrawlContext

Finding = tuple[Problem | None, str | None]  # and its detail

FEWEST_FOR_A_PATTERN = 3
REJECTED_IN_A_ROW = 5  # new links, over any number of visits; a sound feed may have a few videos in a row
COPIES_OF_A_NOTICE = 2
FAILURES_IN_A_ROW = 8  # then the site is left in peace until the next run
FAILURES_FORGIVEN = 2  # runs in a row; most outages are over by then
SILENT_AFTER = timedelta(days=30)
GAPS_SHOWN_FOR = timedelta(days=2)
LONG_CRAWL_DELAY = 60  # seconds; with a shorter one, a visit that fetches nothing had too small a budget

# The site gave nothing that could be read.
UNREACHED = {
    Problem.DEAD,
    Problem.STRUGGLING,
    Problem.BLOCKING,
    Problem.BAD_CERTIFICATE,
    Problem.PRIVATE_ADDRESS,
}
BACKED_OFF = UNREACHED | {Problem.MOVED, Problem.PARKED}
NOTHING_FOUND: Finding = Problem.SILENT, "no article has been found"


class Diagnosis:
    """Is told what came of each article of a visit, and concludes how the site is faring."""

    def __init__(self, context: CrawlContext, health: Health) -> None:
        self._context, self._health = context, health
        self._tried = self._failures_in_a_row = 0
        self._rejections: list[Rejected] = []
        self._last_rejection: Rejected | None = None
        self._served: set[int | None] = set()

    @property
    def was_served(self) -> bool:
        """With an article that we lacked."""
        return bool(self._served)

    @property
    def should_stop(self) -> bool:
        return self._failures_in_a_row >= FAILURES_IN_A_ROW

    @property
    def serves_nothing(self) -> bool:
        """Whether so many new links have failed since the last article that the site must be at fault."""
        health = self._health
        enough = FEWEST_FOR_A_PATTERN if health.problem else REJECTED_IN_A_ROW
        return not self.was_served and health.rejected_since >= (enough if health.last_article_at else 1)

    def note_page(self) -> None:
        """A page that looks like an article was fetched. It may yet turn out to be stored already."""
        self._tried, self._failures_in_a_row = self._tried + 1, 0

    def note_article(self, article_id: int | None, published_at: datetime) -> None:
        """Without an id, an item pipeline dropped it."""
        self._served.add(article_id)
        self._health.last_article_at = max(published_at, self._health.last_article_at or published_at)

    def note_rejection(self, rejected: Rejected, is_retry: bool) -> None:
        self._failures_in_a_row = self._failures_in_a_row + 1 if rejected.rejection.is_failure else 0
        self._last_rejection = rejected.with_traceback(None)  # its frames hold the page
        self._health.rejected_since += not is_retry
        # A sound site has a few broken links, so retries can only confirm a problem.
        if not is_retry or rejected.rejection.problem == (self._health.problem or ""):
            self._tried += 1
            self._rejections.append(rejected)

    def note_notice(self, article_id: int, url: str, is_retry: bool) -> None:
        """The page at this URL, and the stored article that it repeats, seem to be no article after all."""
        if article_id in self._served:
            self._served.remove(article_id)
            self._health.rejected_since += COPIES_OF_A_NOTICE  # those that passed until now
        self.note_rejection(Rejected(Rejection.DUPLICATE, url, "the same text at each"), is_retry)

    def note_missed(self, count: int) -> None:
        health = self._health
        earlier = health.missed if health.missed_at and health.missed_at > now() - LOSSES_SHOWN_FOR else 0
        health.missed, health.missed_at = max(0, earlier + count), now() if count > 0 else health.missed_at

    def conclude(self, finding: Finding, cut_short: bool, news_left: int) -> None:
        """`finding` is discovery's. Without one, the articles decide."""
        health = self._health
        if not finding[0]:
            silence = self._of_silence(cut_short)
            finding = self._of_articles() or silence or self._of_pace(news_left)
        health.diagnose(*finding)
        if health.problem not in BACKED_OFF:
            health.failures = 0
        wait = self._context.fetcher.held_for(health.site)
        health.visited_at, health.retry_at = now(), now() + timedelta(seconds=ceil(wait)) if wait else None
        if self.was_served:
            health.served_at, health.rejected_since = health.visited_at, 0
        self._rejections.clear()

    def _of_articles(self) -> Finding | None:
        health, rejections, tried = self._health, self._rejections, self._tried
        if self.should_stop:  # whatever went well before them
            rejections, tried = (
                [each for each in rejections[-FAILURES_IN_A_ROW:] if each.rejection.is_failure],
                0,
            )
        if finding := _common_problem(rejections, tried):
            return finding
        if self._context.fetcher.held_for(health.site):
            return Problem.STRUGGLING, "it asked us to come back later"
        if not self.serves_nothing or not (last := self._last_rejection):
            return None
        if last.rejection.problem:
            return last.rejection.problem, _detail(last)
        return Problem.UNREADABLE, f"{health.rejected_since:,} in a row ({last.detail})"

    def _of_pace(self, news_left: int) -> Finding:
        health = self._health
        if news_left:
            return Problem.BEHIND, f"{counted(news_left, 'new article')} had to wait"
        if health.missed and health.missed_at and health.missed_at > now() - GAPS_SHOWN_FOR:
            return Problem.GAPS, f"about {health.missed:,} were missed"
        return None, None

    def _of_silence(self, cut_short: bool) -> Finding | None:
        health = self._health
        last, lately = health.last_article_at, now() - SILENT_AFTER
        if not last or last < lately:  # an import or a killed run may have stored later ones
            with self._context.db.read() as connection:
                dates = filter(None, [last, newest_date(connection, health.site)])
            last = health.last_article_at = max(dates, default=None)
        if last and last >= lately:
            return None
        if not cut_short:
            return (Problem.SILENT, f"no article since {last:%Y-%m-%d}") if last else NOTHING_FOUND
        if not self._tried and (delay := self._context.fetcher.crawl_delay(health.site)) >= LONG_CRAWL_DELAY:
            return Problem.BLOCKING, f"its Crawl-delay is {delay:g} s"
        return None


def of_discovery(rejected: Rejected) -> Finding:
    """The site gave no source at all."""
    problem = rejected.rejection.problem
    return Problem.DEAD if problem in (None, Problem.STRUGGLING) else problem, _detail(rejected)


def back_off(health: Health) -> None:
    """Count the visit, if it failed. The wait starts at an hour, and doubles."""
    health.failures += health.problem in BACKED_OFF
    if health.failures > FAILURES_FORGIVEN:
        wait = timedelta(hours=2 ** min(health.failures - FAILURES_FORGIVEN - 1, 10))
        health.retry_at = max(now() + min(wait, LONGEST_BACK_OFF), health.retry_at or now())


def without_blame(earlier: Health, later: Health, reached: bool) -> Health:
    """A site's health after a visit that our own network spoiled. A Retry-After still holds."""
    kept = ("problem", "detail", "problem_since", "failures", "rejected_since")
    health = replace(later, **{name: getattr(earlier, name) for name in kept}) if reached else earlier
    return replace(health, retry_at=later.retry_at or earlier.retry_at)


def is_backed_off(health: Health, entry: str) -> bool:
    return bool(health.retry_at and health.retry_at > now() and health.entry == entry)


def _common_problem(rejections: Sequence[Rejected], tried: int) -> Finding | None:
    """The problem that nearly all the articles that were tried met, if any."""
    problems = Counter(each.rejection.problem for each in rejections if each.rejection.problem)
    for problem, count in problems.most_common(1):
        if count >= max(FEWEST_FOR_A_PATTERN, 0.8 * tried):
            return problem, _detail(next(each for each in rejections if each.rejection.problem is problem))
    return None


def _detail(rejected: Rejected) -> str:
    if rejected.rejection is Rejection.PARKED:
        return "it shows a domain seller's page"
    return host_of(rejected.url) if rejected.rejection is Rejection.OFF_SITE else rejected.detail
