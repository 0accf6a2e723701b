"""Cross-validation folds that share no site and no story."""

from collections.abc import Mapping
from itertools import compress

import numpy as np

from classifier.evaluation.figures import Split
from classifier.features.hashing import Array
from classifier.training.dataset import Dataset

FOLDS = 5
WHOLE_LABEL = 0.9  # a site with this share of its label cannot be held out: too little would be left
MOSTLY = 0.9  # of articles, held out by site, for the figures to be called those of unseen sites
UNEVEN_SITES = 2  # folds may differ by this many sites of a label, or by a fold's worth, before a reshuffle


class Folds:
    """Assigns each row of a dataset to a fold."""

    def __init__(self, data: Dataset, by_site: Array, earlier: Mapping[str, int] | None = None) -> None:
        """Group rows by site where `by_site` is true, else by story. Stratified by label, largest first."""
        self.data, self.by_site = data, by_site
        groups = np.unique(np.where(by_site, data.sites, len(data) + data.stories), return_inverse=True)[1]
        sizes = np.bincount(groups)
        is_fake = np.bincount(groups, data.fake) > sizes / 2
        self.count = int(np.clip(max(is_fake.sum(), (~is_fake).sum()), 2, FOLDS))
        order = np.lexsort((np.random.default_rng(0).random(len(sizes)), -sizes, is_fake))
        self.of_row = (np.argsort(order) % self.count)[groups]
        if earlier:
            self._keep_earlier_folds(earlier, groups, order, is_fake)
        enough = data.has_enough_sites(np.flatnonzero(by_site)) and self._trains_on_both_labels(by_site)
        self.split: Split = "sites" if enough or by_site.mean() >= MOSTLY else "random"
        # The rows that calibrate and measure a model. Those held out by article would overstate it.
        self.evaluated = by_site if enough else np.ones(len(data), bool)

    def test_rows(self, fold: int) -> Array:
        return np.flatnonzero(self.of_row == fold)

    def train_rows(self, fold: int) -> Array:
        """The rows outside the fold, but for copies of its stories."""
        return np.flatnonzero(~np.isin(self.data.stories, self.data.stories[self.of_row == fold]))

    def can_learn(self) -> bool:
        return self._trains_on_both_labels(np.ones(len(self.data), bool))

    def _trains_on_both_labels(self, among: Array) -> bool:
        """Whether some of those rows, of both labels, lie outside every fold."""
        left = (rows[among[rows]] for rows in map(self.train_rows, range(self.count)))
        return all(self.data.fewest_articles(rows) >= FOLDS for rows in left)

    def _keep_earlier_folds(
        self, earlier: Mapping[str, int], groups: Array, order: Array, is_fake: Array
    ) -> None:
        """Keep each site in its earlier fold: reshuffling alone moves AUC by a few points."""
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


def site_folds(data: Dataset, earlier: Mapping[str, int] | None = None) -> Folds:
    """Folds that share no site, as far as the sites allow, and keep to the `earlier` ones."""
    whole = data.named.copy()
    for side in (data.fake, ~data.fake):
        sizes = np.bincount(data.sites[side])
        if sizes.max() >= WHOLE_LABEL * side.sum():
            whole &= data.sites != sizes.argmax()
    if earlier and (folds := Folds(data, whole, earlier)).can_learn():
        return folds
    folds = Folds(data, whole)
    return folds if folds.can_learn() else random_folds(data)


def random_folds(data: Dataset) -> Folds:
    return Folds(data, np.zeros(len(data), bool))
