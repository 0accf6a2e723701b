"""Compares kinds of model on the corpus, or judges a stored one on other articles. It stores nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

import numpy as np

from classifier.evaluation.ablations import BASELINES, VARIANTS, Baseline
from classifier.evaluation.figures import Evaluation, Figures, Result, Split
from classifier.evaluation.metrics import measure
from classifier.evaluation.report import bare_figures, date_of, describe, fold_figures, fold_notes
from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix
from classifier.kinds import KINDS, ModelSpec
from classifier.scoring.model import probability
from classifier.training.dataset import Dataset
from classifier.training.fit import cross_validate, group_sums, train
from classifier.training.folds import Folds, random_folds, site_folds
from classifier.training.sampling import LABELS, MIN_STORIES, TooLittleData
from classifier.training.thresholds import Thresholds
from corpus.blacklist.settings import ListSettings
from corpus.errors import NewssiftError
from corpus.models.training_rows import Example
from corpus.sites.risk import RiskScale

LATER_SHARE = 0.2  # of the dated articles

Measure = Callable[[TermMatrix, "Folds | Periods"], Figures]


class Periods:
    """A split by date: the latest articles, and the earlier ones that are no copies of them."""

    def __init__(self, data: Dataset) -> None:
        dated = ~np.isnan(data.days)
        self.border = float(np.quantile(data.days[dated], 1 - LATER_SHARE)) if dated.any() else 0.0
        self.later = np.flatnonzero(data.days > self.border)
        self.earlier = np.flatnonzero(dated & ~np.isin(data.stories, data.stories[self.later]))
        self.usable = all(
            len(set(data.stories[rows][data.fake[rows] == side])) >= needed
            for rows, needed in ((self.earlier, MIN_STORIES), (self.later, MIN_STORIES * LATER_SHARE))
            for side in (True, False)
        )


def compare(
    examples_for: Callable[[str], Sequence[Example]],
    kinds: Sequence[str],
    splits: Collection[Split],
    variants: bool,
    settings: ListSettings,
    progress: Callable[[int, int | None], None],
) -> Evaluation:
    """Each kind learns from its own sample, as it would in `train`."""
    results: list[Result] = []
    notes: list[str] = []
    for done, kind in enumerate(kinds):
        progress(done, len(kinds))
        data = Dataset(examples_for(kind))
        divisions, remarks = _divisions(data, splits)
        notes += remarks
        for name, spec, figures_of in _entries(kind, variants, settings):
            table = TermMatrix(data, spec.groups, spec.clean)
            try:
                results += [{"model": name, "figures": figures_of(table, each)} for each in divisions]
            except TooLittleData as lack:
                notes.append(f"{name} is left out. {lack}")
    return {"results": results, "notes": list(dict.fromkeys(notes))}


def judge(
    name: str, trained: Figures, examples: Sequence[Example], scores: Sequence[float | None]
) -> Evaluation:
    """A stored model's figures on articles that it has scored."""
    judged = [(example, score) for example, score in zip(examples, scores, strict=True) if score is not None]
    counts = Counter(example.label for example, _ in judged)
    if not all(counts[label] for label in LABELS):
        raise NewssiftError(
            f"A test needs both labels. The model can judge {counts['fake']} fake "
            f"and {counts['reputable']} reputable articles of these."
        )
    thresholds = Thresholds(
        trained["fake_from"], trained["reputable_to"], RiskScale(*trained.get("risk_scale", ()))
    )
    held_out = measure(
        np.array([score for _, score in judged]), Dataset([each for each, _ in judged]), thresholds
    )
    figures: Figures = {**trained, "split": "file", "held_out": held_out, "notes": []}
    unjudged = len(examples) - len(judged)
    notes = [f"{unjudged:,} articles got no score (too short, or in another language)."] if unjudged else []
    return {"results": [{"model": name, "figures": figures}], "notes": notes}


def _divisions(data: Dataset, splits: Collection[Split]) -> tuple[list[Folds | Periods], list[str]]:
    divisions: list[Folds | Periods] = []
    notes = []
    if "sites" in splits:
        folds = site_folds(data)
        if folds.split == "sites":
            divisions.append(folds)
        else:
            notes.append("Unseen sites are left out: the articles name too few sites to hold any out.")
    if "random" in splits:
        divisions.append(random_folds(data))
        notes.append("A random split tests on sites that the model has seen, which flatters it.")
    if "dates" in splits:
        periods = Periods(data)
        if periods.usable:
            divisions.append(periods)
            notes.append(
                f"Later dates are those after {date_of(periods.border)}, mostly on sites already seen."
            )
        else:
            notes.append("Later dates are left out: a label has too few earlier or later articles.")
    if not divisions:
        raise NewssiftError(" ".join(notes))
    return divisions, notes


def _entries(kind: str, variants: bool, settings: ListSettings) -> Iterator[tuple[str, ModelSpec, Measure]]:
    yield kind, KINDS[kind], partial(_model_figures, KINDS[kind], settings)
    if variants:
        for name, spec in VARIANTS.get(kind, {}).items():
            yield f"{kind}, {name}", spec, partial(_model_figures, spec, None)
        for name, (spec, baseline) in BASELINES.get(kind, {}).items():
            yield f"{kind}, {name}", spec, partial(_baseline_figures, baseline)


def _model_figures(
    spec: ModelSpec, settings: ListSettings | None, table: TermMatrix, division: Folds | Periods
) -> Figures:
    """With settings, all that a stored version would have; without, only how well it does."""
    data = table.data
    if isinstance(division, Periods):
        earlier = table.subset(division.earlier)
        trained = train(earlier, site_folds(earlier.data), spec, settings or ListSettings())
        members, calibration = trained.model.folds[-1]
        scores = probability(calibration.log_odds(group_sums(members, table, division.later)))
        return bare_figures("dates", earlier.data, scores, data.subset(division.later), trained.thresholds)
    if not settings:
        return fold_figures(division, cross_validate(table, division, spec).scores)
    figures = describe(train(table, division, spec, settings), table, division)
    if division.split == "sites":
        figures["notes"] += fold_notes(division)
    return figures


def _baseline_figures(baseline: Baseline, table: TermMatrix, division: Folds | Periods) -> Figures:
    data = table.data
    if isinstance(division, Periods):
        later = baseline(table, division.earlier, division.later)
        return bare_figures("dates", data.subset(division.earlier), later, data.subset(division.later))
    scores: Array = np.empty(len(data))
    for fold in range(division.count):
        scores[division.test_rows(fold)] = baseline(
            table, division.train_rows(fold), division.test_rows(fold)
        )
    return fold_figures(division, scores)
