"""Trains a new version, and weighs it against the active one and against another kind."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from classifier.evaluation.figures import Figures
from classifier.evaluation.metrics import auc, clearly_better
from classifier.evaluation.report import describe, fold_notes
from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import KINDS
from classifier.limits import ALARMING_FALL
from classifier.scoring.scorer import Scorer
from classifier.training.dataset import Dataset, Folds
from classifier.training.fit import cross_validate, train
from classifier.training.learners import contrast_ridge
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example

COMPARED_ARTICLES = 1500  # enough to show a clear gap, and few enough to add only seconds
REFUSED_GAP = 0.02  # of AUC; a model that knows newer articles is worth a smaller loss
ADVISED_GAP = 0.01  # a smaller gain is not worth a slower model


class Candidate(NamedTuple):
    arrays: bytes
    figures: Figures
    folds: Folds
    scores: Array  # held out

    def shortfall(self, active: Scorer) -> str | None:
        """In words, how it is clearly worse than the active model on the same articles, if it is."""
        data = self.folds.data
        overall = self._contest(active, np.flatnonzero(self.folds.evaluated))
        if overall.lost():
            return f"{overall.in_words()} on the same articles"
        # Both models fail alike on new sites with senseless labels, which hides the harm done to the rest.
        # New sites of another kind are worth some harm, and show it by a gain overall.
        knew = [each.article.site in active.model.site_folds for each in data.examples]
        known = np.flatnonzero(self.folds.by_site & knew)
        if len(known) == self.folds.evaluated.sum() or not data.has_enough_sites(known) or overall.won():
            return None
        familiar = self._contest(active, known)
        ours, theirs = familiar.areas()
        # If the new sites cannot be learned at all, a loss on the others needs no proof against luck.
        senseless = theirs - overall.areas()[0] >= ALARMING_FALL
        if familiar.lost() or (senseless and theirs - ours >= REFUSED_GAP):
            return f"{familiar.in_words()} on the sites that both know"
        return None

    def _contest(self, active: Scorer, rows: Array) -> "_Contest":
        rows = rows[self.folds.data.subset(rows).balanced_sample(COMPARED_ARTICLES)]
        data = self.folds.data.subset(rows)
        scored = active.score([each.article for each in data.examples])
        theirs = [0.5 if each.fake_probability is None else each.fake_probability for each in scored]
        return _Contest(data, self.scores[rows], np.array(theirs))


class _Contest(NamedTuple):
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


def train_candidate(
    examples: Sequence[Example],
    kind: str,
    settings: ListSettings,
    progress: Callable[[int, int | None], None],
    earlier_folds: Mapping[str, int] | None = None,
) -> Candidate:
    data, spec = Dataset(examples), KINDS[kind]
    folds, steps = data.site_folds(earlier_folds), count()

    def step() -> None:
        progress(next(steps), folds.count + 3)

    step()
    table = TermMatrix(data, spec.groups)
    step()
    trained = train(table, folds, spec, settings, step)
    figures = describe(trained, table, folds)
    figures["notes"] += fold_notes(folds)
    if kind == "naive-bayes":
        figures["notes"] += _advice(table, folds, trained.scores)
    step()
    return Candidate(trained.model.to_bytes(), figures, folds, trained.scores)


def _advice(table: TermMatrix, folds: Folds, scores: Array) -> list[str]:
    """Tries only the ensemble's main learner, on the terms at hand, which costs little."""
    default = KINDS["naive-bayes"]
    if len(table.data) > COMPARED_ARTICLES:
        table = table.subset(table.data.balanced_sample(COMPARED_ARTICLES))
        folds = table.data.site_folds()
        scores = cross_validate(table, folds, default).scores
    rows = np.flatnonzero(folds.evaluated)
    data, scores = table.data.subset(rows), scores[rows]
    if auc(scores, data.fake) > 1 - ADVISED_GAP:
        return []
    rival = cross_validate(table, folds, default._replace(learners=[contrast_ridge])).scores[rows]
    if not clearly_better(rival, scores, data, ADVISED_GAP):
        return []
    areas = [auc(each, data.fake) for each in (rival, scores)]
    return [
        f"The ensemble would do clearly better here: its main learner has AUC {areas[0]:.3f} against "
        f"{areas[1]:.3f}. Try `newssift train --model ensemble`."
    ]
