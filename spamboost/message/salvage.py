"""Reads what the fast parser refuses, with the standard library's slow and forgiving one."""

import re
from binascii import a2b_base64, a2b_qp
from contextlib import suppress
from email import message_from_string
from itertools import islice

from spamboost.message.content import MAX_PARTS, MAX_TEXT, Content, is_text
from spamboost.text import decode

# This parser tests every line against every open boundary.
_MOST_LINES_TIMES_BOUNDARIES = 500_000
_BASE64_LINES = re.compile(rb"(?:[ \t]*+[A-Za-z0-9+/]*+=*+[ \t]*+(?:\n|\Z))*+")
_BASE64_BLOCK = re.compile(rb"(?<=\n)(?:[A-Za-z0-9+/]{40,}+\n)++[A-Za-z0-9+/]*+=*+")
_MIME_SYNTAX = re.compile(rb"\n(?:--|content-).*|\n(?=\n)", re.IGNORECASE)


def salvage(raw: bytes) -> Content:
    lowered = raw.lower()
    containers = lowered.count(b"multipart/") + lowered.count(b"message/")
    lines = raw.count(b"\n") + raw.count(b"\r")
    if containers <= MAX_PARTS and containers * lines <= _MOST_LINES_TIMES_BOUNDARIES:
        with suppress(Exception):  # malformed parameters make it raise errors of many kinds
            return _by_parts(raw)
    content = Content()
    _add_flat(content, raw.partition(b"\n\n")[2], "")
    return content


def _by_parts(raw: bytes) -> Content:
    content = Content()
    # Latin-1 keeps every byte as it is.
    root = message_from_string(raw.decode("latin-1"))
    for part in islice(root.walk(), MAX_PARTS):
        media, declared = part.get_content_type(), str(part.get("content-type", ""))
        content.add_type(media, part.get_filename(""))
        if part is not root and "subject" in part:
            content.add_subject(decode(str(part["subject"])[:MAX_TEXT].encode("latin-1")))
        if isinstance(payload := part.get_payload(), str) and not content.is_full:
            data = payload.encode("latin-1")
            if media.startswith("multipart/"):
                _add_flat(content, data, declared)
            elif is_text(media):
                encoding = str(part.get("content-transfer-encoding", "")).strip().lower()
                content.add_body(_transfer_decoded(data, encoding), declared)
    return content


def _add_flat(content: Content, body: bytes, declared: str) -> None:
    """A body whose parts cannot be told apart."""
    content.traits.add("mime:damaged")
    text = _BASE64_BLOCK.sub(lambda block: _transfer_decoded(block[0], "base64"), b"\n" + body)
    hints = f"{'text/html' if b'</' in text else 'text/plain'}; {declared} {decode(body[:MAX_TEXT])}"
    content.add_body(_MIME_SYNTAX.sub(b"", text), hints)


def _transfer_decoded(data: bytes, encoding: str) -> bytes:
    if encoding == "quoted-printable":
        return a2b_qp(data)
    if encoding == "base64" and (lines := _BASE64_LINES.match(data)):
        # Mailing lists append a plain footer; gateways decode the body and leave the label.
        blocks = lines[0].translate(None, b" \t\n").split(b"=")
        decoded = [a2b_base64(block + b"A" * (len(block) % 4 == 1) + b"==") for block in blocks if block]
        return b"".join(decoded) + data[lines.end() :]
    return data
