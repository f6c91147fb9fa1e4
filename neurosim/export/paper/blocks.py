"""A document as a list of blocks of HTML, which a browser shows and the window's printer sets."""

import base64
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from html import escape
from typing import NamedTuple

from neurosim import RESOURCES
from neurosim.export.figures.svg_page import printable
from neurosim.export.number_tables import NumberTable, Place, split
from neurosim.language.translation import current
from neurosim.project.files.safe_writing import Path, write_together


class Block(NamedTuple):
    """It is not split between pages unless it must be. It may be an SVG, measured in points."""

    html: str
    # It may stand beside the blocks around it.
    is_small: bool = False
    # It stays on the page of the next.
    is_heading: bool = False

    @property
    def starts_part(self) -> bool:
        return self.html.startswith("<h2")

    @property
    def starts_question(self) -> bool:
        return self.html.startswith('<p class="ask"')


class Sheet(NamedTuple):
    """It starts a new page."""

    blocks: Sequence[Block]
    footer: str = ""
    # The size of its type, in points. Large type is widely spaced, and never slanted.
    size: float = 10
    # Each part is an exercise, which starts a new page rather than be split.
    keeps_parts_whole: bool = False


LARGE = 14
# A view's PNG has this many pixels for each on the screen, to stay sharp in print.
SHARPNESS = 3
# Makes a PDF. It takes Qt, so it is handed in from the window's side.
Typesetter = Callable[[Iterable[Sheet]], bytes]


def text(words: str) -> str:
    """Users' text stays text, with its lines."""
    return "<br>".join(escape(printable(line)) for line in words.splitlines())


def heading(words: str, level: int = 2) -> Block:
    return Block(f"<h{level}>{text(words)}</h{level}>", is_heading=True)


def paragraph(words: str, style: str = "") -> Block:
    return Block(f'<p class="{style}">{text(words)}</p>')


def picture(png: bytes, caption: str) -> Block:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return Block(f'<img src="{source}" alt="{escape(caption)}">', is_small=True)


def figure(png: bytes, caption: str) -> Block:
    """A picture of a view, with its caption under it."""
    image = picture(png, caption).html.replace(" alt=", ' class="view" alt=')
    return Block(f'{image}<p class="caption">{text(caption)}</p>', is_small=True)


def facts(values: Mapping[str, str]) -> Block:
    rows = (
        f'<td class="fact faint">{text(k)}</td><td class="fact">{text(v)}</td>'
        for k, v in values.items()
    )
    return Block(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>", is_small=True)


def plain_cell(place: Place, label: str) -> str:
    return f'<td data-label="{escape(label)}">{text(str(place))}</td>'


def tables(
    grid: NumberTable, most_columns: int = 12, cell: Callable[[Place, str], str] = plain_cell
) -> Iterator[Block]:
    """A wide one comes in parts, each with the names of the rows. `cell` writes a whole <td>."""
    caption = f'<p class="caption">{text(grid.title)}</p>' if grid.title else ""
    if not grid.titles:
        rows = "".join(f"<tr>{''.join(cell(k, '') for k in row)}</tr>" for row in grid.rows)
        yield Block(f'{caption}<table class="map">{rows}</table>', is_small=True)
        return
    for part in split(grid, most_columns):
        first = not any(row[0] for row in part.rows)
        titles = "".join(f"<th>{text(title)}</th>" for title in part.titles[first:])
        rows = "".join(
            "<tr>"
            + f'<th data-label="{escape(part.titles[0])}">{text(str(row[0]))}</th>' * (not first)
            + "".join(map(cell, row[1:], part.titles[1:]))
            + "</tr>"
            for row in part.rows
        )
        style = "wide" if len(part.titles) > 4 else "narrow"
        html = (
            f'<table class="{style}"><thead><tr>{titles}</tr></thead><tbody>{rows}</tbody></table>'
        )
        yield Block(caption + html, is_small=True)


def as_html(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        style = "small" * block.is_small + "heading" * block.is_heading
        yield f'<div class="block {style}">{block.html}</div>'


@cache
def resource(name: str) -> str:
    with open(os.path.join(RESOURCES, "page", name), encoding="utf-8") as file:
        return file.read()


def page_head(title: str, style: str) -> str:
    """Of a web page, up to where its head may end."""
    return (
        f'<!DOCTYPE html>\n<html lang="{current().code}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(printable(title))}</title>\n<style>{style}</style>"
    )


def write_page(path: Path, sheet: Sheet) -> None:
    """It stands alone: it runs no script, and fetches nothing."""
    head = page_head(sheet.footer, resource("document.css"))
    lines = [head, "</head>\n<body>", *as_html(sheet.blocks), "</body>\n</html>\n"]
    write_together({path: "\n".join(lines).encode(errors="replace")})
