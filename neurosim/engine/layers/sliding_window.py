"""A window that slides over maps: what a convolution and a pooling share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.options import LayerError
from neurosim.engine.layers.spec import LayerSpec, ReceptiveField
from neurosim.language import show_shape, tr

# Down, then across.
Pair = tuple[int, int]

# One number, or one for the rows and one for the columns. `check_option` checks their range, since
# limits on a union of a number and a list make msgspec 0.23 crash.
Sides = int | Pair
_LEAST_SIDE = {"size": 1, "stride": 1, "padding": 0}
_MOST_SIDE = 64


class SlidingWindow(NamedTuple):
    """The size of a window, and how it moves over a map."""

    size: Pair
    stride: Pair = (1, 1)
    # Rows and columns of zeros around each map.
    padding: Pair = (0, 0)

    def output_size(self, height: int, width: int) -> Pair:
        """Return at how many positions it fits in a map of this size, down and across."""
        down = (height + 2 * self.padding[0] - self.size[0]) // self.stride[0] + 1
        across = (width + 2 * self.padding[1] - self.size[1]) // self.stride[1] + 1
        return down, across

    def covered(self, axis: int, first: int, last: int) -> range:
        """Return the rows (axis 0) or columns (axis 1) that it covers between two positions.

        Both positions are included. Indices outside the map stand for padding.
        """
        start = first * self.stride[axis] - self.padding[axis]
        stop = last * self.stride[axis] - self.padding[axis] + self.size[axis]
        return range(start, stop)


def pair(sides: Sides) -> Pair:
    """Return a number for the rows and one for the columns."""
    return (sides, sides) if isinstance(sides, int) else sides


@dataclass(frozen=True)
class SlidingWindowSpec(LayerSpec):
    """Describes a layer that reads maps and gives maps.

    Cells are numbered channel by channel, and in reading order within a channel.
    """

    max_sources = 1
    required_form = "maps"
    has_units_key = False

    @cached_property
    def window(self) -> SlidingWindow:
        raise NotImplementedError

    @classmethod
    def check_option(cls, key: str, value: object) -> None:
        super().check_option(key, value)
        if key in _LEAST_SIDE and isinstance(value, int | tuple):
            least = _LEAST_SIDE[key]
            if not all(least <= side <= _MOST_SIDE for side in pair(value)):
                limit = f"≥ {least}, ≤ {_MOST_SIDE}"
                raise LayerError(key, tr("It must be {limit}.", limit=limit))

    def output_sides(self) -> Pair:
        """Return the rows and columns of each map that it gives, or raise LayerError if none."""
        _, height, width = self.input_shapes[0]
        sides = self.window.output_size(height, width)
        if min(sides) < 1:
            cause = tr(
                "A window of {size} does not fit in maps of {maps}.",
                size=show_shape(self.window.size),
                maps=show_shape((height, width)),
            )
            raise LayerError("size", cause)
        return sides

    @property
    def options(self) -> dict[str, object]:
        return {
            "size": self.window.size,
            "stride": self.window.stride,
            "padding": self.window.padding,
        }

    @property
    def area(self) -> int:
        """The number of cells that the window covers in one map."""
        return self.window.size[0] * self.window.size[1]

    def cells_under(self, unit: int, channel: int) -> list[int | None]:
        """Return one channel's cells under a unit's window, in reading order. None is padding."""
        _, row, column = self.cell(unit)
        return self.cells(
            channel, self.window.covered(0, row, row), self.window.covered(1, column, column)
        )

    def cells(self, channel: int, rows: range, columns: range) -> list[int | None]:
        """Return the source's cells in these rows and columns of a channel. None is padding."""
        _, height, width = self.input_shapes[0]
        return [
            (channel * height + y) * width + x if 0 <= y < height and 0 <= x < width else None
            for y, x in product(rows, columns)
        ]

    def windows_over(self, cell: int) -> Iterator[tuple[int, int]]:
        """Yield each position whose window covers a source's cell, and the cell's place in it."""
        _, height, width = self.input_shapes[0]
        size, stride, padding = self.window
        y, x = divmod(cell % (height * width), width)
        for down, across in product(reversed(range(size[0])), reversed(range(size[1]))):
            row, between_rows = divmod(y + padding[0] - down, stride[0])
            column, between_columns = divmod(x + padding[1] - across, stride[1])
            is_inside = 0 <= row < self.output_shape[1] and 0 <= column < self.output_shape[2]
            if is_inside and not between_rows and not between_columns:
                yield row * self.output_shape[2] + column, down * size[1] + across

    def input_field(self, field: ReceptiveField) -> ReceptiveField:
        channels, height, width = self.input_shapes[0]
        rows = self.window.covered(0, field.rows.start, field.rows.stop - 1)
        columns = self.window.covered(1, field.columns.start, field.columns.stop - 1)
        return ReceptiveField(
            # A layer with weights mixes all channels, and a pooling keeps each to itself.
            channels=range(channels) if self.rows else field.channels,
            # The padding is left out.
            rows=range(max(rows.start, 0), min(rows.stop, height)),
            columns=range(max(columns.start, 0), min(columns.stop, width)),
        )


def as_maps(values: Array, shape: tuple[int, ...]) -> Array:
    """Return a view of an array of shape (cells, examples) as (*shape, examples)."""
    return values.reshape(*values.shape[:-2], *shape, values.shape[-1], copy=False)
