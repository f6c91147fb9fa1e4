"""A trial kind of layer with weights: a PReLU, which is a leaky ReLU that learns its slopes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.options import Option
from neurosim.engine.layers.spec import DrawWeights, LayerSpec


def prelu(x: Floats, slopes: Floats) -> Floats:
    """Keep the positive values, and multiply the others by their slopes.

    Shapes: x (units,) or (positions, units), slopes (units,), result as x.
    """
    return np.where(x > 0, x, slopes * x)


# This is min(x, 0), which a slope multiplies. The explanation of its gradient needs to name it.
NEGATIVE = InnerValue("neg")


@dataclass(frozen=True)
class PreluSpec(LayerSpec):
    """Describes a PReLU. Its matrix is one row, with a slope for each unit or each map."""

    start_slope: Option[Annotated[float, Meta(ge=0, le=1)]] = 0.25

    kind = "prelu"
    keeps_shape = True
    has_bias = False
    max_sources = 1
    start_options = ("start_slope",)

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return (NEGATIVE,)

    @property
    def rows(self) -> int:
        return 1

    @property
    def file_shape(self) -> tuple[int, ...]:
        return (self.columns,)

    @property
    def flops(self) -> int:
        return self.units

    def initial_weights(self, draw: DrawWeights) -> Array:
        return np.full((1, self.columns), self.start_slope)

    def build(self, context: LayerContext) -> Layer:
        return Prelu(self, context)


class Prelu(Layer):
    """Computes `prelu` for a batch, and its gradients."""

    def __init__(self, spec: PreluSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        # The cells of a map are neighbouring rows, which share a slope.
        self._rows_per_slope = self.sum.shape[-2] // spec.columns
        self.negative = self.zeros(*self.sum.shape[-2:])

    def _slopes(self) -> Array:
        """Return the slope for each row of `sum`, in the shape (rows, 1)."""
        return np.repeat(self.weights[..., 0, :], self._rows_per_slope, axis=-1)[..., None]

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        x = self.input[..., :-1, :]
        np.minimum(x, 0, out=self.negative)
        self.sum[...] = np.where(x > 0, x, self._slopes() * x)

    def backward(self) -> None:
        # A slope's gradient is δ · min(x, 0), summed over its positions and the examples.
        products = (self.negative * self.delta).reshape(*self.gradient.shape, -1)
        self.gradient[...] = products.sum(axis=-1)
        x = self.input[..., :-1, :]
        for edge in self.gradient_edges:
            edge.share[...] = self.delta * np.where(x > 0, 1, self._slopes())
            if edge.accumulates:
                edge.add_share()

    def reveal(self) -> dict[InnerValue, Array]:
        return {NEGATIVE: self.negative}
