"""SpamAssassin's spamd protocol: requests in, replies out, with no sockets."""

import re
import zlib
from os import EX_DATAERR, EX_PROTOCOL
from typing import NamedTuple

from spamboost import api
from spamboost.delivery.marking import MAX_MESSAGE, REQUIRED, marked, points, verdict_headers
from spamboost.errors import SpamboostError
from spamboost.verdict.cutoffs import Verdict
from spamboost.verdict.judge import Filter

MAX_HEAD = 8192

_VERBS = rb"CHECK|SYMBOLS|REPORT|REPORT_IFSPAM|PROCESS|HEADERS|TELL|PING|SKIP"
_REQUEST_LINE = re.compile(rb"(%s) SPAMC/(\d{1,3})\.(\d{1,3})\r?\n" % _VERBS)
_HEAD_END = re.compile(rb"\n\r?\n")
# Where spamc takes the body to begin when it joins its own copy to our header.
_BODY_START = re.compile(rb"\r\n\r\n|\n\n")
_OK = "SPAMD/1.1 0 EX_OK"
_CLUES_REPORTED = 10
_TOO_LARGE = f"message over {MAX_MESSAGE} bytes"


class RefusedError(Exception):
    def __init__(self, code: int, reason: str) -> None:
        super().__init__(reason)
        # No empty line: spamc -L would take that for success.
        self.reply = f"SPAMD/1.0 {code} {reason}\r\n".encode()


class Request(NamedTuple):
    verb: str
    version: tuple[int, int]
    headers: dict[str, str]
    message: bytes


def parse_request(data: bytearray, ended: bool) -> Request | None:
    """The request, or None if more of it is to come."""
    line = _REQUEST_LINE.match(data)
    if not line:
        if ended or b"\n" in data or len(data) > MAX_HEAD:
            raise RefusedError(EX_PROTOCOL, "bad request line")
        return None
    verb, version = line[1].decode(), (int(line[2]), int(line[3]))
    head_end = _HEAD_END.search(data, line.end() - 1, MAX_HEAD)
    if verb in ("PING", "SKIP"):
        return Request(verb, version, {}, b"")
    if not head_end:
        if ended or len(data) > MAX_HEAD:
            raise RefusedError(EX_PROTOCOL, "request headers unfinished or too long")
        return None
    headers = _headers(data[line.end() : head_end.start()].decode("latin-1"))
    received, declared = len(data) - head_end.end(), headers.get("content-length")
    if declared is not None and not re.fullmatch(r"[0-9]{1,18}", declared):
        raise RefusedError(EX_PROTOCOL, "bad Content-length")
    if max(received, int(declared or 0)) > MAX_MESSAGE:
        raise RefusedError(EX_DATAERR, _TOO_LARGE)
    if not ended and (declared is None or received < int(declared)):
        return None
    if declared is not None and received != int(declared):
        raise RefusedError(EX_PROTOCOL, "Content-length mismatch")
    message = bytes(memoryview(data)[head_end.end() :])
    if "compress" in headers:
        message = _inflated(message, headers["compress"])
    return Request(verb, version, headers, message)


def _headers(text: str) -> dict[str, str]:
    fields = [line.lower().partition(":") for line in text.split("\n") if line]
    if not all(colon for _, colon, _ in fields):
        raise RefusedError(EX_PROTOCOL, "bad request header")
    return {name.strip(): value.strip() for name, _, value in fields}


def _inflated(data: bytes, method: str) -> bytes:
    inflater = zlib.decompressobj()
    try:
        message = inflater.decompress(data, MAX_MESSAGE + 1)
    except zlib.error:
        raise RefusedError(EX_PROTOCOL, "bad compressed data") from None
    if len(message) > MAX_MESSAGE:
        raise RefusedError(EX_DATAERR, _TOO_LARGE)
    if method != "zlib" or not inflater.eof or inflater.unused_data:
        raise RefusedError(EX_PROTOCOL, "bad compressed data")
    return message


def answer(request: Request, judge: Filter) -> tuple[bytes, str]:
    """The reply, and a note for the log that holds nothing of the message."""
    verb, message = request.verb, request.message
    if verb in ("PING", "SKIP"):
        return (b"SPAMD/1.5 0 PONG\r\n" if verb == "PING" else b""), ""
    if verb == "TELL":
        return _tell(request, judge.path)
    verdict = judge.classify(message)
    is_spam, score = verdict.verdict == "spam", points(verdict, judge.cutoffs)
    body = b""
    if verb in ("PROCESS", "HEADERS"):
        body = b"".join(marked(message, verdict_headers(verdict, judge.cutoffs)))
        if verb == "HEADERS" and (start := _BODY_START.search(message)):
            body = body[: len(body) - (len(message) - start.end())]
    elif verb == "SYMBOLS":
        body = f"SPAMBOOST_{verdict.verdict.upper()}".encode()
    elif verb == "REPORT" or (verb == "REPORT_IFSPAM" and is_spam):
        body = _report(verdict, judge, message)
    lines = [_OK, f"Spam: {is_spam} ; {score:.1f} / {REQUIRED}"]
    # Exim speaks 1.2, and needs Spam: on the second line.
    if verb in ("PROCESS", "HEADERS") or (verb != "CHECK" and request.version >= (1, 3)):
        lines.insert(1, f"Content-length: {len(body)}")
    return _head(lines) + body, f"{verdict.verdict} score={score:.1f}"


def _head(lines: list[str]) -> bytes:
    return ("\r\n".join(lines) + "\r\n\r\n").encode()


def _report(verdict: Verdict, judge: Filter, message: bytes) -> bytes:
    """In ASCII, with each clue on an indented line, because mail servers copy it into a header."""
    try:
        clues = judge.classify(message, explain=True).clues[:_CLUES_REPORTED]
    except SpamboostError:
        clues = ()  # the file was overwritten with a bad one; the verdict comes from memory
    lines = [f"spamboost: {verdict.verdict}, probability {verdict.probability:.4f}"]
    lines += [f" {clue.share:+7.2f} {clue.token[:40]!a}" for clue in clues]
    return ("\n".join(lines) + "\n").encode()


def _tell(request: Request, model: str | None) -> tuple[bytes, str]:
    sets, removes = ("local" in request.headers.get(name, "") for name in ("set", "remove"))
    label = request.headers.get("message-class")
    if not request.message.strip():
        raise RefusedError(EX_DATAERR, "empty message")
    if sets and (removes or label not in ("spam", "ham")):
        raise RefusedError(EX_PROTOCOL, "Set needs a Message-class of spam or ham, and no Remove")
    if sets and api.learn(request.message, "spam" if label == "spam" else "ham", model).changed:
        return _head([_OK, "DidSet: local"]), f"learned as {label}"
    if removes and api.forget(request.message, model).changed:
        return _head([_OK, "DidRemove: local"]), "forgotten"
    return _head([_OK]), "unchanged"
