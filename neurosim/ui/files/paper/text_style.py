"""The fonts and the styles in which HTML is set on paper."""

import re
from functools import cache

from PySide6.QtGui import QFont, QTextDocument, QTextOption

from neurosim.export.paper.page import GREY, PALE_GREY
from neurosim.export.paper.sheet import LARGE_PRINT_SIZE
from neurosim.ui.widgets import fonts

# Qt measures type and borders in whole pixels, so a page is laid out with several to a point.
PIXELS_PER_POINT = 4

# Qt drops the margin above a document's first line, so it is set on the frame. These are in ems.
_SPACE_ABOVE = {'<p class="h2"': 0.9, '<p class="ask"': 0.4}


def paper_font(size: float, bold: bool = False) -> QFont:
    """Return the bundled font at a size in points, for a painter that works in pixels."""
    font = QFont(fonts.font(round(size * PIXELS_PER_POINT), bold))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    if size >= LARGE_PRINT_SIZE:
        font.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 106)
        font.setWordSpacing(2 * PIXELS_PER_POINT)
    return font


def text_document(html: str, font_size: float, width: float) -> QTextDocument:
    """Return a piece of HTML laid out to a width in pixels."""
    option = QTextOption()
    option.setUseDesignMetrics(True)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    document = QTextDocument()
    document.setDefaultTextOption(option)
    document.setDocumentMargin(0)
    document.setDefaultFont(paper_font(font_size))
    document.setDefaultStyleSheet(_style_sheet(font_size))

    # Qt would size <h1> and <h2> by its own rules.
    html = re.sub(r"<h([12])>(.*)</h\1>", r'<p class="h\1">\2</p>', html)
    # It would also break a line inside a name such as y[cat][2]. Of the invisible
    # characters that forbid a break, this is the one that the bundled font has.
    if 'class="formula"' in html:
        html = html.replace("][", "]\N{COMBINING GRAPHEME JOINER}[")
    if font_size >= LARGE_PRINT_SIZE:
        document.setHtml(re.sub("</?i>| align=.center.", "", html))
    else:
        document.setHtml(html)

    first_tag = html.partition(">")[0]
    frame = document.rootFrame().frameFormat()
    frame.setTopMargin(font_size * PIXELS_PER_POINT * _SPACE_ABOVE.get(first_tag, 0))
    document.rootFrame().setFrameFormat(frame)
    document.setTextWidth(width)
    return document


@cache
def _style_sheet(font_size: float) -> str:
    def px(ems: float) -> str:
        return f"{round(ems * font_size * PIXELS_PER_POINT)}px"

    is_large = font_size >= LARGE_PRINT_SIZE
    is_tight = font_size < 8
    return f"""
    p {{ margin: 0; line-height: {140 if is_large else 110}% }}
    .h1 {{ font-size: {px(1.7)}; font-weight: bold }}
    .h2 {{ font-size: {px(1.2)}; font-weight: bold }}
    .faint {{ color: {GREY} }}
    .caption {{ font-size: {px(1.1 if is_tight else 0.85)}; font-weight: bold; color: #333333 }}
    .option {{ margin-left: {px(1.5)}; margin-bottom: {px(0.2)} }}
    .given {{ margin-left: {px(1.5)}; color: #173f80 }}
    table {{ border-collapse: collapse }}
    th, td {{ border: 2px solid #888888; padding: {px(0.02 if is_tight else 0.15)} {px(0.3)} }}
    th {{ background-color: {PALE_GREY}; font-size: {px(0.9)}; vertical-align: middle }}
    th, td {{ white-space: nowrap }}
    td {{ text-align: center; vertical-align: middle }}
    td.formulas {{ border: none; text-align: left; white-space: normal; vertical-align: top }}
    .formula {{ font-size: {px(1 if is_large else 0.88)} }}
    .formula {{ text-align: left; white-space: normal }}
    .formula {{ margin-left: {px(1)}; text-indent: -{px(1)} }}
    td.fact {{ border: none; text-align: left; white-space: normal }}
    td.fact {{ padding: {px(0.1)} {px(1)} {px(0.1)} 0 }}
    td.blank {{ padding: {px(0.45)} {px(0.3)} }}
    td.box {{ text-align: left; white-space: normal; padding: {px(0.3)} {px(0.5)} }}
    td.line {{ border: none; border-bottom: 2px solid #888888; padding-top: {px(0.6)} }}
    td.unused {{ background-color: {PALE_GREY} }}
    td.slip {{ background-color: #fbdcd9 }}
    td.carried {{ background-color: #fff6d6 }}
    """
