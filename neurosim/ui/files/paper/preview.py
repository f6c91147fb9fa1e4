"""A sheet as it will be printed, in a widget that scrolls."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from neurosim.export.paper.blocks import Sheet
from neurosim.ui.files.paper.typesetting import SIZE, Painting, pages_of
from neurosim.ui.widgets import theme

_GAP = 8


class PaperPreview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet(())
        self._pages: list[Painting] = []

    def present(self, sheet: Sheet) -> None:
        self.sheet, self._pages = sheet, pages_of(sheet)
        self._fit()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(self.rect(), theme.colour(theme.colours.line))
            for number, paint in enumerate(self._pages):
                box = QRectF(_GAP, _GAP + number * self._stride, *(SIZE * self._scale).toTuple())  # type: ignore[misc]
                if box.intersects(event.rect()):
                    painter.fillRect(box, Qt.GlobalColor.white)
                    painter.save()
                    painter.translate(box.topLeft())
                    painter.scale(self._scale, self._scale)
                    paint(painter)
                    painter.restore()

    @property
    def _scale(self) -> float:
        return (self.width() - 2 * _GAP) / SIZE.width()

    @property
    def _stride(self) -> float:
        return SIZE.height() * self._scale + _GAP

    def _fit(self) -> None:
        self.setMinimumHeight(max(round(_GAP + len(self._pages) * self._stride), 0))
