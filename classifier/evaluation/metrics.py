"""Measures scores against labels. Intervals resample sites, since one site's articles err together."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from classifier.evaluation.figures import CalibrationPoint, HeldOut, MisjudgedSite, RocPoint
from classifier.features.hashing import Array
from classifier.training.dataset import Dataset
from classifier.training.thresholds import Thresholds, risks

RARE = 0.03  # about the share of fake items in a news digest
RESAMPLES = 200
BINS = 10
ROC_POINTS = 40
MISJUDGED_SITES = 8


def measure(scores: Array, data: Dataset, thresholds: Thresholds) -> HeldOut:
    fake, flagged = data.fake, scores > 0.5
    called_fake, called_reputable = scores > thresholds.fake_from, scores < thresholds.reputable_to
    unsure = ~(called_fake | called_reputable)
    recall, false_alarms = float(called_fake[fake].mean()), float(called_fake[~fake].mean())
    risk = risks(scores, data, thresholds.risk)
    kept = np.where(data.named, risk < thresholds.risk.keep_below, called_reputable)
    resampled = [
        (_balanced_accuracy(flagged, fake, each), auc(scores, fake, each)) for each in _resamples(data)
    ]
    accuracy_interval, auc_interval = np.quantile(resampled, [0.025, 0.975], axis=0).T.tolist()
    calibration, calibration_error = _calibration(scores, fake)
    return {
        "articles": len(data),
        "sites": len({each.article.site for each in data.examples} - {None}),
        "base_rate": float(fake.mean()),
        "balanced_accuracy": _balanced_accuracy(flagged, fake, np.ones(len(data))),
        "balanced_accuracy_interval": accuracy_interval,
        "auc": auc(scores, fake),
        "auc_interval": auc_interval,
        "precision": _precision(recall, false_alarms, float(fake.mean())),
        "precision_when_rare": _precision(recall, false_alarms, RARE),
        "recall": recall,
        "calibration_error": calibration_error,
        "confusion": {
            "fake_as_fake": int((fake & called_fake).sum()),
            "fake_as_unsure": int((fake & unsure).sum()),
            "fake_as_reputable": int((fake & called_reputable).sum()),
            "reputable_as_fake": int((~fake & called_fake).sum()),
            "reputable_as_unsure": int((~fake & unsure).sum()),
            "reputable_as_reputable": int((~fake & called_reputable).sum()),
        },
        "calibration": calibration,
        "roc": _roc(scores, fake),
        "misjudged_sites": _misjudged(np.where(fake, called_reputable, called_fake), data),
        "risk": {
            "balanced_accuracy": _balanced_accuracy(risk > 0.5, fake, np.ones(len(data))),
            "auc": auc(risk, fake),
            "reputable_kept": float(kept[~fake].mean()),
            "fake_kept": float(kept[fake].mean()),
        },
    }


def auc(scores: Array, fake: Array, weights: Array | None = None) -> float:
    """The chance that a fake article outscores a reputable one. scikit-learn's is too slow to resample."""
    weights = np.ones(len(scores)) if weights is None else weights
    ranks = np.unique(scores, return_inverse=True)[1]
    high, low = np.bincount(ranks, weights * fake), np.bincount(ranks, weights * ~fake)
    return float(high @ (np.cumsum(low) - low / 2) / (high.sum() * low.sum()))


def clearly_better(scores: Array, others: Array, data: Dataset, gap: float) -> bool:
    """Whether `scores` rank the same articles better, by that much AUC, with statistical significance."""
    if auc(scores, data.fake) - auc(others, data.fake) < gap:
        return False
    gaps = [auc(scores, data.fake, each) - auc(others, data.fake, each) for each in _resamples(data)]
    return bool(np.quantile(gaps, 0.05) > 0)


def _resamples(data: Dataset) -> Iterator[Array]:
    """How often each article is drawn, when each label's sites are drawn with replacement."""
    random = np.random.default_rng(0)
    sides = []
    for side in (data.fake, ~data.fake):
        groups = data.sites if len(set(data.sites[side])) > 1 else data.stories
        sides.append((side, np.unique(groups[side], return_inverse=True)[1]))
    for _ in range(RESAMPLES):
        weights = np.zeros(len(data))
        for side, groups in sides:
            count = groups.max() + 1
            weights[side] = np.bincount(random.integers(count, size=count), minlength=count)[groups]
        yield weights


def _balanced_accuracy(flagged: Array, fake: Array, weights: Array) -> float:
    return float(
        np.mean([np.average((flagged == fake)[side], weights=weights[side]) for side in (fake, ~fake)])
    )


def _precision(recall: float, false_alarms: float, base_rate: float) -> float:
    return recall * base_rate / (recall * base_rate + false_alarms * (1 - base_rate)) if recall else 0.0


def _calibration(scores: Array, fake: Array) -> tuple[list[CalibrationPoint], float]:
    weights = np.where(fake, 0.5 / fake.sum(), 0.5 / (~fake).sum())
    bins = np.minimum((scores * BINS).astype(int), BINS - 1)
    points: list[CalibrationPoint] = []
    error = 0.0
    for inside in (bins == number for number in np.unique(bins)):
        score, share = (float(np.average(each[inside], weights=weights[inside])) for each in (scores, fake))
        points.append(
            {"score": round(score, 4), "fake_share": round(share, 4), "articles": int(inside.sum())}
        )
        error += float(weights[inside].sum()) * abs(score - share)
    return points, error


def _roc(scores: Array, fake: Array) -> list[RocPoint]:
    steps = np.linspace(0, 1, ROC_POINTS // 2)
    cuts = np.unique([-1, *np.quantile(scores[fake], steps), *np.quantile(scores[~fake], steps)])[::-1]
    shares = ([round(float((scores[side] > cut).mean()), 4) for side in (~fake, fake)] for cut in cuts)
    return [{"false_alarms": false_alarms, "recall": recall} for false_alarms, recall in shares]


def _misjudged(is_wrong: Array, data: Dataset) -> list[MisjudgedSite]:
    names = [(each.article.site or "", each.label) for each in data.examples]
    totals = Counter(names)
    wrong = Counter(name for name, erred in zip(names, is_wrong, strict=True) if erred and name[0])
    return [
        {"site": site, "label": label, "articles": totals[site, label], "wrong": count}
        for (site, label), count in wrong.most_common(MISJUDGED_SITES)
    ]
