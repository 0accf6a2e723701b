"""Trains a new version, and weighs it against the active one and against another kind."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from classifier.dataset import Dataset
from classifier.describing import describe, fold_notes
from classifier.figures import Figures
from classifier.learners import contrast_ridge
from classifier.matrix import TermTable
from classifier.metrics import auc, clearly_better
from classifier.recipes import RECIPES
from classifier.scorer import Scorer
from classifier.terms import Array
from classifier.training import cross_validate, train
from corpus.settings import Settings
from corpus.training import Example

COMPARED_ARTICLES = 1500  # enough to show a clear gap, and few enough to add only seconds
REFUSED_GAP = 0.02  # of AUC; a model that knows newer articles is worth a smaller loss
ADVISED_GAP = 0.01  # a smaller gain is not worth a slower model


class Candidate(NamedTuple):
    arrays: bytes
    figures: Figures
    data: Dataset
    scores: Array  # held out

    def shortfall(self, active: Scorer) -> str | None:
        """In words, how it is clearly worse than the active model on the same articles, if it is."""
        rows = self.data.spread(COMPARED_ARTICLES)
        scored = active.score([self.data.examples[row].article for row in rows])
        theirs = np.array(
            [0.5 if each.fake_probability is None else each.fake_probability for each in scored]
        )
        data, ours = self.data.subset(rows), self.scores[rows]
        if not clearly_better(theirs, ours, data, REFUSED_GAP):
            return None
        return f"AUC {auc(ours, data.fake):.3f} against {auc(theirs, data.fake):.3f} on the same articles"


def train_candidate(
    examples: Sequence[Example], kind: str, settings: Settings, progress: Callable[[int, int | None], None]
) -> Candidate:
    data, recipe = Dataset(examples), RECIPES[kind]
    folds, steps = data.site_folds(), count()

    def step() -> None:
        progress(next(steps), folds.count + 3)

    step()
    table = TermTable(data, recipe.blocks)
    step()
    trained = train(table, folds, recipe, settings, step)
    figures = describe(trained, table, folds)
    figures["notes"] += fold_notes(folds)
    if kind == "naive-bayes":
        figures["notes"] += _advice(table, trained.scores)
    step()
    return Candidate(trained.model.to_bytes(), figures, data, trained.scores)


def _advice(table: TermTable, scores: Array) -> list[str]:
    """Tries only the ensemble's main learner, on the terms at hand, which costs little."""
    default = RECIPES["naive-bayes"]
    if len(table.data) > COMPARED_ARTICLES:
        table = table.subset(table.data.spread(COMPARED_ARTICLES))
        scores = cross_validate(table, table.data.site_folds(), default).scores
    if auc(scores, table.data.fake) > 1 - ADVISED_GAP:
        return []
    rival = cross_validate(table, table.data.site_folds(), default._replace(learners=[contrast_ridge])).scores
    if not clearly_better(rival, scores, table.data, ADVISED_GAP):
        return []
    areas = [auc(each, table.data.fake) for each in (rival, scores)]
    return [
        f"The ensemble would do clearly better here: its main learner has AUC {areas[0]:.3f} against "
        f"{areas[1]:.3f}. Try `newssift train --model ensemble`."
    ]
