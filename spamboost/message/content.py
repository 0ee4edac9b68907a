"""Gathers a message's content, part by part, within limits."""

import re

from spamboost.message.encoded_words import decoded
from spamboost.message.fields import Kind, Message
from spamboost.text import INVISIBLE, decode

MAX_PARTS = 100
MAX_PART_BYTES = 128_000
MAX_TEXT = 3000
MAX_TOTAL_TEXT = 2 * MAX_TEXT
MAX_HIDDEN = 200
MAX_LINKS = 50
MAX_LINK_LENGTH = 80

_BLANKS = bytes(range(33))
_MOST_WORDS = MAX_TEXT // 4
# Left uncompiled, as _FILLER is: few messages need them, and each process would pay.
_PGP_BLOCK = (
    r"-----BEGIN PGP (?!SIGNED)[A-Z ]++-----(?:\n\w+: .*+)*+(?:\s++[\w+/=]{20,}+)*+"
    r"(?:(?:\s++[\w+/=]++){0,2}\s++-----END PGP [A-Z ]++-----)?"
)
_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([\w.:-]{1,40})""", re.IGNORECASE)
_NAME_PART = re.compile(r"[^\W\d_]{2,20}")
_MEDIA_TYPE = re.compile(r"[\w.+/-]{1,80}")
_FILLER = rf"[{INVISIBLE}][\s{INVISIBLE}]{{4,}}+"


def is_text(media_type: str) -> bool:
    """A type that is not well-formed is plain text, by RFC 2045."""
    if "/" not in media_type:
        return True
    return media_type.lstrip("\"' ").startswith("text") and media_type != "text/rfc822-headers"


class Content:
    def __init__(self) -> None:
        self.traits: set[str] = set()
        self._text = ""
        self._hidden = ""
        self._links: list[str] = []
        self._html_left = MAX_PART_BYTES

    @property
    def is_full(self) -> bool:
        return len(self._text) >= MAX_TOTAL_TEXT

    def add_type(self, media_type: str, filename: str) -> None:
        if media_type != "text/plain" and _MEDIA_TYPE.fullmatch(media_type):
            self.traits.add(f"type:{media_type}")
        if filename:
            ending = decoded(filename[-MAX_TEXT:])[-60:].lower()
            self.traits.update(f"file:{word}" for word in _NAME_PART.findall(ending))

    def add_subject(self, subject: str) -> None:
        """That of a forwarded message."""
        self.add_text(decoded(subject[:MAX_TEXT]))

    def add_body(self, data: bytes, content_type: str) -> None:
        is_html = "html" in content_type.partition(";")[0].lower()
        charset = _CHARSET.search(content_type) or (
            is_html and _CHARSET.search(data[:1000].decode("latin-1"))
        )
        # Without its NULs, ASCII in UTF-16 is readable.
        text = decode(data[:MAX_PART_BYTES], charset[1] if charset else "").replace("\0", "")
        (self._add_html if is_html else self.add_text)(text)

    def add_text(self, text: str) -> None:
        if "-----BEGIN PGP " in text:
            text = re.sub(_PGP_BLOCK, " ", text)
            self.traits.add("block:pgp")
        if len(text) > MAX_TEXT and _opens_with_blanks(text):
            text = _squeezed(text)
        self._text += text[:MAX_TEXT] + "\n"

    def _add_html(self, html: str) -> None:
        from spamboost.message.html import read_page  # lxml takes longer to import than Python to start

        page = read_page(html[: self._html_left], enough_text=MAX_TEXT)
        self._html_left = max(0, self._html_left - len(html))
        self.add_text(_squeezed(page.visible)[:MAX_TEXT])
        self._hidden += _squeezed(page.hidden)[:MAX_HIDDEN]
        self._links += [link.strip()[:MAX_LINK_LENGTH] for link in dict.fromkeys(page.links)]
        self.traits |= page.traits

    def message(self, kind: Kind, subject: str = "", headers: str = "") -> Message:
        links = "\n".join(list(dict.fromkeys(self._links))[:MAX_LINKS]) if self._links else ""
        text, traits = self._text[:MAX_TOTAL_TEXT].strip(), " ".join(sorted(self.traits))
        return Message(
            kind, text, decoded(subject[:MAX_TEXT]), headers, self._hidden[:MAX_HIDDEN], links, traits
        )


def _opens_with_blanks(text: str) -> bool:
    opening = text[:MAX_TEXT]
    return not opening.isascii() or len(opening.encode().translate(None, _BLANKS)) < 0.7 * MAX_TEXT


def _squeezed(text: str) -> str:
    """The text's beginning, with no run of blanks to push its words past the limit."""
    if any(map(text.__contains__, INVISIBLE)):
        text = re.sub(_FILLER, " ", text)
    return " ".join(text.split(None, _MOST_WORDS)[:_MOST_WORDS])
