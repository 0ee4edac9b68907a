"""RFC 2047 words that the parser left encoded, such as those joined to other text."""

import re

from fast_mail_parser import parse_email_tree

_WORD = r"=\?[\w*-]{1,40}\?[bBqQ]\?[!->@-~]*+\?="


def decoded(text: str) -> str:
    return re.sub(_WORD, _alone, text) if "=?" in text else text


def _alone(word: re.Match[str]) -> str:
    return parse_email_tree(f"Word: {word[0]}\n\n".encode(), mode="lazy").headers["Word"][0]
