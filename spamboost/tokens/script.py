"""Text in any script, made ready for splitting at ASCII blanks and punctuation."""

import re
import unicodedata
from functools import lru_cache

_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]+")
_GREEK_OR_CYRILLIC = re.compile("[\u0370-\u052f]")
_MIXED_SCRIPTS = re.compile("[A-Za-z][\u0370-\u052f]|[\u0370-\u052f][A-Za-z]")
# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]+"
# No language has such a run of Western accents and signs: it is text in an undeclared charset.
_MISREAD = re.compile("[\x80-\xff\u0100-\u07ff]{6,}")
_MISREAD_SIGN = re.compile("[\xa1-\xbf]")
_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁԛԝһАВЕКМНОРСТХУІЈЅοανρικυΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
        "aeopcyxijsdqwhABEKMHOPCTXYIJSoavpikuABEZHIKMNOPTYX",
        strict=True,
    )
)
_TO_LATIN = str.maketrans(_LOOK_ALIKES)
_MARKER = "\x01"


@lru_cache(maxsize=1 << 14)
def _plain_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Cf" or character in "\u034f\u115f\u1160\u3164\uffa0" or "\ufe00" <= character <= "\ufe0f":
        return _MARKER
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category[0] in "LM" or category == "Sc":
        return character
    if character in "‘’":
        return "'"
    return " " if category[0] in "ZC" else f" {character} "


def _plain_run(run: re.Match[str]) -> str:
    text = run[0] if run[0].isalpha() else "".join(map(_plain_character, run[0]))
    if max(text) < "\u0e00":
        return text
    return re.sub(_UNSPACED, _characters_and_pairs, text.replace(_MARKER, ""))


def _byte_pairs(run: re.Match[str]) -> str:
    if len(_MISREAD_SIGN.findall(run[0])) < 2 or len(set(run[0])) < 5:
        return run[0]
    codes = [f"x{ord(character):x}" for character in run[0]]
    return f" {' '.join(map(str.__add__, codes, codes[1:]))} "


def _characters_and_pairs(run: re.Match[str]) -> str:
    characters = run[0]
    return f" {' '.join([*characters, *map(str.__add__, characters, characters[1:])])} "


def _unmasked(word: re.Match[str]) -> str:
    latin = word[0].translate(_TO_LATIN)
    return latin if latin.isascii() and not word[0].isascii() and re.search("[A-Za-z]", word[0]) else word[0]


def plain(text: str) -> tuple[str, list[str]]:
    """The text without its disguises, and a token for each disguise found."""
    if text.isascii():
        return text, []
    tricks = []
    text = _MISREAD.sub(_byte_pairs, text)
    # One character can stand for eighteen, so the length is held.
    text = unicodedata.normalize("NFKC", text)[: 2 * len(text) + 20]
    text = _NON_ASCII_RUN.sub(_plain_run, text)
    if _MARKER in text:
        if re.search(f"{_MARKER}(?<=[A-Za-z]{_MARKER}){_MARKER}*+[A-Za-z]", text):
            tricks.append("trick:invisible")
        text = text.replace(_MARKER, "")
    if _GREEK_OR_CYRILLIC.search(text) and _MIXED_SCRIPTS.search(text):
        unmasked = re.sub(r"[^\W\d_]+", _unmasked, text)
        if unmasked != text:
            tricks.append("trick:look-alike")
        text = unmasked
    return text, tricks
