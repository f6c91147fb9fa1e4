"""The pane in which a student takes a lesson: one page's text, controls and tasks."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QLineEdit

from neurosim.export.homework.givens import Givens
from neurosim.language import tr
from neurosim.project.schema.lesson import Page
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.teaching.lessons.lesson_pages import localized, pages_sharing_scene, scene_page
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
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard import focus


class LessonView(View):
    """Shows the open page of the lesson, with buttons to the previous and the next."""

    rest_seconds = 0.1
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.previous = factory.button("‹ " + tr("Previous"), partial(self._turn, -1))
        self.next = factory.button(tr("Next") + " ›", partial(self._turn, 1), style="primary")
        self.again = factory.tool_button(
            tr("Start over"),
            partial(session.attempt, lambda: session.lesson_runner.start_over()),
            tr("Put this page's scene back as it was"),
        )
        self.edit = factory.tool_button(
            tr("Edit"),
            lambda: session.lesson_runner.set_editing(True),
            tr("Go back to writing the lesson"),
        )
        self.corner = factory.container(factory.row(None, self.edit, self.again, spacing=0))
        self._slot = factory.Slot()
        layout = factory.column(
            self._slot, factory.row(self.previous, None, self.next, margin=9), spacing=0
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.text = factory.label()
        self.boxes: list[TaskBox] = []
        # The controls and the tasks, which are refreshed with the view.
        self._live_parts: list[SettingsForm | Sliders | TaskBox] = []
        # What the page's widgets were made from. They are made again when any of it changes.
        self._built_from: object = None
        self._scale = theme.ui_scale
        self.rescale()

    def rescale(self) -> None:
        """Scale the page as content, but less in a presentation, so that it fits."""
        scale = theme.scale * (0.8 if theme.presenting else 1)
        if scale != self._scale:
            self._scale = scale
            self._built_from = None
            size = f"* {{ font-size: {round(13 * scale)}px }}"
            self._slot.setStyleSheet(size + theme.style_sheet(scale))
        super().rescale()

    def refresh(self) -> None:
        session = self.session
        lesson_runner = session.lesson_runner
        project = session.project
        page = lesson_runner.page
        if not (project.lesson and page):
            return
        built_from = (
            page,
            project.page,
            lesson_runner,
            lesson_runner.questions,
            lesson_runner.needs_name,
        )
        if self._built_from != built_from:
            self._built_from = built_from
            self._build(page)
        self.text.setText(
            as_html(fill_in_measures(localized(page.text), session.snapshot, project))
        )
        for part in self._live_parts:
            part.refresh()
        is_last = project.page == len(project.lesson.pages) - 1
        self.edit.setVisible(lesson_runner.previewing)
        self.previous.setVisible(bool(project.page))
        last_label = tr("Save") if lesson_runner.is_homework else tr("Finish")
        factory.relabel(self.next, last_label if is_last else tr("Next") + " ›")
        self.next.setEnabled(not lesson_runner.needs_name)

    def _build(self, page: Page) -> None:
        """Make the widgets of a page. Homework first asks for the student's name instead."""
        lesson_runner = self.session.lesson_runner
        project = self.session.project
        assert project.lesson
        place = tr("page {n} of {all}", n=(project.page or 0) + 1, all=len(project.lesson.pages))
        header = filter(None, (localized(project.lesson.title), place, project.work.student))
        parts: list[factory.Part] = [
            factory.label(" · ".join(header), "faint"),
            factory.label(localized(page.title), "heading"),
        ]
        self.text = factory.html_label()
        self.boxes = []
        self._live_parts = []
        name_field = self._name_field() if lesson_runner.needs_name else None
        if name_field:
            request = tr(
                "Type your full name and press Enter. Your numbers depend on "
                "it, and it cannot be changed afterwards."
            )
            parts += [factory.label(request), name_field]
        else:
            self._make_controls_and_tasks(page)
            parts += [self.text, *_picture_parts(page), *self._live_parts, *self._formulas()]
        if lesson_runner.error:
            parts.append(factory.label(lesson_runner.error, "bad"))
        parts.append(None)
        note = localized(project.lesson.note)
        if note and not project.page:
            parts.append(Fold(tr("For the teacher"), factory.html_label(as_html(note), "faint")))

        column = factory.column(*parts, margin=11, spacing=8)
        area = factory.scrolling(column, localized(page.title) or tr("Lesson"))
        self._slot.fill(area)
        for box in self.boxes:
            # A box that has grown by a verdict has its new height only after the next layout.
            scroll_to_box = partial(area.ensureWidgetVisible, box, 0, 0)
            box.judged.connect(partial(QTimer.singleShot, 50, box, scroll_to_box))
        if name_field:
            name_field.setFocus()

    def _make_controls_and_tasks(self, page: Page) -> None:
        session = self.session
        self.boxes = [
            BOXES[type(question.task)](session, question)
            for question in session.lesson_runner.questions
        ]
        sliders = [
            Sliders(session, with_inputs=key == "all_sliders")
            for key in page.controls
            if key.endswith("sliders")
        ]
        settings = SettingsForm(session, (key for key in page.controls if key in CONTROLS))
        self._live_parts = [*sliders, settings, *self.boxes]

    def _name_field(self) -> QLineEdit:
        """Return the field for the student's name. Only Enter accepts it, since it is final."""
        session = self.session
        lesson_runner = session.lesson_runner
        field = factory.with_name_and_tip(QLineEdit(), tr("Your name"))
        field.returnPressed.connect(
            lambda: session.attempt(partial(lesson_runner.set_student, field.text()))
        )
        return field

    def _formulas(self) -> list[factory.Part]:
        """Return the formulas that the assignment's paper gives for this page's numbers."""
        lesson = self.session.project.lesson
        numeric = [
            question
            for question in self.session.lesson_runner.questions
            if question.task.asks_run_numbers
        ]
        if not (lesson and lesson.homework and lesson.formulas and numeric):
            return []
        first = numeric[0]

        def scene() -> tuple[StepTable, int]:
            return first.table, first.scene_step

        # The paper gives one set of formulas for all the pages that share a scene.
        pages = pages_sharing_scene(lesson, scene_page(lesson, first.page) or 0)
        on_scene = [
            question
            for page in pages
            for question in page_questions(lesson, page, scene)
            if question.task.asks_run_numbers
        ]
        lines = factory.label("\n".join(Givens(on_scene).formulas()))
        return [
            factory.label(tr("Formulas"), "strong"),
            factory.with_name_and_tip(lines, tr("Formulas")),
        ]

    def _turn(self, pages: int) -> None:
        """Go this many pages forward or back. Going past the last page finishes the lesson."""
        project = self.session.project
        assert project.lesson
        page = (project.page or 0) + pages
        if page < len(project.lesson.pages):
            self.session.attempt(partial(self.session.lesson_runner.turn_to, page))
            if self.next.hasFocus() or self.previous.hasFocus():
                focus.enter(*self._live_parts)
        else:
            self.session.lesson_finished.emit()


def _picture_parts(page: Page) -> list[factory.Part]:
    """Return the page's picture and its caption, as far as it has them."""
    if not page.picture:
        return []
    caption = localized(page.caption)
    parts: list[factory.Part] = [PictureBox(page.picture, caption)]
    if caption:
        parts.append(factory.label(caption, "faint"))
    return parts
