"""SVG pages or sheets of blocks to an A4 PDF; and the exports with that printer.

Qt is loaded only when a PDF is written. Any thread may write one once the window exists.
"""

import re
from collections.abc import Iterable
from functools import cache, partial
from typing import TYPE_CHECKING

from neurosim.export import formats
from neurosim.export.homework import worksheets
from neurosim.export.paper.blocks import Sheet

if TYPE_CHECKING:
    from PySide6.QtCore import QRectF, QSizeF
    from PySide6.QtGui import QPainter
    from PySide6.QtSvg import QSvgRenderer

    from neurosim.ui.files.paper.typesetting import Painting

_DOTS_PER_INCH = 720
_DATES = re.compile(rb'/(?:Creation|Mod)Date \(D:[^)]*\)|xmp:\w+Date="[^"]*"')


def pdf_of(pages: Iterable[str]) -> bytes:
    from PySide6.QtCore import QRectF, QSizeF

    from neurosim.ui.files.paper.typesetting import svg_picture

    _application()
    return _printed(
        (QSizeF(box.size()), partial(_render, picture, box))
        for picture in map(svg_picture, pages)
        for box in [QRectF(picture.viewBox())]
    )


def typeset(sheets: Iterable[Sheet]) -> bytes:
    from neurosim.ui.files.paper.typesetting import SIZE, pages_of

    _application()
    return _printed((SIZE, page) for sheet in sheets for page in pages_of(sheet))


def _render(picture: "QSvgRenderer", box: "QRectF", painter: "QPainter") -> None:
    picture.render(painter, box)


def _printed(pages: Iterable[tuple["QSizeF", "Painting"]]) -> bytes:
    from PySide6.QtCore import QBuffer, QMarginsF, QUuid
    from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter

    buffer, painter = QBuffer(), QPainter()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("neurosim")
    writer.setDocumentId(QUuid())
    writer.setResolution(_DOTS_PER_INCH)
    try:
        for size, paint in pages:
            turns = QPageLayout.Orientation
            turn = turns.Landscape if size.width() > size.height() else turns.Portrait
            writer.setPageLayout(QPageLayout(QPageSize(QPageSize.PageSizeId.A4), turn, QMarginsF()))
            if painter.isActive():
                writer.newPage()
            else:
                painter.begin(writer)
                painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.save()
            painter.scale(writer.width() / size.width(), writer.height() / size.height())
            paint(painter)
            painter.restore()
    finally:
        if painter.isActive():
            painter.end()
    # With no date and no random name, the same pages give the same bytes. Offsets must not move.
    return _DATES.sub(lambda date: b" " * len(date[0]), buffer.data().data())


@cache
def _application() -> object:
    """The window's; or, for a command, one that needs no display and is kept alive here."""
    from PySide6.QtCore import QHashSeed
    from PySide6.QtGui import QGuiApplication

    # A PDF lists its fonts in the order of their hashes.
    QHashSeed.setDeterministicGlobalSeed()
    return QGuiApplication.instance() or QGuiApplication(["neurosim", "-platform", "offscreen"])


EXPORTS = formats.exports(pdf_of, typeset)
write_worksheets = partial(worksheets.write_worksheets, pdf_of)
