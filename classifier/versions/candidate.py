"""Trains a new version, with its figures. `promotion.py` decides whether it becomes active."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from classifier.evaluation.figures import Figures
from classifier.evaluation.report import describe, fold_notes
from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import KINDS
from classifier.training.dataset import Dataset
from classifier.training.fit import train
from classifier.training.folds import Folds, site_folds
from corpus.blacklist.settings import ListSettings
from corpus.models.training_rows import Example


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
) -> Candidate:
    data, spec = Dataset(examples), KINDS[kind]
    folds, steps = site_folds(data, earlier_folds), count()

    def step() -> None:
        progress(next(steps), folds.count + 3)

    step()
    table = TermMatrix(data, spec.groups)
    step()
    trained = train(table, folds, spec, settings, step)
    figures = describe(trained, table, folds)
    figures["notes"] += fold_notes(folds)
    step()
    return Candidate(trained.model.to_bytes(), figures, folds, trained.scores)
