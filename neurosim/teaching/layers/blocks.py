"""The vectors and matrices of numbers in which a layer's equation is shown."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.sliding_window import Pair
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView

# A larger vector or matrix shows only its first rows and columns.
MOST_SHOWN = 5
# A map that is small enough for a pencil is shown whole, with its padding.
MOST_SHOWN_OF_A_MAP = 8
# What stands between two things on a line that are not part of one formula.
GAP = "&nbsp;&nbsp;&nbsp;"

# A matrix, row by row. A cell is one of the engine's numbers, a fixed one such as a mask's, or
# None for the "…" that stands for what is left out.
MatrixCells = Sequence[Sequence[Quantity | float | None]]


class Equation(NamedTuple):
    """A layer's sums in symbols, and the same as blocks of numbers with signs between them.

    Its texts are HTML, except for the note.
    """

    symbols: str
    lines: list[list[MatrixCells | str]]
    # What the letters in the symbols stand for, such as "A = softmax(Q · Kᵀ)".
    definitions: Sequence[str] = ()
    # A sentence about whatever else the numbers depend on.
    note: str = ""
    # The lines give the letters' values one by one, instead of repeating the formula with them.
    is_by_name: bool = False


def named_line(*blocks: tuple[str, MatrixCells]) -> list[MatrixCells | str]:
    """Return a line that gives each block's name and value, with room between them."""
    line: list[MatrixCells | str] = []
    for name, block in blocks:
        line += [f"{GAP if line else ''}{name} =", block]
    return line


def shown_indices(count: int, most: int = MOST_SHOWN) -> list[int | None]:
    """Return all the indices below a count, or the first few and a None if there are too many."""
    return list(range(count)) if count <= most else [*range(MOST_SHOWN - 1), None]


def vector(q: Quantity, kind: Kind, units: Sequence[int | None]) -> MatrixCells:
    """Return one kind of number, for these units of the layer and example of `q`, as a row."""
    return [[None if unit is None else q._replace(kind=kind, unit=unit) for unit in units]]


def grid(height: int, width: int, cell: Callable[[int, int], Quantity | float]) -> MatrixCells:
    """Return a map or a filter, from a function of a cell's row and column."""
    rows = shown_indices(height, MOST_SHOWN_OF_A_MAP)
    columns = shown_indices(width, MOST_SHOWN_OF_A_MAP)
    return [[None if y is None or x is None else cell(y, x) for x in columns] for y in rows]


def by_unit(
    trace_view: TraceView, spec: LayerSpec, example: int, cell: Callable[[int], Quantity | float]
) -> MatrixCells:
    """Return a number for each of a layer's units: by position, as its first map, or as a row."""
    if spec.outputs_sequence:
        return by_position(trace_view, spec.output_shape, example, cell)
    if spec.outputs_maps:
        _, height, width = spec.output_shape
        return grid(height, width, lambda y, x: cell(y * width + x))
    return [[None if unit is None else cell(unit) for unit in shown_indices(spec.units)]]


def by_position(
    trace_view: TraceView,
    shape: tuple[int, ...],
    example: int,
    cell: Callable[[int], Quantity | float],
) -> MatrixCells:
    """Return a sequence with a row for each real position, from a function of a unit's number."""
    width, length = shape
    columns = shown_indices(width)
    return [
        [None if t is None or j is None else cell(j * length + t) for j in columns]
        for t in shown_indices(trace_view.trace.lengths[example])
    ]


def weights_at(
    q: Quantity, rows: Sequence[int | None], columns: Sequence[int | None]
) -> MatrixCells:
    """Return exactly these rows and columns of the weights of the layer of `q`."""
    return [
        [None] * len(columns)
        if row is None
        else vector(q._replace(source=row), "weight", columns)[0]
        for row in rows
    ]


def weights(
    trace_view: TraceView, layer: int, example: int, rows: range, columns: range | None = None
) -> MatrixCells:
    """Return as much as fits of these rows of a layer's weights, and of these or all columns."""

    def shown(indices: range) -> list[int | None]:
        return [None if i is None else indices[i] for i in shown_indices(len(indices))]

    q = Quantity("weight", layer, example=example)
    return weights_at(q, shown(rows), shown(columns or range(trace_view.spec(layer).columns)))


def outputs_of_units(
    trace_view: TraceView, units: Sequence[UnitAddress], example: int
) -> MatrixCells:
    """Return what these units pass on to later layers, as a row."""
    indices = shown_indices(len(units))
    return [[None if i is None else trace_view.passed_on(units[i], example) for i in indices]]


def outputs(trace_view: TraceView, layer: int, example: int) -> MatrixCells:
    """Return what a layer, or the inputs, pass on: as a row, or as a row for each position."""
    shape = trace_view.formatter.architecture.output_shape(layer)

    def cell(unit: int) -> Quantity:
        return trace_view.passed_on(UnitAddress(layer, unit), example)

    if len(shape) == 2:
        return by_position(trace_view, shape, example, cell)
    return [[None if unit is None else cell(unit) for unit in shown_indices(math.prod(shape))]]


def output_map(
    trace_view: TraceView, layer: int, example: int, channel: int = 0, padding: Pair = (0, 0)
) -> MatrixCells:
    """Return what a layer passes on in one of its maps, with any zeros of padding around it."""
    _, height, width = trace_view.formatter.architecture.output_shape(layer)

    def cell(row: int, column: int) -> Quantity | float:
        y = row - padding[0]
        x = column - padding[1]
        if not (0 <= y < height and 0 <= x < width):
            return 0.0
        return trace_view.passed_on(UnitAddress(layer, (channel * height + y) * width + x), example)

    return grid(height + 2 * padding[0], width + 2 * padding[1], cell)


def inner_values(trace_view: TraceView, layer: int, example: int, inner: InnerValue) -> MatrixCells:
    """Return an inner value of a layer that gives a sequence, with a row for each position."""
    width, length = trace_view.spec(layer).output_shape

    def cell(unit: int) -> Quantity:
        return trace_view.inner(Quantity("sum", layer, unit, example=example), inner)

    return by_position(trace_view, (1 if inner.is_shared else width, length), example, cell)
