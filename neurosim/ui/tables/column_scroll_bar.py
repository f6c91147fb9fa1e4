"""Scrolls a table sideways by whole columns, while the pinned ones stay in sight."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QScrollBar, QTableView

# Pinned columns that would take more than this share of the width scroll like the others.
_MOST_PINNED_SHARE = 0.6


class ColumnScrollBar(QScrollBar):
    """A scroll bar whose value is the number of columns that have scrolled away.

    No column is ever cut by an edge, where it might lose a number's sign or its last digits.
    """

    def __init__(self, table: QTableView) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self._widths: Sequence[int] = ()
        # The columns that scroll, and the pixels that the pinned ones leave for them.
        self._scrolling: list[int] = []
        self._room = 0
        self._hidden: set[int] = set()
        self.valueChanged.connect(self._show_columns)
        self.hide()

    def lay_out(self, widths: Sequence[int], pinned: Collection[int], room: int) -> None:
        """Give the table's columns these widths, in so many pixels. Width 0 leaves one out."""
        for column in self._hidden:
            self._table.setColumnHidden(column, False)
        for column, width in enumerate(widths):
            self._table.setColumnWidth(column, width)
        if sum(widths[column] for column in pinned) >= _MOST_PINNED_SHARE * room:
            pinned = ()
        self._widths = widths
        self._hidden = set()
        self._scrolling = [
            column for column, width in enumerate(widths) if width and column not in pinned
        ]
        self._room = room - sum(widths[column] for column in pinned)
        with QSignalBlocker(self):
            self.setMaximum(self._least_value_showing(len(self._scrolling) - 1))
            self.setPageStep(max(len(self._scrolling) - self.maximum(), 1))
        self.setVisible(self.maximum() > 0)
        self._show_columns()

    def reveal(self, column: int) -> None:
        """Scroll just far enough to bring a column into sight."""
        if column in self._scrolling:
            place = self._scrolling.index(column)
            self.setValue(min(max(self.value(), self._least_value_showing(place)), place))

    def reveal_before(self, column: int) -> None:
        """Bring the nearest scrolling column to the left of this one into sight."""
        self.reveal(max((other for other in self._scrolling if other < column), default=-1))

    def in_sight(self, room: int) -> list[tuple[int, int, int]]:
        """Return the number, the left edge and the width of each column that shows."""
        shown = []
        left = 0
        for column, width in enumerate(self._widths):
            if column in self._hidden:
                continue
            is_cut = left + width > room + 2
            # The first scrolling column shows even if it is cut, or it could never be seen.
            if is_cut and self._scrolling and column > self._scrolling[self.value()]:
                break
            shown.append((column, left, width))
            left += width
        return shown

    def _least_value_showing(self, place: int) -> int:
        """Return the bar's lowest value at which this one of the scrolling columns is in sight."""
        room = self._room
        for first in range(place, -1, -1):
            room -= self._widths[self._scrolling[first]]
            if room < 0:
                return min(first + 1, place)
        return 0

    def _show_columns(self) -> None:
        left_out = {column for column, width in enumerate(self._widths) if not width}
        hidden = left_out | set(self._scrolling[: self.value()])
        for column in hidden ^ self._hidden:
            self._table.setColumnHidden(column, column in hidden)
        self._hidden = hidden
        self._table.viewport().update()
