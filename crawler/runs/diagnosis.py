"""From what a site answered to what is wrong with it."""

from collections import Counter
from collections.abc import Sequence

from corpus.crawl_state.health import Problem
from corpus.records import Rejection
from corpus.utils.urls import host_of
from crawler.download.response import Rejected

Finding = tuple[Problem | None, str | None]  # and its detail
FEWEST_FOR_A_PATTERN = 3

PROBLEMS = {
    Rejection.BAD_CERTIFICATE: Problem.BAD_CERTIFICATE,
    Rejection.BLOCKED: Problem.BLOCKING,
    Rejection.CHALLENGE: Problem.BLOCKING,
    Rejection.CONSENT_WALL: Problem.WALLED,
    Rejection.OFF_SITE: Problem.MOVED,
    Rejection.PARKED: Problem.PARKED,
    Rejection.PAYWALL: Problem.WALLED,
    Rejection.PRIVATE_ADDRESS: Problem.PRIVATE_ADDRESS,
    Rejection.REDIRECT_LOOP: Problem.BLOCKING,
    Rejection.ROBOTS: Problem.DISALLOWED,
    Rejection.SERVER_ERROR: Problem.STRUGGLING,
    Rejection.UNREACHABLE: Problem.STRUGGLING,
}


def of_discovery(rejected: Rejected) -> Finding:
    """The site gave no source at all."""
    problem = PROBLEMS.get(rejected.rejection, Problem.DEAD)
    return Problem.DEAD if problem is Problem.STRUGGLING else problem, _detail(rejected)


def of_articles(rejections: Sequence[Rejected], tried: int) -> Finding:
    """A problem, if nearly all the articles that were tried met the same one."""
    problems = Counter(PROBLEMS[each.rejection] for each in rejections if each.rejection in PROBLEMS)
    for problem, count in problems.most_common(1):
        if count >= max(FEWEST_FOR_A_PATTERN, 0.8 * tried):
            return problem, _detail(
                next(each for each in rejections if PROBLEMS.get(each.rejection) is problem)
            )
    return None, None


def _detail(rejected: Rejected) -> str:
    return host_of(rejected.url) if rejected.rejection is Rejection.OFF_SITE else rejected.detail
