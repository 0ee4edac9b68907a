"""Which message this is, whatever storage and delivery have done to its bytes."""

import re
from hashlib import sha256

from spamboost.message.header import field_pattern, without_fields
from spamboost.text import decode

MAX_BYTES = 8_000_000

FIELD_START = rb"[!-9;-~]{1,100}[ \t]*:"
# The line that starts a message in an mbox, told from prose by its date or by the header under it.
ENVELOPE = (
    rb"From (?:[^\n]{0,200}? (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +(?:\d+ +)?[A-Z][a-z][a-z] +\d+ +\d+:\d\d"
    rb"[^\n]{0,60}\n|(?:[^\s@]*@\S+[^\n]{0,40}|-|MAILER-DAEMON) *\r?\n(?=[A-Za-z-]+:))"
)
# What mailboxes, mail readers and filters add to a message after it has arrived.
_MARKS = (
    r"x-(?:spam|bogosity|rspam|dspam|crm114|status|keywords|label|uid|imap|mozilla-|gmail-labels"
    r"|gm-thrid|evolution)|(?:status|content-length|lines)(?=[ \t]*:)"
)


_MARK_FIELDS = field_pattern(_MARKS)
_QUOTED_FROM = re.compile(rb"\n>+From ")
_FIRST_ENVELOPE = re.compile(rb"From (?![ \t]*:).*\n(?=%s)" % FIELD_START)


def as_bytes(message: str | bytes) -> bytes:
    return message.encode(errors="replace") if isinstance(message, str) else message


def canonical(raw: bytes) -> bytes:
    """The message less all that storage and delivery change: the same for every copy of it.

    Stored identities depend on this function, so a change to it needs a migration.
    """
    raw = raw[: 3 * MAX_BYTES]
    if raw.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        raw = decode(raw[:MAX_BYTES]).encode()
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n")
    raw = raw.lstrip(b"\n")
    if raw.startswith(b"From ") and _is_envelope(line := raw[: raw.find(b"\n") + 1], raw):
        raw = raw[len(line) :]
    if b":" in raw:
        end = raw.find(b"\n\n") + 1 or len(raw)
        raw = without_fields(raw[:end], _MARK_FIELDS) + raw[end : end + 2 * MAX_BYTES]
    if b">From " in raw:
        raw = _QUOTED_FROM.sub(b"\nFrom ", raw, count=10_000)
    return raw[:MAX_BYTES].strip()


def _is_envelope(line: bytes, raw: bytes) -> bool:
    one_word_or_address = line.count(b" ") == 1 or b"@" in line
    return bool((one_word_or_address and _FIRST_ENVELOPE.match(raw)) or re.match(ENVELOPE, raw))


def identity(canonical_bytes: bytes) -> bytes:
    return sha256(canonical_bytes).digest()[:16]
