"""Labelled articles as arrays: their sites, stories, weights and folds."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

import numpy as np

from classifier.evaluation.figures import Split
from classifier.features.hashing import Array
from classifier.limits import ENOUGH_SITE_ARTICLES, ENOUGH_SITES
from classifier.relatives import families
from corpus.models.training_rows import Example

FOLDS = 5
HALF_LIFE_DAYS = 730  # house styles drift over years, not weeks
OLDEST_WEIGHT = 0.25  # an old site still shows how its kind writes
WHOLE_LABEL = 0.9  # a site with this share of its label cannot be held out: too little would be left
MOSTLY = 0.9  # of articles, held out by site, for the figures to be called those of unseen sites
UNEVEN_SITES = 2  # folds may differ by this many sites of a label, or by a fold's worth, before a new deal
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
        if self.has_enough_sites(np.flatnonzero(self.named)):
            # Then all such stories are one site, since nothing shows that they come from more.
            self.sites[~self.named] = self.sites.max() + 1
        dates = (article.published_at for article in articles)
        self.days = np.array([date.timestamp() / _SECONDS_A_DAY if date else np.nan for date in dates])

    def __len__(self) -> int:
        return len(self.examples)

    def subset(self, rows: Iterable[int]) -> "Dataset":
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

    def has_enough_sites(self, rows: Array) -> bool:
        """Whether those rows alone can show how a model does on unseen sites."""
        articles = np.bincount(self.fake[rows], minlength=2).min()
        return bool(articles >= ENOUGH_SITE_ARTICLES and self.fewest_sites(rows) >= ENOUGH_SITES)

    def site_folds(self, earlier: Mapping[str, int] | None = None) -> "Folds":
        """Folds that share no site, as far as the sites allow, and keep to the `earlier` ones."""
        whole = self.named.copy()
        for side in (self.fake, ~self.fake):
            sizes = np.bincount(self.sites[side])
            if sizes.max() >= WHOLE_LABEL * side.sum():
                whole &= self.sites != sizes.argmax()
        if earlier and (folds := Folds(self, whole, earlier)).can_learn():
            return folds
        folds = Folds(self, whole)
        return folds if folds.can_learn() else self.random_folds()

    def random_folds(self) -> "Folds":
        return Folds(self, np.zeros(len(self), bool))


class Folds:
    def __init__(self, data: Dataset, by_site: Array, earlier: Mapping[str, int] | None = None) -> None:
        """Deal out sites where `by_site` is true, and stories elsewhere: by label, largest first."""
        self.data, self.by_site = data, by_site
        groups = np.unique(np.where(by_site, data.sites, len(data) + data.stories), return_inverse=True)[1]
        sizes = np.bincount(groups)
        is_fake = np.bincount(groups, data.fake) > sizes / 2
        self.count = int(np.clip(max(is_fake.sum(), (~is_fake).sum()), 2, FOLDS))
        order = np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes, is_fake))
        self.of_row = (np.argsort(order) % self.count)[groups]
        if earlier:
            self._keep_places(earlier, groups, order, is_fake)
        enough = data.has_enough_sites(np.flatnonzero(by_site)) and self._each_fold_leaves(by_site)
        self.split: Split = "sites" if enough or by_site.mean() >= MOSTLY else "random"
        # The rows that calibrate and measure a model. Those held out by article would flatter it.
        self.evaluated = by_site if enough else np.ones(len(data), bool)

    def test_rows(self, fold: int) -> Array:
        return np.flatnonzero(self.of_row == fold)

    def train_rows(self, fold: int) -> Array:
        """The rows outside the fold, but for copies of its stories."""
        return np.flatnonzero(~np.isin(self.data.stories, self.data.stories[self.of_row == fold]))

    def can_learn(self) -> bool:
        return self._each_fold_leaves(np.ones(len(self.data), bool))

    def _each_fold_leaves(self, among: Array) -> bool:
        """Whether some of those rows, of both labels, lie outside every fold."""
        left = (rows[among[rows]] for rows in map(self.train_rows, range(self.count)))
        return all(np.bincount(self.data.fake[rows], minlength=2).min() >= FOLDS for rows in left)

    def _keep_places(self, earlier: Mapping[str, int], groups: Array, order: Array, is_fake: Array) -> None:
        """Another deal alone moves AUC by a few points, which would pass for a change in the model."""
        if max(earlier.values()) + 1 != self.count or not self.by_site.any():
            return
        rows = np.flatnonzero(self.by_site)
        places = np.full(len(order), -1)
        named = compress(self.data.examples, self.by_site)
        np.maximum.at(places, groups[rows], [earlier.get(str(each.article.site), -1) for each in named])
        sites = order[np.isin(order, groups[rows])]
        for side in (sites[is_fake[sites]], sites[~is_fake[sites]]):
            filled = np.bincount(places[side][places[side] >= 0], minlength=self.count)
            for site in side[places[side] < 0]:
                places[site] = filled.argmin()
                filled[places[site]] += 1
            if np.ptp(filled) > max(UNEVEN_SITES, filled.mean()):
                return
        if len(set(places[sites])) == self.count:
            self.of_row[rows] = places[groups[rows]]


def _numbered(values: Iterable[object]) -> Array:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)
