"""How far a fit deserves to be believed, given the messages it was made from."""

from math import exp, sqrt

_FULL_TRUST_AT = 50
_GROWN_UP_AT = 1000


def class_trust(ham: int, spam: int) -> float:
    """From 0 to 1 as the smaller class grows: its few messages may not be typical of it."""
    fewest = min(ham, spam)
    return 1.0 if fewest >= _FULL_TRUST_AT else 1 - exp(-fewest / 10)


def caution(ham: int, spam: int) -> float:
    """How far to lean to ham after much spam and little ham, when all that is new looks like spam."""
    return 2 * exp(-ham / 40) * max(0.0, 1 - ham / spam)


def youth(ham: int, spam: int) -> float:
    """From 1 to 0 as mail of both classes comes in, and rules of thumb give way to what was learned."""
    return max(0.0, 1 - min(ham, spam) / _GROWN_UP_AT)


def starter_say(ham: int, spam: int) -> float:
    return youth(ham, spam) / sqrt(1 + min(ham, spam) / 8)
