"""What a command reads: its paths, or else standard input."""

import os
import re
from collections.abc import Iterator, Sequence

from spamboost.errors import UsageError, warn
from spamboost.message.raw import MAX_READ
from spamboost.sources.mailboxes import SEPARATOR, Entry, Mail, entries, unreadable

_BLOCK = 1 << 20


def input_entries(paths: Sequence[str], by_line: bool = False) -> Iterator[Entry | None]:
    """None marks a pause in the input, which only lines can have."""
    if not paths and os.isatty(0):
        raise UsageError("no message: name a file or folder, pipe one in, or give - and type it")
    for path in paths or ["-"]:
        if by_line:
            yield from _lines(path)
        elif path == "-":
            with open(0, "rb", closefd=False) as file:
                raw = file.read(MAX_READ)
                while len(raw) == MAX_READ and file.read(_BLOCK):
                    pass  # the writer expects all of it to be read
            if raw.startswith(b"From ") and b"\nFrom " in raw and re.search(SEPARATOR, raw):
                warn("standard input is taken as one message: if this is an mbox, name the file instead")
            yield Mail("-", raw)
        else:
            yield from entries(path)


def _lines(path: str) -> Iterator[Entry | None]:
    from spamboost.sources.lines import lines

    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            yield from lines(file, path)
    except OSError as error:
        yield unreadable(path, error)
