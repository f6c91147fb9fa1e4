"""Grids of numbers side by side, with the lines that lead from them to a result."""

from PySide6.QtCore import QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.language import show, tr
from neurosim.teaching.layers.window_grids import GridNumber, NumberGrid, WindowCalculation
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard.pointer import ARROWS

_CENTRE = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignVCenter
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
# A cell that is lower or narrower than this is shaded, but has no number.
_LEAST_CELL_HEIGHT = 13
_LEAST_CELL_WIDTH = 26


class Grids(QWidget):
    """Paints a `WindowCalculation`, such as patch × filter = products, with their sum beside."""

    # A number was clicked, in this box.
    picked = Signal(object, QRectF)
    # An arrow key was pressed, to move so many rows down and columns across.
    slid = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.shown = WindowCalculation("", [], [], "")
        # Where each number was last painted.
        self.hit_regions: list[tuple[QRectF, Quantity]] = []
        self._digits = 4
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(tr("This cell"))

    def present(self, calculation: WindowCalculation, digits: int) -> None:
        self.shown = calculation
        self._digits = digits
        lines = (f"{name} {_line_text(number, digits)}" for name, number in calculation.lines)
        self.setAccessibleDescription(". ".join([calculation.about, *lines]))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for box, quantity in self.hit_regions:
            if box.contains(event.position()):
                self.picked.emit(quantity, box)
                return

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := ARROWS.get(Qt.Key(event.key())):
            self.slid.emit(round(direction.y()), round(direction.x()))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.hit_regions = []
        grids = self.shown.grids
        if not grids:
            return
        sign_width, title_height = theme.px(20), theme.px(17)
        lines_width = min(theme.px(190), self.width() // 3)
        columns = grids[0].columns
        rows = len(grids[0].numbers) // columns
        room_for_grid = (self.width() - lines_width - sign_width * len(grids)) / len(grids)
        cell_width = min(room_for_grid / columns, theme.px(64))
        cell_height = min((self.height() - title_height - 2) / rows, theme.px(46), cell_width)
        if cell_height < theme.px(_LEAST_CELL_HEIGHT):
            # With no numbers to hold, the cells are square, like pixels.
            cell_width = cell_height
        pitch = columns * cell_width + sign_width
        with QPainter(self) as painter:
            for place, grid in enumerate(grids):
                left = place * pitch
                box = QRectF(left, title_height, columns * cell_width, rows * cell_height)
                sign_box = QRectF(left - sign_width, title_height, sign_width, box.height())
                title_box = QRectF(left - sign_width / 2, 0, box.width() + sign_width, title_height)
                _write(painter, sign_box, grid.sign, 16, faint=True)
                _write(painter, title_box, grid.title, 11, faint=True)
                self._paint_grid(painter, box, grid, QSizeF(cell_width, cell_height))
            left = len(grids) * pitch
            width = min(self.width() - left, 1.2 * lines_width)
            self._paint_lines(painter, QRectF(left, 0, width, self.height()))

    def _paint_grid(self, painter: QPainter, box: QRectF, grid: NumberGrid, cell: QSizeF) -> None:
        """Paint a grid's cells, shaded as on the canvas, with their numbers if there is room."""
        colours, width, height = theme.colours, cell.width(), cell.height()
        has_numbers = height >= theme.px(_LEAST_CELL_HEIGHT) and width >= theme.px(
            _LEAST_CELL_WIDTH
        )
        largest = max(abs(number.value or 0) for number in grid.numbers) or 1
        size, texts = self._fitted_texts(painter, grid, cell) if has_numbers else (0, [])
        for place, number in enumerate(grid.numbers):
            row, column = divmod(place, grid.columns)
            cell_box = QRectF(box.left() + column * width, box.top() + row * height, width, height)
            value = number.value or 0
            strength = min(abs(value) / largest, 1) * (0.3 if has_numbers else 1)
            ink = colours.negative if value < 0 else colours.ink
            painter.fillRect(cell_box, theme.colour(ink, round(strength, 2)))
            if has_numbers:
                painter.setPen(theme.pen(colours.line))
                painter.drawRect(cell_box)
                _write_cell(painter, cell_box, texts[place], size, bold=number.is_lit)
            if number.is_lit:
                painter.setPen(theme.pen(colours.accent, 2.5))
                painter.drawRect(cell_box.adjusted(1, 1, -1, -1))
            if number.quantity:
                self.hit_regions.append((cell_box, number.quantity))
        painter.setPen(theme.pen(colours.faint))
        painter.drawRect(box)

    def _fitted_texts(
        self, painter: QPainter, grid: NumberGrid, cell: QSizeF
    ) -> tuple[float, list[list[str]]]:
        """Return a font size, and each cell's lines of text with as many decimals as fit."""
        # A changed weight takes two lines, if its cell is high enough.
        has_changes = any(number.new is not None for number in grid.numbers)
        has_two_lines = has_changes and cell.height() >= theme.px(18)
        if has_two_lines:
            large = min(13, 0.46 * cell.height() / theme.scale)
        else:
            large = min(15, 0.62 * cell.height() / theme.scale)
        medium, small = min(large, 12), min(large, 9)
        for size, digits in ((large, self._digits), (medium, 3), (medium, 2), (small, 2)):
            painter.setFont(theme.font(size))
            texts = [_texts(number, min(digits, self._digits)) for number in grid.numbers]
            if not has_two_lines:
                texts = [lines[:1] for lines in texts]
            all_lines = {line for lines in texts for line in lines}
            if max(map(painter.fontMetrics().horizontalAdvance, all_lines)) <= cell.width() - 3:
                break
        return size, texts

    def _paint_lines(self, painter: QPainter, box: QRectF) -> None:
        """Paint the named numbers that lead from the grids to the result, which comes last."""
        lines = self.shown.lines
        height = min(box.height() / (len(lines) + 0.4), theme.px(28))
        for place, (name, number) in enumerate(lines):
            is_result = place == len(lines) - 1
            line = QRectF(box.left(), box.top() + height * (place + 0.4), box.width() - 2, height)
            inner, text = line.adjusted(6, 0, -6, 0), _line_text(number, self._digits)
            if is_result:
                painter.fillRect(line, theme.colour(theme.colours.tint))
                _write(painter, inner, text, 15, bold=True, align=_RIGHT)
            else:
                ink = theme.colours.accent if number.quantity else ""
                _write(painter, inner, text, 13, align=_RIGHT, ink=ink)
            inner.setWidth(inner.width() - painter.fontMetrics().horizontalAdvance(text) - 4)
            _write(painter, inner, name, 12, faint=not is_result, align=_LEFT)
            if number.quantity:
                self.hit_regions.append((line, number.quantity))


def _text(value: float | None, digits: int) -> str:
    """Write a number, or "?" if it is not known yet."""
    if value is None:
        return "?"
    is_tiny = 1e-12 < abs(value) < 0.5 * 10**-digits
    return "≈0" if is_tiny and digits < 4 else show(value, digits)


def _texts(number: GridNumber, digits: int) -> list[str]:
    """Return a number and, if it is a weight that the step has changed, its new value."""
    if number.new is None:
        return [_text(number.value, digits)]
    return [_text(number.value, digits), f"→ {_text(number.new, digits)}"]


def _line_text(number: GridNumber, digits: int) -> str:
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
    *,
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
