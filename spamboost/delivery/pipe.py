"""Standard input to standard output, whole, whatever else goes wrong."""

import os
from collections.abc import Callable

from spamboost.delivery.marking import MAX_MESSAGE, marked
from spamboost.errors import describe, warn

_BLOCK = 1 << 20


def pass_through(judge: Callable[[bytes], list[str]]) -> int:
    """Add the headers that `judge` gives. The status is 0 only if all of the message was written.

    A message that could not be judged has status 0 too. Any other would make maildrop defer it
    for ever, and procmail restore the sender's forged headers.
    """
    try:
        with open(0, "rb", closefd=False) as source:
            raw = source.read(MAX_MESSAGE)
            for piece in _pieces(raw, judge):
                _write(piece)
            while len(raw) == MAX_MESSAGE and (block := source.read(_BLOCK)):
                _write(block)
    except (OSError, MemoryError) as error:
        warn(f"cannot pass the message on: {describe(error)}")
        return os.EX_TEMPFAIL
    return 0


def _pieces(raw: bytes, judge: Callable[[bytes], list[str]]) -> list[bytes | memoryview]:
    # BaseException, because that is what a panic in the MIME parser's Rust arrives as.
    try:
        headers = judge(raw)
    except BaseException as error:
        warn(f"passing the message on without a verdict: {describe(error)}")
        headers = []
    try:
        return marked(raw, headers)
    except BaseException as error:
        warn(f"passing the message on as it came: {describe(error)}")
        return [raw]


def _write(data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(1, rest) :]
