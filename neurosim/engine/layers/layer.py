"""What all kinds of layer share: a plan that says what it is, and arrays for one batch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import ClassVar, NamedTuple

import numpy as np

from neurosim.engine.pencil import Array
from neurosim.engine.units import Units

# The layer before the first.
INPUTS = -1


class Place(NamedTuple):
    """A unit, or an input."""

    layer: int
    unit: int


class Inner(NamedTuple):
    """A value that a layer works out on the way to its sums."""

    symbol: str
    # The layer has one for each example, rather than one for each unit too.
    is_shared: bool


@dataclass(frozen=True)
class Plan:
    """A layer without its numbers.

    Its weights are a matrix, whose last row, if there is any, is the biases. A dense layer has a
    column for each unit. In maps each cell is a unit, and all the cells of one map share a column.
    """

    # The earlier layers that it reads, their shapes, and its own: (units,), or maps, which are
    # (channels, rows, columns).
    reads: tuple[int, ...]
    sees: tuple[tuple[int, ...], ...]
    gives: tuple[int, ...]
    # One for the layer, or one for each column of weights.
    activation: str | tuple[str, ...] = "identity"

    kind: ClassVar[str]
    # It joins all that it reads, and its number of units is chosen.
    has_own_units: ClassVar[bool] = False
    # It has the shape of each layer that it reads.
    keeps_shape: ClassVar[bool] = False
    has_activation: ClassVar[bool] = False
    least_reads: ClassVar[int] = 1
    most_reads: ClassVar[int | None] = None
    inner: ClassVar[tuple[Inner, ...]] = ()

    @cached_property
    def widths(self) -> tuple[int, ...]:
        return tuple(map(math.prod, self.sees))

    @cached_property
    def units(self) -> int:
        return math.prod(self.gives)

    @property
    def columns(self) -> int:
        return self.gives[0]

    @cached_property
    def positions(self) -> int:
        """How many units share each column of weights."""
        return self.units // self.columns

    @property
    def gives_maps(self) -> bool:
        return len(self.gives) == 3

    def column_of(self, unit: int) -> int:
        return unit // self.positions

    def uses(self, column: int) -> range:
        """The units that share a column of weights."""
        return range(column * self.positions, (column + 1) * self.positions)

    def ending_at(self, unit: int) -> int | None:
        """The column of weights whose last use this unit is. A table lists them in its row."""
        column, position = divmod(unit, self.positions)
        return column if self.rows and position == self.positions - 1 else None

    def cell(self, unit: int) -> tuple[int, ...]:
        """A unit's place in the shape that the layer gives."""
        return cell_in(self.gives, unit)

    @property
    def rows(self) -> int:
        """How many weights each unit has, with its bias."""
        raise NotImplementedError

    @property
    def written_shape(self) -> tuple[int, ...]:
        """The shape of its weights in a file, where the biases stand apart."""
        return self.rows - 1, self.columns

    def written(self, weights: Array) -> Array:
        """Its matrix, without the biases, in that shape."""
        return weights.reshape(self.written_shape)

    def unwritten(self, weights: Array) -> Array:
        return weights.reshape(-1, self.columns)

    @property
    def products(self) -> int:
        """The arithmetic that one example takes on the way forward."""
        raise NotImplementedError

    @property
    def origins(self) -> Sequence[Place]:
        """For each row of weights that lies on connections: where those come from."""
        return ()

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        """Its weights when none are given. `drawn` has seeded ones, for inputs and units."""
        raise NotImplementedError

    def build(
        self, sources: "Sequence[Source]", weights: Array, gradient: Array, room: "Room"
    ) -> "Layer":
        raise NotImplementedError

    @property
    def count(self) -> int:
        return self.rows * self.columns

    @property
    def bias(self) -> int:
        """The biases' row."""
        return self.rows - 1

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
        for layer, width in zip(self.reads, self.widths, strict=True):
            yield layer, range(first, first := first + width)

    def rows_from(self, place: Place) -> list[int]:
        """The rows of weights on the connections that leave a unit."""
        spans = self.spans() if self.has_own_units else ()
        return [span[place.unit] for layer, span in spans if layer == place.layer]


def cell_in(shape: tuple[int, ...], unit: int) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(unit, shape)))


class Room(NamedTuple):
    """What a layer's arrays must hold."""

    examples: int
    dropout: bool
    # The weights were typed, so a tie on paper must be a tie here.
    is_typed: bool = False


@dataclass(slots=True)
class Group:
    """Units that share an activation, with its two functions."""

    units: Units
    activate: Callable[[Units], None]
    differentiate: Callable[[Units], None]


class Inputs:
    """A batch's inputs, which a layer reads as it reads another layer."""

    # A row an input, then a row of ones.
    onward: Array


class Route:
    """The way back from a layer to one that it reads.

    A layer that several others read gets the sum of their shares, from the last reader down.
    """

    def __init__(self, source: "Layer") -> None:
        self.source = source
        # Where the reader puts its share, and whether that is then added to the error.
        self.share, self.adds = source.error, False

    def give_way(self) -> None:
        """To a later reader. Until a layer's turn comes, its `delta` is free to work in."""
        self.share, self.adds = self.source.delta, True

    def add(self) -> None:
        self.source.error += self.share


class Layer:
    """A layer's weights, and its values for one batch: a row a unit and a column an example."""

    # What it read, with a row of ones: the bias is the weight of an input that is always 1.
    input: Array
    error: Array
    delta: Array

    def __init__(
        self, plan: Plan, sources: "Sequence[Source]", weights: Array, gradient: Array, room: Room
    ) -> None:
        self.plan, self.sources, self.weights, self.gradient = plan, sources, weights, gradient
        stack, units = weights.shape[:-2], plan.units
        self.sum = np.zeros((*stack, units, room.examples), weights.dtype)
        self.work = np.zeros((3, *self.sum.shape), weights.dtype)
        self.error, self.slope, self.delta = self.work
        # What later layers read: the outputs that dropout leaves, then the bias's 1.
        self.onward = np.ones((*stack, units + 1, room.examples), weights.dtype)
        self.passed = self.onward[..., :-1, :]
        self.output = np.zeros_like(self.sum) if room.dropout else self.passed
        # Dropout's factor for each output: 0, or 1 / (1 − share).
        self.keep: Array | None = None
        # By symbol: the values that the plan lists as `inner`.
        self.inner: dict[str, Array] = {}
        self.groups: list[Group] = []
        # The sums at which a tie is settled as on paper: see `pencil.py`.
        self.edges: list[float] = []
        # The inputs need no error, and so have no route.
        self.routes = [Route(source) for source in sources if isinstance(source, Layer)]
        for route in self.routes:
            route.source.count_reader(route)
        self._readers: list[Route] = []

    def count_reader(self, route: Route) -> None:
        """Layers are built in order, so the newest reader is the first to pass its error down."""
        for earlier in self._readers:
            earlier.give_way()
        self._readers.append(route)

    def forward(self) -> None:
        """Work out the sums from the layers that it reads."""
        raise NotImplementedError

    def backward(self) -> None:
        """From its deltas, work out its gradient and its share of each source's error."""
        raise NotImplementedError


Source = Inputs | Layer
