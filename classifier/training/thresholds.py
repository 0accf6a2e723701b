"""Fits, on held-out sites, how far `risk` trusts a site's scores, and where verdicts and decisions change."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from classifier.features.hashing import Array
from classifier.scoring.model import probability
from classifier.training.calibration import LEAST_SLOPE
from classifier.training.dataset import Dataset
from corpus.blacklist.settings import ListSettings
from corpus.sites.risk import LEAST_IN_DOUBT, RECENT_ARTICLES, RiskScale, own_odds, site_evidence

PRIOR = 0.25  # L2 penalty towards the default scale, divided by the sites of the scarcer label


class Thresholds(NamedTuple):
    """All that turns scores into verdicts and decisions."""

    fake_from: float
    reputable_to: float
    risk: RiskScale


def fit_thresholds(scores: Array, data: Dataset, settings: ListSettings) -> Thresholds:
    """`scores` are held out."""
    tolerances = settings.reputable_called_fake, settings.fake_called_reputable
    scale = _fit_slope(scores, data)
    flag_above, keep_below = cutoffs(risks(scores, data, scale), data.fake, *tolerances)
    # Or one listed site that writes as the other label does could send every article to review.
    keep_below = max(keep_below, settings.fake_called_reputable)
    flag_above = min(flag_above, 1 - settings.reputable_called_fake)
    scale = scale._replace(keep_below=keep_below, flag_above=max(flag_above, LEAST_IN_DOUBT))
    return Thresholds(*cutoffs(scores, data.fake, *tolerances), scale)


def _fit_slope(scores: Array, data: Dataset) -> RiskScale:
    """Logistic regression, with the labels weighted equally."""
    own, site = np.log(own_odds(scores)), _site_evidence(scores, data)
    weights = np.where(data.fake, 0.5 / data.fake.sum(), 0.5 / (~data.fake).sum())
    penalty, default = PRIOR / data.fewest_sites(np.arange(len(data))), RiskScale()[:2]

    def loss(parameters: Array) -> float:
        log_odds = own + parameters[0] * site + parameters[1]
        log_loss = weights @ (np.logaddexp(0, log_odds) - data.fake * log_odds)
        return float(log_loss + penalty * ((parameters - default) ** 2).sum())

    return RiskScale(*minimize(loss, default, bounds=[(LEAST_SLOPE, None), (None, None)]).x.tolist())


def risks(scores: Array, data: Dataset, scale: RiskScale) -> Array:
    """Each article's risk from these scores alone, without copies or ties."""
    log_odds = np.log(own_odds(scores)) + scale.slope * _site_evidence(scores, data) + scale.intercept
    return np.where(data.named, probability(log_odds), scores)


def _site_evidence(scores: Array, data: Dataset) -> Array:
    by_site = defaultdict(list)
    for row in np.argsort(-data.days, kind="stable").tolist():  # the undated come last
        by_site[data.examples[row].article.site or row].append(row)
    evidence = np.empty(len(data))
    for rows in by_site.values():
        evidence[rows] = site_evidence(scores[rows[:RECENT_ARTICLES]].tolist())
    return evidence


def cutoffs(
    scores: Array, fake: Array, reputable_called_fake: float, fake_called_reputable: float
) -> tuple[float, float]:
    """Where `fake` begins and `reputable` ends. Neither verdict crosses one half."""
    fake_from = np.quantile(scores[~fake], 1 - reputable_called_fake, method="higher")
    reputable_to = np.quantile(scores[fake], fake_called_reputable, method="lower")
    return max(float(fake_from), 0.5), min(float(reputable_to), 0.5)
