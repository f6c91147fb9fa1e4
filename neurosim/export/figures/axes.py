"""A pair of axes for a printed plot, with the marks and the legend of its classes."""

import math
from collections.abc import Sequence

import numpy as np

from neurosim.export.figures.vector_figure import FigureFrame, Point, VectorFigure
from neurosim.export.paper.page import BLACK, GREY, LIGHT_GREY, WHITE
from neurosim.export.paper.text_fitting import text_width
from neurosim.lab.input_plane import crossing
from neurosim.language import show
from neurosim.language.numbers import round_step

# Each class has a mark with a number of corners (0 is round) and a fill. They differ without
# colour, and the first three have the shapes that they have on screen.
_MARKS = (
    (4, WHITE),
    (0, BLACK),
    (3, LIGHT_GREY),
    (4, BLACK),
    (0, WHITE),
    (3, BLACK),
    (3, WHITE),
    (5, LIGHT_GREY),
)


def ticks(low: float, high: float, most: int = 6, whole: bool = False) -> list[float]:
    """Return round numbers that cover a range in about `most` steps, which may be kept whole."""
    low = float(np.clip(low, -1e300, 1e300))
    high = float(np.clip(high, -1e300, 1e300))
    if not high - low > 1e-9 * abs(high):
        high = low + max(abs(low), 1)
    smallest_step = 1 if whole else 1e-300
    step = round_step(max((high - low) / most, smallest_step) * 0.999)
    first = math.floor(low / step + 1e-9)
    last = math.ceil(high / step - 1e-9)
    return [index * step for index in range(first, last + 1)]


class Axes:
    """A plot inside a frame, which leaves room for the numbers and the axes' names."""

    def __init__(
        self, figure: VectorFigure, frame: FigureFrame, x_ticks: list[float], y_ticks: list[float]
    ) -> None:
        self._figure = figure
        self.x_ticks = x_ticks
        self.y_ticks = y_ticks
        self.area = FigureFrame(frame.x + 28, frame.y + 14, frame.width - 34, frame.height - 38)

    def at(self, x: float, y: float) -> Point:
        """Return the place in the figure of a point of the plot."""
        x_span = self.x_ticks[-1] - self.x_ticks[0]
        y_span = self.y_ticks[-1] - self.y_ticks[0]
        return (
            self.area.x + self.area.width * (x - self.x_ticks[0]) / x_span,
            self.area.y + self.area.height * (self.y_ticks[-1] - y) / y_span,
        )

    def draw_grid(self, names: Sequence[str], squares: int = 1) -> None:
        """Draw the axes with their two names, and so many squares between ticks (0 for none)."""
        figure = self._figure
        left, top, width, height = self.area
        right = left + width
        bottom = top + height
        xs = np.linspace(left, right, squares * (len(self.x_ticks) - 1) + 1)
        ys = np.linspace(top, bottom, squares * (len(self.y_ticks) - 1) + 1)
        verticals = [[(x, top), (x, bottom)] for x in xs]
        horizontals = [[(left, y), (right, y)] for y in ys]
        figure.lines([*verticals, *horizontals], 0.3, LIGHT_GREY)
        figure.lines([[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]])

        zero_x, zero_y = self.at(0, 0)
        zero_lines = []
        if squares and left < zero_x < right:
            zero_lines.append([(zero_x, top), (zero_x, bottom)])
        if squares and top < zero_y < bottom:
            zero_lines.append([(left, zero_y), (right, zero_y)])
        figure.lines(zero_lines)

        for x in self.x_ticks:
            figure.text(self.at(x, 0)[0], bottom + 10, show(x), 7, "middle", colour=GREY)
        for y in self.y_ticks:
            baseline = self.at(0, y)[1] + 2.5
            figure.text(left - 3, baseline, show(y), 7, "end", colour=GREY, max_width=28)
        figure.text(right, bottom + 21, names[0], 8, "end", max_width=width)
        figure.text(left, top - 5, names[1], 8, max_width=width)

    def curve(self, xs: Sequence[float], ys: Sequence[float], dashed: bool = False) -> None:
        """Draw a line through the points whose y is finite."""
        points = [self.at(x, y) for x, y in zip(xs, ys, strict=True) if math.isfinite(y)]
        if len(points) > 1:
            self._figure.lines([points], 1.2, dashed=dashed)

    def boundary(self, a: float, b: float, c: float) -> None:
        """Draw the part of the line a·x + b·y + c = 0 that is in view."""
        x_range = self.x_ticks[0], self.x_ticks[-1]
        y_range = self.y_ticks[0], self.y_ticks[-1]
        self.curve(*crossing(np.array([a, b, c]), x_range, y_range).T.tolist())


def draw_mark(figure: VectorFigure, centre: Point, class_index: int, radius: float) -> None:
    """Draw the shape that stands for an example of one class."""
    corners, fill = _MARKS[class_index % len(_MARKS)]
    x, y = centre
    if not corners:
        figure.circle(x, y, radius, fill, pen=0.6)
        return
    angles = (math.pi * (2 * corner + 1) / corners for corner in range(corners))
    outline = [(x + 1.2 * radius * math.sin(a), y + 1.2 * radius * math.cos(a)) for a in angles]
    figure.lines([outline], fill=fill)


def draw_legend(
    figure: VectorFigure, x: float, y: float, names: Sequence[str], max_width: float
) -> None:
    """Draw each class's mark and name, in one line whose baseline starts at (x, y)."""
    names = names[: len(_MARKS)]
    for class_index, name in enumerate(names):
        width = min(text_width(name, 8), max_width / len(names) - 16)
        draw_mark(figure, (x + 3, y - 2.8), class_index, 2.8)
        figure.text(x + 9, y, name, 8, max_width=max(width, 8))
        x += width + 18
