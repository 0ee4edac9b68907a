"""The one boosting loop: forward stagewise fitting of any loss with any weak learner."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spamboost.learning.arrays import Floats, dot, sigmoid

_NEWTON_STEPS = 12

Loss = Callable[[Floats], tuple[Floats, Floats]]
"""From each message's y * f: how steeply the loss falls there, and its curvature."""


def exponential(agreement: Floats) -> tuple[Floats, Floats]:
    slope = np.exp(np.minimum(-agreement, 50))
    return slope, slope


def logistic(agreement: Floats) -> tuple[Floats, Floats]:
    slope = sigmoid(-agreement)
    return slope, slope * (1 - slope)


class Hypothesis(NamedTuple):
    """A weak learner's answer: a linear rule, and its output on each training message."""

    weights: Floats
    offset: float
    outputs: Floats
    penalty_slope: float = 0.0
    penalty_curvature: float = 0.0


Learner = Callable[[Floats, Floats], Hypothesis]
"""From each message's y times its weight, and the token weights added so far."""


class Round(NamedTuple):
    """The sum of all rounds so far, and each training message's margin under it."""

    weights: Floats
    offset: float
    margins: Floats


class Rule(NamedTuple):
    """What a method arrives at: a message's score is `bias` plus its x times `weights`."""

    weights: Floats
    bias: float
    scales: tuple[float, float]
    """The factor on the naive Bayes weights of content tokens and of header tokens."""
    unknown_weight: float = 0.0
    """What a message gains if none of its content tokens is known, and in part if some are not."""


def boost(loss: Loss, learner: Learner, y: Floats, importance: Floats, start: Round, rounds: int) -> Round:
    """`y` is +1 for spam and -1 for ham. It stops early if the learner has nothing to add."""
    weights, offset, margins = start
    for _ in range(rounds):
        pull = y * importance * loss(y * margins)[0]
        if not pull.any():
            break
        rule = learner(pull, weights - start.weights)
        vote = line_search(loss, rule, y, importance, margins)
        if abs(vote) < 1e-9:
            break
        weights = weights + vote * rule.weights
        offset += vote * rule.offset
        margins = margins + vote * rule.outputs
    return Round(weights, offset, margins)


def line_search(loss: Loss, rule: Hypothesis, y: Floats, importance: Floats, margins: Floats) -> float:
    """The vote that minimises the loss: Newton's method, kept inside a shrinking bracket."""
    agreement, gain = y * margins, y * rule.outputs
    vote, low, high = 0.0, -np.inf, np.inf
    for _ in range(_NEWTON_STEPS):
        slope, curvature = loss(agreement + vote * gain)
        descent = dot(importance * slope, gain) - rule.penalty_slope - vote * rule.penalty_curvature
        step = descent / (dot(importance * curvature, gain * gain) + rule.penalty_curvature + 1e-30)
        if abs(step) <= 1e-5 * abs(vote) or descent == 0:
            break
        low, high = (vote, high) if descent > 0 else (low, vote)
        vote = vote + step if low < vote + step < high else (low + high) / 2
    return vote
