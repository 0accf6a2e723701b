"""`newssift vet`."""

from textwrap import indent
from typing import Any

import click

from corpus.utils.progress import progress_bar
from corpus.utils.text import one_line
from newssift.cli.group import main
from newssift.cli.options import format_option
from newssift.cli.output import say, show_rows
lazy from corpus.workspace import Workspace
lazy from newssift.api.vet import FLAT_COLUMNS, vet_rows
lazy from newssift.checker.site_advice import interval_in_words


@main.command()
@click.argument("sites", nargs=-1, required=True)
@format_option
def vet(sites: tuple[str, ...], output_format: str) -> None:
    """Judge sites, listed or not, by their writing, their copies and their ties.

    Where the corpus knows too little, some of a site's recent articles are fetched and stored first. The
    list is never edited.

    \b
    newssift vet newcomer.example https://other.example/news/a-story
    """
    with progress_bar("Sampling") as progress:
        rows = vet_rows(sites, Workspace(), progress)
    if output_format != "table":
        show_rows(rows, FLAT_COLUMNS if output_format == "csv" else list(rows[0]), output_format)
        return
    for row in rows:
        _describe(row)
    say("A risk says which listed sites this one resembles, not whether it tells the truth.")


def _describe(row: dict[str, Any]) -> None:
    risk = "no risk can be given"
    if row["risk"] is not None:
        risk = f"risk {row['risk']:.2f} ({interval_in_words(row['risk_low'], row['risk_high'])})"
    listed = f"listed under {row['section']}" if row["section"] else "not listed"
    say(f"{row['site']}, {listed}: {risk}")
    for sentence in row["evidence"].replace(". ", ".\n").split("\n"):
        say(f"  {sentence}")
    for article in row["typical"]:
        title = one_line(article["title"])[:100]
        say(f"  Typical, scored {article['fake_probability']:.2f}: “{title}” {article['url'] or ''}")
    if row["record"]:
        say("  On record:\n" + indent(row["record"], "    "))
    say(f"  What to do: {row['action']}." + (f"  {row['command']}" if row["command"] else "") + "\n")
