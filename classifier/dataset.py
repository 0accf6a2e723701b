"""Labelled articles as arrays: their sites, stories, weights and folds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from classifier.figures import Split
from classifier.relatives import families
from classifier.terms import Array
from corpus.training import Example

FOLDS = 5
HALF_LIFE_DAYS = 730  # house styles drift over years, not weeks
OLDEST_WEIGHT = 0.25  # an old site still shows how its kind writes
WHOLE_LABEL = 0.9  # a site with this share of its label cannot be held out: too little would be left
MOSTLY = 0.9  # of articles, held out by site, for the figures to be called those of unseen sites
_SECONDS_A_DAY = 86_400


class Dataset:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        articles = [example.article for example in examples]
        self.fake = np.array([example.label == "fake" for example in examples])
        self.stories = _numbered(example.story_id for example in examples)
        self.languages = _numbered(article.language for article in articles)
        self.named = np.array([article.site is not None for article in articles])
        family = families(article.site for article in articles if article.site)
        # A story that names no site stands for a site of its own.
        self.sites = _numbered(family.get(each.article.site or "", each.story_id) for each in examples)
        dates = (article.published_at for article in articles)
        self.days = np.array([date.timestamp() / _SECONDS_A_DAY if date else np.nan for date in dates])

    def __len__(self) -> int:
        return len(self.examples)

    def subset(self, rows: Iterable[int]) -> "Dataset":
        return Dataset([self.examples[row] for row in rows])

    def spread(self, count: int) -> Array:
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
        """A site counts by the root of its size, and in each language the labels count equally. Mean 1."""
        sites, fake, days = self.sites[rows], self.fake[rows], self.days[rows]
        weights = 1 / np.sqrt(np.bincount(sites)[sites])
        for side in (fake, ~fake):
            if (dated := side & ~np.isnan(days)).any():
                # Not from the very newest, whose date may be a slip.
                age = np.maximum(np.quantile(days[dated], 0.9) - days[dated], 0)
                weights[dated] *= np.maximum(0.5 ** (age / HALF_LIFE_DAYS), OLDEST_WEIGHT)
        languages = self.languages[rows]
        cells = 2 * languages + fake
        return np.asarray(
            weights / np.bincount(cells, weights)[cells] * np.bincount(languages)[languages] / 2
        )

    def fewest_sites(self, rows: Array) -> int:
        """How many sites the scarcer label has."""
        sites, fake = self.sites[rows], self.fake[rows]
        return min(len(set(sites[fake])), len(set(sites[~fake])))

    def site_folds(self) -> "Folds":
        """Folds that share no site, as far as the sites allow."""
        whole = self.named.copy()
        for side in (self.fake, ~self.fake):
            sizes = np.bincount(self.sites[side])
            if sizes.max() >= WHOLE_LABEL * side.sum():
                whole &= self.sites != sizes.argmax()
        folds = Folds(self, whole)
        return folds if folds.can_learn() else self.random_folds()

    def random_folds(self) -> "Folds":
        return Folds(self, np.zeros(len(self), bool))


class Folds:
    def __init__(self, data: Dataset, by_site: Array) -> None:
        """Deal out sites where `by_site` is true, and stories elsewhere: by label, largest first."""
        self.data, self.by_site = data, by_site
        self.split: Split = "sites" if by_site.mean() >= MOSTLY else "random"
        groups = np.unique(np.where(by_site, data.sites, len(data) + data.stories), return_inverse=True)[1]
        sizes = np.bincount(groups)
        is_fake = np.bincount(groups, data.fake) > sizes / 2
        self.count = int(np.clip(max(is_fake.sum(), (~is_fake).sum()), 2, FOLDS))
        order = np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes, is_fake))
        self.of_row = (np.argsort(order) % self.count)[groups]

    def held_out(self, fold: int) -> Array:
        return np.flatnonzero(self.of_row == fold)

    def learned(self, fold: int) -> Array:
        """The rows outside the fold, but for copies of its stories."""
        return np.flatnonzero(~np.isin(self.data.stories, self.data.stories[self.of_row == fold]))

    def can_learn(self) -> bool:
        left = (np.bincount(self.data.fake[self.learned(fold)], minlength=2) for fold in range(self.count))
        return all(counts.min() >= FOLDS for counts in left)


def _numbered(values: Iterable[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
