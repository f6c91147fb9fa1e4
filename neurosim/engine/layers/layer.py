"""What all kinds of layer share: a plan that says what it is, and arrays for one batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import ClassVar, NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Conventions
from neurosim.engine.unit_values import UnitValues

# The layer before the first.
INPUTS = -1


class UnitAddress(NamedTuple):
    """A unit, or an input."""

    layer: int
    unit: int


class InnerValue(NamedTuple):
    """A value that a layer works out on the way to its sums, or on the way back from them."""

    symbol: str
    # Several units have the same one: see `Plan.holder`.
    is_shared: bool = False
    is_backward: bool = False
    # It is worked out for every position in a pass of its own, apart from the sums and deltas.
    is_apart: bool = False
    # The other position that it is about, if it is about two.
    key: int | None = None


@dataclass(frozen=True)
class LayerSpec:
    """A layer without its numbers.

    Its weights are a matrix, whose last row, if there is any, is the biases. A dense layer has a
    column for each unit. In maps each cell is a unit, and all the cells of one map share a column.
    In a sequence, too, there is a unit for each column at each position.
    """

    # The earlier layers that it reads, their shapes, and its own: (units,); maps, which are
    # (channels, rows, columns); or a sequence, which is (width, positions).
    sources: tuple[int, ...]
    input_shapes: tuple[tuple[int, ...], ...]
    output_shape: tuple[int, ...]
    # One for the layer, or one for each column of weights.
    activation: str | tuple[str, ...] = "identity"

    kind: ClassVar[str]
    # It joins all that it reads, and its number of units is chosen.
    has_own_units: ClassVar[bool] = False
    # It has the shape of each layer that it reads.
    keeps_shape: ClassVar[bool] = False
    has_activation: ClassVar[bool] = False
    has_bias: ClassVar[bool] = True
    # If its width is chosen: the columns of weights that each unit has.
    parts: ClassVar[int] = 0
    # Each position waits for the one before it, so the layer applies its own activations.
    is_recurrent: ClassVar[bool] = False
    least_reads: ClassVar[int] = 1
    most_reads: ClassVar[int | None] = None

    @property
    def options(self) -> dict[str, object]:
        """The options of this kind that change what it computes, by their keys in the file."""
        return {}

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return ()

    def holder(self, inner: InnerValue, unit: int) -> int:
        """Of the units that share an inner value, the one under which it is listed."""
        return self.position_of(unit) if inner.is_shared else unit

    def inner_row(self, inner: InnerValue, unit: int) -> int:
        """Where a holder's value stands in the layer's array of them."""
        return unit

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """How many values it takes from each layer that it reads; of a sequence, at a position."""
        return tuple(
            shape[0] if len(shape) == 2 else math.prod(shape) for shape in self.input_shapes
        )

    @cached_property
    def units(self) -> int:
        return math.prod(self.output_shape)

    @property
    def columns(self) -> int:
        return self.output_shape[0] * (self.parts or 1)

    @cached_property
    def positions(self) -> int:
        """How many units share each column of weights."""
        return self.units // self.output_shape[0]

    @property
    def outputs_maps(self) -> bool:
        return len(self.output_shape) == 3

    @property
    def outputs_sequence(self) -> bool:
        return len(self.output_shape) == 2

    @property
    def shares_weights(self) -> bool:
        return len(self.output_shape) > 1

    def column_of(self, unit: int) -> int:
        return unit // self.positions

    def position_of(self, unit: int) -> int:
        return unit % self.positions

    def uses(self, column: int) -> range:
        """The units that share a column of weights."""
        first = column % self.output_shape[0] * self.positions
        return range(first, first + self.positions)

    def at(self, position: int) -> range:
        """The units at one position."""
        return range(position, self.units, self.positions)

    @property
    def lines(self) -> Sequence[int]:
        """What a table's rows are about: its units. A sequence's go position by position, and are
        followed by a number past them for each column of weights.
        """
        if not self.outputs_sequence:
            return range(self.units)
        weights = range(self.units, self.units + self.columns * bool(self.rows))
        return [*(unit for t in range(self.positions) for unit in self.at(t)), *weights]

    def ending_at(self, line: int) -> int | None:
        """The column of weights that a table lists in this row: after the last of its uses."""
        if self.outputs_sequence:
            return line - self.units if line >= self.units else None
        column, position = divmod(line, self.positions)
        return column if self.rows and position == self.positions - 1 else None

    def line_of(self, column: int) -> int:
        """The reverse of `ending_at`."""
        return self.units + column if self.outputs_sequence else self.uses(column)[-1]

    def cell(self, unit: int) -> tuple[int, ...]:
        """A unit's place in the shape that the layer gives."""
        return cell_in(self.output_shape, unit)

    @property
    def rows(self) -> int:
        """How many weights each unit has, with its bias."""
        raise NotImplementedError

    @property
    def written_shape(self) -> tuple[int, ...]:
        """The shape of its weights in a file, where the biases stand apart."""
        return self.bias_row, self.columns

    def written(self, weights: Array) -> Array:
        """Its matrix, without the biases, in that shape."""
        return weights.reshape(self.written_shape)

    def unwritten(self, weights: Array) -> Array:
        return weights.reshape(-1, self.columns)

    @property
    def flops(self) -> int:
        """The arithmetic that one example takes on the way forward."""
        raise NotImplementedError

    @property
    def origins(self) -> Sequence[UnitAddress]:
        """For each row of weights that lies on connections: where those come from.

        In a sequence, and so too in `rows_from`, a unit here stands for its column.
        """
        return ()

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        """Its weights when none are given. `drawn` has seeded ones, for inputs and units."""
        raise NotImplementedError

    def build(
        self, sources: "Sequence[Source]", weights: Array, gradient: Array, context: "LayerContext"
    ) -> "Layer":
        raise NotImplementedError

    @property
    def parameter_count(self) -> int:
        return self.rows * self.columns

    @property
    def bias_row(self) -> int:
        """The biases' row, which is also the number of other rows."""
        return max(self.rows - self.has_bias, 0)

    @property
    def calls(self) -> int:
        """Its calls on NumPy, as a multiple of a dense layer's."""
        return 1

    def activation_of(self, unit: int) -> str:
        return (
            self.activation
            if isinstance(self.activation, str)
            else self.activation[self.column_of(unit)]
        )

    @cached_property
    def stretches(self) -> list[tuple[str, slice]]:
        """Each activation, with the neighbouring units that have it."""
        if isinstance(self.activation, str):
            return [(self.activation, slice(0, self.units))]
        runs = [list(units) for _, units in groupby(range(self.units), self.activation_of)]
        return [(self.activation_of(run[0]), slice(run[0], run[-1] + 1)) for run in runs]

    def spans(self) -> Iterator[tuple[int, range]]:
        """Each layer that it reads, and where that one's units stand once all are joined."""
        first = 0
        for layer, width in zip(self.sources, self.widths, strict=True):
            yield layer, range(first, first := first + width)

    def rows_from(self, place: UnitAddress) -> list[int]:
        """The rows of weights on the connections that leave a unit."""
        spans = self.spans() if self.has_own_units else ()
        return [span[place.unit] for layer, span in spans if layer == place.layer]


def cell_in(shape: tuple[int, ...], unit: int) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(unit, shape)))


class LayerContext(NamedTuple):
    """What a layer's arrays must hold."""

    examples: int
    dropout: bool
    # The weights were typed, so a tie on paper must be a tie here.
    is_typed: bool
    conventions: Conventions
    inputs: "Inputs"
    # Its sums are its outputs, and its errors its deltas: they need no arrays of their own.
    is_bare: bool


@dataclass(slots=True)
class ActivationGroup:
    """Units that share an activation, with its two functions."""

    units: UnitValues
    activate: Callable[[UnitValues], None]
    differentiate: Callable[[UnitValues], None]


class Inputs:
    """A batch's inputs, which a layer reads as it reads another layer."""

    # A row an input, then a row of ones.
    output_with_bias: Array
    # Only for sequences: 1 at each position of each example, and 0 at its padding.
    present: Array


class Sequences(Inputs):
    """Each position of each example gets a column, so a layer takes it as one more example."""

    def __init__(self, shape: tuple[int, ...], stack: tuple[int, ...], count: int, dtype: str):
        width, length = shape
        self.output_with_bias = np.ones((*stack, width + 1, length * count), dtype)
        self._values = self.output_with_bias.reshape(*stack, -1, count)[..., :-length, :]
        self.present = np.ones((*stack, length, count), dtype)
        self._positions = np.arange(length, dtype=dtype)[:, None]

    def take(self, input: Array) -> None:
        """`input` has a row an input, then each example's length."""
        self._values[...] = input[..., :-1, :]
        self.present[...] = self._positions < input[..., -1:, :]


class GradientEdge:
    """The way back from a layer to one that it reads.

    A layer that several others read gets the sum of their shares, from the last reader down.
    """

    def __init__(self, source: "Layer") -> None:
        # Holding the layer itself would make a ring, which only Python's collector could free.
        self.error, self._delta = source.error, source.delta
        # Where the reader puts its share, and whether that is then added to the error.
        self.share, self.adds = source.error, False

    def give_way(self) -> None:
        """To a later reader. Until a layer's turn comes, its `delta` is free to work in."""
        is_free = self._delta is not self.error
        self.share, self.adds = self._delta if is_free else np.zeros_like(self.error), True

    def add(self) -> None:
        self.error += self.share


class Layer:
    """A layer's weights, and its values for one batch: a row a unit and a column an example.

    A sequence has a row for each unit of a position, and a column for each position and example.
    """

    # What it read, with a row of ones: the bias is the weight of an input that is always 1.
    input: Array
    error: Array
    delta: Array

    def __init__(
        self,
        spec: LayerSpec,
        sources: "Sequence[Source]",
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        self.spec, self.sources, self.weights, self.gradient = spec, sources, weights, gradient
        self.context, stack, length = (
            context,
            weights.shape[:-2],
            spec.positions**spec.outputs_sequence,
        )
        units, columns = spec.units // length, context.examples * length
        # What later layers read: the outputs that dropout leaves, then the bias's 1.
        self.output_with_bias = np.ones((*stack, units + 1, columns), weights.dtype)
        self.passed = self.output_with_bias[..., :-1, :]
        self.output = np.zeros_like(self.passed) if context.dropout else self.passed
        self.sum = self.output if context.is_bare else np.zeros(self.passed.shape, weights.dtype)
        self.work = np.zeros((3, *self.sum.shape), weights.dtype)
        self.error, self.slope, self.delta = self.work
        if context.is_bare:
            self.slope, self.delta = (
                np.broadcast_to(self.output_with_bias[..., -1:, :], self.sum.shape),
                self.error,
            )
        # Dropout's factor for each output: 0, or 1 / (1 − share).
        self.keep: Array | None = None
        self.groups: list[ActivationGroup] = []
        # The sums at which a tie is settled as on paper: see `pencil.py`.
        self.edges: list[float] = []
        # The inputs need no error, and so have no route.
        self.routes = [source.new_route() for source in sources if isinstance(source, Layer)]
        self._readers: list[GradientEdge] = []

    def new_route(self) -> GradientEdge:
        """Layers are built in order, so the newest reader is the first to pass its error down."""
        for earlier in self._readers:
            earlier.give_way()
        self._readers.append(route := GradientEdge(self))
        return route

    def forward(self) -> None:
        """Work out the sums from the layers that it reads."""
        raise NotImplementedError

    def backward(self) -> None:
        """From its deltas, work out its gradient and its share of each source's error."""
        raise NotImplementedError

    def reveal(self) -> dict[InnerValue, Array]:
        """Fill in the arrays that the passes can do without, and give its inner values."""
        return {}

    def by_example(self, values: Array) -> Array:
        """One of its arrays, with a column an example even if it is a sequence's."""
        return values.reshape(*values.shape[:-2], -1, self.context.examples)

    def by_position(self, values: Array) -> Array:
        """A view of a sequence's array as [position, row, example]."""
        split = values.reshape(*values.shape[:-1], -1, self.context.examples, copy=False)
        return np.moveaxis(split, -2, 0)


Source = Inputs | Layer
