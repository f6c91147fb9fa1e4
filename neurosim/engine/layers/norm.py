"""Layer normalisation: an example's values are brought to mean 0 and spread 1, then weighted."""

import math

import numpy as np

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.spec import DrawWeights, LayerSpec, form_of

# It is added under the root, so that equal values do not lead to a division by 0.
EPSILON = 1e-5


def layer_norm(x: Floats, weights: Floats, biases: Floats) -> Floats:
    """Bring the values to mean 0 and standard deviation 1, then give each a weight and a bias.

    Shapes: x (..., units), weights (units,), biases (units,), result (..., units).
    """
    mean = x.mean(axis=-1, keepdims=True)
    variance = x.var(axis=-1, keepdims=True)
    normalised: Floats = (x - mean) / np.sqrt(variance + EPSILON)
    return weights * normalised + biases


MEAN = InnerValue("μ", is_shared=True)
SPREAD = InnerValue("σ", is_shared=True)
NORMAL = InnerValue("n")


class NormSpec(LayerSpec):
    """Describes a layer normalisation. Its matrix has a row of weights and a row of biases."""

    kind = "norm"
    keeps_shape = True
    max_sources = 1

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        """Take a picture's pixels, or all the cells of maps, as one vector."""
        (shape,) = self.input_shapes
        return (math.prod(shape),) if form_of(shape) == "maps" else shape

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return MEAN, SPREAD, NORMAL

    @property
    def rows(self) -> int:
        return 2

    @property
    def file_shape(self) -> tuple[int, ...]:
        return (self.columns,)

    @property
    def flops(self) -> int:
        return 7 * self.units

    def initial_weights(self, draw: DrawWeights) -> Array:
        return np.array([np.ones(self.columns), np.zeros(self.columns)])

    def build(self, context: LayerContext) -> Layer:
        return Norm(self, context)


class Norm(Layer):
    """Computes `layer_norm` for a batch, and its gradients."""

    def __init__(self, spec: NormSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        units, columns = self.sum.shape[-2:]
        # These four are views of shape (units, 1).
        self.weight = self.weights[..., 0, :, None]
        self.bias = self.weights[..., 1, :, None]
        self._weight_gradient = self.gradient[..., 0, :, None]
        self._bias_gradient = self.gradient[..., 1, :, None]
        self.normal = self.zeros(units, columns)
        self.scratch = self.zeros(units, columns)
        self.mean = self.zeros(1, columns)
        self.spread = self.zeros(1, columns)
        # NumPy finds a mean or a sum quickest as a product with a vector of equal numbers.
        self._averaging = np.full((1, units), 1 / units, self.dtype)
        self._ones = np.ones((columns, 1), self.dtype)

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        input = self.input[..., :-1, :]
        # μ = mean(input)
        self.mean[...] = self._averaging @ input
        np.subtract(input, self.mean, out=self.normal)
        # σ = √(mean((input − μ)²) + ε)
        np.square(self.normal, out=self.scratch)
        np.sqrt(self._averaging @ self.scratch + EPSILON, out=self.spread)
        # n[j] = (input[j] − μ) / σ
        self.normal /= self.spread
        # sum[j] = weight[j] · n[j] + bias[j]
        np.multiply(self.normal, self.weight, out=self.sum)
        self.sum += self.bias

    def backward(self) -> None:
        # gradient = n[j] · delta[j] for a weight and delta[j] for a bias, summed over the examples
        np.multiply(self.normal, self.delta, out=self.scratch)
        np.matmul(self.scratch, self._ones, out=self._weight_gradient)
        np.matmul(self.delta, self._ones, out=self._bias_gradient)
        for edge in self.gradient_edges:
            # Each input moves μ and σ too. With p[j] = weight[j] · delta[j]:
            # error[j] = (p[j] − mean(p) − n[j] · mean(p · n)) / σ
            weighted_averaging = self.weight.mT * self._averaging
            through_mean = weighted_averaging @ self.delta
            through_spread = weighted_averaging @ self.scratch
            share = np.multiply(self.weight, self.delta, out=edge.share)
            share -= through_mean
            share -= np.multiply(self.normal, through_spread, out=self.scratch)
            share /= self.spread
            if edge.accumulates:
                edge.add_share()

    def reveal(self) -> dict[InnerValue, Array]:
        return {MEAN: self.mean, SPREAD: self.spread, NORMAL: self.normal}
