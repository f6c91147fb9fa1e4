"""A network without its numbers: its layers, its output heads, and where each weight is kept."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.spec import Form
from neurosim.engine.settings import Conventions

_Spec = TypeVar("_Spec", bound=LayerSpec)


@dataclass(frozen=True)
class OutputHead:
    """The output units that answer for one target."""

    # The first of them in the last layer, and how many there are.
    first: int
    units: int
    activation: str
    loss: str
    # The target values for "no" and for "yes", when the target is a class.
    no_yes_values: tuple[float, float] | None = None
    # With a target at each position, `first` and `units` count the units of one position.
    positions: int = 1
    # A target is given as its class's number, since a 1 among thousands of zeros wastes memory.
    is_numbered: bool = False
    # Of two classes: the probability from which the answer is the second, if not a half.
    cutoff: float | None = None

    @property
    def is_class(self) -> bool:
        """Whether the target is a class, and not a number."""
        return self.no_yes_values is not None

    @property
    def span(self) -> slice:
        """Its units in the last layer, at all positions."""
        return slice(self.first * self.positions, (self.first + self.units) * self.positions)

    def place(self, unit: int) -> int:
        """Return the index within this head of a unit of the last layer, at any position."""
        return unit // self.positions - self.first


@dataclass(frozen=True)
class Architecture:
    """Describes a network. Networks that share one can be trained together, as a stack.

    A network's numbers are one flat vector: each layer's weight matrix in turn, and then the state
    of any layers that have some. Whatever copies, saves or stacks the weights thus takes that too.
    """

    # The last layer's activations are its heads'.
    specs: tuple[LayerSpec, ...]
    heads: tuple[OutputHead, ...]
    conventions: Conventions
    # "float64", "float32", or "object" for exact fractions.
    dtype: str = "float64"
    # The weights were typed, so a sum may fall exactly on ReLU's kink.
    has_typed_weights: bool = False
    # A set's loss is the mean over all of its positions, rather than over its examples.
    counts_positions: bool = False

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's number of units."""
        return math.prod(self.output_shape(INPUTS)), *(spec.units for spec in self.specs)

    @property
    def layout(self) -> object:
        """A value that is equal for two architectures in which each address means the same."""
        return [
            (spec.kind, spec.sources, spec.input_shapes, spec.output_shape, spec.rows)
            for spec in self.specs
        ]

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        """Where each layer's weights begin in the flat vector, and then where the last end."""
        return tuple(accumulate((spec.parameter_count for spec in self.specs), initial=0))

    @property
    def parameter_count(self) -> int:
        """How many weights and biases there are. It says little of the work: see `flops`."""
        return self.offsets[-1]

    @cached_property
    def initial_state(self) -> Array:
        """The starting values of all the layers' state, which follow the weights in the vector."""
        return np.concatenate([spec.initial_state for spec in self.specs])

    @cached_property
    def _state_offsets(self) -> tuple[int, ...]:
        return tuple(accumulate((len(spec.initial_state) for spec in self.specs), initial=0))

    @property
    def state_count(self) -> int:
        """How many numbers the layers remember without learning them. Most networks have none."""
        return self._state_offsets[-1]

    @cached_property
    def flops(self) -> int:
        """Roughly how many multiplications one example takes in the forward pass."""
        return sum(spec.flops for spec in self.specs)

    @cached_property
    def values(self) -> int:
        """How many inputs and outputs one example has, in all of the layers."""
        return sum(self.sizes)

    @property
    def depth(self) -> int:
        """The number of layers, not counting the inputs."""
        return len(self.specs)

    @property
    def widest(self) -> int:
        """The most weights that a unit has, besides its bias."""
        return max(spec.bias_row for spec in self.specs)

    @cached_property
    def has_maps_or_sequence(self) -> bool:
        """Whether some layer repeats its work at each cell of a map or position of a sequence."""
        return self.form != "vector"

    @cached_property
    def form(self) -> Form:
        """The form that the network works in, by which a view chooses how to show it.

        A picture that only dense layers read counts as a vector.
        """
        if self.sequence_length:
            return "sequence"
        return "maps" if self.has_maps else "vector"

    @cached_property
    def has_maps(self) -> bool:
        return any(spec.outputs_maps for spec in self.specs)

    @cached_property
    def sequence_length(self) -> int:
        """The number of positions of an example, with any padding; 0 if it is not a sequence."""
        return self.output_shape(INPUTS)[1] if len(self.output_shape(INPUTS)) == 2 else 0

    @property
    def answers_each_position(self) -> bool:
        return self.specs[-1].outputs_sequence

    @cached_property
    def is_recurrent(self) -> bool:
        return any(spec.is_recurrent for spec in self.specs)

    @cached_property
    def calls(self) -> int:
        """How many calls its layers make to NumPy, as a multiple of one dense layer's."""
        return sum(spec.calls for spec in self.specs)

    @cached_property
    def is_chain(self) -> bool:
        """Whether each layer reads the one before it, and no other."""
        return all(spec.sources == (layer - 1,) for layer, spec in enumerate(self.specs))

    @cached_property
    def inner(self) -> tuple[InnerValue, ...]:
        """The intermediate values of all its layers, each listed once."""
        return tuple(dict.fromkeys(inner for spec in self.specs for inner in spec.inner))

    @cached_property
    def hidden_activations(self) -> frozenset[str]:
        """The names of the activations that were chosen for some hidden unit."""
        chosen = (spec for spec in self.specs[:-1] if spec.has_activation)
        return frozenset(name for spec in chosen for name, _ in spec.activation_spans)

    @property
    def activations(self) -> frozenset[str]:
        return self.hidden_activations | {head.activation for head in self.heads}

    def output_shape(self, layer: int) -> tuple[int, ...]:
        """Return the shape of a layer's outputs, or of the inputs."""
        return self.specs[0].input_shapes[0] if layer == INPUTS else self.specs[layer].output_shape

    def shows_maps(self, layer: int) -> bool:
        """Return whether a layer is drawn as maps. A picture is, only if a window slides on it."""
        return self.has_maps and len(self.output_shape(layer)) == 3

    def specs_of_kind(self, spec_class: type[_Spec]) -> dict[int, _Spec]:
        """Return the layers of one kind by their indices, for a view that is about that kind."""
        return {
            index: spec for index, spec in enumerate(self.specs) if isinstance(spec, spec_class)
        }

    def readers(self, layer: int) -> list[int]:
        """Return the layers that read this one."""
        return [reader for reader, spec in enumerate(self.specs) if layer in spec.sources]

    def above(self, layer: int) -> "Architecture | None":
        """Return the later layers as a network that reads this one; None if a skip passes it."""
        later = self.specs[layer + 1 :]
        if any(min(spec.sources) < layer for spec in later):
            return None
        shift = layer - INPUTS
        specs = []
        for spec in later:
            specs.append(replace(spec, sources=tuple(source - shift for source in spec.sources)))
        return replace(self, specs=tuple(specs))

    def matrices(self, flat: Array) -> list[Array]:
        """Return a view of each layer's weights in a flat vector, as (rows, columns)."""
        return [
            flat[..., start : start + spec.parameter_count].reshape(
                *flat.shape[:-1], spec.rows, spec.columns
            )
            for start, spec in zip(self.offsets, self.specs, strict=False)
        ]

    def states(self, flat: Array) -> list[Array]:
        """Return a view of each layer's state in a flat vector. Most of them are empty."""
        # Counting from the end lets `above` use a vector from which earlier weights were cut off.
        first = flat.shape[-1] - self.state_count
        return [
            flat[..., first + start : first + stop] for start, stop in pairwise(self._state_offsets)
        ]

    def index(self, layer: int, source: int, unit: int) -> int:
        """Return where a weight stands in the flat vector.

        `source` and `unit` are its row and its column. So the last source is the bias, and a whole
        filter counts as one unit.
        """
        spec = self.specs[layer]
        if source >= spec.rows:
            # Otherwise it would be taken for a weight of the next layer.
            raise IndexError(f"Layer {layer} has no row {source} of weights.")
        return self.offsets[layer] + source * spec.columns + unit

    def place(self, index: int) -> tuple[int, int, int]:
        """Return the layer, the row and the column of a weight in the flat vector."""
        layer = bisect_right(self.offsets, index) - 1
        return layer, *divmod(index - self.offsets[layer], self.specs[layer].columns)

    def head(self, unit: int) -> OutputHead:
        """Return the head to which a unit of the last layer belongs."""
        return next(head for head in self.heads if unit < head.span.stop)

    def activation(self, layer: int, unit: int) -> str:
        """Return the name of a unit's activation."""
        is_last = layer == self.depth - 1
        return self.head(unit).activation if is_last else self.specs[layer].activation_of(unit)

    def activation_spans(self, layer: int) -> list[tuple[str, slice]]:
        """Return each activation of a layer, with the span of neighbouring units that have it."""
        if layer < self.depth - 1:
            return self.specs[layer].activation_spans
        return [(head.activation, head.span) for head in self.heads]
