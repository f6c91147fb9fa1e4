"""The Lesson pane: a page of text, its tasks and its controls."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit

from neurosim.export.givens import Givens
from neurosim.language import tr
from neurosim.project.lesson import Page
from neurosim.teaching.lessons import pages_of, scene_page, worded
from neurosim.teaching.markup import as_html
from neurosim.teaching.measures import filled
from neurosim.teaching.tasks import questions, shown
from neurosim.ui.kit import focus, theme, widgets
from neurosim.ui.lessons.picture import PictureBox
from neurosim.ui.lessons.sliders import Sliders
from neurosim.ui.lessons.task_boxes import BOXES, TaskBox
from neurosim.ui.settings.controls import CONTROLS
from neurosim.ui.settings.form import Fold, Form
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View


class LessonView(View):
    rest_seconds = 0.1
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.previous = widgets.button("‹ " + tr("Previous"), partial(self._turn, -1))
        self.next = widgets.button(tr("Next") + " ›", partial(self._turn, 1), style="primary")
        self.again = widgets.tool(
            tr("Start over"),
            partial(session.attempt, lambda: session.tutor.start_over()),
            tr("Put this page's scene back as it was"),
        )
        self.edit = widgets.tool(
            tr("Edit"), lambda: session.tutor.set_editing(True), tr("Go back to writing the lesson")
        )
        self.corner = widgets.holding(widgets.row(None, self.edit, self.again, spacing=0))
        self._slot = widgets.Slot()
        layout = widgets.column(
            self._slot, widgets.row(self.previous, None, self.next, margin=9), spacing=0
        )
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.text = widgets.label()
        self.boxes: list[TaskBox] = []
        self._parts: list[Form | Sliders | TaskBox] = []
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
        session, tutor, project = self.session, self.session.tutor, self.session.project
        if not (project.lesson and (page := tutor.page)):
            return
        if self._built != (built := (page, project.page, tutor, tutor.questions, tutor.needs_name)):
            self._built = built
            self._build(page)
        self.text.setText(
            as_html(filled(worded(page.text), session.moment, project, bool(tutor.waiting)))
        )
        for part in self._parts:
            part.refresh()
        is_last = project.page == len(project.lesson.pages) - 1
        self.edit.setVisible(tutor.previewing)
        self.previous.setVisible(bool(project.page))
        last = tr("Save") if tutor.is_homework else tr("Finish")
        widgets.relabel(self.next, last if is_last else tr("Next") + " ›")
        self.next.setEnabled(not tutor.needs_name)

    def _build(self, page: Page) -> None:
        session, tutor, project = self.session, self.session.tutor, self.session.project
        assert project.lesson
        place = tr("page {n} of {all}", n=(project.page or 0) + 1, all=len(project.lesson.pages))
        names = filter(None, (worded(project.lesson.title), place, project.work.student))
        self.text = widgets.label()
        self.text.setTextFormat(Qt.TextFormat.RichText)
        self.boxes = (
            [] if tutor.needs_name else [BOXES[type(q.task)](session, q) for q in tutor.questions]
        )
        sliders = [
            Sliders(session, key == "all_sliders")
            for key in page.controls
            if key.endswith("sliders")
        ]
        self._parts = [
            *sliders,
            Form(session, (key for key in page.controls if key in CONTROLS)),
            *self.boxes,
        ]
        parts: list[widgets.Part] = [
            widgets.label(" · ".join(names), "faint"),
            widgets.label(worded(page.title), "heading"),
        ]
        if tutor.needs_name:
            # It is for good, so only Enter takes it.
            name = widgets.described(QLineEdit(), tr("Your name"))
            name.returnPressed.connect(
                lambda: session.attempt(partial(tutor.set_student, name.text()))
            )
            parts += [
                widgets.label(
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
                parts += [widgets.label(caption, "faint")] if caption else []
            parts += self._parts
            parts += self._formulas()
        parts += [widgets.label(tutor.trouble, "bad")] if tutor.trouble else []
        if note := worded(project.lesson.note):
            words = widgets.label(as_html(note), "faint")
            words.setTextFormat(Qt.TextFormat.RichText)
            parts += [None, Fold(tr("For the teacher"), words)] if not project.page else []
        column = widgets.column(
            *parts, *([None] if None not in parts else []), margin=11, spacing=8
        )
        self._slot.fill(area := widgets.scrolling(column, worded(page.title) or tr("Lesson")))
        for box in self.boxes:
            # It has its new height only after the next layout.
            reveal = partial(area.ensureWidgetVisible, box, 0, 0)
            box.judged.connect(partial(QTimer.singleShot, 50, box, reveal))
        if tutor.needs_name:
            name.setFocus()

    def _formulas(self) -> list[widgets.Part]:
        """Return the formulas that the assignment's paper gives for this page's numbers."""
        tutor, project = self.session.tutor, self.session.project
        lesson, own = project.lesson, [q for q in tutor.questions if q.task.is_sums]
        if not (lesson and lesson.homework and lesson.formulas and own):
            return []
        scene = shown(own[0].table.run, own[0].first)
        pages = pages_of(lesson, scene_page(lesson, own[0].page) or 0)
        asking = [q for page in pages for q in questions(lesson, page, scene) if q.task.is_sums]
        lines = widgets.label("\n".join(Givens(asking).formulas()))
        return [widgets.label(tr("Formulas"), "strong"), widgets.described(lines, tr("Formulas"))]

    def _turn(self, pages: int) -> None:
        project = self.session.project
        assert project.lesson
        page = (project.page or 0) + pages
        if page < len(project.lesson.pages):
            self.session.attempt(partial(self.session.tutor.turn_to, page))
            if self.next.hasFocus() or self.previous.hasFocus():
                focus.enter(*self._parts)
        else:
            self.session.lesson_finished.emit()
