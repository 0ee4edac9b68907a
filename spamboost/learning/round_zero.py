"""Round 0 of boosting: naive Bayes, calibrated on messages that it has not counted."""

from typing import NamedTuple

import numpy as np

from spamboost.learning.arrays import (
    Booleans,
    Floats,
    Matrix,
    per_message,
    per_token,
    presence,
    sigmoid,
    with_values,
)
from spamboost.learning.boosting import Round

_BLOCK = 1 << 17  # entries at a time: the temporaries stay in cache
_TYPICAL_MARGIN = 6.0


class Start(NamedTuple):
    round: Round
    scale: float
    """The factor on the naive Bayes weights."""
    importance: Floats
    """Each message's weight in the loss."""


def round_zero(x: Matrix, is_spam: Booleans, smoothing: float, with_prior: bool = True) -> Start:
    """Every column of `x` must be in use. Without a prior, the classes weigh the same and the offset is 0."""
    novelty = _novelty(x)
    present = presence(x)
    ham, spam = per_token(present, novelty * ~is_spam), per_token(present, novelty * is_spam)
    del present
    # Smoothing in proportion to each class's size, or rare tokens would lean to the smaller class.
    ham_size, spam_size = ham.sum() + 1, spam.sum() + 1
    ham_smoothing = 2 * smoothing * ham_size / (ham_size + spam_size)
    spam_smoothing = 2 * smoothing - ham_smoothing
    ham, spam = ham / ham_smoothing, spam / spam_smoothing
    ratios = np.log1p(spam) - np.log1p(ham)
    own_ham, own_spam = novelty * ~is_spam / ham_smoothing, novelty * is_spam / spam_smoothing
    margins = _leave_one_out(x, ham, spam, own_ham, own_spam)

    importance = _balanced(novelty, is_spam, is_spam.mean() if with_prior else 0.5)
    # Never above 1: tokens that tell nothing must not be magnified until they seem to.
    usual_scale = _TYPICAL_MARGIN / max(np.abs(per_message(x, ratios)).mean(), _TYPICAL_MARGIN)
    factor, offset = _calibrate(margins * usual_scale, is_spam, importance, with_prior)
    scale = factor * usual_scale
    return Start(Round(scale * ratios, offset, scale * margins + offset), scale, importance)


def _novelty(x: Matrix) -> Floats:
    """A weight for each message, low where many others share its tokens, as in a spam campaign."""
    squares = with_values(x, x.data * x.data)
    length = per_message(squares, np.ones(x.shape[1]))
    novelty = np.sqrt((per_message(squares, 1 / np.diff(x.indptr)) + 1e-6) / (length + 1e-3))
    return np.asarray(novelty / novelty.mean())


def _balanced(novelty: Floats, is_spam: Booleans, spam_share: float) -> Floats:
    """Each message's weight in the loss. The classes' sizes say more of the folders than of the mail.

    So a surplus of ham counts by its square root, and a surplus of spam not at all.
    """
    spam_mass, ham_mass = np.sqrt(min(spam_share, 0.5) / 2), np.sqrt(max(1 - spam_share, 0.5) / 2)
    factors = spam_mass / novelty[is_spam].sum(), ham_mass / novelty[~is_spam].sum()
    return np.asarray(len(novelty) * novelty * np.where(is_spam, *factors))


def _leave_one_out(x: Matrix, ham: Floats, spam: Floats, own_ham: Floats, own_spam: Floats) -> Floats:
    """Each message's margin without its own counts. With them, boosting would see no mistakes."""
    values = np.empty(x.nnz, np.float32)
    cuts = np.unique([*np.searchsorted(x.indptr, range(0, x.nnz, _BLOCK)), x.shape[1]])
    for first, last in zip(cuts, cuts[1:], strict=False):
        entries = slice(x.indptr[first], x.indptr[last])
        rows, lengths = x.indices[entries].astype(np.intp), np.diff(x.indptr[first : last + 1])
        other_ham, other_spam = (
            np.maximum(np.repeat(mass[first:last], lengths) - own[rows], 0) + 1
            for mass, own in ((ham, own_ham), (spam, own_spam))
        )
        values[entries] = np.log((other_spam / other_ham).astype(np.float32)) * x.data[entries]
    return per_message(with_values(x, values), np.ones(x.shape[1]))


def _calibrate(
    margins: Floats, is_spam: Booleans, importance: Floats, with_offset: bool
) -> tuple[float, float]:
    """Platt's scale and offset, drawn towards 1 and 0 so that a few messages cannot invert them."""
    spam_count, ham_count = is_spam.sum(), (~is_spam).sum()
    targets = np.where(is_spam, (spam_count + 1) / (spam_count + 2), 1 / (ham_count + 2))
    inputs = np.stack([margins, np.full(len(margins), float(with_offset))])
    usual, stiffness = np.array([1.0, 0.0]), np.diag([4.0, 0.1])
    fitted = np.zeros(2)
    for _ in range(30):
        p = sigmoid(fitted[0] * margins + fitted[1])
        descent = (inputs * importance * (targets - p)).sum(1) - stiffness @ (fitted - usual)
        curvature = (inputs[:, None] * inputs * importance * p * (1 - p)).sum(2) + stiffness
        step = np.linalg.solve(curvature, descent)
        fitted += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-6:
            break
    return max(float(fitted[0]), 0.1), float(fitted[1])
