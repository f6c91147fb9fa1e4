"""The Lesson pane: a page of text, its tasks and its controls."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit

from neurosim.export.homework.givens import Givens
from neurosim.language import tr
from neurosim.project.schema.lesson import Page
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.teaching.lessons.lesson_pages import pages_sharing_scene, scene_page, worded
from neurosim.teaching.lessons.measures import fill_in_measures
from neurosim.teaching.lessons.questions import page_questions
from neurosim.teaching.notation.markup import as_html
from neurosim.teaching.step_table import StepTable
from neurosim.ui.lessons.picture import PictureBox
from neurosim.ui.lessons.sliders import Sliders
from neurosim.ui.lessons.task_boxes import BOXES, TaskBox
from neurosim.ui.settings.form import Fold, SettingsForm
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, focus, theme


class LessonView(View):
    rest_seconds = 0.1
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.previous = factory.button("‹ " + tr("Previous"), partial(self._turn, -1))
        self.next = factory.button(tr("Next") + " ›", partial(self._turn, 1), style="primary")
        self.again = factory.tool(
            tr("Start over"),
            partial(session.attempt, lambda: session.lesson_runner.start_over()),
            tr("Put this page's scene back as it was"),
        )
        self.edit = factory.tool(
            tr("Edit"),
            lambda: session.lesson_runner.set_editing(True),
            tr("Go back to writing the lesson"),
        )
        self.corner = factory.holding(factory.row(None, self.edit, self.again, spacing=0))
        self._slot = factory.Slot()
        layout = factory.column(
            self._slot, factory.row(self.previous, None, self.next, margin=9), spacing=0
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.text = factory.label()
        self.boxes: list[TaskBox] = []
        self._parts: list[SettingsForm | Sliders | TaskBox] = []
        self._built: object = None
        self._scale = theme.ui_scale
        self.rescale()

    def rescale(self) -> None:
        """On the wall, words are set smaller than numbers, so that a page fits."""
        scale = theme.scale * (0.8 if theme.presenting else 1)
        if scale != self._scale:
            self._scale, self._built = scale, None
            size = f"* {{ font-size: {round(13 * scale)}px }}"
            self._slot.setStyleSheet(size + theme.style_sheet(scale))
        super().rescale()

    def refresh(self) -> None:
        session, lesson_runner, project = (
            self.session,
            self.session.lesson_runner,
            self.session.project,
        )
        if not (project.lesson and (page := lesson_runner.page)):
            return
        if self._built != (
            built := (
                page,
                project.page,
                lesson_runner,
                lesson_runner.questions,
                lesson_runner.needs_name,
            )
        ):
            self._built = built
            self._build(page)
        self.text.setText(as_html(fill_in_measures(worded(page.text), session.snapshot, project)))
        for part in self._parts:
            part.refresh()
        is_last = project.page == len(project.lesson.pages) - 1
        self.edit.setVisible(lesson_runner.previewing)
        self.previous.setVisible(bool(project.page))
        last = tr("Save") if lesson_runner.is_homework else tr("Finish")
        factory.relabel(self.next, last if is_last else tr("Next") + " ›")
        self.next.setEnabled(not lesson_runner.needs_name)

    def _build(self, page: Page) -> None:
        session, lesson_runner, project = (
            self.session,
            self.session.lesson_runner,
            self.session.project,
        )
        assert project.lesson
        place = tr("page {n} of {all}", n=(project.page or 0) + 1, all=len(project.lesson.pages))
        names = filter(None, (worded(project.lesson.title), place, project.work.student))
        self.text = factory.label()
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.boxes = (
            []
            if lesson_runner.needs_name
            else [BOXES[type(q.task)](session, q) for q in lesson_runner.questions]
        )
        sliders = [
            Sliders(session, key == "all_sliders")
            for key in page.controls
            if key.endswith("sliders")
        ]
        self._parts = [
            *sliders,
            SettingsForm(session, (key for key in page.controls if key in CONTROLS)),
            *self.boxes,
        ]
        parts: list[factory.Part] = [
            factory.label(" · ".join(names), "faint"),
            factory.label(worded(page.title), "heading"),
        ]
        if lesson_runner.needs_name:
            # It is for good, so only Enter takes it.
            name = factory.described(QLineEdit(), tr("Your name"))
            name.returnPressed.connect(
                lambda: session.attempt(partial(lesson_runner.set_student, name.text()))
            )
            parts += [
                factory.label(
                    tr(
                        "Type your full name and press Enter. Your numbers depend on "
                        "it, and it cannot be changed afterwards."
                    )
                ),
                name,
            ]
            self._parts = []
        else:
            parts.append(self.text)
            if page.picture:
                caption = worded(page.caption)
                parts.append(PictureBox(page.picture, caption))
                parts += [factory.label(caption, "faint")] if caption else []
            parts += self._parts
            parts += self._formulas()
        parts += [factory.label(lesson_runner.error, "bad")] if lesson_runner.error else []
        if note := worded(project.lesson.note):
            words = factory.label(as_html(note), "faint")
            words.setTextFormat(Qt.TextFormat.RichText)
            parts += [None, Fold(tr("For the teacher"), words)] if not project.page else []
        column = factory.column(
            *parts, *([None] if None not in parts else []), margin=11, spacing=8
        )
        self._slot.fill(area := factory.scrolling(column, worded(page.title) or tr("Lesson")))
        for box in self.boxes:
            # It has its new height only after the next layout.
            reveal = partial(area.ensureWidgetVisible, box, 0, 0)
            box.judged.connect(partial(QTimer.singleShot, 50, box, reveal))
        if lesson_runner.needs_name:
            name.setFocus()

    def _formulas(self) -> list[factory.Part]:
        """Return the formulas that the assignment's paper gives for this page's numbers."""
        lesson_runner, project = self.session.lesson_runner, self.session.project
        lesson, own = (
            project.lesson,
            [q for q in lesson_runner.questions if q.task.asks_run_numbers],
        )
        if not (lesson and lesson.homework and lesson.formulas and own):
            return []

        def scene() -> tuple[StepTable, int]:
            return own[0].table, own[0].scene_step

        pages = pages_sharing_scene(lesson, scene_page(lesson, own[0].page) or 0)
        asking = [
            q
            for page in pages
            for q in page_questions(lesson, page, scene)
            if q.task.asks_run_numbers
        ]
        lines = factory.label("\n".join(Givens(asking).formulas()))
        return [factory.label(tr("Formulas"), "strong"), factory.described(lines, tr("Formulas"))]

    def _turn(self, pages: int) -> None:
        project = self.session.project
        assert project.lesson
        page = (project.page or 0) + pages
        if page < len(project.lesson.pages):
            self.session.attempt(partial(self.session.lesson_runner.turn_to, page))
            if self.next.hasFocus() or self.previous.hasFocus():
                focus.enter(*self._parts)
        else:
            self.session.lesson_finished.emit()
