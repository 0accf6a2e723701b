"""Trains a new version, with its figures. `promotion.py` decides whether it becomes active."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count, repeat
from random import Random
from typing import NamedTuple

import numpy as np

from classifier.evaluation.figures import Figures
from classifier.evaluation.report import describe, fold_notes
from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import KINDS
from classifier.scoring.model import Model
from classifier.training.dataset import Dataset
from classifier.training.fit import train
from classifier.training.folds import Folds, site_folds
from classifier.transformer.encoder import Encoder
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example

RATED_ARTICLES = 200  # whose paragraphs set the scale of ratings
RATED_PARAGRAPHS = 5  # of each; with an encoder, which is far slower, one


class Candidate(NamedTuple):
    arrays: bytes
    figures: Figures
    folds: Folds
    scores: Array  # held out


def train_candidate(
    examples: Sequence[Example],
    kind: str,
    settings: ListSettings,
    progress: Callable[[int, int | None], None],
    earlier_folds: Mapping[str, int] | None = None,
    encoder: Encoder | None = None,
) -> Candidate:
    """For a kind that needs vectors, the examples have those of the `encoder`."""
    data, spec = Dataset(examples), KINDS[kind]
    folds, steps = site_folds(data, earlier_folds), count()

    def step() -> None:
        progress(next(steps), folds.count + 3)

    step()
    table = TermMatrix(data, spec.groups)
    step()
    trained = train(table, folds, spec, settings, step)
    trained.model.encoder = list(encoder.source) if encoder else None
    trained.model.paragraph_deciles = _paragraph_deciles(trained.model, table, folds, encoder)
    figures = describe(trained, table, folds)
    figures["notes"] += fold_notes(folds)
    step()
    return Candidate(trained.model.to_bytes(), figures, folds, trained.scores)


def _paragraph_deciles(model: Model, table: TermMatrix, folds: Folds, encoder: Encoder | None) -> list[float]:
    rows, random = table.data.balanced_sample(RATED_ARTICLES), Random(0)
    chosen = []
    for row, weight in zip(rows, table.data.weights(rows), strict=True):
        lines = table.articles[row].text.split("\n")
        some = random.sample(lines, 1 if encoder else min(len(lines), RATED_PARAGRAPHS))
        chosen += [(line, folds.of_row[row], weight / len(some)) for line in some]
    paragraphs, their_folds, weights = zip(*chosen, strict=True)
    vectors = encoder.paragraph_vectors(paragraphs) if encoder else repeat(None)
    log_odds = [each.log_odds for each in map(model.predict, repeat(""), paragraphs, their_folds, vectors)]
    return list(np.quantile(log_odds, np.arange(1, 10) / 10, weights=weights, method="inverted_cdf").tolist())
