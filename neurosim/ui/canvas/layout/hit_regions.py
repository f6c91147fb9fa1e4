"""The places on the canvas that hold numbers."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity


class HitRegion(NamedTuple):
    """A number on the canvas: it can be clicked, and reached with the arrow keys."""

    box: QRectF
    quantity: Quantity
    text: str = ""
    # A band or a picture has rows and columns of units, of which `quantity` is the first.
    cells: tuple[int, ...] = ()
    # From one cell's unit to the next. At 0 the cells are one unit's inner values.
    stride: int = 1

    def cell(self, number: int) -> "HitRegion":
        (rows, columns), box = self.cells, self.box
        row, column = divmod(number, columns)
        width, height = box.width() / columns, box.height() / rows
        place = QRectF(box.left() + column * width, box.top() + row * height, width, height)
        q = self.quantity
        if self._is_one_unit:
            return HitRegion(place, q._replace(source=q.source + number))
        return HitRegion(place, q._replace(unit=q.unit + number * self.stride))

    def holds(self, q: Quantity) -> bool:
        """Whether one of its cells has this number, or another of the same unit or weight."""
        own = self.quantity
        if not self.cells or q.layer != own.layer or _family(q) != _family(own):
            return False
        if (
            "inner" in (own.kind, q.kind)
            and self.stride != 1
            and (q.kind, q.source * bool(self.stride)) != (own.kind, own.source * bool(self.stride))
        ):
            return False
        is_own = q.unit == own.unit if self._is_one_unit else (q.unit - own.unit) % self.stride == 0
        return is_own and 0 <= self._number(q) < math.prod(self.cells)

    def part(self, q: Quantity) -> "HitRegion":
        return self.cell(self._number(q))._replace(quantity=q)

    def _number(self, q: Quantity) -> int:
        own = self.quantity
        return q.source - own.source if self._is_one_unit else (q.unit - own.unit) // self.stride

    @property
    def _is_one_unit(self) -> bool:
        return self.quantity.kind in WEIGHT_KINDS or not self.stride

    def at(self, point: QPointF) -> "HitRegion":
        if not self.cells:
            return self
        (rows, columns), offset = self.cells, point - self.box.topLeft()
        row = min(int(offset.y() / self.box.height() * rows), rows - 1)
        return self.cell(
            row * columns + min(int(offset.x() / self.box.width() * columns), columns - 1)
        )


def _family(q: Quantity) -> str:
    return "weight" if q.kind in WEIGHT_KINDS else q.kind if q.kind in ("input", "loss") else "unit"
