"""`newssift digest`."""

from pathlib import Path
from typing import Literal

import click

import newssift
from newssift.cli.group import SearchCommand, main, one_of
from newssift.cli.options import OUTPUT_FILE
from newssift.cli.output import say


@main.command(cls=SearchCommand)
@click.argument("topic", nargs=-1)
@click.option("--days", type=float, default=7, show_default=True, help="How far back to look.")
@click.option("--limit", type=int, default=50, show_default=True, help="The most stories to include.")
@click.option("--title", help="The digest's heading.")
@click.option(
    "--format",
    "output_format",
    type=one_of("markdown", "html", "atom"),
    help="By default, as the output file's ending says, or else Markdown.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write to this file, not to standard output.")
def digest(
    topic: tuple[str, ...],
    days: float,
    limit: int,
    title: str | None,
    output_format: Literal["markdown", "html", "atom"] | None,
    output: Path | None,
) -> None:
    """Write the recent articles whose decision is keep, one for each story.

    TOPIC takes the same words as `search`.

    \b
    newssift digest --days 1 -o today.html
    newssift digest lithium OR cobalt --format atom
    """
    text = newssift.digest(
        " ".join(map(str.strip, topic)) or None,
        days=days,
        limit=limit,
        format=output_format,
        title=title,
        output=output,
    )
    if output:
        say(f"Wrote {output}.", aside=True)
    else:
        click.echo(text.encode(), nl=False)  # HTML and Atom declare UTF-8, whatever the terminal's encoding
