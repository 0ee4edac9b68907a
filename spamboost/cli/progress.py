"""A running count for long work, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.5
_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def counting(what: str) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with each number of things done."""
    visible, done, due = sys.stderr.isatty(), 0, time.monotonic() + _QUIET_SECONDS

    def advance(count: int) -> None:
        nonlocal done, due
        done += count
        if visible and time.monotonic() >= due:
            due = time.monotonic() + 0.1
            print(f"{_CLEAR_LINE}{what}: {done:,}", end="", file=sys.stderr, flush=True)

    try:
        yield advance
    finally:
        if visible:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
