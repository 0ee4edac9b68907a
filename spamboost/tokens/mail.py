"""Tokens of an e-mail message. All but the body's words show their origin: `subject:free`."""

import re
from functools import lru_cache

from spamboost.message.fields import Message
from spamboost.tokens.script import plain
from spamboost.tokens.words import PUNCTUATION, Tokens, lower, spread, stemmed

# The opening says what a message is about, and padding cannot dilute it.
_OPENING_WORDS = 25
_OPENING_SAY = 0.5
_SUBJECT_SAY = 0.4
_CONTENT_ORIGINS = ("url", "html", "type", "file", "hidden", "trick", "block", "mime")
# Times give away a folder's age, and other filters' verdicts give away its label.
_UNREAD_HEADER = re.compile(
    r"date|time|expires|spam|junk|scan|virus|filter|phish|scl$|ucl$|forefront|barracuda|proofpoint"
    r"|x-(?:gm|ms-exchange-organization|microsoft|ymail|yahoofiltered|ui-|amavis|razor|pyzor|dcc)"
    r"|x-(?:vade|vr-|cmae|cnfs|pmx|ironport|sieve|getmail|folder|classif|text-classif|mlf|tm-as)"
)
_HOST = re.compile(r"://(?:[^\s/@]{0,80}@)?([\w.-]{1,100})")


def _byte_table(kept: str, zero_digits: bool = False) -> bytes:
    """Makes ASCII lower case, and its signs blanks, bar those `kept`."""

    def translated(character: str) -> str:
        if zero_digits and character.isdigit():
            return "0"
        return character.lower() if character.isalnum() or character in kept else " "

    return "".join(translated(chr(byte)) for byte in range(128)).encode() + bytes(range(128, 256))


_BODY_TABLE = _byte_table("$")
_HEADER_TABLE = _byte_table(".-", zero_digits=True)
_NOT_PUNCTUATION = bytes(byte for byte in range(256) if chr(byte) not in PUNCTUATION)


def _split(text: str, table: bytes, stem: str = "") -> tuple[list[str], bytes, list[str]]:
    """The words of a text, its plain form and the tricks that disguised it."""
    tricks: list[str] = []
    if not text.isascii():
        text, tricks = plain(text)
        text = lower(text)
    data = text.encode()
    return stemmed(data.translate(table).decode().split(), stem), data, tricks


def _signs(data: bytes) -> str:
    return data.translate(None, _NOT_PUNCTUATION).decode()


@lru_cache(maxsize=1024)
def _origin(name: str) -> str:
    if not name or _UNREAD_HEADER.search(name):
        return ""
    return f"header-{name}:" if name in _CONTENT_ORIGINS else f"{name}:"


@lru_cache(maxsize=4096)
def _header_tokens(line: str) -> list[str]:
    name, _, value = line.partition(":")
    origin = _origin(name)
    if not origin:
        return []
    if name.endswith("received"):
        value = value.partition(";")[0]  # a date follows
    return [origin, *[origin + word for word in _split(value, _HEADER_TABLE)[0]]]


def mail_tokens(message: Message, stem: str) -> Tokens:
    words, text, tricks = _split(message.text, _BODY_TABLE, stem)
    subject_words, subject_text, subject_tricks = _split(message.subject, _BODY_TABLE, stem)
    subject = {"subject:" + token for token in (*subject_words, *_signs(subject_text))}
    body = {*words, *subject_words, *_signs(text), *message.traits.split(), *tricks, *subject_tricks}
    if message.links or "://" in message.text:
        for host in set(_HOST.findall(f"{message.links} {message.text}")):
            body.update(["url:" + label for label in host.lower().split(".")])
    if message.hidden:
        body.add("trick:hidden-text")
        body.update(["hidden:" + word for word in _split(message.hidden, _BODY_TABLE, stem)[0]])
    opening = {*subject_words, *words[:_OPENING_WORDS]}
    body_x = spread(body)
    body -= opening
    headers: set[str] = set()
    headers.update(*map(_header_tokens, message.headers.split("\n")))
    return Tokens(
        [
            (body, body_x),
            (opening, body_x + spread(opening, _OPENING_SAY)),
            (subject, spread(subject, _SUBJECT_SAY)),
        ],
        [(headers, spread(headers))],
    )
