"""What a run tells its user: progress on a terminal, and a short summary anywhere."""

import sys

from corpus.crawl_state.runs import COUNTS
from corpus.crawl_state.shortfall import in_words
from corpus.rejections import Problem
from corpus.utils.text import counted, printable
from crawler.runs.run import Run

SITES_NAMED = 10


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)  # standard output is left to `-O -`


def totals(run: Run) -> str:
    count = {name: sum(getattr(visit.counts, name) for visit in run.visits) for name in COUNTS}
    return "{stored:,} new, {flagged:,} flagged, {rejected:,} rejected, {failed:,} failed".format(**count)


def summary(run: Run, seconds: float) -> str:
    lines = [f"Visited {counted(len(run.visits), 'site')} in {seconds:.0f} s. Articles: {totals(run)}."]
    if run.ran_out_of_time:
        lines.append("There was no time for everything. The next run carries on.")
    if lacking := in_words(run.shortfall):
        lines.append(f"Not stored: {lacking}. `newssift status` says where, and what to do.")
    if run.backed_off:
        lines.append(f"Backed off, and not visited: {counted(run.backed_off, 'site')}.")
    failing = sorted(
        (visit.health for visit in run.visits if visit.health.problem),
        key=lambda health: (health.problem == Problem.SILENT, health.site),
    )
    if failing:
        lines.append(f"Failing sites: {len(failing):,}. `newssift status` says what to do.")
        lines += [f"  {health.site}: {health.cause}" for health in failing[:SITES_NAMED]]
    return "\n".join(lines)
