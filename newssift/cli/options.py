"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path

import click

from newssift.cli.group import one_of

fake_value_option = click.option(
    "--fake-value",
    "fake_values",
    multiple=True,
    metavar="VALUE",
    help="What stands for fake in the label column, such as 1. Repeatable.",
)
reputable_value_option = click.option(
    "--reputable-value",
    "reputable_values",
    multiple=True,
    metavar="VALUE",
    help="Likewise for reputable. Needed only if the column has more than two values.",
)
format_option = click.option(
    "--format",
    "output_format",
    type=one_of("table", "jsonl", "csv"),
    default="table",
    help="A table for people (the default), or JSON Lines or CSV for scripts.",
)
site_option = click.option(
    "--site",
    multiple=True,
    callback=lambda _context, _option, sites: sites or None,
    help="A site's name or address. Repeat it for any of several.",
)
origin_option = click.option("--origin", help="crawl, history, check, or an imported file's name.")
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


def filter_options(command: Callable[..., None]) -> Callable[..., None]:
    score = click.FloatRange(0, 1)
    options = [
        site_option,
        click.option(
            "--label", type=one_of("fake", "reputable"), help="From a review, the list or an import."
        ),
        click.option(
            "--verdict", type=one_of("fake", "reputable", "unsure"), help="The model's, on its text alone."
        ),
        click.option("--decision", type=one_of("keep", "review", "drop"), help="What to do with it."),
        click.option("--reviewed/--unreviewed", default=None, help="By a person."),
        origin_option,
        click.option("--language", metavar="CODE", help="Such as en."),
        click.option("--min-score", type=score, metavar="SCORE", help="The lowest fake_probability."),
        click.option("--max-score", type=score, metavar="SCORE", help="The highest."),
        click.option("--min-risk", type=score, metavar="RISK", help="The lowest risk."),
        click.option("--max-risk", type=score, metavar="RISK", help="The highest."),
        click.option(
            "--since", metavar="WHEN", help="Published from this date on, or within an age such as 7d."
        ),
        click.option("--until", metavar="WHEN", help="Published up to and including this date."),
    ]
    for option in reversed(options):
        command = option(command)
    return command
