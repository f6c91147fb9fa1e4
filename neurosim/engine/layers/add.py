"""A residual sum: layers of one size, added unit by unit. It has no weights."""

import numpy as np

from neurosim.engine.arithmetic import Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.spec import LayerSpec


def residual_sum(*terms: Floats) -> Floats:
    """Add arrays of the same shape, element by element."""
    return sum(terms[1:], start=terms[0])


class AddSpec(LayerSpec):
    """Describes a residual sum."""

    kind = "add"
    keeps_shape = True
    min_sources = 2

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return len(self.sources) * self.units

    @property
    def is_linear(self) -> bool:
        return True

    def build(self, context: LayerContext) -> Layer:
        return Add(self.output_shape, context)


class Add(Layer):
    """Computes `residual_sum` for a batch, and passes its delta back to each source."""

    def forward(self) -> None:
        # sum[j] = first[j] + second[j] + …
        first, second, *others = (source.output_with_bias[..., :-1, :] for source in self.sources)
        self.input = self.sources[0].output_with_bias
        np.add(first, second, out=self.sum)
        for other in others:
            self.sum += other

    def backward(self) -> None:
        # error[j] = delta[j], for each source
        for edge in self.gradient_edges:
            if edge.accumulates:
                edge.error += self.delta
            else:
                edge.share[...] = self.delta
