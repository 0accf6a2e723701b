"""A trained model as plain arrays: how it weighs terms, and how it is stored. It needs only NumPy."""

import json
from dataclasses import dataclass
from io import BytesIO
from typing import Any, NamedTuple, cast
from zlib import crc32

import numpy as np

from classifier.features.cleaning import clip
from classifier.features.groups import FeatureGroup
from classifier.features.hashing import HASH_BITS, Array, TermCounts, look_up
from corpus.records import Article


class MatchedTerms(NamedTuple):
    """The terms of an article that are in a model's vocabulary."""

    keys: Array
    columns: Array
    frequencies: Array  # sublinear: 1 + log(count)
    groups: Array
    vector: Array | None = None  # of the whole article, for a kind that has an encoder

    @classmethod
    def at(cls, vocabulary: Array, columns: Array, counts: Array) -> MatchedTerms:
        keys = vocabulary[columns]
        return cls(keys, columns, 1 + np.log(counts, dtype=np.float32), (keys >> HASH_BITS).astype(np.intp))

    @classmethod
    def among(cls, vocabulary: Array, terms: TermCounts) -> MatchedTerms:
        found, columns = look_up(vocabulary, terms.keys)
        return cls.at(vocabulary, columns, terms.counts[found])


class Weights(NamedTuple):
    """One learner's result, over TF-IDF that is scaled to unit length in each group.

    Without an `output` layer it is linear. With one, `weights` are embeddings that feed a hidden layer.
    """

    idf: Array  # 0 for a term that it did not learn
    weights: Array  # for each term, a number or an embedding
    bias: Array
    hidden_bias: Array = np.empty(0)
    output: Array = np.empty(0)

    def predict(self, matched: MatchedTerms, group_count: int) -> tuple[Array, Array]:
        """Each term's contribution; and their sums by group (NaN for an empty one), followed by the bias."""
        values = matched.frequencies * self.idf[matched.columns]
        norms = np.sqrt(np.bincount(matched.groups, values * values, group_count))
        values = values / np.maximum(norms, 1e-9)[matched.groups]
        weights, bias = self.weights[matched.columns].astype(np.float32), float(self.bias)
        if len(self.output):
            # A network of rectifiers is linear around any one article, so its terms' contributions are exact.
            output = self.output * (values @ weights + self.hidden_bias > 0)
            weights, bias = weights @ output, bias + self.hidden_bias @ output
        contributions = values * weights
        sums = np.where(norms > 0, np.bincount(matched.groups, contributions, group_count), np.nan)
        return contributions, np.append(sums, bias)


class VectorWeights(NamedTuple):
    """A linear learner's result over an encoder's vector. Its sum stands in the place of the bias."""

    coefficients: Array
    bias: Array

    def predict(self, matched: MatchedTerms, group_count: int) -> tuple[Array, Array]:
        total = np.nan if matched.vector is None else matched.vector @ self.coefficients + self.bias
        return np.zeros(len(matched.keys)), np.append(np.full(group_count, np.nan), total)


Member = Weights | VectorWeights


class Calibration(NamedTuple):
    """Turns the members' sums into log odds. A missing group, such as the title, counts for neither side."""

    centres: Array  # members by (groups + 1)
    slopes: Array
    intercept: Array

    def group_log_odds(self, sums: Array) -> Array:
        return np.asarray(np.where(np.isnan(sums), 0, (sums - self.centres) * self.slopes))

    def log_odds(self, sums: Array) -> Array:
        return np.asarray(self.group_log_odds(sums).sum(axis=(-2, -1)) + self.intercept)


class Fold(NamedTuple):
    members: list[Member]
    calibration: Calibration


class Prediction(NamedTuple):
    """What a model makes of an article. Positive numbers are like fake sites."""

    log_odds: float
    terms: TermCounts
    keys: Array
    contributions: Array  # for each key
    idf: Array  # likewise
    group_log_odds: Array  # for each group
    vector_log_odds: float


@dataclass
class Model:
    """A stored version: one set of weights for each fold, and one fitted on everything."""

    groups: list[FeatureGroup]
    vocabulary: Array
    folds: list[Fold]  # the last has learned from every article
    site_folds: dict[str, int]  # which fold held a site out
    text_folds: dict[str, int]  # and a text, which may come again without its site
    languages: list[str]
    fake_from: float
    reputable_to: float
    paragraph_deciles: list[float]  # of log odds
    encoder: list[str] | None = None  # its name and revision

    def predict(self, title: str, text: str, fold: int = -1, vector: Array | None = None) -> Prediction:
        members, calibration = self.folds[fold]
        terms = TermCounts(title, text, self.groups)
        matched = MatchedTerms.among(self.vocabulary, terms)._replace(vector=vector)
        weighed = [member.predict(matched, len(self.groups)) for member in members]
        group_log_odds = calibration.group_log_odds(np.array([sums for _, sums in weighed]))
        slopes = calibration.slopes[:, matched.groups]
        contributions = (np.array([each for each, _ in weighed]) * slopes).sum(axis=0)
        log_odds = float(group_log_odds.sum() + calibration.intercept)
        idf = cast(Weights, members[0]).idf[matched.columns].astype(np.float32)
        of_vector = float(group_log_odds[-1, -1]) if self.encoder else 0
        return Prediction(
            log_odds, terms, matched.keys, contributions, idf, group_log_odds.sum(axis=0)[:-1], of_vector
        )

    def to_bytes(self) -> bytes:
        arrays = {"vocabulary": self.vocabulary}
        for number, (members, calibration) in enumerate(self.folds):
            parts: list[Calibration | Member] = [calibration, *members]
            for place, part in enumerate(parts):
                arrays |= {f"{number}.{place}.{name}": array for name, array in part._asdict().items()}
        facts = {name: value for name, value in vars(self).items() if name not in ("vocabulary", "folds")}
        facts["blocks"] = facts.pop("groups")
        facts["shape"] = len(self.folds), len(self.folds[0].members)
        arrays["facts"] = np.frombuffer(json.dumps(facts).encode(), np.uint8)
        file = BytesIO()
        np.savez(file, allow_pickle=False, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, blob: bytes) -> Model:
        with np.load(BytesIO(blob), allow_pickle=False) as arrays:
            facts = json.loads(arrays["facts"].tobytes())
            fold_count, member_count = facts.pop("shape")

            def part(number: int, place: int) -> Any:
                kinds: tuple[Any, ...] = (Calibration, Weights, VectorWeights)
                kind = next(each for each in kinds if f"{number}.{place}.{each._fields[0]}" in arrays)
                return kind(*(arrays[f"{number}.{place}.{name}"] for name in kind._fields))

            places = range(1, member_count + 1)
            folds = [Fold([part(n, p) for p in places], part(n, 0)) for n in range(fold_count)]
            facts["groups"] = [FeatureGroup(*fields) for fields in facts.pop("blocks")]
            return cls(vocabulary=arrays["vocabulary"], folds=folds, **facts)


def probability(log_odds: Array | float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def text_key(article: Article) -> str:
    return f"{crc32(clip(article.text).encode('utf-8', 'replace')):x}"
