"""An embedding: a row of weights for each token, which stands for that token wherever it occurs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext, LayerSpec, Source


def embedding(tokens: NDArray[np.intp], weights: Floats) -> Floats:
    """Return the row of weights that each token's number picks.

    Shapes: tokens (positions,), weights (vocabulary, units), result (positions, units).
    """
    return weights[tokens]


# Up to so many tokens, one product with 0s and 1s is quicker than fetching each row.
_FEW_TOKENS = 100


@dataclass(frozen=True)
class EmbeddingSpec(LayerSpec):
    """It reads a token's number at each position."""

    tokens: int = 1

    kind = "embedding"
    has_bias = False
    parts = most_reads = 1

    @property
    def rows(self) -> int:
        return self.tokens

    @property
    def flops(self) -> int:
        return 20 * self.units

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(self.tokens, self.columns)[:-1]

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        kind = OneHot if self.tokens <= _FEW_TOKENS else Lookup
        return kind(self, sources, weights, gradient, context)


class Lookup(Layer):
    def forward(self) -> None:
        # sum[j] = weight[token, j]
        self.input = self.sources[0].output_with_bias
        self.tokens = self.input[..., 0, :].astype(np.intp)
        for member in np.ndindex(self.tokens.shape[:-1]):
            self.sum[member] = self.weights[member][self.tokens[member]].T

    def backward(self) -> None:
        # gradient[token, j] = delta[j], summed over the places where the token stands
        width = self.spec.columns
        places = self.tokens[..., None, :] * width + np.arange(width)[:, None]
        self.gradient.fill(0)
        for member in np.ndindex(self.tokens.shape[:-1]):
            flat = self.gradient[member].reshape(-1, copy=False)
            np.add.at(flat, places[member].ravel(), self.delta[member].ravel())


class OneHot(Layer):
    """The same as a dense layer with no bias, whose input is 1 for the token and 0 for the rest."""

    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        self._numbers = np.arange(spec.rows, dtype=weights.dtype)[:, None]
        self._hot = np.zeros((*weights.shape[:-1], self.sum.shape[-1]), weights.dtype)

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._hot[...] = self.input[..., :1, :] == self._numbers
        np.matmul(self.weights.mT, self._hot, out=self.sum)

    def backward(self) -> None:
        np.matmul(self._hot, self.delta.mT, out=self.gradient)
