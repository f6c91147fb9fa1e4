"""A summary: a sequence's last position, or the mean of them all, as one vector."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.options import Option
from neurosim.engine.layers.spec import LayerSpec


def summary(x: Floats, take: str) -> Floats:
    """Return the mean of a sequence's positions, or its last position.

    Shapes: x (positions, units), result (units,).
    """
    vector: Floats = x.mean(axis=0) if take == "mean" else x[-1]
    return vector


@dataclass(frozen=True)
class SummarySpec(LayerSpec):
    """Describes a summary. It has no weights."""

    take: Option[Literal["last", "mean"]] = "last"

    kind = "summary"
    required_form = "sequence"
    ends_sequence = True
    has_units_key = False
    max_sources = 1

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        return self.input_shapes[0][:1]

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return self.units * self.input_shapes[0][1]

    def build(self, context: LayerContext) -> Layer:
        return Summary(self, context)


class Summary(Layer):
    """Computes `summary` for a batch of sequences of unequal lengths, as a weighted sum."""

    def __init__(self, spec: SummarySpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.spec = spec

    def forward(self) -> None:
        # factor[t] is 1 / length for the mean, or else 1 at the last position. Padding gets 0.
        present = self.context.inputs.present
        if self.spec.take == "mean":
            self.factors = present / present.sum(axis=-2, keepdims=True)
        else:
            self.factors = present.copy()
            self.factors[..., :-1, :] -= present[..., 1:, :]
        # sum[j] = Σₜ factor[t] · input[t, j]
        self.input = self.sources[0].output_with_bias
        values = self._split_columns(self.input[..., :-1, :])
        np.einsum("...jte,...te->...je", values, self.factors, out=self.sum)

    def backward(self) -> None:
        for edge in self.gradient_edges:
            # error[t, j] = factor[t] · delta[j]
            share = self._split_columns(edge.share)
            np.multiply(self.delta[..., None, :], self.factors[..., None, :, :], out=share)
            if edge.accumulates:
                edge.add_share()

    def _split_columns(self, values: Array) -> Array:
        """Return a view of a sequence's array as (units, positions, examples)."""
        return values.reshape(*values.shape[:-1], -1, self.context.examples, copy=False)
