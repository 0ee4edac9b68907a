"""Multinomial naive Bayes, and DS: the per-token factor that holds what boosting adds to it."""

from math import log


class Likelihood(dict[int, float]):
    """log P(w|class) by the token's count in that class. Most tokens share a few counts."""

    def __init__(self, total: float, smoothing: float) -> None:
        self._total, self._smoothing = total, smoothing

    def __missing__(self, count: int) -> float:
        # A probability of 1 would leave DS nothing to multiply.
        self[count] = min(log((count + self._smoothing) / self._total), -1e-3)
        return self[count]


class NaiveBayes:
    """A total is the sum, over all tokens, of a class's counts with `smoothing` added to each."""

    def __init__(self, ham_total: float, spam_total: float, smoothing: float) -> None:
        self.log_ham = Likelihood(ham_total, smoothing)
        self.log_spam = Likelihood(spam_total, smoothing)

    def weight(self, ham: int, spam: int, ds: float = 1.0) -> float:
        """What a token adds to ps - ph for each unit of its x."""
        return self.log_spam[spam] * ds - self.log_ham[ham]

    def ds(self, ham: int, spam: int, weight: float) -> float:
        """The DS that gives a token this weight."""
        return (weight + self.log_ham[ham]) / self.log_spam[spam]
