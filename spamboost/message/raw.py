"""Which message this is, whatever storage and delivery have done to its bytes."""

import re
from hashlib import sha256

from spamboost.message.header import field_pattern, without_fields

MAX_BYTES = 8_000_000
# Enough for MAX_BYTES to be left when line ends and marks are gone.
MAX_READ = 3 * MAX_BYTES

# The line that starts a message in an mbox, told from prose by its date or by the header under it.
ENVELOPE = (
    rb"From (?:(?:[^ \n]{0,200}+ ++){1,6}?(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +"
    rb"(?:\d+ +)?[A-Z][a-z][a-z] +\d+ +\d+:\d\d[^\n]{0,20}\d{4}[^\n]{0,40}\n"
    rb"|(?:\S{0,200}|\S{0,100}@[^\n]{0,100}|\S{1,100} [^\n]{0,40}\d:\d\d:\d\d[^\n]{0,30}) *\r?\n"
    rb"(?=(?i:return-path|received|delivered-to|from|to|date|subject|message-id|mime-version|x-[\w-]+):))"
)
# What mailboxes, mail readers and filters add to a message after it has arrived.
_MARKS = (
    r"(?=[xscl])(?:x-(?:spam|bogosity|rspam|dspam|crm114|status|keywords|label|t?uid|imap|offlineimap|mozilla-"
    r"|account-key|gmail-labels|gm-thrid|evolution)"
    r"|(?=(?:status: *[roud]{0,3}|(?:content-length|lines): *\d+) *(?:\n|\Z)))"
)
_MARKS_WITHIN = 1_000_000

_MARK_FIELDS = field_pattern(_MARKS)
# `in` finds a byte fastest as a number, and `re` finds these few bytes faster than `in`.
_CR, _QUOTE = b"\r>"
_HAS_QUOTED_FROM = re.compile(rb">From ").search
_QUOTED_FROM = re.compile(rb"\n>+From ")
_FIRST_ENVELOPES = re.compile(rb"(?:>?%s){1,5}" % ENVELOPE)


def as_bytes(message: str | bytes) -> bytes:
    return message.encode(errors="replace") if isinstance(message, str) else message


def canonical(raw: bytes) -> bytes:
    """The message less all that storage and delivery change: the same for every copy of it.

    Stored identities depend on this function, so a change to it needs a migration.
    """
    raw = raw[:MAX_READ]
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw[:MAX_BYTES].decode("utf-16", "replace").encode()
    raw = raw.removeprefix(b"\xef\xbb\xbf")
    if _CR in raw:
        raw = raw.replace(b"\r\n", b"\n") if b"\n" in raw.rstrip() else raw.replace(b"\r", b"\n")
    raw = raw.lstrip(b"\n")
    if envelopes := _FIRST_ENVELOPES.match(raw):
        raw = raw[envelopes.end() :]
    end = raw.find(b"\n\n", 0, _MARKS_WITHIN) + 1 or _MARKS_WITHIN
    raw = without_fields(raw[:end], _MARK_FIELDS) + raw[end : end + 2 * MAX_BYTES]
    if _QUOTE in raw and _HAS_QUOTED_FROM(raw):
        raw = _QUOTED_FROM.sub(b"\nFrom ", raw, count=10_000)
    return raw[:MAX_BYTES].strip()


def identity(canonical_bytes: bytes) -> bytes:
    return sha256(canonical_bytes).digest()[:16]
