"""Grids of numbers side by side, with the lines that lead from them to a result."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.language import show, tr
from neurosim.teaching.explain.window_grids import Number, NumberGrid, WindowCalculation
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard_pointer import ARROWS

_ALIGN = Qt.AlignmentFlag
_CENTRE, _LEFT, _RIGHT = (
    k | _ALIGN.AlignVCenter for k in (_ALIGN.AlignHCenter, _ALIGN.AlignLeft, _ALIGN.AlignRight)
)


class Grids(QWidget):
    # A number was clicked, in this box; an arrow key was pressed, so many rows down and across.
    picked = Signal(object, QRectF)
    slid = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.shown = WindowCalculation("", [], [], "")
        self.spots: list[tuple[QRectF, Quantity]] = []
        self._digits = 4
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("This cell"))

    def present(self, layout: WindowCalculation, digits: int) -> None:
        self.shown, self._digits = layout, digits
        lines = (f"{name} {_line_text(number, digits)}" for name, number in layout.lines)
        self.setAccessibleDescription(". ".join([layout.about, *lines]))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for box, quantity in self.spots:
            if box.contains(event.position()):
                self.picked.emit(quantity, box)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := ARROWS.get(Qt.Key(event.key())):
            self.slid.emit(round(way.y()), round(way.x()))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.spots, grids = [], self.shown.grids
        if not grids:
            return
        sign, title, side = theme.px(20), theme.px(17), min(theme.px(190), self.width() // 3)
        columns, rows = grids[0].columns, len(grids[0].numbers) // grids[0].columns
        width = min((self.width() - side - sign * len(grids)) / len(grids) / columns, theme.px(64))
        height = min((self.height() - title - 2) / rows, theme.px(46), width)
        width = width if height >= theme.px(13) else height
        with QPainter(self) as painter:
            for place, grid in enumerate(grids):
                left = place * (columns * width + sign)
                box = QRectF(left, title, columns * width, rows * height)
                _write(painter, QRectF(left - sign, title, sign, box.height()), grid.sign, 16, True)
                _write(
                    painter,
                    QRectF(left - sign / 2, 0, box.width() + sign, title),
                    grid.title,
                    11,
                    True,
                )
                self._grid(painter, box, grid, QPointF(width, height))
            left = len(grids) * (columns * width + sign)
            self._lines(
                painter, QRectF(left, 0, min(self.width() - left, 1.2 * side), self.height())
            )

    def _grid(self, painter: QPainter, box: QRectF, grid: NumberGrid, cell: QPointF) -> None:
        """Dark is positive, as on the canvas. Where there is no room for numbers, shades remain."""
        colours, has_numbers = theme.colours, cell.y() >= theme.px(13) and cell.x() >= theme.px(26)
        largest = max(abs(number.value or 0) for number in grid.numbers) or 1
        size, texts = self._setting(painter, grid, cell) if has_numbers else (0, [])
        for place, number in enumerate(grid.numbers):
            row, column = divmod(place, grid.columns)
            own = QRectF(
                box.left() + column * cell.x(), box.top() + row * cell.y(), cell.x(), cell.y()
            )
            value = number.value or 0
            strength = min(abs(value) / largest, 1) * (0.3 if has_numbers else 1)
            painter.fillRect(
                own,
                theme.colour(colours.negative if value < 0 else colours.ink, round(strength, 2)),
            )
            if has_numbers:
                painter.setPen(theme.pen(colours.line))
                painter.drawRect(own)
                _write_cell(painter, own, texts[place], size, number.is_lit)
            if number.is_lit:
                painter.setPen(theme.pen(colours.accent, 2.5))
                painter.drawRect(own.adjusted(1, 1, -1, -1))
            if number.quantity:
                self.spots.append((own, number.quantity))
        painter.setPen(theme.pen(colours.faint))
        painter.drawRect(box)

    def _setting(
        self, painter: QPainter, grid: NumberGrid, cell: QPointF
    ) -> tuple[float, list[list[str]]]:
        """A size, and a grid's numbers with as many decimals as fit their cells."""
        large = min(15, 0.62 * cell.y() / theme.scale)
        # A changed weight takes two lines, if its cell is high enough.
        is_twice = cell.y() >= theme.px(18) and any(k.new is not None for k in grid.numbers)
        if is_twice:
            large = min(13, 0.46 * cell.y() / theme.scale)
        for size, digits in (
            (large, self._digits),
            (min(large, 12), 3),
            (min(large, 12), 2),
            (min(large, 9), 2),
        ):
            painter.setFont(theme.font(size))
            texts = [_texts(number, min(digits, self._digits)) for number in grid.numbers]
            if not is_twice:
                texts = [lines[:1] for lines in texts]
            every = {line for lines in texts for line in lines}
            if max(map(painter.fontMetrics().horizontalAdvance, every)) <= cell.x() - 3:
                break
        return size, texts

    def _lines(self, painter: QPainter, box: QRectF) -> None:
        lines = self.shown.lines
        height = min(box.height() / (len(lines) + 0.4), theme.px(28))
        for place, (name, number) in enumerate(lines):
            is_last = place == len(lines) - 1
            line = QRectF(box.left(), box.top() + height * (place + 0.4), box.width() - 2, height)
            if is_last:
                painter.fillRect(line, theme.colour(theme.colours.tint))
            inner, text = line.adjusted(6, 0, -6, 0), _line_text(number, self._digits)
            ink = theme.colours.accent if number.quantity and not is_last else ""
            _write(painter, inner, text, 15 if is_last else 13, False, is_last, _RIGHT, ink)
            inner.setWidth(inner.width() - painter.fontMetrics().horizontalAdvance(text) - 4)
            _write(painter, inner, name, 12, not is_last, align=_LEFT)
            if number.quantity:
                self.spots.append((line, number.quantity))


def _text(value: float | None, digits: int) -> str:
    if value is None:
        return "?"
    is_tiny = 1e-12 < abs(value) < 0.5 * 10**-digits
    return "≈0" if is_tiny and digits < 4 else show(value, digits)


def _texts(number: Number, digits: int) -> list[str]:
    """Return a number and, if it is a weight that the step has changed, its new value."""
    if number.new is None:
        return [_text(number.value, digits)]
    return [_text(number.value, digits), f"→ {_text(number.new, digits)}"]


def _line_text(number: Number, digits: int) -> str:
    return " ".join(_texts(number, digits))


def _write_cell(painter: QPainter, box: QRectF, lines: list[str], size: float, bold: bool) -> None:
    """Write a cell's number, with any new value under it."""
    if len(lines) == 1:
        _write(painter, box, lines[0], size, bold=bold)
        return
    half = box.height() / 2
    _write(painter, box.adjusted(0, 1, 0, -half), lines[0], size, bold=bold)
    _write(painter, box.adjusted(0, half, 0, -1), lines[1], size, ink=theme.colours.accent)


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    size: float,
    faint: bool = False,
    bold: bool = False,
    align: Qt.AlignmentFlag = _CENTRE,
    ink: str = "",
) -> None:
    painter.setFont(theme.font(size, bold))
    painter.setPen(theme.colour(ink or (theme.colours.faint if faint else theme.colours.ink)))
    if faint:
        text = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, round(box.width())
        )
    painter.drawText(box, align | Qt.TextFlag.TextDontClip, text)
