"""Commands that train, compare and choose models."""

from pathlib import Path
from typing import Any

import click

import newssift
from classifier.evaluation.figures import SPLIT_NAMES, Split
from classifier.kinds import KINDS, KINDS_WITHOUT_DOWNLOAD
from corpus.utils.progress import progress_bar
from newssift.cli.group import main, one_of
from newssift.cli.options import fake_value_option, format_option, reputable_value_option
from newssift.cli.output import say, show_rows
lazy from newssift.api import models as api

_KIND = one_of(*KINDS)
_VERDICTS = ("fake", "unsure", "reputable")
_MISJUDGED_SHOWN = 3


@main.command()
@click.option("--model", type=_KIND, help="By default, the kind that is active, or at first naive-bayes.")
def train(model: str | None) -> None:
    """Train a model on the labelled articles now.

    A crawl does this when it is due. The new version becomes active unless a version is pinned, or the
    active one is clearly better on the list's sites and people's reviews.
    """
    with progress_bar("Training") as progress:
        outcome = newssift.train(model, progress=progress)
    say(outcome.summary)


@main.command()
def rescore() -> None:
    """Renew every article's score with the active model."""
    with progress_bar("Scoring") as progress:
        count = newssift.rescore(progress=progress)
    say(f"Rescored {count:,} articles.")


@main.command()
@click.option(
    "--use",
    type=int,
    metavar="ID",
    help="Go back to this version, pin it, and renew the scores that later versions gave.",
)
@click.option("--release", is_flag=True, help="Let retrains replace the pinned version.")
@format_option
def models(use: int | None, release: bool, output_format: str) -> None:
    """List the model versions, or go back to one."""
    if use is not None and release:
        raise click.UsageError("Give --use or --release, not both.")
    if use is not None:
        with progress_bar("Scoring") as progress:
            count = api.use_model(use, progress=progress)
        say(f"Model {use} is active, and pinned until `newssift models --release`. Renewed {count:,} scores.")
    elif release:
        say("Released. The next retrain may replace it." if api.release_pin() else "No model was pinned.")
    else:
        empty = "There is no model yet. A crawl or `newssift train` makes one."
        rows = api.model_rows()
        if output_format == "table":  # versions differ in the third decimal
            rows = [{k: f"{v:.3f}" if isinstance(v, float) else v for k, v in row.items()} for row in rows]
        show_rows(rows, api.MODEL_COLUMNS, output_format, empty)


@main.command()
@click.option(
    "--model", "kinds", type=_KIND, multiple=True, help="By default, all but transformer. Repeatable."
)
@click.option(
    "--split",
    "splits",
    type=click.Choice(["sites", "random", "dates"], case_sensitive=False),
    multiple=True,
    help="Hold out sites, articles at random, or the latest dates. By default, each in turn. Repeatable.",
)
@click.option(
    "--variants", is_flag=True, help="Add simpler forms of the models, to see what each part is worth."
)
@click.option(
    "--test",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="Judge the active model on a labelled file, without importing it. Repeatable.",
)
@click.option(
    "--label",
    "labels",
    type=one_of("fake", "reputable", "none"),
    multiple=True,
    help="The label of every row of a test file. Give one for each --test, in the same order.",
)
@fake_value_option
@reputable_value_option
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a report with charts to this file.",
)
@format_option
def evaluate(kinds: tuple[str, ...], splits: tuple[Split, ...], output_format: str, **options: Any) -> None:
    """Compare models on the labelled articles. Nothing is stored.

    The figures on unseen sites are the ones to trust: a score matters most for a site that is not listed.
    """
    files, html = options["test"], options["html"]
    if files and (kinds or splits or options["variants"]):
        raise click.UsageError(
            "--test judges the active model, so it takes no --model, --split or --variants."
        )
    if not files and (options["labels"] or options["fake_values"] or options["reputable_values"]):
        raise click.UsageError("--label, --fake-value and --reputable-value describe the files of --test.")
    if html and not html.absolute().parent.is_dir():
        raise click.UsageError(f"There is no folder {html.parent} for the report.")
    with progress_bar("Evaluating") as progress:
        frame = api.evaluate(
            kinds or KINDS_WITHOUT_DOWNLOAD, splits=splits or api.SPLITS, progress=progress, **options
        )
    rows = frame.to_dict("records")
    if output_format == "table":
        _show_by_split(rows)
    else:
        show_rows(rows, list(rows[0]), output_format)
    for note in frame.attrs["notes"]:
        say(note, aside=output_format != "table")
    if html:
        say(f"Wrote {html}.", aside=True)


def _show_by_split(rows: list[dict[str, Any]]) -> None:
    for split, name in SPLIT_NAMES.items():
        if not (chosen := [row for row in rows if row["split"] == split]):
            continue
        first = chosen[0]
        sites = f" of {first['sites']:,} sites" if first["sites"] > 1 else ""
        say(f"{name.capitalize()}: {first['articles']:,} articles{sites}, {first['base_rate']:.0%} fake.\n")
        for cells in (_quality, _risk, _errors):
            table = list(map(cells, chosen))
            show_rows(table, list(table[0]))
            say("")


def _quality(row: dict[str, Any]) -> dict[str, str]:
    def with_interval(name: str) -> str:
        return f"{row[name]:.3f} ({row[f'{name}_low']:.2f}-{row[f'{name}_high']:.2f})"

    return {
        "the text alone": row["model"],
        "balanced accuracy": with_interval("balanced_accuracy"),
        "AUC": with_interval("auc"),
        "calibration error": f"{row['calibration_error']:.3f}",
    }


def _risk(row: dict[str, Any]) -> dict[str, str]:
    return {
        "risk, with its site": row["model"],
        "balanced accuracy": f"{row['risk_balanced_accuracy']:.3f}",
        "AUC": f"{row['risk_auc']:.3f}",
        "reputable kept": f"{row['risk_reputable_kept']:.1%}",
        "fake kept": f"{row['risk_fake_kept']:.1%}",
    }


def _errors(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "verdicts": row["model"],
        **{
            f"{label}: called fake/unsure/reputable": "/".join(
                str(row[f"{label}_as_{each}"]) for each in _VERDICTS
            )
            for label in ("fake", "reputable")
        },
        "recall": f"{row['recall']:.2f}",
        "precision": f"{row['precision']:.2f}",
        "if 3% fake": f"{row['precision_when_rare']:.2f}",
        "most often misjudged": ", ".join(row["misjudged_sites"].split(", ")[:_MISJUDGED_SHOWN]),
    }
