"""Turning a block into boxes, which know their size in pixels and how to paint themselves."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QAbstractTextDocumentLayout, QImage, QPainter, QPalette, QTextDocument
from PySide6.QtSvg import QSvgRenderer

from neurosim.export.paper.blocks import SCREENSHOT_SCALE, Block, ImageBlock, SvgBlock
from neurosim.export.paper.page import BLACK, FONT_FAMILIES
from neurosim.ui.files.paper.text_style import PIXELS_PER_POINT, text_document
from neurosim.ui.widgets import fonts


class LayoutBox(NamedTuple):
    """A rectangle of content, and the function that paints it with its top left at (0, 0)."""

    size: QSizeF
    paint: Callable[[QPainter], None]


def boxes_of(block: Block, font_size: float, text_area: QSizeF) -> list[LayoutBox]:
    """Return one box for a block, or one for each page if it is a text taller than a page."""
    if isinstance(block, SvgBlock):
        return [_svg_box(block.html, text_area)]
    if isinstance(block, ImageBlock):
        return [_image_box(block, font_size, text_area)]
    return list(_text_boxes(block.html, font_size, text_area))


def _text_boxes(html: str, font_size: float, text_area: QSizeF) -> Iterator[LayoutBox]:
    document = text_document(html, font_size, text_area.width())
    height = document.size().height()
    if height > text_area.height():
        # A tenth of the page is left free, so that a heading fits above the first box.
        document.setPageSize(text_area - QSizeF(0, 0.1 * text_area.height()))
        height = document.pageSize().height()
    width = document.idealWidth()
    # A table that is too wide is made smaller.
    scale = text_area.width() / width if width > text_area.width() else 1
    for page in range(document.pageCount()):
        part = QRectF(0, page * height, max(width, text_area.width()), height)
        yield LayoutBox(QSizeF(width, height) * scale, partial(_paint_text, document, part, scale))


def _svg_box(svg: str, text_area: QSizeF) -> LayoutBox:
    fonts.install()
    # Qt would take a list of fonts for the name of one font.
    renderer = QSvgRenderer(svg.replace(FONT_FAMILIES, fonts.FAMILY, 1).encode())
    size = _shrunk_to_fit(QSizeF(renderer.defaultSize()) * PIXELS_PER_POINT, text_area)
    return LayoutBox(size, lambda painter: renderer.render(painter, QRectF(QPointF(), size)))


def _image_box(block: ImageBlock, font_size: float, text_area: QSizeF) -> LayoutBox:
    """Return a picture's box, at a scale that lets two small pictures stand side by side."""
    if block.caption_html:
        points_per_pixel = 0.7 / SCREENSHOT_SCALE
        max_height = text_area.height() / 2.2
    else:
        points_per_pixel = 0.6
        max_height = text_area.height() / 3
    image = QImage.fromData(block.png)
    natural_size = QSizeF(image.size()) * PIXELS_PER_POINT * points_per_pixel
    size = _shrunk_to_fit(natural_size, QSizeF(text_area.width(), max_height))
    caption = text_document(block.caption_html, font_size, size.width())
    caption_height = caption.size().height() if block.caption_html else 0

    def paint(painter: QPainter) -> None:
        painter.drawImage(QRectF(QPointF(), size), image)
        painter.translate(0, size.height())
        _paint_text(caption, QRectF(QPointF(), caption.size()), 1, painter)

    return LayoutBox(size + QSizeF(0, caption_height), paint)


def _shrunk_to_fit(size: QSizeF, limit: QSizeF) -> QSizeF:
    return size.scaled(size.boundedTo(limit), Qt.AspectRatioMode.KeepAspectRatio)


def _paint_text(document: QTextDocument, part: QRectF, scale: float, painter: QPainter) -> None:
    """Paint a part of a document in black, whatever the window's theme."""
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, BLACK)
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette, context.clip = palette, part  # type: ignore[attr-defined]
    painter.scale(scale, scale)
    painter.translate(0, -part.top())
    if document.pageCount() > 1:
        painter.setClipRect(part)
    document.documentLayout().draw(painter, context)
