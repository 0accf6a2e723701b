"""Tells a fault of this machine's network, proxy or trust store from the faults of sites."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from corpus.blacklist.sites import host_part
from corpus.rejections import Problem, Rejection
from corpus.utils.text import counted
from corpus.utils.urls import host_of
from crawler.download.failures import REFUSED
from crawler.download.fetcher import Fetcher, FetchOptions
from crawler.download.response import OutOfTime, Rejected
from crawler.runs.diagnosis import BACKED_OFF
from crawler.runs.visit import Visit

FEWEST_BAD_CERTIFICATES = 3
RECHECK_SECONDS, RECHECK_BYTES = 30, 10_000
_REFUSALS = (Rejection.BLOCKED, Rejection.CHALLENGE, Rejection.PARKED)


class OwnFault(NamedTuple):
    visits: list[Visit]  # those that it spoiled
    message: str


def network_works(visits: Sequence[Visit]) -> bool:
    """Whether some site answered as no portal or proxy would. Those give every site the same answer."""
    failures = {host_part(visit.site.name): visit.failure for visit in visits if visit.failure}
    hosts = Counter((failure.rejection, _cause(failure)) for failure in failures.values())
    causes = Counter(rejection for rejection, _ in hosts)
    return (
        any(visit.reached for visit in visits)
        or any(rejection in _REFUSALS and count == 1 for (rejection, _), count in hosts.items())
        or Rejection.ROBOTS in causes
        or max(causes[Rejection.OFF_SITE], causes[Rejection.BAD_CERTIFICATE]) > 1
        or (_host_count(visits) == 1 and (Rejection.UNREACHABLE, REFUSED) in hosts)
    )


def fault_from_the_start(visits: Sequence[Visit], fetcher: Fetcher) -> OwnFault | None:
    """A fault that stopped every request, or every one over HTTP or over HTTPS."""
    if not network_works(visits):
        failed = [visit for visit in visits if visit.failure or not visit.cut_short]
        # One site's answer has nothing to be compared with, so it is believed.
        unanswered = {visit.failure and visit.failure.rejection for visit in failed}
        if _host_count(failed) > 1 or unanswered & {Rejection.UNREACHABLE, Rejection.PROXY}:
            return _fault(failed, "No site could be reached")
    by_cause = defaultdict(list)
    for visit in visits:
        if (failure := visit.failure) and failure.url.partition(":")[0] not in fetcher.schemes_answered:
            by_cause[failure.rejection, failure.detail].append(visit)
    for (rejection, _), failed in by_cause.items():
        is_common = rejection is Rejection.BAD_CERTIFICATE and _host_count(failed) >= FEWEST_BAD_CERTIFICATES
        if is_common or rejection is Rejection.PROXY:
            return _fault(failed, f"{counted(len(failed), 'site')} could not be reached")
    return None


async def fault_on_the_way(visits: Sequence[Visit], fetcher: Fetcher) -> OwnFault | None:
    """If sound sites have failed since the last good answer, a source that worked is asked again."""
    last_answer = max((visit.answered_at for visit in visits), default=0)
    failed = [v for v in visits if v.ended_at >= last_answer and v.health.problem in BACKED_OFF]
    witnesses = [visit for visit in visits if visit.live_source]
    if not witnesses or _host_count([v for v in failed if v.earlier_health.problem not in BACKED_OFF]) < 2:
        return None
    witness = max(witnesses, key=lambda visit: (visit.health.problem not in BACKED_OFF, visit.answered_at))
    options = FetchOptions(monotonic() + RECHECK_SECONDS, lambda url: False, max_bytes=RECHECK_BYTES)
    try:
        await fetcher.get(str(witness.live_source), options)
    except Rejected as rejected:
        if rejected.rejection is not Rejection.TOO_LARGE:
            return OwnFault(failed, _message("The network was lost during the run", rejected))
    except OutOfTime:
        pass
    return None


def _fault(failed: list[Visit], opening: str) -> OwnFault:
    """The message gives the commonest cause. A reply says more than the lack of one."""
    failures = [visit.failure for visit in failed]
    causes = Counter(map(_cause, failures))
    clearest = max(
        failures, key=lambda f: (not f or f.rejection is not Rejection.UNREACHABLE, causes[_cause(f)])
    )
    return OwnFault(failed, _message(opening, clearest))


def _message(opening: str, failure: Rejected | None) -> str:
    is_certificate = failure and failure.rejection.problem is Problem.BAD_CERTIFICATE
    suspects = "network, proxy, clock and SSL_CERT_FILE" if is_certificate else "network and proxy"
    return (
        f"{opening}: {_cause(failure)}. Check this machine's {suspects}. No site is blamed. "
        "If nothing is wrong here, `newssift blacklist check --probe` shows each site's answer."
    )


def _cause(failure: Rejected | None) -> str:
    if not failure:
        return "the pages that came back list no articles"
    if failure.rejection is Rejection.OFF_SITE:
        return f"requests are redirected to {host_of(failure.url)}"
    return failure.detail


def _host_count(visits: Sequence[Visit]) -> int:
    return len({host_part(visit.site.name) for visit in visits})
