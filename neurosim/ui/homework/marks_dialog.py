"""The dialog in which a teacher adds a class's hand-ins, checks their marks, and exports them."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QPushButton, QStackedWidget, QWidget

from neurosim.export.homework.feedback import feedback_paths, write_feedback
from neurosim.export.spreadsheets.registers import write_register
from neurosim.language import tr, trn
from neurosim.language.user_text import first_few
from neurosim.project.files import project_file
from neurosim.project.files.folders import file_name
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.register import RegisterRow
from neurosim.ui.files.documents import Documents
from neurosim.ui.files.printing import typeset
from neurosim.ui.homework.answer_detail import AnswerDetail
from neurosim.ui.homework.class_dialog import ClassDialog
from neurosim.ui.homework.marking import Marking
from neurosim.ui.homework.tables import MARK_COLUMN, MistakesSource, RegisterSource
from neurosim.ui.state.session import Session
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice


class MarksDialog(QDialog):
    """Shows the register with the selected answer beside it, and the class's mistakes in a tab."""

    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError unless the open project is the teacher's copy of an assignment."""
        session.playback.halt()
        marking = Marking(parent, session, documents)
        super().__init__(parent)
        self.marking = marking
        self._title = assignments.title_of(session.project)
        self.setWindowTitle(f"{tr('Marks')}: {self._title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)

        self.table = TableWidget(
            tr("Add the hand-ins, or drop them here. For a test on paper, give the class list.")
        )
        self.table.setAccessibleName(tr("Marks"))
        self.mistakes = TableWidget()
        self.mistakes.setAccessibleName(tr("Mistakes"))
        self.detail = AnswerDetail(marking)
        self._source = RegisterSource(marking)
        self._pages = QStackedWidget()
        self._pages.addWidget(factory.container(factory.row(self.table, self.detail, spacing=12)))
        self._pages.addWidget(self.mistakes)
        self._tabs = [
            factory.tool_button(text, partial(self._show_tab, page), style="tab")
            for page, text in enumerate((tr("Marks"), tr("Mistakes")))
        ]
        self.edition = factory.with_name_and_tip(Choice(marking.show_edition), tr("Edition"))
        self.status = factory.label(style="faint", wrap=False)
        self.message = factory.label(
            tr("* is a number of your own: type over any. ✗ is below the pass mark."), "faint"
        )
        self.read_next = self._button(tr("Read the answers"), self._begin_reading)
        self.again = self._button(tr("Mark again…"), self._mark_again)
        self._lay_out()
        self.resize(min(parent.width() - 40, theme.control_px(1320)), parent.height() - 60)

        marking.changed.connect(self.refresh)
        self.table.selectionModel().currentChanged.connect(lambda *_: self._show_current_cell())
        self.detail.points.entered.connect(self._go_to_next_unread)
        self._show_tab(0)
        self.refresh()

    def _lay_out(self) -> None:
        top = factory.row(
            self._button(tr("Add a folder…"), self._add_folder),
            self._button(tr("Add a zip or files…"), self._add_files),
            self._button(
                tr("Class list and scale…"), lambda: ClassDialog(self, self.marking).open()
            ),
            self.edition,
            None,
            self.again,
            self.read_next,
        )
        foot = factory.row(
            self.message,
            self._button(tr("Feedback sheets…"), self._write_feedback),
            self._button(tr("Save the register…"), self._write_register, "primary"),
            self._button(tr("Close"), self.reject),
        )
        foot.setStretch(0, 1)
        tabs = factory.row(*self._tabs, None, self.status, spacing=16)
        self.setLayout(factory.column(top, tabs, self._pages, foot, margin=12, spacing=8))

    def refresh(self) -> None:
        """Show the register as it is now."""
        marking = self.marking
        entries = marking.register.entries
        self._source = RegisterSource(marking)
        self.table.present(self._source)
        self.mistakes.present(MistakesSource(marking.register))
        editions = tr("This edition of the lesson"), tr("Its earlier edition")
        self.edition.present(dict(enumerate(editions)), marking.edition)
        self.edition.setVisible(len(marking.registers) > 1)
        unread = sum(len(entry.unread) for entry in entries if entry.hand_in)
        self.status.setText(_status_line(entries, unread))
        self.again.setVisible(any(entry.is_outdated for entry in entries))
        self.read_next.setEnabled(bool(unread))
        self._show_current_cell()

    def done(self, result: int) -> None:
        # Points that are still being typed count.
        self.setFocus()
        self.marking.finish()
        super().done(result)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(
            0, self, partial(dialogs.run_showing_errors, self, partial(self.marking.add, paths))
        )

    def _button(self, text: str, action: Callable[[], object], style: str = "") -> QPushButton:
        """Return a button that shows its action's errors, and that Enter does not press."""
        button = factory.button(
            text, partial(dialogs.run_showing_errors, self, action), style=style
        )
        button.setAutoDefault(False)
        return button

    def _show_tab(self, page: int) -> None:
        self._pages.setCurrentIndex(page)
        for number, tab in enumerate(self._tabs):
            tab.setCheckable(True)
            tab.setChecked(number == page)

    @property
    def _current_cell(self) -> tuple[int, int]:
        """The row and column of the table's cursor. With no cursor, the column is the mark's."""
        row = min(self.table.current_row, self._source.rows - 1)
        column = self.table.currentIndex().column()
        return row, MARK_COLUMN if column < 0 else column

    def _show_current_cell(self) -> None:
        row, column = self._current_cell
        source = self._source
        self.detail.setVisible(bool(source.rows))
        if source.rows:
            self.detail.present(source.register.entries[row], source.question_at(column))

    def _begin_reading(self) -> None:
        """Go to the first answer that the teacher must mark by hand."""
        self._show_tab(0)
        self._go_to(self._source.next_unread(0, 0))

    def _go_to_next_unread(self) -> None:
        self._go_to(self._source.next_unread(*self._current_cell))

    def _go_to(self, cell: tuple[int, int] | None) -> None:
        if cell:
            self.table.go_to(*cell)
            self.detail.points.setFocus()

    def _mark_again(self) -> None:
        changing = [entry.name for entry in self.marking.register.entries if entry.is_outdated]
        question = tr(
            "These marks were given by earlier rules, and today's would change them: {names}. "
            "Mark them again? The points that you typed stay.",
            names=first_few(changing),
        )
        if dialogs.confirm(self, question, tr("Mark again")):
            self.marking.mark_again()

    def _add_folder(self) -> None:
        if folder := dialogs.choose_folder(self, tr("The folder of hand-ins")):
            self.marking.add([folder])

    def _add_files(self) -> None:
        file_types = {tr("Hand-ins"): [".zip", project_file.SUFFIX, ".json"]}
        if paths := dialogs.files_to_open(self, tr("Hand-ins"), file_types):
            self.marking.add(paths)

    def _write_register(self) -> None:
        file_types = {tr("Spreadsheet"): [".xlsx"], "CSV": [".csv"]}
        name = f"{self._title} - {tr('Marks')}"
        if path := dialogs.file_to_save(self, tr("Save the register"), name, file_types):
            write_register(self.marking.register, path)
            self.message.setText(tr("Saved “{name}”.", name=path))

    def _write_feedback(self) -> None:
        register = self.marking.register
        parent_folder = dialogs.choose_folder(
            self, tr("Where to make the folder of feedback sheets")
        )
        if not parent_folder:
            return
        folder = os.path.join(parent_folder, file_name(f"{self._title[:40]} - {tr('feedback')}"))
        question = tr("This folder already has feedback sheets. Replace them?")
        is_taken = any(map(os.path.exists, feedback_paths(register, folder)))
        if not is_taken or dialogs.confirm(self, question, tr("Replace")):
            waiting.wait_for(
                self, tr("Exporting…"), partial(write_feedback, typeset, register, folder)
            )
            self.message.setText(tr("Each student's sheet is in “{folder}”.", folder=folder))


def _status_line(entries: Sequence[RegisterRow], unread: int) -> str:
    """Return a summary such as "22 marked · 2 missing". Counts of zero are left out."""
    marked = sum(entry.mark is not None for entry in entries)
    missing = sum(bool(entry.scores) and entry.mark is None for entry in entries)
    unreadable = sum(not entry.scores for entry in entries)
    counts = [
        (marked, trn("{n} marked", "{n} marked", marked)),
        (missing, trn("{n} missing", "{n} missing", missing)),
        (unreadable, trn("{n} file not read", "{n} files not read", unreadable)),
        (unread, trn("{n} answer to read", "{n} answers to read", unread)),
    ]
    return " · ".join(text for count, text in counts if count)
