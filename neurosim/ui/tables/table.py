"""The one table widget: scrolling, keys, editing and copying, over a source of any length."""

from collections.abc import Callable

from PySide6.QtCore import (
    QModelIndex,
    QRect,
    QSignalBlocker,
    Qt,
)
from PySide6.QtGui import (
    QFocusEvent,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollBar,
    QTableView,
    QWidget,
)

from neurosim.data.editing.blocks import PastedBlock
from neurosim.language import tr
from neurosim.ui.tables.clipboard import MOST_COPIED, copy_table
from neurosim.ui.tables.column_layout import TITLE_SIZE, ColumnLayout, fit_columns
from neurosim.ui.tables.column_scroll_bar import ColumnScrollBar
from neurosim.ui.tables.model import Index, TableModel
from neurosim.ui.tables.painting import RIGHT, paint_cell, paint_heading, row_height
from neurosim.ui.tables.source import CellSource
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import FloatingEditor
from neurosim.ui.widgets.keyboard.pointer import ARROWS, CLICK_KEYS, JUMPS

# Qt is shown a window of this many rows, which slides along the table.
_WINDOW_ROWS = 4000
# A scroll bar counts in 32 bits, so on a longer table each notch is several rows.
_MOST_NOTCHES = 2**30
_BAR_WIDTH = 11


class TableWidget(QTableView, theme.Scaled):
    """Shows a `CellSource`. Rows are numbered as in the source, not as in Qt's model."""

    def __init__(self, empty: str = "") -> None:
        """`empty` is the text to show while there are no rows."""
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        # This bar spans the whole table, and Qt's own hidden one only the window.
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.column_bar = ColumnScrollBar(self)
        self.column_layout = ColumnLayout(titles=[], widths=[], size=1, title_size=1)
        self._empty = empty
        self._has_captions = False
        # The size and the columns for which the column layout was made.
        self._room = (0, 0)
        self._columns: object = None
        # The top row that the last `reveal` gave, and the first and last rows that it was for.
        self._revealed = (-1, 0, 0)
        self._model = TableModel(self)
        self.setModel(self._model)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setDefaultAlignment(RIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(16)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(row_height(False))
        self.bar.valueChanged.connect(lambda notch: self.scroll_to(notch * self._stride))
        self.verticalScrollBar().valueChanged.connect(lambda _: self.scroll_to(self.top))
        self.setViewportMargins(0, 0, theme.control_px(_BAR_WIDTH), 0)
        self.clicked.connect(
            lambda index: self.source.picked(self._model.offset + index.row(), index.column())
        )
        self.doubleClicked.connect(lambda _: self.open_editor())

    @property
    def source(self) -> CellSource:
        return self._model.source

    @property
    def top(self) -> int:
        """The first row in sight."""
        return self._model.offset + self.verticalScrollBar().value()

    @property
    def row_height(self) -> int:
        return self.verticalHeader().defaultSectionSize()

    @property
    def page(self) -> int:
        """The number of whole rows that fit in the widget."""
        return max(self.viewport().height() // self.row_height, 1)

    @property
    def current_row(self) -> int:
        return self._model.offset + max(self.currentIndex().row(), 0)

    def go_to(self, row: int, column: int) -> None:
        """Put the cursor on a cell, and bring it into sight."""
        self.reveal(row, row)
        self.column_bar.reveal(column)
        self.setCurrentIndex(self._model.index(row - self._model.offset, column))

    def present(self, source: CellSource) -> None:
        """Show a source, scrolled as far down as the last one was."""
        top = self.top
        columns = tuple(source.titles), tuple(source.samples), source.optional
        if columns != self._columns:
            self._columns = columns
            self._reset_columns(source)
        self._model.source = source
        self.scroll_to(top)
        self.viewport().update()

    def _reset_columns(self, source: CellSource) -> None:
        model, top = self._model, self.top
        row, column = self.current_row, self.currentIndex().column()
        # A typed number may widen its column, and the cursor must then stay where it is.
        keeps_cursor = column >= 0 and tuple(source.titles) == tuple(model.source.titles)
        self.column_bar.lay_out(widths=(), pinned=(), room=0)
        model.beginResetModel()
        model.source = source
        model.offset = 0
        model.window_rows = 0
        model.endResetModel()
        self.column_bar.setValue(0)
        self._fit_columns()
        self.scroll_to(top)
        if keeps_cursor and row < source.rows:
            self.setCurrentIndex(model.index(row - model.offset, column))

    def reveal(self, first: int, last: int) -> None:
        """Scroll just far enough to show these rows. If they do not all fit, show the last."""
        self.scroll_to(max(min(self.top, first), last + 1 - self.page))
        self._revealed = self.top, first, last

    def rescale(self) -> None:
        self._room = (0, 0)
        self._fit_to_size()

    def scroll_to(self, top: int) -> None:
        """Make this row the first in sight, as far as the table's ends allow."""
        model, rows, page = self._model, self.source.rows, self.page
        top = min(max(top, 0), max(rows - page, 0))
        self._slide_window(top)
        with QSignalBlocker(self.verticalScrollBar()), QSignalBlocker(self.bar):
            model.resize(min(rows - model.offset, _WINDOW_ROWS))
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setMaximum(max(model.window_rows - page, 0))
            self.verticalScrollBar().setValue(top - model.offset)
            self.bar.setRange(0, max(rows - page, 0) // self._stride)
            self.bar.setPageStep(page)
            self.bar.setValue(top // self._stride)
        self.verticalHeader().setOffsetToSectionPosition(top - model.offset)
        self.bar.setVisible(rows > page)
        self.viewport().update()

    def _slide_window(self, top: int) -> None:
        """Centre the model's window on a row that has come near one of its ends."""
        model, margin = self._model, _WINDOW_ROWS // 8
        lowest = model.offset + margin if model.offset else 0
        if lowest <= top <= model.offset + _WINDOW_ROWS - margin:
            return
        current = self.currentIndex()
        row = model.offset + current.row()
        model.offset = max(top - _WINDOW_ROWS // 2, 0)
        with QSignalBlocker(self.selectionModel()):
            self.setCurrentIndex(model.index(row - model.offset, current.column()))

    def copy(self) -> bool:
        """Copy the selection, or else the whole table. Return False if it had to be cut short."""
        source, ranges = self.source, self.selectionModel().selection()
        rows, columns = range(source.rows), range(len(source.titles))
        part = ranges.at(0) if ranges.count() else None
        if part is not None and part.height() * part.width() > 1:
            columns = range(part.left(), part.right() + 1)
            # A selection of all the window's rows stands for all the table's.
            if part.height() < self._model.window_rows:
                offset = self._model.offset
                rows = range(offset + part.top(), offset + part.bottom() + 1)
        fitting = rows[: MOST_COPIED // max(len(columns), 1)]
        copy_table(source, fitting, columns)
        return len(fitting) == len(rows)

    def paste(self, block: PastedBlock) -> bool:
        """Paste a block with its top left corner at the cursor. Return whether it was taken."""
        return self.source.paste(self.current_row, self.currentIndex().column(), block)

    def open_editor(self, typed: str = "") -> bool:
        """Edit the cursor's cell, starting with any typed text. Return whether that is possible."""
        index = self.currentIndex()
        row, column = self._model.offset + index.row(), index.column()
        text = self.source.editable(row, column) if index.isValid() else None
        if text is not None:
            editor = FloatingEditor(
                self.viewport(), text, lambda text: self.source.edit(row, column, text), self
            )
            editor.setFont(theme.font())
            editor.went_on.connect(self._go_to_next_cell)
            editor.open(self.visualRect(index), typed)
        return text is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text, index = event.key(), event.text(), self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif key in (*CLICK_KEYS, Qt.Key.Key_F2):
            if index.isValid() and (key == Qt.Key.Key_Space or not self.open_editor()):
                self.source.picked(self._model.offset + index.row(), index.column())
        elif text and text.isprintable():
            self.open_editor(text)
        elif event.matches(QKeySequence.StandardKey.MoveToStartOfDocument):
            self.go_to(0, 0)
        elif event.matches(QKeySequence.StandardKey.MoveToEndOfDocument):
            self.go_to(self.source.rows - 1, max(index.column(), 0))
        elif not (key in (*ARROWS, *JUMPS) and self._fetch_cursor()):
            super().keyPressEvent(event)

    def moveCursor(self, action: QTableView.CursorAction, keys: Qt.KeyboardModifier) -> QModelIndex:
        if action == QTableView.CursorAction.MoveLeft:
            self.column_bar.reveal_before(self.currentIndex().column())
        return super().moveCursor(action, keys)

    def scrollTo(
        self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible
    ) -> None:
        self.column_bar.reveal(index.column())
        super().scrollTo(index, hint)
        self.horizontalScrollBar().setValue(0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if abs(event.angleDelta().x()) > abs(event.angleDelta().y()):
            self.column_bar.event(event)
        else:
            super().wheelEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._fetch_cursor()
        super().focusInEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        margins = self.viewportMargins()
        below = theme.control_px(_BAR_WIDTH) if self.column_bar.maximum() > 0 else 0
        if not margins.right() or margins.bottom() != below:
            self.setViewportMargins(0, margins.top(), theme.control_px(_BAR_WIDTH), below)
        box = self.viewport().geometry()
        self.column_bar.setGeometry(box.left(), box.bottom() + 1, box.width(), below)
        self.bar.setGeometry(box.right() + 1, box.top(), theme.control_px(_BAR_WIDTH), box.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_to_size()

    def _fit_to_size(self) -> None:
        # Qt takes the bar's margin away whenever rows come or go, and that is no new size.
        room = self.width(), self.height()
        if room == self._room:
            return
        self._room = room
        self._fit_columns()
        top, first, last = self._revealed
        if top == self.top:
            self.reveal(first, last)
        self.scroll_to(self.top)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt's own painting would ask the model seven questions about every cell.
        with QPainter(self.viewport()) as painter:
            if not self.source.rows:
                painter.setPen(theme.colour(theme.colours.faint))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(9, 0, -9, 0), flags, self._empty)
            self._paint_rows(painter)
            self._paint_selection(painter)

    def _paint_rows(self, painter: QPainter) -> None:
        source, layout, offset = self.source, self.column_layout, self._model.offset
        width, height, top_row = self.viewport().width(), self.row_height, self.top
        columns = self.column_bar.in_sight(width)
        first_row = top_row
        if self.rowViewportPosition(top_row - offset) > 0:
            # At the table's end, part of the row above shows too.
            first_row = max(top_row - 1, offset)
        for row in range(first_row, min(top_row + self.page + 1, source.rows)):
            y = self.rowViewportPosition(row - offset)
            if heading := source.heading(row):
                paint_heading(painter, QRect(0, y, width, height), heading, layout)
            else:
                cell_at = source.topmost_cell if row == top_row else source.cell
                for column, x, column_width in columns:
                    paint_cell(
                        painter,
                        QRect(x, y, column_width, height),
                        cell_at(row, column),
                        layout,
                        has_captions=self._has_captions,
                        is_left=column in source.on_the_left,
                    )
            painter.fillRect(0, y + height - 1, width, 1, theme.colour(theme.colours.line, 0.6))

    def _paint_selection(self, painter: QPainter) -> None:
        colours, selection = theme.colours, self.selectionModel().selection()
        if selection.count():
            first = self.visualRect(selection.at(0).topLeft())
            last = self.visualRect(selection.at(0).bottomRight())
            painter.fillRect(first.united(last), theme.colour(colours.accent, 0.14))
        if self.hasFocus() and self.currentIndex().isValid():
            cursor = self.visualRect(self.currentIndex())
            # The inner line shows on a cell of the accent's own colour.
            for inset, ink in enumerate((colours.accent, colours.card)):
                painter.setPen(theme.colour(ink))
                painter.drawRect(cursor.adjusted(inset, inset, -1 - inset, -2 - inset))

    @property
    def _stride(self) -> int:
        """The number of rows to a notch of the scroll bar."""
        return self.source.rows // _MOST_NOTCHES + 1

    def _fetch_cursor(self) -> bool:
        """Move the cursor to a row in sight if it is on none. Return whether it was moved."""
        rows = range(self.top, min(self.top + self.page + 1, self.source.rows))
        if not rows or (self.currentIndex().isValid() and self.current_row in rows):
            return False
        row = next((row for row in rows if not self.source.heading(row)), self.top)
        self.go_to(row, max(self.columnAt(0), 0))
        return True

    def _go_to_next_cell(self, down: int, across: int) -> None:
        if place := self.source.next_cell(
            self.current_row, self.currentIndex().column(), down, across
        ):
            self.go_to(*place)

    def _fit_columns(self) -> None:
        source, room = self.source, self.width() - theme.control_px(_BAR_WIDTH)
        layout = self.column_layout = fit_columns(source, room)
        self._model.titles = layout.titles
        self._has_captions = any("\n" in sample for sample in source.samples)
        self.verticalHeader().setDefaultSectionSize(row_height(self._has_captions))
        font = self._model.title_font = theme.font(TITLE_SIZE * layout.title_size)
        lines = 2 if any("\n" in title for title in layout.titles) else 1
        height = lines * QFontMetrics(font).height() + theme.control_px(7)
        self.horizontalHeader().setFixedHeight(height if layout.titles else 0)
        self.column_bar.lay_out(layout.widths, source.pinned, room)
        self.updateGeometries()


def copy_button(table: TableWidget, say: Callable[[str], object]) -> QWidget:
    """Return a button that copies a table, and tells the user through `say`."""

    def copy() -> None:
        is_whole = table.copy()
        say(
            tr("Copied. Paste it into a spreadsheet or a document.")
            if is_whole
            else tr("The table is too long to copy whole, so its first rows were copied.")
        )

    return factory.tool_button(
        tr("Copy"), copy, tr("Copy the selected cells, or else the whole table")
    )
