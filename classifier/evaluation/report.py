"""Gathers a trained model's figures: what it learned from, how it does, and what it looks at."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import cast

import numpy as np
from sklearn.decomposition import PCA

from classifier.evaluation.figures import Epoch, Figures, LabelData, MappedWord, Split, Word
from classifier.evaluation.metrics import measure
from classifier.features.hashing import Array, TermCounts, look_up
from classifier.features.linguistic import stem
from classifier.features.matrix import TermMatrix
from classifier.scoring.explanation import top_terms
from classifier.scoring.model import Model, Weights, probability
from classifier.training.dataset import Dataset
from classifier.training.fit import Trained, group_sums
from classifier.training.folds import Folds
from classifier.training.learners import TrainingFold, network_epochs
from classifier.training.thresholds import Thresholds, fit_thresholds
from corpus.blacklist.settings import ListSettings

READ_ARTICLES = 300  # whose weightiest terms are pooled
TERMS_AN_ARTICLE = 10
WORDS = 50  # for each label
FEW_SITES = 5
PERIOD_SLACK_DAYS = 90  # a first crawl reaches back this far on some sites and one day on others
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def describe(trained: Trained, table: TermMatrix, folds: Folds) -> Figures:
    model = trained.model
    figures = fold_figures(folds, trained.scores, trained.thresholds)
    figures["notes"] = _period_notes(table.data)
    words = _pooled_words(model, table)
    figures["fake_words"] = [word for word in words if word["weight"] > 0][:WORDS]
    figures["reputable_words"] = [word for word in words if word["weight"] < 0][:WORDS]
    if len((member := cast(Weights, model.folds[-1].members[0])).output):
        figures["curves"] = _curves(table, folds)
        figures["word_map"] = _word_map(model, member, figures["fake_words"] + figures["reputable_words"])
    return figures


def fold_figures(folds: Folds, scores: Array, thresholds: Thresholds | None = None) -> Figures:
    rows = np.flatnonzero(folds.evaluated)
    return bare_figures(folds.split, folds.data, scores[rows], folds.data.subset(rows), thresholds)


def bare_figures(
    split: Split, learned: Dataset, scores: Array, held_out: Dataset, thresholds: Thresholds | None = None
) -> Figures:
    """The figures that need no look inside the model."""
    thresholds = thresholds or fit_thresholds(scores, held_out, ListSettings())
    return {
        "split": split,
        "held_out": measure(scores, held_out, thresholds),
        "fake": _label_data(learned, learned.fake),
        "reputable": _label_data(learned, ~learned.fake),
        "languages": sorted({str(each.article.language) for each in learned.examples}),
        "fake_from": thresholds.fake_from,
        "reputable_to": thresholds.reputable_to,
        "risk_scale": list(thresholds.risk),
        "fake_words": [],
        "reputable_words": [],
        "notes": [],
        "curves": [],
        "word_map": [],
    }


def date_of(day: float) -> str:
    return (_EPOCH + timedelta(days=day)).date().isoformat()


def _label_data(data: Dataset, side: Array) -> LabelData:
    days = data.days[side & ~np.isnan(data.days)]
    return {
        "articles": int(side.sum()),
        "sites": len({each.article.site for each in compress(data.examples, side)} - {None}),
        "first": date_of(days.min()) if len(days) else None,
        "last": date_of(days.max()) if len(days) else None,
    }


def fold_notes(folds: Folds) -> list[str]:
    data, notes = folds.data, []
    caveat = (
        "so they were held out by article, and the figures overstate how well it does on unseen sites."
        if folds.evaluated.all()
        else "so it learned from them, but they have no part in the figures."
    )
    if nameless := int((~data.named).sum()):
        notes.append(f"{nameless:,} of {len(data):,} articles name no site, {caveat}")
    if split := int((data.named & ~folds.by_site).sum()):
        notes.append(f"{split:,} of {len(data):,} articles come from too few sites to hold one out, {caveat}")
    fewest = data.fewest_sites(np.flatnonzero(folds.evaluated))
    if folds.split == "sites" and fewest < FEW_SITES:
        notes.append(f"One label has only {fewest} sites, so the figures and scores are rough. List more.")
    return notes


def _period_notes(data: Dataset) -> list[str]:
    dated = [data.days[side & ~np.isnan(data.days)] for side in (data.fake, ~data.fake)]
    if not all(map(len, dated)):
        return []
    fake, reputable = (np.quantile(days, [0.25, 0.75]) for days in dated)
    if max(fake[0], reputable[0]) - min(fake[1], reputable[1]) < PERIOD_SLACK_DAYS:
        return []
    periods = [" to ".join(map(date_of, each)) for each in (fake, reputable)]
    return [
        f"The labels cover different periods (fake mostly {periods[0]}, reputable {periods[1]}), "
        "so the model may tell them apart by the news of the day."
    ]


def _pooled_words(model: Model, table: TermMatrix) -> list[Word]:
    """The terms that add most to a sample of scores. Forms of one word are pooled under the commonest."""
    totals: dict[str, float] = {}
    spellings: dict[str, Counter[str]] = {}
    rows = table.data.balanced_sample(READ_ARTICLES)
    for article in (table.articles[row] for row in rows):
        for phrase, contribution, *_ in top_terms(
            model.predict(article.title, article.text), TERMS_AN_ARTICLE, article
        ):
            root = stem(phrase.lower())
            totals[root] = totals.get(root, 0) + contribution / len(rows)
            spellings.setdefault(root, Counter())[phrase] += 1
    roots = sorted(totals, key=lambda root: -abs(totals[root]))
    return [
        {"word": spellings[root].most_common(1)[0][0], "weight": float(f"{totals[root]:.3g}")}
        for root in roots
    ]


def _curves(table: TermMatrix, folds: Folds) -> list[Epoch]:
    def loss_and_accuracy(member: Weights, rows: Array) -> tuple[float, float]:
        log_odds = np.nansum(group_sums([member], table, rows), axis=(1, 2))
        chances = probability(np.where(table.data.fake[rows], log_odds, -log_odds))
        weights = table.data.weights(rows)
        loss = np.average(-np.log(np.maximum(chances, 1e-9)), weights=weights)
        return float(loss), float(np.average(chances > 0.5, weights=weights))

    curves: list[Epoch] = []
    for epoch, member in enumerate(network_epochs(TrainingFold(table, folds.train_rows(0))), 1):
        measured = (
            *loss_and_accuracy(member, folds.train_rows(0)),
            *loss_and_accuracy(member, folds.test_rows(0)),
        )
        curves.append(cast(Epoch, dict(zip(Epoch.__annotations__, (epoch, *measured), strict=True))))
    return curves


def _word_map(model: Model, member: Weights, words: list[Word]) -> list[MappedWord]:
    placed, embeddings = [], []
    for word in words:
        _, columns = look_up(model.vocabulary, TermCounts("", word["word"], model.groups).keys)
        if len(columns) and member.idf[columns[0]]:
            placed.append(word)
            embeddings.append(member.weights[columns[0]].astype(float))
    if len(placed) < 3:
        return []
    points = PCA(2, random_state=0).fit_transform(np.array(embeddings)).round(4).tolist()
    return [{**word, "x": x, "y": y} for word, (x, y) in zip(placed, points, strict=True)]
