"""SVG pages to an A4 PDF, and so the exports and the worksheets with their printer.

Qt is loaded only when a PDF is written. Any thread may write one once the window exists.
"""

import re
from collections.abc import Iterable
from functools import cache, partial

from neurosim.export import formats, worksheets
from neurosim.export.drawing import FONTS

_DOTS_PER_INCH = 720
_DATES = re.compile(rb'/(?:Creation|Mod)Date \(D:[^)]*\)|xmp:\w+Date="[^"]*"')


def pdf_of(pages: Iterable[str]) -> bytes:
    from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QUuid
    from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter
    from PySide6.QtSvg import QSvgRenderer

    from neurosim.ui.kit import fonts

    _application()
    fonts.install()
    buffer, painter = QBuffer(), QPainter()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("neurosim")
    writer.setDocumentId(QUuid())
    writer.setResolution(_DOTS_PER_INCH)
    try:
        for page in pages:
            # Qt takes a list of fonts for the name of one.
            picture = QSvgRenderer(page.replace(FONTS, fonts.FAMILY, 1).encode())
            size, turns = picture.viewBox().size(), QPageLayout.Orientation
            turn = turns.Landscape if size.width() > size.height() else turns.Portrait
            writer.setPageLayout(QPageLayout(QPageSize(QPageSize.PageSizeId.A4), turn, QMarginsF()))
            if painter.isActive():
                writer.newPage()
            else:
                painter.begin(writer)
            picture.render(painter, QRectF(0, 0, writer.width(), writer.height()))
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


EXPORTS = formats.exports(pdf_of)
write_worksheets = partial(worksheets.write_worksheets, pdf_of)
