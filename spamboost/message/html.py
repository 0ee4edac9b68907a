"""HTML as its reader sees it, from lxml's parser events."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from lxml import etree

_FEED_SIZE = 8192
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
    r"(?:^|;)\s*(display|visibility|opacity|font-size|color|background[\w-]*)\s*:\s*([^;!]*)"
)
_ZERO = re.compile(r"(?:0*\.?0+[a-z%]*|1p[xt])$")
_WHITE = ("white", "#fff", "#ffffff", "ffffff", "rgb(255,255,255)")


class _Look(NamedTuple):
    """What an element hands down to its children."""

    code: bool = False
    removed: bool = False
    tiny: bool = False
    colour: str = "black"
    background: str = "white"


@lru_cache(maxsize=512)
def _styled(look: _Look, style: str) -> _Look:
    code, removed, tiny, colour, background = look
    for name, value in _DECLARATION.findall(style.lower()):
        value = value.replace(" ", "").strip()
        if name == "font-size":
            tiny = bool(_ZERO.match(value))  # a child may set a size of its own
        elif name == "color":
            colour = "white" if value in _WHITE else value
        elif name.startswith("background"):
            background = "white" if value in _WHITE else value
        elif value in ("none", "hidden") or _ZERO.match(value):
            removed = True
    return _Look(code, removed, tiny, colour, background)


class Page:
    """The visible text, hidden text, links and traits of one HTML part."""

    def __init__(self, html: str, enough_text: int) -> None:
        self.visible: list[str] = []
        self.hidden: list[str] = []
        self.links: list[str] = []
        self.traits: set[str] = set()
        self._tags: set[str] = set()
        self._looks = [_Look()]
        self._length = 0
        self._markup_since_text = False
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
            look = _Look(code=True)
        self._markup_since_text = True
        if attributes:
            link = attributes.get("href") or attributes.get("src")
            if link:
                self.links.append(link)
            style = attributes.get("style", "")[:1000]
            if "color" in attributes:
                style = f"color:{attributes['color'][:30]};{style}"
            if background := attributes.get("background") or attributes.get("bgcolor"):
                style = f"background:{background[:30]};{style}"
            if "hidden" in attributes:
                style = "display:none"
            if style:
                look = _styled(look, style)
        self._looks.append(look)

    def end(self, tag: str) -> None:
        if tag in _BREAKS:
            self.visible.append(" ")
        if len(self._looks) > 1:
            self._looks.pop()

    def comment(self, _text: str) -> None:
        self._markup_since_text = True

    def data(self, text: str) -> None:
        code, removed, tiny, colour, background = self._looks[-1]
        if code:
            return
        if text.isspace():
            self.visible.append(" ")
        # A style sheet may set any background, so colours prove nothing once there is one.
        elif removed or tiny or (colour == background and "style" not in self._tags):
            self.hidden.append(text)
        else:
            if self._markup_since_text and self._splits_a_word(text):
                self.traits.add("trick:split-word")
            self.visible.append(text)
            self._length += len(text.strip())
            self._markup_since_text = False

    def close(self) -> None:
        known = self._tags & (_INLINE | _BREAKS | _NEVER_SHOWN | {"meta", "link", "iframe", "base"})
        self.traits.update(f"html:{tag}" for tag in known)

    def _splits_a_word(self, text: str) -> bool:
        joint = self.visible[-1][-1:] + text[:1] if self.visible else ""
        return joint.isascii() and joint.isalpha()
