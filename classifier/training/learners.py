"""The ways of learning weights. Each fits a scikit-learn estimator and keeps only its arrays."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize

from classifier.features.hashing import Array
from classifier.features.matrix import TermTable, Tfidf
from classifier.scoring.model import Member

SMOOTHING = 0.7  # of a term's mean mass in a label, so that it suits every block and corpus size
CONTRAST_POWER = 0.75  # between plain TF-IDF, at 0, and NBSVM's full ratios, at 1
LSI_TOPICS = 100  # the customary size
EMBEDDING_SIZE = 32  # with the next, it keeps a stored model to a few megabytes
EMBEDDED_TERMS = 10_000  # of each block
EPOCHS = 8  # by then it fits its training articles, and held-out loss has stopped falling
BATCH = 64


class Lesson:
    """What one fold learns from."""

    def __init__(self, table: TermTable, rows: Array) -> None:
        self.blocks = list(table.tfidf(rows))
        self.fake = table.data.fake[rows]
        self.weights = table.data.weights(rows)
        self.term_count = len(table.vocabulary)

    def spread(self, blocks: Sequence[Tfidf], values: Array) -> Array:
        """Values for the blocks' terms, laid out over the whole vocabulary."""
        whole = np.zeros((self.term_count, *values.shape[1:]), np.float16)
        whole[np.concatenate([block.columns for block in blocks])] = values
        return whole

    def member(self, blocks: Sequence[Tfidf], weights: Array, bias: Any = 0, *layer: Array) -> Member:
        idf = self.spread(blocks, np.concatenate([block.idf for block in blocks]))
        return Member(idf, self.spread(blocks, weights), np.array(bias).reshape(()), *layer)


Learner = Callable[[Lesson], Member]


def naive_bayes(lesson: Lesson) -> Member:
    return lesson.member(
        lesson.blocks, np.concatenate([_log_ratios(lesson, block) for block in lesson.blocks])
    )


def logistic(lesson: Lesson) -> Member:
    return _linear(lesson, LogisticRegression(C=10, solver="liblinear", dual=True, tol=0.01, random_state=0))


def sgd(lesson: Lesson) -> Member:
    estimator = SGDClassifier(
        loss="modified_huber", alpha=0.01, fit_intercept=False, max_iter=10, tol=None, random_state=0
    )
    return _linear(lesson, estimator)


def contrast_ridge(lesson: Lesson) -> Member:
    """Least squares over terms scaled by their Naive Bayes ratios, as in NBSVM."""
    contrasts = [
        np.abs(_log_ratios(lesson, block), dtype=np.float32) ** CONTRAST_POWER for block in lesson.blocks
    ]
    estimator = Ridge(alpha=0.2 * len(contrasts), solver="sparse_cg", tol=0.01, copy_X=False)
    return _linear(lesson, estimator, contrasts)


def latent_logistic(lesson: Lesson) -> Member:
    """Logistic regression after LSI. Both steps are linear, so they fold into one weight a term."""
    axes = [latent_axes(block) for block in lesson.blocks]
    reduced = np.hstack([block.matrix @ each for block, each in zip(lesson.blocks, axes, strict=True)])
    fitted = LogisticRegression(C=3, max_iter=1000).fit(reduced, lesson.fake, lesson.weights)
    parts = np.split(fitted.coef_[0], np.cumsum([each.shape[1] for each in axes])[:-1])
    weights = np.concatenate([each @ part for each, part in zip(axes, parts, strict=True)])
    return lesson.member(lesson.blocks, weights, fitted.intercept_)


def latent_axes(block: Tfidf) -> Array:
    """Terms by topics. A block with few terms, such as the stop words, is left as it is."""
    if len(block.columns) <= 3 * LSI_TOPICS:
        return np.eye(len(block.columns), dtype=np.float32)
    return np.asarray(TruncatedSVD(LSI_TOPICS, n_iter=2, random_state=0).fit(block.matrix).components_.T)


def network(lesson: Lesson) -> Member:
    *_, last = network_epochs(lesson)
    return last


def network_epochs(lesson: Lesson) -> Iterator[Member]:
    """A perceptron over word weights pools embeddings: its first matrix has a row for each word."""
    blocks = []
    for block in lesson.blocks:
        kept = np.sort(np.argsort(block.idf, kind="stable")[:EMBEDDED_TERMS])
        blocks.append(Tfidf(normalize(block.matrix[:, kept]), block.idf[kept], block.columns[kept], 1))
    matrix, random = _joined(blocks), np.random.RandomState(0)
    batch = min(BATCH, len(lesson.fake) // 8 + 1)  # a small corpus needs its steps too
    fitted = MLPClassifier(
        (EMBEDDING_SIZE,), alpha=0.01, batch_size=batch, learning_rate_init=0.002, random_state=random
    )
    for _ in range(EPOCHS):
        fitted.partial_fit(matrix, lesson.fake, sample_weight=lesson.weights, classes=[False, True])
        (embeddings, output), (hidden_bias, bias) = fitted.coefs_, fitted.intercepts_
        yield lesson.member(blocks, embeddings, bias, hidden_bias.copy(), output[:, 0].copy())


def _log_ratios(lesson: Lesson, block: Tfidf) -> Array:
    mass = float((lesson.weights @ block.matrix).sum()) / (2 * len(block.columns))
    fitted = MultinomialNB(alpha=SMOOTHING * mass).fit(block.matrix, lesson.fake, lesson.weights)
    return np.asarray(fitted.feature_log_prob_[1] - fitted.feature_log_prob_[0])


def _linear(lesson: Lesson, estimator: Any, contrasts: Sequence[Array] = ()) -> Member:
    """Fits all blocks at once. Contrasts multiply each block's IDF."""
    blocks = lesson.blocks
    contrasts = contrasts or [np.ones(len(block.columns), np.float32) for block in blocks]
    matrix = _joined(list(map(_rescaled, blocks, contrasts)))
    estimator.fit(matrix, np.where(lesson.fake, 1, -1), sample_weight=lesson.weights)
    emphasis = np.concatenate([np.full(len(block.columns), block.emphasis) for block in blocks])
    learned = [block._replace(idf=block.idf * each) for block, each in zip(blocks, contrasts, strict=True)]
    return lesson.member(learned, estimator.coef_.ravel() * emphasis, estimator.intercept_)


def _rescaled(block: Tfidf, contrast: Array) -> Tfidf:
    old = block.matrix
    matrix = normalize(
        csr_array((old.data * contrast[old.indices], old.indices, old.indptr), old.shape), copy=False
    )
    matrix.data *= block.emphasis
    return block._replace(matrix=matrix)


def _joined(blocks: Sequence[Tfidf]) -> csr_array:
    return hstack([block.matrix for block in blocks], format="csr")
