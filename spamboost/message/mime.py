"""Bytes to a Message. Any input gives one, in bounded time and memory."""

import re
from itertools import islice

from fast_mail_parser import ParseError, PyLazyMimePart, parse_email_tree, walk

from spamboost.message.content import MAX_PART_BYTES, MAX_PARTS, Content, is_text
from spamboost.message.fields import Message
from spamboost.text import decode

MAX_HEADER_BYTES = 100_000
MAX_HEADERS = 100
MAX_HEADER_LENGTH = 400
MAX_REPEATS = 20
MAX_BODY_BYTES = 3 * MAX_PART_BYTES
MAX_SMS = 480

_FIELD = re.compile(rb"[!-9;-~]{1,100}[ \t]*:")
# Names that ordinary text does not put before a colon at the start of a line.
_MAIL_FIELD = re.compile(
    rb"^(?:received:.*\n.|(?:subject|return-path|message-id|content-type|mime-version"
    rb"|content-transfer-encoding)[ \t]*:|(?:from|to)[ \t]*:(?:.{0,200}@|.*\n(?:from|to|date):))",
    re.IGNORECASE | re.MULTILINE,
)
_STRAY_LINE = re.compile(rb"\n(?![ \t]|[!-9;-~]+[ \t]*:|\Z)")
_INLINE_IMAGE = re.compile(rb";base64,[\w+/=\n]{1000,}+")
_PART_FIELD = re.compile(rb"[\w-]+ *:(?!//)|[\w-]+=|From \S+@")
_SMALL_PART = 4000
_ABSENT = [""]

Fields = dict[str, list[str]]


def parse(raw: bytes) -> Message:
    """Read a message that is in canonical form."""
    end = raw.find(b"\n\n") + 1 or len(raw)
    if not (_FIELD.match(raw) and _MAIL_FIELD.search(raw, 0, end)):
        return _bare_text(raw)
    header = raw[: min(end, MAX_HEADER_BYTES)].removesuffix(b"\n") + b"\n"
    body = raw[end:] if len(raw) - end <= MAX_PART_BYTES else _abridged(raw[end:])
    try:
        fields, content = _read_parts(header, body)
    except ParseError:
        from spamboost.message.salvage import salvage

        header = _STRAY_LINE.sub(b"\nX-Stray: ", header.replace(b"\r", b" "))
        # The first Content-Type wins, so the parser looks for no parts.
        fields = _fields(parse_email_tree(b"Content-Type: text/plain\n" + header, mode="lazy"))
        content = salvage(header + body)
    subject = " ".join(fields.pop("subject", ()))
    lines = [
        f"{name}:{values[0][:MAX_HEADER_LENGTH] if len(values) == 1 else _joined(values)}"
        for name, values in islice(fields.items(), MAX_HEADERS)
    ]
    headers = "\n".join(lines)
    if headers.count("\n") >= len(lines) > 0:  # an encoded word can hold a line break
        headers = "\n".join([line.replace("\n", " ") for line in lines])
    return content.message("mail", subject, headers)


def _joined(values: list[str]) -> str:
    return "\t".join([value[:MAX_HEADER_LENGTH] for value in values[:MAX_REPEATS]])


def _bare_text(raw: bytes) -> Message:
    text = decode(raw[:MAX_PART_BYTES]).strip()
    if len(text) <= MAX_SMS and "\n\n" not in text and text.count("\n") < 5:
        return Message("sms", text)
    content = Content()
    content.add_text(text)
    return content.message("mail")


def _abridged(body: bytes) -> bytes:
    """The beginning of each part. The parser's work and memory can grow faster than its input."""
    pieces = _INLINE_IMAGE.sub(b",", body).split(b"\n--", 10 * MAX_PARTS)
    large = sum(len(piece) > _SMALL_PART for piece in pieces)
    share = max(_SMALL_PART, min(MAX_PART_BYTES, MAX_BODY_BYTES // (large + 1)))
    return b"\n--".join([piece[:share] for piece in pieces])[:MAX_BODY_BYTES]


def _read_parts(header: bytes, body: bytes) -> tuple[Fields, Content]:
    """Raises ParseError for a message that the parser refuses, or would misread."""
    root = parse_email_tree(header + body, mode="lazy")
    top, content = _fields(root), Content()
    if "content-type" not in top and b"\ncontent-type:" in header.lower():
        raise ParseError("a stray line ended the header early")
    for part in islice(walk(root), MAX_PARTS) if root.children else [root]:
        media, fields = part.content_type, top if part is root else _fields(part)
        content.add_type(media, part.filename)
        if part is not root and "subject" in fields:
            content.add_subject(fields["subject"][0])
        if is_text(media) and not content.is_full:
            encoding = fields.get("content-transfer-encoding", _ABSENT)[0]
            if "quoted" in encoding.lower() and not body.isascii():
                raise ParseError("quoted-printable would lose its 8-bit bytes")
            data = part.content or b""
            if part is not root and not (data and "base64" in encoding.lower()):
                data = _stray_lines(part) + data
            content.add_body(data, fields.get("content-type", _ABSENT)[0])
        elif media.startswith("multipart/") and not part.children:
            raise ParseError("no part has the declared boundary")
    return top, content


def _stray_lines(part: PyLazyMimePart) -> bytes:
    """Text that the parser took for fields, because no empty line ended a part's header."""
    # It reads a name as Latin-1, and a value as UTF-8.
    lines = [
        name.encode("latin-1", "replace") + b":" + values[0].encode() for name, values in part.headers.items()
    ]
    return b"".join([line.removesuffix(b":") + b"\n" for line in lines if not _PART_FIELD.match(line)])


def _fields(part: PyLazyMimePart) -> Fields:
    headers = part.headers
    return dict(zip(map(str.lower, headers), headers.values(), strict=True))
