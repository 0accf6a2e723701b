"""Whether a candidate replaces the active model, and whether the user should look at the list if it does."""

from typing import NamedTuple

import numpy as np

from classifier.evaluation.figures import Figures
from classifier.evaluation.metrics import auc, clearly_better
from classifier.features.hashing import Array
from classifier.scoring.scorer import Scorer
from classifier.training.dataset import Dataset
from classifier.versions.candidate import Candidate
from corpus.db.connection import Database
from corpus.models import versions
from corpus.models.training_rows import LabelCounts
from corpus.models.versions import Version

ALARMING_FALL = 0.1  # of AUC; new sites and articles alone move it by several points
WITHDRAWN_SHARE = 0.1  # of a model's articles; past that, the user has given up its training data
COMPARED_ARTICLES = 1500  # enough to show a clear gap, and few enough to add only seconds
REFUSED_GAP = 0.02  # of AUC; a model that knows newer articles is worth a smaller loss
ADVISED_GAP = 0.01  # a smaller gain is not worth a slower model


def refusal(
    db: Database, candidate: Candidate, kind: str, labels: LabelCounts, active: Version, scorer: Scorer
) -> str | None:
    """Why the candidate, trained on those labels, must not replace the active version, if it must not."""
    if active.pinned:
        return f"Not promoted: model {active.id} is pinned until `newssift models --release`."
    # Another kind is the user's choice, and a model that has seen every site cannot be fairly compared.
    if kind != active.kind or (active.figures["split"], candidate.figures["split"]) == ("random", "sites"):
        return None
    if (then := versions.trained_on(db, active.id)) and _much_withdrawn(then["labels"], labels):
        return None
    worse = shortfall(candidate, scorer)
    return worse and f"Not promoted: clearly worse than model {active.id} ({worse})."


def fell_from(db: Database, kind: str, figures: Figures) -> Version | None:
    """The best recent version, if these figures are far below its own."""
    area = figures["held_out"]["auc"]
    better = [
        version
        for version in versions.recently_active(db)
        if (version.kind, version.figures["split"]) == (kind, figures["split"])
        and (held_out := version.figures["held_out"])["auc"] - area >= ALARMING_FALL
        and held_out["auc_interval"][0] > area
    ]
    return max(better, key=lambda version: (version.figures["held_out"]["auc"], version.id), default=None)


def fall_warning(figures: Figures, better: Version) -> str:
    areas = better.figures["held_out"]["auc"], figures["held_out"]["auc"]
    return (
        f"AUC fell from {areas[0]:.3f} (model {better.id}) to {areas[1]:.3f}, so some labels may be wrong. "
        f"`newssift blacklist suggest` shows the sites in doubt, "
        f"and `newssift models --use {better.id}` goes back."
    )


def shortfall(candidate: Candidate, active: Scorer) -> str | None:
    """In words, how it is clearly worse than the active model on the same articles, if it is."""
    data = candidate.folds.data
    overall = _compare(candidate, active, np.flatnonzero(candidate.folds.evaluated))
    if overall.lost():
        return f"{overall.in_words()} on the same articles"
    # Both models fail alike on new sites with random labels, which hides the harm done to the rest.
    # New sites of another kind are worth some harm, and show it by a gain overall.
    knew = [each.article.site in active.model.site_folds for each in data.examples]
    known = np.flatnonzero(candidate.folds.by_site & knew)
    if len(known) == candidate.folds.evaluated.sum() or not data.has_enough_sites(known) or overall.won():
        return None
    familiar = _compare(candidate, active, known)
    ours, theirs = familiar.areas()
    # If the new sites cannot be learned at all, a loss on the others need not be statistically significant.
    unlearnable = theirs - overall.areas()[0] >= ALARMING_FALL
    if familiar.lost() or (unlearnable and theirs - ours >= REFUSED_GAP):
        return f"{familiar.in_words()} on the sites that both know"
    return None


def _compare(candidate: Candidate, active: Scorer, rows: Array) -> "_Comparison":
    rows = rows[candidate.folds.data.subset(rows).balanced_sample(COMPARED_ARTICLES)]
    data = candidate.folds.data.subset(rows)
    scored = active.score([each.article for each in data.examples])
    theirs = [0.5 if each.fake_probability is None else each.fake_probability for each in scored]
    return _Comparison(data, candidate.scores[rows], np.array(theirs))


def _much_withdrawn(then: LabelCounts, now: LabelCounts) -> bool:
    """Whether many of the earlier articles have since been forgotten, unlisted or relabelled."""
    withdrawn = sum(max(0, count - now["counts"].get(name, 0)) for name, count in then["counts"].items())
    return withdrawn > WITHDRAWN_SHARE * sum(then["counts"].values())


class _Comparison(NamedTuple):
    """A candidate's and the active model's scores for the same held-out articles."""

    data: Dataset
    ours: Array
    theirs: Array

    def won(self) -> bool:
        return clearly_better(self.ours, self.theirs, self.data, ADVISED_GAP)

    def lost(self) -> bool:
        return clearly_better(self.theirs, self.ours, self.data, REFUSED_GAP)

    def areas(self) -> tuple[float, float]:
        return auc(self.ours, self.data.fake), auc(self.theirs, self.data.fake)

    def in_words(self) -> str:
        return "AUC {:.3f} against {:.3f}".format(*self.areas())
