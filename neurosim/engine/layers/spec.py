"""The description of a layer: what it reads, its shape, and how its weights are laid out."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import groupby
from typing import ClassVar, Literal, NamedTuple, Protocol, Self, get_args, get_origin

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.options import (
    LayerError,
    LayerPlace,
    LayerRequest,
    NewLayer,
    OptionValues,
    option_type,
)
from neurosim.language import show_list, show_shape, subscript, tr

# Given the numbers of inputs and of units, it returns seeded weights of shape (inputs + 1, units).
# The last row holds the biases.
DrawWeights = Callable[[int, int], Array]

# How a layer's values are arranged: (units,), (width, positions) or (channels, rows, columns).
Form = Literal["vector", "sequence", "maps"]
_FORMS_BY_AXES: dict[int, Form] = {1: "vector", 2: "sequence", 3: "maps"}


def form_of(shape: tuple[int, ...]) -> Form:
    return _FORMS_BY_AXES[len(shape)]


class UnitAddress(NamedTuple):
    """The place of a unit in a network. The inputs count as the layer `INPUTS`."""

    layer: int
    unit: int


class ReceptiveField(NamedTuple):
    """A block of cells in a layer's maps, or in the picture."""

    channels: range
    rows: range
    columns: range


class FilterShape(NamedTuple):
    """The shape of one filter, which has a grid of weights for each channel that it reads."""

    channels: int
    height: int
    width: int


class Names(Protocol):
    """The names that the user's notation gives to the parts of a network."""

    def unit_name(self, layer: int, unit: int) -> str: ...
    def row_name(self, layer: int, column: int) -> str: ...
    def map_name(self, layer: int, channel: int) -> str: ...
    def token_name(self, token: int, /) -> str: ...
    def cell_name(self, cell: Sequence[int]) -> str: ...


@dataclass(frozen=True)
class LayerSpec:
    """Describes a layer, without its numbers. Each kind of layer has a subclass.

    A shape is (units,) for a vector, (channels, rows, columns) for maps, and (width, positions)
    for a sequence. Every element of the output counts as a unit, numbered in that order.

    The weights are one matrix of shape (rows, columns), with any biases as its last row. In a
    vector each unit has its own column. The cells of one map share a column, and so do the units
    that stand at the same place in each position of a sequence. The L1 and L2 penalties reach
    every row but the biases.
    """

    # The indices of the earlier layers that it reads, and their output shapes.
    sources: tuple[int, ...]
    input_shapes: tuple[tuple[int, ...], ...]
    output_shape: tuple[int, ...]
    # One name for the whole layer, or one for each column of weights.
    activation: str | tuple[str, ...] = "identity"

    kind: ClassVar[str]
    # Only a dense layer sets this. It may then end the network and read units that are switched
    # off. For a kind whose number of units the user chooses, set `columns_per_unit` instead.
    is_dense: ClassVar[bool] = False
    # Its output has the same shape as each layer that it reads.
    keeps_shape: ClassVar[bool] = False
    has_activation: ClassVar[bool] = False
    has_bias: ClassVar[bool] = True
    # How many columns of weights each unit has, such as an LSTM's 4. It is 0 if the user does not
    # choose the number of units.
    columns_per_unit: ClassVar[int] = 0
    # Each position needs the outputs of the one before, so the layer applies its own activations.
    is_recurrent: ClassVar[bool] = False
    # The limits on the number of its sources.
    min_sources: ClassVar[int] = 1
    max_sources: ClassVar[int | None] = None

    # The only form of values that it can read; None if it reads any.
    required_form: ClassVar[Literal["sequence", "maps"] | None] = None
    reads_tokens: ClassVar[bool] = False
    # It turns a sequence into one vector, so that the network gives one answer for all of it.
    ends_sequence: ClassVar[bool] = False
    # The setting "dropout" reaches hidden layers of this kind.
    takes_dropout: ClassVar[bool] = False
    # The file may give its "units".
    has_units_key: ClassVar[bool] = True
    # The options that fix its size. Weights that are written in the file stand in for them.
    size_options: ClassVar[tuple[str, ...]] = ()
    # The options that only `initial_weights` reads. Weights that are written in the file take
    # precedence, so an edit of one of these options drops the layer's written weights.
    start_options: ClassVar[tuple[str, ...]] = ()

    # What every kind must define.

    @property
    def rows(self) -> int:
        """The number of rows of its weight matrix, including the row of biases."""
        raise NotImplementedError

    @property
    def flops(self) -> int:
        """Roughly how many multiplications one example takes in the forward pass."""
        raise NotImplementedError

    def build(self, context: LayerContext) -> Layer:
        """Return the layer that computes this description, with arrays for one size of batch."""
        raise NotImplementedError

    # What a kind may redefine.

    def initial_weights(self, draw: DrawWeights) -> Array:
        """Return the matrix, of shape (rows, columns), that it starts with if none is given."""
        if not self.rows:
            return np.zeros((0, self.columns))
        return draw(self.bias_row, self.columns)[: self.rows]

    @property
    def initial_state(self) -> Array:
        """The starting values, as a vector, of what it remembers but does not learn by gradient.

        A batch normalisation's running means would be such state. See `LayerContext.state`.
        """
        return np.zeros(0)

    @property
    def options(self) -> dict[str, object]:
        """The options that change what it computes, by their keys in the file.

        Those are all but `start_options`. The digests of saved test scores are made from them.
        """
        keys = [key for key in self.option_types() if key not in self.start_options]
        return {key: getattr(self, key) for key in keys}

    @property
    def calls(self) -> int:
        """How many calls it makes to NumPy, as a multiple of a dense layer's."""
        return 1

    @property
    def origins(self) -> Sequence[UnitAddress]:
        """For each row of weights that lies on connections, the unit that those come from.

        If the source is a sequence, the address names a unit of any one position.
        """
        return ()

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        """The intermediate values that it can show, besides its sums, outputs and deltas."""
        return ()

    def holder(self, inner: InnerValue, unit: int) -> int:
        """Return the unit under which this unit's inner value is listed, since some are shared."""
        return self.position_of(unit) if inner.is_shared else unit

    def inner_row(self, inner: InnerValue, unit: int) -> int:
        """Return the row that holds a holder's value, in the array that `Layer.reveal` gives."""
        return unit

    def has_inner(self, inner: InnerValue, unit: int, length: int) -> bool:
        """Return whether this inner value is listed under a unit, for an example of this length."""
        return inner in self.inner and self.holder(inner, unit) == unit

    def shared_inner_name(self, names: Names, layer: int, inner: InnerValue, unit: int) -> str:
        """Return the name of an inner value that several units share. `layer` is its own index."""
        position = names.cell_name([self.position_of(unit)]) if self.outputs_sequence else ""
        return inner.symbol + subscript(layer + 1) + position

    def source_name(self, names: Names, layer: int, row: int) -> str:
        """Return the name of what a row of weights multiplies, or "" if it has none."""
        if self.outputs_sequence and self.columns_per_unit and row < self.bias_row:
            for source, span in self.spans():
                if row in span:
                    return names.row_name(source, row - span.start)
            # A recurrent layer's own units follow those that it reads.
            return names.row_name(layer, row - sum(self.widths))
        return names.unit_name(*self.origins[row]) if row < len(self.origins) else ""

    def connection_name(self, source: str, destination: str) -> str:
        """Return a weight's subscript, such as "x₁→h₂", from the names of its row and column."""
        return f"{source}→{destination}" if source else destination

    @property
    def is_linear(self) -> bool:
        """Whether its sums are known to be a linear function of what it reads, plus constants."""
        return False

    @property
    def needs_no_activation(self) -> bool:
        """Whether, as a hidden layer, its sums can serve as its outputs, which spares a copy."""
        return self.outputs_sequence and self.activation == "identity" and not self.is_recurrent

    def input_field(self, field: ReceptiveField) -> ReceptiveField:
        """Return the block of the maps that it reads, on which a block of its own maps depends."""
        return field

    @property
    def filter_shape(self) -> FilterShape | None:
        """The shape of each column of weights, if it is a filter that slides over maps."""
        return None

    def weights_as_maps(self, weights: Array, input_maps: tuple[int, ...]) -> Array:
        """Return weights of shape (bias_row, columns) as (columns, channels, height, width).

        `input_maps` is the shape of the maps that it reads, before any flattening.
        """
        return weights.T.reshape(-1, *input_maps)

    def convention_notes(self) -> list[str]:
        """Return what a student must be told about its options to get the same numbers."""
        return []

    @property
    def file_shape(self) -> tuple[int, ...]:
        """The shape of its weights in a project file, which lists the biases separately."""
        return self.bias_row, self.columns

    def to_file(self, weights: Array) -> Array:
        """Return weights of shape (bias_row, columns) as a project file holds them."""
        return weights.reshape(self.file_shape)

    def from_file(self, weights: Array) -> Array:
        """Return a project file's weights in the shape (bias_row, columns)."""
        return weights.reshape(-1, self.columns)

    # How it is made from a project's layer, and edited. A kind may redefine these too.

    @classmethod
    def option_types(cls) -> dict[str, object]:
        """Return the type of each of this kind's options, by its key in the file."""
        types = {field.name: option_type(field.type) for field in fields(cls)}
        return {key: value_type for key, value_type in types.items() if value_type is not None}

    @classmethod
    def check_option(cls, key: str, value: object) -> None:
        """Raise LayerError for a value that this kind refuses, whatever the layer reads.

        Reading the file has checked types and limits, but a word may belong to another kind.
        """
        value_type = cls.option_types()[key]
        if get_origin(value_type) is Literal and value not in get_args(value_type):
            words = ", ".join(map(str, get_args(value_type)))
            raise LayerError(key, tr("It must be one of: {values}.", values=words))

    @classmethod
    def check_activation(cls, activation: str | tuple[str, ...]) -> None:
        """Raise LayerError for an activation that this kind cannot apply."""

    @classmethod
    def from_request(cls, request: LayerRequest) -> Self:
        """Return the spec of a project's layer, or raise LayerError."""
        draft = cls(
            request.sources, request.input_shapes, (), request.activation, **request.options
        )
        draft = draft.resolve_options(request)
        return replace(draft, output_shape=draft.infer_output_shape(request.units))

    def resolve_options(self, request: LayerRequest) -> Self:
        """Return the spec with the fields filled in that depend on the rest of the project."""
        return self

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        """Return the shape of the outputs, from `input_shapes`, the options and the chosen units.

        Raise LayerError if those do not fit together. A kind must override this unless it sets
        `keeps_shape` or `columns_per_unit`.
        """
        if self.keeps_shape:
            return _common_shape(self.input_shapes)
        if not self.columns_per_unit:
            raise NotImplementedError(f"{type(self).__name__} must say what shape it gives")
        first = self.input_shapes[0]
        return (units, first[1]) if form_of(first) == "sequence" else (units,)

    def check_size_options(
        self, options: OptionValues, weights_shape: tuple[int, ...] | None
    ) -> None:
        """Raise LayerError if the file's `size_options` and its weights disagree."""

    def size_rule(self, key: Literal["activation", "weights", "biases"]) -> str:
        """Return the message for a list under this key that has the wrong size."""
        if key == "activation":
            return tr("A list needs a name for each unit ({n}).", n=self.output_width)
        if key == "weights" and (self.outputs_sequence or len(self.file_shape) > 1):
            return tr("Their shape must be {shape}.", shape=show_shape(self.file_shape))
        return tr("It needs a number for each unit ({n}).", n=self.columns)

    @classmethod
    def new_layer(cls, place: LayerPlace) -> NewLayer:
        """Return the keys that a layer of this kind starts with when the user adds it."""
        return NewLayer(
            activation="tanh" if cls.has_activation else None,
            units=max(place.input_shape[0], 2) if cls.columns_per_unit else None,
        )

    @classmethod
    def options_for_units(cls, options: OptionValues, units: int) -> OptionValues:
        """Return the options that must change when the layer gets this number of units."""
        return {}

    @classmethod
    def options_for_weights(
        cls, options: OptionValues, weights_shape: tuple[int, ...] | None
    ) -> OptionValues:
        """Return the `size_options` that keep the layer's size once its weights are removed."""
        return {}

    # Its units.

    @cached_property
    def units(self) -> int:
        """The number of values in its output, for one example."""
        return math.prod(self.output_shape)

    @cached_property
    def positions(self) -> int:
        """How many units share each column of weights: a map's cells, or a sequence's length."""
        return self.units // self.output_shape[0]

    @property
    def form(self) -> Form:
        return form_of(self.output_shape)

    @property
    def letter(self) -> str:
        """The letter in the names of its maps, such as m₂, or of its hidden units, such as h₃."""
        return "m" if self.outputs_maps else "h"

    @property
    def output_width(self) -> int:
        """How many values it gives; of a sequence, at one position."""
        return self.output_shape[0] if self.outputs_sequence else self.units

    @property
    def outputs_maps(self) -> bool:
        return len(self.output_shape) == 3

    @property
    def outputs_sequence(self) -> bool:
        return len(self.output_shape) == 2

    @property
    def shares_weights(self) -> bool:
        """Whether it uses the same weights at several positions."""
        return len(self.output_shape) > 1

    def column_of(self, unit: int) -> int:
        """Return the column of weights that a unit uses; the first, if it uses several."""
        return unit // self.positions

    def position_of(self, unit: int) -> int:
        """Return a unit's position within its map or its sequence."""
        return unit % self.positions

    def units_of_column(self, column: int) -> range:
        """Return the units that share a column of weights, one for each position."""
        first = column % self.output_shape[0] * self.positions
        return range(first, first + self.positions)

    def units_at(self, position: int) -> range:
        """Return the units at one position."""
        return range(position, self.units, self.positions)

    def units_in_order(self, length: int) -> list[range]:
        """Return its units in the groups in which they are worked out, one after another.

        A sequence has a group for each of its first `length` positions. Any other output is one.
        """
        if self.outputs_sequence:
            return [self.units_at(position) for position in range(length)]
        return [range(self.units)]

    def view_of_units(self, values: Array, span: slice) -> Array:
        """Return a view of a span of units in one of a `Layer`'s arrays, as an activation takes it.

        The view has a column for each position of each example. So a softmax goes across the maps,
        or across the width of a sequence, at each position.
        """
        if self.outputs_sequence:
            return values[..., span.start // self.positions : span.stop // self.positions, :]
        rows = values[..., span, :]
        if self.outputs_maps:
            *stack, _, examples = rows.shape
            return rows.reshape(*stack, -1, self.positions * examples, copy=False)
        return rows

    def cell(self, unit: int) -> tuple[int, ...]:
        """Return a unit's index along each axis of the output."""
        return cell_in(self.output_shape, unit)

    def activation_of(self, unit: int) -> str:
        """Return the name of a unit's activation."""
        if isinstance(self.activation, str):
            return self.activation
        return self.activation[self.column_of(unit)]

    @cached_property
    def activation_spans(self) -> list[tuple[str, slice]]:
        """Each run of neighbouring units that have one activation, after that one's name."""
        if isinstance(self.activation, str):
            return [(self.activation, slice(0, self.units))]
        runs = [list(units) for _, units in groupby(range(self.units), self.activation_of)]
        return [(self.activation_of(run[0]), slice(run[0], run[-1] + 1)) for run in runs]

    # Its weights.

    @property
    def columns(self) -> int:
        """The number of columns of its weight matrix."""
        return self.output_shape[0] * (self.columns_per_unit or 1)

    @property
    def bias_row(self) -> int:
        """The index of the row of biases, which is also the number of other rows."""
        return self.rows - 1 if self.has_bias and self.rows else self.rows

    @property
    def parameter_count(self) -> int:
        return self.rows * self.columns

    # Its sources.

    @cached_property
    def widths(self) -> tuple[int, ...]:
        """How many values it takes from each source; from a sequence, at one position."""
        return tuple(
            shape[0] if len(shape) == 2 else math.prod(shape) for shape in self.input_shapes
        )

    def spans(self) -> Iterator[tuple[int, range]]:
        """Yield each source, with the places of its values once all sources are concatenated."""
        first = 0
        for layer, width in zip(self.sources, self.widths, strict=True):
            yield layer, range(first, first + width)
            first += width

    def can_also_read(self, shape: tuple[int, ...]) -> bool:
        """Return whether a skip connection may bring it values of this shape."""
        if self.max_sources:
            return False
        return shape == self.output_shape or not self.keeps_shape

    def rows_from(self, origin: UnitAddress) -> list[int]:
        """Return the rows of weights that lie on the connections from a unit."""
        if not self.is_dense:
            return []
        return [span[origin.unit] for layer, span in self.spans() if layer == origin.layer]

    def connections_from(self, unit: int, span: range, targets: range) -> list[tuple[int, int]]:
        """Return the lines to draw from a unit that it reads, each as (row of weights, own unit).

        `span` is the source's range from `spans`, and `targets` are the own units in sight. The
        row is −1 for a line without a weight.
        """
        if self.keeps_shape:
            return [(0 if self.rows else -1, unit)]
        return [(-1, target) for target in targets]


def _common_shape(shapes: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    """Return the one shape that these have. Maps count as a vector if they meet one as long."""
    sizes = {math.prod(shape) for shape in shapes}
    if len(sizes) == 1 and any(form_of(shape) == "vector" for shape in shapes):
        return (math.prod(shapes[0]),)
    if len(set(shapes)) > 1:
        cause = tr(
            "The layers that it reads must have one size, and they have: {sizes}.",
            sizes=show_list(map(show_shape, shapes)),
        )
        raise LayerError("from", cause)
    return shapes[0]


def cell_in(shape: tuple[int, ...], unit: int) -> tuple[int, ...]:
    """Return the index along each axis of a shape, for an element of the flattened array."""
    return tuple(map(int, np.unravel_index(unit, shape)))
