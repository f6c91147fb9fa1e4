"""A residual sum: layers of one size, added unit by unit. It has no weights."""

from collections.abc import Callable, Sequence

import numpy as np

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext, LayerSpec, Source


def residual_sum(*terms: Floats) -> Floats:
    """Add arrays of the same shape, element by element."""
    return sum(terms[1:], start=terms[0])


class AddSpec(LayerSpec):
    kind = "add"
    keeps_shape = True
    least_reads = 2

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return len(self.sources) * self.units

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.zeros((0, self.columns))

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Add(self, sources, weights, gradient, context)


class Add(Layer):
    def forward(self) -> None:
        # sum[j] = first[j] + second[j] + …
        first, second, *others = (source.output_with_bias[..., :-1, :] for source in self.sources)
        self.input = self.sources[0].output_with_bias
        np.add(first, second, out=self.sum)
        for other in others:
            self.sum += other

    def backward(self) -> None:
        # error[j] = delta[j], for each source
        for route in self.routes:
            if route.adds:
                route.error += self.delta
            else:
                route.share[...] = self.delta
