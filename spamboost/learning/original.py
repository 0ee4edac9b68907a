"""The per-mistake DS rule of Mark Liu's NaiveBayesSpamFilter, kept for comparison."""

from collections.abc import Iterator

import numpy as np

from spamboost.learning.arrays import Booleans, Floats, Matrix

_LARGEST_EXPONENT = 30
_SMALLEST_DS = 1e-12


def original_passes(
    x: Matrix, is_spam: Booleans, log_ham: Floats, log_spam: Floats, prior: float, passes: int
) -> Iterator[Floats]:
    """Yield DS after each pass over the messages, until a pass makes no mistake."""
    rows = x.tocsr()
    ds = np.ones(x.shape[1])
    for _ in range(passes):
        mistakes = 0
        for spam, start, end in zip(is_spam, rows.indptr, rows.indptr[1:], strict=False):
            words = rows.indices[start:end]
            a = rows.data[start:end] @ (log_spam[words] * ds[words] - log_ham[words]) + prior
            if (a > 0) != spam:
                mistakes += 1
                change = np.exp(min(float(a), _LARGEST_EXPONENT)) * (1 if spam else -1)
                ds[words] = np.maximum(np.abs((ds[words] + change) / ds[words]), _SMALLEST_DS)
        yield ds.copy()
        if not mistakes:
            return
