"""The one table widget: scrolling, keys, editing and copying, over a source of any length."""

from collections.abc import Callable

from PySide6.QtCore import (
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
)
from PySide6.QtWidgets import (
    QHeaderView,
    QScrollBar,
    QTableView,
    QWidget,
)

from neurosim.data.blocks import Block
from neurosim.language import tr
from neurosim.ui.kit import theme, widgets
from neurosim.ui.kit.fields import Editor
from neurosim.ui.kit.pointer import ARROWS, CLICKS, JUMPS
from neurosim.ui.tables.clipboard import MOST_COPIED, copy_table
from neurosim.ui.tables.model import Model
from neurosim.ui.tables.source import Look, Source
from neurosim.ui.tables.widths import CELL_SIZE, TITLE_SIZE, fitted

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_RIGHT_FLAGS = _RIGHT.value
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
# Qt is shown a window of this many rows, which slides along the table.
WINDOW = 4000
_MOST_NOTCHES = 2**30
_BAR = 11


class Table(QTableView):
    def __init__(self, empty: str = "") -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        # This bar spans the whole table, and Qt's own hidden one only the window.
        self.bar = QScrollBar(Qt.Orientation.Vertical, self)
        self._room = (0, 0)
        self._empty, self._size = empty, CELL_SIZE
        # The top row that the last `reveal` gave, and the rows that it was for.
        self._revealed = (-1, 0, 0)
        self._model = Model(self)
        self.setModel(self._model)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        # By whole columns, or the edge could hide a number's sign.
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setDefaultAlignment(_RIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(20)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(16)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(theme.px(25))
        self.bar.valueChanged.connect(lambda notch: self.scroll_to(notch * self._stride))
        self.verticalScrollBar().valueChanged.connect(lambda _: self.scroll_to(self.top))
        self.setViewportMargins(0, 0, theme.px(_BAR), 0)
        self._columns: object = None
        self.clicked.connect(
            lambda index: self.source.picked(self._model.offset + index.row(), index.column())
        )
        self.doubleClicked.connect(lambda _: self.open_editor())

    @property
    def source(self) -> Source:
        return self._model.source

    @property
    def top(self) -> int:
        return self._model.offset + self.verticalScrollBar().value()

    @property
    def page(self) -> int:
        """How many rows fit."""
        return max(self.viewport().height() // self.verticalHeader().defaultSectionSize(), 1)

    @property
    def current_row(self) -> int:
        return self._model.offset + max(self.currentIndex().row(), 0)

    def go_to(self, row: int, column: int) -> None:
        self.reveal(row, row)
        self.setCurrentIndex(self._model.index(row - self._model.offset, column))

    def present(self, source: Source) -> None:
        model, top = self._model, self.top
        if (columns := (tuple(source.titles), tuple(source.samples))) != self._columns:
            model.beginResetModel()
            model.source, model.offset, model.shown, self._columns = source, 0, 0, columns
            model.endResetModel()
            self.horizontalScrollBar().setValue(0)
            self._fit_columns()
        model.source = source
        self.scroll_to(top)
        self.viewport().update()

    def reveal(self, first: int, last: int) -> None:
        """Scroll as little as brings these rows into sight; the last, if they do not all fit."""
        self.scroll_to(max(min(self.top, first), last + 1 - self.page))
        self._revealed = self.top, first, last

    def reveal_column(self, column: int) -> None:
        """Scroll sideways as far as shows this column, and no further."""
        end = self.horizontalHeader().sectionPosition(column) + self.columnWidth(column)
        hidden = (
            c
            for c in range(column)
            if end - self.horizontalHeader().sectionPosition(c) > self.viewport().width()
        )
        self.horizontalScrollBar().setValue(sum(1 for _ in hidden))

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

    def paste(self, block: Block) -> bool:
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

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._fetch_cursor()
        super().focusInEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        margins = self.viewportMargins()
        if not margins.right():
            self.setViewportMargins(0, margins.top(), theme.px(_BAR), 0)
        box = self.viewport().geometry()
        self.bar.setGeometry(box.right() + 1, box.top(), theme.px(_BAR), box.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        # Qt takes the bar's margin away whenever rows come or go, and that is no new size.
        if self._room == (room := (self.width(), self.viewport().height())):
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
        height, offset = self.verticalHeader().defaultSectionSize(), self._model.offset
        last = self.columnAt(width - 1) % max(len(source.titles), 1)
        columns = [
            (c, self.columnViewportPosition(c), self.columnWidth(c))
            for c in range(max(self.columnAt(0), 0), last + 1)
        ]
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
                    _paint_heading(painter, QRect(0, top, width, height), heading)
                else:
                    look = source.topmost_look if row == self.top else source.look
                    for column, left, size in columns:
                        self._paint_cell(painter, QRect(left, top, size, height), look(row, column))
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
        if place := self.source.after(self.current_row, self.currentIndex().column(), down, across):
            self.go_to(*place)

    def _fit_columns(self) -> None:
        fit, header = fitted(self.source, self.width() - theme.px(_BAR)), self.horizontalHeader()
        self._size, self._model.titles = CELL_SIZE * fit.size, fit.titles
        font = self._model.title_font = theme.font(TITLE_SIZE * fit.size)
        lines = 1 + any("\n" in title for title in fit.titles)
        header.setFixedHeight(
            (lines * QFontMetrics(font).height() + theme.px(9)) * bool(fit.titles)
        )
        for column, width in enumerate(fit.widths):
            self.setColumnWidth(column, width)
        self.updateGeometries()
        header.setOffsetToSectionPosition(self.horizontalScrollBar().value())

    def _paint_cell(self, painter: QPainter, box: QRect, look: Look) -> None:
        if look.fill:
            painter.fillRect(box, look.fill)
        if text := look.text:
            painter.setFont(theme.font(self._size, look.bold))
            painter.setPen(theme.colour(look.ink or theme.colours.ink))
            box.setWidth(room := box.width() - theme.px(5))
            if len(text) * theme.px(8) > room:
                text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
            painter.drawText(box, _RIGHT_FLAGS, text)


def _paint_heading(painter: QPainter, box: QRect, heading: tuple[str, str]) -> None:
    colours, left = theme.colours, theme.px(10)
    painter.fillRect(box, theme.colour(colours.shade))
    for text, ink in zip(heading, (colours.ink, colours.faint), strict=True):
        painter.setFont(theme.font(12.5, ink == colours.ink))
        painter.setPen(theme.colour(ink))
        painter.drawText(box.adjusted(left, 0, 0, 0), _LEFT, text)
        left += painter.fontMetrics().horizontalAdvance(text + "   ")


def copy_button(table: Table, say: Callable[[str], object]) -> QWidget:
    def copy() -> None:
        whole = table.copy()
        say(
            tr("Copied. Paste it into a spreadsheet or a document.")
            if whole
            else tr("The table is too long to copy whole, so its first rows were copied.")
        )

    return widgets.tool(tr("Copy"), copy, tr("Copy the selected cells, or else the whole table"))
