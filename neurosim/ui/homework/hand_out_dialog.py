"""The dialog that turns the open lesson into an assignment, with other numbers for each student.

It writes a folder with the students' copies (project files, web pages, paper) and the teacher's
"original", which is the project that has the answers and will hold the marks.
"""

import os
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QWidget

from neurosim.export.homework.handouts import HandoutOptions, hand_out, new_seed
from neurosim.language import InputError, read_whole, tr
from neurosim.project.files import privacy
from neurosim.project.schema.document import Project
from neurosim.teaching.homework import assignments, class_lists, paper_questions
from neurosim.teaching.homework.preparing import with_short_texts_and_numbering
from neurosim.teaching.lessons import lesson_pages
from neurosim.ui.files.class_list import ClassList
from neurosim.ui.files.documents import Documents
from neurosim.ui.files.paper.preview import PaperPreview
from neurosim.ui.files.printing import typeset
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice

# The preview is drawn again once typing has paused for this long.
_PAUSE_MS = 400


class HandOutDialog(QDialog):
    """Shows the options for handing out on the left, and one student's paper on the right."""

    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError for a lesson that cannot be handed out."""
        original = session.project
        self._privacy_warning = privacy.project_warning(assignments.handout(original))
        self._prepared = with_short_texts_and_numbering(original)
        notes = paper_questions.handing_notes(self._prepared)
        super().__init__(parent)
        self.setWindowTitle(tr("Hand out"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self._documents = documents
        # The index of the student whose paper is previewed.
        self._previewed = 0
        self._seed = new_seed()

        self.title = factory.with_name_and_tip(
            QLineEdit(assignments.title_of(original)), tr("Title")
        )
        self.names = ClassList([work.student for work in original.marks.students])
        self.copies = QLineEdit(str(HandoutOptions().copies))
        self._copies_row = labelled(tr("Papers, with no list"), self.copies)
        self.boxes = _option_boxes()
        self.notes = factory.label("\n".join(notes), "faint")
        self.error_label = factory.label(style="bad")
        iphone_note = tr(
            "An iPhone or an iPad cannot save a web page's answers. Those students need the paper "
            "or the project."
        )
        self.iphone_note = factory.label(iphone_note, "faint")
        self.iphone_note.setContentsMargins(theme.control_px(24), 0, 0, 0)
        self.student = factory.with_name_and_tip(Choice(self._show_student), tr("Preview"))
        self.paper = PaperPreview()
        self._lay_out()
        self.resize(min(parent.width() - 40, theme.control_px(1240)), parent.height() - 60)

        self._refresh_timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._refresh_timer.timeout.connect(self.refresh)
        for box in self.boxes.values():
            box.clicked.connect(lambda: self.refresh())
        for field in (self.title, self.copies, self.names.field):
            field.textChanged.connect(lambda *_: self._refresh_timer.start())
        self.names.field.setFocus()
        self.refresh()

    def _lay_out(self) -> None:
        save = factory.button(
            tr("Choose a folder and save…"),
            partial(dialogs.run_showing_errors, self, self._write),
            style="primary",
        )
        projects_box, web_pages_box, *other_boxes = self.boxes.values()
        options = factory.column(
            factory.row(factory.label(tr("Title"), "strong", wrap=False), self.title),
            self.names,
            self._copies_row,
            projects_box,
            web_pages_box,
            self.iphone_note,
            *other_boxes,
            self.notes,
            self.error_label,
            dialogs.button_row(self, save),
        )
        options.setStretch(1, 1)
        left = factory.container(options)
        left.setFixedWidth(theme.control_px(440))
        top = factory.row(factory.label(tr("Preview"), "strong", wrap=False), self.student, None)
        preview = factory.column(top, factory.scrolling(factory.column(self.paper), tr("Paper")))
        self.setLayout(factory.row(left, preview, margin=14, spacing=14))

    def refresh(self) -> None:
        """Enable the options that apply, and draw the preview or say why there is none."""
        self._refresh_timer.stop()
        has_names = bool(self.names.names_so_far())
        self._copies_row.setVisible(not has_names and self.boxes["paper"].isChecked())
        self.boxes["pages"].setEnabled(has_names)
        self.boxes["large"].setEnabled(self.boxes["paper"].isChecked())
        try:
            self._preview(self._options())
            self.error_label.setText("")
        except InputError as error:
            self.error_label.setText(str(error))
        self.error_label.setVisible(bool(self.error_label.text()))

    def _preview(self, options: HandoutOptions) -> None:
        """Show the paper of the chosen student."""
        students = class_lists.checked_names(options.students)
        original = self._original()
        self._previewed = min(self._previewed, len(students) - 1)
        self.student.present(dict(enumerate(map(options.label, students))), self._previewed)
        # A student's numbers depend on the names before theirs, but not on those after.
        work = class_lists.class_list(original, students[: self._previewed + 1], options.seed)[-1]
        self.paper.present(options.paper_of(options.form(original, work, options.large)))

    def _show_student(self, index: int) -> None:
        self._previewed = index
        self.refresh()

    def _options(self) -> HandoutOptions:
        """Return the options as the dialog's fields have them now."""
        ticked = {key: box.isChecked() and box.isEnabled() for key, box in self.boxes.items()}
        copies = (
            HandoutOptions().copies
            if self._copies_row.isHidden()
            else read_whole(self.copies.text())
        )
        return HandoutOptions(self.names.names(), copies, seed=self._seed, **ticked)

    def _original(self) -> Project:
        """Return the teacher's project, with the title that is typed in the dialog."""
        project = self._prepared
        title = self.title.text().strip()
        lesson = assignments.lesson_of(project)
        if title == assignments.title_of(project):
            return project
        return replace(
            project, lesson=replace(lesson, title=lesson_pages.with_localized(lesson.title, title))
        )

    def _write(self) -> None:
        """Write the assignment's folder, and go on working in the original that is saved there."""
        self.refresh()
        session = self._session
        options = self._options()
        lesson = self._original().lesson
        class_lists.checked_names(options.students)
        # Another class's marks stay in their own file.
        has_marks = session.project.marks.hand_ins or session.project.marks.awards
        if has_marks and session.save_tracker.is_unsaved and not self._documents.save():
            return
        if not dialogs.confirm_warning(self, self._privacy_warning):
            return
        parent_folder = dialogs.choose_folder(self, tr("Where to make the assignment's folder"))
        if not parent_folder:
            return
        session.playback.halt()
        original = replace(session.project_to_save(), lesson=lesson)
        work = partial(hand_out, typeset, original, options, parent_folder)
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


def _option_boxes() -> dict[str, QCheckBox]:
    """Return a check box for each yes-or-no field of HandoutOptions, set to its default."""
    labels = {
        "projects": tr("A project file, for neurosim"),
        "pages": tr("A web page for each student, for a phone or a Chromebook"),
        "paper": tr("Paper, with its key"),
        "large": tr("Each paper in large print too"),
        "formulas": tr("Give the formulas"),
        "texts": tr("Put the lesson's texts on paper and on the web pages"),
    }
    boxes = {
        key: factory.with_name_and_tip(QCheckBox(label), label) for key, label in labels.items()
    }
    for key, box in boxes.items():
        box.setChecked(getattr(HandoutOptions(), key))
    return boxes
