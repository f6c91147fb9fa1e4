"""Qt's view of a source: a window of rows that slides along it."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QWidget

from neurosim.language import show_full, show_list
from neurosim.ui.tables.painting import LEFT
from neurosim.ui.tables.source import TableSource
from neurosim.ui.tables.widths import TITLE_SIZE
from neurosim.ui.widgets import factory, theme

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole


class TableModel(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.source, self.offset, self.shown = TableSource(), 0, 0
        # The source's, broken into lines.
        self.titles: list[str] = []
        self.title_font = theme.font(TITLE_SIZE)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shown

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.source.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.FontRole:
            return self.title_font
        is_left = section in self.source.on_the_left
        if role == Role.TextAlignmentRole and is_left:
            return LEFT
        named = orientation == Qt.Orientation.Horizontal and role in (
            Role.DisplayRole,
            Role.ToolTipRole,
        )
        if named and section < len(self.titles):
            title = self.titles[section]
            return "  " * is_left + title if role == Role.DisplayRole else factory.as_tip(title)
        return None

    def data(self, index: Index, role: int = 0) -> Any:
        if (
            role not in (Role.DisplayRole, Role.ToolTipRole)
            or self.offset + index.row() >= self.source.rows
        ):
            return None
        look = self.source.cell(self.offset + index.row(), index.column())
        if role == Role.DisplayRole:
            return look.text
        text = show_list(map(show_full, look.values)).replace("-", "−") or look.text
        return factory.as_tip(": ".join(filter(None, (look.caption, text))))

    def resize(self, shown: int) -> None:
        if shown > self.shown:
            self.beginInsertRows(QModelIndex(), self.shown, shown - 1)
            self.shown = shown
            self.endInsertRows()
        elif shown < self.shown:
            self.beginRemoveRows(QModelIndex(), shown, self.shown - 1)
            self.shown = shown
            self.endRemoveRows()
