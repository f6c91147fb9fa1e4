"""A network without its numbers: its layers' plans, its heads, and where each weight stands."""

import math
from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from neurosim.engine.layers import INPUTS, Plan
from neurosim.engine.layers.layer import Inner
from neurosim.engine.pencil import Array
from neurosim.engine.settings import Conventions


@dataclass(frozen=True)
class Head:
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
class Shape:
    """All that networks must share to be stacked. Their weights are one flat vector."""

    # The last layer's activations are its heads'.
    plans: tuple[Plan, ...]
    heads: tuple[Head, ...]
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
        return math.prod(self.gives(INPUTS)), *(plan.units for plan in self.plans)

    @property
    def layout(self) -> object:
        """Equal for two shapes in which each address means the same number."""
        return [(plan.kind, plan.reads, plan.sees, plan.gives, plan.rows) for plan in self.plans]

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        return tuple(accumulate((plan.count for plan in self.plans), initial=0))

    @property
    def count(self) -> int:
        """How many weights and biases there are. It says little of the work: see `products`."""
        return self.offsets[-1]

    @cached_property
    def products(self) -> int:
        """The arithmetic that one example takes on the way forward."""
        return sum(plan.products for plan in self.plans)

    @cached_property
    def values(self) -> int:
        """How many inputs and outputs one example has, in all of the layers."""
        return sum(self.sizes)

    @property
    def depth(self) -> int:
        return len(self.plans)

    @property
    def widest(self) -> int:
        """The most weights that a unit has, besides its bias."""
        return max(plan.bias for plan in self.plans)

    @cached_property
    def has_positions(self) -> bool:
        """Some layer does its work again at each of several positions."""
        return self.has_maps or bool(self.length)

    @cached_property
    def has_maps(self) -> bool:
        return any(plan.gives_maps for plan in self.plans)

    @cached_property
    def length(self) -> int:
        """The positions of an example, with any padding; 0 if it is no sequence."""
        return self.gives(INPUTS)[1] if len(self.gives(INPUTS)) == 2 else 0

    @property
    def answers_each_position(self) -> bool:
        return self.plans[-1].gives_sequence

    @cached_property
    def is_recurrent(self) -> bool:
        return any(plan.is_recurrent for plan in self.plans)

    @cached_property
    def calls(self) -> int:
        return sum(plan.calls for plan in self.plans)

    @cached_property
    def is_chain(self) -> bool:
        """Each layer reads the one before it, and no other."""
        return all(plan.reads == (layer - 1,) for layer, plan in enumerate(self.plans))

    @cached_property
    def inner(self) -> tuple[Inner, ...]:
        """All that its layers work out on the way to their sums."""
        return tuple(dict.fromkeys(each for plan in self.plans for each in plan.inner))

    @cached_property
    def hidden_activations(self) -> frozenset[str]:
        """Those that were chosen for some hidden unit."""
        chosen = (plan for plan in self.plans[:-1] if plan.has_activation)
        return frozenset(name for plan in chosen for name, _ in plan.stretches)

    @property
    def activations(self) -> frozenset[str]:
        return self.hidden_activations | {head.activation for head in self.heads}

    def gives(self, layer: int) -> tuple[int, ...]:
        """The shape of a layer's outputs, or of the inputs."""
        return self.plans[0].sees[0] if layer == INPUTS else self.plans[layer].gives

    def shows_maps(self, layer: int) -> bool:
        """A picture is taken as maps only by a network that slides a window over it."""
        return self.has_maps and len(self.gives(layer)) == 3

    def readers(self, layer: int) -> list[int]:
        return [reader for reader, plan in enumerate(self.plans) if layer in plan.reads]

    def above(self, layer: int) -> "Shape | None":
        """The later layers as a network whose inputs are this one; none if a skip passes it."""
        shift, later = layer - INPUTS, self.plans[layer + 1 :]
        if any(min(plan.reads) < layer for plan in later):
            return None
        plans = (replace(plan, reads=tuple(k - shift for k in plan.reads)) for plan in later)
        return replace(self, plans=tuple(plans))

    def matrices(self, flat: Array) -> list[Array]:
        """A view of each layer's part of a flat vector: a column a unit, and the biases last."""
        return [
            flat[..., start : start + plan.count].reshape(*flat.shape[:-1], plan.rows, plan.columns)
            for start, plan in zip(self.offsets, self.plans, strict=False)
        ]

    def index(self, layer: int, source: int, unit: int) -> int:
        """Where a weight stands in the flat vector. The last source is the bias.

        Here, and in `place`, a whole filter counts as one unit.
        """
        return self.offsets[layer] + source * self.plans[layer].columns + unit

    def place(self, index: int) -> tuple[int, int, int]:
        """The layer, source and unit of a place in the flat vector."""
        layer = bisect_right(self.offsets, index) - 1
        return layer, *divmod(index - self.offsets[layer], self.plans[layer].columns)

    def head(self, unit: int) -> Head:
        return next(head for head in self.heads if unit < head.span.stop)

    def activation(self, layer: int, unit: int) -> str:
        is_last = layer == self.depth - 1
        return self.head(unit).activation if is_last else self.plans[layer].activation_of(unit)

    def stretches(self, layer: int) -> list[tuple[str, slice]]:
        """Each activation of a layer, with the neighbouring units that have it."""
        if layer < self.depth - 1:
            return self.plans[layer].stretches
        return [(head.activation, head.span) for head in self.heads]
