"""A summary: a sequence's last position, or the mean of them all, as one vector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy import multiply

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext, LayerSpec, Source


def summary(x: Floats, take: str) -> Floats:
    """Return the mean of a sequence's positions, or its last position.

    Shapes: x (positions, units), result (units,).
    """
    vector: Floats = x.mean(axis=0) if take == "mean" else x[-1]
    return vector


@dataclass(frozen=True)
class SummarySpec(LayerSpec):
    take: Literal["last", "mean"] = "last"

    kind = "summary"
    most_reads = 1

    @property
    def options(self) -> dict[str, object]:
        return {"take": self.take}

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return self.units * self.input_shapes[0][1]

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.zeros((0, self.columns))

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Summary(self, sources, weights, gradient, context)


class Summary(Layer):
    spec: SummarySpec

    def forward(self) -> None:
        # part[t] is 1 / length for the mean, or 1 at the last position. Padding has none.
        present = self.context.inputs.present
        if self.spec.take == "mean":
            self.parts = present / present.sum(axis=-2, keepdims=True)
        else:
            self.parts = present.copy()
            self.parts[..., :-1, :] -= present[..., 1:, :]
        # sum[j] = Σₜ part[t] · input[t, j]
        self.input = self.sources[0].output_with_bias
        values = self._split(self.input[..., :-1, :])
        np.einsum("...jte,...te->...je", values, self.parts, out=self.sum)

    def backward(self) -> None:
        for route in self.routes:
            # error[t, j] = part[t] · delta[j]
            share = self._split(route.share)
            multiply(self.delta[..., None, :], self.parts[..., None, :, :], out=share)
            if route.adds:
                route.add()

    def _split(self, values: Array) -> Array:
        return values.reshape(*values.shape[:-1], -1, self.context.examples, copy=False)
