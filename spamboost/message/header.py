"""Finds a raw message's header, and takes fields out of it without touching any other byte."""

import re

_EMPTY_LINE = re.compile(rb"\n\r?\n")


def field_pattern(name_starts: str) -> re.Pattern[bytes]:
    """A pattern for `without_fields`: fields whose names start so, with their continuation lines."""
    return re.compile(rf"\n(?:{name_starts})[!-9;-~]*+[ \t]*+:.*+(?:\n[ \t].*+)*+".encode(), re.IGNORECASE)


def header_end(raw: bytes) -> int:
    """The offset of the empty line that ends the header, or of the end if there is none."""
    if raw.startswith((b"\n", b"\r\n")):
        return 0
    empty_line = _EMPTY_LINE.search(raw)
    return empty_line.start() + 1 if empty_line else len(raw)


def without_fields(header: bytes, fields: re.Pattern[bytes]) -> bytes:
    kept, start = bytearray(), 0
    # The added line feed shifts each span by one: it then covers a field and its own line end.
    for field in fields.finditer(b"\n" + header):
        kept += header[start : field.start()]
        start = field.end()
    return bytes(kept) + header[start:]
