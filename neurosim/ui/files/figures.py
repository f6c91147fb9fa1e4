"""Saving any view as a figure: a PNG, an SVG or a PDF."""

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

# A browser would blur the cells of a map, and few PCs have the window's font.
_FOR_BROWSERS = {
    '="optimizeSpeed"': '="optimizeSpeed" style="image-rendering: pixelated"',
    f'font-family="{fonts.FAMILY}"': f'font-family="{FONT_FAMILIES}"',
}


class Figure(NamedTuple):
    """A view that can be saved or copied as a picture."""

    title: str
    is_on_screen: bool
    # This brings the view to the front for a while, and gives the widget to take a picture of.
    shown: Callable[[], AbstractContextManager[QWidget]]


# The figures on offer go by the keys of their panes.
Figures = Mapping[str, Figure]


def as_image(widget: QWidget) -> QImage:
    """Return a picture of a widget, with more pixels than it has on screen."""
    image = QImage(widget.size() * SCREENSHOT_SCALE, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SCREENSHOT_SCALE)
    with QPainter(image) as painter, ExitStack() as restore:
        _thicken_pens(widget, restore.callback)
        _paint(widget, painter)
    return image


def written(figure: Figure, suffix: str) -> bytes:
    """Return the content of a figure's file, in the format that an extension names."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    with figure.shown() as widget:
        _WRITERS[suffix](widget, buffer)
    content = bytes(buffer.data().data())
    if suffix == ".svg":
        for old, new in _FOR_BROWSERS.items():
            content = content.replace(old.encode(), new.encode())
    return content


def _write_png(widget: QWidget, buffer: QBuffer) -> None:
    QImageWriter(buffer, b"png").write(as_image(widget))


def _write_svg(widget: QWidget, buffer: QBuffer) -> None:
    """Write the widget as an SVG 1.1 drawing of its own size."""
    # The tiny kind of SVG has no clipping, so curves would leave their axes.
    drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    drawing.setOutputDevice(buffer)
    drawing.setSize(widget.size())
    drawing.setViewBox(widget.rect())
    drawing.setResolution(widget.logicalDpiX())
    with QPainter(drawing) as painter:
        _paint(widget, painter)


def _write_pdf(widget: QWidget, buffer: QBuffer) -> None:
    writer = QPdfWriter(buffer)
    writer.setResolution(widget.logicalDpiX())
    size = QSizeF(widget.size()) * (1 / widget.logicalDpiX())
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        _paint(widget, painter)


def _paint(widget: QWidget, painter: QPainter) -> None:
    """Paint a widget on its card's colour, without the buttons that lie over it."""
    painter.fillRect(widget.rect(), theme.colour(theme.colours.card))
    has_parts = widget.layout() or isinstance(widget, QAbstractScrollArea)
    flags = QWidget.RenderFlag.DrawChildren if has_parts else QWidget.RenderFlag(0)
    with ExitStack() as restore:
        _prepare_for_export(widget, restore.callback)
        widget.render(painter, QPoint(), QRegion(), flags)


def _scene_items(widget: QWidget) -> list[QGraphicsItem]:
    return [item for view in widget.findChildren(QGraphicsView) for item in view.scene().items()]


def _thicken_pens(widget: QWidget, on_exit: Callable[..., object]) -> None:
    """Widen pens for a while, since they are measured in pixels, of which a PNG has more."""
    on_exit(setattr, theme, "pen_pixels", theme.pen_pixels)
    theme.pen_pixels = SCREENSHOT_SCALE / widget.devicePixelRatio()
    for item in _scene_items(widget):
        if isinstance(pen := getattr(item, "opts", {}).get("pen"), QPen):
            on_exit(pen.setWidthF, pen.widthF())
            pen.setWidthF(theme.pen_pixels * pen.widthF())


def _prepare_for_export(widget: QWidget, on_exit: Callable[..., object]) -> None:
    """Hide scroll bars for a while, and draw shapes in place of the plots' cached bitmaps."""
    for item in _scene_items(widget):
        on_exit(item.setCacheMode, item.cacheMode())
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
        if switch := getattr(item, "setExportMode", None):
            on_exit(switch, False)
            switch(True, {"antialias": True})
    for bar in widget.findChildren(QScrollBar):
        if bar.isVisibleTo(widget):
            on_exit(bar.show)
            bar.hide()


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}
KINDS = {suffix[1:].upper(): [suffix] for suffix in _WRITERS}
