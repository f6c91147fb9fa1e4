"""The dialog that hands a lesson out, beside a preview of any student's paper."""

import os
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from neurosim.export.homework.handouts import HandoutOptions, hand_out, new_seed
from neurosim.language import InputError, read_whole, tr
from neurosim.project.files import privacy
from neurosim.project.schema.document import Project
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.preparing import prepared
from neurosim.teaching.lessons import lesson_pages
from neurosim.ui.files.class_list import ClassList
from neurosim.ui.files.documents import Documents
from neurosim.ui.files.paper.preview import PaperPreview
from neurosim.ui.files.printing import typeset
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice

_PAUSE_MS = 400


class HandOutDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError for a lesson that cannot be handed out."""
        original = session.project
        self._warning = privacy.project_warning(assignments.handout(original))
        self._prepared = prepared(original)
        notes = assignments.handing_notes(self._prepared)
        super().__init__(parent)
        self.setWindowTitle(tr("Hand out"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._documents, self._shown = session, documents, 0
        self._seed = new_seed()
        self.title = factory.described(QLineEdit(assignments.title_of(original)), tr("Title"))
        self.names = ClassList([work.student for work in original.marks.students])
        self.copies = QLineEdit(str(HandoutOptions().copies))
        self._copies = labelled(tr("Papers, with no list"), self.copies)
        texts = {
            "projects": tr("A project file, for neurosim"),
            "pages": tr("A web page for each student, for a phone or a Chromebook"),
            "paper": tr("Paper, with its key"),
            "large": tr("Each paper in large print too"),
            "formulas": tr("Give the formulas"),
            "texts": tr("Put the lesson's texts on paper and on the web pages"),
        }
        self.boxes = {key: factory.described(QCheckBox(text), text) for key, text in texts.items()}
        self._later = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._later.timeout.connect(self.refresh)
        for key, box in self.boxes.items():
            box.setChecked(getattr(HandoutOptions(), key))
            box.clicked.connect(lambda: self.refresh())
        for field in (self.title, self.copies, self.names.field):
            field.textChanged.connect(lambda *_: self._later.start())
        self.notes, self.trouble = (
            factory.label("\n".join(notes), "faint"),
            factory.label(style="bad"),
        )
        apple = tr(
            "An iPhone or an iPad cannot save a web page's answers. Those students need the paper "
            "or the project."
        )
        self.apple = factory.label(apple, "faint")
        self.apple.setContentsMargins(theme.ui(24), 0, 0, 0)
        boxes = [*self.boxes.values()]
        self.student = factory.described(Choice(self._show_student), tr("Preview"))
        self.paper = PaperPreview()
        go = factory.button(
            tr("Choose a folder and save…"),
            partial(dialogs.guarded, self, self._write),
            style="primary",
        )
        left = factory.column(
            factory.row(factory.label(tr("Title"), "strong", wrap=False), self.title),
            self.names,
            self._copies,
            *boxes[:2],
            self.apple,
            *boxes[2:],
            self.notes,
            self.trouble,
            dialogs.buttons(self, go),
        )
        left.setStretch(1, 1)
        (side := factory.holding(left)).setFixedWidth(theme.ui(440))
        top = factory.row(factory.label(tr("Preview"), "strong", wrap=False), self.student, None)
        preview = factory.column(top, factory.scrolling(factory.column(self.paper), tr("Paper")))
        self.setLayout(factory.row(side, preview, margin=14, spacing=14))
        self.resize(min(parent.width() - 40, theme.ui(1240)), parent.height() - 60)
        self.names.field.setFocus()
        self.refresh()

    def refresh(self) -> None:
        self._later.stop()
        has_names = bool(self.names.names_so_far())
        self._copies.setVisible(not has_names and self.boxes["paper"].isChecked())
        self.boxes["pages"].setEnabled(has_names)
        self.boxes["large"].setEnabled(self.boxes["paper"].isChecked())
        try:
            self._preview(self._wanted())
            self.trouble.setText("")
        except InputError as error:
            self.trouble.setText(str(error))
        self.trouble.setVisible(bool(self.trouble.text()))

    def _preview(self, wanted: HandoutOptions) -> None:
        """A student's numbers depend only on the names before theirs."""
        students, original = assignments.checked_names(wanted.students), self._original()
        self._shown = min(self._shown, len(students) - 1)
        self.student.present(dict(enumerate(map(wanted.label, students))), self._shown)
        work = assignments.class_list(original, students[: self._shown + 1], wanted.seed)[-1]
        self.paper.present(wanted.paper_of(wanted.form(original, work, wanted.large)))

    def _show_student(self, place: int) -> None:
        self._shown = place
        self.refresh()

    def _wanted(self) -> HandoutOptions:
        ticked = {key: box.isChecked() and box.isEnabled() for key, box in self.boxes.items()}
        copies = (
            HandoutOptions().copies if self._copies.isHidden() else read_whole(self.copies.text())
        )
        return HandoutOptions(self.names.names(), copies, seed=self._seed, **ticked)

    def _original(self) -> Project:
        project, title = self._prepared, self.title.text().strip()
        lesson = assignments.lesson_of(project)
        if title == assignments.title_of(project):
            return project
        return replace(
            project, lesson=replace(lesson, title=lesson_pages.reworded(lesson.title, title))
        )

    def _write(self) -> None:
        self.refresh()
        session, wanted, lesson = self._session, self._wanted(), self._original().lesson
        assignments.checked_names(wanted.students)
        # Another class's marks stay in their own file.
        has_marks = session.project.marks.hand_ins or session.project.marks.awards
        if has_marks and session.save_tracker.is_unsaved and not self._documents.save():
            return
        if not dialogs.agrees(self, self._warning):
            return
        if not (place := dialogs.folder(self, tr("Where to make the assignment's folder"))):
            return
        session.playback.halt()
        original = replace(session.project_to_save(), lesson=lesson)
        work = partial(hand_out, typeset, original, wanted, place)
        path, saved = waiting.wait_for(self, tr("Exporting…"), work)
        session.annotate(lesson=saved.lesson, marks=saved.marks)
        self._documents.adopt(path)
        session.say(
            tr(
                "All is in “{folder}”. Give out only the papers and what is under “{students}”. "
                "Your original is saved there too, and will hold the marks.",
                folder=os.path.dirname(path),
                students=tr("For the students"),
            )
        )
        self.accept()
