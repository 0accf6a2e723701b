"""Commands that bring articles in, take them out, and delete them."""

from pathlib import Path
from typing import Any

import click

from newssift.cli.group import main
from newssift.cli.output import progress_bar, say


@main.command("import")
@click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option(
    "--label",
    type=click.Choice(["fake", "reputable", "none"], case_sensitive=False),
    help="The label of every row, whatever the files say.",
)
@click.option(
    "--fake-value",
    "fake_values",
    multiple=True,
    metavar="VALUE",
    help="What stands for fake in the label column, such as 1. Repeatable.",
)
@click.option(
    "--reputable-value",
    "reputable_values",
    multiple=True,
    metavar="VALUE",
    help="Likewise for reputable. Needed only if the column has more than two values.",
)
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy"], case_sensitive=False),
    help="How to read 3/4/2020, if the file's other dates do not tell.",
)
@click.option("--origin", metavar="NAME", help="The origin to record, in place of each file's name.")
def import_(files: tuple[Path, ...], **options: Any) -> None:
    """Store the articles of data files or web archives.

    FILES are CSV, TSV, JSON Lines, Parquet or WARC, gzipped or not. A row needs `text` and a `label` (fake
    or reputable), and may have `title`, `url`, `site`, `published` and `authors`. Importing twice adds
    nothing, and importing with another label corrects it.
    """
    from newssift.importing import import_files

    with progress_bar("Importing") as progress:
        report = import_files(*files, progress=progress, **options)
    skipped = report.skipped.total()
    say(f"{report.new:,} new, {report.duplicates:,} already stored, {skipped:,} skipped.")
    notes = {
        **{f"Skipped, {reason.replace('_', ' ')}": number for reason, number in report.skipped.most_common()},
        "Relabelled": report.relabelled,
        "Conflicts, which came under both labels and took neither": report.conflicts,
        "Overruled by a review or by the list": report.overruled,
        "Dates that could not be read, and were left empty": report.unreadable_dates,
    }
    for note, number in notes.items():
        if number:
            say(f"  {note}: {number:,}")
    if skipped and not report.new + report.duplicates:
        raise click.ClickException("No article could be imported.")
