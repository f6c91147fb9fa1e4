"""Positions: a learned row for each place in a sequence, added to whatever stands there."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy import add

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext, LayerSpec, Source


def add_positions(x: Floats, weights: Floats) -> Floats:
    """Add to each position of a sequence its own row of weights.

    Shapes: x (positions, units), weights (most positions, units), result (positions, units).
    """
    return x + weights[: len(x)]


class PositionsSpec(LayerSpec):
    kind = "positions"
    keeps_shape = True
    has_bias = False
    most_reads = 1

    @property
    def rows(self) -> int:
        return self.positions

    @property
    def flops(self) -> int:
        return self.units

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(self.rows, self.columns)[:-1]

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Positions(self, sources, weights, gradient, context)


class Positions(Layer):
    def forward(self) -> None:
        # sum[t, j] = input[t, j] + weight[t, j]
        self.input = self.sources[0].output_with_bias
        rows = np.repeat(self.weights.mT, self.context.examples, axis=-1)
        add(self.input[..., :-1, :], rows, out=self.sum)

    def backward(self) -> None:
        # gradient[t, j] = delta[t, j], summed over the examples
        deltas = self.by_example(self.delta)
        sums = deltas @ np.ones(self.context.examples, deltas.dtype)
        self.gradient.mT[...] = sums.reshape(self.gradient.mT.shape)
        for route in self.routes:
            route.share[...] = self.delta
            if route.adds:
                route.add()
