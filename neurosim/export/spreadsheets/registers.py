"""A class's register as a CSV file, or as a workbook in which the marks are live formulas."""

import os
from collections.abc import Iterator
from typing import Any

from neurosim.export.spreadsheets import plain_tables
from neurosim.language import show, tr, tr_noop
from neurosim.language.user_text import short
from neurosim.project.files.safe_writing import Path
from neurosim.project.schema.lesson import GoalTask
from neurosim.teaching.homework.register import Register, RegisterRow, difficulties
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.notation.markup import as_plain

# This stands in place of the points of a question that a student was not given.
LEFT_OUT = "–"
# The column of the first question, after the student's name and mark.
FIRST_QUESTION = 2
SCALE_LABELS = {
    "highest": tr_noop("Highest mark"),
    "lowest": tr_noop("Lowest mark"),
    "passing": tr_noop("Pass mark"),
    "passing_share": tr_noop("Per cent of the points for a pass"),
    "step": tr_noop("Round to"),
}
_MOST_CELL_LETTERS = 32_000


def header(register: Register) -> list[str]:
    """Return the titles of the register's columns."""
    questions = [
        f"{question.number} ({show(question.task.points)})" for question in register.questions
    ]
    most = show(sum(question.task.points for question in register.questions))
    return [tr("Student"), tr("Mark"), *questions, f"{tr('Points')} ({most})", tr("Note")]


def cells(register: Register, entry: RegisterRow) -> list[float | str | None]:
    """Return one student's row, with a cell under each title of `header`."""
    is_marked = entry.mark is not None
    points = [s.points if s.counts else LEFT_OUT for s in entry.scores]
    total = entry.total if is_marked else None
    blank = [None] * (len(register.questions) - len(points))
    return [entry.name, entry.mark, *points, *blank, total, " ".join(entry.notes)]


def summary(register: Register) -> Iterator[list[Any]]:
    """Yield a header, and then a row for each of a question's five commonest mistakes."""
    yield [tr("Question"), tr("Share of the points"), tr("Students"), tr("Mistake")]
    for question, share, mistakes in difficulties(register):
        about = [f"{question.number}  {short(as_plain(localized(question.task.ask)))}", share]
        for mistake, count in mistakes[:5] or [("", 0)]:
            yield [*about, count or None, as_plain(mistake)]
            about = ["", None]


def write_register(register: Register, path: Path) -> None:
    """Write the marks as CSV, or as a workbook that also has the scale, answers and mistakes."""
    if os.path.splitext(path)[1].lower() != ".xlsx":
        rows = (cells(register, entry) for entry in register.entries)
        plain_tables.write_table(path, header(register), rows)
        return
    with plain_tables.workbook(path) as book:
        titles = tr("Marks"), tr("Scale"), tr("Answers"), tr("Mistakes")
        marks, scale, answers, mistakes = map(book.add_worksheet, titles)
        _write_marks(book, marks, register)
        _write_scale(book, scale, register)
        _write_rows(book, answers, _answers(register), [28, 10, 100])
        _write_rows(book, mistakes, summary(register), [60, 18, 10, 70], percent_column=1)


def _write_marks(book: Any, sheet: Any, register: Register) -> None:
    from xlsxwriter.utility import xl_range, xl_rowcol_to_cell

    count = len(register.questions)
    titles = header(register)
    bold = book.add_format({"bold": True})
    typed = book.add_format({"bg_color": "#FFF2B3"})
    right = book.add_format({"align": "right"})
    heading = book.add_format(plain_tables.HEADER_STYLE)
    over_numbers = book.add_format(plain_tables.HEADER_STYLE | {"align": "right"})
    sheet.freeze_panes(1, 1)
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, count + 2, 11)
    sheet.set_column(count + 3, count + 3, 80, book.add_format({"indent": 1}))
    sheet.set_landscape()
    sheet.set_paper(9)  # A4
    sheet.fit_to_pages(1, 0)
    for column, title in enumerate(titles):
        plain_tables.write_cell(
            sheet, 0, column, title, over_numbers if 0 < column <= count + 2 else heading
        )
    for row, entry in enumerate(register.entries, 1):
        name, mark, *points, total, note = cells(register, entry)
        plain_tables.write_cell(sheet, row, 0, name)
        plain_tables.write_cell(sheet, row, count + 3, note)
        if not entry.scores:
            continue
        for column, value in enumerate(points, FIRST_QUESTION):
            if value is None:
                sheet.write_blank(row, column, None, typed)
            plain_tables.write_cell(sheet, row, column, value, right)
        points_range = xl_range(row, FIRST_QUESTION, row, count + 1)
        total_formula = f'=IF(COUNT({points_range}),SUM({points_range}),"")'
        sheet.write_formula(row, count + 2, total_formula, None, "" if total is None else total)
        if entry.award.points is not None:
            plain_tables.write_cell(sheet, row, 1, mark, bold)
            continue
        formula = _mark_formula(points_range, xl_rowcol_to_cell(row, count + 2))
        sheet.write_formula(row, 1, formula, bold, "" if mark is None else mark)
    failing = {"type": "formula", "criteria": "=AND(ISNUMBER($B2),$B2<passing)"}
    red = book.add_format({"font_color": "#B3261E", "italic": True})
    sheet.conditional_format(1, 1, max(len(register.entries), 1), 1, failing | {"format": red})


def _mark_formula(points_range: str, total_cell: str) -> str:
    """Return the formula of a student's mark. It uses the names that `_write_scale` defines."""
    most = f'SUMPRODUCT(({points_range}<>"{LEFT_OUT}")*worth)'
    share = f"100*{total_cell}/{most}"
    exact = (
        f"lowest+(passing-lowest)*MIN({share}/passing_share,1)"
        f"+(highest-passing)*MAX(({share}-passing_share)/(100-passing_share),0)"
    )
    rounded = f"MEDIAN(lowest,highest,INT(ROUND(({exact})/step,9)+0.5)*step)"
    return f'=IF(COUNT({points_range})*{most},{rounded},"")'


def _write_scale(book: Any, sheet: Any, register: Register) -> None:
    """Write the scale and each question's points, as named cells that the teacher can change."""
    from xlsxwriter.utility import xl_range_abs

    typed = book.add_format({"bg_color": "#FFF2B3", "border": 1})
    sheet.set_column(0, 0, 36)
    for row, (key, label) in enumerate(SCALE_LABELS.items()):
        plain_tables.write_cell(sheet, row, 0, tr(label))
        plain_tables.write_cell(sheet, row, 1, getattr(register.scale, key), typed)
        book.define_name(key, f"='{sheet.name}'!$B${row + 1}")
    row = len(SCALE_LABELS) + 1
    questions = register.questions
    lines = [tr("Question"), *(q.number for q in questions)]
    for column, text in enumerate(lines):
        plain_tables.write_cell(
            sheet, row, column, text, book.add_format({"align": "right" if column else "left"})
        )
    for column, cell in enumerate([tr("Points"), *(q.task.points for q in questions)]):
        plain_tables.write_cell(sheet, row + 1, column, cell, typed if column else None)
    book.define_name(
        "worth", f"='{sheet.name}'!{xl_range_abs(row + 1, 1, row + 1, len(questions))}"
    )


def _answers(register: Register) -> Iterator[list[Any]]:
    yield [tr("Student"), tr("Question"), tr("Answer")]
    for entry in register.entries:
        for answer, *_ in entry.scores:
            if not (answer.is_blank or isinstance(answer.task, GoalTask)):
                yield [entry.name, answer.number, "; ".join(answer.given)[:_MOST_CELL_LETTERS]]


def _write_rows(
    book: Any,
    sheet: Any,
    rows: Iterator[list[Any]],
    widths: list[int],
    percent_column: int | None = None,
) -> None:
    heading = book.add_format(plain_tables.HEADER_STYLE)
    share = book.add_format({"num_format": "0%"})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})
    for column, width in enumerate(widths):
        sheet.set_column(column, column, width)
    for row, line in enumerate(rows):
        for column, cell in enumerate(line):
            if row == 0:
                style = heading
            elif column == percent_column:
                style = share
            else:
                style = wrapped
            plain_tables.write_cell(sheet, row, column, cell, style)
