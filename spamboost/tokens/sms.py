"""Tokens of a short text. There are few words to go on, so their look and order count too."""

import re
from functools import lru_cache

from spamboost.message.fields import Message
from spamboost.tokens.script import plain
from spamboost.tokens.words import PUNCTUATION, Tokens, lower, spread, stemmed

_MAX_LENGTH = 3000
_PREFIX = 4
_ZERO_DIGITS = bytes(48 if 48 <= b <= 57 else 32 if b < 32 or b == 127 else b for b in range(256))
_WORD_OR_SIGN = re.compile(rf"[^\s{re.escape(PUNCTUATION)}]+|\S")
_SIGNS = frozenset(PUNCTUATION)
_REPEATED_LETTER = re.compile(r"(?<=a)a+|(?<=A)A+")


@lru_cache(maxsize=1 << 16)
def _read_chunk(chunk: str, stem: str) -> tuple[list[str], list[str], str, int]:
    """For one run between blanks: its words, the tokens it gives alone, its shape and its capitals."""
    lowered = lower(chunk)
    words = stemmed(_WORD_OR_SIGN.findall(lowered), stem)
    letters = "".join("A" if c.isupper() else "a" if c.isalpha() else c for c in chunk)
    shape = _REPEATED_LETTER.sub("", letters)
    tokens = [*words, *(f"{word[:_PREFIX]}*" for word in words if len(word) >= _PREFIX)]
    tokens.append(f"shape:{shape}")
    if len(words) > 1:
        tokens.append(f"whole:{lowered}")
    return words, tokens, shape, letters.count("A")


def sms_tokens(message: Message, stem: str) -> Tokens:
    original = f"{message.subject} {message.text}".strip()[:_MAX_LENGTH]
    text, tricks = plain(original)
    text = text.encode().translate(_ZERO_DIGITS).decode()
    tokens = set(tricks)
    words: list[str] = []
    shapes = []
    capitals = 0
    for chunk in text.split():
        chunk_words, chunk_tokens, shape, chunk_capitals = _read_chunk(chunk[:100], stem)
        words += chunk_words
        tokens.update(chunk_tokens)
        shapes.append(shape)
        capitals += chunk_capitals
    tokens.update([f"{a} {b}" for a, b in zip(words, words[1:], strict=False)])
    tokens.update([f"shape:{a} {b}" for a, b in zip(shapes, shapes[1:], strict=False)])
    if words:
        tokens.add(f"first:{words[0]}")
        tokens.add(f"last:{words[-1]}")
        signs = len(_SIGNS.intersection(text))
        tokens.update(_measures(len(original), len(shapes), text.count("0"), capitals, signs))
    return Tokens([(tokens, spread(tokens))], [])


def _measures(length: int, words: int, digits: int, capitals: int, signs: int) -> tuple[str, ...]:
    """Counts in buckets, alone and beside the length: five digits mean more in a short text."""
    digits, capitals = _power_of_two_below(digits), _power_of_two_below(capitals)
    rough_length = min(length // 40, 5) * 40
    return (
        f"length:{min(length // 20, 10) * 20}+",
        f"words:{min(words // 5, 8) * 5}+",
        f"word-length:{length // words}",
        f"signs:{signs}",
        f"digits:{digits}+",
        f"digits:{digits}+ in {rough_length}+",
        f"capitals:{capitals}+",
        f"capitals:{capitals}+ in {rough_length}+",
    )


def _power_of_two_below(count: int) -> int:
    return 1 << count.bit_length() >> 1
