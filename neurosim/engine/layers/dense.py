"""A dense layer: each unit has a weight for every value that the layer reads.

On a sequence, the same weights work at each position. A product goes into its last argument.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import INPUTS, Layer, LayerContext, LayerSpec, Source, UnitAddress


def dense(x: Floats, weights: Floats, biases: Floats) -> Floats:
    """Return each unit's weighted sum of the inputs, plus its bias.

    Shapes: x (..., inputs), weights (inputs, units), biases (units,), result (..., units).
    """
    return x @ weights + biases


class DenseSpec(LayerSpec):
    kind = "dense"
    has_own_units = has_activation = True
    parts = 1

    @property
    def rows(self) -> int:
        return sum(self.widths) + 1

    @property
    def flops(self) -> int:
        return self.parameter_count * self.positions

    @cached_property
    def origins(self) -> Sequence[UnitAddress]:
        return [
            UnitAddress(layer, unit) for layer, span in self.spans() for unit in range(len(span))
        ]

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(sum(self.widths), self.columns)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Dense(self, sources, weights, gradient, context)


class Dense(Layer):
    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        self.weights_by_unit, self.delta_by_example = weights.mT, self.delta.mT
        # Both are the matrix product; `dot` is the quicker, but knows nothing of stacks.
        self.product: Callable[..., Array] = np.ndarray.dot if weights.ndim == 2 else np.matmul
        rows = {layer: np.s_[..., span.start : span.stop, :] for layer, span in spec.spans()}
        hidden = (weights[own] for layer, own in rows.items() if layer != INPUTS)
        self._weights_by_route = list(zip(self.routes, hidden, strict=True))
        # Several sources are copied end to end into one input. A single one is read where it is.
        self._parts: list[Array] = []
        if len(sources) > 1:
            self.input = np.ones((*weights.shape[:-1], self.sum.shape[-1]), weights.dtype)
            self._parts = [self.input[own] for own in rows.values()]

    def forward(self) -> None:
        if self._parts:
            for part, source in zip(self._parts, self.sources, strict=True):
                part[...] = source.output_with_bias[..., :-1, :]
        else:
            self.input = self.sources[0].output_with_bias
        # sum[j] = Σₖ input[k] · weight[k, j]
        self.product(self.weights_by_unit, self.input, self.sum)
        for edge in self.edges:
            settle(self.sum, abs(self.weights_by_unit) @ abs(self.input), edge)

    def backward(self) -> None:
        product = self.product
        # gradient[k, j] = input[k] · delta[j], summed over the examples
        product(self.input, self.delta_by_example, self.gradient)
        for route, weights in self._weights_by_route:
            # error[k] = Σⱼ weight[k, j] · delta[j]
            product(weights, self.delta, route.share)
            if route.adds:
                route.add()
