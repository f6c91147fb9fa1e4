"""A network without its numbers: its layers' plans, its heads, and where each weight stands."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.settings import Conventions


@dataclass(frozen=True)
class OutputHead:
    """The output units that answer for one target."""

    first: int
    units: int
    activation: str
    loss: str
    # The target values for "no" and for "yes", when the target is a class.
    levels: tuple[float, float] | None = None
    # With a target at each position, `first` and `units` count the units of one position.
    positions: int = 1
    # A target is given as its class's number, since a 1 among thousands of zeros wastes memory.
    is_numbered: bool = False
    # Of two classes: the probability from which the answer is the second, if not a half.
    cutoff: float | None = None

    @property
    def span(self) -> slice:
        return slice(self.first * self.positions, (self.first + self.units) * self.positions)

    def place(self, unit: int) -> int:
        """Which of its units this one of the last layer's is, at whatever position."""
        return unit // self.positions - self.first


@dataclass(frozen=True)
class Architecture:
    """All that networks must share to be stacked. Their weights are one flat vector."""

    # The last layer's activations are its heads'.
    specs: tuple[LayerSpec, ...]
    heads: tuple[OutputHead, ...]
    conventions: Conventions
    # "float64", "float32", or "object" for exact fractions.
    dtype: str = "float64"
    # The weights were typed, so a sum may fall exactly on ReLU's kink.
    typed: bool = False
    # A set's loss is the mean over all of its positions, rather than over its examples.
    counts_positions: bool = False

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The number of inputs, then each layer's number of units."""
        return math.prod(self.output_shape(INPUTS)), *(spec.units for spec in self.specs)

    @property
    def layout(self) -> object:
        """Equal for two shapes in which each address means the same number."""
        return [
            (spec.kind, spec.sources, spec.input_shapes, spec.output_shape, spec.rows)
            for spec in self.specs
        ]

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        return tuple(accumulate((spec.parameter_count for spec in self.specs), initial=0))

    @property
    def parameter_count(self) -> int:
        """How many weights and biases there are. It says little of the work: see `products`."""
        return self.offsets[-1]

    @cached_property
    def flops(self) -> int:
        """The arithmetic that one example takes on the way forward."""
        return sum(spec.flops for spec in self.specs)

    @cached_property
    def values(self) -> int:
        """How many inputs and outputs one example has, in all of the layers."""
        return sum(self.sizes)

    @property
    def depth(self) -> int:
        return len(self.specs)

    @property
    def widest(self) -> int:
        """The most weights that a unit has, besides its bias."""
        return max(spec.bias_row for spec in self.specs)

    @cached_property
    def has_positions(self) -> bool:
        """Some layer does its work again at each of several positions."""
        return self.has_maps or bool(self.sequence_length)

    @cached_property
    def has_maps(self) -> bool:
        return any(spec.outputs_maps for spec in self.specs)

    @cached_property
    def sequence_length(self) -> int:
        """The positions of an example, with any padding; 0 if it is no sequence."""
        return self.output_shape(INPUTS)[1] if len(self.output_shape(INPUTS)) == 2 else 0

    @property
    def answers_each_position(self) -> bool:
        return self.specs[-1].outputs_sequence

    @cached_property
    def is_recurrent(self) -> bool:
        return any(spec.is_recurrent for spec in self.specs)

    @cached_property
    def calls(self) -> int:
        return sum(spec.calls for spec in self.specs)

    @cached_property
    def is_chain(self) -> bool:
        """Each layer reads the one before it, and no other."""
        return all(spec.sources == (layer - 1,) for layer, spec in enumerate(self.specs))

    @cached_property
    def inner(self) -> tuple[InnerValue, ...]:
        """All that its layers work out on the way to their sums."""
        return tuple(dict.fromkeys(each for spec in self.specs for each in spec.inner))

    @cached_property
    def hidden_activations(self) -> frozenset[str]:
        """Those that were chosen for some hidden unit."""
        chosen = (spec for spec in self.specs[:-1] if spec.has_activation)
        return frozenset(name for spec in chosen for name, _ in spec.stretches)

    @property
    def activations(self) -> frozenset[str]:
        return self.hidden_activations | {head.activation for head in self.heads}

    def output_shape(self, layer: int) -> tuple[int, ...]:
        """The shape of a layer's outputs, or of the inputs."""
        return self.specs[0].input_shapes[0] if layer == INPUTS else self.specs[layer].output_shape

    def shows_maps(self, layer: int) -> bool:
        """A picture is taken as maps only by a network that slides a window over it."""
        return self.has_maps and len(self.output_shape(layer)) == 3

    def readers(self, layer: int) -> list[int]:
        return [reader for reader, spec in enumerate(self.specs) if layer in spec.sources]

    def above(self, layer: int) -> "Architecture | None":
        """The later layers as a network whose inputs are this one; none if a skip passes it."""
        shift, later = layer - INPUTS, self.specs[layer + 1 :]
        if any(min(spec.sources) < layer for spec in later):
            return None
        specs = (replace(spec, sources=tuple(k - shift for k in spec.sources)) for spec in later)
        return replace(self, specs=tuple(specs))

    def matrices(self, flat: Array) -> list[Array]:
        """A view of each layer's part of a flat vector: a column a unit, and the biases last."""
        return [
            flat[..., start : start + spec.parameter_count].reshape(
                *flat.shape[:-1], spec.rows, spec.columns
            )
            for start, spec in zip(self.offsets, self.specs, strict=False)
        ]

    def index(self, layer: int, source: int, unit: int) -> int:
        """Where a weight stands in the flat vector. The last source is the bias.

        Here, and in `place`, a whole filter counts as one unit.
        """
        return self.offsets[layer] + source * self.specs[layer].columns + unit

    def place(self, index: int) -> tuple[int, int, int]:
        """The layer, source and unit of a place in the flat vector."""
        layer = bisect_right(self.offsets, index) - 1
        return layer, *divmod(index - self.offsets[layer], self.specs[layer].columns)

    def head(self, unit: int) -> OutputHead:
        return next(head for head in self.heads if unit < head.span.stop)

    def activation(self, layer: int, unit: int) -> str:
        is_last = layer == self.depth - 1
        return self.head(unit).activation if is_last else self.specs[layer].activation_of(unit)

    def stretches(self, layer: int) -> list[tuple[str, slice]]:
        """Each activation of a layer, with the neighbouring units that have it."""
        if layer < self.depth - 1:
            return self.specs[layer].stretches
        return [(head.activation, head.span) for head in self.heads]
