"""Trains a model for each fold and one on everything, and calibrates them on what each held out."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

from classifier.features.hashing import Array
from classifier.features.matrix import TermTable
from classifier.kinds import Recipe
from classifier.scoring.model import Calibration, Fold, Member, Model, probability, text_key
from classifier.training.calibration import calibrate, thresholds
from classifier.training.dataset import Folds
from classifier.training.learners import Lesson, naive_bayes
from classifier.training.sampling import TooLittleData
from corpus.blacklist.settings import Settings

RATED_ARTICLES = 200  # whose paragraphs set the scale of ratings
RATED_PARAGRAPHS = 5  # of each


class Trained(NamedTuple):
    model: Model
    scores: Array  # of each article, by the fold that held it out


def train(
    table: TermTable,
    folds: Folds,
    recipe: Recipe,
    settings: Settings,
    step: Callable[[], None] = lambda: None,
) -> Trained:
    data = table.data
    held_out = cross_validate(table, folds, recipe, step)
    everything = np.arange(len(data))
    full = Fold(_learn(table, everything, recipe), _calibrate(held_out.sums, folds, everything, recipe))
    step()
    tolerances = settings.reputable_called_fake, settings.fake_called_reputable
    fake_from, reputable_to = thresholds(
        held_out.scores[folds.telling], data.fake[folds.telling], *tolerances
    )
    placed = list(
        zip((each.article for each in data.examples), folds.of_row.tolist(), folds.by_site, strict=True)
    )
    model = Model(
        blocks=recipe.blocks,
        vocabulary=table.vocabulary,
        folds=[*held_out.folds, full],
        site_folds={str(article.site): fold for article, fold, by_site in placed if by_site},
        text_folds={text_key(article): fold for article, fold, _ in placed},
        languages=sorted({str(article.language) for article, _, _ in placed}),
        fake_from=fake_from,
        reputable_to=reputable_to,
        paragraph_deciles=[],
    )
    model.paragraph_deciles = _paragraph_deciles(model, table, folds)
    return Trained(model, held_out.scores)


class CrossValidated(NamedTuple):
    folds: list[Fold]
    sums: Array
    scores: Array


def cross_validate(
    table: TermTable, folds: Folds, recipe: Recipe, step: Callable[[], None] = lambda: None
) -> CrossValidated:
    data = table.data
    sums = np.empty((len(data), len(recipe.learners), len(recipe.blocks) + 1))
    learned = []
    for fold in range(folds.count):
        learned.append(_learn(table, folds.learned(fold), recipe))
        sums[folds.held_out(fold)] = member_sums(learned[-1], table, folds.held_out(fold))
        step()
    result = CrossValidated([], sums, np.empty(len(data)))
    for fold, members in enumerate(learned):
        # Calibrated on the other folds, so that not even a slope has seen this fold's labels.
        calibration, rows = _calibrate(sums, folds, folds.learned(fold), recipe), folds.held_out(fold)
        result.folds.append(Fold(members, calibration))
        result.scores[rows] = probability(calibration.log_odds(sums[rows]))
    return result


def member_sums(members: list[Member], table: TermTable, rows: Array) -> Array:
    width = len(table.blocks)
    sums = [[member.weigh(known, width)[1] for member in members] for known in map(table.known, rows)]
    return np.reshape(sums, (len(rows), len(members), width + 1))


def _learn(table: TermTable, rows: Array, recipe: Recipe) -> list[Member]:
    lesson = Lesson(table, rows)
    if not lesson.blocks:
        raise TooLittleData("Too little data for a model: the articles have no terms in common.")
    return [learner(lesson) for learner in recipe.learners]


def _calibrate(sums: Array, folds: Folds, rows: Array, recipe: Recipe) -> Calibration:
    data, rows = folds.data, rows[folds.telling[rows]]
    by_block = [learner is naive_bayes for learner in recipe.learners]
    return calibrate(sums[rows], data.fake[rows], data.weights(rows), by_block, data.fewest_sites(rows))


def _paragraph_deciles(model: Model, table: TermTable, folds: Folds) -> list[float]:
    log_odds, weights = [], []
    rows = table.data.spread(RATED_ARTICLES)
    for row, weight in zip(rows, table.data.weights(rows), strict=True):
        lines = table.articles[row].text.split("\n")
        chosen = lines[:: ceil(len(lines) / RATED_PARAGRAPHS)]
        log_odds += [model.weigh("", line, folds.of_row[row]).log_odds for line in chosen]
        weights += [weight / len(chosen)] * len(chosen)
    return list(np.quantile(log_odds, np.arange(1, 10) / 10, weights=weights, method="inverted_cdf").tolist())
