"""Each line of a file or pipe as a message."""

from collections.abc import Iterator
from io import BufferedIOBase
from select import select

from spamboost.message.raw import MAX_BYTES
from spamboost.sources.mailboxes import Mail
from spamboost.text import decode_stream

_BLOCK = 1 << 16
_PAUSE = 0.02


def lines(file: BufferedIOBase, name: str) -> Iterator[Mail | None]:
    """Yields None when the writer pauses, so that a live feed gets its answers without delay."""
    number, unfinished = 0, ""
    for text in decode_stream(iter(lambda: file.read1(_BLOCK), b"")):
        *finished, unfinished = (unfinished + text).split("\n")
        unfinished = unfinished[:MAX_BYTES]
        for line in finished:
            number += 1
            yield Mail(f"{name}:{number}", line.encode())
        if not select([file], [], [], _PAUSE)[0]:
            yield None
    if unfinished:
        yield Mail(f"{name}:{number + 1}", unfinished.encode())
