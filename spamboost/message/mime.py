"""Bytes to a Message. Any input gives one, in bounded time and memory."""

import re
from binascii import a2b_base64, a2b_qp
from itertools import islice

from fast_mail_parser import DecodeError, ParseError, PyLazyMimePart, parse_email_tree, walk

from spamboost.message.content import MAX_PART_BYTES, MAX_TEXT, Content
from spamboost.message.fields import Message
from spamboost.message.raw import FIELD_START
from spamboost.text import decode

MAX_LINES = 150_000
MAX_HEADER_BYTES = 100_000
MAX_HEADERS = 100
MAX_HEADER_LENGTH = 400
MAX_PARTS = 100
MAX_SMS = 480

_FIELD = re.compile(FIELD_START)
# Names that ordinary text does not put before a colon at the start of a line.
_MAIL_FIELD = re.compile(
    rb"^(?:(?:subject|received|return-path|message-id|content-type|mime-version"
    rb"|content-transfer-encoding)[ \t]*:|(?:from|to)[ \t]*:(?:.{0,200}@|.*\n(?:from|to|date):))",
    re.IGNORECASE | re.MULTILINE,
)
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_ENCODING_FIELD = re.compile(rb"\ncontent-transfer-encoding", re.IGNORECASE)
_BASE64_LINES = re.compile(rb"(?:[A-Za-z0-9+/]*+=*+[ \t]*+(?:\n|\Z))*+")
_MIME_SYNTAX = re.compile(rb"\n(?:--|content-).*|\n(?=\n)", re.IGNORECASE)
_LINES_READ = re.compile(rb"(?:.*+\n){%d}+" % MAX_LINES)
_TEXT_TYPES = ("text/plain", "text/html", "text/enriched", "text")
_ABSENT = [""]

Fields = dict[str, list[str]]


def parse(raw: bytes) -> Message:
    """Read a message that is in canonical form."""
    if not _FIELD.match(raw):
        return _bare_text(raw)
    end = raw.find(b"\n\n") + 1 or len(raw)
    if not _MAIL_FIELD.search(raw, 0, end):
        return _bare_text(raw)
    header, body = raw[: min(end, MAX_HEADER_BYTES)], raw[end:]
    if len(body) > MAX_LINES and (first_lines := _LINES_READ.match(body)):
        body = first_lines[0]
    header = header.removesuffix(b"\n") + b"\n"
    try:
        fields, content = _read_parts(header + body)
    except ParseError:
        fields, content = _read_damaged(header, body)
    subject = " ".join(fields.pop("subject", ()))[:MAX_TEXT]
    lines = [f"{name}:{value[:MAX_HEADER_LENGTH]}" for name, values in fields.items() for value in values]
    del lines[MAX_HEADERS:]
    headers = "\n".join(lines)
    if headers.count("\n") >= len(lines) > 0:  # an encoded word can hold a line break
        headers = "\n".join([line.replace("\n", " ") for line in lines])
    return content.message("mail", subject, headers)


def _bare_text(raw: bytes) -> Message:
    text = decode(raw[:MAX_PART_BYTES]).strip()
    if len(text) <= MAX_SMS and "\n\n" not in text and text.count("\n") < 5:
        return Message("sms", text)
    content = Content()
    content.add_text(text)
    return content.message("mail")


def _read_parts(raw: bytes, forgiving: bool = False) -> tuple[Fields, Content]:
    root = parse_email_tree(raw, mode="lazy")
    top, content = _fields(root), Content()
    for part in islice(walk(root), MAX_PARTS) if root.children else [root]:
        media, fields = part.content_type, top if part is root else _fields(part)
        content.add_type(media, part.filename)
        if part is not root and "subject" in fields:
            content.add_text(fields["subject"][0][:MAX_TEXT])
        if media in _TEXT_TYPES and not content.is_full:
            encoding = fields.get("content-transfer-encoding", _ABSENT)[0].lower()
            if "quoted" in encoding and not raw.isascii():
                raise DecodeError("the parser would drop 8-bit bytes")
            data = part.content or b""
            if forgiving:
                data = _transfer_decoded(data, fields.get("x-encoded-as", _ABSENT)[0].strip().lower())
            charset = _CHARSET.search(fields.get("content-type", _ABSENT)[0])
            text = decode(data[:MAX_PART_BYTES], charset[1] if charset else "")
            (content.add_html if media == "text/html" else content.add_text)(text)
        elif media.startswith("multipart/") and not part.children:
            raise ParseError("no part has the declared boundary")
    return top, content


def _fields(part: PyLazyMimePart) -> Fields:
    headers = part.headers
    return dict(zip(map(str.lower, headers), headers.values(), strict=True))


def _read_damaged(header: bytes, body: bytes) -> tuple[Fields, Content]:
    """Read what the parser refused: first decoding the parts for it, then ignoring their structure."""
    try:
        return _read_parts(_ENCODING_FIELD.sub(b"\nX-Encoded-As", b"\n" + header + body)[1:], True)
    except ParseError:
        pass
    # The first Content-Type wins, so the parser looks for no parts.
    root = parse_email_tree(b"Content-Type: text/plain\n" + header, mode="lazy")
    content = Content()
    content.traits.add("mime:damaged")
    charset = _CHARSET.search(decode(header + body[:MAX_TEXT]))
    text = decode(_MIME_SYNTAX.sub(b"", body[:MAX_PART_BYTES]), charset[1] if charset else "")
    (content.add_html if "</" in text else content.add_text)(text)
    return _fields(root), content


def _transfer_decoded(data: bytes, encoding: str) -> bytes:
    data = data[: 2 * MAX_PART_BYTES]
    if encoding == "quoted-printable":
        return a2b_qp(data)
    if encoding == "base64" and (lines := _BASE64_LINES.match(data)):
        # Mailing lists append a plain footer; gateways decode the body and leave the label.
        digits = lines[0].translate(None, b"= \t\n")
        return a2b_base64(digits + b"A" * (len(digits) % 4 == 1) + b"==") + data[lines.end() :]
    return data
