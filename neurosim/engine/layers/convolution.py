"""A convolution: each filter is one unit, used again at every position of the picture."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import GradientEdge, Layer, LayerContext
from neurosim.engine.layers.options import (
    LayerError,
    LayerPlace,
    LayerRequest,
    NewLayer,
    Option,
    OptionValues,
)
from neurosim.engine.layers.sliding_window import (
    Pair,
    Sides,
    SlidingWindow,
    SlidingWindowSpec,
    as_maps,
    pair,
)
from neurosim.engine.layers.spec import FilterShape, Names, cell_in
from neurosim.language import show_shape, tr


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


MOST_FILTERS = 256


def filters_of(
    options: OptionValues, weights_shape: tuple[int, ...] | None
) -> tuple[int, Pair] | None:
    """Return the number of filters and their size: from the weights, or else from the options."""
    if weights_shape is not None and len(weights_shape) == 4:
        count, _, height, width = weights_shape
        return count, (height, width)
    if "filters" in options and "size" in options:
        return options["filters"], pair(options["size"])
    return None


@dataclass(frozen=True)
class ConvolutionSpec(SlidingWindowSpec):
    """Describes a convolution.

    Its weights have a column for each filter. They have a row for each channel, row and column of
    a filter, in that order, and then the biases.
    """

    # The file gives the first two, or else the weights; 0 stands for neither.
    filters: Option[Annotated[int, Meta(ge=1, le=MOST_FILTERS)]] = 0
    size: Option[Sides] = 0
    stride: Option[Sides] = 1
    padding: Option[Sides] = 0
    # The filter lies on its patch turned by half a circle, as in a mathematician's convolution.
    flips: bool = False

    kind = "convolution"
    size_options = ("filters", "size")
    has_activation = True

    @cached_property
    def window(self) -> SlidingWindow:
        return SlidingWindow(pair(self.size), pair(self.stride), pair(self.padding))

    def resolve_options(self, request: LayerRequest) -> Self:
        """Take the size from any weights, and write sides as pairs, so that equal specs match."""
        count, size = filters_of(request.options, request.weights_shape) or (0, (0, 0))
        if not (0 < count <= MOST_FILTERS and all(size)):
            cause = tr(
                "Give “filters” (at most {n}) and “size”, or the weights by filter, channel, "
                "row and column.",
                n=MOST_FILTERS,
            )
            if request.weights_shape is not None:
                raise LayerError("weights", cause)
            raise LayerError("size" if self.filters else "filters", cause)
        return replace(
            self,
            filters=count,
            size=size,
            stride=pair(self.stride),
            padding=pair(self.padding),
            flips=request.conventions.flip_kernel,
        )

    def infer_output_shape(self, units: int) -> tuple[int, ...]:
        return self.filters, *self.output_sides()

    def check_size_options(
        self, options: OptionValues, weights_shape: tuple[int, ...] | None
    ) -> None:
        if weights_shape not in (None, self.file_shape):
            raise LayerError("weights", self.size_rule("weights"))
        cause = tr("The weights have the shape {shape}.", shape=show_shape(self.file_shape))
        if options.get("filters", self.filters) != self.filters:
            raise LayerError("filters", cause)
        if pair(options.get("size", self.size)) != self.window.size:
            raise LayerError("size", cause)

    def size_rule(self, key: Literal["activation", "weights", "biases"]) -> str:
        if key == "weights":
            return tr("Each filter needs a grid for each channel ({n}).", n=self.input_shapes[0][0])
        return tr("It needs one for each filter ({n}).", n=self.columns)

    @classmethod
    def new_layer(cls, place: LayerPlace) -> NewLayer:
        """A picture that is small enough for a pencil gets one filter."""
        channels, *sides = place.input_shape
        shortest = min(sides, default=0)
        size = 2 if shortest == 3 else min(3, shortest)
        is_pencil_sized = place.is_first and max(sides, default=0) < 8
        filters = 1 if is_pencil_sized else min(max(2 * channels, 6), 32)
        return NewLayer("relu", options={"filters": filters, "size": size})

    @classmethod
    def options_for_weights(
        cls, options: OptionValues, weights_shape: tuple[int, ...] | None
    ) -> OptionValues:
        filters = filters_of(options, weights_shape)
        if filters is None:
            return {}
        count, (height, width) = filters
        return {"filters": count, "size": height if height == width else (height, width)}

    @property
    def options(self) -> dict[str, object]:
        return super().options | {"flip_kernel": self.flips}

    @property
    def rows(self) -> int:
        return self.input_shapes[0][0] * self.area + 1

    @property
    def flops(self) -> int:
        return self.parameter_count * self.positions

    @property
    def file_shape(self) -> tuple[int, ...]:
        return self.columns, self.input_shapes[0][0], *self.window.size

    def to_file(self, weights: Array) -> Array:
        return weights.T.reshape(self.file_shape)

    def from_file(self, weights: Array) -> Array:
        return weights.reshape(self.columns, -1).T

    def patch(self, unit: int) -> list[int | None]:
        """Return the cell that each row of weights multiplies in a unit's sum. None is padding."""
        cells: list[int | None] = []
        for channel in range(self.input_shapes[0][0]):
            covered = self.cells_under(unit, channel)
            cells += reversed(covered) if self.flips else covered
        return cells

    def cells_of_weight(self, row: int) -> list[int | None]:
        """Return the cell that a row of weights multiplies at each position. None is padding."""
        channel, place = divmod(row, self.area)
        down, across = divmod(self.row_at(0, place), self.window.size[1])
        _, output_rows, output_columns = self.output_shape
        rows = self.window.covered(0, 0, output_rows - 1)[down :: self.window.stride[0]]
        columns = self.window.covered(1, 0, output_columns - 1)[across :: self.window.stride[1]]
        return self.cells(channel, rows[:output_rows], columns[:output_columns])

    def row_at(self, channel: int, place: int) -> int:
        """Return the row of weights that lies on a place of the window, in reading order."""
        return channel * self.area + (self.area - 1 - place if self.flips else place)

    @property
    def is_linear(self) -> bool:
        return True

    @property
    def filter_shape(self) -> FilterShape:
        return FilterShape(self.input_shapes[0][0], *self.window.size)

    def weights_as_maps(self, weights: Array, input_maps: tuple[int, ...]) -> Array:
        return self.to_file(weights)

    def source_name(self, names: Names, layer: int, row: int) -> str:
        if row >= self.bias_row:
            return ""
        channel, *cell = cell_in(self.file_shape[1:], row)
        return names.map_name(self.sources[0], channel) + names.cell_name(cell)

    def connection_name(self, source: str, destination: str) -> str:
        """Move the place in the filter to the end, so that "m₁[2,3]" gives "m₁→m₄[2,3]"."""
        channel, bracket, cell = source.partition("[")
        return f"{channel}→{destination}{bracket}{cell}"

    def build(self, context: LayerContext) -> Layer:
        return Convolution(self, context)


class Convolution(Layer):
    """Computes `convolution` for a batch, with one matrix product for each row of the output.

    Each row of the picture is copied once for each column of the filter, shifted by that column.
    The patches of an output row are then a few neighbouring rows of that copy, just as they lie in
    memory, so no patch is ever copied by itself.
    """

    def __init__(self, spec: ConvolutionSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.spec = spec
        self._allocate_patches()
        filters, output_rows, _ = spec.output_shape
        patch_size, columns = self.patches.shape[-2:]
        # The filters and their gradients, with the weights in the order of a patch's values.
        self.filters = self.zeros(1, filters, patch_size)
        self._gradient_by_row = self.zeros(output_rows, patch_size, filters)
        self._filter_gradient = self.zeros(1, patch_size, filters)
        # Each pair is a view to copy to, and a view to copy from.
        self._weight_copies = list(
            zip(_filter_views(self.filters, spec), _matrix_views(self.weights, spec), strict=True)
        )
        gradient_views = _filter_views(self._filter_gradient.mT, spec)
        self._gradient_copies = list(
            zip(_matrix_views(self.gradient, spec), gradient_views, strict=True)
        )
        # Views of shape (output rows, filters, output columns · examples).
        by_filter = (*self.stack, filters, output_rows, columns)
        self.sum_rows = self.sum.reshape(by_filter).swapaxes(-3, -2)
        self.delta_rows = self.delta.reshape(by_filter).swapaxes(-3, -2)
        self._transposed = [_TransposedConvolution(self, edge) for edge in self.gradient_edges]

    def _allocate_patches(self) -> None:
        """Make `patches`, of shape (output rows, patch size, output columns · examples)."""
        channels, height, width = self.spec.input_shapes[0]
        (filter_height, filter_width), stride, (top, left) = self.spec.window
        examples = self.context.examples
        padded = self.zeros(height + 2 * top, channels, width + 2 * left, examples)
        self._maps = padded[..., top : top + height, :, left : left + width, :].swapaxes(-4, -3)
        shifts = sliding_window_view(padded, filter_width, axis=-2)[..., :: stride[1], :, :]
        self._shifts = np.moveaxis(shifts, -1, -3)
        # Each row's shifted copies end with ones, for the bias.
        columns = self.spec.output_shape[2] * examples
        shifted_shape = (*self.stack, height + 2 * top, channels * filter_width + 1, columns)
        shifted = np.ones(shifted_shape, self.dtype)
        self._shifted = shifted[..., :-1, :].reshape(self._shifts.shape, copy=False)
        self.patches = _stacked_rows(shifted, filter_height)[..., :: stride[0], :, :]

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._maps[...] = as_maps(self.input[..., :-1, :], self.spec.input_shapes[0])
        self._shifted[...] = self._shifts
        for destination, values in self._weight_copies:
            destination[...] = values
        # sum[f, y, x] = Σₖ filter[f, k] · patch[y, x][k] + bias[f]
        np.matmul(self.filters, self.patches, out=self.sum_rows)
        for tie in self.ties:
            settle(self.sum_rows, abs(self.filters) @ abs(self.patches), tie)

    def backward(self) -> None:
        # gradient[f, k] = Σ patch[y, x][k] · delta[f, y, x], over the positions and the examples
        np.matmul(self.patches, self.delta_rows.mT, out=self._gradient_by_row)
        np.add.reduce(self._gradient_by_row, axis=-3, keepdims=True, out=self._filter_gradient)
        for destination, values in self._gradient_copies:
            destination[...] = values
        for transposed in self._transposed:
            transposed.send_error()


class _TransposedConvolution:
    """Sends a convolution's deltas back to its source, with one matrix product for each row.

    A cell's error is weight · delta, summed over every position at which a filter covered it.
    """

    def __init__(self, layer: Convolution, edge: GradientEdge) -> None:
        self._spec = layer.spec
        self._edge = edge
        self._deltas = layer.delta_rows
        self._weights, _ = _filter_views(layer.filters, layer.spec)
        channels, height, _ = layer.spec.input_shapes[0]
        output_rows, filters, columns = layer.delta_rows.shape[-3:]
        (filter_height, filter_width), (row_stride, _), (top, _) = layer.spec.window
        # Each row of deltas stands at its window's last row, with zeros between.
        spread = layer.zeros(height + 2 * top + filter_height - 1, filters, columns)
        last_rows = spread[..., filter_height - 1 :: row_stride, :, :]
        self._spread_deltas = last_rows[..., :output_rows, :, :]
        self._delta_patches = _stacked_rows(spread, filter_height)[..., top : top + height, :, :]
        # The filters upside down, with a row for each channel and column.
        flipped = layer.zeros(channels, filter_width, filter_height, filters)
        self._flipped_weights = np.moveaxis(flipped, (-1, -2), (-4, -3))[..., ::-1, :, :]
        self._matrix = flipped.reshape(*layer.stack, 1, channels * filter_width, -1)
        self._shifted_errors = layer.zeros(height, channels * filter_width, columns)

    def send_error(self) -> None:
        self._spread_deltas[...] = self._deltas
        self._flipped_weights[...] = self._weights
        np.matmul(self._matrix, self._delta_patches, out=self._shifted_errors)
        self._edge.share.fill(0)
        for error, part in self._parts_by_filter_column:
            error += part
        if self._edge.accumulates:
            self._edge.add_share()

    @cached_property
    def _parts_by_filter_column(self) -> list[tuple[Array, Array]]:
        """For each column of the filter, views of the errors that it adds to and of what it adds.

        They are made on first use, since the edge's array is not final until all layers are built.
        """
        channels, height, width = self._spec.input_shapes[0]
        output_columns = self._spec.output_shape[2]
        (_, filter_width), (_, stride), (_, left) = self._spec.window
        error = as_maps(self._edge.share, self._spec.input_shapes[0]).swapaxes(-4, -3)
        parts = self._shifted_errors.reshape(
            *error.shape[:-4], height, channels, filter_width, output_columns, -1
        )
        pairs = []
        for column in range(filter_width):
            # The output columns at which this column of the filter is not on the padding.
            inside = [x for x in range(output_columns) if 0 <= x * stride + column - left < width]
            if inside:
                covered = error[..., inside[0] * stride + column - left :: stride, :]
                part = parts[..., column, inside[0] : inside[-1] + 1, :]
                pairs.append((covered[..., : len(inside), :], part))
        return pairs


def _stacked_rows(rows: Array, count: int) -> Array:
    """Return a view of (n, a, b) as (n − count + 1, count · a, b): each row with the next few."""
    windows = np.moveaxis(sliding_window_view(rows, count, axis=-3), -1, -3)
    return windows.reshape(*windows.shape[:-3], -1, windows.shape[-1], copy=False)


def _matrix_views(matrix: Array, spec: ConvolutionSpec) -> tuple[Array, Array]:
    """Return views of a layer's weights, as (filters, height, channels, width), and its biases."""
    filters, *filter_shape = spec.file_shape
    weights = matrix[..., :-1, :].reshape(*matrix.shape[:-2], *filter_shape, filters, copy=False)
    if spec.flips:
        weights = weights[..., ::-1, ::-1, :]
    return np.moveaxis(weights, (-1, -3), (-4, -3)), matrix[..., -1, :]


def _filter_views(filters: Array, spec: ConvolutionSpec) -> tuple[Array, Array]:
    """Return views like those of `_matrix_views`, of an array of shape (1, filters, patch size).

    Every row of a patch ends with a 1. The bias lies on the first row's, and zeros on the others.
    """
    count, channels, height, width = spec.file_shape
    rows = filters.reshape(*filters.shape[:-3], count, height, -1, copy=False)
    return rows[..., :-1].reshape(*rows.shape[:-1], channels, width, copy=False), rows[..., 0, -1]
