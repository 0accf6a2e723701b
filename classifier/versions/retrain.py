"""Keeps the active model and the stored scores up to date. scikit-learn loads only when a retrain runs."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from classifier.evaluation.figures import SPLIT_NAMES, Figures
from classifier.training.sampling import TooLittleData, training_examples
from classifier.versions.promotion import note_fall, refusal
from corpus.articles.scores import all_ids, renew_scores, waiting_ids
from corpus.blacklist.settings import MODELS, ListSettings
from corpus.db.connection import Database
from corpus.errors import Busy, NewssiftError
from corpus.models import versions
from corpus.models.training_rows import LabelCounts, label_counts
from corpus.models.versions import Version
from corpus.utils.batches import batches
from corpus.utils.progress import Progress
from corpus.workspace import Workspace

if TYPE_CHECKING:
    from classifier.scoring.scorer import Scorer

DEFAULT_KIND = "naive-bayes"
GROWTH = 1.05  # less new data than this hardly changes a model
BATCH = 250  # articles scored between two writes
LOCK = "training"


class Outcome(NamedTuple):
    promoted: bool
    summary: str
    model_id: int | None = None  # None if there was too little data


class _TrainedOn(TypedDict):
    labels: LabelCounts
    tolerances: list[float]


def active_scorer(db: Database) -> "Scorer | None":
    version = versions.active_version(db)
    return load_scorer(db, version.id) if version else None


def load_scorer(db: Database, model_id: int) -> "Scorer":
    from classifier.scoring.scorer import Scorer  # loads NumPy

    return Scorer(model_id, versions.load_arrays(db, model_id))


def known_kind(kind: str) -> str:
    if kind not in MODELS:
        raise NewssiftError(f"There is no model called {kind!r}. Choose from {', '.join(MODELS)}.")
    return kind


def no_progress(done: int, total: int | None) -> None:
    """Takes reports of progress that nobody asked for."""


def require_version(db: Database) -> Version:
    if version := versions.active_version(db):
        return version
    raise NewssiftError(
        "There is no model yet. Crawl or import labelled articles, then run `newssift train`."
    )


def overruling_advice(model_id: int) -> str:
    return (
        "Check the labels that were added or changed. If they are right, "
        f"`newssift models --use {model_id}` and then `newssift models --release` take it anyway."
    )


def retrain_if_due(workspace: Workspace, progress: Progress | None = None) -> Outcome | None:
    """Retrain if labels or settings changed or the data grew. Either way, score what waits for a score."""
    db, outcome = workspace.db, None
    with suppress(Busy), db.lock(LOCK):  # whoever holds the lock is doing this very work
        if _is_due(db, workspace.settings):
            try:
                return _retrain(workspace, None, progress)
            except TooLittleData as lack:
                outcome = Outcome(False, str(lack))
        _score_waiting(db, progress)
    return outcome


def retrain(workspace: Workspace, kind: str | None = None, progress: Progress | None = None) -> Outcome:
    """Train a version now. Raises TooLittleData if none can be trained."""
    with workspace.db.lock(LOCK):
        return _retrain(workspace, kind and known_kind(kind), progress)


def rescore(workspace: Workspace, progress: Progress | None = None) -> int:
    """Renew every score with the active model, and return how many articles it saw."""
    db = workspace.db
    with db.lock(LOCK):
        return _score(db, load_scorer(db, require_version(db).id), all_ids(db), progress)


def use_version(workspace: Workspace, model_id: int, progress: Progress | None = None) -> int:
    """Make a version active and pin it. Returns how many scores were renewed."""
    with workspace.db.lock(LOCK):
        versions.pin_version(workspace.db, model_id)
        return _score_waiting(workspace.db, progress)


def _is_due(db: Database, settings: ListSettings) -> bool:
    active = versions.active_version(db)
    if not active:
        return True
    if active.pinned:
        return False
    then, now = versions.last_trained_on(db), _trained_on(db, settings)
    if not then:
        return True
    old, new = then["labels"], now["labels"]
    return bool(
        settings.model not in (None, active.kind)
        or then["tolerances"] != now["tolerances"]
        or (old["listed"], old["reviews"]) != (new["listed"], new["reviews"])
        or any(new["counts"].get(name, 0) < count for name, count in old["counts"].items())
        or sum(new["counts"].values()) > GROWTH * sum(old["counts"].values())
    )


def _trained_on(db: Database, settings: ListSettings) -> _TrainedOn:
    return {
        "labels": label_counts(db),
        "tolerances": [settings.reputable_called_fake, settings.fake_called_reputable],
    }


def _retrain(workspace: Workspace, kind: str | None, progress: Progress | None) -> Outcome:
    db, settings = workspace.db, workspace.settings
    active = versions.active_version(db)
    scorer, trained_on = active_scorer(db), _trained_on(db, settings)
    kind = kind or settings.model or (active.kind if active else DEFAULT_KIND)
    try:
        examples = training_examples(db, kind)
        from classifier.versions.candidate import train_candidate

        earlier_folds = scorer.model.site_folds if scorer else None
        candidate = train_candidate(examples, kind, settings, progress or no_progress, earlier_folds)
    except TooLittleData as lack:
        if not active:
            versions.set_no_model_reason(db, str(lack))
        raise
    figures = candidate.figures
    objection = active and scorer and refusal(db, candidate, kind, trained_on["labels"], active, scorer)
    if objection:
        figures["refusal"] = objection
        figures["notes"].insert(0, objection)
    else:
        note_fall(db, kind, figures)
    # A version that a pin keeps from being promoted must not stand in for the retrain after the release.
    pinned = active and active.pinned
    model_id = versions.add_version(db, kind, candidate.arrays, figures, None if pinned else trained_on)
    lines = _summary(model_id, kind, figures, promoted=not objection)
    if objection and not pinned:
        lines.append(overruling_advice(model_id))
    if settings.model not in (None, kind) and not objection:
        lines.append(f"The list's settings name {settings.model}, so the next crawl goes back to it.")
    if scored := _score_waiting(db, progress):
        lines.append(f"Scored {scored:,} articles that had no score.")
    return Outcome(not objection, "\n".join(lines), model_id)


def _summary(model_id: int, kind: str, figures: Figures, *, promoted: bool) -> list[str]:
    held_out = figures["held_out"]
    sites = f" of {held_out['sites']:,} sites" if held_out["sites"] > 1 else ""
    data = f"{figures['fake']['articles']:,} fake and {figures['reputable']['articles']:,} reputable articles"
    split = SPLIT_NAMES[figures["split"]].capitalize()
    return [
        f"Model {model_id} ({kind}) learned from {data}{sites}{', and is active' if promoted else ''}.",
        f"{split}: balanced accuracy {held_out['balanced_accuracy']:.3f}, AUC {held_out['auc']:.3f}, "
        f"calibration error {held_out['calibration_error']:.3f}.",
        *figures["notes"],
    ]


def _score_waiting(db: Database, progress: Progress | None) -> int:
    active = versions.active_version(db)
    if active and (ids := waiting_ids(db, active.id)):
        return _score(db, load_scorer(db, active.id), ids, progress)
    return 0


def _score(db: Database, scorer: "Scorer", ids: Sequence[int], progress: Progress | None) -> int:
    done = 0
    for some in batches(ids, BATCH):
        done += renew_scores(db, some, scorer.score)
        if progress:
            progress(done, len(ids))
    return done
