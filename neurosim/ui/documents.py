"""New, open and save, with a question before unsaved work is dropped."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from neurosim.lab.bench import Bench
from neurosim.language import InputError, tr
from neurosim.project import examples, files
from neurosim.ui import dialogs, preferences, tasks
from neurosim.ui.session import Session

if TYPE_CHECKING:
    from neurosim.ui.window import Window


class Documents(QObject):
    # The file's name, or whether the work is saved, may have changed.
    changed = Signal()

    def __init__(self, window: "Window", session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.path = ""
        # The file as it was when last read or written, to notice another program's changes.
        self._stamp: object = None
        self._is_example = True

    @property
    def name(self) -> str:
        return os.path.basename(self.path) or self._session.project.title or tr("Untitled")

    def guarded(self, action: Callable[[], object]) -> bool:
        """Do something with files. If it fails, say why; the open project stays."""
        try:
            action()
        except InputError as error:
            dialogs.warn(self._window, str(error))
        except tasks.Cancelled:
            pass
        else:
            return True
        return False

    def may_drop(self) -> bool:
        self._session.playback.pause()
        if not self._session.is_unsaved:
            return True
        question = tr("Save the changes to “{name}”?", name=self.name)
        answer = dialogs.ask(self._window, question, [tr("Save"), tr("Don't save")])
        return answer == 1 or (answer == 0 and self.save())

    def new(self) -> None:
        if self.may_drop():
            self.begin(Bench.of(examples.blank()))

    def open_example(self, key: str) -> None:
        # One press of Train brings back an example's run, so that alone needs no question.
        untouched = self._is_example and not self._session.can_undo
        if untouched or self.may_drop():
            self.begin(Bench.of(examples.EXAMPLES[key].project()))
            self._is_example = True

    def open(self, path: str = "") -> None:
        from neurosim.data.reading import SUFFIXES

        kinds = {tr("Projects and data"): [files.SUFFIX, ".json", *SUFFIXES]}
        if path := path or dialogs.file_to_open(self._window, tr("Open"), kinds):
            self.guarded(
                partial(self._open_project if files.is_project(path) else self._open_data, path)
            )

    def save(self) -> bool:
        if not self.path:
            return self.save_as()
        if self._stamp != _stamp(self.path) and os.path.exists(self.path):
            question = tr(
                "“{name}” has been changed by someone else since you opened it.", name=self.name
            )
            answer = dialogs.ask(
                self._window, question, [tr("Save under another name…"), tr("Replace")]
            )
            if answer != 1:
                return answer == 0 and self.save_as()
        return self._write(self.path) or self.save_as()

    def save_as(self) -> bool:
        name = os.path.splitext(self.name)[0] if self.path else self.name
        path = dialogs.file_to_save(
            self._window, tr("Save as"), name, {tr("neurosim project"): [files.SUFFIX]}
        )
        return bool(path) and self._write(path)

    def begin(self, bench: Bench, path: str = "") -> None:
        self._is_example = False
        self._session.open(bench)
        self._settle(path)

    def _open_project(self, path: str) -> None:
        text = tr("Opening “{name}”…", name=os.path.basename(path))

        def read(progress: tasks.Progress) -> Bench:
            bench = Bench.of(files.load(path))
            progress(1)
            return bench

        stamp, bench = _stamp(path), tasks.wait_for(self._window, text, read)
        if self.may_drop():
            # The answer may have been to save over this very file.
            bench = bench if stamp == _stamp(path) else tasks.wait_for(self._window, text, read)
            self.begin(bench, path)

    def _open_data(self, path: str) -> None:
        from neurosim.ui.importing import open_data

        open_data(self._window, path)

    def _write(self, path: str) -> bool:
        session = self._session
        session.playback.pause()
        project, fingerprint = session.bench.saved(), session.fingerprint
        text = tr("Saving “{name}”…", name=os.path.basename(path))
        if saved := self.guarded(
            lambda: tasks.wait_for(self._window, text, lambda _: files.save(project, path))
        ):
            session.mark_saved(fingerprint)
            self._is_example = False
            self._settle(path)
        return saved

    def _settle(self, path: str) -> None:
        self.path, self._stamp = path, _stamp(path)
        if path:
            preferences.remember_file(path)
        self.changed.emit()


def _stamp(path: str) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
