"""An A4 page that is drawn on in points, and comes out as SVG."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from typing import Literal

from neurosim import RESOURCES

WIDTH, HEIGHT, MARGIN = 595, 842, 38
INK, GREY, FAINT, PALE, WHITE = "#000000", "#555555", "#b4b4b4", "#eeeeee", "#ffffff"
FONTS = "Neurosim Sans, Inter, Segoe UI, Helvetica, Arial, sans-serif"

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


@lru_cache(maxsize=4096)
def measure(text: str, size: float) -> float:
    """A letter that the bundled font lacks is taken to be as wide as it is tall."""
    return size * sum(_ems().get(letter, 1) for letter in text)


@cache
def _ems() -> dict[str, float]:
    """The bundled font's own widths, since a page is made without Qt. A test holds them to it."""
    with open(os.path.join(RESOURCES, "fonts", "widths.json"), encoding="utf-8") as file:
        return {c: int(width) / 1000 for width, letters in json.load(file).items() for c in letters}


def wrapped(text: str, size: float, width: float) -> Iterator[str]:
    line = ""
    for word in text.split(" "):
        if line and measure(f"{line} {word}", size) > width:
            yield line
            line = ""
        line = f"{line} {word}" if line else word
    yield line


class SvgPage:
    def __init__(self, landscape: bool = False, size: Point = (WIDTH, HEIGHT)) -> None:
        self.width, self.height = size[::-1] if landscape else size
        self.right, self.bottom = self.width - MARGIN, self.height - MARGIN
        self._parts: list[str] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 9,
        anchor: Anchor = "start",
        bold: bool = False,
        colour: str = INK,
        room: float = 0,
    ) -> None:
        """`y` is the baseline. A text wider than its `room` shrinks a little, and is then cut."""
        if not text:
            return
        if room and (wide := measure(text := text[:400], size) * (1.05 if bold else 1)) > room:
            size *= max(room / wide, 0.75)
            while len(text) > 2 and measure(text, size) > room + 0.01:
                text = text[:-2] + "…"
        self._write(x, y, text, size, anchor, bold, colour)

    def _write(
        self, x: float, y: float, text: str, size: float, anchor: Anchor, bold: bool, colour: str
    ) -> None:
        weight = ' font-weight="bold"' if bold else ""
        self._parts.append(
            f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size:.1f}" text-anchor="{anchor}" '
            f'fill="{colour}"{weight}>{escape(printable(text))}</text>'
        )

    def paragraph(self, x: float, y: float, text: str, width: float, size: float = 9) -> float:
        """Below `y`. Returns where it ends."""
        for line in wrapped(text, size, width):
            y += 1.4 * size
            self.text(x, y, line, size, room=width)
        return y

    def lines(
        self,
        strokes: Iterable[Sequence[Point]],
        width: float = 0.6,
        colour: str = INK,
        dashed: bool = False,
        fill: str = "none",
    ) -> None:
        ending = "" if fill == "none" else "Z"
        path = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in s) + ending for s in strokes)
        dashes = ' stroke-dasharray="4 2.5"' if dashed else ""
        if path:
            self._parts.append(
                f'<path d="{path}" fill="{fill}" stroke="{colour}" stroke-width="{width:.2f}" '
                f'stroke-linejoin="round"{dashes}/>'
            )

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        size = f'width="{width:.2f}" height="{height:.2f}"'
        self._parts.append(f'<rect x="{x:.2f}" y="{y:.2f}" {size} fill="{fill}"/>')

    def circle(
        self, x: float, y: float, radius: float, fill: str = WHITE, pen: float = 0.8
    ) -> None:
        self._parts.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{fill}" stroke="{INK}" '
            f'stroke-width="{pen}"/>'
        )

    def svg(self, scale: float = 0, name: str = "") -> str:
        """With a scale it is a figure of its own size, and has a name; else it fills its room."""
        size = f'width="{self.width * scale:.0f}" height="{self.height * scale:.0f}"'
        own = f'{size} role="img" aria-label="{escape(name)}" ' if scale else ""
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            + own
            + f'font-family="{FONTS}">\n'
            + "\n".join(self._parts)
            + "\n</svg>"
        )
