"""HTML as its reader sees it, from lxml's parser events."""

import re
from collections.abc import Mapping
from functools import lru_cache

from lxml import etree

_BLANKS = " \t\r\n\xa0\xad\u034f\u2007\u200b\u200c\u200d\u2060\ufeff"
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


class Page:
    """The visible text, hidden text, links and traits of one HTML part."""

    __slots__ = ("_length", "_looks", "_tags", "_word_broken", "hidden", "links", "traits", "visible")

    def __init__(self, html: str, enough_text: int) -> None:
        self.visible = [" "]
        self.hidden: list[str] = []
        self.links: list[str] = []
        self.traits: set[str] = set()
        self._tags: set[str] = set()
        self._looks = [_PLAIN]
        self._length = 0
        self._word_broken = False
        parser = etree.HTMLParser(target=self, no_network=True)  # type: ignore[arg-type]
        for start in range(0, len(html) or 1, _FEED_SIZE):
            parser.feed(html[start : start + _FEED_SIZE])
            if self._length > enough_text:
                break
        parser.close()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._tags.add(tag)
        look = self._looks[-1]
        if tag in _BREAKS:
            self.visible.append(" ")
        elif tag in _NEVER_SHOWN:
            look = (_CODE, True, *look[2:])
        else:
            self._word_broken = True
        if attributes:
            if link := attributes.get("href") or attributes.get("src"):
                self.links.append(link)
            if look[2] and "class" in attributes:
                look = _styled(look, "font-size:medium")  # as the style sheet is likely to say
            if not _STYLING.isdisjoint(attributes):
                look = _styled(look, _as_style(attributes))
        self._looks.append(look)

    def end(self, tag: str) -> None:
        if tag in _BREAKS:
            self.visible.append(" ")
        if len(self._looks) > 1:
            self._looks.pop()

    def comment(self, _text: str) -> None:
        self._word_broken = True

    def data(self, text: str) -> None:
        if text.isspace():
            self.visible.append(" ")
            return
        fate = self._looks[-1][0]
        # A style sheet may set any background, so colours prove nothing once there is one.
        if fate == _SHOWN or (fate == _SAME_COLOUR and "style" in self._tags):
            if self._word_broken:
                self._word_broken = False
                if (joint := self.visible[-1][-1:] + text[:1]).isalpha() and joint.isascii():
                    self.traits.add("trick:split-word")
            self.visible.append(text)
            self._length += len(text.strip(_BLANKS))
        elif fate != _CODE:
            self.hidden.append(text)

    def close(self) -> None:
        self.traits.update([f"html:{tag}" for tag in self._tags & _KNOWN_TAGS])
