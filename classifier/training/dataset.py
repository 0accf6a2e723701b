"""Labelled articles as arrays: their sites, stories and sample weights."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from classifier.features.hashing import Array
from classifier.limits import ENOUGH_SITE_ARTICLES, ENOUGH_SITES
from corpus.blacklist.outlets import outlet_of
from corpus.models.training_rows import Example

HALF_LIFE_DAYS = 730  # house styles drift over years, not weeks
OLDEST_WEIGHT = 0.25  # an old site still shows how its kind writes
_SECONDS_A_DAY = 86_400


class Dataset:
    """The examples, with an array for each fact that sampling and splitting need."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        articles = [example.article for example in examples]
        self.fake = np.array([example.label == "fake" for example in examples])
        self.stories = _numbered(example.story_id for example in examples)
        self.languages = _numbered(article.language for article in articles)
        self.named = np.array([article.site is not None for article in articles])
        # A story that names no site stands for a site of its own.
        self.sites = _numbered(
            outlet_of(each.article.site) if each.article.site else each.story_id for each in examples
        )
        if self.has_enough_sites(np.flatnonzero(self.named)):
            # Then all such stories are one site, since nothing shows that they come from more.
            self.sites[~self.named] = self.sites.max() + 1
        dates = (article.published_at for article in articles)
        self.days = np.array([date.timestamp() / _SECONDS_A_DAY if date else np.nan for date in dates])

    def __len__(self) -> int:
        return len(self.examples)

    def subset(self, rows: Iterable[int]) -> Dataset:
        return Dataset([self.examples[row] for row in rows])

    def balanced_sample(self, count: int) -> Array:
        """About `count` rows, half of each label, drawn evenly from the sites."""
        order = np.random.default_rng(0).permutation(len(self))
        turns: dict[int, int] = defaultdict(int)
        turn = np.empty(len(self))
        for row in order:
            turn[row] = turns[self.sites[row]] = turns[self.sites[row]] + 1
        order = order[np.argsort(turn[order], kind="stable")]
        return np.sort(
            np.concatenate([order[self.fake[order] == side][: count // 2] for side in (True, False)])
        )

    def weights(self, rows: Array) -> Array:
        """Sample weights: a site counts by the square root of its size, and the labels equally. Mean 1."""
        sites, fake, days = self.sites[rows], self.fake[rows], self.days[rows]
        weights = 1 / np.sqrt(np.bincount(sites)[sites])
        for side in (fake, ~fake):
            if (dated := side & ~np.isnan(days)).any():
                # Age counts from the 90th percentile, since the very newest date may be wrong.
                age = np.maximum(np.quantile(days[dated], 0.9) - days[dated], 0)
                weights[dated] *= np.maximum(0.5 ** (age / HALF_LIFE_DAYS), OLDEST_WEIGHT)
        languages = self.languages[rows]
        cells = 2 * languages + fake
        return np.asarray(
            weights / np.bincount(cells, weights)[cells] * np.bincount(languages)[languages] / 2
        )

    def fewest_articles(self, rows: Array) -> int:
        """How many articles the scarcer label has."""
        return int(np.bincount(self.fake[rows], minlength=2).min())

    def fewest_sites(self, rows: Array) -> int:
        """How many sites the scarcer label has."""
        sites, fake = self.sites[rows], self.fake[rows]
        return min(len(set(sites[fake])), len(set(sites[~fake])))

    def has_enough_sites(self, rows: Array) -> bool:
        """Whether those rows alone can show how a model does on unseen sites."""
        return self.fewest_articles(rows) >= ENOUGH_SITE_ARTICLES and self.fewest_sites(rows) >= ENOUGH_SITES


def _numbered(values: Iterable[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
