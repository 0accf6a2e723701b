"""Platt scaling on held-out articles, with a slope for each feature group."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from classifier.features.hashing import Array
from classifier.kinds import Learner
from classifier.scoring.model import Calibration, probability

# L2 penalty on the differences between slopes. A few dozen sites cannot rank the groups finely.
SLOPE_PENALTY = 0.05
# L2 penalty on moving the decision boundary from the learners' own. It matters only when a few sites
# are separable with a wide margin, and fades as sites are added.
BOUNDARY_PENALTY = 0.5
LEAST_SLOPE = 1e-3  # keeps a useless model's scores in order, and near one half


def calibrate(
    sums: Array, fake: Array, weights: Array, learners: Sequence[Learner], sites: int
) -> Calibration:
    """Logistic regression with no negative slope, on sums shaped articles by learners by groups.

    `sites` is how many the scarcer label has.
    """
    weights = weights / weights.sum()
    present = ~np.isnan(sums)
    filled = np.where(present, sums, 0)
    centres = np.tensordot(weights, filled, 1) / np.maximum(np.tensordot(weights, present, 1), 1e-9)
    sharing = _slope_sharing(sums.shape[2], learners)
    inputs = np.where(present, filled - centres, 0).reshape(len(sums), -1) @ sharing
    deviations = np.sqrt(weights @ inputs**2)
    # Scale the inputs so that a learner with one slope weighs as much as one with a slope for each group.
    scales = sharing.sum(axis=0) / np.where(deviations > 1e-6, deviations, np.inf)
    inputs *= scales
    # Platt's targets: a finite sample cannot show that a score of 0 or 1 is due.
    targets = np.where(fake, 1 - 1 / (fake.sum() + 2), 1 / ((~fake).sum() + 2))

    anchor = BOUNDARY_PENALTY / max(sites, 3) ** 2
    origin = np.append(1, -centres.ravel() @ sharing * scales)  # the inputs where every learner's sum is 0

    def loss(parameters: Array) -> tuple[float, Array]:
        log_odds = inputs @ parameters[1:] + parameters[0]
        errors = weights * (probability(log_odds) - targets)
        uneven, shift = parameters[1:] - parameters[1:].mean(), origin @ parameters
        value = weights @ (np.logaddexp(0, log_odds) - targets * log_odds)
        gradient = np.append(errors.sum(), errors @ inputs + 2 * SLOPE_PENALTY * uneven)
        return (
            value + SLOPE_PENALTY * uneven @ uneven + anchor * shift**2,
            gradient + 2 * anchor * shift * origin,
        )

    bounds = [(None, None)] + [(LEAST_SLOPE, None)] * len(scales)
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B").x
    return Calibration(centres, (sharing @ (best[1:] * scales)).reshape(centres.shape), np.array(best[0]))


def _slope_sharing(width: int, learners: Sequence[Learner]) -> Array:
    """A matrix of which sums share a slope, and with what emphasis."""
    groups = [
        np.kron(emphasis[:, None], np.eye(width)[:, :-1] if learner.slope_per_group else np.ones((width, 1)))
        for learner, emphasis in zip(learners, np.diag([each.emphasis for each in learners]), strict=True)
    ]
    return np.hstack(groups)
