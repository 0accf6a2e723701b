"""Commands that share the crawl among machines."""

lazy import asyncio
lazy from datetime import UTC, datetime

import click

from corpus.utils.progress import progress_bar
from newssift.cli.group import main
from newssift.cli.output import say
lazy from corpus.errors import NewssiftError
lazy from corpus.workspace import Workspace
lazy from newssift.cluster.rounds import queue_round, wait_for_round
lazy from newssift.cluster.worker import Worker


@main.command()
def worker() -> None:
    """Crawl what `newssift queue` hands out, until stopped.

    Run one on each machine. It needs only NEWSSIFT_DATABASE_URL, which must name a PostgreSQL
    database: it takes the list and the model from there.
    """

    def log(message: str) -> None:
        say(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%SZ} {message}", aside=True)

    asyncio.run(Worker(log).run())


@main.command()
@click.option("--wait", is_flag=True, help="Wait for the round's end, and print its summary.")
@click.option(
    "--shards", type=int, help="Split the list into this many jobs. By default, one for each worker."
)
@click.option("--quiet", "-q", is_flag=True, help="Print only faults, so that cron mails nothing otherwise.")
def queue(wait: bool, shards: int | None, quiet: bool) -> None:
    """Queue a round: the workers crawl the whole list, and one then retrains if that is due.

    Run it where the list is kept. While a round is unfinished, no other is queued.
    """

    def report(line: str) -> None:
        if not quiet:
            say(line)

    workspace = Workspace()
    queued = queue_round(shards, workspace=workspace)
    if queued.is_new:
        report(f"Queued round {queued.number}. Shards: {queued.shards:,}. Workers: {queued.workers:,}.")
    else:
        report(f"Round {queued.number} is unfinished, so no other was queued.")
    if not queued.workers:
        say("No worker is running. Start `newssift worker` on each machine.", aside=True)
    if not wait:
        return
    with progress_bar(f"Round {queued.number}") as progress:
        result = wait_for_round(queued.number, workspace=workspace, progress=progress)
    totals = result.totals
    report(f"Visited {totals.sites:,} sites. Articles: {totals.stored:,} new, {totals.flagged:,} flagged.")
    if "out of time" in totals.outcomes:
        report("There was no time for everything. The next round carries on.")
    if unreached := totals.outcomes.count("no site reached"):
        say(f"Shards that reached no site: {unreached:,}. A worker may be cut off from the web.")
    if totals.failing_sites:
        report(f"Failing sites: {totals.failing_sites:,}. `newssift status` says what to do.")
    report(result.model)
    if result.failures:
        raise NewssiftError("\n".join(result.failures))
