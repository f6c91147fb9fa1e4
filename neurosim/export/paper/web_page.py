"""Writing a document's blocks as a web page."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from html import escape

from neurosim import RESOURCES
from neurosim.export.paper.blocks import Block, as_html
from neurosim.export.paper.long_table import HeadingRow, LongTable, LongTableRow
from neurosim.export.paper.sheet import Sheet
from neurosim.export.paper.text_fitting import printable
from neurosim.language.translation import current
from neurosim.project.files.safe_writing import Path, write_together


def write_web_page(path: Path, sheet: Sheet) -> None:
    """Write a sheet as one HTML file, which runs no script and fetches nothing."""
    start = page_start(sheet.footer, page_resource("document.css"))
    lines = [start, "</head>\n<body>", *blocks_html(sheet.blocks), "</body>\n</html>\n"]
    write_together({path: "\n".join(lines).encode(errors="replace")})


def page_start(title: str, css: str) -> str:
    """Return the start of a web page. Its <head> is left open, so that more can be added."""
    return (
        f'<!DOCTYPE html>\n<html lang="{current().code}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{line_html(title)}</title>\n<style>{css}</style>"
    )


@cache
def page_resource(name: str) -> str:
    """Return the text of a style sheet or a script in `resources/page`."""
    with open(os.path.join(RESOURCES, "page", name), encoding="utf-8") as file:
        return file.read()


def blocks_html(blocks: Iterable[Block | LongTable]) -> Iterator[str]:
    """Yield the lines of HTML that show these blocks."""
    for block in blocks:
        if isinstance(block, LongTable):
            titles = [f"{upper} {lower}".strip() for upper, lower, _ in block.columns]
            yield from long_table_html(titles, block.rows)
        else:
            yield from as_html([block])


def long_table_html(titles: Sequence[str], rows: Iterable[LongTableRow]) -> Iterator[str]:
    """Yield the lines of HTML for a table, taking its rows one at a time."""
    header = "".join(f"<th>{line_html(title)}</th>" for title in titles)
    yield f'<table class="steps">\n<thead><tr>{header}</tr></thead>\n<tbody>'
    for row in rows:
        if isinstance(row, HeadingRow):
            heading = f"{line_html(row.title)} <span>{line_html(row.note)}</span>"
            cells = f'<th colspan="{len(titles)}">{heading}</th>'
        else:
            cells = "".join(f"<td>{escape(text)}</td>" for text in row.texts)
        yield f"<tr>{cells}</tr>"
    yield "</tbody>\n</table>"


def line_html(text: str) -> str:
    """Return HTML that shows a text on one line."""
    return escape(printable(text))
