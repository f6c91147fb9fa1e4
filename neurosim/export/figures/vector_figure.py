"""Figures of text, lines and circles, and their form as SVG. Lengths are in points."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal, NamedTuple

from neurosim.export.paper.page import BLACK, FONT_FAMILIES, GREY, WHITE
from neurosim.export.paper.text_fitting import fit_text, printable

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]


class FigureFrame(NamedTuple):
    """A rectangle within a figure, from its top left corner."""

    x: float
    y: float
    width: float
    height: float


class VectorFigure(ABC):
    """A surface to draw on, with y going down. Each subclass writes one file format."""

    def __init__(self, width: float, height: float) -> None:
        self.width = width
        self.height = height
        self._elements: list[str] = []

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 9,
        anchor: Anchor = "start",
        bold: bool = False,
        colour: str = BLACK,
        max_width: float = 0,
    ) -> None:
        """Write a text with its baseline at `y`, and make it fit `max_width` if that is given."""
        if not text:
            return
        if max_width:
            text, size = fit_text(text, size, max_width, bold)
        self._add_text(x, y, text, size, anchor, bold, colour)

    def box(self, frame: FigureFrame, fill: str) -> None:
        """Draw a filled rectangle with a thin grey outline."""
        x, y, width, height = frame
        corners = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
        self.lines([corners], 0.5, GREY, fill=fill)

    @abstractmethod
    def _add_text(
        self, x: float, y: float, text: str, size: float, anchor: Anchor, bold: bool, colour: str
    ) -> None: ...

    @abstractmethod
    def lines(
        self,
        strokes: Iterable[Sequence[Point]],
        width: float = 0.6,
        colour: str = BLACK,
        dashed: bool = False,
        fill: str | None = None,
    ) -> None:
        """Join the points of each stroke. With a fill, each stroke is a closed shape."""

    @abstractmethod
    def circle(
        self, x: float, y: float, radius: float, fill: str = WHITE, pen: float = 0.8
    ) -> None:
        """Draw a circle with a black outline that is `pen` thick."""


class SvgFigure(VectorFigure):
    """A figure for a web page or for a printed sheet."""

    def _add_text(
        self, x: float, y: float, text: str, size: float, anchor: Anchor, bold: bool, colour: str
    ) -> None:
        weight = ' font-weight="bold"' if bold else ""
        self._elements.append(
            f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size:.1f}" text-anchor="{anchor}" '
            f'fill="{colour}"{weight}>{escape(printable(text))}</text>'
        )

    def lines(
        self,
        strokes: Iterable[Sequence[Point]],
        width: float = 0.6,
        colour: str = BLACK,
        dashed: bool = False,
        fill: str | None = None,
    ) -> None:
        path = ""
        for stroke in strokes:
            path += "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in stroke) + ("Z" if fill else "")
        dashes = ' stroke-dasharray="4 2.5"' if dashed else ""
        if path:
            self._elements.append(
                f'<path d="{path}" fill="{fill or "none"}" stroke="{colour}" '
                f'stroke-width="{width:.2f}" stroke-linejoin="round"{dashes}/>'
            )

    def circle(
        self, x: float, y: float, radius: float, fill: str = WHITE, pen: float = 0.8
    ) -> None:
        self._elements.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{fill}" stroke="{BLACK}" '
            f'stroke-width="{pen}"/>'
        )

    def fill_rectangle(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        size = f'width="{width:.2f}" height="{height:.2f}"'
        self._elements.append(f'<rect x="{x:.2f}" y="{y:.2f}" {size} fill="{fill}"/>')

    def svg(self, description: str, scale: float = 1) -> str:
        """Return the <svg> element, with a description for a screen reader."""
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'width="{self.width * scale:.0f}" height="{self.height * scale:.0f}" '
            f'role="img" aria-label="{escape(description)}" font-family="{FONT_FAMILIES}">'
        )
        return "\n".join([opening, *self._elements, "</svg>"])
