"""The Qt model of a table: a window of rows that slides along a source of any length."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QWidget

from neurosim.language import show_full, show_list
from neurosim.ui.tables.column_layout import TITLE_SIZE
from neurosim.ui.tables.painting import LEFT
from neurosim.ui.tables.source import CellSource
from neurosim.ui.widgets import factory, theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class TableModel(QAbstractTableModel):
    """Gives Qt the titles, the tooltips and the texts for screen readers. It paints nothing."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.source = CellSource()
        # The source's row at which the window starts, and the number of rows in the window.
        self.offset = 0
        self.window_rows = 0
        # The source's titles, broken into lines.
        self.titles: list[str] = []
        self.title_font = theme.font(TITLE_SIZE)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.window_rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.source.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.FontRole:
            return self.title_font
        is_left = section in self.source.on_the_left
        if role == Role.TextAlignmentRole and is_left:
            return LEFT
        if orientation != Qt.Orientation.Horizontal or section >= len(self.titles):
            return None
        title = self.titles[section]
        if role == Role.DisplayRole:
            return f"  {title}" if is_left else title
        return factory.as_tip(title) if role == Role.ToolTipRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        row = self.offset + index.row()
        if role not in (Role.DisplayRole, Role.ToolTipRole) or row >= self.source.rows:
            return None
        cell = self.source.cell(row, index.column())
        if role == Role.DisplayRole:
            return cell.text
        text = show_list(map(show_full, cell.values)).replace("-", "−") or cell.text
        return factory.as_tip(": ".join(filter(None, (cell.caption, text))))

    def resize(self, rows: int) -> None:
        """Make the window this many rows long."""
        if rows > self.window_rows:
            self.beginInsertRows(QModelIndex(), self.window_rows, rows - 1)
            self.window_rows = rows
            self.endInsertRows()
        elif rows < self.window_rows:
            self.beginRemoveRows(QModelIndex(), rows, self.window_rows - 1)
            self.window_rows = rows
            self.endRemoveRows()
