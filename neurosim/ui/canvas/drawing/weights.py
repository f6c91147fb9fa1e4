"""How every canvas writes a weight.

The values on a canvas were worked out with the weights from before the step. So a weight is always
written with its old value first, and its new value only after an arrow.
"""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF

from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import Drawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.widgets import theme

# For the two lines in a filter's cell: the size of type, the decimals and the arrow, best first.
_CELL_SETTINGS = (
    (11, 4, "→ "),
    (11, 3, "→ "),
    (9.5, 3, "→"),
    (9.5, 2, "→"),
    (8, 3, "→"),
    (8, 2, "→"),
)


class WeightDrawing(Drawing):
    def new_weight(self, q: Quantity) -> Quantity | None:
        """Return a weight's new value, if the step has changed it and there is time to read it."""
        if self.racing:
            return None
        return self.trace_view.changed_weight(q, self.session.is_revealed)

    def weight_texts(self, q: Quantity) -> list[str]:
        """Return a weight's value, followed by its new one if the step has changed it."""
        if new := self.new_weight(q):
            return [self.number(q), self.number(new)]
        return [self.number(q)]

    def weight_pill(self, places: Sequence[QPointF], q: Quantity, name: str = "") -> bool:
        """Write a weight as fully as one of these places allows, and say whether any did."""
        return any(self.weight_lines(places, lines, q) for lines in self.weight_ways(q, name))

    def weight_lines(self, places: Sequence[QPointF], lines: list[str], q: Quantity) -> bool:
        """Write a weight in one way. The accent's colour is kept for a label with a new value."""
        return self.pill(places, lines, q, self.colours.accent if "→" in lines[-1] else "")

    def weight_ways(self, q: Quantity, name: str = "") -> list[list[str]]:
        """Return the lines of each way to write a weight, from the fullest to the shortest."""
        old, *new = self.weight_texts(q)
        beginnings = [f"{name} = {old}", old] if name else [old]
        if not new:
            return [[beginning] for beginning in beginnings]
        ways = []
        for beginning in beginnings:
            ways += [[beginning, f"→ {new[0]}"], [f"{beginning} → {new[0]}"]]
        # With room for one number, it is the one that the values beside it come from.
        return [*ways, [old]]

    def bias_caption(self, places: Sequence[QPointF], q: Quantity) -> None:
        """Write a bias such as "b = 0 → 0.1" in the first free place, on two lines if need be."""
        old, *new = self.weight_texts(q)
        lines = [f"{self.formatter.bias} = {old}", *(f"→ {value}" for value in new)]
        ink = self.colours.accent if new or self.is_lit(q) else ""
        for centre in places:
            if box := self.caption(centre, " ".join(lines), 11, ink):
                self.spots.append(HitRegion(box, q, " ".join(lines)))
                return
        centre = places[0]
        for line in lines:
            if not (box := self.caption(centre, line, 11, ink)):
                return
            self.spots.append(HitRegion(box, q, line))
            centre = centre + QPointF(0, box.height())

    def weight_cell(self, box: QRectF, q: Quantity) -> None:
        """Write a weight in a filter's cell, with its new value under the old one."""
        if new := self.new_weight(q):
            upper = box.adjusted(0, 1, 0, -box.height() / 2)
            lower = upper.translated(0, upper.height())
            for size, digits, arrow in _CELL_SETTINGS:
                old, change = self.number(q, digits), arrow + self.number(new, digits)
                is_low_enough = theme.px(max(size, self._least)) <= upper.height()
                width = max(self.width(old, size), self.width(change, size))
                if is_low_enough and width <= box.width() - 3 and change != arrow + old:
                    self.text(upper, old, size, self.colours.ink)
                    self.text(lower, change, size, self.colours.accent)
                    return
        self.value_in(box, q, False)
