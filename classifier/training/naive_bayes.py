"""Naive Bayes log ratios, and their correction for the topics that articles happen to have."""

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.naive_bayes import MultinomialNB

from classifier.features.hashing import Array

SMOOTHING = 1.5  # of a term's mean mass in a label, so that it suits every group and corpus size
TOPIC_PENALTY = 8  # anything from 4 to 30 does as well
ITERATIONS = 10  # more change no score that matters


def log_ratios(matrix: csr_array, fake: Array, weights: Array, sites: Array | None = None) -> Array:
    """For each term, the log of its share among fake articles over its share among reputable ones.

    Naive Bayes counts a topic once for each of its words. What tells one site's articles from each other is
    topic, and not the kind of site. So with `sites`, this gives the nearest ratios that vary little within a
    site: they minimise sum(shares * (ratios - plain) ** 2) plus a penalty on the sums' variance within sites.
    """
    mass = float((weights @ matrix).sum())
    fitted = MultinomialNB(alpha=SMOOTHING * mass / (2 * matrix.shape[1])).fit(matrix, fake, weights)
    plain = np.asarray(fitted.feature_log_prob_[1] - fitted.feature_log_prob_[0])
    if sites is None:
        return plain
    shares = np.exp(fitted.feature_log_prob_).mean(axis=0)
    cells = np.unique(2 * sites + fake, return_inverse=True)[1]  # reviews can give a site both labels
    cell_weights = np.bincount(cells, weights)

    def normal_equations(ratios: Array) -> Array:
        sums = matrix @ ratios.astype(matrix.dtype)
        deviations = sums - (np.bincount(cells, weights * sums) / cell_weights)[cells]
        scatter = (weights * deviations).astype(matrix.dtype) @ matrix
        return np.asarray(shares * ratios + TOPIC_PENALTY / mass * scatter)

    system = LinearOperator((len(plain), len(plain)), normal_equations, dtype=float)
    return np.asarray(cg(system, shares * plain, M=diags_array(1 / shares), maxiter=ITERATIONS)[0])
