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
_CONTENT_ORIGINS = ("subject", "url", "html", "type", "file", "hidden", "trick", "block", "mime")
# Times give away a folder's age, and other filters' verdicts its label. Lists repeat their List-Id.
_UNREAD_HEADER = re.compile(
    r"list-(?:help|post|subscribe|unsubscribe|archive|owner)|errors-to|beenthere"
    r"|date|time|expires|spam|junk|scan|virus|filter|phish|scl$|ucl$|forefront|barracuda|proofpoint"
    r"|x-(?:gm|ms-exchange-organization|microsoft|ymail|yahoofiltered|ui-|amavis|razor|pyzor|dcc)"
    r"|x-(?:vade|vr-|cmae|cnfs|pmx|ironport|sieve|getmail|folder|classif|text-classif|mlf|tm-as)"
)
_RECEIVED_DATE = re.compile(r";[^\t]*")
_HOST = re.compile(r"://(?:[^\s/@]{0,80}@)?([\w.-]{1,100})")


def _byte_table(kept: str, zero_digits: bool = False) -> bytes:
    """Makes ASCII lower case, and its signs blanks, bar those `kept`."""

    def translated(character: str) -> str:
        if zero_digits and character.isdigit():
            return "0"
        return character.lower() if character.isalnum() or character in kept else " "

    return "".join(translated(chr(byte)) for byte in range(128)).encode() + bytes(range(128, 256))


_BODY_TABLE = _byte_table("$")
_HEADER_TABLE = _byte_table(".-:;\t\n", zero_digits=True)
_LONGEST_CACHED = 30
_SIGNS = PUNCTUATION.encode()


def _plain_words(word: str) -> tuple[list[str], list[str]]:
    text, tricks = plain(word)
    return lower(text).encode().translate(_BODY_TABLE).decode().split(), tricks


_cached_plain_words = lru_cache(maxsize=1 << 15)(_plain_words)


def _with_plain_words(words: list[str], tricks: set[str]) -> list[str]:
    """Only words outside ASCII need the slow treatment, and most of those recur."""
    result = []
    for word in words:
        if word.isascii():
            result.append(word)
        else:
            parts, found = (_cached_plain_words if len(word) <= _LONGEST_CACHED else _plain_words)(word)
            result += parts
            tricks.update(found)
    return result


def _read(text: str, stem: str, tricks: set[str]) -> tuple[list[str], str]:
    """A text's words and its punctuation. Disguises go into `tricks`."""
    data = text.encode()
    words = data.translate(_BODY_TABLE).decode().split()
    if not text.isascii():
        words = _with_plain_words(words, tricks)
    return stemmed(words, stem), _SIGNS.translate(None, _SIGNS.translate(None, data)).decode()


@lru_cache(maxsize=1024)
def _origin(name: str) -> str:
    name = "-".join(name[:50].split())
    if not name or _UNREAD_HEADER.search(name):
        return ""
    return f"header-{name}:" if name in _CONTENT_ORIGINS else f"{name}:"


@lru_cache(maxsize=4096)
def _header_tokens(line: str) -> list[str]:
    name, _, value = line.partition(":")
    origin = _origin(name)
    if not origin:
        return []
    if origin.endswith("received:"):
        value = _RECEIVED_DATE.sub("", value)
    words = value.replace(":", " ").replace(";", " ").split()
    if not value.isascii():
        words = _with_plain_words(words, set())
    return [origin, *[origin + word for word in set(words)]]


def mail_tokens(message: Message, stem: str) -> Tokens:
    _, text, subject_text, header_lines, hidden, links, traits = message
    body = set(traits.split())
    words, signs = _read(text, stem, body)
    subject_words, subject_signs = _read(subject_text, stem, body)
    body.update(words, subject_words, signs)
    if links or "://" in text:
        hosts = ".".join(_HOST.findall(f"{links} {text}"))
        body.update(["url:" + label for label in set(hosts.lower().split(".")) if label])
    if hidden:
        body.add("trick:hidden-text")
        body.update(["hidden:" + word for word in _read(hidden, stem, body)[0]])
    subject = {"subject:" + token for token in (*subject_words, *subject_signs)}
    opening = {*subject_words, *words[:_OPENING_WORDS]}
    body_x = spread(body)
    body -= opening
    headers: set[str] = set()
    if header_lines:
        lines = header_lines.encode().translate(_HEADER_TABLE).decode()
        headers.update(*map(_header_tokens, lines.split("\n")))
    opening_x, subject_x = spread(opening), spread(subject, _SUBJECT_SAY)
    content = [(body, body_x), (opening, body_x + _OPENING_SAY * opening_x), (subject, subject_x)]
    return Tokens(content, [(headers, spread(headers))], (0.0, (1 + _OPENING_SAY) * opening_x, subject_x))
