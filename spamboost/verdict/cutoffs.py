"""Three verdicts from one score."""

from math import exp, log
from typing import Literal, NamedTuple

from spamboost.errors import SpamboostError
from spamboost.model.scorer import Clue

Answer = Literal["spam", "unsure", "ham"]

SPAM_CUTOFF = 0.99
HAM_CUTOFF = 0.2


class Verdict(NamedTuple):
    verdict: Answer
    probability: float
    score: float
    """The log-odds of spam."""
    clues: tuple[Clue, ...] = ()
    """If asked for: the terms that add up to the score, strongest first."""


def probability(score: float) -> float:
    return 1 / (1 + exp(-score)) if score > 0 else exp(score) / (1 + exp(score))


class Cutoffs:
    """Takes probabilities, and keeps them as scores."""

    def __init__(self, spam: float = SPAM_CUTOFF, ham: float = HAM_CUTOFF) -> None:
        if not 0 < ham <= spam < 1:
            raise SpamboostError(
                f"the cut-offs (ham {ham}, spam {spam}) must be probabilities with 0 < ham <= spam < 1"
            )
        self.spam, self.ham = log(spam / (1 - spam)), log(ham / (1 - ham))

    def answer(self, score: float) -> Answer:
        return "spam" if score >= self.spam else "ham" if score < self.ham else "unsure"
