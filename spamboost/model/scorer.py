"""The one scorer: ps - ph, where ps = sum(x * log P(w|spam) * DS) + log P(spam)."""

from collections.abc import Iterable
from itertools import chain, repeat
from math import isfinite
from typing import NamedTuple

from spamboost import tokens
from spamboost.learning.bayes import NaiveBayes
from spamboost.message.fields import Message
from spamboost.model.store import Store, TokenRow, damaged

# Loading this many tokens takes as long as looking up one message's.
_TOKENS_PER_LOOK_UP = 500
# Adding and subtracting this rounds a weight to a multiple of 2**-37. Sums of such weights are
# exact, so a score does not depend on a set's order, which differs from run to run.
_GRID = 1.5 * 2**15
_ZEROS = repeat(0.0)


class Clue(NamedTuple):
    """One term of a score. A token's share is x times its weight; other terms have a share alone."""

    token: str
    share: float
    bayes_weight: float | None = None
    ds: float | None = None
    x: float | None = None
    model: str = ""


class Model:
    """Looks tokens up in its file, until it has judged enough messages for loading it to pay."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.summary = store.summary()
        self.bayes = NaiveBayes(self.summary.ham_total, self.summary.spam_total, self.summary.smoothing)
        self.reading = self.summary.kind, self.summary.stem, self.summary.settings.scaled
        self._loaded: dict[str, float] | None = None
        self._labels: dict[bytes, bool] | None = None
        self._look_ups = 0

    @classmethod
    def open(cls, path: str) -> "Model":
        store = Store.open(path)
        if store.summary().tokenizer != tokens.VERSION:
            from spamboost.model.fitting import refitted_copy

            store = refitted_copy(store)
        return cls(store)

    def load(self) -> None:
        if self._loaded is None:
            weights = self._weights(self.store.all_tokens())
            if len(weights) != self.summary.tokens or not isfinite(sum(weights.values())):
                raise damaged(self.store.name, "tokens are missing")
            self._labels, self._loaded = self.store.labels(), weights

    def tokenize(self, message: Message) -> tokens.Tokens:
        return tokens.tokenize(message, *self.reading)

    def label(self, identity: bytes) -> bool | None:
        """Whether this very message was learned as spam, or None if it was not learned."""
        return self.store.label(identity) if self._labels is None else self._labels.get(identity)

    def score(self, found: tokens.Tokens) -> float:
        groups = found.content + found.headers
        weights = self._loaded
        if weights is None:
            weights = self._weights(self.store.tokens(chain(*(group for group, _ in groups))))
            self._look_ups += 1
            if self._look_ups > 10 + self.summary.tokens // _TOKENS_PER_LOOK_UP:
                self.load()
        score = self.summary.bias
        for group, x in groups:
            score += x * sum(map(weights.get, group, _ZEROS))
        return score

    def clues(self, found: tokens.Tokens) -> list[Clue]:
        """The terms that add up to `score`."""
        weight = self.bayes.weight
        clues = [Clue("(prior)", self.summary.bias)]
        for group, x in found.content + found.headers:
            for token, ham, spam, ds in self.store.tokens(group):
                clues.append(Clue(token, x * weight(ham, spam, ds), weight(ham, spam), ds, x))
        return clues

    def _weights(self, rows: Iterable[TokenRow]) -> dict[str, float]:
        weight = self.bayes.weight
        try:
            return {token: weight(ham, spam, ds) + _GRID - _GRID for token, ham, spam, ds in rows}
        except (TypeError, ValueError, ZeroDivisionError):
            raise damaged(self.store.name, "a token is unreadable") from None
