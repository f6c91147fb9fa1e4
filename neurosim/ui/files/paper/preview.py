"""The widget that shows a sheet as it will be printed."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from neurosim.export.paper.sheet import Sheet
from neurosim.ui.files.paper.pagination import PrintedPage, page_size, paginate
from neurosim.ui.widgets import theme

_GAP = 8


class PaperPreview(QWidget):
    """A sheet's pages, one under another and as wide as the widget. It goes in a scroll area."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet(())
        self._pages: list[PrintedPage] = []

    def present(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._pages = paginate(sheet)
        self._fit_height()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(self.rect(), theme.colour(theme.colours.line))
            for index, page in enumerate(self._pages):
                outline = QRectF(QPointF(_GAP, self._top_of(index)), page.size * self._scale)
                if outline.intersects(event.rect()):
                    painter.fillRect(outline, Qt.GlobalColor.white)
                    painter.save()
                    painter.translate(outline.topLeft())
                    painter.scale(self._scale, self._scale)
                    page.paint(painter)
                    painter.restore()

    @property
    def _scale(self) -> float:
        return (self.width() - 2 * _GAP) / page_size(self.sheet).width()

    def _top_of(self, page_index: int) -> float:
        return _GAP + page_index * (page_size(self.sheet).height() * self._scale + _GAP)

    def _fit_height(self) -> None:
        self.setMinimumHeight(max(round(self._top_of(len(self._pages))), 0))
