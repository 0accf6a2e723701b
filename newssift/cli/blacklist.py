"""`newssift blacklist`: keep the list of sites."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

import newssift
from corpus.utils.progress import progress_bar
from corpus.utils.text import counted
from newssift.cli.group import main, one_of
from newssift.cli.options import OUTPUT_FILE, format_option
from newssift.cli.output import say, show_rows
lazy from corpus.blacklist.editor import Change
lazy from corpus.blacklist.sites import named_sites
lazy from newssift.api.list_record import HISTORY_COLUMNS, history_rows
lazy from newssift.api.suggest import COLUMNS, find_suggestions

SHOWN_OF_EACH_OUTCOME = 15  # in a table; scripts get every row
SHOWN_CHANGES = 50  # likewise
SECTION = one_of("fake", "reputable", "watch")

move_option = click.option("--move", is_flag=True, help="Move sites that are in another section.")


@main.group()
def blacklist() -> None:
    """Keep the list of sites. Edits keep its comments and order."""


@blacklist.command()
@click.argument("sites", nargs=-1, required=True)
@click.option("--as", "section", type=SECTION, help="The section; by default, fake.")
@click.option("--note", help="Why it is listed, and by whom.")
@click.option("--only", is_flag=True, help="List only the URL's path, not its whole site.")
@click.option("--also", multiple=True, metavar="DOMAIN", help="Another domain of the same outlet.")
@click.option("--feed", "feeds", multiple=True, metavar="URL", help="A feed or sitemap, on any host.")
@click.option("--crawl/--no-crawl", default=None, help="Visit the sites, as by default, or only label them.")
@move_option
def add(**options: Any) -> None:
    """Add sites, given as domains or URLs, or amend their entries.

    \b
    newssift blacklist add spam-daily.example --note "press releases only"
    newssift blacklist add paper.example --as reputable
    newssift blacklist add paper.example/sponsored --only
    newssift blacklist add paper.example --no-crawl
    """
    _say_changes(newssift.add_sites(**options))


@blacklist.command()
@click.argument("sites", nargs=-1, required=True)
@click.option("--note", help="Why, for the list's history.")
def remove(sites: tuple[str, ...], note: str | None) -> None:
    """Remove sites. Their articles stay, without the label."""
    _say_changes(newssift.remove_sites(sites, note=note))


@blacklist.command("import")
@click.argument("path", metavar="FILE_OR_URL")
@click.option("--as", "section", type=SECTION, required=True, help="The section to list the sites in.")
@click.option(
    "--where", multiple=True, metavar="FILTER", help="Take only a table's rows that pass. Repeatable."
)
@click.option("--column", help="The table's column of sites, if the one found is wrong.")
@click.option("--rater", metavar="NAME", help="Whose list it is; by default, its name without any date.")
@click.option("--all-rows", is_flag=True, help="Take rows whatever the file calls them, even satire.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option(
    "--no-crawl", "crawl", flag_value=False, default=True, help="Label the sites without visiting them."
)
@move_option
@format_option
def import_(output_format: str, **options: Any) -> None:
    """Add the sites of a table, a hosts file, a file of domains or an OPML file.

    Satire is skipped, and so are rows that the file rates against the label. A row with a path lists
    only that path. A site that is in another section is reported, and left there. The file's opinion of
    every site is kept, and a newer edition reports what its rater added, dropped and changed.

    \b
    newssift blacklist import tags.csv --as fake --where "type=fake,conspiracy"
    newssift blacklist import ratings.csv --as fake --where "score<0.2" --no-crawl
    newssift blacklist import https://rater.example/fakenews.hosts --as fake --rater "A Rater"
    newssift blacklist import subscriptions.opml --as watch --dry-run
    """
    changes = newssift.import_sites(**options)
    counts: Counter[str] = Counter()
    shown = []
    for change in changes:
        counts[change.outcome] += 1
        is_news = change.outcome != "unchanged" and counts[change.outcome] <= SHOWN_OF_EACH_OUTCOME
        if output_format != "table" or is_news:
            shown.append(change)
    if output_format == "table":
        shown.sort(key=lambda change: change.outcome)
    show_rows(map(asdict, shown), ("site", "outcome", "detail"), output_format)
    summary = ", ".join(
        f"{count:,} {outcome}" for outcome, count in sorted(counts.items()) if "rater" not in outcome
    )
    lines = [f"{summary.replace('conflict', 'in conflict')}."]
    if any("rater" in outcome for outcome in counts):
        revised = (f"{verb} {counts[f'rater {verb}']:,}" for verb in ("added", "dropped", "changed"))
        lines.append("Since its last edition, the rater {}, {} and {}.".format(*revised))
    if counts["rater dropped"]:
        lines.append("Dropped sites stay listed until you remove them.")
    if len(shown) < len(changes):
        lines.append("--format csv shows every row.")
    if counts["conflict"] and not options["move"]:
        lines.append("--move relabels the sites in conflict.")
    if counts["added"] and options["section"] == "fake":
        lines.append("Look them over: satire that the file does not mark cannot be told from the rest.")
    if options["dry_run"]:
        lines.append("This was a dry run: the list is unchanged.")
    say(" ".join(lines), aside=output_format != "table")


@blacklist.command()
@click.argument("path", metavar="[FILE]", type=OUTPUT_FILE, required=False)
@click.option(
    "--format",
    "form",
    type=one_of("hosts", "adblock", "ublacklist", "csv"),
    help="By default csv for a FILE that ends so, or else hosts.",
)
def export(path: Path | None, form: Any) -> None:
    """Write the fake sites for a blocker or for other people, to FILE or to standard output.

    Notes, feeds, ratings, settings and private addresses are left out.

    \b
    newssift blacklist export fakenews.hosts
    newssift blacklist export --format ublacklist
    """
    exported = newssift.export_sites(None if str(path) == "-" else path, format=form)
    if path and str(path) != "-":
        say(f"Wrote {counted(exported.sites, 'site')} to {path}.")
    else:
        click.echo(exported.text, nl=False)
    for cause, count in Counter(exported.left_out.values()).items():
        example = next(name for name, why in exported.left_out.items() if why == cause)
        others = f" and {count - 1:,} more" if count > 1 else ""
        say(f"Left out {example}{others}, since {cause}.", aside=True)


@blacklist.command()
@click.argument("sites", nargs=-1)
@format_option
def history(sites: tuple[str, ...], output_format: str) -> None:
    """Show each change to the list, oldest first. For SITES, also what each rater said of them."""
    rows = history_rows(sites)
    shown = rows[-SHOWN_CHANGES:] if output_format == "table" and not sites else rows
    show_rows(shown, HISTORY_COLUMNS, output_format, empty="Nothing is on record.")
    if len(shown) < len(rows):
        say(f"These are the last {len(shown)} of {len(rows):,}. --format csv shows every row.")


@blacklist.command()
@click.argument("sites", nargs=-1)
@click.option("--probe", is_flag=True, help="Also visit each site, and look for its articles.")
@format_option
def check(sites: tuple[str, ...], probe: bool, output_format: str) -> None:
    """Check the list for mistakes, and show which entry covers each of SITES.

    With --probe, visit SITES, or else all that are crawled. It exits with 1 if any has a problem.
    """
    site_list = newssift.read_list()
    counts = Counter(site.section for site in site_list.sites.values())
    summary = f"{counts['fake']:,} fake, {counts['reputable']:,} reputable, {counts['watch']:,} watched"
    say(f"The list is valid: {summary}.", aside=output_format != "table")
    if probe:
        with progress_bar("Probing") as progress:
            probes = newssift.probe_list(sites, progress=progress)
        columns = ("site", "articles_found", "problem", "cause", "advice")
        rows = [{name: getattr(each, name) for name in columns} for each in probes]
        show_rows(rows, [c for c in columns if c != "problem" or output_format != "table"], output_format)
        if failing := sum(bool(each.problem) for each in probes):
            raise click.ClickException(f"Sites with a problem: {failing:,} of {len(probes):,}.")
    elif sites or output_format != "table":
        chosen = named_sites(site_list, sites) or site_list.sites.values()
        rows = [asdict(site) | {"site": site.name} for site in chosen]
        show_rows(rows, ("site", "section", "line", "crawl", "note"), output_format)


@blacklist.command()
@click.option("--limit", type=click.IntRange(1), default=25, help="The most in each group; by default, 25.")
@format_option
def suggest(limit: int, output_format: str) -> None:
    """Suggest sites to label, to watch and to look at again. It never edits the list."""
    empty = "Nothing to suggest yet. Suggestions come from crawled and checked articles."
    show_rows(find_suggestions(limit=limit), COLUMNS, output_format, empty)


def _say_changes(changes: list[Change]) -> None:
    for change in changes:
        pause = "," if change.outcome == "unchanged" else ""
        say(f"{change.site}: {change.outcome}{pause} {change.detail}.")
