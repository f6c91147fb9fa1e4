"""The dialog in which a class's hand-ins become its register."""

import os
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QPushButton, QStackedWidget, QWidget

from neurosim.export.homework.feedback import feedback_paths, write_feedback
from neurosim.export.spreadsheets.registers import write_register
from neurosim.language import tr, trn
from neurosim.language.user_text import few
from neurosim.project.files import project_file
from neurosim.project.files.folders import file_name
from neurosim.teaching.homework import assignments
from neurosim.ui.files.documents import Documents
from neurosim.ui.files.printing import typeset
from neurosim.ui.homework.class_settings import ClassDialog
from neurosim.ui.homework.marking import Marking
from neurosim.ui.homework.reading import AnswerDetail
from neurosim.ui.homework.tables import MARK, Marks, Mistakes
from neurosim.ui.state.session import Session
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice


class MarksDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError if no original is open."""
        session.playback.halt()
        marking = Marking(parent, session, documents)
        super().__init__(parent)
        self.marking, self._title = marking, assignments.title_of(session.project)
        self.setWindowTitle(f"{tr('Marks')}: {self._title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.table = TableWidget(
            tr("Add the hand-ins, or drop them here. For a test on paper, give the class list.")
        )
        self.mistakes, self.reading, self._source = (
            TableWidget(),
            AnswerDetail(marking),
            Marks(marking),
        )
        self.table.setAccessibleName(tr("Marks"))
        self.mistakes.setAccessibleName(tr("Mistakes"))
        self._pages = QStackedWidget()
        self._pages.addWidget(factory.holding(factory.row(self.table, self.reading, spacing=12)))
        self._pages.addWidget(self.mistakes)
        self._tabs = [
            factory.tool(text, partial(self._turn, page), style="tab")
            for page, text in enumerate((tr("Marks"), tr("Mistakes")))
        ]
        self.edition = factory.described(Choice(marking.show_edition), tr("Edition"))
        self.status, self.said = (
            factory.label(style="faint", wrap=False),
            factory.label(style="faint"),
        )
        self.read_next = self._button(tr("Read the answers"), self._begin_reading)
        self.again = self._button(tr("Mark again…"), self._mark_again)
        top = factory.row(
            self._button(tr("Add a folder…"), self._add_folder),
            self._button(tr("Add a zip or files…"), self._add_files),
            self._button(tr("Class list and scale…"), lambda: ClassDialog(self, marking).open()),
            self.edition,
            None,
            self.again,
            self.read_next,
        )
        foot = factory.row(
            self.said,
            self._button(tr("Feedback sheets…"), self._write_feedback),
            self._button(tr("Save the register…"), self._write_register, "primary"),
            self._button(tr("Close"), self.reject),
        )
        foot.setStretch(0, 1)
        tabs = factory.row(*self._tabs, None, self.status, spacing=16)
        self.setLayout(factory.column(top, tabs, self._pages, foot, margin=12, spacing=8))
        self.resize(min(parent.width() - 40, theme.ui(1320)), parent.height() - 60)
        marking.changed.connect(self.refresh)
        self.table.selectionModel().currentChanged.connect(lambda *_: self._read_cell())
        self.reading.points.entered.connect(self._read_on)
        self.said.setText(tr("* is a number of your own: type over any. ✗ is below the pass mark."))
        self._turn(0)
        self.refresh()

    def refresh(self) -> None:
        marking = self.marking
        self._source, entries = Marks(marking), marking.register.entries
        self.table.present(self._source)
        self.mistakes.present(Mistakes(marking.register))
        editions = tr("This edition of the lesson"), tr("Its earlier edition")
        self.edition.present(dict(enumerate(editions)), marking.edition)
        self.edition.setVisible(len(marking.registers) > 1)
        counts = [
            (trn("{n} marked", "{n} marked", n := sum(e.mark is not None for e in entries)), n),
            (
                trn(
                    "{n} missing",
                    "{n} missing",
                    n := sum(bool(e.scores) and e.mark is None for e in entries),
                ),
                n,
            ),
            (
                trn(
                    "{n} file not read",
                    "{n} files not read",
                    n := sum(not e.scores for e in entries),
                ),
                n,
            ),
        ]
        unread = sum(len(entry.unread) for entry in entries if entry.hand_in)
        counts.append((trn("{n} answer to read", "{n} answers to read", unread), unread))
        self.status.setText(" · ".join(text for text, count in counts if count))
        self.again.setVisible(any(entry.is_outdated for entry in entries))
        self.read_next.setEnabled(bool(unread))
        self._read_cell()

    def done(self, result: int) -> None:
        # Points that are still being typed count.
        self.setFocus()
        self.marking.finish()
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, partial(dialogs.guarded, self, partial(self.marking.add, paths)))

    def _button(self, text: str, action: Callable[[], object], style: str = "") -> QPushButton:
        """Enter belongs to the table and the fields."""
        button = factory.button(text, partial(dialogs.guarded, self, action), style=style)
        button.setAutoDefault(False)
        return button

    def _turn(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        for number, tab in enumerate(self._tabs):
            tab.setCheckable(True)
            tab.setChecked(number == page)

    @property
    def _cell(self) -> tuple[int, int]:
        column = self.table.currentIndex().column()
        return min(self.table.current_row, self._source.rows - 1), MARK if column < 0 else column

    def _read_cell(self) -> None:
        (row, column), source = self._cell, self._source
        self.reading.setVisible(bool(source.rows))
        if source.rows:
            self.reading.present(source.register.entries[row], source.question_at(column))

    def _begin_reading(self) -> None:
        self._turn(0)
        self._go_to(self._source.unread(0, 0))

    def _read_on(self) -> None:
        self._go_to(self._source.unread(*self._cell))

    def _go_to(self, cell: tuple[int, int] | None) -> None:
        if cell:
            self.table.go_to(*cell)
            self.reading.points.setFocus()

    def _mark_again(self) -> None:
        changing = [entry.name for entry in self.marking.register.entries if entry.is_outdated]
        question = tr(
            "These marks were given by earlier rules, and today's would change them: {names}. "
            "Mark them again? The points that you typed stay.",
            names=few(changing),
        )
        if dialogs.confirm(self, question, tr("Mark again")):
            self.marking.mark_again()

    def _add_folder(self) -> None:
        if folder := dialogs.folder(self, tr("The folder of hand-ins")):
            self.marking.add([folder])

    def _add_files(self) -> None:
        kinds = {tr("Hand-ins"): [".zip", project_file.SUFFIX, ".json"]}
        if paths := dialogs.files_to_open(self, tr("Hand-ins"), kinds):
            self.marking.add(paths)

    def _write_register(self) -> None:
        kinds, name = (
            {tr("Spreadsheet"): [".xlsx"], "CSV": [".csv"]},
            f"{self._title} - {tr('Marks')}",
        )
        if path := dialogs.file_to_save(self, tr("Save the register"), name, kinds):
            write_register(self.marking.register, path)
            self.said.setText(tr("Saved “{name}”.", name=path))

    def _write_feedback(self) -> None:
        register = self.marking.register
        if not (place := dialogs.folder(self, tr("Where to make the folder of feedback sheets"))):
            return
        folder = os.path.join(place, file_name(f"{self._title[:40]} - {tr('feedback')}"))
        question = tr("This folder already has feedback sheets. Replace them?")
        is_taken = any(map(os.path.exists, feedback_paths(register, folder)))
        if not is_taken or dialogs.confirm(self, question, tr("Replace")):
            waiting.wait_for(
                self, tr("Exporting…"), partial(write_feedback, typeset, register, folder)
            )
            self.said.setText(tr("Each student's sheet is in “{folder}”.", folder=folder))
