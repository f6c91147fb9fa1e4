"""The blocks that a document is made of: headings, paragraphs, small tables and pictures.

Each is a piece of HTML, so a browser can show the same document that is printed. Its classes are
styled in `resources/page/document.css` for a browser, and in `ui/files/paper/text_style.py`.
"""

import base64
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from neurosim.export.number_tables import NumberTable, Place, split
from neurosim.export.paper.page import TEXT_WIDTH
from neurosim.export.paper.text_fitting import printable, text_width

# A view's PNG has this many pixels for each one on the screen, to stay sharp in print.
SCREENSHOT_SCALE = 3

# A function that takes a cell and the title of its column, and returns a whole <td>.
CellWriter = Callable[[Place, str], str]

# A phone shows each row of a table with more columns than this as a card.
_MOST_NARROW_COLUMNS = 4
# These are about the font size of a formula, and the width of one of two columns, in points.
_FORMULA_SIZE = 8.5
_FORMULA_COLUMN_WIDTH = TEXT_WIDTH / 2 - 20


@dataclass(frozen=True)
class Block:
    """A piece of HTML, which is split between pages only if it is taller than a page."""

    html: str
    # Small blocks that follow each other stand side by side.
    is_small: bool = False
    keeps_with_next: bool = False
    # A page break comes before a part or a question, where that keeps it in one piece.
    starts_part: bool = False
    starts_question: bool = False


@dataclass(frozen=True)
class SvgBlock(Block):
    """A drawing, whose HTML is one <svg> element measured in points."""

    is_small: bool = True


@dataclass(frozen=True, kw_only=True)
class ImageBlock(Block):
    """A PNG picture. One that has a caption is a screenshot of a view."""

    png: bytes
    caption_html: str = ""


class HeaderField(NamedTuple):
    """One box of the row at the top of a form, such as the one for the student's name."""

    label: str
    html: str
    width_percent: int


def text_html(text: str) -> str:
    """Return HTML that shows a text as it is, with its line breaks."""
    return "<br>".join(escape(printable(line)) for line in text.splitlines())


def title(text: str) -> Block:
    """Return the title of a whole document."""
    return Block(f"<h1>{text_html(text)}</h1>", keeps_with_next=True)


def heading(text: str) -> Block:
    """Return the heading that starts a part of a document."""
    return Block(f"<h2>{text_html(text)}</h2>", keeps_with_next=True, starts_part=True)


def paragraph(text: str, style: str = "") -> Block:
    """Return a paragraph of plain text, in the CSS class `style`."""
    return Block(f'<p class="{style}">{text_html(text)}</p>')


def labelled_paragraph(label: str, text: str) -> Block:
    """Return a paragraph that opens with a label in bold."""
    return Block(f"<p><b>{text_html(label)}:</b> {text_html(text)}</p>")


def picture(png: bytes, description: str) -> ImageBlock:
    """Return a picture, with a description for a screen reader."""
    image = f'<img src="{_data_url(png)}" alt="{escape(description)}">'
    return ImageBlock(image, is_small=True, png=png)


def screenshot(png: bytes, caption: str) -> ImageBlock:
    """Return a picture of a view, with its caption under it."""
    image = f'<img src="{_data_url(png)}" class="view" alt="{escape(caption)}">'
    caption_html = _caption_html(caption)
    return ImageBlock(image + caption_html, is_small=True, png=png, caption_html=caption_html)


def facts(values: Mapping[str, str]) -> Block:
    """Return a table without lines, with a name and its value in each row."""
    rows = "".join(
        f'<tr><td class="fact faint">{text_html(name)}</td>'
        f'<td class="fact">{text_html(value)}</td></tr>'
        for name, value in values.items()
    )
    return Block(f"<table>{rows}</table>", is_small=True)


def header_fields(fields: Sequence[HeaderField]) -> Block:
    """Return the row of labelled boxes at the top of a form."""
    cells = "".join(
        f'<td class="box" width="{field.width_percent}%">'
        f'<span class="faint">{escape(field.label)}</span><br>'
        f"<b>{field.html or '&nbsp;'}</b></td>"
        for field in fields
    )
    return Block(f'<table class="head" width="100%"><tr>{cells}</tr></table>')


def formula_list(formulas: Sequence[str], caption: str = "", one_column: bool = False) -> Block:
    """Return a list of formulas, in two columns unless one is asked for."""
    columns = [formulas] if one_column else _two_columns(formulas)
    cells = ""
    for column in columns:
        lines = "".join(f'<p class="formula">{text_html(formula)}</p>' for formula in column)
        cells += f'<td class="formulas" width="{100 // len(columns)}%">{lines}</td>'
    return Block(f'{_caption_html(caption)}<table width="100%"><tr>{cells}</tr></table>')


def plain_cell(cell: Place, column_title: str) -> str:
    """Return a <td> that shows a cell's text."""
    return f'<td data-label="{escape(column_title)}">{text_html(str(cell))}</td>'


def tables(
    table: NumberTable,
    most_columns: int = 12,
    write_cell: CellWriter = plain_cell,
    most_rows: int = 10**6,
) -> Iterator[Block]:
    """Yield a small table as one block, or as several if it has too many columns or rows."""
    caption = _caption_html(table.title)
    if not table.titles:
        yield Block(caption + _map_html(table, write_cell), is_small=True)
        return
    for part in split(table, most_columns, most_rows):
        yield Block(caption + _table_html(part, write_cell), is_small=True)


def as_html(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield each block in a <div>, whose class tells a browser how to place it."""
    for block in blocks:
        if block.is_small:
            style = "small"
        elif block.keeps_with_next:
            style = "heading"
        else:
            style = ""
        yield f'<div class="block {style}">{block.html}</div>'


def _map_html(table: NumberTable, write_cell: CellWriter) -> str:
    rows = ""
    for row in table.rows:
        cells = "".join(write_cell(cell, "") for cell in row)
        rows += f"<tr>{cells}</tr>"
    return f'<table class="map">{rows}</table>'


def _table_html(table: NumberTable, write_cell: CellWriter) -> str:
    """Return a table with column titles. Its first column is left out if it names no row."""
    has_row_names = any(row[0] for row in table.rows)
    titles = table.titles if has_row_names else table.titles[1:]
    header = "".join(f"<th>{text_html(column_title)}</th>" for column_title in titles)
    rows = ""
    for name, *values in table.rows:
        cells = "".join(map(write_cell, values, table.titles[1:]))
        if has_row_names:
            cells = f'<th data-label="{escape(table.titles[0])}">{text_html(str(name))}</th>{cells}'
        rows += f"<tr>{cells}</tr>"
    style = "wide" if len(table.titles) > _MOST_NARROW_COLUMNS else "narrow"
    return f'<table class="{style}"><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>'


def _two_columns(formulas: Sequence[str]) -> list[Sequence[str]]:
    """Divide formulas into two columns of about equal height, allowing for those that wrap."""
    line_counts = [
        math.ceil(text_width(formula, _FORMULA_SIZE) / _FORMULA_COLUMN_WIDTH)
        for formula in formulas
    ]
    middle = 0
    while sum(line_counts[:middle]) < sum(line_counts[middle:]):
        middle += 1
    return [formulas[:middle], formulas[middle:]]


def _caption_html(caption: str) -> str:
    return f'<p class="caption">{text_html(caption)}</p>' if caption else ""


def _data_url(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"
