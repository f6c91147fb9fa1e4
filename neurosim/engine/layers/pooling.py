"""Pooling: each window of a map becomes its largest value, or its mean. It has no weights."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurosim.engine.arithmetic import ROUNDING, Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext, Source
from neurosim.engine.layers.sliding_window import SlidingWindowSpec, as_maps


def pooling(maps: Floats, take: str, size: tuple[int, int], stride: tuple[int, int]) -> Floats:
    """Slide a window over each map, and return its largest value or its mean at every position.

    Shapes: maps (channels, rows, columns), result (channels, new rows, new columns).
    """
    # windows[c, y, x] is the part of channel c that the window covers at row y and column x.
    strips = sliding_window_view(maps, size[0], axis=1)[:, :: stride[0]]
    windows = sliding_window_view(strips, size[1], axis=2)[:, :, :: stride[1]]
    pooled: Floats = windows.max(axis=(3, 4)) if take == "max" else windows.mean(axis=(3, 4))
    return pooled


Take = Literal["max", "mean"]


@dataclass(frozen=True)
class PoolingSpec(SlidingWindowSpec):
    take: Take = "max"

    kind = "pooling"

    @property
    def options(self) -> dict[str, object]:
        return super().options | {"take": self.take}

    @property
    def rows(self) -> int:
        return 0

    @property
    def flops(self) -> int:
        return self.units * self.area

    @cached_property
    def tiles(self) -> bool:
        """Each cell lies in exactly one window."""
        return self.window.size == self.window.stride and self.flops == self.widths[0]

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return np.zeros((0, self.columns))

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return (Maximum if self.take == "max" else Mean)(self, sources, weights, gradient, context)


class Pooling(Layer):
    """`cells` has, for each place in the window in reading order, that cell of every window."""

    spec: PoolingSpec

    def __init__(
        self,
        spec: PoolingSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        self.is_typed = context.is_typed
        self.cells, self.shares = np.zeros((2, spec.area, *self.sum.shape), weights.dtype)
        self._cells, self._shares = (
            as_maps(each.reshape(*spec.window.size, *self.sum.shape), spec.output_shape)
            for each in (self.cells, self.shares)
        )
        self._read: Array | None = None

    def gather(self) -> None:
        self.input = self.sources[0].output_with_bias
        if self.input is not self._read:
            values = np.broadcast_to(self.input, (*self.sum.shape[:-2], *self.input.shape[-2:]))
            self._read, self._windows = self.input, self._by_place(values[..., :-1, :])
        self._cells[...] = self._windows

    def backward(self) -> None:
        for route in self.routes:
            self.share_out()
            if self.spec.tiles:
                self._errors[...] = self._shares
            else:
                route.share.fill(0)
                for place in np.ndindex(self.spec.window.size):
                    self._errors[place] += self._shares[place]
            if route.adds:
                route.add()

    def share_out(self) -> None:
        """Put in `shares` each cell's part of its window's delta."""
        raise NotImplementedError

    @cached_property
    def _errors(self) -> Array:
        return self._by_place(self.routes[0].share, writeable=True)

    def _by_place(self, values: Array, writeable: bool = False) -> Array:
        size, stride, _ = self.spec.window
        maps = as_maps(values, self.spec.input_shapes[0])
        windows = sliding_window_view(maps, size, axis=(-3, -2), writeable=writeable)  # type: ignore[call-overload]
        return np.moveaxis(windows[..., :: stride[0], :: stride[1], :, :, :], (-2, -1), (0, 1))


class Maximum(Pooling):
    def forward(self) -> None:
        self.gather()
        np.maximum.reduce(self.cells, out=self.sum)

    def share_out(self) -> None:
        np.multiply(winners(self.cells, self.sum, self.is_typed), self.delta, out=self.shares)


class Mean(Pooling):
    def forward(self) -> None:
        self.gather()
        np.add.reduce(self.cells, out=self.sum)
        self.sum /= len(self.cells)

    def share_out(self) -> None:
        self.shares[...] = self.delta / len(self.cells)


def winners(cells: Array, largest: Array, is_typed: bool) -> Array:
    """Along the first axis, whether each is the first cell to have its window's largest value."""
    # With typed weights, two sums that are equal on paper may differ by their rounding.
    wins: Array = cells >= (largest - ROUNDING * abs(largest) if is_typed else largest)
    taken = wins[:1].copy()
    for later in wins[1:, None]:
        np.greater(later, taken, out=later)
        taken |= later
    return wins
