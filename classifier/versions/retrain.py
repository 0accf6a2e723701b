"""When to train a new version. scikit-learn loads only when a retrain runs."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from classifier.evaluation.figures import SPLIT_NAMES, Figures
from classifier.kinds import DEFAULT_KIND, KINDS, known_kind, listed_kind
from classifier.training.sampling import TooLittleData, training_examples
from classifier.transformer.source import EncoderUnavailable, encoder_name
from classifier.versions.active import LOCK, left_to_renew, load_scorer, renew_due
from corpus.articles.scores import count_outdated
from corpus.db.connection import Database
from corpus.errors import Busy
from corpus.models import versions
from corpus.models.training_rows import Example, label_counts, last_article_id, listed_labels, opted_out_count
from corpus.sites.risk import RiskScale
from corpus.utils.progress import Progress, no_progress
from corpus.utils.text import counted
from corpus.workspace import Workspace
lazy from classifier.transformer.encoder import Encoder
lazy from classifier.transformer.stored_vectors import encode_examples
lazy from classifier.versions import promotion
lazy from classifier.versions.candidate import train_candidate

GROWTH = 1.05  # less new data than this hardly changes a model


class Outcome(NamedTuple):
    promoted: bool
    summary: str
    model_id: int | None = None  # None if there was too little data


def overruling_advice(model_id: int) -> str:
    return (
        "Check the labels that were added or changed. If they are right, "
        f"`newssift models --use {model_id}` and then `newssift models --release` take it anyway."
    )


def retrain_if_due(workspace: Workspace, progress: Progress | None = None) -> Outcome | None:
    """Retrain if labels or settings changed or the data grew. Either way, renew the scores that are due."""
    db, outcome = workspace.db, None
    with suppress(Busy), db.lock(LOCK):  # whoever holds the lock is doing this very work
        try:
            if _is_due(workspace):
                try:
                    return _retrain(workspace, None, progress)
                except (TooLittleData, EncoderUnavailable) as lack:
                    outcome = Outcome(False, str(lack))
            renew_due(db, progress)
        except EncoderUnavailable as lack:
            outcome = Outcome(False, str(lack))
    return outcome


def retrain(workspace: Workspace, kind: str | None = None, progress: Progress | None = None) -> Outcome:
    """Train a version now. Raises TooLittleData if none can be trained."""
    with workspace.db.lock(LOCK):
        return _retrain(workspace, kind and known_kind(kind), progress)


def examples_for(workspace: Workspace, kind: str, progress: Progress) -> tuple[list[Example], Encoder | None]:
    """What that kind learns from; and if it needs vectors, the encoder whose vectors they now have."""
    examples = training_examples(workspace.db, kind, workspace.settings.train_on_opted_out)
    if not KINDS[kind].needs_vectors:
        return examples, None
    return examples, encode_examples(workspace, examples, progress)


def list_has_changed(workspace: Workspace) -> bool:
    """Whether its labels or settings call for a retrain. A refused candidate counts as their answer."""
    db, active = workspace.db, versions.active_version(workspace.db)
    if not active or active.pinned:
        return False
    latest, then = versions.list_versions(db, 1)[0], versions.last_trained_on(db)
    named = workspace.settings.model
    wanted = _settings_for(workspace, named if named and named in KINDS else active.kind)
    return (
        not then
        or named not in (None, active.kind, latest.kind if latest.refusal else None)
        or any(then.get(name) != value for name, value in wanted.items())
        or then["labels"]["listed"] != listed_labels(db)
    )


def _is_due(workspace: Workspace) -> bool:
    db, active = workspace.db, versions.active_version(workspace.db)
    if not active or list_has_changed(workspace):
        return True
    if active.pinned:
        return False
    then = versions.last_trained_on(db)
    old, new = then["labels"], label_counts(db)
    return bool(
        old["reviews"] != new["reviews"]
        or any(new["counts"].get(name, 0) < count for name, count in old["counts"].items())
        or sum(new["counts"].values()) > GROWTH * sum(old["counts"].values())
        or (
            not workspace.settings.train_on_opted_out
            and _has_new_opt_outs(db, *then.get("opted_out", (0, 0)))
        )
    )


def _has_new_opt_outs(db: Database, last_id: int, count: int) -> bool:
    """Among the articles that the model may have learned from."""
    return opted_out_count(db, last_id) > count


def _settings_for(workspace: Workspace, kind: str) -> dict[str, Any]:
    settings = workspace.settings
    encoder = {"encoder": encoder_name(settings.transformer, workspace.folder)}
    return (encoder if KINDS[kind].needs_vectors else {}) | {
        "tolerances": [settings.reputable_called_fake, settings.fake_called_reputable],
        "with_opted_out": settings.train_on_opted_out,
    }


def _retrain(workspace: Workspace, kind: str | None, progress: Progress | None) -> Outcome:
    db, settings = workspace.db, workspace.settings
    scorer, active = load_scorer(db), versions.active_version(db)
    last = active or next(iter(versions.list_versions(db, 1)), None)  # which was damaged, if there is one
    kind = kind or listed_kind(workspace.site_list) or (last.kind if last else DEFAULT_KIND)
    last_id, report = last_article_id(db), progress or no_progress
    trained_on = _settings_for(workspace, kind)
    trained_on |= {"labels": label_counts(db), "opted_out": [last_id, opted_out_count(db, last_id)]}
    try:
        examples, encoder = examples_for(workspace, kind, report)
        folds = scorer.model.site_folds if scorer else None
        train = partial(
            train_candidate,
            kind=kind,
            settings=settings,
            progress=report,
            earlier_folds=folds,
            encoder=encoder,
        )
        candidate = train(examples)
    except (TooLittleData, EncoderUnavailable) as lack:
        if not active:
            versions.set_no_model_reason(db, str(lack))
        raise
    objection = None
    if active and scorer:
        is_same_kind = kind == active.kind and _revision(encoder) == _revision(scorer.encoder)
        objection = promotion.refusal(candidate, is_same_kind, active, scorer)
    if not objection:
        candidate = promotion.without_bad_imports(candidate, train)
    figures = candidate.figures
    if better := None if objection else promotion.fell_from(db, kind, figures):
        figures["notes"].insert(0, promotion.fall_warning(figures, better))
    # A version that a pin keeps from being promoted must not stand in for the retrain after the release.
    pinned = active and active.pinned
    model_id = versions.add_version(
        db,
        kind,
        candidate.arrays,
        figures,
        None if pinned else trained_on,
        objection,
        better.id if better else None,
        RiskScale(*figures["risk_scale"]),
    )
    lines = _summary(model_id, kind, figures, objection)
    if objection and not pinned:
        lines.append(overruling_advice(model_id))
    if settings.model not in (None, kind) and not objection:
        lines.append(f"The list's settings name {settings.model}, so the next crawl goes back to it.")
    if scored := renew_due(db, progress):
        lines.append(f"Scored {counted(scored, 'article')}.")
    if not objection and (left := count_outdated(db, model_id)):
        lines.append(left_to_renew(left))
    return Outcome(not objection, "\n".join(lines), model_id)


def _revision(encoder: Encoder | None) -> str | None:
    return encoder.source.revision if encoder else None


def _summary(model_id: int, kind: str, figures: Figures, refusal: str | None) -> list[str]:
    held_out = figures["held_out"]
    sites = f" of {held_out['sites']:,} sites" if held_out["sites"] > 1 else ""
    data = f"{figures['fake']['articles']:,} fake and {figures['reputable']['articles']:,} reputable articles"
    split = SPLIT_NAMES[figures["split"]].capitalize()
    return [
        f"Model {model_id} ({kind}) learned from {data}{sites}{'' if refusal else ', and is active'}.",
        f"{split}: balanced accuracy {held_out['balanced_accuracy']:.3f}, AUC {held_out['auc']:.3f}, "
        f"calibration error {held_out['calibration_error']:.3f}.",
        *filter(None, [refusal, *figures["notes"]]),
    ]
