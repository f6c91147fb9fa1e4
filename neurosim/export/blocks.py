"""A document as a list of blocks of HTML, which a browser shows and the window's printer sets."""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from neurosim.export.drawing import printable
from neurosim.export.grids import Grid, Place


class Block(NamedTuple):
    """It is not split between pages unless it must be. It may be an SVG, measured in points."""

    html: str
    # It may stand beside the blocks around it.
    is_small: bool = False
    # It stays on the page of the next.
    is_heading: bool = False


class Sheet(NamedTuple):
    """It starts a new page."""

    blocks: Sequence[Block]
    footer: str = ""
    # The size of its type, in points. Large type is widely spaced, and never slanted.
    size: float = 10


LARGE = 14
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


def plain_cell(place: Place, label: str) -> str:
    return f'<td data-label="{escape(label)}">{text(str(place))}</td>'


def tables(
    grid: Grid, most_columns: int = 12, cell: Callable[[Place, str], str] = plain_cell
) -> Iterator[Block]:
    """A wide one comes in parts, each with the names of the rows. `cell` writes a whole <td>."""
    caption = f'<p class="caption">{text(grid.title)}</p>' if grid.title else ""
    if not grid.titles:
        rows = "".join(f"<tr>{''.join(cell(k, '') for k in row)}</tr>" for row in grid.rows)
        yield Block(f'{caption}<table class="map">{rows}</table>', is_small=True)
        return
    others = range(1, len(grid.titles))
    each = -(-len(others) // -(-len(others) // (most_columns - 1)))
    has_names = any(row[0] for row in grid.rows)
    for first in others[::each]:
        part = others[first - 1 :][:each]
        titles = "".join(f"<th>{text(grid.titles[k])}</th>" for k in [0] * has_names + [*part])
        rows = "".join(
            "<tr>"
            + f'<th data-label="{escape(grid.titles[0])}">{text(str(row[0]))}</th>' * has_names
            + "".join(cell(row[k], grid.titles[k]) for k in part)
            + "</tr>"
            for row in grid.rows
        )
        style = "wide" if len(part) > 3 else "narrow"
        html = (
            f'<table class="{style}"><thead><tr>{titles}</tr></thead><tbody>{rows}</tbody></table>'
        )
        yield Block(caption + html, is_small=True)


def as_html(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        style = "small" * block.is_small + "heading" * block.is_heading
        yield f'<div class="block {style}">{block.html}</div>'
