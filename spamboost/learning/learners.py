"""Weak learners. Each answers with a linear rule, so that the sum of all rounds folds into DS."""

import numpy as np

from spamboost.learning.arrays import Floats, Matrix, dot, per_message, per_token
from spamboost.learning.boosting import Hypothesis

PENALTY = 0.01


def _stump(x: Matrix, token: int, present: float, absent: float) -> Hypothesis:
    weights = np.zeros(x.shape[1])
    weights[token] = present - absent
    return Hypothesis(weights, absent, per_message(x, weights) + absent)


def discrete_stump(x: Matrix, pull: Floats, _added: Floats) -> Hypothesis:
    """The one token whose presence (x is 1 or 0) best answers +1 or -1."""
    edges = 2 * per_token(x, pull / np.abs(pull).sum()) - pull.sum() / np.abs(pull).sum()
    token = int(np.argmax(np.abs(edges).round(6)))
    answer = float(np.sign(edges[token]))
    return _stump(x, token, answer, -answer)


def confident_stump(x: Matrix, pull: Floats, _added: Floats) -> Hypothesis:
    """Schapire and Singer's stump: each side answers half its log-odds, and the least Z wins."""
    spam, ham = np.maximum([pull, -pull], 0) / np.abs(pull).sum()
    spam_in, ham_in = per_token(x, spam), per_token(x, ham)
    spam_out, ham_out = np.maximum(spam.sum() - spam_in, 0), np.maximum(ham.sum() - ham_in, 0)
    token = int(np.argmin(np.sqrt(spam_in * ham_in) + np.sqrt(spam_out * ham_out)))
    smoothing = 1 / len(pull)
    present = np.log((spam_in[token] + smoothing) / (ham_in[token] + smoothing)) / 2
    absent = np.log((spam_out[token] + smoothing) / (ham_out[token] + smoothing)) / 2
    return _stump(x, token, present, absent)


class MassLearner:
    """Answers with each token's weighted spam-minus-ham mass, less a pull back to naive Bayes.

    A token moves as freely as it is `telling`, so common words stay put. Each answer is made
    conjugate to the last, so that no round undoes the one before it.
    """

    def __init__(self, x: Matrix, telling: Floats) -> None:
        self._x = x
        mass = per_token(x, np.ones(x.shape[0]))
        telling = telling + 1e-6
        self._freedom = telling * mass.sum() / dot(telling, mass)
        self._last: tuple[Floats, Floats, float] | None = None

    def __call__(self, pull: Floats, added: Floats) -> Hypothesis:
        stiffness = PENALTY / self._freedom
        gradient = per_token(self._x, pull) - stiffness * added
        direction = steepest = self._freedom * gradient
        if self._last:
            last_direction, last_steepest, last_norm = self._last
            carry = dot(gradient, steepest - last_steepest) / (last_norm + 1e-30)
            direction = steepest + max(carry, 0) * last_direction
        self._last = direction, steepest, dot(gradient, steepest)
        resistance = stiffness * direction
        outputs = per_message(self._x, direction)
        return Hypothesis(direction, 0.0, outputs, dot(resistance, added), dot(resistance, direction))
