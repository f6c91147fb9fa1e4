"""Any view as a figure: a PNG, an SVG or a PDF."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPainter, QPdfWriter, QRegion
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QAbstractScrollArea, QGraphicsItem, QGraphicsView, QWidget

from neurosim.export.blocks import SHARPNESS
from neurosim.ui.kit import theme


class Figure(NamedTuple):
    title: str
    is_on_screen: bool
    # Meanwhile its view is in front, and this is the part of it to take.
    shown: Callable[[], AbstractContextManager[QWidget]]


# By their panes' keys.
Figures = Mapping[str, Figure]


def as_image(picture: QWidget) -> QImage:
    image = QImage(picture.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    with QPainter(image) as painter:
        _paint(picture, painter)
    return image


def written(figure: Figure, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    with figure.shown() as picture:
        _WRITERS[suffix](picture, buffer)
    return bytes(buffer.data().data())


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
        _paint(picture, painter)


def _paint(picture: QWidget, painter: QPainter) -> None:
    """Without the buttons that lie over it, or the cached bitmaps that keep plots quick."""
    painter.fillRect(picture.rect(), theme.colour(theme.colours.card))
    views = picture.findChildren(QGraphicsView)
    cached = {item: item.cacheMode() for view in views for item in view.scene().items()}
    for item in cached:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    has_parts = picture.layout() or isinstance(picture, QAbstractScrollArea)
    flags = QWidget.RenderFlag.DrawChildren if has_parts else QWidget.RenderFlag(0)
    picture.render(painter, QPoint(), QRegion(), flags)
    for item, mode in cached.items():
        item.setCacheMode(mode)


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}
KINDS = {suffix[1:].upper(): [suffix] for suffix in _WRITERS}
