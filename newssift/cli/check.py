"""`newssift check`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import click

from corpus.utils.progress import progress_bar
from newssift.cli.group import main, one_of
from newssift.cli.options import OUTPUT_FILE, format_option
from newssift.cli.output import say, show_rows
lazy from corpus.models.versions import active_version
lazy from corpus.workspace import Workspace
lazy from newssift.api.check import check_sources, is_left_out
lazy from newssift.checker.decide import COLUMNS, CheckResult
lazy from newssift.checker.reasons import NO_MODEL_ADVICE

EXIT_LEFT_OUT, EXIT_UNCERTAIN = 3, 4  # click has 1 for faults, and 2 for wrong usage

_TABLE_COLUMNS = ("decision", "score", "risk", "id", "item", "reason")


@main.command()
@click.argument("sources", nargs=-1, metavar="[URL|FILE|FOLDER]...")
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write the digest here, without the dropped items.")
@click.option("--strict", is_flag=True, help="Also leave out the items to review.")
@click.option(
    "--exit-code",
    is_flag=True,
    help=f"Exit with {EXIT_LEFT_OUT} if any item is left out, or {EXIT_UNCERTAIN} if a cut is uncertain.",
)
@click.option(
    "--as",
    "read_as",
    type=one_of("article", "digest"),
    help="Read HTML or text as one article, or as a digest of links. By default its content decides.",
)
@click.option(
    "--vet/--no-vet", default=True, help="Whether to fetch a sample of each unknown site. By default, yes."
)
@format_option
def check(
    sources: tuple[str, ...],
    output: Path | None,
    strict: bool,
    exit_code: bool,
    vet: bool,
    read_as: Literal["article", "digest"] | None,
    output_format: str,
) -> None:
    """Decide whether to keep, review or drop each item of a digest.

    Takes URLs, a file of URLs, a table (CSV, TSV, JSON, Parquet), a feed, a newsletter (HTML,
    Markdown, text, .eml, .mbox), saved pages, or any of these or one article's text on standard input.
    Articles fetched by URL are stored, so that they can be reviewed. Texts are not.

    \b
    newssift check https://paper.example/news/bridge-reopens
    newssift check monday.html -o monday-clean.html
    newssift check texts.csv --format jsonl
    newssift check < article.txt
    """
    if not sources and sys.stdin.isatty():
        raise click.UsageError("Name a URL or a file, or send a text to standard input.")
    given = [sys.stdin.buffer if source == "-" else source for source in sources or ["-"]]
    counts: Counter[str] = Counter()
    workspace = Workspace()
    with progress_bar("Checking") as progress:
        checked = check_sources(given, workspace, output, strict, read_as, vet, progress)
        rows = _rows(checked.results, counts)
        # Rows stream to a script. For a person they wait until the bar is gone.
        waiting = list(rows) if output_format == "table" or sys.stdout.isatty() else None
        if waiting is None:
            show_rows(rows, COLUMNS, output_format)
    if waiting is not None:
        show_rows(waiting, _TABLE_COLUMNS if output_format == "table" else COLUMNS, output_format)
    if not counts:
        say("No items were found.", aside=True)
    elif output_format == "table" and counts.total() > 1:
        say(
            f"\n{counts['keep']} to keep, {counts['review']} to review, {counts['drop']} to drop.", aside=True
        )
    if counts["review"] and not active_version(workspace.db):
        say(NO_MODEL_ADVICE, aside=True)
    if output:
        say(f"Wrote {output}, leaving out {checked.left_out} of {counts.total()}.", aside=True)
    for warning in checked.warnings:
        say(warning, aside=True)
    if exit_code and any(is_left_out(decision, strict) for decision in counts):
        sys.exit(EXIT_UNCERTAIN if checked.warnings else EXIT_LEFT_OUT)


def _rows(results: Iterable[CheckResult], counts: Counter[str]) -> Iterator[dict[str, Any]]:
    for result in results:
        counts[result.decision] += 1
        item = " ".join(filter(None, (result.title, result.url))) or f"Text {counts.total()}"
        yield vars(result) | {"score": result.fake_probability, "id": result.article_id, "item": item}
