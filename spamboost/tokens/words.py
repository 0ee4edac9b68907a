"""What the tokens of SMS and of mail have in common."""

from collections.abc import Callable
from functools import cache, lru_cache
from math import sqrt
from typing import NamedTuple

from spamboost.errors import SpamboostError

PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

Group = tuple[set[str], float]
"""Tokens, and the x that each of them has. No token is in two groups of one message."""


class Tokens(NamedTuple):
    """Two views of a message. Each is fitted by itself, so neither comes to depend on the other."""

    content: list[Group]
    headers: list[Group]
    opening_x: tuple[float, ...] = ()
    """The x of each content group, had the message ended after its opening."""


def spread(tokens: set[str], say: float = 1.0) -> float:
    """The x that gives a group the same length, however many tokens it has."""
    return say / sqrt(len(tokens)) if tokens else 0.0


def lower(text: str) -> str:
    # Turkish capital İ would otherwise keep a combining dot.
    return text.lower() if text.isascii() else text.replace("İ", "i").casefold()


def stemmed(words: list[str], language: str) -> list[str]:
    return list(map(stemmer(language), words)) if language else words


@cache
def stemmer(language: str) -> Callable[[str], str]:
    from nltk.stem.snowball import SnowballStemmer

    if language not in SnowballStemmer.languages:
        known = ", ".join(SnowballStemmer.languages)
        raise SpamboostError(f"no stemmer for {language!r}: choose from {known}")
    stem = SnowballStemmer(language).stem
    return lru_cache(1 << 17)(lambda word: word if len(word) > 40 else stem(word) or word)
