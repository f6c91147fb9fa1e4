"""Pictures for a printed page: a network, and a pair of axes with marks on them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import LayerSpec
from neurosim.export.figures.vector_figure import FigureFrame, Point, VectorFigure
from neurosim.export.paper.page import BLACK, GREY, LIGHT_GREY, PALE_GREY, WHITE
from neurosim.export.paper.text_fitting import text_width
from neurosim.lab.input_plane import crossing
from neurosim.language import show, show_count, subscript, tr
from neurosim.language.numbers import round_step
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.vocabulary import activation_names

# A larger layer shows this many of its units; a layer with more weights shows no numbers.
_MOST_UNITS, _MOST_LABELS = 8, 4
# Each class's mark: its number of corners (0 is round), and its fill. They differ without colour,
# and the first three have the shapes that they have on screen.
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


def draw_network(
    figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter, weights: Array
) -> None:
    """Negative weights are dashed. A small network has each weight and bias written on it."""
    sizes, depth = formatter.architecture.sizes, formatter.architecture.depth
    matrices = formatter.architecture.matrices(floats(weights))
    longest = max(text_width(name, 8) for name in formatter.compiled.encoder.names[:_MOST_UNITS])
    # Inputs whose names do not fit in a circle are dots, with the names beside them.
    indent = min(longest + 8, 0.27 * frame.width) if longest > 15 else 0
    left = max(indent, 30)
    tall, gap = frame.height - 22, (frame.width - left - 34) / depth
    radius = min(13, 0.36 * tall / min(max(sizes), _MOST_UNITS), gap / 3)
    spots = [
        [(frame.x + left + gap * k, frame.y + tall * (unit + 0.5) / shown) for unit in range(shown)]
        for k, shown in enumerate(min(size, _MOST_UNITS) for size in sizes)
    ]
    wires = [
        list(_wires(spec, layer, spots, radius))
        for layer, spec in enumerate(formatter.architecture.specs)
    ]
    for each, matrix in zip(wires, matrices, strict=True):
        largest = abs(matrix[:-1]).max(initial=0) or 1
        for row, unit, points in each:
            weight = matrix.item(row, unit) if matrix.size else 0.5
            figure.lines([points], 0.35 + 1.1 * abs(weight) / largest, GREY, weight < 0)
    for layer, (each, matrix) in enumerate(zip(wires, matrices, strict=True)):
        if matrix.size and len(each) <= _MOST_LABELS and sizes[layer + 1] <= 3 and gap > 55:
            _write_weights(figure, formatter, matrix, each, radius)
    for layer, units in enumerate(spots, -1):
        for unit, (x, y) in enumerate(units):
            name = formatter.unit_name(layer, unit)
            if layer < 0 and indent:
                figure.circle(x, y, 2.5, BLACK)
                figure.text(x - 6, y + 2.7, name, 8, "end", max_width=left - 6)
            else:
                figure.circle(x, y, radius, PALE_GREY if layer < 0 else WHITE)
                size = min(9.5, 1.1 * radius)
                figure.text(x, y + 0.34 * size, name, size, "middle", max_width=1.9 * radius)
        caption = activation_names(formatter.architecture, layer) if layer >= 0 else tr("input")
        if sizes[layer + 1] > _MOST_UNITS:
            caption = f"{show_count(sizes[layer + 1])} × {caption}"
            figure.text(units[0][0], frame.y + tall + 5, "…", 10, "middle", bold=True)
        low = frame.y + frame.height - 4
        figure.text(units[0][0], low, caption, 8, "middle", colour=GREY, max_width=min(gap - 4, 66))


class _Wire(NamedTuple):
    row: int
    unit: int
    points: list[Point]


def _wires(spec: LayerSpec, layer: int, spots: list[list[Point]], radius: float) -> Iterator[_Wire]:
    """Yield the lines into a layer. One that skips layers goes round them, by the nearer side."""
    for source, rows in spec.spans():
        starts, skipped = spots[source + 1], spots[source + 2 : layer + 1]
        heights = [y for column in skipped for _, y in column]
        for k, start in enumerate(starts):
            way, clear = [start], radius + 3 + 1.5 * abs(k + 0.5 - len(starts) / 2)
            if skipped:
                over, under = (
                    min(start[1], min(heights) - clear),
                    max(start[1], max(heights) + clear + 10),
                )
                lane = over if 2 * k < len(starts) else under
                way += [(skipped[0][0][0] - radius, lane), (skipped[-1][0][0], lane)]
            ends = spots[layer + 1]
            for row, unit in spec.connections_from(k, rows, range(len(ends))):
                yield _Wire(row, unit, [*way, ends[unit]])


def _write_weights(
    figure: VectorFigure,
    formatter: NotationFormatter,
    matrix: Array,
    wires: list[_Wire],
    radius: float,
) -> None:
    def label(x: float, y: float, text: str) -> None:
        # In a box, or the line beside it would read as a minus.
        left, right = x - text_width(text, 8) / 2 - 2.5, x + text_width(text, 8) / 2 + 2.5
        corners = [(left, y - 5.5), (right, y - 5.5), (right, y + 5.5), (left, y + 5.5)]
        figure.lines([corners], 0.4, GREY, fill=WHITE)
        figure.text(x, y + 2.9, text, 8, "middle")

    ends = {unit: points[-1] for _, unit, points in wires}
    along = 0.5 if len(ends) in (1, len(wires)) else 0.36
    for k, j, (*_, (left, top), (x, y)) in wires:
        named = f"{formatter.weight}{subscript(k + 1)} = " if formatter.compiled.is_neuron else ""
        label(
            left + along * (x - left), top + along * (y - top), named + formatter.show(matrix[k, j])
        )
    for j, (x, y) in ends.items():
        label(
            x,
            y + radius + 6.5,
            f"{formatter.bias} = {formatter.show(formatter.bias_input * matrix[-1, j])}",
        )


def ticks(low: float, high: float, most: int = 6, whole: bool = False) -> list[float]:
    """Round numbers that cover a range."""
    low, high = float(np.clip(low, -1e300, 1e300)), float(np.clip(high, -1e300, 1e300))
    if not high - low > 1e-9 * abs(high):
        high = low + max(abs(low), 1)
    rough = max((high - low) / most, whole, 1e-300)
    step = round_step(rough * 0.999)
    return [
        k * step for k in range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    ]


class Axes:
    """A plot inside a frame, which leaves room for the numbers and the axes' names."""

    def __init__(
        self, figure: VectorFigure, frame: FigureFrame, across: list[float], up: list[float]
    ) -> None:
        self.figure, self.across, self.up = figure, across, up
        self.area = FigureFrame(frame.x + 28, frame.y + 14, frame.width - 34, frame.height - 38)

    def at(self, x: float, y: float) -> Point:
        area, across, up = self.area, self.across, self.up
        return (
            area.x + area.width * (x - across[0]) / (across[-1] - across[0]),
            area.y + area.height * (up[-1] - y) / (up[-1] - up[0]),
        )

    def rule(self, names: Sequence[str], squares: int = 1) -> None:
        """`squares` of the grid lie between two numbers; 0 for no grid."""
        figure, (left, top, width, height) = self.figure, self.area
        right, low = left + width, top + height
        xs = np.linspace(left, right, squares * (len(self.across) - 1) + 1)
        ys = np.linspace(top, low, squares * (len(self.up) - 1) + 1)
        grid = [*([(x, top), (x, low)] for x in xs), *([(left, y), (right, y)] for y in ys)]
        figure.lines(grid, 0.3, LIGHT_GREY)
        figure.lines([[(left, top), (right, top), (right, low), (left, low), (left, top)]], 0.6)
        x0, y0 = self.at(0, 0)
        zeros = [[(x0, top), (x0, low)]] if left < x0 < right else []
        figure.lines(
            (zeros + ([[(left, y0), (right, y0)]] if top < y0 < low else [])) * bool(squares), 0.6
        )
        for x in self.across:
            figure.text(self.at(x, 0)[0], low + 10, show(x), 7, "middle", colour=GREY)
        for y in self.up:
            figure.text(
                left - 3, self.at(0, y)[1] + 2.5, show(y), 7, "end", colour=GREY, max_width=28
            )
        figure.text(right, low + 21, names[0], 8, "end", max_width=width)
        figure.text(left, top - 5, names[1], 8, max_width=width)

    def curve(self, xs: Sequence[float], ys: Sequence[float], dashed: bool = False) -> None:
        points = [self.at(x, y) for x, y in zip(xs, ys, strict=True) if math.isfinite(y)]
        self.figure.lines([points] if len(points) > 1 else [], 1.2, dashed=dashed)

    def boundary(self, a: float, b: float, c: float) -> None:
        """The part of the line a·x + b·y + c = 0 that is in view."""
        ends = (self.across[0], self.across[-1]), (self.up[0], self.up[-1])
        self.curve(*crossing(np.array([a, b, c]), *ends).T.tolist())


def draw_mark(figure: VectorFigure, spot: Point, kind: int, radius: float) -> None:
    corners, fill = _MARKS[kind % len(_MARKS)]
    if not corners:
        figure.circle(*spot, radius, fill, 0.6)
        return
    angles = (math.pi * (2 * k + 1) / corners for k in range(corners))
    outline = [
        (spot[0] + 1.2 * radius * math.sin(a), spot[1] + 1.2 * radius * math.cos(a)) for a in angles
    ]
    figure.lines([outline], 0.6, fill=fill)


def draw_legend(
    figure: VectorFigure, x: float, y: float, names: Sequence[str], room: float
) -> None:
    names = names[: len(_MARKS)]
    for kind, name in enumerate(names):
        wide = min(text_width(name, 8), room / len(names) - 16)
        draw_mark(figure, (x + 3, y - 2.8), kind, 2.8)
        figure.text(x + 9, y, name, 8, max_width=max(wide, 8))
        x += wide + 18
