"""Scrolling a table sideways by whole columns, while those that name its rows stay in sight."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QScrollBar, QTableView


class Sideways(QScrollBar):
    """Its value is how many columns have scrolled away. An edge never hides a number's sign."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self._widths: Sequence[int] = ()
        # The columns that scroll, the room that they have, and those that are hidden now.
        self._free: list[int] = []
        self._room = 0
        self._hidden: set[int] = set()
        self.valueChanged.connect(self._show_columns)
        self.hide()

    def lay_out(self, widths: Sequence[int], pinned: Collection[int], room: int) -> None:
        """A column of width 0 is left out."""
        for column in self._hidden:
            self._table.setColumnHidden(column, False)
        for column, width in enumerate(widths):
            self._table.setColumnWidth(column, width)
        pinned = pinned if sum(widths[column] for column in pinned) < 0.6 * room else ()
        self._widths, self._hidden = widths, set()
        self._free = [c for c, width in enumerate(widths) if width and c not in pinned]
        self._room = room - sum(widths[column] for column in pinned)
        with QSignalBlocker(self):
            self.setMaximum(self._first_with(len(self._free) - 1))
            self.setPageStep(max(len(self._free) - self.maximum(), 1))
        self.setVisible(self.maximum() > 0)
        self._show_columns()

    def reveal(self, column: int) -> None:
        """Scroll as little as shows it."""
        if column in self._free:
            place = self._free.index(column)
            self.setValue(min(max(self.value(), self._first_with(place)), place))

    def reveal_before(self, column: int) -> None:
        self.reveal(max((c for c in self._free if c < column), default=-1))

    def in_sight(self, room: int) -> list[tuple[int, int, int]]:
        """Each column that shows, with its left edge and its width."""
        shown, left = [], 0
        for column, width in enumerate(self._widths):
            if column not in self._hidden:
                # Part of a number would read as another.
                if left + width > room + 2 and self._free and column > self._free[self.value()]:
                    break
                shown.append((column, left, width))
                left += width
        return shown

    def _first_with(self, place: int) -> int:
        """The earliest start from which this one of the scrolling columns is in sight."""
        room = self._room
        for first in range(place, -1, -1):
            room -= self._widths[self._free[first]]
            if room < 0:
                return min(first + 1, place)
        return 0

    def _show_columns(self) -> None:
        hidden = {*self._free[: self.value()], *(c for c, w in enumerate(self._widths) if not w)}
        for column in hidden ^ self._hidden:
            self._table.setColumnHidden(column, column in hidden)
        self._hidden = hidden
        self._table.viewport().update()
