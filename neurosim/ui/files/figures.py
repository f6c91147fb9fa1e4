"""Any view as a figure: a PNG, an SVG or a PDF."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter, QPen, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsItem, QGraphicsView, QScrollBar, QWidget

from neurosim.export.paper.blocks import SCREENSHOT_SCALE
from neurosim.export.paper.page import FONT_FAMILIES
from neurosim.ui.widgets import fonts, theme

# They would blur the cells of a map, and few PCs have the window's font.
_FOR_BROWSERS = {
    '="optimizeSpeed"': '="optimizeSpeed" style="image-rendering: pixelated"',
    f'font-family="{fonts.FAMILY}"': f'font-family="{FONT_FAMILIES}"',
}


class Figure(NamedTuple):
    title: str
    is_on_screen: bool
    # Meanwhile its view is in front, and this is the part of it to take.
    shown: Callable[[], AbstractContextManager[QWidget]]


# By their panes' keys.
Figures = Mapping[str, Figure]


def as_image(picture: QWidget) -> QImage:
    image = QImage(picture.size() * SCREENSHOT_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCREENSHOT_SCALE)
    with QPainter(image) as painter, ExitStack() as undoing:
        _thicken(picture, undoing.callback)
        _paint(picture, painter)
    return image


def written(figure: Figure, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    with figure.shown() as picture:
        _WRITERS[suffix](picture, buffer)
    content = bytes(buffer.data().data())
    for old, new in _FOR_BROWSERS.items() if suffix == ".svg" else ():
        content = content.replace(old.encode(), new.encode())
    return content


def _write_png(picture: QWidget, buffer: QBuffer) -> None:
    QImageWriter(buffer, b"png").write(as_image(picture))


def _write_svg(picture: QWidget, buffer: QBuffer) -> None:
    """The tiny kind of SVG has no clipping, and curves would leave their axes."""
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setSize(picture.size())
    drawing.setViewBox(picture.rect())
    drawing.setResolution(picture.logicalDpiX())
    with QPainter(drawing) as painter:
        _paint(picture, painter)


def _write_pdf(picture: QWidget, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setResolution(picture.logicalDpiX())
    size = QSizeF(picture.size()) * (1 / picture.logicalDpiX())
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        _paint(picture, painter)


def _paint(picture: QWidget, painter: QPainter) -> None:
    """Without the buttons that lie over it."""
    painter.fillRect(picture.rect(), theme.colour(theme.colours.card))
    has_parts = picture.layout() or isinstance(picture, QAbstractScrollArea)
    flags = QWidget.RenderFlag.DrawChildren if has_parts else QWidget.RenderFlag(0)
    with ExitStack() as undoing:
        _tidy(picture, undoing.callback)
        picture.render(painter, QPoint(), QRegion(), flags)


def _items(picture: QWidget) -> list[QGraphicsItem]:
    return [k for view in picture.findChildren(QGraphicsView) for k in view.scene().items()]


def _thicken(picture: QWidget, afterwards: Callable[..., object]) -> None:
    """Pens are measured in an image's own pixels, of which a PNG has more than the screen."""
    afterwards(setattr, theme, "pen_pixels", theme.pen_pixels)
    theme.pen_pixels = SCREENSHOT_SCALE / picture.devicePixelRatio()
    for item in _items(picture):
        if isinstance(pen := getattr(item, "opts", {}).get("pen"), QPen):
            afterwards(pen.setWidthF, pen.widthF())
            pen.setWidthF(theme.pen_pixels * pen.widthF())


def _tidy(picture: QWidget, afterwards: Callable[..., object]) -> None:
    """No scroll bars, and shapes in place of the cached bitmaps that keep plots quick."""
    for item in _items(picture):
        afterwards(item.setCacheMode, item.cacheMode())
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        if switch := getattr(item, "setExportMode", None):
            afterwards(switch, False)
            switch(True, {"antialias": True})
    for bar in picture.findChildren(QScrollBar):
        if bar.isVisibleTo(picture):
            afterwards(bar.show)
            bar.hide()


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}
KINDS = {suffix[1:].upper(): [suffix] for suffix in _WRITERS}
