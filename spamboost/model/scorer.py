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
# Words added after a spam's opening can pull its score only so far below the opening's own.
# The floor stays under the spam cut-off, so an opening alone never flags a message.
_OPENING_HANDICAP = 2.0
_HIGHEST_FLOOR = 1.0


class Clue(NamedTuple):
    """One term of a score. A token's share is x times its weight; other terms have a share alone."""

    token: str
    share: float
    bayes_weight: float | None = None
    ds: float | None = None
    x: float | None = None
    model: str = ""


def score_terms(
    found: tokens.Tokens, weights: dict[str, float], bias: float, unknown_weight: float
) -> tuple[float, float, float]:
    """A score's three terms: ps - ph, that for unknown tokens, and that which undoes padding."""
    get, zeros = weights.get, _ZEROS
    for group, x in found.headers:
        bias += x * sum(map(get, group, zeros))
    whole = opening = bias
    for (group, x), opening_x in zip(found.content, found.opening_x or zeros, strict=False):
        total = sum(map(get, group, zeros))
        whole += x * total
        opening += opening_x * total
    unknown = 0.0
    if unknown_weight and (size := sum(len(group) for group, _ in found.content)):
        unknown = unknown_weight * sum(len(group.difference(weights)) for group, _ in found.content) / size
    floor = min(opening - _OPENING_HANDICAP, _HIGHEST_FLOOR) if found.opening_x and opening > 0 else whole
    return whole, unknown, max(0.0, floor - whole)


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
        return sum(self._terms(found))

    def clues(self, found: tokens.Tokens) -> list[Clue]:
        """The terms that add up to `score`."""
        weight = self.bayes.weight
        _, unknown, padding = self._terms(found)
        others = [Clue("(unknown tokens)", unknown), Clue("(spam-like opening)", padding)]
        clues = [Clue("(prior)", self.summary.bias), *(clue for clue in others if clue.share)]
        for group, x in found.content + found.headers:
            for token, ham, spam, ds in self.store.tokens(group):
                clues.append(Clue(token, x * weight(ham, spam, ds), weight(ham, spam), ds, x))
        return clues

    def _terms(self, found: tokens.Tokens) -> tuple[float, float, float]:
        weights = self._loaded
        if weights is None:
            wanted = chain(*(group for group, _ in found.content + found.headers))
            weights = self._weights(self.store.tokens(wanted))
            self._look_ups += 1
            if self._look_ups > 10 + self.summary.tokens // _TOKENS_PER_LOOK_UP:
                self.load()
        return score_terms(found, weights, self.summary.bias, self.summary.unknown_weight)

    def _weights(self, rows: Iterable[TokenRow]) -> dict[str, float]:
        weight = self.bayes.weight
        try:
            return {token: weight(ham, spam, ds) + _GRID - _GRID for token, ham, spam, ds in rows}
        except (TypeError, ValueError, ZeroDivisionError):
            raise damaged(self.store.name, "a token is unreadable") from None
