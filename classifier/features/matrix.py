"""Term counts of many articles, in one sparse matrix for each feature group."""

from collections.abc import Iterator, Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from classifier.features.cleaning import reworded, without_credits, without_site_boilerplate
from classifier.features.groups import FeatureGroup
from classifier.features.hashing import HASH_BITS, Array, TermCounts, look_up
from classifier.scoring.model import MatchedTerms
from classifier.training.dataset import Dataset
from classifier.transformer.encoder import vector_of

MIN_SITES = 3  # a term that fewer sites use is a site's habit, not its kind's
MAX_GROUP_TERMS = 60_000  # keeps a stored model to several megabytes
LOOK_UP_PARTS = 16  # so that each takes a few megabytes


class Tfidf(NamedTuple):
    """One group's TF-IDF, in the terms that a fold may learn."""

    matrix: csr_array
    idf: Array
    columns: Array  # in the whole vocabulary
    definition: FeatureGroup


class TermMatrix:
    """A dataset's term counts, from which each fold fits its own TF-IDF."""

    def __init__(self, data: Dataset, groups: Sequence[FeatureGroup], clean: bool = True) -> None:
        articles = [example.article for example in data.examples]
        self._as_scored = articles
        if clean:
            self._as_scored = [reworded(each, each.title, without_credits(each.text)) for each in articles]
            articles = without_site_boilerplate(self._as_scored)
        self.data, self.articles, self.groups = data, articles, groups
        borders = np.arange(1, len(groups), dtype=np.uint32) << HASH_BITS
        # Buffers, since the memory of many small arrays is not given back to the system.
        keys, counts = [bytearray() for _ in groups], [bytearray() for _ in groups]
        sizes = np.zeros((len(groups), len(articles)), np.int32)
        for row, article in enumerate(articles):
            terms = TermCounts(article.title, article.text, groups)
            cuts = [0, *terms.keys.searchsorted(borders), len(terms.keys)]
            sizes[:, row] = np.diff(cuts)
            for number, (start, end) in enumerate(pairwise(cuts)):
                keys[number] += terms.keys[start:end].tobytes()
                counts[number] += terms.counts[start:end].astype(np.uint16).tobytes()
        gathered = (
            self._gather(np.frombuffer(keys.pop(0), np.uint32), np.frombuffer(counts.pop(0), np.uint16), each)
            for each in sizes
        )
        self._keys, self._counts = zip(*gathered, strict=True)
        self.vocabulary = np.concatenate(self._keys)
        self._starts = np.cumsum([0, *map(len, self._keys)])

    def subset(self, rows: Array) -> TermMatrix:
        part = copy(self)
        part.data, part.articles = self.data.subset(rows), [self.articles[row] for row in rows]
        part._as_scored = [self._as_scored[row] for row in rows]
        part._counts = tuple(counts[rows] for counts in self._counts)
        return part

    def tfidf(self, rows: Array, applied_to: Array | None = None) -> Iterator[Tfidf]:
        """For each group that has any term, fitted on those rows alone."""
        for group, start, all_counts in zip(self.groups, self._starts, self._counts, strict=False):
            counts = all_counts[rows]
            if len(columns := np.flatnonzero(self._used_by_enough_sites(counts, rows))):
                counts = counts[:, columns].astype(np.float32)
                transformer = TfidfTransformer(sublinear_tf=True).fit(counts)
                if applied_to is not None:
                    counts = all_counts[applied_to][:, columns].astype(np.float32)
                yield Tfidf(
                    transformer.transform(counts, copy=False), transformer.idf_, start + columns, group
                )

    def matched(self, row: int) -> MatchedTerms:
        """The row as a scorer sees it. Only training removes a site's name and boilerplate."""
        return self._terms(row)._replace(vector=vector_of(self.articles[row]))

    def _terms(self, row: int) -> MatchedTerms:
        if (article := self._as_scored[row]) != self.articles[row]:
            return MatchedTerms.among(self.vocabulary, TermCounts(article.title, article.text, self.groups))
        spans = [slice(*counts.indptr[row : row + 2]) for counts in self._counts]
        parts = list(zip(self._starts, self._counts, spans, strict=False))
        columns = np.concatenate([start + counts.indices[span] for start, counts, span in parts])
        return MatchedTerms.at(
            self.vocabulary, columns, np.concatenate([counts.data[span] for _, counts, span in parts])
        )

    def _gather(self, keys: Array, counts: Array, sizes: Array) -> tuple[Array, csr_array]:
        """One group's vocabulary and matrix, from its articles' terms laid end to end."""
        vocabulary, articles = np.unique(keys, return_counts=True)
        vocabulary = vocabulary[articles > 1]
        # In parts, since a search gives 64-bit columns.
        parts = (look_up(vocabulary, part) for part in np.array_split(keys, LOOK_UP_PARTS))
        narrowed = ((found, columns.astype(np.int32)) for found, columns in parts)
        matched, columns = map(np.concatenate, zip(*narrowed, strict=True))
        starts = np.cumulative_sum(matched, dtype=np.int32, include_initial=True)[
            np.append(0, sizes.cumsum())
        ]
        matrix = csr_array((counts[matched], columns, starts), (len(sizes), len(vocabulary)))
        sites = self._sites_using(matrix, np.arange(len(sizes)))
        commonest = np.argsort(-sites, kind="stable")[:MAX_GROUP_TERMS]
        kept = np.sort(commonest[sites[commonest] >= self._sites_needed(np.arange(len(sizes)))])
        return vocabulary[kept], matrix[:, kept]

    def _used_by_enough_sites(self, counts: csr_array, rows: Array) -> Array:
        return self._sites_using(counts, rows) >= self._sites_needed(rows)

    def _sites_using(self, counts: csr_array, rows: Array) -> Array:
        places = self.data.sites[rows].astype(np.int32), np.arange(len(rows), dtype=np.int32)
        by_site = csr_array((np.ones(len(rows), np.float32), places)) @ counts
        return np.bincount(by_site.indices, minlength=counts.shape[1])

    def _sites_needed(self, rows: Array) -> int:
        """Fewer where a label has so few sites that none of its own terms would be left."""
        return min(MIN_SITES, self.data.fewest_sites(rows))
