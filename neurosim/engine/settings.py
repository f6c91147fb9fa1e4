"""What the engine is told: a network's shape, how to train it, and the textbook's conventions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, Literal

from msgspec import Meta, Struct

from neurosim.engine.pencil import Array

MOST_EPOCHS = 1_000_000

Rule = Literal["backprop", "perceptron", "adaline"]
OptimizerName = Literal["sgd", "momentum", "rmsprop", "adam"]
Amount = Annotated[float, Meta(ge=0, le=1e30)]
Portion = Annotated[float, Meta(ge=0, lt=1)]
Seed = Annotated[int, Meta(ge=0, le=2**53)]


class Document(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Any part of a project: immutable, and strict about its keys."""


class Training(Document, frozen=True):
    rule: Rule = "backprop"
    loss: Literal["squared", "log"] | None = None
    optimizer: OptimizerName = "sgd"
    rate: Amount = 0.1
    batch: Annotated[int, Meta(ge=1, le=10**9)] = 1
    epochs: Annotated[int, Meta(ge=0, le=MOST_EPOCHS)] = 100
    shuffle: bool = False
    seed: Seed = 0
    l1: Amount = 0.0
    l2: Amount = 0.0
    train_biases: bool = True
    momentum: Portion = 0.9
    decay: Portion = 0.9
    # None is the optimizer's own: 1e-7 for RMS-Prop, 1e-8 for Adam.
    epsilon: Annotated[float, Meta(ge=1e-30, le=1)] | None = None
    # Early stopping: how many epochs to wait for a better validation loss.
    patience: Annotated[int, Meta(ge=1, le=MOST_EPOCHS)] | None = None


class Conventions(Document, frozen=True):
    step_at_zero: Literal[0, 1] = 1
    dead_zone: Amount | None = None
    perceptron_update: Literal["error", "target"] = "error"
    batch: Literal["mean", "sum"] = "mean"
    half: bool = True


@dataclass(frozen=True)
class Head:
    """The output units that answer for one target."""

    first: int
    units: int
    activation: str
    loss: str
    # The target values for "no" and for "yes", when the target is a class.
    levels: tuple[float, float] | None = None

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.units)


@dataclass(frozen=True)
class Shape:
    """All that networks must share to be stacked."""

    # The number of inputs, then each layer's number of units.
    sizes: tuple[int, ...]
    hidden: tuple[str, ...]
    heads: tuple[Head, ...]
    conventions: Conventions
    # "float64", "float32", or "object" for exact fractions.
    dtype: str = "float64"
    # The weights were typed, so a sum may fall exactly on ReLU's kink.
    typed: bool = False

    @cached_property
    def offsets(self) -> tuple[int, ...]:
        counts = ((inputs + 1) * units for inputs, units in pairwise(self.sizes))
        return tuple(accumulate(counts, initial=0))

    @property
    def count(self) -> int:
        """How many weights and biases there are."""
        return self.offsets[-1]

    @property
    def depth(self) -> int:
        return len(self.sizes) - 1

    def matrices(self, flat: Array) -> list[Array]:
        """A view of each layer's part of a flat vector: a row an input, then the biases' row."""
        return [
            flat[..., start:stop].reshape(*flat.shape[:-1], -1, units)
            for (start, stop), units in zip(pairwise(self.offsets), self.sizes[1:], strict=True)
        ]

    def index(self, layer: int, source: int, unit: int) -> int:
        """Where a weight stands in the flat vector. The last source is the bias."""
        return self.offsets[layer] + source * self.sizes[layer + 1] + unit

    def place(self, index: int) -> tuple[int, int, int]:
        """The layer, source and unit of a place in the flat vector."""
        layer = sum(index >= offset for offset in self.offsets[1:])
        return layer, *divmod(index - self.offsets[layer], self.sizes[layer + 1])

    def head(self, unit: int) -> Head:
        return next(head for head in self.heads if unit < head.first + head.units)

    def activation(self, layer: int, unit: int) -> str:
        return self.hidden[layer] if layer < len(self.hidden) else self.head(unit).activation
