"""`init`, `demo`, `status` and `serve`."""

from collections.abc import Iterator
from datetime import UTC, date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

import newssift
from classifier.evaluation.figures import SPLIT_NAMES
from corpus.utils.text import counted
from newssift.cli.group import main
from newssift.cli.options import format_option
from newssift.cli.output import say, show_rows
lazy from classifier.versions.active import left_to_renew
lazy from classifier.versions.retrain import overruling_advice
lazy from corpus.articles.search import Filters, search
lazy from corpus.crawl_state.shortfall import KINDS, in_words
lazy from corpus.workspace import Workspace
lazy from newssift.api.workspace import ATTENTION_COLUMNS, Status
lazy from newssift.checker.reasons import NO_MODEL_ADVICE
lazy from newssift.demo.run import run_demo
lazy from newssift.web.server import run

RUN_COLUMNS = ("run", "started_at", "outcome", "sites", "found", "stored", "flagged", "rejected", "failed")
SITES_SHOWN = 30
LACKING_SHOWN = 10


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Make a workspace in FOLDER, by default this one, with the corpus's list or else the starter list."""
    written = " and ".join(path.name for path in newssift.init(folder))
    say(
        f"Wrote {written} in {folder.absolute()}."
        if written
        else f"{folder.absolute()} is a workspace already."
    )
    say("Edit blacklist.yaml, then run `scrapy crawl news` in that folder.")


@main.command()
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep its workspace in this new folder."
)
def demo(keep: Path | None) -> None:
    """Crawl made-up sites on loopback, and show their scored articles."""
    columns = ("site", "title", "fake_probability", "risk", "decision")
    with TemporaryDirectory() as temporary:
        workspace = run_demo(keep or Path(temporary), say)
        with workspace.db.read() as connection:
            rows = search(connection, Filters(), (*columns, "site_label", "decided_by"), limit=11)
        workspace.db.close()
    say("\nThe new articles, scored as they arrived:\n")
    show_rows(rows, columns)
    say("\nWhat decided on the sites that are only watched:")
    for row in rows:
        if not row["site_label"]:
            say(f"  {row['site']}: {row['decided_by']}")
    say("\nA score says whose writing an article resembles, not whether it is true.")
    say("These articles are made up, so the figures above say nothing of real ones.")
    say(
        f"Look further: cd {keep} && newssift serve"
        if keep
        else "To look further: newssift demo --keep FOLDER"
    )


@main.command()
@click.option(
    "--send", is_flag=True, help="Only deliver new problems, to the Apprise URLs in NEWSSIFT_SEND_TO."
)
@format_option
def status(send: bool, output_format: str) -> None:
    """Show the last runs, the active model, the articles that are lacking, and the sites that need attention.

    For scripts, --format gives the sites that need attention.
    """
    report = newssift.status(send=send)
    if send:
        return
    sites = report.sites_needing_attention
    if output_format != "table":
        show_rows(sites, ATTENTION_COLUMNS, output_format)
        return
    say(
        "\n".join(
            [
                f"The corpus holds {report.articles:,} articles.",
                *_model_lines(report),
                *_opt_out_lines(report),
                "",
            ]
        )
    )
    show_rows(report.runs, RUN_COLUMNS, empty="No run yet: `scrapy crawl news` starts one.")
    if report.runs:
        say("Flagged: new articles that the model finds written like those of fake sites.")
    _show_lacking(report.articles_lacking)
    if report.queued_urls:
        say(f"Imported URLs that are not stored: {report.queued_urls:,}. `scrapy crawl history` tries them.")
    if sites or not any(site["missed"] for site in report.articles_lacking):
        say(f"\nSites that need attention: {len(sites):,}" if sites else "\nNo site needs attention.")
    for site in sites[:SITES_SHOWN]:
        waiting = f", next visit after {site['next_visit']:%Y-%m-%d %H:%M} UTC" if site["next_visit"] else ""
        say(f"  {site['site']}: {site['cause']} (since {site['since']:%Y-%m-%d}{waiting})")
        say(f"    {site['advice']}")
    if len(sites) > SITES_SHOWN:
        say("  `newssift status --format csv` lists them all.")


def _show_lacking(sites: list[dict[str, Any]]) -> None:
    if not sites:
        return
    say(f"\nArticles that are not stored, on {counted(len(sites), 'site')}: {in_words(sites)}.")
    kinds = [kind for kind in KINDS if any(site[kind] for site in sites)]
    show_rows(sites[:LACKING_SHOWN], ("site", *kinds))
    if len(sites) > LACKING_SHOWN:
        say("  In Python, `newssift.status().articles_lacking` has them all.")
    for kind in kinds:
        say(f"  {kind}: {KINDS[kind][1]}")


def _opt_out_lines(report: Status) -> Iterator[str]:
    if counts := report.kept_from_training:
        shares = (
            f"{each.articles:,} of {each.of:,} {each.label} ({each.articles / each.of:.0%})"
            for each in counts
        )
        yield f"Articles kept from training, since their publishers opt out: {', '.join(shares)}."
        yield "  If a licence or a research exception gives you the right, set `train_on_opted_out: true`."


def _model_lines(report: Status) -> Iterator[str]:
    if not (model := report.model):
        yield from (str(report.no_model_reason), NO_MODEL_ADVICE)
        return
    figures, pin = model.figures, ", pinned" if model.pinned else ""
    yield f"Model {model.id} ({model.kind}{pin}) was trained on {model.created_at:%Y-%m-%d}."
    quality = "balanced accuracy {balanced_accuracy:.2f}, AUC {auc:.2f}".format(**figures["held_out"])
    yield f"  Held out ({SPLIT_NAMES[figures['split']]}): {quality}"
    for label in ("fake", "reputable"):
        data = figures[label]
        sites = f"of {counted(data['sites'], 'site')}" if data["sites"] else "that name no site"
        line = f"  Learned as {label}: {data['articles']:,} articles {sites}"
        if data["last"]:
            days = max(0, (datetime.now(UTC).date() - date.fromisoformat(data["last"])).days)
            line += f", {data['first']} to {data['last']} (the newest is {counted(days, 'day')} old)"
        yield line
    yield from (f"  {note}" for note in figures["notes"])
    if report.scores_to_renew:
        yield f"  {left_to_renew(report.scores_to_renew)}"
    if report.why_unscored:
        yield f"  {report.why_unscored}"
    if report.list_changed:
        yield "  It may not reflect the list. The next crawl, or `newssift train`, makes a new model."
    if refused := report.refused_model:
        yield f"The latest candidate is model {refused.id}. {refused.refusal}"
        if not model.pinned:
            yield f"  {overruling_advice(refused.id)}"


@main.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port."
)
@click.option("--no-browser", is_flag=True, help="Do not open the page in a browser.")
def serve(port: int, no_browser: bool) -> None:
    """Browse, check and review articles in a web page.

    The page has no accounts, so it listens on this machine only. To share it, put it behind a proxy
    that has them.
    """
    run(Workspace(), port, announce=say, browse=not no_browser)
