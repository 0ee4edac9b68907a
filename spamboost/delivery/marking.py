"""Puts verdict headers on a message, and changes no other byte of it."""

import re
from math import floor
from typing import TYPE_CHECKING

from spamboost.message.header import field_pattern, header_end, without_fields

if TYPE_CHECKING:
    from spamboost.verdict.cutoffs import Cutoffs, Verdict

# The most of one message that is held in memory.
MAX_MESSAGE = 64_000_000
REQUIRED = 5.0
_MOST_POINTS = 99.9
_MOST_STARS = 50

_VERDICT_FIELDS = field_pattern("x-spam")
# What must stay above our headers: an mbox envelope, and lines that would read as their continuation.
_PREAMBLE = re.compile(rb"(?:From (?![ \t]*:).*+\n?)?(?:[ \t].*+\n?)*+")


def points(verdict: "Verdict", cutoffs: "Cutoffs") -> float:
    """The score on SpamAssassin's scale, where spam starts at 5. Rounded down, so that it agrees."""
    above = min(max(verdict.score - cutoffs.spam, -_MOST_POINTS), _MOST_POINTS - REQUIRED)
    return (floor(10 * above) + 10 * REQUIRED) / 10


def verdict_headers(verdict: "Verdict", cutoffs: "Cutoffs") -> list[str]:
    score, is_spam = points(verdict, cutoffs), verdict.verdict == "spam"
    return [
        f"X-Spam-Status: {'Yes' if is_spam else 'No'}, score={score:.1f} required={REQUIRED}",
        *(["X-Spam-Flag: YES"] if is_spam else []),
        f"X-Spam-Level: {'*' * min(int(score), _MOST_STARS)}",
        f"X-Spam-Verdict: {verdict.verdict}, probability={verdict.probability:.4f}",
    ]


def marked(raw: bytes, headers: list[str]) -> list[bytes | memoryview]:
    """The pieces of the message with `headers` in place of any X-Spam headers that it came with."""
    end = header_end(raw)
    header = without_fields(raw[:end], _VERDICT_FIELDS)
    top = preamble.end() if (preamble := _PREAMBLE.match(header)) else 0
    if top and header[top - 1 : top] != b"\n":
        headers = []  # the message is one unfinished line, with no place for a header
    # An envelope line is the delivery agent's, so the message's line ends are read below it.
    first_end = raw.find(b"\n", min(top, len(raw) - 1))
    line_end = "\r\n" if raw[max(first_end - 1, 0) : first_end + 1] == b"\r\n" else "\n"
    ours = "".join(line + line_end for line in headers).encode()
    return [header[:top], ours, memoryview(header)[top:], memoryview(raw)[end:]]
