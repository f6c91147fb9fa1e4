"""Writing a lesson in the window, page by page."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QMenu, QPlainTextEdit, QScrollArea, QWidget

from neurosim.language import InputError, tr, tr_noop
from neurosim.project.schema.lesson import AnyTask, Lesson, NumberTask, Page
from neurosim.project.schema.markbook import Markbook
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.teaching.lessons import course, scene_editing
from neurosim.teaching.lessons.digests import asks_the_same
from neurosim.teaching.lessons.kept_answers import with_edited_lesson
from neurosim.teaching.lessons.lesson_pages import reworded, worded
from neurosim.teaching.lessons.measures import MEASURES
from neurosim.ui.lessons import picture
from neurosim.ui.lessons.handing_out import handing_out
from neurosim.ui.lessons.task_editors import KINDS, TaskEditor, new_task
from neurosim.ui.settings.form import Fold
from neurosim.ui.state.cards import CARD_TITLES, PANES
from neurosim.ui.state.commands import scene_edits
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Choice

ABILITIES = {
    "train": tr_noop("Train"),
    "step": tr_noop("Step, rewind and reset"),
    "edit_weights": tr_noop("Change weights"),
    "edit_inputs": tr_noop("Set the inputs"),
    "edit_layers": tr_noop("Change layers"),
    "edit_data": tr_noop("Change the data"),
    "open_test": tr_noop("Open the test set"),
    "diagnoses": tr_noop("Diagnoses"),
}
SLIDERS = {
    "sliders": tr_noop("Sliders for the weights"),
    "all_sliders": tr_noop("Sliders for inputs and weights"),
}
_MOST_PAGES, _MOST_TASKS = 100, 30


def begin_writing(session: Session) -> None:
    """Edit the open lesson, or make a new one whose first scene is what is on screen."""
    if not session.project.lesson:
        lesson = Lesson((Page(scene=scene_edits.captured(session)),), session.project.title)
        session.edit(lambda project: replace(project, lesson=lesson, page=0))
    session.lesson_runner.set_editing(True)


class LessonEditor(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pages = factory.described(Choice(self._go_to), tr("Page"))
        menu = factory.menu_tool(tr("Pages"), self._fill_pages, tr("Add, move or remove pages"), "")
        preview = factory.button(
            tr("Preview"),
            partial(self._attempt, self._preview),
            tr("See this page as a student will"),
            "primary",
        )
        self._slot = factory.Slot()
        top = factory.row(self.pages, menu, margin=9)
        top.setStretch(0, 1)
        layout = factory.column(top, self._slot, factory.row(None, preview, margin=9), spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        # The lesson and the page that the fields show. Typing in them keeps this up to date.
        self._shown: object = None

    @property
    def lesson(self) -> Lesson:
        assert self.session.project.lesson
        return self.session.project.lesson

    @property
    def number(self) -> int:
        return self.session.project.page or 0

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.number]

    def refresh(self) -> None:
        if self.session.project.lesson and self._shown != (shown := (self.lesson, self.number)):
            self._shown = shown
            self._build()
        if self.session.project.lesson:
            self.pages.present(
                {n: f"{n + 1}. {worded(page.title)}" for n, page in enumerate(self.lesson.pages)},
                self.number,
            )

    def _build(self) -> None:
        page, lesson = self.page, self.lesson
        settings = {key: setting.title for key, setting in CONTROLS.items()}
        panes = {
            pane.key: f"{tr(pane.title)} ({tr(CARD_TITLES[card]).lower()})"
            for card, each in PANES.items()
            for pane in each
            if not pane.key.startswith("lesson")
        }
        self._editors = [
            TaskEditor(task, self.session.snapshot.architecture, partial(self._set_task, n))
            for n, task in enumerate(page.tasks)
        ]
        parts: list[factory.Part] = [
            self._words(
                tr("Title of the page"),
                worded(page.title),
                0,
                lambda text: self._set_page(True, title=reworded(self.page.title, text)),
            ),
            self._words(
                tr("Text of the page. **This** is bold, and $w_1 x^2$ a formula."),
                worded(page.text),
                130,
                lambda text: self._set_page(True, text=reworded(self.page.text, text)),
            ),
            _wide_menu(tr("Insert a live number"), self._fill_measures),
            *self._picture_parts(),
            factory.button(
                tr("Capture the scene"),
                partial(self._attempt, self._capture),
                tr("The page will open on the data, network and moment that are on screen now"),
            ),
            factory.label(self._scene_note(), "faint"),
            *([self._same_numbers()] if page.scene and lesson.asks_run_numbers else []),
            factory.row(
                self._keys(
                    tr("Panels"),
                    "panes",
                    panes,
                    tr(
                        "The panels to show. With none ticked, all are; but homework that asks "
                        "for numbers shows only the network."
                    ),
                ),
                self._keys(
                    tr("On the page"),
                    "controls",
                    SLIDERS | settings,
                    tr("Controls to put on the page itself"),
                ),
            ),
            factory.row(
                self._keys(
                    tr("Hide"),
                    "hidden",
                    ABILITIES | settings,
                    tr("Controls that students do not see"),
                ),
                self._keys(
                    tr("Lock"),
                    "locked",
                    ABILITIES | settings,
                    tr("Controls that students see but cannot use"),
                ),
            ),
            *(editor.widget for editor in self._editors),
            _wide_menu(tr("Add a question"), self._fill_kinds),
            handing_out(page, partial(self._set_page, True)),
        ]
        whole = factory.column(
            self._words(
                tr("Title of the lesson"),
                worded(lesson.title),
                0,
                lambda text: self._set_lesson(True, title=reworded(self.lesson.title, text)),
            ),
            self._words(
                tr("Note for the teacher: aim, time, common mistakes"),
                worded(lesson.note),
                100,
                lambda text: self._set_lesson(True, note=reworded(self.lesson.note, text)),
            ),
        )
        fold = Fold(tr("The whole lesson"), factory.holding(whole))
        old, area = (
            self._slot.content,
            factory.scrolling(factory.column(*parts, fold, None, margin=9)),
        )
        top = old.verticalScrollBar().value() if isinstance(old, QScrollArea) else 0
        self._slot.fill(area)
        # It has its height only after the next layout.
        QTimer.singleShot(0, area, partial(area.verticalScrollBar().setValue, top))

    def _same_numbers(self) -> QWidget:
        text = tr("The same weights for all")
        tip = tr("In homework each student gets other weights. Tick this if your text states them.")
        box = factory.described(QCheckBox(text), text, tip)
        box.setChecked(self.page.same_numbers)
        box.clicked.connect(lambda is_on: self._set_page(True, same_numbers=is_on))
        return box

    def _picture_parts(self) -> list[QWidget]:
        if not self.page.picture:
            return [factory.button(tr("Add a picture…"), partial(self._attempt, self._add_picture))]
        return [
            picture.PictureBox(self.page.picture, worded(self.page.caption)),
            self._words(
                tr("Caption of the picture"),
                worded(self.page.caption),
                0,
                lambda text: self._set_page(True, caption=reworded(self.page.caption, text)),
            ),
            factory.button(tr("Remove the picture"), partial(self._set_page, False, picture=b"")),
        ]

    def _add_picture(self) -> None:
        if path := dialogs.file_to_open(self, tr("Picture"), {tr("Pictures"): picture.SUFFIXES}):
            self._set_page(False, picture=picture.read_picture(path))

    def _words(self, name: str, text: str, height: int, put: Callable[[str], object]) -> QWidget:
        field = factory.described(QPlainTextEdit(tabChangesFocus=True, placeholderText=name), name)
        field.setFixedHeight(theme.ui(height or 46))
        field.setPlainText(text)
        field.textChanged.connect(lambda: put(field.toPlainText()))
        return field

    def _keys(self, text: str, field: str, names: Mapping[str, str], tip: str) -> QWidget:
        def turn(key: str) -> None:
            keys = getattr(self.page, field)
            self._set_page(
                True, **{field: tuple(k for k in keys if k != key) if key in keys else (*keys, key)}
            )

        def fill(menu: QMenu) -> None:
            for key, name in names.items():
                factory.entry(menu, tr(name), partial(turn, key), key in getattr(self.page, field))

        return _wide_menu(text, fill, tip)

    def _fill_measures(self, menu: QMenu) -> None:
        text = self._slot.content.findChildren(QPlainTextEdit)[1]
        for key, measure in MEASURES.items():
            factory.entry(menu, tr(measure.title), partial(text.insertPlainText, f"{{{key}}}"))

    def _fill_kinds(self, menu: QMenu) -> None:
        for kind, text in KINDS.items():
            factory.entry(menu, tr(text), partial(self._attempt, self._add_task, kind)).setEnabled(
                len(self.page.tasks) < _MOST_TASKS
            )

    def _fill_pages(self, menu: QMenu) -> None:
        number, count = self.number, len(self.lesson.pages)
        numbers = list(range(count))
        others = numbers[:number] + numbers[number + 1 :]

        def offer(text: str, possible: bool, order: Sequence[int | None], at: int) -> None:
            arrange = partial(self._attempt, self._arrange, order, at)
            factory.entry(menu, text, arrange).setEnabled(possible)

        def moved(to: int) -> list[int]:
            return [*others[:to], number, *others[to:]]

        with_new = [*numbers[: number + 1], None, *numbers[number + 1 :]]
        offer(tr("Add a page after this one"), count < _MOST_PAGES, with_new, number + 1)
        exercises, ready = menu.addMenu(tr("Add an exercise at the end")), course.exercises().lesson
        exercises.setEnabled(count < _MOST_PAGES)
        for page in ready.pages if ready else ():
            add = partial(self._attempt, self._arrange, [*numbers, None], count, page)
            factory.entry(exercises, worded(page.title), add)
        offer(tr("Move this page up"), number > 0, moved(number - 1), number - 1)
        offer(tr("Move this page down"), number < len(others), moved(number + 1), number + 1)
        offer(tr("Remove this page"), bool(others), others, max(number - 1, 0))
        go_on = partial(self._attempt, self._go_on_from_before)
        entry = factory.entry(menu, tr("Go on from the page before"), go_on)
        entry.setEnabled(number > 0 and self.page.scene is not None)

    def _scene_note(self) -> str:
        if self.session.project.marks != Markbook():
            return tr("This lesson has been handed out, so its scenes stay as they are.")
        if self.page.scene:
            note = tr("This page keeps the data, the network and the settings on screen.")
        else:
            note = tr("This page goes on from the page before, until you change what is on screen.")
        if scene_editing.is_moment_fixed(self.session.project):
            more = tr("Stepping and training only try its questions, unless you capture the scene.")
            return f"{note} {more}"
        return f"{note} {tr('If you train or step, it will open at that moment.')}"

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        self.session.attempt(partial(action, *arguments))

    def _preview(self) -> None:
        self.session.lesson_runner.set_editing(False)

    def _go_to(self, number: int) -> None:
        self._attempt(self.session.lesson_runner.turn_to, number)

    def _capture(self) -> None:
        self._set_page(False, scene=(scene := scene_edits.captured(self.session)))
        if self.page.scene == scene:
            self.session.say(tr("The page will open on what is on screen now."))

    def _add_task(self, kind: type) -> None:
        task = new_task(self.session, kind)
        if isinstance(task, NumberTask) and not scene_edits.follows_scene(
            self.session, self.number, task.example
        ):
            raise InputError(
                tr(
                    "This number is not from the page's scene. Reset, capture "
                    "the scene, and step to the number again."
                )
            )
        self._set_page(False, tasks=(*self.page.tasks, task))
        if self._editors and isinstance(area := self._slot.content, QScrollArea):
            QTimer.singleShot(30, area, partial(area.ensureWidgetVisible, self._editors[-1].widget))

    def _set_task(self, number: int, task: AnyTask | None) -> None:
        tasks = list(self.page.tasks)
        tasks[number : number + 1] = [task] if task else []
        self._set_page(task is not None, tasks=tuple(tasks))

    def _arrange(self, order: Sequence[int | None], at: int, new: Page | None = None) -> None:
        """Put the pages of these numbers in this order, with a new one for None, and open one."""
        self.session.lesson_runner.keep_scene()
        old, here = self.lesson, self.page
        new = new or Page(panes=here.panes, hidden=here.hidden, locked=here.locked)
        pages = [new if number is None else old.pages[number] for number in order]
        lesson = replace(old, pages=tuple(scene_editing.with_same_scenes(old, order, pages)))
        if self._may_become(lesson):
            # Answers follow their pages, which are recognised before they get their scenes.
            project = with_edited_lesson(self.session.project, replace(old, pages=tuple(pages)))
            scene_edits.open_page(self.session, replace(project, lesson=lesson, page=at))

    def _go_on_from_before(self) -> None:
        pages = list(self.lesson.pages)
        pages[self.number] = replace(self.page, scene=None, same_numbers=False)
        if self._may_become(lesson := replace(self.lesson, pages=tuple(pages))):
            scene_edits.open_page(self.session, replace(self.session.project, lesson=lesson))

    def _may_become(self, lesson: Lesson) -> bool:
        if self.session.project.marks == Markbook() or asks_the_same(self.lesson, lesson):
            return True
        # The field that was typed in goes back to what it held.
        self._shown = None
        QTimer.singleShot(0, self, self.refresh)
        self.session.say(scene_editing.handed_out_message(), True)
        return False

    def _set_page(self, typed: bool, **values: Any) -> None:
        pages = list(self.lesson.pages)
        pages[self.number] = replace(self.page, **values)
        self._set_lesson(typed, pages=tuple(pages))

    def _set_lesson(self, typed: bool, **values: Any) -> None:
        """What was `typed` is in the fields already, which are then left as they are."""
        if not self._may_become(lesson := replace(self.lesson, **values)):
            return
        if typed:
            self._shown = lesson, self.number
        self.session.edit(
            partial(with_edited_lesson, lesson=lesson), merge="lesson" if typed else None
        )


def _wide_menu(text: str, fill: Callable[[QMenu], object], tip: str = "") -> QWidget:
    button = factory.button(f"{text}…", lambda: None, tip)
    button.setAccessibleName(text)
    button.setMenu(factory.live_menu(button, fill))
    return button
