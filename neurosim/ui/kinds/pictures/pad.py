"""The pad on which the user draws with the mouse or the keys, and a field to name the drawing."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr
from neurosim.ui.tables.gallery import paint_picture
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard.pointer import KeyboardPointer
from neurosim.ui.widgets.shading import inked

# As a share of the pad's side.
_PEN_WIDTH = 0.04


class Pad(QWidget):
    """A square that holds the strokes of a drawing, or else a photo."""

    # What is on the pad has changed.
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        # The points of each stroke, as x and y from 0 to 1, with 0 at the top left.
        self.strokes: list[list[tuple[float, float]]] = []
        # A photo, with values from 0 to 255, lies on the pad until the pen touches it.
        self.photo: Array | None = None
        tip = tr("Draw with the mouse, or with Shift and the arrow keys. A right click clears it.")
        factory.with_name_and_tip(self, tr("Drawing pad"), tip)
        self.pointer = KeyboardPointer(self, tr("Drawing pad"))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(theme.control_px(90), theme.control_px(90))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def square(self) -> QRect:
        """The part of the widget that is drawn on."""
        side = min(self.width(), self.height())
        return QRect((self.width() - side) // 2, 0, side, side)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(280), theme.px(280))

    @property
    def is_blank(self) -> bool:
        return not self.strokes and self.photo is None

    def check_not_blank(self) -> None:
        if self.is_blank:
            raise InputError(tr("Draw something on the pad first."))

    def clear(self) -> None:
        self.set_photo(None)

    def set_photo(self, photo: Array | None) -> None:
        """Replace whatever is on the pad."""
        self.strokes = []
        self.photo = photo
        self.update()
        self.drawn.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.photo = None
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes and event.buttons() & Qt.MouseButton.LeftButton:
            point = event.position() - QPointF(self.square.topLeft())
            x, y = np.clip(np.divide([point.x(), point.y()], self.square.width()), 0, 1).tolist()
            self.strokes[-1].append((x, y))
            self.update()
            self.drawn.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        # The stroke ends here, and the widgets behind the pad must not take that for a click.
        event.accept()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.photo is None:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint_paper(painter)
                self._paint_strokes(painter)
            else:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                paint_picture(painter, self.square, inked(self.photo / 255))

    def _paint_paper(self, painter: QPainter) -> None:
        colours = theme.colours
        painter.setPen(theme.pen(colours.line))
        painter.setBrush(theme.colour(colours.shade))
        painter.drawRoundedRect(self.square.adjusted(1, 1, -1, -1), 8, 8)
        if not self.strokes:
            painter.setPen(theme.colour(colours.faint))
            painter.setFont(theme.font())
            painter.drawText(self.square, Qt.AlignmentFlag.AlignCenter, tr("Draw here"))

    def _paint_strokes(self, painter: QPainter) -> None:
        square = self.square
        painter.setClipRect(square)
        painter.translate(square.topLeft())
        painter.scale(square.width(), square.width())
        pen = QPen(theme.colour(theme.colours.ink), _PEN_WIDTH)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        for stroke in self.strokes:
            # A stroke of one point has no line to draw.
            painter.drawPoint(QPointF(*stroke[0]))
            painter.drawPolyline([QPointF(*point) for point in stroke])


def class_field() -> QLineEdit:
    """Return a field for the name of a drawing's class."""
    field = QLineEdit(maxLength=40, placeholderText=tr("What is it?"))
    return factory.with_name_and_tip(
        field, tr("What is it?"), tr("The name of the drawing's class.")
    )
