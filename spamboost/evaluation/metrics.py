"""Figures of merit, from scores and true labels."""

from collections.abc import Sequence
from math import sqrt
from typing import Any

import numpy as np

from spamboost.learning.arrays import Booleans, Floats
from spamboost.verdict.cutoffs import Cutoffs

Trial = tuple[Floats, Booleans]
"""The scores of one test set, and which of its messages are spam."""

_Z_95 = 1.96


def roca_loss(scores: Floats, is_spam: Booleans) -> float | None:
    """(1-ROCA)%: the chance that a ham outscores a spam, with ties counting half."""
    ham, spam = np.sort(scores[~is_spam]), scores[is_spam]
    if not len(ham) or not len(spam):
        return None
    below = np.searchsorted(ham, spam, "left").sum() + np.searchsorted(ham, spam, "right").sum()
    return float(100 * (1 - below / (2 * len(ham) * len(spam))))


def wilson_interval(errors: int, total: int) -> list[float]:
    centre = errors + _Z_95**2 / 2
    radius = _Z_95 * sqrt(errors * (total - errors) / total + _Z_95**2 / 4)
    return [max(0.0, 100 * (centre + side * radius) / (total + _Z_95**2)) for side in (-1, 1)]


def pooled(trials: Sequence[Trial]) -> Trial:
    return np.concatenate([trial[0] for trial in trials]), np.concatenate([trial[1] for trial in trials])


def measure(trials: Sequence[Trial], cutoffs: Cutoffs) -> dict[str, Any]:
    """Error and MCC are two-way, at score 0. Caught, blocked and unsure go by the verdicts."""
    scores, is_spam = pooled(trials)
    leans = scores > 0
    hit, miss = int((leans & is_spam).sum()), int((~leans & is_spam).sum())
    false_alarm, passed = int((leans & ~is_spam).sum()), int((~leans & ~is_spam).sum())
    answers = np.array([cutoffs.answer(score) for score in scores.tolist()])
    ham, spam = (
        {answer: int((answers[rows] == answer).sum()) for answer in ("ham", "unsure", "spam")}
        for rows in (~is_spam, is_spam)
    )
    errors = [100 * np.mean((found > 0) != truth) for found, truth in trials if len(found)]
    losses = [loss for trial in trials if (loss := roca_loss(*trial)) is not None]
    margins = (hit + miss) * (hit + false_alarm) * (passed + miss) * (passed + false_alarm)
    return {
        "confusion": {"ham": {"ham": passed, "spam": false_alarm}, "spam": {"ham": miss, "spam": hit}},
        "verdicts": {"ham": ham, "spam": spam},
        "error_percent": _percent(miss + false_alarm, len(scores)),
        "error_spread": float(np.std(errors, ddof=1)) if len(errors) > 1 else None,
        "error_interval": wilson_interval(miss + false_alarm, len(scores)) if len(errors) == 1 else None,
        "spam_caught_percent": _percent(spam["spam"], hit + miss),
        "ham_blocked_percent": _percent(ham["spam"], passed + false_alarm),
        "unsure_percent": _percent(ham["unsure"] + spam["unsure"], len(scores)),
        "mcc": (hit * passed - miss * false_alarm) / sqrt(margins) if margins else None,
        "one_minus_roca_percent": float(np.mean(losses)) if losses else None,
    }


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
