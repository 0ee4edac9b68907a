"""How far a fit deserves to be believed, given the messages it was made from."""

from math import exp
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spamboost.learning.arrays import Booleans, Floats

_FULL_TRUST_AT = 50
_STARTER_HALVES_AT = 100
_STARTER_ENDS_AT = 1000
_LEAST_HEADER_TRUST = 0.1


def class_trust(ham: int, spam: int) -> float:
    """From 0 to 1 as the smaller class grows: its few messages may not be typical of it."""
    fewest = min(ham, spam)
    return 1.0 if fewest >= _FULL_TRUST_AT else 1 - exp(-fewest / 10)


def starter_say(ham: int, spam: int) -> float:
    """From 1 to 0 as the user's own mail of both classes comes in."""
    fewest = min(ham, spam)
    return max(0.0, 1 - fewest / _STARTER_ENDS_AT) / (1 + fewest / _STARTER_HALVES_AT)


def header_trust(leanings: "Floats", margins: "Floats", is_spam: "Booleans") -> float:
    """Low when headers tell the classes apart too well, as when the folders differ in age or route.

    `leanings` is each token's share of spam less its share of ham; `margins` are leave-one-out.
    """
    by_one_token = (0.95 - abs(leanings).max()) / 0.1
    mistakes = ((margins > 0) != is_spam).sum()
    by_all_tokens = mistakes / (1 + 0.02 * min(is_spam.sum(), (~is_spam).sum()))
    return float(max(_LEAST_HEADER_TRUST, min(1, by_one_token, by_all_tokens)))
