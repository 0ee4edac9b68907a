"""Messages in the form that a model holds them: fields, not tokens, so tokenizers can change."""

from collections.abc import Iterable, Iterator

import zstandard

from spamboost.errors import SpamboostError
from spamboost.message.fields import Kind, Message

# A model holds this many messages at most. Past that, the oldest of the larger class go.
CAPACITY: dict[Kind, int] = {"mail": 200_000, "sms": 1_000_000}

_FORM = {"sms": b"s", "mail": b"m"}


def pack(messages: Iterable[Message]) -> Iterator[bytes]:
    compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
    for kind, *fields in messages:
        yield _FORM[kind] + compress("\0".join([field.replace("\0", "\1") for field in fields]).encode())


def unpack(packed: Iterable[bytes]) -> Iterator[Message]:
    decompress = zstandard.ZstdDecompressor().decompress
    try:
        for data in packed:
            yield Message(kind_of(data), *decompress(data[1:]).decode().split("\0"))
    except (zstandard.ZstdError, TypeError, ValueError):
        remedy = "restore a backup, or move the model away and train again"
        raise SpamboostError(f"a message in the model is damaged: {remedy}") from None


def kind_of(packed: bytes) -> Kind:
    return "sms" if packed.startswith(_FORM["sms"]) else "mail"
