"""A dense layer: each unit has a weight for every value that the layer reads.

On a sequence, the same weights are used at each position.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.spec import LayerSpec, UnitAddress
from neurosim.language import tr


def dense(x: Floats, weights: Floats, biases: Floats) -> Floats:
    """Return each unit's weighted sum of the inputs, plus its bias.

    Shapes: x (..., inputs), weights (inputs, units), biases (units,), result (..., units).
    """
    return x @ weights + biases


class DenseSpec(LayerSpec):
    """Describes a dense layer. Its weights have a row for each input, then the biases."""

    kind = "dense"
    takes_dropout = True
    is_dense = True
    has_activation = True
    columns_per_unit = 1

    def size_rule(self, key: Literal["activation", "weights", "biases"]) -> str:
        if key != "weights":
            return super().size_rule(key)
        return tr(
            "It needs a row for each input ({inputs}), with a number for each unit ({units}).",
            inputs=self.bias_row,
            units=self.columns,
        )

    def connections_from(self, unit: int, span: range, targets: range) -> list[tuple[int, int]]:
        return [(span.start + unit, target) for target in targets]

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

    @property
    def is_linear(self) -> bool:
        return True

    def build(self, context: LayerContext) -> Layer:
        return Dense(self, context)


class Dense(Layer):
    """Computes `dense` for a batch, and its gradients."""

    def __init__(self, spec: DenseSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.weights_by_unit = self.weights.mT
        self.delta_by_example = self.delta.mT
        # product(a, b, c) puts a @ b into c. `dot` is the quicker, but it cannot take a stack.
        self.product: Callable[..., Array] = np.matmul if self.stack else np.ndarray.dot
        source_rows = [slice(span.start, span.stop) for _, span in spec.spans()]
        self._weights_by_edge = [
            (edge, self.weights[..., rows, :])
            for edge, rows in zip(self.edge_by_source, source_rows, strict=True)
            if edge
        ]
        # Several sources are copied end to end into one input. A single one is read where it is.
        self._input_parts: list[Array] = []
        if len(self.sources) > 1:
            self.input = np.ones((*self.stack, spec.rows, self.sum.shape[-1]), self.dtype)
            self._input_parts = [self.input[..., rows, :] for rows in source_rows]

    def forward(self) -> None:
        if self._input_parts:
            for part, source in zip(self._input_parts, self.sources, strict=True):
                part[...] = source.output_with_bias[..., :-1, :]
        else:
            self.input = self.sources[0].output_with_bias
        # sum[j] = Σₖ input[k] · weight[k, j]
        self.product(self.weights_by_unit, self.input, self.sum)
        for tie in self.ties:
            settle(self.sum, abs(self.weights_by_unit) @ abs(self.input), tie)

    def backward(self) -> None:
        product = self.product
        # gradient[k, j] = input[k] · delta[j], summed over the examples
        product(self.input, self.delta_by_example, self.gradient)
        for edge, weights in self._weights_by_edge:
            # error[k] = Σⱼ weight[k, j] · delta[j]
            product(weights, self.delta, edge.share)
            if edge.accumulates:
                edge.add_share()
