"""HTML as its reader sees it, from lxml's parser events."""

import re
from _thread import _local  # threading.local, without the time of importing threading
from collections.abc import Mapping
from functools import lru_cache
from itertools import filterfalse, repeat
from typing import NamedTuple

from lxml import etree

from spamboost.text import INVISIBLE

# Stands for a tag or comment that does not part words.
_JOINT = "\0"
_SPLIT_WORD = re.compile(f"{_JOINT}(?<=[A-Za-z]{_JOINT}){_JOINT}*+[A-Za-z]")
_BLANKS = f" \t\r\n\xa0\u2007{INVISIBLE}{_JOINT}"
_FEED_SIZE = 4096
_INLINE = frozenset(
    "a abbr b big cite code del em font i ins mark s small span strike strong sub sup tt u wbr".split()
)
_BREAKS = frozenset(
    "address article aside blockquote body br button caption center dd div dl dt figure footer form"
    " h1 h2 h3 h4 h5 h6 head header hr html img input label li main nav ol option p pre section"
    " select table tbody td textarea tfoot th thead title tr ul".split()
)
_NEVER_SHOWN = frozenset(("script", "style", "template"))
_DECLARATION = re.compile(
    r";\s*+(display|visibility|opacity|font-size|font|color|background[\w-]*)\s*:\s*([^;!]*)"
)
_ZERO = re.compile(r"(?:0*\.?0+[a-z%]*|1p[xt])$")
_WHITE = ("white", "#fff", "#ffffff", "ffffff", "rgb(255,255,255)")
_STYLING = frozenset(("style", "color", "bgcolor", "background", "hidden", "text", "size"))
_KNOWN_TAGS = _INLINE | _BREAKS | _NEVER_SHOWN | {"meta", "link", "iframe", "base"}

_SHOWN, _HIDDEN, _SAME_COLOUR, _CODE = range(4)
_Look = tuple[int, bool, bool, str, str]
"""What an element hands down: its text's fate, and why: removed, tiny, colour, background."""
_PLAIN: _Look = (_SHOWN, False, False, "black", "white")


@lru_cache(maxsize=1024)
def _styled(look: _Look, style: str) -> _Look:
    _, removed, tiny, colour, background = look
    for name, value in _DECLARATION.findall(";" + style.lower()):
        value = "".join(value.split())
        if name.startswith("font"):
            tiny = bool(_ZERO.match(value))  # a child may set a size of its own
        elif name == "color":
            colour = "white" if value in _WHITE else value
        elif name.startswith("background"):
            background = "white" if value in _WHITE else value
        elif value in ("none", "hidden") or _ZERO.match(value):
            removed = True
    fate = _HIDDEN if removed or tiny else _SAME_COLOUR if colour == background else _SHOWN
    return fate, removed, tiny, colour, background


def _as_style(attributes: Mapping[str, str]) -> str:
    if "hidden" in attributes:
        return "display:none"
    style = attributes.get("style", "")[:1000]
    if "size" in attributes:
        style = f"font-size:medium;{style}"
    if colour := attributes.get("color") or attributes.get("text"):
        style = f"color:{colour[:30]};{style}"
    if background := attributes.get("background") or attributes.get("bgcolor"):
        style = f"background:{background[:30]};{style}"
    return style


class Page(NamedTuple):
    visible: str
    hidden: str
    links: list[str]
    traits: set[str]


class _Reader:
    """A parser and its target. Text piles up without a Python call, until its fate changes."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self.data = self._pieces.append
        self._parser = etree.HTMLParser(target=self, no_network=True)  # type: ignore[arg-type]

    def read(self, html: str, enough_text: int) -> Page:
        self._visible: list[str] = []
        self._hidden: list[str] = []
        self._links: list[str] = []
        self._tags: set[str] = set()
        self._outer_looks: list[_Look] = []
        self._look = _PLAIN
        length = counted = 0
        self._parser.feed(html[:_FEED_SIZE])
        for start in range(_FEED_SIZE, len(html), _FEED_SIZE):
            self._sort_pieces()
            texts, counted = filterfalse(str.isspace, self._visible[counted:]), len(self._visible)
            length += sum(map(len, map(str.strip, texts, repeat(_BLANKS))))
            if length > enough_text:
                break
            self._parser.feed(html[start : start + _FEED_SIZE])
        self._parser.close()
        visible, traits = "".join(self._visible), {f"html:{tag}" for tag in self._tags & _KNOWN_TAGS}
        if _SPLIT_WORD.search(visible):
            traits.add("trick:split-word")
        return Page(visible.replace(_JOINT, ""), " ".join(self._hidden), self._links, traits)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        look = outer = self._look
        self._outer_looks.append(outer)
        if tag in _BREAKS:
            self._pieces.append(" ")
        elif tag in _NEVER_SHOWN:
            look = (_CODE, True, *look[2:])
        else:
            self._pieces.append(_JOINT)
        if attributes:
            if link := attributes.get("href") or attributes.get("src"):
                self._links.append(link)
            if look[2] and "class" in attributes:
                look = _styled(look, "font-size:medium")  # as the style sheet is likely to say
            if not _STYLING.isdisjoint(attributes):
                look = _styled(look, _as_style(attributes))
        if look[0] != outer[0]:
            self._sort_pieces()
        self._look = look
        self._tags.add(tag)

    def end(self, tag: str) -> None:
        if tag in _BREAKS:
            self._pieces.append(" ")
        if self._outer_looks:
            outer = self._outer_looks.pop()
            if outer[0] != self._look[0]:
                self._sort_pieces()
            self._look = outer

    def comment(self, _text: str) -> None:
        self._pieces.append(_JOINT)

    def _sort_pieces(self) -> None:
        fate = self._look[0]
        # A style sheet may set any background, so colours prove nothing once there is one.
        if fate == _SHOWN or (fate == _SAME_COLOUR and "style" in self._tags):
            self._visible += self._pieces
        else:
            for piece in self._pieces:
                if piece.isspace() or piece == _JOINT:
                    self._visible.append(piece)
                elif fate != _CODE:
                    self._hidden.append(piece)
        self._pieces.clear()

    close = _sort_pieces


# Making a parser costs as much as reading a small page, so each thread keeps one.
_this_thread = _local()


def read_page(html: str, enough_text: int) -> Page:
    """Reads `html`, which has no NUL, until about `enough_text` characters are visible."""
    reader: _Reader = vars(_this_thread).pop("reader", None) or _Reader()
    page = reader.read(html, enough_text)
    _this_thread.reader = reader  # not after an error, which may leave it mid-page
    return page
