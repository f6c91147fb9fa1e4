"""How every canvas writes a weight.

The values on a canvas were worked out with the weights from before the step. So a weight is always
written with its old value first, and its new value only after an arrow.
"""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF

from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import SMALL
from neurosim.ui.canvas.drawing.connections import ConnectionDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion

# For the two lines in a filter's cell: the size of type, the decimals and the arrow, best first.
_CELL_SETTINGS = (
    (11, 4, "→ "),
    (11, 3, "→ "),
    (9.5, 3, "→"),
    (9.5, 2, "→"),
    (8, 3, "→"),
    (8, 2, "→"),
)


class WeightDrawing(ConnectionDrawing):
    """Adds the methods that write weights and biases."""

    def new_weight(self, q: Quantity) -> Quantity | None:
        """Return a weight's new value, if the step has changed it and there is time to read it."""
        if self.is_playing_fast:
            return None
        return self.trace_view.changed_weight(q, self.session.is_revealed)

    def weight_texts(self, q: Quantity) -> list[str]:
        """Return a weight's value, followed by its new one if the step has changed it."""
        if new := self.new_weight(q):
            return [self.number_text(q), self.number_text(new)]
        return [self.number_text(q)]

    def draw_weight(self, places: Sequence[QPointF], q: Quantity, name: str = "") -> bool:
        """Write a weight as fully as one of these places allows, and say whether any did."""
        for lines in self.weight_wordings(q, name):
            if self.draw_weight_pill(places, lines, q):
                return True
        return False

    def draw_weight_pill(self, places: Sequence[QPointF], lines: list[str], q: Quantity) -> bool:
        """Draw a weight's pill, in colour if it has a new value, and say whether it had room."""
        return self.draw_pill(places, lines, q, self.colours.accent if "→" in lines[-1] else "")

    def weight_wordings(self, q: Quantity, name: str = "") -> list[list[str]]:
        """Return the lines of each way to write a weight, from the fullest to the shortest."""
        old, *new = self.weight_texts(q)
        beginnings = [f"{name} = {old}", old] if name else [old]
        if not new:
            return [[beginning] for beginning in beginnings]
        wordings = []
        for beginning in beginnings:
            wordings += [[beginning, f"→ {new[0]}"], [f"{beginning} → {new[0]}"]]
        # With room for one number, it is the one that the values beside it come from.
        return [*wordings, [old]]

    def draw_bias(self, places: Sequence[QPointF], q: Quantity) -> None:
        """Write a bias such as "b = 0 → 0.1" in the first free place, on two lines if need be."""
        if not self.architecture.specs[q.layer].has_bias:
            return
        old, *new = self.weight_texts(q)
        lines = [f"{self.formatter.bias} = {old}", *(f"→ {value}" for value in new)]
        colour = self.colours.accent if new or self.is_lit(q) else ""
        for centre in places:
            if box := self.draw_caption(centre, " ".join(lines), SMALL, colour):
                self.hit_regions.append(HitRegion(box, q, " ".join(lines)))
                return
        centre = places[0]
        for line in lines:
            box = self.draw_caption(centre, line, SMALL, colour)
            if not box:
                return
            self.hit_regions.append(HitRegion(box, q, line))
            centre = centre + QPointF(0, box.height())

    def draw_weight_cell(self, box: QRectF, q: Quantity) -> None:
        """Write a weight in a filter's cell, with its new value under the old one."""
        if new := self.new_weight(q):
            upper = box.adjusted(0, 1, 0, -box.height() / 2)
            lower = upper.translated(0, upper.height())
            for size, digits, arrow in _CELL_SETTINGS:
                old = self.number_text(q, digits)
                change = arrow + self.number_text(new, digits)
                is_low_enough = self.line_height(size) <= upper.height()
                width = max(self.text_width(old, size), self.text_width(change, size))
                if is_low_enough and width <= box.width() - 3 and change != arrow + old:
                    self.draw_text(upper, old, size, self.colours.ink)
                    self.draw_text(lower, change, size, self.colours.accent)
                    return
        self.draw_value(box, q, is_cell=True)
