"""Layer normalisation: an example's values are brought to mean 0 and spread 1, then weighted."""

from collections.abc import Callable, Sequence

import numpy as np

from neurosim.engine.layers.layer import Inner, Layer, Plan, Room, Source
from neurosim.engine.pencil import Array

# Under the root, so that equal values divide by no 0.
EPSILON = 1e-5
MEAN, SPREAD, NORMAL = Inner("μ", True), Inner("σ", True), Inner("n")


class NormPlan(Plan):
    kind = "norm"
    keeps_shape = True
    most_reads = 1

    @property
    def inner(self) -> tuple[Inner, ...]:
        return MEAN, SPREAD, NORMAL

    @property
    def rows(self) -> int:
        return 2

    @property
    def written_shape(self) -> tuple[int, ...]:
        return (self.columns,)

    @property
    def products(self) -> int:
        return 7 * self.units

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.array([[1.0], [0.0]]).repeat(self.columns, axis=1)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, room: Room
    ) -> Layer:
        return Norm(self, sources, weights, gradient, room)


class Norm(Layer):
    def __init__(
        self, plan: Plan, sources: Sequence[Source], weights: Array, gradient: Array, room: Room
    ) -> None:
        super().__init__(plan, sources, weights, gradient, room)
        self.weight, self.bias = weights[..., 0, :, None], weights[..., 1, :, None]
        self.normal, self.spare = np.zeros((2, *self.sum.shape), weights.dtype)
        self.mean, self.spread = np.zeros((2, *self.sum[..., :1, :].shape), weights.dtype)

    def reveal(self) -> dict[Inner, Array]:
        return {MEAN: self.mean, SPREAD: self.spread, NORMAL: self.normal}

    def forward(self) -> None:
        self.input = self.sources[0].onward
        self.normal[...] = self.input[..., :-1, :]
        # μ = mean(input)
        self.mean[...] = _mean(self.normal)
        self.normal -= self.mean
        # σ = √(mean((input − μ)²) + ε)
        np.square(self.normal, out=self.spare)
        np.sqrt(_mean(self.spare) + EPSILON, out=self.spread)
        # n[j] = (input[j] − μ) / σ
        self.normal /= self.spread
        # sum[j] = weight[j] · n[j] + bias[j]
        np.multiply(self.normal, self.weight, out=self.sum)
        self.sum += self.bias

    def backward(self) -> None:
        # gradient = n[j] · delta[j] for a weight and delta[j] for a bias, summed over the examples
        np.multiply(self.normal, self.delta, out=self.spare)
        np.add.reduce(self.spare, axis=-1, out=self.gradient[..., 0, :])
        np.add.reduce(self.delta, axis=-1, out=self.gradient[..., 1, :])
        for route in self.routes:
            # Each input moves μ and σ too. With p[j] = weight[j] · delta[j]:
            # error[j] = (p[j] − mean(p) − n[j] · mean(p · n)) / σ
            share = np.multiply(self.weight, self.delta, out=route.share)
            self.spare *= self.weight
            share -= _mean(share)
            share -= self.normal * _mean(self.spare)
            share /= self.spread
            if route.adds:
                route.add()


def _mean(values: Array) -> Array:
    """Over the units. NumPy's own mean takes three times as long on a small layer."""
    return np.asarray(np.add.reduce(values, axis=-2, keepdims=True) / values.shape[-2])
