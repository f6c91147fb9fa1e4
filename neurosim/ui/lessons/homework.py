"""Handing a lesson out as homework, and the table of the class's marks."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from neurosim.language import InputError, show, tr
from neurosim.project import files, privacy, writing
from neurosim.project.document import Lesson, Project
from neurosim.teaching import course, lessons, marking
from neurosim.ui.kit import dialogs, theme, waiting, widgets
from neurosim.ui.state.session import Session
from neurosim.ui.tables.source import Look, Source
from neurosim.ui.tables.table import Table


def hand_out(parent: QWidget, session: Session, original: str) -> None:
    project, lesson = _original(session)
    name = tr("{title} - assignment", title=lessons.worded(lesson.title) or tr("Untitled"))
    assignment = lessons.handout(project)
    if not dialogs.agrees(parent, privacy.project_warning(assignment)):
        return
    if path := dialogs.file_to_save(
        parent, tr("Hand out as homework"), name, {tr("neurosim project"): [files.SUFFIX]}
    ):
        if writing.is_same_file(path, original):
            raise InputError(tr("That is your original, which holds the key. Choose another name."))
        files.save(assignment, path)
        session.say(
            tr(
                "Give this file to the students. Keep your original lesson: it holds "
                "the key, and marks the hand-ins."
            )
        )


def mark(parent: QWidget, session: Session) -> None:
    project, _ = _original(session)
    if folder := dialogs.folder(parent, tr("The folder of hand-ins")):
        work = partial(marking.mark_editions, [*course.editions(project)], folder)
        for edition, rows in waiting.wait_for(parent, tr("Marking…"), work)[::-1]:
            assert edition.lesson
            header, table = marking.class_table(edition.lesson, rows)
            dialog = MarksDialog(parent, header, table, [row.remarks for row in rows])
            if edition is not project:
                dialog.setWindowTitle(tr("The class's marks: the lesson's earlier edition"))
            dialog.open()


def _original(session: Session) -> tuple[Project, Lesson]:
    project = session.project
    if not project.lesson or project.lesson.homework:
        raise InputError(tr("First open the original lesson, or write one."))
    return project, project.lesson


class _Marks(Source):
    def __init__(
        self,
        header: list[str],
        rows: list[list[float | str]],
        read: Callable[[int, int, str], None],
    ) -> None:
        self._header, self._cells, self._read, self.rows = header, rows, read, len(rows)
        self.titles = [title if len(title) < 18 else title[:17] + "…" for title in header]
        self.samples = [
            max((self._text(row[c]) for row in rows), key=len)[:40] for c in range(len(header))
        ]

    @staticmethod
    def _text(cell: float | str) -> str:
        return cell if isinstance(cell, str) else show(cell, 2)

    def look(self, row: int, column: int) -> Look:
        return Look(
            " ".join(self._text(self._cells[row][column]).split()),
            ink=theme.colours.negative if column == 2 else "",
            bold=column == 1,
            verbatim=isinstance(self._cells[row][column], str),
        )

    def picked(self, row: int, column: int) -> None:
        self._read(row, column, f"{self._header[column]}\n{self._text(self._cells[row][column])}")


class MarksDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        header: list[str],
        rows: list[list[float | str]],
        remarks: list[tuple[str, ...]],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("The class's marks"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._header, self._rows = header, rows
        self.table, self.reading = Table(), QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reading.setPlaceholderText(
            tr(
                "Click a cell to read all of it. Written answers are yours to "
                "mark, in the exported file, and are not in the points."
            )
        )
        self.reading.setFixedHeight(theme.ui(190))

        def read(row: int, column: int, text: str) -> None:
            about = dict(enumerate(remarks[row], marking.FIRST_TASK_COLUMN)).get(column, "")
            self.reading.setPlainText(f"{text}\n{about}")

        self.table.present(_Marks(header, rows, read))
        self.table.setAccessibleName(self.windowTitle())
        self.reading.setAccessibleName(tr("The selected cell"))
        export = widgets.button(
            tr("Export…"), partial(dialogs.guarded, self, self._export), style="primary"
        )
        buttons = dialogs.buttons(self, export, tr("Close"))
        self.setLayout(widgets.column(self.table, self.reading, buttons, margin=12))
        self.resize(
            min(parent.width() - 60, theme.ui(1100)), min(parent.height() - 60, theme.ui(560))
        )

    def _export(self) -> None:
        from neurosim.export.sheets import write_table

        kinds = {tr("Spreadsheet"): [".xlsx"], "CSV": [".csv"]}
        if path := dialogs.file_to_save(self, tr("Export"), tr("The class's marks"), kinds):
            write_table(path, self._header, self._rows)
