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
from neurosim.ui.tables.model import Index, TableModel
from neurosim.ui.tables.painting import RIGHT, paint_cell, paint_heading, row_height
from neurosim.ui.tables.sideways import Sideways
from neurosim.ui.tables.source import TableSource
from neurosim.ui.tables.widths import TITLE_SIZE, Fit, fitted
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Editor
from neurosim.ui.widgets.keyboard_pointer import ARROWS, CLICKS, JUMPS

# Qt is shown a window of this many rows, which slides along the table.
WINDOW = 4000
_MOST_NOTCHES = 2**30
_BAR = 11


class TableWidget(QTableView, theme.Scaled):
    def __init__(self, empty: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        # This bar spans the whole table, and Qt's own hidden one only the window.
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self.column_bar = Sideways(self)
        self._room = (0, 0)
        self._empty, self.column_layout, self._has_captions = empty, Fit([], [], 1, 1), False
        # The top row that the last `reveal` gave, and the rows that it was for.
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
        self.setViewportMargins(0, 0, theme.ui(_BAR), 0)
        self._columns: object = None
        self.clicked.connect(
            lambda index: self.source.picked(self._model.offset + index.row(), index.column())
        )
        self.doubleClicked.connect(lambda _: self.open_editor())

    @property
    def source(self) -> TableSource:
        return self._model.source

    @property
    def top(self) -> int:
        return self._model.offset + self.verticalScrollBar().value()

    @property
    def row_height(self) -> int:
        return self.verticalHeader().defaultSectionSize()

    @property
    def page(self) -> int:
        """How many rows fit."""
        return max(self.viewport().height() // self.row_height, 1)

    @property
    def current_row(self) -> int:
        return self._model.offset + max(self.currentIndex().row(), 0)

    def go_to(self, row: int, column: int) -> None:
        self.reveal(row, row)
        self.column_bar.reveal(column)
        self.setCurrentIndex(self._model.index(row - self._model.offset, column))

    def present(self, source: TableSource) -> None:
        model, top = self._model, self.top
        if (
            columns := (tuple(source.titles), tuple(source.samples), source.spare)
        ) != self._columns:
            # A typed number may widen its column, and the cursor must stay where it is.
            is_same = tuple(source.titles) == tuple(model.source.titles)
            cursor = self.current_row, self.currentIndex().column() if is_same else -1
            self.column_bar.lay_out((), (), 0)
            model.beginResetModel()
            model.source, model.offset, model.shown, self._columns = source, 0, 0, columns
            model.endResetModel()
            self.column_bar.setValue(0)
            self._fit_columns()
            self.scroll_to(top)
            if cursor[1] >= 0 and cursor[0] < source.rows:
                self.setCurrentIndex(model.index(cursor[0] - model.offset, cursor[1]))
        model.source = source
        self.scroll_to(top)
        self.viewport().update()

    def reveal(self, first: int, last: int) -> None:
        """Scroll as little as brings these rows into sight; the last, if they do not all fit."""
        self.scroll_to(max(min(self.top, first), last + 1 - self.page))
        self._revealed = self.top, first, last

    def rescale(self) -> None:
        self._room = (0, 0)
        self._suit_room()

    def scroll_to(self, top: int) -> None:
        model, rows, page = self._model, self.source.rows, self.page
        top = min(max(top, 0), max(rows - page, 0))
        margin = WINDOW // 8
        if not model.offset + margin * bool(model.offset) <= top <= model.offset + WINDOW - margin:
            current, offset = self.currentIndex(), max(top - WINDOW // 2, 0)
            row, model.offset = current.row() + model.offset - offset, offset
            with QSignalBlocker(self.selectionModel()):
                self.setCurrentIndex(model.index(row, current.column()))
        with QSignalBlocker(self.verticalScrollBar()), QSignalBlocker(self.bar):
            model.resize(min(rows - model.offset, WINDOW))
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setMaximum(max(model.shown - page, 0))
            self.verticalScrollBar().setValue(top - model.offset)
            self.bar.setRange(0, max(rows - page, 0) // self._stride)
            self.bar.setPageStep(page)
            self.bar.setValue(top // self._stride)
        self.verticalHeader().setOffsetToSectionPosition(top - model.offset)
        self.bar.setVisible(rows > page)
        self.viewport().update()

    def copy(self) -> bool:
        """Copy the selection, or else the whole table. Says whether that was all of it."""
        source, ranges = self.source, self.selectionModel().selection()
        rows, columns = range(source.rows), range(len(source.titles))
        if ranges.count() and (part := ranges.at(0)).height() * part.width() > 1:
            columns = range(part.left(), part.right() + 1)
            if part.height() < self._model.shown:
                rows = range(
                    self._model.offset + part.top(), self._model.offset + part.bottom() + 1
                )
        fitting = rows[: MOST_COPIED // max(len(columns), 1)]
        copy_table(source, fitting, columns)
        return len(fitting) == len(rows)

    def paste(self, block: PastedBlock) -> bool:
        """From the cursor down and to the right. Says whether the table takes such a block."""
        return self.source.paste(self.current_row, self.currentIndex().column(), block)

    def open_editor(self, typed: str = "") -> bool:
        index = self.currentIndex()
        row, column = self._model.offset + index.row(), index.column()
        text = self.source.editable(row, column) if index.isValid() else None
        if text is not None:
            editor = Editor(
                self.viewport(), text, lambda text: self.source.edit(row, column, text), self
            )
            editor.setFont(theme.font())
            editor.went_on.connect(self._go_on)
            editor.open(self.visualRect(index), typed)
        return text is not None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text, index = event.key(), event.text(), self.currentIndex()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif key in (*CLICKS, Qt.Key.Key_F2):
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
        below = theme.ui(_BAR) * (self.column_bar.maximum() > 0)
        if not margins.right() or margins.bottom() != below:
            self.setViewportMargins(0, margins.top(), theme.ui(_BAR), below)
        box = self.viewport().geometry()
        self.column_bar.setGeometry(box.left(), box.bottom() + 1, box.width(), below)
        self.bar.setGeometry(box.right() + 1, box.top(), theme.ui(_BAR), box.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._suit_room()

    def _suit_room(self) -> None:
        # Qt takes the bar's margin away whenever rows come or go, and that is no new size.
        if self._room == (room := (self.width(), self.height())):
            return
        self._room = room
        self._fit_columns()
        top, first, last = self._revealed
        if top == self.top:
            self.reveal(first, last)
        self.scroll_to(self.top)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt's own painting would ask the model seven questions about every cell."""
        source, colours, width = self.source, theme.colours, self.viewport().width()
        height, offset = self.row_height, self._model.offset
        columns = self.column_bar.in_sight(width)
        with QPainter(self.viewport()) as painter:
            if not source.rows:
                painter.setPen(theme.colour(colours.faint))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(9, 0, -9, 0), flags, self._empty)
            # At the table's end, part of the row above shows too.
            start = max(self.top - (self.rowViewportPosition(self.top - offset) > 0), offset)
            for row in range(start, min(self.top + self.page + 1, source.rows)):
                top = self.rowViewportPosition(row - offset)
                if heading := source.heading(row):
                    paint_heading(
                        painter, QRect(0, top, width, height), heading, self.column_layout
                    )
                else:
                    look = source.topmost_cell if row == self.top else source.cell
                    for column, left, size in columns:
                        box = QRect(left, top, size, height)
                        how = self.column_layout, self._has_captions, column in source.on_the_left
                        paint_cell(painter, box, look(row, column), *how)
                painter.fillRect(0, top + height - 1, width, 1, theme.colour(colours.line, 0.6))
            if (selection := self.selectionModel().selection()).count():
                corners = selection.at(0).topLeft(), selection.at(0).bottomRight()
                first, second = map(self.visualRect, corners)
                painter.fillRect(first.united(second), theme.colour(colours.accent, 0.14))
            if self.hasFocus() and self.currentIndex().isValid():
                # The inner line shows on a cell of the accent's own colour.
                for inset, ink in enumerate((colours.accent, colours.card)):
                    painter.setPen(theme.colour(ink))
                    painter.drawRect(
                        self.visualRect(self.currentIndex()).adjusted(
                            inset, inset, -1 - inset, -2 - inset
                        )
                    )

    @property
    def _stride(self) -> int:
        return self.source.rows // _MOST_NOTCHES + 1

    def _fetch_cursor(self) -> bool:
        """If the cursor is out of sight, put it on a row that is not, and say so."""
        rows = range(self.top, min(self.top + self.page + 1, self.source.rows))
        if not rows or (self.currentIndex().isValid() and self.current_row in rows):
            return False
        row = next((row for row in rows if not self.source.heading(row)), self.top)
        self.go_to(row, max(self.columnAt(0), 0))
        return True

    def _go_on(self, down: int, across: int) -> None:
        if place := self.source.next_cell(
            self.current_row, self.currentIndex().column(), down, across
        ):
            self.go_to(*place)

    def _fit_columns(self) -> None:
        source, room = self.source, self.width() - theme.ui(_BAR)
        fit = self.column_layout = fitted(source, room)
        self._model.titles = fit.titles
        self._has_captions = any("\n" in sample for sample in source.samples)
        self.verticalHeader().setDefaultSectionSize(row_height(self._has_captions))
        font = self._model.title_font = theme.font(TITLE_SIZE * fit.title_size)
        lines = 1 + any("\n" in title for title in fit.titles)
        height = lines * QFontMetrics(font).height() + theme.ui(7)
        self.horizontalHeader().setFixedHeight(height * bool(fit.titles))
        self.column_bar.lay_out(fit.widths, source.pinned, room)
        self.updateGeometries()


def copy_button(table: TableWidget, say: Callable[[str], object]) -> QWidget:
    def copy() -> None:
        whole = table.copy()
        say(
            tr("Copied. Paste it into a spreadsheet or a document.")
            if whole
            else tr("The table is too long to copy whole, so its first rows were copied.")
        )

    return factory.tool(tr("Copy"), copy, tr("Copy the selected cells, or else the whole table"))
