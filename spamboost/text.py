"""Bytes to text, for message parts and users' files alike."""

import codecs
from collections.abc import Iterable, Iterator
from functools import lru_cache

import webencodings

# Newsletters pad their preview line with hundreds of these.
INVISIBLE = "\xad\u034f\u200b\u200c\u200d\u2060\ufeff"

# Labels that say nothing in practice, or that would make ASCII words unreadable when wrong.
_IDLE_LABELS = {"windows-1252", "utf-16le", "utf-16be", "replacement", "x-user-defined"}
_CODE_PAGES = {"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


_ERRORS = "spamboost.windows-1252"
codecs.register_error(_ERRORS, _as_windows_1252)


@lru_cache(maxsize=64)
def _encoding(label: str) -> webencodings.Encoding:
    encoding = webencodings.lookup(_CODE_PAGES.get(label.lower(), label))
    return webencodings.UTF8 if encoding is None or encoding.name in _IDLE_LABELS else encoding


def decode(data: bytes, label: str = "") -> str:
    """Decode by byte-order mark, else by `label`, else as UTF-8. Stray bytes are Windows-1252."""
    text: str = webencodings.decode(data, _encoding(label), _ERRORS)[0]
    return text


def decode_stream(blocks: Iterable[bytes]) -> Iterator[str]:
    """Decode as `decode` does, with a piece of text for each block and one at the end."""
    decoder = webencodings.IncrementalDecoder(webencodings.UTF8, _ERRORS)
    yield from map(decoder.decode, blocks)
    yield decoder.decode(b"", final=True)
