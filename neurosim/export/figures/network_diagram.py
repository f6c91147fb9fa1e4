"""A network on paper, with a circle for each unit and a line for each weight."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.export.figures.layer_shapes import draw_layer_shapes
from neurosim.export.figures.vector_figure import FigureFrame, Point, VectorFigure
from neurosim.export.paper.page import BLACK, GREY, PALE_GREY, TEXT_WIDTH, WHITE
from neurosim.export.paper.text_fitting import text_width
from neurosim.language import show_count, subscript, tr
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.vocabulary import activation_names

AnyFigure = TypeVar("AnyFigure", bound=VectorFigure)

# A larger layer shows only this many of its units.
_MOST_UNITS = 8
# A layer with more weights than this has none of them written on it.
_MOST_LABELS = 4


def network_figure(
    formatter: NotationFormatter, weights: Array, figure_class: type[AnyFigure]
) -> AnyFigure:
    """Return a figure of any network. One that reads pictures or sequences is drawn as shapes."""
    architecture = formatter.architecture
    if architecture.has_maps_or_sequence:
        figure = figure_class(min(75 * architecture.depth + 75, TEXT_WIDTH), 135)
        draw_layer_shapes(figure, FigureFrame(0, 0, figure.width, figure.height), formatter)
    else:
        rows = min(max(*architecture.sizes, 2), 4)
        figure = figure_class(min(90 * architecture.depth + 90, TEXT_WIDTH), 40 * rows + 34)
        draw_network(figure, FigureFrame(0, 2, figure.width, figure.height - 4), formatter, weights)
    return figure


def draw_network(
    figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter, weights: Array
) -> None:
    """Draw a network's units and weights. A small one has each weight and bias written on it."""
    _UnitDiagram(figure, frame, formatter).draw(weights)


class _Wire(NamedTuple):
    """The line for the weight in one row of a layer's matrix and in one unit's column."""

    # The row is −1 if the wire has no weight.
    row: int
    unit: int
    points: list[Point]


class _UnitDiagram:
    """Places a network's units in columns, with the inputs in the first, and draws them."""

    def __init__(
        self, figure: VectorFigure, frame: FigureFrame, formatter: NotationFormatter
    ) -> None:
        self._figure = figure
        self._frame = frame
        self._formatter = formatter
        self._sizes = formatter.architecture.sizes
        longest_name = max(
            text_width(name, 8) for name in formatter.compiled.encoder.names[:_MOST_UNITS]
        )
        # Inputs whose names do not fit in a circle are dots, with the names beside them.
        self._inputs_are_dots = longest_name > 15
        self._indent: float = 30
        if self._inputs_are_dots:
            self._indent = max(min(longest_name + 8, 0.27 * frame.width), 30)
        self._column_height = frame.height - 22
        self._column_gap = (frame.width - self._indent - 34) / formatter.architecture.depth
        counts = [min(size, _MOST_UNITS) for size in self._sizes]
        self._radius = min(13, 0.36 * self._column_height / max(counts), self._column_gap / 3)
        # The centres of a layer's units are at index `layer + 1`.
        self._centres: list[list[Point]] = []
        for column, count in enumerate(counts):
            x = frame.x + self._indent + self._column_gap * column
            ys = [frame.y + self._column_height * (unit + 0.5) / count for unit in range(count)]
            self._centres.append([(x, y) for y in ys])

    def draw(self, weights: Array) -> None:
        architecture = self._formatter.architecture
        matrices = architecture.matrices(floats(weights))
        wires = [list(self._wires(spec, layer)) for layer, spec in enumerate(architecture.specs)]
        for layer, matrix in enumerate(matrices):
            self._draw_wires(wires[layer], matrix)
        for layer, matrix in enumerate(matrices):
            is_small = len(wires[layer]) <= _MOST_LABELS and self._sizes[layer + 1] <= 3
            has_weights = all(wire.row >= 0 for wire in wires[layer])
            if has_weights and is_small and self._column_gap > 55:
                self._write_weights(wires[layer], matrix)
        for layer in range(INPUTS, architecture.depth):
            self._draw_units(layer)
            self._write_caption(layer)

    def _wires(self, spec: LayerSpec, layer: int) -> Iterator[_Wire]:
        ends = self._centres[layer + 1]
        for source, span in spec.spans():
            for source_unit in range(len(self._centres[source + 1])):
                route = self._route(source, source_unit, layer)
                for row, unit in spec.connections_from(source_unit, span, range(len(ends))):
                    yield _Wire(row, unit, [*route, ends[unit]])

    def _route(self, source: int, unit: int, layer: int) -> list[Point]:
        """Return a wire's points before its end. It passes skipped layers on the nearer side."""
        starts = self._centres[source + 1]
        start = starts[unit]
        skipped = self._centres[source + 2 : layer + 1]
        if not skipped:
            return [start]
        heights = [y for column in skipped for _, y in column]
        clearance = self._radius + 3 + 1.5 * abs(unit + 0.5 - len(starts) / 2)
        if 2 * unit < len(starts):
            lane = min(start[1], min(heights) - clearance)
        else:
            lane = max(start[1], max(heights) + clearance + 10)
        first_x, _ = skipped[0][0]
        last_x, _ = skipped[-1][0]
        return [start, (first_x - self._radius, lane), (last_x, lane)]

    def _draw_wires(self, wires: list[_Wire], matrix: Array) -> None:
        """Draw larger weights thicker, and negative ones dashed."""
        largest = abs(matrix[:-1]).max(initial=0) or 1
        for row, unit, points in wires:
            weight = matrix.item(row, unit) if row >= 0 else 0.5
            thickness = 0.35 + 1.1 * abs(weight) / largest
            self._figure.lines([points], thickness, GREY, dashed=weight < 0)

    def _write_weights(self, wires: list[_Wire], matrix: Array) -> None:
        formatter = self._formatter
        ends = {wire.unit: wire.points[-1] for wire in wires}
        # Wires that cross do so in the middle, so their labels stand earlier.
        along = 0.5 if len(ends) in (1, len(wires)) else 0.36
        for row, unit, points in wires:
            (from_x, from_y), (to_x, to_y) = points[-2:]
            text = formatter.show(matrix[row, unit])
            if formatter.compiled.is_single_neuron:
                text = f"{formatter.weight}{subscript(row + 1)} = {text}"
            self._label(from_x + along * (to_x - from_x), from_y + along * (to_y - from_y), text)
        for unit, (x, y) in ends.items():
            bias = formatter.show(formatter.bias_input * matrix[-1, unit])
            self._label(x, y + self._radius + 6.5, f"{formatter.bias} = {bias}")

    def _label(self, x: float, y: float, text: str) -> None:
        """Write a number in a box, since the line beside it would otherwise read as a minus."""
        left = x - text_width(text, 8) / 2 - 2.5
        right = x + text_width(text, 8) / 2 + 2.5
        corners = [(left, y - 5.5), (right, y - 5.5), (right, y + 5.5), (left, y + 5.5)]
        self._figure.lines([corners], 0.4, GREY, fill=WHITE)
        self._figure.text(x, y + 2.9, text, 8, "middle")

    def _draw_units(self, layer: int) -> None:
        figure = self._figure
        for unit, (x, y) in enumerate(self._centres[layer + 1]):
            name = self._formatter.unit_name(layer, unit)
            if layer == INPUTS and self._inputs_are_dots:
                figure.circle(x, y, 2.5, BLACK)
                figure.text(x - 6, y + 2.7, name, 8, "end", max_width=self._indent - 6)
            else:
                figure.circle(x, y, self._radius, PALE_GREY if layer == INPUTS else WHITE)
                size = min(9.5, 1.1 * self._radius)
                figure.text(x, y + 0.34 * size, name, size, "middle", max_width=1.9 * self._radius)

    def _write_caption(self, layer: int) -> None:
        x, _ = self._centres[layer + 1][0]
        if layer == INPUTS:
            caption = tr("input")
        else:
            caption = activation_names(self._formatter.architecture, layer)
        if self._sizes[layer + 1] > _MOST_UNITS:
            caption = f"{show_count(self._sizes[layer + 1])} × {caption}"
            under_units = self._frame.y + self._column_height + 5
            self._figure.text(x, under_units, "…", 10, "middle", bold=True)
        baseline = self._frame.y + self._frame.height - 4
        max_width = min(self._column_gap - 4, 66)
        self._figure.text(x, baseline, caption, 8, "middle", colour=GREY, max_width=max_width)
