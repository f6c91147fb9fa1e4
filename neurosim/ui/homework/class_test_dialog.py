"""The dialog that makes a class test from ready-made exercises and a teacher's own questions."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page, WrittenTask
from neurosim.teaching.lessons import course
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.ui.widgets import dialogs, factory, theme

# The teacher's own questions go on pages after the exercises, up to this limit.
_QUESTIONS_PER_PAGE = 30
_MAX_QUESTIONS = 10 * _QUESTIONS_PER_PAGE


class ClassTestDialog(QDialog):
    """Asks for a title, for which exercises to use, and for questions to answer in words."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("New class test"))
        # A project whose lesson has one ready-made exercise on each page.
        self._exercises = course.exercises()
        self._test: Project | None = None
        lesson = self._exercise_lesson
        self.title = factory.with_name_and_tip(QLineEdit(localized(lesson.title)), tr("Title"))
        titles = [localized(page.title) for page in lesson.pages]
        self.boxes = [factory.with_name_and_tip(QCheckBox(title), title) for title in titles]
        self.boxes[0].setChecked(True)
        self.questions = factory.with_name_and_tip(
            QPlainTextEdit(tabChangesFocus=True), tr("Your own questions")
        )
        self.questions.setPlaceholderText(tr("Questions to answer in words, one on each line"))
        create = factory.button(
            tr("Create"), lambda: dialogs.run_showing_errors(self, self._create), style="primary"
        )
        explanation = tr(
            "Each student will get other numbers. You can then change the points and add "
            "questions of any kind."
        )
        self.setLayout(
            factory.column(
                factory.row(factory.label(tr("Title"), "strong", wrap=False), self.title),
                factory.label(tr("Exercises"), "strong"),
                *self.boxes,
                factory.label(tr("Your own questions"), "strong"),
                self.questions,
                factory.label(explanation, "faint"),
                dialogs.button_row(self, create),
                margin=14,
            )
        )
        self.resize(theme.control_px(480), theme.control_px(480))

    def run(self) -> Project | None:
        """Show the dialog, and return a project whose lesson is the test, or None for Cancel."""
        self.exec()
        self.deleteLater()
        return self._test

    @property
    def _exercise_lesson(self) -> Lesson:
        assert self._exercises.lesson
        return self._exercises.lesson

    def _create(self) -> None:
        pages = [
            page
            for page, box in zip(self._exercise_lesson.pages, self.boxes, strict=True)
            if box.isChecked()
        ]
        if not pages:
            raise InputError(tr("Choose at least one exercise."))
        lines = [line.strip() for line in self.questions.toPlainText().splitlines()]
        questions = [line for line in lines if line][:_MAX_QUESTIONS]
        for first in range(0, len(questions), _QUESTIONS_PER_PAGE):
            on_page = questions[first : first + _QUESTIONS_PER_PAGE]
            tasks = tuple(WrittenTask(ask=question, points=2) for question in on_page)
            pages.append(Page(tr("Questions"), tasks=tasks))
        self._test = replace(
            self._exercises, lesson=Lesson(tuple(pages), self.title.text().strip())
        )
        self.accept()
