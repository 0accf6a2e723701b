"""Every rule of a site's health: what is wrong with it, whether it was sold, and when to back off."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from math import ceil

from corpus.crawl_state.health import Health
from corpus.rejections import Problem, Rejection
from corpus.sites.overview import newest_date
from corpus.utils.dates import now
from corpus.utils.urls import host_of
from crawler.download.response import Rejected
from crawler.download.throttle import LONGEST_BACK_OFF
from crawler.runs.context import CrawlContext

Finding = tuple[Problem | None, str | None]  # and its detail

FEWEST_FOR_A_PATTERN = 3
FAILURES_IN_A_ROW = 8  # then the site is left in peace until the next run
FAILURES_FORGIVEN = 2  # runs in a row; most outages are over by then
SILENT_AFTER = timedelta(days=30)
LAPSED_AFTER = timedelta(days=30)  # about when an expired domain is sold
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

    @property
    def should_stop(self) -> bool:
        return self._failures_in_a_row >= FAILURES_IN_A_ROW

    def note_article(self, published_at: datetime) -> None:
        self._tried, self._failures_in_a_row = self._tried + 1, 0
        self._health.last_article_at = max(published_at, self._health.last_article_at or published_at)

    def note_rejection(self, rejected: Rejected, is_retry: bool) -> None:
        self._failures_in_a_row = self._failures_in_a_row + 1 if rejected.rejection.is_failure else 0
        # A sound site has a few broken links, so retries can only confirm a problem.
        if not is_retry or rejected.rejection.problem == (self._health.problem or ""):
            self._tried += 1
            self._rejections.append(rejected.with_traceback(None))  # its frames hold the page

    def conclude(self, finding: Finding, cut_short: bool) -> None:
        """`finding` is discovery's. Without one, the articles decide."""
        health = self._health
        health.diagnose(*(finding if finding[0] else self._of_articles() or self._of_silence(cut_short)))
        if health.problem not in BACKED_OFF:
            health.failures = 0
        wait = self._context.fetcher.held_for(health.site)
        health.visited_at, health.retry_at = now(), now() + timedelta(seconds=ceil(wait)) if wait else None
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
        if health.problem == Problem.WALLED and len(self._rejections) == self._tried:  # no sign of a change
            return Problem.WALLED, health.detail
        if self._context.fetcher.held_for(health.site):
            return Problem.STRUGGLING, "it asked us to come back later"
        return None

    def _of_silence(self, cut_short: bool) -> Finding:
        health = self._health
        last, lately = health.last_article_at, now() - SILENT_AFTER
        if not last or last < lately:  # an import or a killed run may have stored later ones
            with self._context.db.read() as connection:
                dates = filter(None, [last, newest_date(connection, health.site)])
            last = health.last_article_at = max(dates, default=None)
        if last and last >= lately:
            return None, None
        if not cut_short:
            return (Problem.SILENT, f"no article since {last:%Y-%m-%d}") if last else NOTHING_FOUND
        if not self._tried and (delay := self._context.fetcher.crawl_delay(health.site)) >= LONG_CRAWL_DELAY:
            return Problem.BLOCKING, f"its Crawl-delay is {delay:g} s"
        return None, None


def of_discovery(rejected: Rejected) -> Finding:
    """The site gave no source at all."""
    problem = rejected.rejection.problem
    return Problem.DEAD if problem in (None, Problem.STRUGGLING) else problem, _detail(rejected)


def may_have_been_sold(health: Health, entry: str) -> bool:
    """Whether the site must serve one of its old articles before more are stored."""
    if health.problem == Problem.PARKED:
        return True
    if health.entry != entry or not health.last_article_at or not health.problem_since:
        return False
    has_lapsed = health.problem == Problem.DEAD and health.problem_since < now() - LAPSED_AFTER
    return has_lapsed or health.problem == Problem.MOVED


def back_off(health: Health) -> None:
    """Count the visit, if it failed. The wait starts at an hour, and doubles."""
    health.failures += health.problem in BACKED_OFF
    if health.failures > FAILURES_FORGIVEN:
        wait = timedelta(hours=2 ** min(health.failures - FAILURES_FORGIVEN - 1, 10))
        health.retry_at = max(now() + min(wait, LONGEST_BACK_OFF), health.retry_at or now())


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
    return host_of(rejected.url) if rejected.rejection is Rejection.OFF_SITE else rejected.detail
