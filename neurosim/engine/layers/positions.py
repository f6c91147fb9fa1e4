"""Positions: a learned row for each place in a sequence, added to whatever stands there."""

import numpy as np

from neurosim.engine.arithmetic import Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.spec import LayerSpec, Names


def add_positions(x: Floats, weights: Floats) -> Floats:
    """Add to each position of a sequence its own row of weights.

    Shapes: x (positions, units), weights (most positions, units), result (positions, units).
    """
    return x + weights[: len(x)]


class PositionsSpec(LayerSpec):
    """Describes a layer of learned positions. Its weights have a row for each position."""

    kind = "positions"
    required_form = "sequence"
    keeps_shape = True
    has_bias = False
    max_sources = 1

    @property
    def rows(self) -> int:
        return self.positions

    @property
    def flops(self) -> int:
        return self.units

    def source_name(self, names: Names, layer: int, row: int) -> str:
        return names.cell_name([row])

    def build(self, context: LayerContext) -> Layer:
        return Positions(self.output_shape, context)


class Positions(Layer):
    """Computes `add_positions` for a batch, and its gradients."""

    def forward(self) -> None:
        # sum[t, j] = input[t, j] + weight[t, j]
        self.input = self.sources[0].output_with_bias
        repeated = np.repeat(self.weights.mT, self.context.examples, axis=-1)
        np.add(self.input[..., :-1, :], repeated, out=self.sum)

    def backward(self) -> None:
        # gradient[t, j] = delta[t, j], summed over the examples
        sums = self.by_example(self.delta) @ np.ones(self.context.examples, self.dtype)
        self.gradient.mT[...] = sums.reshape(self.gradient.mT.shape)
        for edge in self.gradient_edges:
            # error[t, j] = delta[t, j]
            edge.share[...] = self.delta
            if edge.accumulates:
                edge.add_share()
