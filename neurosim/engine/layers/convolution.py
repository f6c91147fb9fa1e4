"""A convolution: each filter is one unit, used again at every position of the picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import GradientEdge, Layer, LayerContext, Source
from neurosim.engine.layers.sliding_window import SlidingWindowSpec, as_maps


def convolution(
    maps: Floats,
    filters: Floats,
    biases: Floats,
    stride: tuple[int, int],
    padding: tuple[int, int],
) -> Floats:
    """Slide each filter over the maps, and return its weighted sum at every position.

    Shapes: maps (channels, rows, columns), filters (filters, channels, height, width),
    biases (filters,), result (filters, new rows, new columns).
    """
    padded = np.pad(maps, [(0, 0), (padding[0], padding[0]), (padding[1], padding[1])])
    # patches[c, y, x] is the part of channel c that a filter covers at row y and column x.
    strips = sliding_window_view(padded, filters.shape[2], axis=1)[:, :: stride[0]]
    patches = sliding_window_view(strips, filters.shape[3], axis=2)[:, :, :: stride[1]]
    # sums[f, y, x] = Σ patches[c, y, x, i, j] · filters[f, c, i, j], over c, i and j
    sums: Floats = np.einsum("cyxij,fcij->fyx", patches, filters)
    return sums + biases[:, None, None]


@dataclass(frozen=True)
class ConvolutionSpec(SlidingWindowSpec):
    """Its weights have a column a filter, and a row for each channel, row and column of that."""

    # The filter lies on its patch turned by half a circle, as in a mathematician's convolution.
    flips: bool = False

    kind = "convolution"
    has_activation = True

    @property
    def options(self) -> dict[str, object]:
        return super().options | {"flip_kernel": self.flips}

    @property
    def rows(self) -> int:
        return self.input_shapes[0][0] * self.area + 1

    @property
    def written_shape(self) -> tuple[int, ...]:
        return self.columns, self.input_shapes[0][0], *self.window.size

    @property
    def flops(self) -> int:
        return self.parameter_count * self.positions

    def written(self, weights: Array) -> Array:
        return weights.T.reshape(self.written_shape)

    def unwritten(self, weights: Array) -> Array:
        return weights.reshape(self.columns, -1).T

    def patch(self, unit: int) -> list[int | None]:
        """For each row of weights, the cell that it multiplies in this unit's sum."""
        way = -1 if self.flips else 1
        return [
            k
            for channel in range(self.input_shapes[0][0])
            for k in self.under(unit, channel)[::way]
        ]

    def swept(self, row: int) -> list[int | None]:
        """The cell that a weight multiplies at each position."""
        channel, place = divmod(row, self.area)
        down, across = divmod(self.row_at(0, place), self.window.size[1])
        ys, xs = (self.window.covered(k, 0, self.output_shape[k + 1] - 1) for k in (0, 1))
        ys, xs = ys[down :: self.window.stride[0]], xs[across :: self.window.stride[1]]
        return self.cells(channel, ys[: self.output_shape[1]], xs[: self.output_shape[2]])

    def row_at(self, channel: int, place: int) -> int:
        """The row of weights that lies on a place of the window."""
        return channel * self.area + (self.area - 1 - place if self.flips else place)

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(self.rows - 1, self.columns)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Convolution(self, sources, weights, gradient, context)


class Convolution(Layer):
    """All of a map's row is worked out in one matrix product.

    Each row of the picture is copied once for each column of the filter, shifted by that column.
    The patches of an output row are then a few neighbouring rows of that copy, as they lie.
    """

    def __init__(
        self,
        spec: ConvolutionSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        (channels, height, width), (filters, down, across) = spec.input_shapes[0], spec.output_shape
        (tall, wide), stride, (above, beside) = spec.window
        stack, examples = weights.shape[:-2], context.examples

        def zeros(*shape: int) -> Array:
            return np.zeros((*stack, *shape), weights.dtype)

        padded = zeros(height + 2 * above, channels, width + 2 * beside, examples)
        self._maps = padded[..., above : above + height, :, beside : beside + width, :].swapaxes(
            -4, -3
        )
        slid = sliding_window_view(padded, wide, axis=-2)[..., :: stride[1], :, :]
        self._slid = np.moveaxis(slid, -1, -3)
        # Each row's copies end with ones, for the bias.
        shifted = 1 + zeros(height + 2 * above, channels * wide + 1, across * examples)
        self._shifted = shifted[..., :-1, :].reshape(self._slid.shape, copy=False)
        self.patches = _slabs(shifted, tall)[..., :: stride[0], :, :]

        # The filters and their gradients, with the weights in the order of a patch's values.
        self.filters = zeros(1, filters, self.patches.shape[-2])
        self._by_row = zeros(down, self.patches.shape[-2], filters)
        self._total = zeros(1, self.patches.shape[-2], filters)
        self._to_filters = list(zip(_laid(self.filters, spec), _own(weights, spec), strict=True))
        self._to_gradient = list(
            zip(_own(gradient, spec), _laid(self._total.mT, spec), strict=True)
        )
        self.sum_rows, self.delta_rows = (
            values.reshape(*stack, filters, down, across * examples).swapaxes(-3, -2)
            for values in (self.sum, self.delta)
        )
        self._ways_back = [_WayBack(self, spec, route) for route in self.routes]

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._maps[...] = as_maps(self.input[..., :-1, :], self.spec.input_shapes[0])
        self._shifted[...] = self._slid
        for laid, own in self._to_filters:
            laid[...] = own
        # sum[f, y, x] = Σₖ filter[f, k] · patch[y, x][k] + bias[f]
        np.matmul(self.filters, self.patches, out=self.sum_rows)
        for edge in self.edges:
            settle(self.sum_rows, abs(self.filters) @ abs(self.patches), edge)

    def backward(self) -> None:
        # gradient[f, k] = Σ patch[y, x][k] · delta[f, y, x], over the positions and the examples
        np.matmul(self.patches, self.delta_rows.mT, out=self._by_row)
        np.add.reduce(self._by_row, axis=-3, keepdims=True, out=self._total)
        for own, laid in self._to_gradient:
            own[...] = laid
        for way in self._ways_back:
            way.hand_down()


class _WayBack:
    """A cell's error is weight · delta, summed over every place at which a filter covered it."""

    def __init__(self, layer: Convolution, spec: ConvolutionSpec, route: GradientEdge) -> None:
        (channels, height, _), (filters, down, across) = spec.input_shapes[0], spec.output_shape
        (tall, wide), stride, (above, _) = spec.window
        stack, dtype, examples = layer.sum.shape[:-2], layer.sum.dtype, layer.sum.shape[-1]
        self._plan, self._route, self._deltas = spec, route, layer.delta_rows
        # Each row of deltas stands at its window's last row, with zeros between.
        spread = np.zeros(
            (*stack, height + 2 * above + tall - 1, filters, across * examples), dtype
        )
        self._spread = spread[..., tall - 1 :: stride[0], :, :][..., :down, :, :]
        self._slabs = _slabs(spread, tall)[..., above : above + height, :, :]
        turned = np.zeros((*stack, channels, wide, tall, filters), dtype)
        self._turned = np.moveaxis(turned, (-1, -2), (-4, -3))[..., ::-1, :, :]
        self._weights = _laid(layer.filters, spec)[0]
        self._matrix = turned.reshape(*stack, 1, channels * wide, tall * filters)
        self._shifted = np.zeros((*stack, height, channels * wide, across * examples), dtype)
        self._pairs: list[tuple[Array, Array]] = []

    def hand_down(self) -> None:
        self._spread[...], self._turned[...] = self._deltas, self._weights
        np.matmul(self._matrix, self._slabs, out=self._shifted)
        self._pairs = self._pairs or list(self._unshifting())
        self._route.share.fill(0)
        for error, part in self._pairs:
            error += part
        if self._route.adds:
            self._route.add()

    def _unshifting(self) -> list[tuple[Array, Array]]:
        """For each column of the filter: the cells that it covered, and what it hands them."""
        (channels, height, width), across = self._plan.input_shapes[0], self._plan.output_shape[2]
        (_, wide), (_, step), (_, beside) = self._plan.window
        error = as_maps(self._route.share, self._plan.input_shapes[0]).swapaxes(-4, -3)
        parts = self._shifted.reshape(*error.shape[:-4], height, channels, wide, across, -1)
        pairs = []
        for column in range(wide):
            inside = [x for x in range(across) if 0 <= x * step + column - beside < width]
            if inside:
                covered = error[..., inside[0] * step + column - beside :: step, :]
                handed = parts[..., column, inside[0] : inside[-1] + 1, :]
                pairs.append((covered[..., : len(inside), :], handed))
        return pairs


def _slabs(rows: Array, tall: int) -> Array:
    """A view in which each row stands with the next few, one under another."""
    slid = np.moveaxis(sliding_window_view(rows, tall, axis=-3), -1, -3)
    return slid.reshape(*slid.shape[:-3], -1, slid.shape[-1], copy=False)


def _own(matrix: Array, spec: ConvolutionSpec) -> tuple[Array, Array]:
    """Views of the weights, as [filter, row, channel, column] of the patch, and of the biases."""
    filters, *sizes = spec.written_shape
    weights = matrix[..., :-1, :].reshape(*matrix.shape[:-2], *sizes, filters, copy=False)
    weights = weights[..., ::-1, ::-1, :] if spec.flips else weights
    return np.moveaxis(weights, (-1, -3), (-4, -3)), matrix[..., -1, :]


def _laid(filters: Array, spec: ConvolutionSpec) -> tuple[Array, Array]:
    """The same views of a matrix with a row a filter. The first row of a patch has the bias."""
    count, channels, tall, wide = spec.written_shape
    rows = filters.reshape(*filters.shape[:-3], count, tall, -1, copy=False)
    return rows[..., :-1].reshape(*rows.shape[:-1], channels, wide, copy=False), rows[..., 0, -1]
