"""One round of boosting on one new message: what a correction does between full fits."""

from collections.abc import Sequence

import numpy as np

from spamboost.learning.arrays import Floats, dot
from spamboost.learning.bayes import NaiveBayes
from spamboost.learning.boosting import Hypothesis, line_search, logistic

_PENALTY = 0.03


def step(
    bayes: NaiveBayes,
    tokens: Sequence[tuple[float, float, int, int]],
    is_spam: bool,
    score: float,
    boosted: bool,
) -> list[float]:
    """How each token's weight changes. A token is its x, its view's scale and its old counts."""
    x, scales = np.array([token[:2] for token in tokens]).reshape(-1, 2).T
    before = np.array([bayes.weight(ham, spam) if ham or spam else 0 for *_, ham, spam in tokens])
    after = np.array([bayes.weight(ham + (not is_spam), spam + is_spam) for *_, ham, spam in tokens])
    change: Floats = scales * (after - before)
    if boosted and scales.any():
        y = np.array([1.0 if is_spam else -1.0])
        # As in a full fit, telling tokens move most; so do rare ones, which few other messages share.
        seen = np.array([ham + spam for *_, ham, spam in tokens])
        direction = y * x * scales * (np.abs(after) + 1e-3) / (1 + seen) ** 0.25
        direction /= abs(dot(direction, x))
        rule = Hypothesis(direction, 0.0, y, penalty_curvature=_PENALTY)
        change += line_search(logistic, rule, y, np.ones(1), np.array([score])) * direction
    return [float(value) for value in change]
