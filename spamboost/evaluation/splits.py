"""Ways to divide messages into training and test sets."""

from typing import NamedTuple

import numpy as np

from spamboost.errors import SpamboostError
from spamboost.learning.arrays import Integers

_USUAL_HOLDOUT = 1000
_USUAL_REPEATS = 20


class Split(NamedTuple):
    train: Integers
    test: Integers


class Protocol(NamedTuple):
    """Random hold-outs, unless `folds` or `first` is set."""

    holdout: int | None = None
    repeats: int | None = None
    folds: int | None = None
    first: int | None = None
    seed: int = 0

    def splits(self, count: int) -> tuple[str, list[Split]]:
        """A description, and the splits of `count` messages."""
        if self.first:
            _check("--first", self.first, count)
            split = Split(np.arange(self.first), np.arange(self.first, count))
            return f"the first {self.first:,} train, the last {count - self.first:,} test", [split]
        if self.folds:
            _check("--folds", self.folds, count + 1)
            order = np.random.default_rng(self.seed).permutation(count)
            tests = np.array_split(order, self.folds)
            return f"{self.folds} folds", [Split(np.setdiff1d(order, test), test) for test in tests]
        size = self.holdout or max(1, min(_USUAL_HOLDOUT, count // 5))
        _check("--holdout", size, count)
        seeds = range(self.seed, self.seed + (self.repeats or _USUAL_REPEATS))
        orders = [np.random.default_rng(seed).permutation(count) for seed in seeds]
        description = f"{count - size:,} train, {size:,} test; random splits: {len(seeds)}"
        return description, [Split(order[size:], order[:size]) for order in orders]


def _check(option: str, value: int, limit: int) -> None:
    if value >= limit:
        raise SpamboostError(f"too few messages for {option} {value}: lower it, or add messages")
