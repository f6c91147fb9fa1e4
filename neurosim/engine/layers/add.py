"""A residual sum: layers of one size, added unit by unit. It has no weights."""

from collections.abc import Callable, Sequence

import numpy as np

from neurosim.engine.layers.layer import Layer, Plan, Room, Source
from neurosim.engine.pencil import Array


class AddPlan(Plan):
    kind = "add"
    keeps_shape = True
    least_reads = 2

    @property
    def rows(self) -> int:
        return 0

    @property
    def products(self) -> int:
        return sum(self.widths)

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.zeros((0, self.columns))

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, room: Room
    ) -> Layer:
        return Add(self, sources, weights, gradient, room)


class Add(Layer):
    def forward(self) -> None:
        # sum[j] = first[j] + second[j] + …
        first, *others = self.sources
        self.input = first.onward
        self.sum[...] = self.input[..., :-1, :]
        for source in others:
            self.sum += source.onward[..., :-1, :]

    def backward(self) -> None:
        # error[j] = delta[j], for each source
        for route in self.routes:
            route.share[...] = self.delta
            if route.adds:
                route.add()
