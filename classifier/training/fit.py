"""Trains a model for each fold and one on everything, and calibrates them on what each held out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import ModelSpec
from classifier.scoring.model import Calibration, Fold, Member, Model, probability, text_key
from classifier.training import learners
from classifier.training.calibration import calibrate
from classifier.training.folds import Folds
from classifier.training.learners import TrainingFold
from classifier.training.sampling import TooLittleData
from classifier.training.thresholds import Thresholds, fit_thresholds
from corpus.blacklist.settings import ListSettings


class Trained(NamedTuple):
    model: Model
    scores: Array  # of each article, by the fold that held it out
    thresholds: Thresholds


def train(
    table: TermMatrix,
    folds: Folds,
    spec: ModelSpec,
    settings: ListSettings,
    step: Callable[[], None] = lambda: None,
) -> Trained:
    data = table.data
    held_out = cross_validate(table, folds, spec, step)
    everything = np.arange(len(data))
    full = Fold(_learn(table, everything, spec), _calibrate(held_out.sums, folds, everything, spec))
    step()
    evaluated = np.flatnonzero(folds.evaluated)
    fitted = fit_thresholds(held_out.scores[evaluated], data.subset(evaluated), settings)
    placed = list(
        zip((each.article for each in data.examples), folds.of_row.tolist(), folds.by_site, strict=True)
    )
    model = Model(
        groups=list(spec.groups),
        vocabulary=table.vocabulary,
        folds=[*held_out.folds, full],
        site_folds={str(article.site): fold for article, fold, by_site in placed if by_site},
        text_folds={text_key(article): fold for article, fold, _ in placed},
        languages=sorted({str(article.language) for article, _, _ in placed}),
        fake_from=fitted.fake_from,
        reputable_to=fitted.reputable_to,
        paragraph_deciles=[],
    )
    return Trained(model, held_out.scores, fitted)


class CrossValidated(NamedTuple):
    folds: list[Fold]
    sums: Array
    scores: Array


def cross_validate(
    table: TermMatrix, folds: Folds, spec: ModelSpec, step: Callable[[], None] = lambda: None
) -> CrossValidated:
    data = table.data
    sums = np.empty((len(data), len(spec.learners), len(spec.groups) + 1))
    learned = []
    for fold in range(folds.count):
        learned.append(_learn(table, folds.train_rows(fold), spec))
        sums[folds.test_rows(fold)] = group_sums(learned[-1], table, folds.test_rows(fold))
        step()
    result = CrossValidated([], sums, np.empty(len(data)))
    for fold, members in enumerate(learned):
        # Calibrated on the other folds, so that not even a slope has seen this fold's labels.
        calibration, rows = _calibrate(sums, folds, folds.train_rows(fold), spec), folds.test_rows(fold)
        result.folds.append(Fold(members, calibration))
        result.scores[rows] = probability(calibration.log_odds(sums[rows]))
    return result


def group_sums(members: Sequence[Member], table: TermMatrix, rows: Array) -> Array:
    width = len(table.groups)
    sums = [[member.predict(matched, width)[1] for member in members] for matched in map(table.matched, rows)]
    return np.reshape(sums, (len(rows), len(members), width + 1))


def _learn(table: TermMatrix, rows: Array, spec: ModelSpec) -> list[Member]:
    fold = TrainingFold(table, rows)
    if not fold.groups:
        raise TooLittleData("Too little data for a model: the articles have no terms in common.")
    return [getattr(learners, learner.function)(fold) for learner in spec.learners]


def _calibrate(sums: Array, folds: Folds, rows: Array, spec: ModelSpec) -> Calibration:
    data, rows = folds.data, rows[folds.evaluated[rows]]
    return calibrate(sums[rows], data.fake[rows], data.weights(rows), spec.learners, data.fewest_sites(rows))
