"""Commands that bring articles in, take them out, and delete them."""

import sys
from pathlib import Path
from typing import Any

import click

import newssift
from corpus.utils.progress import progress_bar
from corpus.utils.text import counted
from newssift.cli.group import main, one_of
from newssift.cli.options import (
    fake_value_option,
    filter_options,
    origin_option,
    reputable_value_option,
    site_option,
)
from newssift.cli.output import say, show_rows
lazy from corpus.articles.delete import count_selected, require_origin
lazy from corpus.workspace import Workspace
lazy from newssift.api.data import selection_of


@main.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--label",
    type=one_of("fake", "reputable", "none"),
    help="The label of every row, whatever the files say.",
)
@fake_value_option
@reputable_value_option
@click.option(
    "--date-order",
    type=one_of("dmy", "mdy"),
    help="How to read 3/4/2020, if the file's other dates do not tell.",
)
@click.option("--origin", metavar="NAME", help="The origin to record, in place of a data file's name.")
def import_(files: tuple[Path, ...], **options: Any) -> None:
    """Store the articles of data files or web archives.

    FILES are CSV, TSV, JSON, Parquet or WARC, gzipped or not. A row needs `text` and a `label` (fake or
    reputable), and may have `title`, `url`, `site`, `published` and `authors`. Importing twice adds
    nothing, and importing with another label corrects it.

    A table or list of URLs without texts is queued for the next crawl. For NELA-GT, name its database or
    its JSON files, and its labels.csv.
    """
    with progress_bar("Importing") as progress:
        report = newssift.import_files(*files, progress=progress, **options)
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
    for note in report.notes:
        say(note)
    if report.queued:
        say(
            f"Queued {counted(report.queued, 'URL')}. The next `scrapy crawl news` fetches them. "
            "`scrapy crawl history` does too, and asks the Wayback Machine for those that are gone."
        )
    if skipped and not report.new + report.duplicates + report.queued:
        raise click.ClickException("No article could be imported.")


@main.command()
@click.argument("target", default="-", type=click.Path(allow_dash=True, readable=False))
@click.option("--words", help="Only articles with these words, as in `newssift search`.")
@filter_options
@click.option(
    "--format",
    "format",
    type=one_of("csv", "jsonl", "parquet"),
    help="By default, what TARGET's name says, or else JSON Lines.",
)
@click.option("--no-text", is_flag=True, help="Leave out the articles' text.")
@click.option("--with-opted-out", is_flag=True, help="Include text whose publisher reserves data mining.")
@click.option("--release", is_flag=True, help="Make TARGET a new folder with a frozen research release.")
def export(target: str, no_text: bool, with_opted_out: bool, release: bool, **options: Any) -> None:
    """Write articles to a file, or freeze a research release.

    TARGET ends in .csv, .jsonl or .parquet, and may add .gz. Without it, rows go to standard output.
    A release has splits that share no site and no story, the list, hashes and a data card.
    """
    if release:
        if target == "-" or with_opted_out:
            raise click.UsageError("A release needs the name of a new folder, and always honours opt-outs.")
        with progress_bar("Freezing") as progress:
            contents = newssift.release(target, with_text=not no_text, progress=progress, **options)
        say(f"Froze {counted(contents.articles.total(), 'article')} in {target}.")
        show_rows(splits := contents.splits(), list(splits[0]))
        for note in contents.notes():
            say(note)
        return
    options |= {"with_text": not no_text, "with_opted_out": with_opted_out}
    if target != "-":
        with progress_bar("Exporting") as progress:
            done = newssift.export(target, progress=progress, **options)
        say(f"Wrote {counted(done.articles, 'article')} to {target}.", aside=True)
    elif options["format"] == "parquet" and sys.stdout.isatty():
        raise click.UsageError("Parquet is not text. Name a file for it.")
    else:
        done = newssift.export(sys.stdout.buffer, **options)
    if done.texts_withheld:
        say(
            f"Withheld the text of {counted(done.texts_withheld, 'article')} whose publisher opted out.",
            aside=True,
        )


@main.command()
@origin_option
@site_option
@click.option("--older-than", metavar="AGE", help="An age such as 90d or 2y, or a date.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")
def forget(yes: bool, **selection: Any) -> None:
    """Delete articles by origin, site or age.

    An article must meet every option given. Its age counts from publication or, if it has no date, from
    when it was stored. It is not crawled again, but can be imported again.
    """
    workspace = Workspace()
    selected, reviewed, queued = count_selected(workspace.db, selection_of(**selection))
    urls = f" and {counted(queued, 'queued URL')}" if queued else ""
    if not selected + queued:
        if selection["origin"]:
            require_origin(workspace.db, selection["origin"])
        say("No article matches.")
        return
    if not yes:
        including = f", including {reviewed:,} that a person reviewed" if reviewed else ""
        if not sys.stdin.isatty():
            say("A script confirms with --yes.", aside=True)
        click.confirm(
            f"Delete {counted(selected, 'article')}{urls} for good{including}?", abort=True, err=True
        )
    with progress_bar("Forgetting") as progress:
        forgotten = newssift.forget(progress=progress, workspace=workspace, **selection)
    gone = counted(forgotten, "article") + urls
    say(f"Forgot {gone}. A model keeps what it learned until the next is trained.")


@main.command()
@click.argument("target")
@click.option("--from", "source", metavar="SOURCE", help="By default, the workspace's database.")
def copy(target: str, source: str | None) -> None:
    """Copy the whole corpus into an empty database, and verify it.

    TARGET and SOURCE are URLs such as postgresql://user@host/name, or SQLite files ending in .db.
    The source is left as it is. PGPASSWORD keeps a password out of the command line.
    """
    with progress_bar("Copying") as progress:
        rows = newssift.copy(target, source=source, progress=progress)
    say(f"Copied {counted(rows['articles'], 'article')}: {sum(rows.values()):,} rows in {len(rows)} tables.")
    say("Every table's count and hash match. Set NEWSSIFT_DATABASE_URL to use the copy.")
