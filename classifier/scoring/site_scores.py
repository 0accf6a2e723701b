"""A site's score, from its articles' scores."""

from math import sqrt
from typing import NamedTuple

from corpus.db.connection import Database
from corpus.sites.overview import SiteSums, site_sums

Z_95 = 1.96
# Two pseudo-observations, scored 0 and 1, keep the interval wide when a site has few that happen to agree.
PSEUDO_SCORES = (0, 1)


class SiteScore(NamedTuple):
    site: str
    score: float  # the mean of its articles' scores
    low: float  # a 95% interval for that mean
    high: float
    articles: int  # that have a score


def site_scores(db: Database) -> list[SiteScore]:
    """Every site that has a scored article, the most like fake sites first."""
    return sorted(map(site_score, site_sums(db)), key=lambda each: (-each.score, each.site))


def site_score(sums: SiteSums) -> SiteScore:
    count = sums.articles + len(PSEUDO_SCORES)
    centre = (sums.total + sum(PSEUDO_SCORES)) / count
    variance = (sums.squares + sum(PSEUDO_SCORES)) / count - centre**2
    margin = Z_95 * sqrt(max(variance, 0) / (count - 1))
    score = sums.total / sums.articles
    low, high = min(score, max(0.0, centre - margin)), max(score, min(1.0, centre + margin))
    return SiteScore(sums.site, score, low, high, sums.articles)
