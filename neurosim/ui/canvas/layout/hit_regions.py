"""The rectangles on the canvas that hold numbers, which the mouse and the arrow keys select."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity

# The `stride` of a grid whose cells are inner values of one unit, such as an LSTM's gates.
SAME_UNIT = 0


class HitRegion(NamedTuple):
    """A rectangle that shows one number, or a grid of numbers such as a map or a filter."""

    box: QRectF
    # In a grid, this is the number in the first cell.
    quantity: Quantity
    # What is written in it, if anything.
    text: str = ""
    # The (rows, columns) of a grid. It is empty for one number.
    cells: tuple[int, ...] = ()
    # How much the unit's index grows from one cell to the next, or SAME_UNIT.
    stride: int = 1

    def cell(self, index: int) -> "HitRegion":
        """Return the region of one of a grid's cells, which are counted row by row."""
        rows, columns = self.cells
        row, column = divmod(index, columns)
        width = self.box.width() / columns
        height = self.box.height() / rows
        box = QRectF(self.box.left() + column * width, self.box.top() + row * height, width, height)
        first = self.quantity
        if self._is_one_unit:
            return HitRegion(box, first._replace(source=first.source + index))
        return HitRegion(box, first._replace(unit=first.unit + index * self.stride))

    def holds(self, q: Quantity) -> bool:
        """Return whether a cell of this grid shows `q`, or another number of its unit or weight."""
        first = self.quantity
        if not self.cells or q.layer != first.layer or _family(q) != _family(first):
            return False
        if "inner" in (first.kind, q.kind) and self.stride != 1:
            # In a sequence, inner values have grids of their own, apart from the outputs.
            is_other_value = self.stride != SAME_UNIT and q.source != first.source
            if q.kind != first.kind or is_other_value:
                return False
        if self._is_one_unit:
            has_unit = q.unit == first.unit
        else:
            has_unit = (q.unit - first.unit) % self.stride == 0
        return has_unit and 0 <= self._index_of(q) < math.prod(self.cells)

    def cell_of(self, q: Quantity) -> "HitRegion":
        """Return the region of a number that this grid `holds`."""
        return self.cell(self._index_of(q))._replace(quantity=q)

    def cell_at(self, point: QPointF) -> "HitRegion":
        """Return the cell under a point, or the region itself if it is not a grid."""
        if not self.cells:
            return self
        rows, columns = self.cells
        offset = point - self.box.topLeft()
        row = min(int(offset.y() / self.box.height() * rows), rows - 1)
        column = min(int(offset.x() / self.box.width() * columns), columns - 1)
        return self.cell(row * columns + column)

    def _index_of(self, q: Quantity) -> int:
        if self._is_one_unit:
            return q.source - self.quantity.source
        return (q.unit - self.quantity.unit) // self.stride

    @property
    def _is_one_unit(self) -> bool:
        """Whether the cells are one unit's weights or inner values, and so differ in `source`."""
        return self.quantity.kind in WEIGHT_KINDS or self.stride == SAME_UNIT


def _family(q: Quantity) -> str:
    """Return what a number belongs to: a "weight", an "input", the "loss" or a "unit"."""
    if q.kind in WEIGHT_KINDS:
        return "weight"
    return q.kind if q.kind in ("input", "loss") else "unit"
