"""The ways of learning weights. Each fits a scikit-learn estimator and keeps only its arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler, normalize

from classifier.features.hashing import Array
from classifier.features.matrix import TermMatrix, Tfidf
from classifier.scoring.model import VectorWeights, Weights
from classifier.training.naive_bayes import log_ratios
from classifier.transformer.encoder import vector_of

CONTRAST_POWER = 0.75  # between plain TF-IDF, at 0, and NBSVM's full ratios, at 1
VECTOR_PENALTY = 250  # strong regularisation, since the vectors also tell single sites apart
LSI_TOPICS = 100  # the customary size
EMBEDDING_SIZE = 32  # with the next, it keeps a stored model to a few megabytes
EMBEDDED_TERMS = 10_000  # of each group
EPOCHS = 8  # by then it fits its training articles, and held-out loss has stopped falling
BATCH = 64


class TrainingFold:
    """The TF-IDF matrices, labels and sample weights of one fold's training rows."""

    def __init__(self, table: TermMatrix, rows: Array) -> None:
        self.groups = list(table.tfidf(rows))
        self.fake = table.data.fake[rows]
        self.sites = table.data.sites[rows]
        self.weights = table.data.weights(rows)
        self.articles = [table.articles[row] for row in rows]
        self.term_count = len(table.vocabulary)

    def over_vocabulary(self, groups: Sequence[Tfidf], values: Array) -> Array:
        """Values for the groups' terms, laid out over the whole vocabulary."""
        whole = np.zeros((self.term_count, *values.shape[1:]), np.float16)
        whole[np.concatenate([group.columns for group in groups])] = values
        return whole

    def member(self, groups: Sequence[Tfidf], weights: Array, bias: Any = 0, *layer: Array) -> Weights:
        idf = self.over_vocabulary(groups, np.concatenate([group.idf for group in groups]))
        return Weights(idf, self.over_vocabulary(groups, weights), np.array(bias).reshape(()), *layer)


def naive_bayes(fold: TrainingFold) -> Weights:
    """Titles and endings are left uncorrected: they are so short that chance, not topic, sets them apart."""
    ratios = [
        log_ratios(group.matrix, fold.fake, fold.weights, fold.sites if group.definition.is_body else None)
        for group in fold.groups
    ]
    return fold.member(fold.groups, np.concatenate(ratios))


def logistic(fold: TrainingFold) -> Weights:
    return _linear(fold, LogisticRegression(alpha=0.1, solver="newton-cg"))


def sgd(fold: TrainingFold) -> Weights:
    estimator = SGDClassifier(
        loss="modified_huber", alpha=0.01, fit_intercept=False, max_iter=10, tol=None, random_state=0
    )
    return _linear(fold, estimator)


def contrast_ridge(fold: TrainingFold) -> Weights:
    """Least squares over terms scaled by their Naive Bayes ratios, as in NBSVM."""
    ratios = (log_ratios(group.matrix, fold.fake, fold.weights) for group in fold.groups)
    contrasts = [np.abs(each, dtype=np.float32) ** CONTRAST_POWER for each in ratios]
    estimator = Ridge(alpha=0.2 * len(contrasts), solver="sparse_cg", tol=0.01, copy_X=False)
    return _linear(fold, estimator, contrasts)


def latent_logistic(fold: TrainingFold) -> Weights:
    """Logistic regression after LSI. Both steps are linear, so they fold into one weight a term."""
    axes = [latent_axes(group) for group in fold.groups]
    reduced = np.hstack([group.matrix @ each for group, each in zip(fold.groups, axes, strict=True)])
    fitted = LogisticRegression(alpha=1 / 3, max_iter=1000).fit(reduced, fold.fake, fold.weights)
    parts = np.split(fitted.coef_[0], np.cumsum([each.shape[1] for each in axes])[:-1])
    weights = np.concatenate([each @ part for each, part in zip(axes, parts, strict=True)])
    return fold.member(fold.groups, weights, fitted.intercept_)


def latent_axes(group: Tfidf) -> Array:
    """TermCounts by topics. A group with few terms, such as the stop words, is left as it is."""
    if len(group.columns) <= 3 * LSI_TOPICS:
        return np.eye(len(group.columns), dtype=np.float32)
    return np.asarray(TruncatedSVD(LSI_TOPICS, n_iter=2, random_state=0).fit(group.matrix).components_.T)


def vector_logistic(fold: TrainingFold) -> VectorWeights:
    """Standardising is linear too, so it folds into the coefficients."""
    scaler = StandardScaler()
    vectors = scaler.fit_transform(np.array(list(map(vector_of, fold.articles)), np.float32))
    fitted = LogisticRegression(alpha=VECTOR_PENALTY, max_iter=200, tol=1e-3).fit(
        vectors, fold.fake, fold.weights
    )
    coefficients = (fitted.coef_[0] / scaler.scale_).astype(np.float32)
    return VectorWeights(coefficients, np.array(fitted.intercept_[0] - coefficients @ scaler.mean_))


def network(fold: TrainingFold) -> Weights:
    *_, last = network_epochs(fold)
    return last


def network_epochs(fold: TrainingFold) -> Iterator[Weights]:
    """A perceptron over word weights pools embeddings: its first matrix has a row for each word."""
    groups = []
    for group in fold.groups:
        kept = np.sort(np.argsort(group.idf, kind="stable")[:EMBEDDED_TERMS])
        matrix = normalize(group.matrix[:, kept])
        groups.append(Tfidf(matrix, group.idf[kept], group.columns[kept], group.definition))
    matrix, random = _joined(groups), np.random.RandomState(0)
    batch = min(BATCH, len(fold.fake) // 8 + 1)  # a small corpus needs its steps too
    fitted = MLPClassifier(
        (EMBEDDING_SIZE,), alpha=0.01, batch_size=batch, learning_rate_init=0.002, random_state=random
    )
    for _ in range(EPOCHS):
        fitted.partial_fit(matrix, fold.fake, sample_weight=fold.weights, classes=[False, True])
        (embeddings, output), (hidden_bias, bias) = fitted.coefs_, fitted.intercepts_
        yield fold.member(groups, embeddings, bias, hidden_bias.copy(), output[:, 0].copy())


def _linear(fold: TrainingFold, estimator: Any, contrasts: Sequence[Array] = ()) -> Weights:
    """Fits all groups at once. Contrasts multiply each group's IDF."""
    groups = fold.groups
    contrasts = contrasts or [np.ones(len(group.columns), np.float32) for group in groups]
    matrix = _joined(list(map(_rescaled, groups, contrasts, strict=True)))
    estimator.fit(matrix, np.where(fold.fake, 1, -1), sample_weight=fold.weights)
    emphasis = np.concatenate([np.full(len(group.columns), group.definition.emphasis) for group in groups])
    learned = [group._replace(idf=group.idf * each) for group, each in zip(groups, contrasts, strict=True)]
    return fold.member(learned, estimator.coef_.ravel() * emphasis, estimator.intercept_)


def _rescaled(group: Tfidf, contrast: Array) -> Tfidf:
    old = group.matrix
    matrix = normalize(
        csr_array((old.data * contrast[old.indices], old.indices, old.indptr), old.shape), copy=False
    )
    matrix.data *= group.definition.emphasis
    return group._replace(matrix=matrix)


def _joined(groups: Sequence[Tfidf]) -> csr_array:
    return hstack([group.matrix for group in groups], format="csr")
