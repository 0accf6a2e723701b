"""`newssift digest`."""

from pathlib import Path
from typing import Any

import click

import newssift
from newssift.cli.group import SearchCommand, main, one_of
from newssift.cli.options import OUTPUT_FILE, filter_options
from newssift.cli.output import say


@main.command(cls=SearchCommand)
@click.argument("topic", nargs=-1)
@click.option("--days", type=float, default=7, show_default=True, help="How far back to look.")
@click.option("--limit", type=int, default=50, show_default=True, help="The most stories to include.")
@click.option("--per-site", type=int, help="The most from one site. By default 5, or with --site no limit.")
@filter_options
@click.option("--new", is_flag=True, help="Leave out what this digest has already sent or written.")
@click.option("--send", is_flag=True, help="Deliver it to the Apprise URLs in NEWSSIFT_SEND_TO.")
@click.option("--title", help="The digest's heading.")
@click.option(
    "--format",
    "output_format",
    type=one_of("markdown", "html", "text", "atom", "eml"),
    help="By default, as the output file's ending says, or else Markdown.",
)
@click.option("-o", "--output", type=OUTPUT_FILE, help="Write to this file, not to standard output.")
def digest(
    topic: tuple[str, ...], output_format: Any, output: Path | None, send: bool, **options: Any
) -> None:
    """Write or send the recent stories whose decision is keep, best first.

    TOPIC and the filters are those of `search`.

    \b
    newssift digest --days 1 -o today.html
    newssift digest lithium OR cobalt --format atom
    newssift digest vaccine --new --send
    """
    urls = [word for word in topic if send and "://" in word]  # as in `--send URL`
    words = " ".join(word.strip() for word in topic if word not in urls)
    text = newssift.digest(words or None, format=output_format, output=output, send=urls or send, **options)
    if output:
        say(f"Wrote {output}.", aside=True)
    else:
        click.echo(text.encode(), nl=False)  # HTML and Atom declare UTF-8, whatever the terminal's encoding
