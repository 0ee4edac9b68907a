"""The one error that users see, and how text reaches their terminal."""

import sys


class SpamboostError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class UsageError(SpamboostError):
    """A command line that cannot be followed."""

    status = 2


def printable(text: str) -> str:
    """The text with control and direction characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) if isinstance(error, SpamboostError) else repr(error)


def warn(text: str) -> None:
    """Write a line to standard error. A closed or full one must not stop a delivery."""
    try:
        sys.stderr.write(f"spamboost: {printable(text)}\n")
        sys.stderr.flush()
    except (OSError, AttributeError):
        return
