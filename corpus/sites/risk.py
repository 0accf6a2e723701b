"""The arithmetic of `risk`. The views repeat its last step in SQL, and the classifier fits its scale.

The odds of an article's risk are a product: of a factor for its own score, one for its site's recent
scores, and one for its copies.
"""

from collections.abc import Sequence
from math import exp, log, sqrt
from typing import Any, NamedTuple

RECENT_ARTICLES = 50  # of a site; more hardly change its mean
DAMPING = 0.5  # added to both sides of an article's own odds, so that they count for 3 to 1 at most
LARGEST_LOG_ODDS = 5  # of one article within its site's mean
COPY_ODDS = 10.0  # for a story that only fake sites carry; its inverse, for one that a reputable site does
LEAST_IN_DOUBT = 0.6  # the lowest risk of such a fake story, or on a site with ties; never `keep` or flagged
PRIOR_VARIANCE = 3  # of log odds within a site; it keeps the interval wide where a few articles agree
Z_95 = 1.96


class RiskScale(NamedTuple):
    """Fitted on held-out sites. These defaults serve a model that was trained without one."""

    slope: float = 1
    intercept: float = 0
    keep_below: float = 0.2
    flag_above: float = 0.8


class SiteRisk(NamedTuple):
    odds_factor: float
    risk: float  # of a typical article of the site
    risk_low: float  # a 95% interval, for the chance in which articles were read
    risk_high: float


def own_odds(score: Any) -> Any:
    """For a number, an array or an SQL expression."""
    return (score + DAMPING) / (1 + DAMPING - score)


def site_evidence(scores: Sequence[float]) -> float:
    """The mean log odds, shrunk towards 0 by one undecided article."""
    return sum(map(_log_odds, scores)) / (len(scores) + 1)


def site_risk(scores: Sequence[float], scale: RiskScale) -> SiteRisk:
    count, log_odds = len(scores), list(map(_log_odds, scores))
    mean = sum(log_odds) / count
    variance = (sum((each - mean) ** 2 for each in log_odds) + 2 * PRIOR_VARIANCE) / (count + 1)
    margin = Z_95 * sqrt(variance / count)

    def factor(centre: float) -> float:
        return exp(scale.slope * centre * count / (count + 1) + scale.intercept)

    odds = [factor(each) * own_odds(1 / (1 + exp(-each))) for each in (mean, mean - margin, mean + margin)]
    return SiteRisk(factor(mean), *(each / (1 + each) for each in odds))


def _log_odds(score: float) -> float:
    return max(-LARGEST_LOG_ODDS, min(log((score + 1e-9) / (1 - score + 1e-9)), LARGEST_LOG_ODDS))
