"""Pooling: each window of a map becomes its largest value, or its mean. It has no weights."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurosim.engine.arithmetic import ROUNDING, Array, Floats
from neurosim.engine.layers.layer import Layer, LayerContext
from neurosim.engine.layers.options import LayerRequest, Option
from neurosim.engine.layers.sliding_window import (
    Sides,
    SlidingWindow,
    SlidingWindowSpec,
    as_maps,
    pair,
)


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
    """Describes a pooling layer."""

    size: Option[Sides] = 2
    # None moves the window by its own size.
    stride: Option[Sides | None] = None
    take: Option[Take] = "max"

    kind = "pooling"
    size_options = ("size",)

    @cached_property
    def window(self) -> SlidingWindow:
        return SlidingWindow(pair(self.size), pair(self.stride or self.size))

    def resolve_options(self, request: LayerRequest) -> Self:
        """Write the sides as pairs, so that equal layers have equal specs."""
        return replace(self, size=self.window.size, stride=self.window.stride)

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        return self.input_shapes[0][0], *self.output_sides()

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
        """Whether each cell that it reads lies in exactly one window."""
        return self.window.size == self.window.stride and self.units * self.area == self.widths[0]

    @property
    def is_linear(self) -> bool:
        return self.take == "mean"

    def build(self, context: LayerContext) -> Layer:
        return MaxPooling(self, context) if self.take == "max" else MeanPooling(self, context)


class Pooling(Layer):
    """Moves cells into their windows, and errors back out, for both kinds of pooling."""

    def __init__(self, spec: PoolingSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.spec = spec
        # cells[k] holds the k-th cell, in reading order, of every window. shares[k] is its error.
        self.cells, self.shares = np.zeros((2, spec.area, *self.sum.shape), self.dtype)
        by_place = (*spec.window.size, *self.sum.shape)
        self._cells_by_place = as_maps(self.cells.reshape(by_place), spec.output_shape)
        self._shares_by_place = as_maps(self.shares.reshape(by_place), spec.output_shape)
        self._viewed_input: Array | None = None

    def gather_cells(self) -> None:
        """Copy the source's values into `cells`."""
        self.input = self.sources[0].output_with_bias
        if self.input is not self._viewed_input:
            values = np.broadcast_to(self.input, (*self.stack, *self.input.shape[-2:]))
            self._input_by_place = self._by_place(values[..., :-1, :])
            self._viewed_input = self.input
        self._cells_by_place[...] = self._input_by_place

    def backward(self) -> None:
        for edge in self.gradient_edges:
            self.share_out()
            if self.spec.tiles:
                self._errors_by_place[...] = self._shares_by_place
            else:
                edge.share.fill(0)
                for place in np.ndindex(self.spec.window.size):
                    self._errors_by_place[place] += self._shares_by_place[place]
            if edge.accumulates:
                edge.add_share()

    def share_out(self) -> None:
        """Put in `shares` each cell's part of its window's delta."""
        raise NotImplementedError

    @cached_property
    def _errors_by_place(self) -> Array:
        # The edge's array is not final until the later layers have been built.
        return self._by_place(self.gradient_edges[0].share, writeable=True)

    def _by_place(self, values: Array, writeable: bool = False) -> Array:
        """Return a view of the source's array as (*window size, *output shape, examples)."""
        (height, width), stride, _ = self.spec.window
        maps = as_maps(values, self.spec.input_shapes[0])
        strips = sliding_window_view(maps, height, axis=-3, writeable=writeable)
        windows = sliding_window_view(strips, width, axis=-3, writeable=writeable)
        return np.moveaxis(windows[..., :: stride[0], :: stride[1], :, :, :], (-2, -1), (0, 1))


class MaxPooling(Pooling):
    """Keeps the largest cell of each window, and gives that cell all of the delta."""

    def forward(self) -> None:
        self.gather_cells()
        np.maximum.reduce(self.cells, out=self.sum)

    def share_out(self) -> None:
        is_winner = winners(self.cells, self.sum, self.context.is_typed)
        np.multiply(is_winner, self.delta, out=self.shares)


class MeanPooling(Pooling):
    """Takes the mean of each window, and gives each cell an equal part of the delta."""

    def forward(self) -> None:
        self.gather_cells()
        np.add.reduce(self.cells, out=self.sum)
        self.sum /= len(self.cells)

    def share_out(self) -> None:
        self.shares[...] = self.delta / len(self.cells)


def winners(cells: Array, largest: Array, is_typed: bool) -> Array:
    """Return whether each cell is the first, along the first axis, to have the largest value."""
    # With typed weights, two sums that are equal on paper may differ by their rounding.
    wins: Array = cells >= (largest - ROUNDING * abs(largest) if is_typed else largest)
    has_winner = wins[:1].copy()
    for later in wins[1:, None]:
        # Between truth values, a > b means "a and not b".
        np.greater(later, has_winner, out=later)
        has_winner |= later
    return wins
