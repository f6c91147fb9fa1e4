"""Layer normalisation: an example's values are brought to mean 0 and spread 1, then weighted."""

from collections.abc import Callable, Sequence

import numpy as np

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext, LayerSpec, Source

# Under the root, so that equal values divide by no 0.
EPSILON = 1e-5


def layer_norm(x: Floats, weights: Floats, biases: Floats) -> Floats:
    """Bring the values to mean 0 and standard deviation 1, then give each a weight and a bias.

    Shapes: x (..., units), weights (units,), biases (units,), result (..., units).
    """
    mean = x.mean(axis=-1, keepdims=True)
    variance = x.var(axis=-1, keepdims=True)
    normalised: Floats = (x - mean) / np.sqrt(variance + EPSILON)
    return weights * normalised + biases


MEAN, SPREAD, NORMAL = InnerValue("μ", True), InnerValue("σ", True), InnerValue("n")


class NormSpec(LayerSpec):
    kind = "norm"
    keeps_shape = True
    most_reads = 1

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return MEAN, SPREAD, NORMAL

    @property
    def rows(self) -> int:
        return 2

    @property
    def written_shape(self) -> tuple[int, ...]:
        return (self.columns,)

    @property
    def flops(self) -> int:
        return 7 * self.units

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.array([[1.0], [0.0]]).repeat(self.columns, axis=1)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Norm(self, sources, weights, gradient, context)


class Norm(Layer):
    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        self.weight, self.bias = weights[..., 0, :, None], weights[..., 1, :, None]
        self.normal, self.spare = np.zeros((2, *self.sum.shape), weights.dtype)
        self.mean, self.spread = np.zeros((2, *self.sum[..., :1, :].shape), weights.dtype)
        # A sum is quickest as a product with a row of equal numbers.
        self._evenly = np.full((1, spec.columns), 1 / spec.columns, weights.dtype)
        self._ones = np.ones((self.sum.shape[-1], 1), weights.dtype)
        self._gradients = gradient[..., 0, :, None], gradient[..., 1, :, None]

    def reveal(self) -> dict[InnerValue, Array]:
        return {MEAN: self.mean, SPREAD: self.spread, NORMAL: self.normal}

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        input = self.input[..., :-1, :]
        # μ = mean(input)
        self.mean[...] = self._evenly @ input
        np.subtract(input, self.mean, out=self.normal)
        # σ = √(mean((input − μ)²) + ε)
        np.square(self.normal, out=self.spare)
        np.sqrt(self._evenly @ self.spare + EPSILON, out=self.spread)
        # n[j] = (input[j] − μ) / σ
        self.normal /= self.spread
        # sum[j] = weight[j] · n[j] + bias[j]
        np.multiply(self.normal, self.weight, out=self.sum)
        self.sum += self.bias

    def backward(self) -> None:
        # gradient = n[j] · delta[j] for a weight and delta[j] for a bias, summed over the examples
        np.multiply(self.normal, self.delta, out=self.spare)
        np.matmul(self.spare, self._ones, out=self._gradients[0])
        np.matmul(self.delta, self._ones, out=self._gradients[1])
        for route in self.routes:
            # Each input moves μ and σ too. With p[j] = weight[j] · delta[j]:
            # error[j] = (p[j] − mean(p) − n[j] · mean(p · n)) / σ
            weighted = self.weight.mT * self._evenly
            by_mean, by_spread = weighted @ self.delta, weighted @ self.spare
            share = np.multiply(self.weight, self.delta, out=route.share)
            share -= by_mean
            share -= np.multiply(self.normal, by_spread, out=self.spare)
            share /= self.spread
            if route.adds:
                route.add()
