"""Trains, compares and chooses models."""

from collections.abc import Collection, Sequence
from itertools import batched, zip_longest
from os import PathLike
from typing import Any, Literal

lazy import pandas

from classifier.evaluation.figures import Evaluation, Figures, Split
from classifier.kinds import KINDS_WITHOUT_DOWNLOAD, known_kind
from classifier.versions import active, retrain
from classifier.versions.retrain import Outcome
from corpus.articles.scores import BATCH
from corpus.data_files.importer.columns import KNOWN_COLUMNS
from corpus.data_files.importer.rows import ImportOptions, LabelledRows
from corpus.data_files.reader import TableFile
from corpus.errors import NewssiftError
from corpus.models import versions
from corpus.models.training_rows import Example
from corpus.records import Article, Label
from corpus.utils.files import user_path
from corpus.utils.progress import Progress, no_progress
from corpus.workspace import Workspace, WorkspaceLike, open_workspace, output_path
from newssift.api.filters import several
from newssift.api.frames import to_frame
lazy from classifier.evaluation.compare import compare, judge
lazy from newssift.web.html_report import write_report

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]
FileLabel = Label | Literal["none"]

SPLITS: tuple[Split, ...] = ("sites", "random", "dates")
MODEL_COLUMNS = (
    *("id", "kind", "created_at", "state", "articles", "sites", "data_to"),
    *("split", "balanced_accuracy", "auc", "calibration_error"),
)
_AS_MEASURED = (
    *("articles", "sites", "base_rate", "balanced_accuracy", "auc"),
    *("precision", "precision_when_rare", "recall", "calibration_error"),
)


def train(
    model: str | None = None, *, progress: Progress | None = None, workspace: WorkspaceLike = None
) -> Outcome:
    """Train a version, of the active model's kind unless `model` or the list's settings name another.

    It becomes active unless a version is pinned, or the active one is clearly better.
    """
    return retrain.retrain(open_workspace(workspace), model, progress)


def rescore(*, progress: Progress | None = None, workspace: WorkspaceLike = None) -> int:
    """Renew every article's score with the active model. Returns how many there were."""
    return active.rescore(open_workspace(workspace), progress)


def models(*, workspace: WorkspaceLike = None) -> pandas.DataFrame:
    """The model versions and their held-out figures, newest first."""
    return to_frame(model_rows(workspace), MODEL_COLUMNS)


def use_model(model_id: int, *, progress: Progress | None = None, workspace: WorkspaceLike = None) -> int:
    """Make a version active until `release_pin`. Returns how many of later versions' scores it renewed."""
    return active.use_version(open_workspace(workspace), int(model_id), progress)  # perhaps NumPy's


def release_pin(*, workspace: WorkspaceLike = None) -> bool:
    """Let retrains replace the pinned version. Returns whether one was pinned."""
    return versions.release_pin(open_workspace(workspace).db)


def evaluate(
    models: str | Sequence[str] = KINDS_WITHOUT_DOWNLOAD,
    *,
    splits: Split | Collection[Split] = SPLITS,
    variants: bool = False,
    test: Paths = (),
    labels: FileLabel | Sequence[FileLabel] = (),
    fake_values: Collection[object] = (),
    reputable_values: Collection[object] = (),
    html: str | PathLike[str] | None = None,
    progress: Progress | None = None,
    workspace: WorkspaceLike = None,
) -> pandas.DataFrame:
    """Compare kinds of model on the corpus, or judge the active one on the labelled `test` files.

    `labels` has one for each test file, if the files have no label column.
    Gives a row for each model and split, with remarks in `attrs["notes"]`. No model is stored.
    """
    opened = open_workspace(workspace)
    report_path = output_path(html, opened) if html else None
    if test:
        evaluation = _judge_files(opened, test, labels, fake_values, reputable_values, progress)
    else:
        evaluation = _compare_models(opened, models, splits, variants, progress)
    if report_path:
        write_report(evaluation, report_path)
    frame = pandas.DataFrame(_evaluation_rows(evaluation))
    frame.attrs["notes"] = _evaluation_notes(evaluation)
    return frame


def _compare_models(
    workspace: Workspace,
    kinds: str | Sequence[str],
    splits: Split | Collection[Split],
    variants: bool,
    progress: Progress | None,
) -> Evaluation:
    chosen = [known_kind(kind) for kind in dict.fromkeys(several(kinds))]
    splits = [splits] if isinstance(splits, str) else splits
    if not splits or not set(splits) <= set(SPLITS):
        raise NewssiftError(f"Choose the splits from {', '.join(SPLITS)}.")
    report = progress or no_progress
    return compare(
        lambda kind: retrain.examples_for(workspace, kind, report)[0],
        chosen,
        splits,
        variants,
        workspace.settings,
        report,
    )


def _judge_files(
    workspace: Workspace,
    paths: Paths,
    labels: FileLabel | Sequence[FileLabel],
    fake_values: Collection[object],
    reputable_values: Collection[object],
    progress: Progress | None,
) -> Evaluation:
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    labels = [labels] if isinstance(labels, str) else labels
    if labels and len(labels) != len(paths):
        raise NewssiftError(
            "Give one label for each test file, as in `--test A --label fake --test B --label reputable`."
        )
    version = active.require_version(workspace.db)
    scorer = active.load_scorer(workspace.db, version.id)
    assert scorer
    tables = [
        LabelledRows(
            TableFile(user_path(path), KNOWN_COLUMNS),
            workspace.site_list,
            ImportOptions(label, fake_values, reputable_values),
        )
        for path, label in zip_longest(paths, labels)
    ]
    labelled = ((article, label) for table in tables for article, label in table if label)
    examples: list[Example] = []
    scores: list[float | None] = []
    for batch in batched(labelled, BATCH):
        scores += [
            score.fake_probability for score in scorer.score_or_raise([article for article, _ in batch])
        ]
        for article, label in batch:  # without the texts, so that a large file fits in memory
            bare = Article("", "", site=article.site, published_at=article.published_at)
            examples.append(Example(bare, label, len(examples)))
        if progress:
            progress(len(scores), sum(table.total for table in tables))
    evaluation = judge(f"{version.kind} (model {version.id})", version.figures, examples, scores)
    if skipped := sum(table.total for table in tables) - len(examples):
        evaluation["notes"].append(f"{skipped:,} rows were skipped for want of a text or a label.")
    return evaluation


def model_rows(workspace: WorkspaceLike = None) -> list[dict[str, Any]]:
    rows = []
    for version in versions.list_versions(open_workspace(workspace).db):
        figures: Figures = version.figures
        states = {"pinned": version.pinned, "active": version.active, "expired": not version.usable}
        states |= {"refused": bool(version.refusal), "replaced": True}
        dates = (figures["fake"]["last"], figures["reputable"]["last"])
        row = {**version._asdict(), **figures["held_out"], "split": figures["split"]}
        row |= {"state": next(filter(states.get, states)), "data_to": max(filter(None, dates), default=None)}
        rows.append({name: row[name] for name in MODEL_COLUMNS})
    return rows


def _evaluation_rows(evaluation: Evaluation) -> list[dict[str, Any]]:
    rows = []
    for result in evaluation["results"]:
        held_out: dict[str, Any] = dict(result["figures"]["held_out"])
        row: dict[str, Any] = {"model": result["model"], "split": result["figures"]["split"]}
        row |= {name: held_out[name] for name in _AS_MEASURED}
        for name in ("balanced_accuracy", "auc"):
            row[f"{name}_low"], row[f"{name}_high"] = held_out[f"{name}_interval"]
        misjudged = (
            f"{each['site']} {each['wrong']}/{each['articles']}" for each in held_out["misjudged_sites"]
        )
        row |= {f"risk_{name}": value for name, value in held_out["risk"].items()}
        rows.append(row | held_out["confusion"] | {"misjudged_sites": ", ".join(misjudged)})
    return rows


def _evaluation_notes(evaluation: Evaluation) -> list[str]:
    of_results = (note for result in evaluation["results"] for note in result["figures"]["notes"])
    return list(dict.fromkeys([*evaluation["notes"], *of_results]))
