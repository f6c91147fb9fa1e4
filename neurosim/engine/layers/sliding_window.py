"""A window that slides over maps: what a convolution and a pooling share."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.layer import LayerSpec

# Down, then across.
Pair = tuple[int, int]


class SlidingWindow(NamedTuple):
    size: Pair
    stride: Pair = (1, 1)
    # Rows and columns of zeros around each map.
    padding: Pair = (0, 0)

    def places(self, height: int, width: int) -> Pair:
        """At how many places it fits, down and across."""
        down, across = (
            (side + 2 * padding - size) // stride + 1
            for side, size, stride, padding in zip((height, width), *self, strict=True)
        )
        return down, across

    def covered(self, axis: int, first: int, last: int) -> range:
        """The rows, or columns, under it from one place to another. Some may be padding."""
        size, stride, padding = (each[axis] for each in self)
        return range(first * stride - padding, last * stride - padding + size)


_ONE_CELL = SlidingWindow((1, 1))


@dataclass(frozen=True)
class SlidingWindowSpec(LayerSpec):
    """It reads maps and gives maps. A cell's number counts channels, then rows, then columns."""

    window: SlidingWindow = _ONE_CELL

    most_reads = 1

    @property
    def options(self) -> dict[str, object]:
        return {
            "size": self.window.size,
            "stride": self.window.stride,
            "padding": self.window.padding,
        }

    @property
    def area(self) -> int:
        return self.window.size[0] * self.window.size[1]

    def under(self, unit: int, channel: int) -> list[int | None]:
        """The cells of one map under a unit's window, in reading order. None is padding."""
        _, row, column = self.cell(unit)
        return self.cells(
            channel, self.window.covered(0, row, row), self.window.covered(1, column, column)
        )

    def cells(self, channel: int, rows: range, columns: range) -> list[int | None]:
        _, height, width = self.input_shapes[0]
        return [
            (channel * height + y) * width + x if 0 <= y < height and 0 <= x < width else None
            for y, x in product(rows, columns)
        ]

    def over(self, cell: int) -> Iterator[tuple[int, int]]:
        """Each position whose window holds a cell that it reads, and the cell's place in that."""
        (_, height, width), (size, stride, padding) = self.input_shapes[0], self.window
        y, x = divmod(cell % (height * width), width)
        for down, across in product(reversed(range(size[0])), reversed(range(size[1]))):
            row, between_rows = divmod(y + padding[0] - down, stride[0])
            column, between_columns = divmod(x + padding[1] - across, stride[1])
            is_inside = 0 <= row < self.output_shape[1] and 0 <= column < self.output_shape[2]
            if is_inside and not between_rows and not between_columns:
                yield row * self.output_shape[2] + column, down * size[1] + across


def as_maps(values: Array, shape: tuple[int, ...]) -> Array:
    """A view of a row a cell as [channel, row, column, example]."""
    return values.reshape(*values.shape[:-2], *shape, values.shape[-1], copy=False)
