"""An embedding: a row of weights for each token, which stands for that token wherever it occurs."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from neurosim.engine.arithmetic import Floats
from neurosim.engine.layers.layer import INPUTS, Layer, LayerContext
from neurosim.engine.layers.options import LayerError, LayerRequest
from neurosim.engine.layers.spec import LayerSpec, Names
from neurosim.language import tr


def embedding(tokens: NDArray[np.intp], weights: Floats) -> Floats:
    """Return the row of weights that each token's number picks.

    Shapes: tokens (positions,), weights (vocabulary, units), result (positions, units).
    """
    return weights[tokens]


# Up to this many tokens, one product with 0s and 1s is quicker than fetching each row.
_FEW_TOKENS = 100


@dataclass(frozen=True)
class EmbeddingSpec(LayerSpec):
    """Describes an embedding, which reads a token's number at each position.

    Such a number has no gradient, so the layer sends no error back.
    """

    # The size of the vocabulary.
    tokens: int = 1

    kind = "embedding"
    required_form = "sequence"
    reads_tokens = True
    takes_dropout = True
    has_bias = False
    columns_per_unit = 1
    max_sources = 1

    def resolve_options(self, request: LayerRequest) -> Self:
        if request.token_count is None or self.sources != (INPUTS,):
            raise LayerError("from", tr("An embedding reads the inputs, and they must be tokens."))
        return replace(self, tokens=request.token_count)

    @property
    def rows(self) -> int:
        return self.tokens

    @property
    def flops(self) -> int:
        return 20 * self.units

    def source_name(self, names: Names, layer: int, row: int) -> str:
        return names.token_name(row)

    def build(self, context: LayerContext) -> Layer:
        if self.tokens <= _FEW_TOKENS:
            return OneHotEmbedding(self, context)
        return LookupEmbedding(self.output_shape, context)


class LookupEmbedding(Layer):
    """Computes `embedding` for a batch by fetching each token's row."""

    def forward(self) -> None:
        # sum[j] = weight[token, j]
        self.input = self.sources[0].output_with_bias
        self.tokens = self.input[..., 0, :].astype(np.intp)
        for member in np.ndindex(self.stack):
            self.sum[member] = self.weights[member][self.tokens[member]].T

    def backward(self) -> None:
        # gradient[token, j] = delta[j], summed over the places where the token stands
        width = self.weights.shape[-1]
        flat_indices = self.tokens[..., None, :] * width + np.arange(width)[:, None]
        self.gradient.fill(0)
        for member in np.ndindex(self.stack):
            flat = self.gradient[member].reshape(-1, copy=False)
            np.add.at(flat, flat_indices[member].ravel(), self.delta[member].ravel())


class OneHotEmbedding(Layer):
    """Computes it as a dense layer with no bias, whose input is 1 for the token and else 0."""

    def __init__(self, spec: EmbeddingSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self._token_numbers = np.arange(spec.tokens, dtype=self.dtype)[:, None]
        self._one_hot = self.zeros(spec.tokens, self.sum.shape[-1])

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._one_hot[...] = self.input[..., :1, :] == self._token_numbers
        np.matmul(self.weights.mT, self._one_hot, out=self.sum)

    def backward(self) -> None:
        np.matmul(self._one_hot, self.delta.mT, out=self.gradient)
