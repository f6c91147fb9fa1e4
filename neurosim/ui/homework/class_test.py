"""The dialog that starts a class test from ready exercises."""

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QWidget

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page, WrittenTask
from neurosim.teaching.lessons import course
from neurosim.teaching.lessons.lesson_pages import worded
from neurosim.ui.widgets import dialogs, factory, theme

_MOST_QUESTIONS = 30


class ClassTestDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("New class test"))
        self._ready = course.exercises()
        self.made: Project | None = None
        lesson = self._lesson
        self.title = factory.described(QLineEdit(worded(lesson.title)), tr("Title"))
        titles = [worded(page.title) for page in lesson.pages]
        self.boxes = [factory.described(QCheckBox(title), title) for title in titles]
        self.boxes[0].setChecked(True)
        self.questions = factory.described(
            QPlainTextEdit(tabChangesFocus=True), tr("Your own questions")
        )
        self.questions.setPlaceholderText(tr("Questions to answer in words, one on each line"))
        go = factory.button(
            tr("Create"), lambda: dialogs.guarded(self, self._make), style="primary"
        )
        after = tr(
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
                factory.label(after, "faint"),
                dialogs.buttons(self, go),
                margin=14,
            )
        )
        self.resize(theme.ui(480), theme.ui(480))

    def run(self) -> Project | None:
        self.exec()
        self.deleteLater()
        return self.made

    @property
    def _lesson(self) -> Lesson:
        assert self._ready.lesson
        return self._ready.lesson

    def _make(self) -> None:
        pages = [
            page
            for page, box in zip(self._lesson.pages, self.boxes, strict=True)
            if box.isChecked()
        ]
        if not pages:
            raise InputError(tr("Choose at least one exercise."))
        asks = [line.strip() for line in self.questions.toPlainText().splitlines() if line.strip()]
        for first in range(0, min(len(asks), 10 * _MOST_QUESTIONS), _MOST_QUESTIONS):
            tasks = tuple(WrittenTask(ask, 2) for ask in asks[first:][:_MOST_QUESTIONS])
            pages.append(Page(tr("Questions"), tasks=tasks))
        self.made = replace(self._ready, lesson=Lesson(tuple(pages), self.title.text().strip()))
        self.accept()
