"""Putting cells on the clipboard so that they paste as a table."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

from neurosim.language.numbers import MINUS
from neurosim.language.plain import spreadsheet_text

MOST_COPIED = 60_000


def copy_table(titles: Sequence[str], lines: Iterable[list[str] | tuple[str, str]]) -> None:
    """A tuple is a heading. Spreadsheets take the text, and word processors the HTML."""
    plain = io.StringIO()
    html: list[str] = []
    writer = csv.writer(plain, delimiter="\t", lineterminator="\n")
    for line in (list(titles), *lines):
        if isinstance(line, tuple):
            cells, tag = [" · ".join(filter(None, line))], f'td colspan="{len(titles)}"'
        else:
            cells, tag = [_pasteable(text) for text in line], "td" if html else "th"
        writer.writerow(cells)
        html.append(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag[:2]}>" for cell in cells) + "</tr>"
        )
    data = QMimeData()
    data.setText(plain.getvalue())
    data.setHtml(f'<meta charset="utf-8"><table border="1" cellspacing="0">{"".join(html)}</table>')
    QApplication.clipboard().setMimeData(data)


def _pasteable(text: str) -> str:
    """A spreadsheet takes a number with a true minus for text."""
    is_number = re.fullmatch(f"[{MINUS}0-9.,e]+", text)
    return text.replace(MINUS, "-") if is_number else spreadsheet_text(text)
