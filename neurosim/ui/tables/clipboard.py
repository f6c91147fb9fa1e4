"""Puts cells on the clipboard, so that they paste as a table."""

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
from neurosim.ui.tables.source import CellSource

# The most cells that are copied at once.
MOST_COPIED = 60_000

# It takes either decimal mark, since an answer is shown as it was typed.
_NUMBER = re.compile(rf"[-+{MINUS}]?\d*[.,]?\d+([eE][-+{MINUS}]?\d+)?%?")


def copy_table(source: CellSource, rows: Sequence[int], columns: Sequence[int]) -> None:
    """Copy these cells as tab-separated text for spreadsheets, and as HTML for documents."""
    # A spreadsheet reads numbers by the PC's region, and takes a true minus for text.
    point = QLocale.system().decimalPoint()
    group = translation.current().group_mark
    marks = str.maketrans({".": point, ",": point, MINUS: "-"})
    grouped_count = re.compile(rf"[1-9]\d{{0,2}}([{group}]\d{{3}})+")

    def pasteable(row: int, column: int) -> str:
        cell = source.cell(row, column)
        if not cell.verbatim:
            if grouped_count.fullmatch(cell.text) and source.editable(row, column) is None:
                return cell.text.replace(group, "")
            if _NUMBER.fullmatch(cell.text):
                return cell.text.translate(marks)
        return spreadsheet_text(cell.text)

    titles = [spreadsheet_text(source.titles[column]) for column in columns]
    plain = io.StringIO()
    writer = csv.writer(plain, delimiter="\t", lineterminator="\n")
    writer.writerow(titles)
    html = [_html_row(titles, "th")]
    for row in rows:
        if heading := source.heading(row):
            texts = [" · ".join(filter(None, heading))]
            html.append(_html_row(texts, "td", attributes=f' colspan="{len(titles)}"'))
        else:
            texts = [pasteable(row, column) for column in columns]
            html.append(_html_row(texts, "td"))
        writer.writerow(texts)
    data = QMimeData()
    data.setText(plain.getvalue())
    data.setHtml(f'<meta charset="utf-8"><table border="1" cellspacing="0">{"".join(html)}</table>')
    QApplication.clipboard().setMimeData(data)


def _html_row(texts: list[str], tag: str, attributes: str = "") -> str:
    cells = "".join(f"<{tag}{attributes}>{escape(text)}</{tag}>" for text in texts)
    return f"<tr>{cells}</tr>"
