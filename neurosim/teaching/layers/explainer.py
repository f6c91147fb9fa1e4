"""What must be told of a kind of layer, and the rows and matrices in which it is shown."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.sliding_window import Pair
from neurosim.language import tr
from neurosim.teaching.notation.formulas import Term, operand, total
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView

# A larger vector or matrix shows its first rows and columns. None stands for the rest.
MOST_SHOWN = 5
# A map for a pencil is shown whole, with its padding.
MOST_SHOWN_OF_A_MAP = 8
# A cell is one of the engine's numbers, or a fixed one such as a mask's.
Block = Sequence[Sequence[Quantity | float | None]]
# What stands between two things on a line that are no part of one formula.
GAP = "&nbsp;&nbsp;&nbsp;"


# In PyTorch: the variable that has each example's positions, without padding.
LENGTHS = "lengths"


class Told(NamedTuple):
    sentence: str
    formula: Term


class WeightUse(NamedTuple):
    """One use of a weight: the δ of the unit it went into, and the value it multiplied."""

    delta: Quantity
    # A bias multiplies nothing, nor does a weight that is only looked up.
    value: Quantity | None = None


class Equation(NamedTuple):
    """A layer's sums in symbols, and the same as blocks of numbers with signs between them.

    Its texts are HTML, but for the note.
    """

    symbols: str
    lines: list[list[Block | str]]
    # What the symbols' own letters stand for, such as "A = softmax(Q · Kᵀ)".
    definitions: Sequence[str] = ()
    # A sentence about whatever else the numbers depend on.
    note: str = ""
    # The lines give the letters' values one by one, instead of repeating the formula with them.
    is_by_name: bool = False


def named(*blocks: tuple[str, Block]) -> list[Block | str]:
    """Return a line that gives each block's name and value, with room between them."""
    line: list[Block | str] = []
    for name, block in blocks:
        line += [f"{GAP if line else ''}{name} =", block]
    return line


class LayerExplainer:
    # For `tr`: what it is called, what a layer's menu calls adding one, and what a weight's
    # gradient or the error is multiplied by on the way down through it.
    name: ClassVar[str]
    offer: ClassVar[str] = ""
    factor: ClassVar[str]
    # For `tr`, by symbol: the word for each of the plan's inner values.
    words: ClassVar[Mapping[str, str]] = {}
    # The layer's mathematics in plain NumPy. A script holds a copy, which `python` calls.
    numpy_function: Callable[..., Array]

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        raise NotImplementedError

    def inner(self, trace_view: TraceView, q: Quantity) -> Told:
        raise NotImplementedError

    def carried(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity | None:
        """The value that a row of weights multiplies in a unit's sum; none if that is always 0."""
        spec = trace_view.formatter.architecture.specs[q.layer]
        for layer, span in spec.spans():
            if row in span:
                place = UnitAddress(
                    layer, (row - span.start) * spec.positions + spec.position_of(q.unit)
                )
                return trace_view.passed_on(place, q.example)
        return None

    def delta(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        """The δ of the sum that a column of weights makes at this unit's position."""
        spec = trace_view.formatter.architecture.specs[q.layer]
        unit = spec.uses(column)[spec.position_of(q.unit)]
        return q._replace(kind="delta", unit=unit, source=0)

    def weighted(self, trace_view: TraceView, q: Quantity, column: int) -> Term:
        """That sum."""
        weight = q._replace(kind="weight", unit=column)
        rows = range(trace_view.formatter.architecture.specs[q.layer].bias_row)
        terms = [
            operand(weight._replace(source=row)) * operand(value)
            for row in rows
            if (value := self.carried(trace_view, q, row))
        ]
        return with_bias(trace_view, weight, terms)

    def handed(self, trace_view: TraceView, q: Quantity, row: int) -> Term:
        """What goes back along a row of weights, from this unit's position."""
        columns = range(trace_view.formatter.architecture.specs[q.layer].columns)
        weights = (q._replace(kind="weight", unit=column, source=row) for column in columns)
        return total(operand(self.delta(trace_view, q, w.unit)) * operand(w) for w in weights)

    def uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        """A weight's gradient is a sum over these."""
        spec, uses = trace_view.formatter.architecture.specs[weight.layer], []
        for position in trace_view.positions(weight.layer, weight.example):
            q = weight._replace(unit=spec.uses(weight.unit)[position])
            value = (
                None
                if weight.source == spec.bias_row
                else self.carried(trace_view, q, weight.source)
            )
            if value or weight.source == spec.bias_row:
                uses.append(WeightUse(self.delta(trace_view, q, weight.unit), value))
        return uses

    def own_share(self, trace_view: TraceView, q: Quantity) -> Told | None:
        """What comes back to a unit from a later position of its own layer."""
        return None

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        """What the layer passes down to a unit that it reads."""
        spec = trace_view.formatter.architecture.specs[layer]
        column, position = divmod(place.unit, spec.positions)
        row = dict(spec.spans())[place.layer][column]
        sentence = tr(
            "{unit} takes its share of each δ above it, through the weight that joins them.",
            unit=trace_view.formatter.unit_name(*place),
        )
        return Told(
            sentence, self.handed(trace_view, Quantity("delta", layer, position, 0, example), row)
        )

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        """All of its sums at once. `names` are those of the layers that it reads."""
        raise NotImplementedError

    def slopes(
        self, trace_view: TraceView, layer: int, places: Sequence[UnitAddress | None]
    ) -> Block:
        """How its sums move with these units that it reads, if a matrix of its numbers says so."""
        return []

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        """Lines of NumPy that work out z, its sums, from the variables with these names."""
        raise NotImplementedError

    def module(self, spec: LayerSpec) -> str:
        """What makes it in PyTorch, if it has a module."""
        return ""

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        """Its sums for a batch, in PyTorch."""
        return f"{module}({names[0]})"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        """Its matrix, as that module holds it."""
        return {"weight": matrix[:-1].T, "bias": matrix[-1]}

    def torch_source(self, spec: LayerSpec) -> str:
        """A class that its module needs."""
        return ""


def sides(pair: tuple[int, ...]) -> str:
    """Rows and columns, as PyTorch takes them."""
    return str(pair[0] if pair[0] == pair[1] else pair)


def with_bias(trace_view: TraceView, q: Quantity, terms: Sequence[Term]) -> Term:
    """A unit's terms, plus its bias or minus its threshold."""
    bias = operand(
        q._replace(kind="weight", source=trace_view.formatter.architecture.specs[q.layer].bias_row)
    )
    return total([*terms, -bias if trace_view.formatter.notation.threshold else bias])


def bias_sign(trace_view: TraceView) -> str:
    return "−" if trace_view.formatter.notation.threshold else "+"


def some(count: int, most: int = MOST_SHOWN) -> list[int | None]:
    """Return all the places up to a count, or the first few and a None if there are too many."""
    return list(range(count)) if count <= most else [*range(MOST_SHOWN - 1), None]


def vector(q: Quantity, kind: Kind, units: Sequence[int | None]) -> Block:
    return [[None if unit is None else q._replace(kind=kind, unit=unit) for unit in units]]


def weights(q: Quantity, sources: Sequence[int | None], units: Sequence[int | None]) -> Block:
    return [
        [None] * len(units) if k is None else vector(q._replace(source=k), "weight", units)[0]
        for k in sources
    ]


def read(trace_view: TraceView, places: Sequence[UnitAddress], example: int) -> Block:
    """What these units pass on, as a row."""
    return [
        [k if k is None else trace_view.passed_on(places[k], example) for k in some(len(places))]
    ]


def passed(trace_view: TraceView, layer: int, example: int) -> Block:
    """What a layer, or the inputs, pass on: as a row, or as a row for each position."""
    gives = trace_view.formatter.architecture.output_shape(layer)
    if len(gives) != 2:
        return read(
            trace_view, [UnitAddress(layer, unit) for unit in range(math.prod(gives))], example
        )
    return by_position(
        trace_view, gives, example, lambda k: trace_view.passed_on(UnitAddress(layer, k), example)
    )


def by_position(
    trace_view: TraceView,
    gives: tuple[int, ...],
    example: int,
    quantity: Callable[[int], Quantity | float],
) -> Block:
    return [
        [None if t is None or j is None else quantity(j * gives[1] + t) for j in some(gives[0])]
        for t in some(trace_view.trace.lengths[example])
    ]


def inner_block(trace_view: TraceView, layer: int, example: int, inner: InnerValue) -> Block:
    """A sequence's inner values, with a row a position."""
    q, gives = (
        Quantity("sum", layer, example=example),
        trace_view.formatter.architecture.output_shape(layer),
    )
    gives = (1, gives[1]) if inner.is_shared else gives
    return by_position(
        trace_view, gives, example, lambda k: trace_view.inner(q._replace(unit=k), inner)
    )


def matrices(
    trace_view: TraceView, layer: int, example: int, rows: range, columns: range | None = None
) -> Block:
    """Return these rows of a layer's weights, with these of its columns or else all."""
    q, spec = (
        Quantity("weight", layer, example=example),
        trace_view.formatter.architecture.specs[layer],
    )
    return weights(q, _some_of(rows), _some_of(columns or range(spec.columns)))


def _some_of(places: range) -> list[int | None]:
    return [None if k is None else places[k] for k in some(len(places))]


def passed_map(
    trace_view: TraceView, layer: int, example: int, channel: int = 0, padding: Pair = (0, 0)
) -> Block:
    """Return what a layer passes on in one of its maps, as it lies, with any zeros around it."""
    _, height, width = trace_view.formatter.architecture.output_shape(layer)

    def cell(row: int, column: int) -> Quantity | float:
        y, x = row - padding[0], column - padding[1]
        if not (0 <= y < height and 0 <= x < width):
            return 0.0
        return trace_view.passed_on(UnitAddress(layer, (channel * height + y) * width + x), example)

    return grid(height + 2 * padding[0], width + 2 * padding[1], cell)


def grid(height: int, width: int, cell: Callable[[int, int], Quantity | float]) -> Block:
    """Return a map or a filter, from a function of a cell's row and column."""
    rows, columns = some(height, MOST_SHOWN_OF_A_MAP), some(width, MOST_SHOWN_OF_A_MAP)
    return [[None if y is None or x is None else cell(y, x) for x in columns] for y in rows]


def stride_note(stride: Pair) -> str:
    """Return a sentence that says how far a window moves at a time."""
    return tr(
        "The window moves by {down} down and by {across} across.", down=stride[0], across=stride[1]
    )
