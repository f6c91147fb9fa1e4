"""Putting cells on the clipboard so that they paste as a table."""

import csv
import io
import re
from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QLocale, QMimeData
from PySide6.QtWidgets import QApplication

from neurosim.language import translation
from neurosim.language.numbers import MINUS
from neurosim.language.user_text import spreadsheet_text
from neurosim.ui.tables.source import TableSource

MOST_COPIED = 60_000

# With either decimal mark, since an answer is shown as it was typed.
_NUMBER = re.compile(rf"[-+{MINUS}]?\d*[.,]?\d+([eE][-+{MINUS}]?\d+)?%?")


def copy_table(source: TableSource, rows: Sequence[int], columns: Sequence[int]) -> None:
    """Spreadsheets take the text, and word processors the HTML."""
    # A spreadsheet reads numbers by the PC's region, and takes a true minus for text.
    point, group = QLocale.system().decimalPoint(), translation.current().group_mark
    marks = str.maketrans({".": point, ",": point, MINUS: "-"})
    count = re.compile(rf"[1-9]\d{{0,2}}([{group}]\d{{3}})+")

    def pasteable(row: int, column: int) -> str:
        look = source.cell(row, column)
        if not look.verbatim:
            if count.fullmatch(look.text) and source.editable(row, column) is None:
                return look.text.replace(group, "")
            if _NUMBER.fullmatch(look.text):
                return look.text.translate(marks)
        return spreadsheet_text(look.text)

    titles = [spreadsheet_text(source.titles[column]) for column in columns]
    lines = (source.heading(row) or [pasteable(row, c) for c in columns] for row in rows)
    plain = io.StringIO()
    html: list[str] = []
    writer = csv.writer(plain, delimiter="\t", lineterminator="\n")
    for line in (titles, *lines):
        if isinstance(line, tuple):
            cells, tag = [" · ".join(filter(None, line))], f'td colspan="{len(titles)}"'
        else:
            cells, tag = line, "td" if html else "th"
        writer.writerow(cells)
        html.append(
            "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag[:2]}>" for cell in cells) + "</tr>"
        )
    data = QMimeData()
    data.setText(plain.getvalue())
    data.setHtml(f'<meta charset="utf-8"><table border="1" cellspacing="0">{"".join(html)}</table>')
    QApplication.clipboard().setMimeData(data)
