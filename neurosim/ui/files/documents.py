"""The commands New, Open and Save, which ask before unsaved work is dropped."""

import contextlib
import os
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from neurosim.data.base import Data
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, tr, trn
from neurosim.project.editing import edits
from neurosim.project.examples import catalogue
from neurosim.project.files import privacy, project_file, safe_writing
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.lessons import course, lesson_pages
from neurosim.teaching.lessons.questions import tasks_done
from neurosim.ui.state import unsaved
from neurosim.ui.state.commands.data_edits import with_layers_offered
from neurosim.ui.state.data_kinds import FileImporter, importer_for
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, preferences, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage
from neurosim.ui.widgets.preferences.schema import LessonProgress


class _BlankAnswers(NamedTuple):
    """The first page with a question that has no answer, and a sentence that lists them all."""

    first_page: int
    message: str


class Documents(QObject):
    """Knows which file or lesson a window has open, and opens and saves others in its place."""

    # The file's name, or whether the work is saved, may have changed.
    changed = Signal()
    # Another project, or other data, has taken the place of what was open.
    begun = Signal()
    # This carries a warning that stays on screen until the user closes it.
    warned = Signal(str)
    # Examples such as photos have been opened: to learn from, or for the network to read.
    examples_opened = Signal(list)

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self.path = ""
        # This describes the file when it was last read or written, to notice others' changes.
        self._stamp: object = None
        # If a lesson of the course is open, this has it as it ships, and its name.
        self._course: tuple[Lesson, str] | None = None
        self._progress = LessonProgress()
        self._stored_state: object = None
        session.changed.connect(self._remember_progress)

    @property
    def stem(self) -> str:
        """The name to suggest for a file, without an extension."""
        return os.path.splitext(self.name)[0] if self.path else self.name

    @property
    def unsaved_work(self) -> list[str]:
        """What the user has made and would lose, as texts that are still to be translated."""
        session = self._session
        open_project = session.open_project
        unsaved_work = session.save_tracker.unsaved_work
        if self._course and self._course[0] == session.project.lesson:
            shows_runs = session.offers("runs") and not session.lesson_runner.editing
            return unsaved.beyond_the_course(unsaved_work, open_project, shows_runs)
        return unsaved_work

    @property
    def is_at_risk(self) -> bool:
        return bool(self.unsaved_work)

    @property
    def name(self) -> str:
        project = self._session.project
        title = lesson_pages.localized(project.lesson.title) if project.lesson else project.title
        title = " - ".join(filter(None, (title, project.work.student)))
        return os.path.basename(self.path) or title or tr("Untitled")

    def ask_to_close_project(self) -> bool:
        """Offer to save any unsaved work, and tell whether the open project may now be closed."""
        self._session.playback.pause()
        self._session.leaving.emit()
        self._session.lesson_runner.keep_scene()
        if not (unsaved_work := self.unsaved_work):
            return True
        question = unsaved.question(unsaved_work, os.path.basename(self.path))
        answer = dialogs.ask(self._parent, question, [tr("Save"), tr("Don't save")])
        return answer == 1 or (answer == 0 and self.save())

    def new(self) -> None:
        from neurosim.ui.files.new_project_dialog import NewProjectDialog

        if self._session.lesson_runner.editing:
            if project := NewProjectDialog(self._parent).run():
                self._set_scene(project)
        elif self.ask_to_close_project() and (project := NewProjectDialog(self._parent).run()):
            self.begin(OpenProject.of(project))
            self._session.pane_wanted.emit("data")

    def open_example(self, key: str) -> None:
        """Open an example. While a lesson is being written, it becomes the open page's scene."""
        if self._session.lesson_runner.editing:
            self._set_scene(catalogue.EXAMPLES[key].project())
        elif self.ask_to_close_project():
            self.begin(OpenProject.of(catalogue.EXAMPLES[key].project()))

    def play_freely(self) -> None:
        """Leave any lesson, even one that is being written."""
        if self.ask_to_close_project():
            self.begin(OpenProject.of(catalogue.EXAMPLES[catalogue.FIRST].project()))

    def _set_scene(self, fresh: Project) -> None:
        def edit(project: Project) -> Project:
            project = edits.with_setup_of(project, fresh)
            return replace(project, notation=fresh.notation, view=fresh.view, threshold=0.5)

        self._session.alter(
            lambda open_project: open_project.restarted(edit), play_on=False, is_ready_made=True
        )
        self.begun.emit()

    def open_lesson(self, name: str) -> None:
        """Open a lesson of the course where it was left. Saving never overwrites the course."""

        def begin() -> None:
            path, progress = self._lesson_edition(name)
            project = project_file.load(path)
            open_project = lesson_pages.open_at_page(project)
            lesson = project.lesson
            if lesson and not lesson.homework and progress.page < len(lesson.pages):
                open_project = open_project._replace(
                    project=replace(open_project.project, work=progress.work)
                )
                open_project = lesson_pages.turn_to_page(open_project, progress.page)
            if self.ask_to_close_project():
                self.begin(open_project)
                self._progress = progress
                self._course = (lesson, name) if lesson and not lesson.homework else None
                self.changed.emit()

        dialogs.run_showing_errors(self._parent, begin)

    def _lesson_edition(self, name: str) -> tuple[str, LessonProgress]:
        """Return a lesson's path and progress. Old answers stay with the edition that asked."""
        path = course.paths().get(name, name)
        progress = preferences.read().lessons.get(name, LessonProgress())
        if progress.is_current or not (earlier := course.earlier_path(name)):
            return path, replace(progress, is_current=True)
        if progress.work.answers:
            question = tr(
                "This lesson has been rewritten since you began it. The new one starts with no "
                "answers."
            )
            choices = [tr("Go on where I was"), tr("Start the new one")]
            if (choice := dialogs.ask(self._parent, question, choices)) is None:
                raise waiting.Cancelled
            if not choice:
                return earlier, progress
        return path, LessonProgress(done=progress.done, is_current=True)

    def finish_lesson(self) -> bool:
        """End the lesson, and tell whether to go to the start screen. Homework is saved instead."""
        if self._session.lesson_runner.is_homework:
            self._hand_in()
            return False
        self._session.playback.halt()
        self._session.lesson_runner.tick_goals()
        tasks = tasks_done(self._session.project)
        if not (pages := [page for page, is_done in tasks if not is_done]):
            if self._course:
                self._store_progress(LessonProgress(done=True, is_current=True))
            return True
        question = trn(
            "{n} task is still to do, on page {page}.",
            "{n} tasks are still to do. The first is on page {page}.",
            len(pages),
            page=pages[0] + 1,
        )
        choice = dialogs.ask(self._parent, question, [tr("Go there"), tr("Leave it for now")])
        if choice == 0:
            self._session.attempt(partial(self._session.lesson_runner.turn_to, pages[0]))
        elif choice and self._course:
            self._store_progress(
                replace(self._progress, tally=(len(tasks) - len(pages), len(tasks)))
            )
        return bool(choice)

    def _hand_in(self) -> None:
        """Save homework, and only then point out its blanks, so that no choice can lose it."""
        self._session.lesson_runner.tick_goals()
        if not self.save():
            return
        self._session.say(tr("Saved. Hand in the file “{name}”.", name=self.path))
        if blank := self._still_blank():
            choices = [tr("Go there"), tr("Leave it for now")]
            if dialogs.ask(self._parent, f"{tr('Saved.')} {blank.message}", choices) == 0:
                self._session.attempt(
                    partial(self._session.lesson_runner.turn_to, blank.first_page)
                )

    def _still_blank(self) -> _BlankAnswers | None:
        """Return what a student's homework has not answered, if anything."""
        from neurosim.teaching.homework.assignments import still_blank

        session = self._session
        blanks = []
        if session.lesson_runner.is_homework and not session.lesson_runner.needs_name:
            # A question that its scene cannot answer says so on its own page.
            with contextlib.suppress(InputError):
                blanks = still_blank(session.project)
        if not blanks:
            return None
        first_page, _ = blanks[0]
        listed = ", ".join(name for _, name in blanks)
        return _BlankAnswers(first_page, f"{tr('Still blank:')} {listed}.")

    def _begin_with_data(self, open_project: OpenProject, has_file: bool = False) -> bool:
        """Put new data to use, and tell whether the user agreed.

        Homework, a lesson that is being written, and one that shows the Data panel all stay open.
        """
        session = self._session
        page = session.lesson_runner.page
        takes_new_data = page and (
            session.lesson_runner.is_homework or "data_settings" in page.panes
        )
        if session.lesson_runner.editing or (takes_new_data and session.allows("edit_data")):
            session.start_on(open_project.project)
            self.begun.emit()
        elif self.ask_to_close_project():
            self.begin(open_project)
            session.mark_new_data("file" if has_file else "no file")
        else:
            return False
        return True

    def open(self, path: str = "") -> None:
        if not (path := path or self._ask_what_to_open()):
            return
        if project_file.is_project(path):
            dialogs.run_showing_errors(self._parent, partial(self._open_project, path))
            return
        if importer_for([path]):
            self.examples_opened.emit([path])
        else:
            dialogs.run_showing_errors(self._parent, partial(self._open_data, path))

    def _ask_what_to_open(self) -> str:
        from neurosim.data import importing
        from neurosim.data.photos import listing

        suffixes = [project_file.SUFFIX, ".json", *importing.SUFFIXES, *listing.ZIP_SUFFIXES]
        suffixes += [each for each in importing.TEXT_SUFFIXES if each not in suffixes]
        kinds = {tr("Projects and data"): suffixes}
        kinds[tr("Pictures")] = [*listing.SUFFIXES]
        return dialogs.file_to_open(self._parent, tr("Open"), kinds)

    def open_examples(self, importer: FileImporter, given: FilesOrImage) -> None:
        """Begin a project on examples such as photos. Raises InputError if none can be read."""
        from neurosim.project.presets.defaults import project_for

        def use(data: Data, title: str) -> None:
            fresh = with_layers_offered(self._session, project_for(data, title))
            if not (fresh and self._begin_with_data(OpenProject.of(fresh))):
                raise waiting.Cancelled

        is_used = importer.make_data(self._parent, given, self._session.project.data, use)
        if is_used and isinstance(given, list) and len(given) == 1:
            preferences.remember_file(os.path.normpath(given[0]))

    def open_text(self, path: str) -> None:
        """Open a file as plain text, even if it looks like a table."""
        dialogs.run_showing_errors(self._parent, partial(self._open_data, path, True))

    def paste(self, text: str) -> None:
        """Begin a project on pasted cells or prose, as if they came from a data file."""
        from neurosim.ui.files.data_files import project_from_pasted

        def paste() -> None:
            if open_project := project_from_pasted(self._parent, text):
                self._begin_with_data(open_project)

        dialogs.run_showing_errors(self._parent, paste)

    def save(self) -> bool:
        """Save the project, and tell whether it was saved."""
        if not self.path:
            return self.save_as()
        if self._stamp != safe_writing.stamp(self.path) and os.path.exists(self.path):
            question = tr(
                "“{name}” has been changed by someone else since you opened it.", name=self.name
            )
            answer = dialogs.ask(
                self._parent, question, [tr("Save under another name…"), tr("Replace")]
            )
            if answer != 1:
                return answer == 0 and self.save_as()
        return self._write(self.path) or self.save_as()

    def save_as(self, name: str = "") -> bool:
        path = dialogs.file_to_save(
            self._parent,
            tr("Save as"),
            name or self.stem,
            {tr("neurosim project"): [project_file.SUFFIX]},
        )
        return bool(path) and self._write(path)

    def leave_marks(self) -> bool:
        """Go on with a copy of the lesson that has no marks. They stay in the file."""
        if not self.ask_to_close_project():
            return False
        open_project = self._session.open_project
        self.begin(open_project._replace(project=replace(open_project.project, marks=Markbook())))
        self._session.mark_unsaved()
        return True

    def adopt(self, path: str, fingerprint: unsaved.Fingerprint | None = None) -> None:
        """Note that the open project has been saved at this path."""
        self._session.mark_saved(fingerprint)
        self._course = None
        self._set_path(path)

    def begin(self, open_project: OpenProject, path: str = "") -> None:
        """Put a project in place of the open one, without asking."""
        self._course = None
        self._session.open(open_project)
        self._set_path(path)
        self.begun.emit()

    def _open_project(self, path: str) -> None:
        text = tr("Opening “{name}”…", name=os.path.basename(path))

        def read(progress: waiting.Progress) -> OpenProject:
            open_project = lesson_pages.open_at_page(project_file.load(path))
            progress(1)
            return open_project

        stamp = safe_writing.stamp(path)
        open_project = waiting.wait_for(self._parent, text, read)
        if self.ask_to_close_project():
            # The answer may have been to save over this very file.
            if stamp != safe_writing.stamp(path):
                open_project = waiting.wait_for(self._parent, text, read)
            # A student's answers must not go into the file that the whole class was given.
            lesson = open_project.project.lesson
            is_shared = lesson and lesson.homework and not open_project.project.work.student
            self.begin(open_project, "" if is_shared else path)

    def _open_data(self, path: str, is_text: bool = False) -> None:
        from neurosim.ui.files.data_files import project_from_file

        open_project = project_from_file(self._parent, path, is_text)
        if open_project and self._begin_with_data(open_project, has_file=True):
            preferences.remember_file(path)

    def _write(self, path: str) -> bool:
        session = self._session
        session.playback.pause()
        session.lesson_runner.keep_scene()
        project = session.open_project.saved()
        fingerprint = session.save_tracker.fingerprint
        text = tr("Saving “{name}”…", name=os.path.basename(path))
        if saved := dialogs.run_showing_errors(
            self._parent,
            lambda: waiting.wait_for(
                self._parent, text, lambda _: project_file.save(project, path)
            ),
        ):
            self.adopt(path, fingerprint)
            blank = self._still_blank()
            warnings = [blank.message if blank else "", privacy.project_warning(project)]
            if any(warnings):
                session.say(" ".join(filter(None, warnings)))
        return saved

    def _remember_progress(self) -> None:
        project = self._session.project
        if self._course and (seen := (project.page or 0, project.work)) != self._stored_state:
            self._stored_state = seen
            self._store_progress(replace(self._progress, page=seen[0], work=seen[1], tally=None))

    def _store_progress(self, progress: LessonProgress) -> None:
        """Record the progress in the course's lesson in the user's preferences."""
        assert self._course
        self._progress = progress
        lessons = preferences.read().lessons | {self._course[1]: progress}
        if not preferences.remember(lessons=lessons) and progress.work.answers:
            # From here on it is a project like any other, which asks to be saved.
            self._course = None
            self.warned.emit(
                tr("This computer cannot remember your answers. Save the lesson to keep them.")
            )
            self.changed.emit()

    def _set_path(self, path: str) -> None:
        self.path = path
        self._stamp = safe_writing.stamp(path)
        if path:
            preferences.remember_file(path)
        self.changed.emit()
