"""The pane in which a teacher writes a lesson, one page at a time.

A page's "scene" is the data, the network and the point of training on which it opens. A page with
no scene goes on from the page before. Every change here is an edit of the project, and so can be
undone.
"""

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
from neurosim.teaching.lessons.lesson_pages import localized, with_localized
from neurosim.teaching.lessons.measures import MEASURES
from neurosim.ui.lessons import picture
from neurosim.ui.lessons.handout_fields import handout_fields
from neurosim.ui.lessons.task_editors import KINDS, TaskEditor, new_task
from neurosim.ui.settings.form import Fold
from neurosim.ui.state.cards import CARD_TITLES, PANES
from neurosim.ui.state.commands import scene_edits
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Choice

# What a page can hide or lock besides single settings, by the key that it stores.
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
# What a page can show on itself besides single settings.
SLIDERS = {
    "sliders": tr_noop("Sliders for the weights"),
    "all_sliders": tr_noop("Sliders for inputs and weights"),
}
_MAX_PAGES = 100
_MAX_TASKS = 30
# The height of a field for a short text.
_LINE_HEIGHT = 46


def begin_writing(session: Session) -> None:
    """Edit the open lesson, or make a new one whose first scene is what is on screen."""
    if not session.project.lesson:
        lesson = Lesson((Page(scene=scene_edits.captured(session)),), session.project.title)
        session.edit(lambda project: replace(project, lesson=lesson, page=0))
    session.lesson_runner.set_editing(True)


class LessonEditor(View):
    """A form for the open page's text, picture, scene, controls and tasks, with a menu of pages."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pages = factory.with_name_and_tip(Choice(self._go_to), tr("Page"))
        menu = factory.menu_tool(
            tr("Pages"), self._fill_pages_menu, tr("Add, move or remove pages"), ""
        )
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
        # The lesson and the page's index that the form shows. It is built again if they differ
        # from the project's.
        self._shown: tuple[Lesson, int] | None = None
        self._task_editors: list[TaskEditor] = []

    @property
    def lesson(self) -> Lesson:
        assert self.session.project.lesson
        return self.session.project.lesson

    @property
    def page_index(self) -> int:
        return self.session.project.page or 0

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.page_index]

    def refresh(self) -> None:
        if not self.session.project.lesson:
            return
        if self._shown != (self.lesson, self.page_index):
            self._shown = (self.lesson, self.page_index)
            self._build()
        titles = {
            index: f"{index + 1}. {localized(page.title)}"
            for index, page in enumerate(self.lesson.pages)
        }
        self.pages.present(titles, self.page_index)

    def _build(self) -> None:
        """Make the form for the open page, and keep the scroll position."""
        self._task_editors = [
            TaskEditor(task, self.session.snapshot.architecture, partial(self._set_task, index))
            for index, task in enumerate(self.page.tasks)
        ]
        form = factory.column(
            *self._text_parts(),
            *self._picture_parts(),
            *self._scene_parts(),
            *self._checklist_rows(),
            *(editor.widget for editor in self._task_editors),
            _wide_menu(tr("Add a question"), self._fill_task_kinds),
            handout_fields(self.page, partial(self._set_page, keep_form=True)),
            self._whole_lesson_section(),
            None,
            margin=9,
        )
        old = self._slot.content
        top = old.verticalScrollBar().value() if isinstance(old, QScrollArea) else 0
        area = factory.scrolling(form)
        self._slot.fill(area)
        # It has its height only after the next layout.
        QTimer.singleShot(0, area, partial(area.verticalScrollBar().setValue, top))

    def _text_parts(self) -> list[QWidget]:
        title = self._page_text_field("title", tr("Title of the page"))
        text = self._page_text_field(
            "text", tr("Text of the page. **This** is bold, and $w_1 x^2$ a formula."), height=130
        )
        return [title, text, _wide_menu(tr("Insert a live number"), partial(_fill_measures, text))]

    def _scene_parts(self) -> list[QWidget]:
        capture = factory.button(
            tr("Capture the scene"),
            partial(self._attempt, self._capture_scene),
            tr("The page will open on the data, network and moment that are on screen now"),
        )
        parts: list[QWidget] = [capture, factory.label(self._scene_note(), "faint")]
        if self.page.scene and self.lesson.asks_run_numbers:
            parts.append(self._same_numbers_box())
        return parts

    def _checklist_rows(self) -> list[factory.Part]:
        """Return the menus that choose the page's panes, and the controls to show, hide or lock."""
        settings = {key: setting.title for key, setting in CONTROLS.items()}
        pane_titles = {
            pane.key: f"{tr(pane.title)} ({tr(CARD_TITLES[card]).lower()})"
            for card, panes in PANES.items()
            for pane in panes
            if not pane.key.startswith("lesson")
        }
        panes_tip = tr(
            "The panels to show. With none ticked, all are; but homework that asks "
            "for numbers shows only the network."
        )
        return [
            factory.row(
                self._checklist(tr("Panels"), "panes", pane_titles, panes_tip),
                self._checklist(
                    tr("On the page"),
                    "controls",
                    SLIDERS | settings,
                    tr("Controls to put on the page itself"),
                ),
            ),
            factory.row(
                self._checklist(
                    tr("Hide"),
                    "hidden",
                    ABILITIES | settings,
                    tr("Controls that students do not see"),
                ),
                self._checklist(
                    tr("Lock"),
                    "locked",
                    ABILITIES | settings,
                    tr("Controls that students see but cannot use"),
                ),
            ),
        ]

    def _whole_lesson_section(self) -> Fold:
        title = _text_field(
            tr("Title of the lesson"),
            localized(self.lesson.title),
            lambda text: self._set_lesson(
                keep_form=True, title=with_localized(self.lesson.title, text)
            ),
        )
        note = _text_field(
            tr("Note for the teacher: aim, time, common mistakes"),
            localized(self.lesson.note),
            lambda text: self._set_lesson(
                keep_form=True, note=with_localized(self.lesson.note, text)
            ),
            height=100,
        )
        return Fold(tr("The whole lesson"), factory.container(factory.column(title, note)))

    def _same_numbers_box(self) -> QWidget:
        text = tr("The same weights for all")
        tip = tr("In homework each student gets other weights. Tick this if your text states them.")
        box = factory.with_name_and_tip(QCheckBox(text), text, tip)
        box.setChecked(self.page.same_numbers)
        box.clicked.connect(lambda is_on: self._set_page(keep_form=True, same_numbers=is_on))
        return box

    def _picture_parts(self) -> list[QWidget]:
        if not self.page.picture:
            return [factory.button(tr("Add a picture…"), partial(self._attempt, self._add_picture))]
        return [
            picture.PictureBox(self.page.picture, localized(self.page.caption)),
            self._page_text_field("caption", tr("Caption of the picture")),
            factory.button(tr("Remove the picture"), partial(self._set_page, picture=b"")),
        ]

    def _add_picture(self) -> None:
        if path := dialogs.file_to_open(self, tr("Picture"), {tr("Pictures"): picture.SUFFIXES}):
            self._set_page(picture=picture.read_picture(path))

    def _page_text_field(self, key: str, name: str, height: int = _LINE_HEIGHT) -> QPlainTextEdit:
        """Return a field for the page's text called `key`, in the current language."""

        def store(text: str) -> None:
            self._set_page(keep_form=True, **{key: with_localized(getattr(self.page, key), text)})

        return _text_field(name, localized(getattr(self.page, key)), store, height)

    def _checklist(self, text: str, field: str, titles: Mapping[str, str], tip: str) -> QWidget:
        """Return a button whose menu ticks which keys are in the page's tuple called `field`."""

        def toggle(key: str) -> None:
            keys = getattr(self.page, field)
            others = tuple(other for other in keys if other != key)
            toggled = others if key in keys else (*keys, key)
            self._set_page(keep_form=True, **{field: toggled})

        def fill(menu: QMenu) -> None:
            ticked = getattr(self.page, field)
            for key, title in titles.items():
                factory.entry(menu, tr(title), partial(toggle, key), checked=key in ticked)

        return _wide_menu(text, fill, tip)

    def _fill_task_kinds(self, menu: QMenu) -> None:
        for kind, text in KINDS.items():
            entry = factory.entry(menu, tr(text), partial(self._attempt, self._add_task, kind))
            entry.setEnabled(len(self.page.tasks) < _MAX_TASKS)

    def _fill_pages_menu(self, menu: QMenu) -> None:
        """Add the entries that add, move or remove a page. Each is a new order for `_arrange`."""
        here = self.page_index
        count = len(self.lesson.pages)
        indices = list(range(count))
        others = indices[:here] + indices[here + 1 :]

        def add(text: str, order: Sequence[int | None], then_open: int, enabled: bool) -> None:
            arrange = partial(self._attempt, self._arrange, order, then_open)
            factory.entry(menu, text, arrange).setEnabled(enabled)

        def moved_to(index: int) -> list[int]:
            return [*others[:index], here, *others[index:]]

        with_new = [*indices[: here + 1], None, *indices[here + 1 :]]
        add(tr("Add a page after this one"), with_new, here + 1, enabled=count < _MAX_PAGES)
        exercises_menu = menu.addMenu(tr("Add an exercise at the end"))
        exercises_menu.setEnabled(count < _MAX_PAGES)
        if exercises := course.exercises().lesson:
            for page in exercises.pages:
                append = partial(self._attempt, self._arrange, [*indices, None], count, page)
                factory.entry(exercises_menu, localized(page.title), append)
        add(tr("Move this page up"), moved_to(here - 1), here - 1, enabled=here > 0)
        add(tr("Move this page down"), moved_to(here + 1), here + 1, enabled=here < count - 1)
        add(tr("Remove this page"), others, max(here - 1, 0), enabled=count > 1)
        remove_scene = partial(self._attempt, self._remove_scene)
        entry = factory.entry(menu, tr("Go on from the page before"), remove_scene)
        entry.setEnabled(here > 0 and self.page.scene is not None)

    def _scene_note(self) -> str:
        """Return the sentences that tell the teacher what the page will open on."""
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
        """Call an action, and show any InputError as a message."""
        self.session.attempt(partial(action, *arguments))

    def _preview(self) -> None:
        self.session.lesson_runner.set_editing(False)

    def _go_to(self, index: int) -> None:
        self._attempt(self.session.lesson_runner.turn_to, index)

    def _capture_scene(self) -> None:
        scene = scene_edits.captured(self.session)
        self._set_page(scene=scene)
        if self.page.scene == scene:
            self.session.say(tr("The page will open on what is on screen now."))

    def _add_task(self, kind: type) -> None:
        task = new_task(self.session, kind)
        if isinstance(task, NumberTask) and not scene_edits.follows_scene(
            self.session, self.page_index, task.example
        ):
            raise InputError(
                tr(
                    "This number is not from the page's scene. Reset, capture "
                    "the scene, and step to the number again."
                )
            )
        self._set_page(tasks=(*self.page.tasks, task))
        if self._task_editors and isinstance(area := self._slot.content, QScrollArea):
            QTimer.singleShot(
                30, area, partial(area.ensureWidgetVisible, self._task_editors[-1].widget)
            )

    def _set_task(self, index: int, task: AnyTask | None) -> None:
        """Replace one of the page's tasks, or remove it if `task` is None."""
        tasks = list(self.page.tasks)
        tasks[index : index + 1] = [task] if task else []
        self._set_page(keep_form=task is not None, tasks=tuple(tasks))

    def _arrange(
        self, order: Sequence[int | None], then_open: int, new: Page | None = None
    ) -> None:
        """Put the pages with these indices in this order, and open the one at `then_open`.

        None in the order stands for `new`, or for a blank page with this page's panes and limits.
        """
        self.session.lesson_runner.keep_scene()
        old = self.lesson
        here = self.page
        new = new or Page(panes=here.panes, hidden=here.hidden, locked=here.locked)
        pages = [new if index is None else old.pages[index] for index in order]
        lesson = replace(old, pages=tuple(scene_editing.with_same_scenes(old, order, pages)))
        if self._allows_change_to(lesson):
            # Answers follow their pages, which are recognised before they get their scenes.
            project = with_edited_lesson(self.session.project, replace(old, pages=tuple(pages)))
            scene_edits.open_page(self.session, replace(project, lesson=lesson, page=then_open))

    def _remove_scene(self) -> None:
        pages = list(self.lesson.pages)
        pages[self.page_index] = replace(self.page, scene=None, same_numbers=False)
        lesson = replace(self.lesson, pages=tuple(pages))
        if self._allows_change_to(lesson):
            scene_edits.open_page(self.session, replace(self.session.project, lesson=lesson))

    def _allows_change_to(self, lesson: Lesson) -> bool:
        """Return whether the lesson may be changed to this one. If not, tell the teacher why.

        Once a lesson has been handed out, it must go on asking the same questions.
        """
        if self.session.project.marks == Markbook() or asks_the_same(self.lesson, lesson):
            return True
        # The field that was typed in goes back to what it held.
        self._shown = None
        QTimer.singleShot(0, self, self.refresh)
        self.session.say(scene_editing.handed_out_message(), True)
        return False

    def _set_page(self, *, keep_form: bool = False, **values: Any) -> None:
        """Change some fields of the open page. `keep_form` is as for `_set_lesson`."""
        pages = list(self.lesson.pages)
        pages[self.page_index] = replace(self.page, **values)
        self._set_lesson(keep_form=keep_form, pages=tuple(pages))

    def _set_lesson(self, *, keep_form: bool = False, **values: Any) -> None:
        """Change some fields of the lesson.

        Use `keep_form` for a change that the form already shows, such as typing. The form is then
        not built again, and a series of such changes is undone as one.
        """
        lesson = replace(self.lesson, **values)
        if not self._allows_change_to(lesson):
            return
        if keep_form:
            self._shown = lesson, self.page_index
        self.session.edit(
            partial(with_edited_lesson, lesson=lesson), merge="lesson" if keep_form else None
        )


def _wide_menu(text: str, fill: Callable[[QMenu], object], tip: str = "") -> QWidget:
    """Return a push button that only opens a menu, which `fill` fills each time."""
    button = factory.button(f"{text}…", lambda: None, tip)
    button.setAccessibleName(text)
    button.setMenu(factory.live_menu(button, fill))
    return button


def _text_field(
    name: str, text: str, on_change: Callable[[str], object], height: int = _LINE_HEIGHT
) -> QPlainTextEdit:
    """Return a field that reports its whole text after every keystroke."""
    field = factory.with_name_and_tip(
        QPlainTextEdit(tabChangesFocus=True, placeholderText=name), name
    )
    field.setFixedHeight(theme.control_px(height))
    field.setPlainText(text)
    field.textChanged.connect(lambda: on_change(field.toPlainText()))
    return field


def _fill_measures(field: QPlainTextEdit, menu: QMenu) -> None:
    """Add an entry for each measure, which types a placeholder such as {accuracy} in the field."""
    for key, measure in MEASURES.items():
        factory.entry(menu, tr(measure.title), partial(field.insertPlainText, f"{{{key}}}"))
