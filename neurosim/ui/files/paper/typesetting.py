"""Setting blocks of HTML and SVG on A4 pages, for a PDF or for a preview."""

import base64
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPainter,
    QPalette,
    QTextDocument,
    QTextOption,
)
from PySide6.QtSvg import QSvgRenderer

from neurosim.export.figures import svg_page
from neurosim.export.paper.blocks import LARGE, SHARPNESS, Block, Sheet
from neurosim.ui.widgets import fonts

# Qt measures type and borders in whole pixels, so a point is made of several.
FINE = 4
SIZE = QSizeF(svg_page.WIDTH * FINE, svg_page.HEIGHT * FINE)
_MARGIN = svg_page.MARGIN * FINE
_ROOM = QSizeF(SIZE.width() - 2 * _MARGIN, SIZE.height() - 2 * _MARGIN)
_GAP, _SIDE_GAP = 4 * FINE, 12 * FINE
# On a page that is this full, a part that would be split starts the next instead.
_FULL_ENOUGH = 0.66
_SPACE_ABOVE = {'<p class="h2"': 0.9, '<p class="ask"': 0.4}
_PICTURE = re.compile('<img src="data:image/png;base64,([^"]*)"[^>]*>(.*)', re.S)

# Paints a page of `SIZE`.
Painting = Callable[[QPainter], None]


class _Piece(NamedTuple):
    size: QSizeF
    paint: Painting


def pages_of(sheet: Sheet) -> list[Painting]:
    pages: list[list[tuple[QPointF, _Piece]]] = [[]]
    lines, y = [*_lines(sheet)], 0.0

    def needed(first: int, is_last: Callable[[int], bool]) -> float:
        """Nothing, for what no page can hold."""
        stop = next(filter(is_last, range(first, len(lines) - 1)), len(lines)) + 1
        height = sum(_height(each) + _GAP for each, _ in lines[first:stop]) - _GAP
        return height * (height <= _ROOM.height())

    def ends_part(number: int) -> bool:
        return lines[number + 1][1].starts_part

    def ends_question(number: int) -> bool:
        return ends_part(number) or lines[number + 1][1].starts_question

    has_part = False
    for number, (line, block) in enumerate(lines):
        room = max(_height(line), needed(number, lambda k: not lines[k][1].is_heading))
        # The first exercise never leaves the title alone on its page.
        is_exercise = sheet.keeps_parts_whole and has_part
        if block.starts_part and (is_exercise or y > _ROOM.height() * _FULL_ENOUGH):
            room = max(room, needed(number, ends_part))
        if block.starts_question:
            room = max(room, needed(number, ends_question))
        has_part = has_part or block.starts_part
        if y and y + room > _ROOM.height():
            pages.append([])
            y = 0
        x = 0.0
        for piece in line:
            pages[-1].append((QPointF(_MARGIN + x, _MARGIN + y), piece))
            x += piece.size.width() + _SIDE_GAP
        y += _height(line) + _GAP
    return [
        partial(_paint, page, sheet.footer, f"{number} / {len(pages)}")
        for number, page in enumerate(pages, 1)
    ]


def svg_picture(svg: str) -> QSvgRenderer:
    """Qt takes a list of fonts for the name of one."""
    fonts.install()
    return QSvgRenderer(svg.replace(svg_page.FONTS, fonts.FAMILY, 1).encode())


def _height(line: list[_Piece]) -> float:
    return max(piece.size.height() for piece in line)


def _lines(sheet: Sheet) -> Iterator[tuple[list[_Piece], Block]]:
    """What stands side by side; and the block, if it has the line to itself."""
    line: list[_Piece] = []
    for block in sheet.blocks:
        for piece in _pieces(block, sheet.size):
            width = sum(each.size.width() + _SIDE_GAP for each in line) + piece.size.width()
            if line and (not block.is_small or width > _ROOM.width()):
                yield line, Block("")
                line = []
            if block.is_small:
                line.append(piece)
            else:
                yield [piece], block
    if line:
        yield line, Block("")


def _paint(page: list[tuple[QPointF, _Piece]], footer: str, number: str, painter: QPainter) -> None:
    for place, piece in page:
        painter.save()
        painter.translate(place)
        piece.paint(painter)
        painter.restore()
    painter.setFont(_font(8))
    painter.setPen(svg_page.GREY)
    foot = QRectF(_MARGIN, SIZE.height() - _MARGIN + 8 * FINE, _ROOM.width(), 14 * FINE)
    painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, svg_page.printable(footer))
    painter.drawText(foot, Qt.AlignmentFlag.AlignRight, number)


def _pieces(block: Block, size: float) -> Iterator[_Piece]:
    """One; or, of a block that is taller than a page, one for each page."""
    if block.html.startswith("<svg"):
        picture = svg_picture(block.html)
        room = _within(QSizeF(picture.defaultSize()) * FINE, _ROOM)
        yield _Piece(room, lambda painter: picture.render(painter, QRectF(QPointF(), room)))
    elif match := _PICTURE.match(block.html):
        yield _picture(QImage.fromData(base64.b64decode(match[1])), match[2], size)
    else:
        document = _document(block.html, size)
        if (height := document.size().height()) > _ROOM.height():
            document.setPageSize(_ROOM - QSizeF(0, 0.1 * _ROOM.height()))
            height = document.pageSize().height()
        width = document.idealWidth()
        # A table that is too wide is made smaller.
        scale = min(_ROOM.width() / (width or 1), 1)
        for page in range(document.pageCount()):
            part = QRectF(0, page * height, max(width, _ROOM.width()), height)
            yield _Piece(QSizeF(width, height) * scale, partial(_paint_text, document, part, scale))


def _picture(image: QImage, caption: str, size: float) -> _Piece:
    """With a caption it is a view's, which has more pixels. Two small ones fit side by side."""
    natural = QSizeF(image.size()) * FINE * (0.7 / SHARPNESS if caption else 0.6)
    box = _within(natural, QSizeF(_ROOM.width(), _ROOM.height() / (2.2 if caption else 3)))
    words = _document(caption, size)
    words.setTextWidth(box.width())
    under = QRectF(QPointF(), words.size())

    def paint(painter: QPainter) -> None:
        painter.drawImage(QRectF(QPointF(), box), image)
        painter.translate(0, box.height())
        _paint_text(words, under, 1, painter)

    return _Piece(box + QSizeF(0, under.height() * bool(caption)), paint)


def _within(size: QSizeF, room: QSizeF) -> QSizeF:
    return size.scaled(size.boundedTo(room), Qt.AspectRatioMode.KeepAspectRatio)


def _paint_text(document: QTextDocument, part: QRectF, scale: float, painter: QPainter) -> None:
    """In black, whatever the window's theme."""
    context, palette = QAbstractTextDocumentLayout.PaintContext(), QPalette()
    palette.setColor(QPalette.ColorRole.Text, svg_page.INK)
    context.palette, context.clip = palette, part  # type: ignore[attr-defined]
    painter.scale(scale, scale)
    painter.translate(0, -part.top())
    if document.pageCount() > 1:
        painter.setClipRect(part)
    document.documentLayout().draw(painter, context)


def _font(size: float) -> QFont:
    font = QFont(fonts.font(round(size * FINE)))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    if size >= LARGE:
        font.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 106)
        font.setWordSpacing(2 * FINE)
    return font


def _document(html: str, size: float) -> QTextDocument:
    document, option = QTextDocument(), QTextOption()
    option.setUseDesignMetrics(True)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    document.setDefaultTextOption(option)
    document.setDocumentMargin(0)
    document.setDefaultFont(_font(size))
    document.setDefaultStyleSheet(_style(size))
    # Qt would size headings by its own rules, and never keeps a space above the first line.
    html = re.sub(r"<h([12])>(.*)</h\1>", r'<p class="h\1">\2</p>', html)
    document.setHtml(re.sub("</?i>| align=.center.", "", html) if size >= LARGE else html)
    frame = document.rootFrame().frameFormat()
    frame.setTopMargin(size * FINE * _SPACE_ABOVE.get(html.partition(">")[0], 0))
    document.rootFrame().setFrameFormat(frame)
    document.setTextWidth(_ROOM.width())
    return document


def _style(size: float) -> str:
    def px(ems: float) -> str:
        return f"{round(ems * size * FINE)}px"

    is_tight = size < 8
    return f"""
    p {{ margin: 0; line-height: {140 if size >= LARGE else 110}% }}
    .h1 {{ font-size: {px(1.7)}; font-weight: bold }}
    .h2 {{ font-size: {px(1.2)}; font-weight: bold }}
    .faint {{ color: {svg_page.GREY} }}
    .caption {{ font-size: {px(1.1 if is_tight else 0.85)}; font-weight: bold; color: #333333 }}
    .option {{ margin-left: {px(1.5)}; margin-bottom: {px(0.2)} }}
    .given {{ margin-left: {px(1.5)}; color: #173f80 }}
    table {{ border-collapse: collapse }}
    th, td {{ border: 2px solid #888888; padding: {px(0.02 if is_tight else 0.15)} {px(0.3)} }}
    th {{ background-color: {svg_page.PALE}; font-size: {px(0.9)}; vertical-align: middle }}
    th, td {{ white-space: nowrap }}
    td {{ text-align: center; vertical-align: middle }}
    td.formulas {{ border: none; text-align: left; white-space: normal; vertical-align: top }}
    .formula {{ font-size: {px(1 if size >= LARGE else 0.88)} }}
    .formula {{ text-align: left; white-space: normal }}
    .formula {{ margin-left: {px(1)}; text-indent: -{px(1)} }}
    td.fact {{ border: none; text-align: left; white-space: normal }}
    td.fact {{ padding: {px(0.1)} {px(1)} {px(0.1)} 0 }}
    td.blank {{ padding: {px(0.45)} {px(0.3)} }}
    td.box {{ text-align: left; white-space: normal; padding: {px(0.3)} {px(0.5)} }}
    td.line {{ border: none; border-bottom: 2px solid #888888; padding-top: {px(0.6)} }}
    td.unused {{ background-color: {svg_page.PALE} }}
    td.slip {{ background-color: #fbdcd9 }}
    td.carried {{ background-color: #fff6d6 }}
    """
