"""Writing sheets as an A4 PDF. The same sheets always give the same bytes."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from PySide6.QtCore import QBuffer, QCoreApplication, QHashSeed, QMarginsF, QUuid
from PySide6.QtGui import QGuiApplication, QPageLayout, QPageSize, QPainter, QPdfWriter

from neurosim.export.paper.sheet import Sheet
from neurosim.export.progress import Progress, part_of_progress, range_with_progress
from neurosim.ui.files.paper.pagination import PrintedPage, paginate

_DOTS_PER_INCH = 720
_DATES = re.compile(rb'/(?:Creation|Mod)Date \(D:[^)]*\)|xmp:\w+Date="[^"]*"')


def pdf_of(sheets: Sequence[Sheet], progress: Progress = None) -> bytes:
    """Return one PDF with the pages of all these sheets."""
    _application()
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("neurosim")
    # Qt would give each document a random identifier.
    writer.setDocumentId(QUuid())
    writer.setResolution(_DOTS_PER_INCH)
    painter = QPainter()
    try:
        for page in _pages(sheets, progress):
            _add_page(page, writer, painter)
    finally:
        if painter.isActive():
            painter.end()
    # Spaces take the place of the dates, since the offsets within a PDF must not move.
    return _DATES.sub(lambda date: b" " * len(date[0]), buffer.data().data())


def _pages(sheets: Sequence[Sheet], progress: Progress) -> Iterator[PrintedPage]:
    for number, sheet in enumerate(sheets):
        pages = paginate(sheet)
        sheet_progress = part_of_progress(progress, number / len(sheets), 1 / len(sheets))
        for index in range_with_progress(len(pages), sheet_progress):
            yield pages[index]


def _add_page(page: PrintedPage, writer: QPdfWriter, painter: QPainter) -> None:
    if page.size.width() > page.size.height():
        orientation = QPageLayout.Orientation.Landscape
    else:
        orientation = QPageLayout.Orientation.Portrait
    writer.setPageLayout(QPageLayout(QPageSize(QPageSize.PageSizeId.A4), orientation, QMarginsF()))
    if painter.isActive():
        writer.newPage()
    else:
        painter.begin(writer)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.save()
    painter.scale(writer.width() / page.size.width(), writer.height() / page.size.height())
    page.paint(painter)
    painter.restore()


@cache
def _application() -> QCoreApplication:
    """Return the window's application, or start one that needs no display and keep it alive."""
    # A PDF lists its fonts in the order of their hashes.
    QHashSeed.setDeterministicGlobalSeed()
    return QGuiApplication.instance() or QGuiApplication(["neurosim", "-platform", "offscreen"])
