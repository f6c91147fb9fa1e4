"""Autosave, and offering the work back after a crash or a power cut.

Each window writes its own file, and holds a lock on it for as long as its process lives.
"""

import contextlib
import os
import threading
import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer

from neurosim.lab.bench import Bench
from neurosim.language import InputError, tr, words
from neurosim.project import files
from neurosim.project.document import Project
from neurosim.ui import dialogs, preferences

if TYPE_CHECKING:
    from neurosim.ui.window import Window

# Work is written this long after it changes, which leaves time for a slow disk within 30 s.
DELAY_SECONDS = 15


def folder() -> str:
    return os.path.join(preferences.home(), "recovery")


class Recovery(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.path = os.path.join(folder(), f"{time.time_ns()}-{os.urandom(4).hex()}{files.SUFFIX}")
        self._lock = _lock_for(self.path)
        self._thread: threading.Thread | None = None
        self._written: object = None
        self.timer = QTimer(self, singleShot=True, interval=1000 * DELAY_SECONDS)
        self.timer.timeout.connect(self.write)
        self._session.changed.connect(self._on_change)
        window.documents.changed.connect(self._on_saved)

    def write(self) -> None:
        """Copy the work here, and write it on another thread."""
        session = self._session
        if self._thread and self._thread.is_alive():
            self.timer.start()
        elif not self._window.documents.is_at_risk:
            self.discard()
        elif self._written != (fingerprint := session.fingerprint):
            self._written = fingerprint
            self._thread = threading.Thread(
                target=self._save, args=(session.bench.saved(),), name="autosave"
            )
            self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def discard(self) -> None:
        self.wait()
        self._written = None
        with contextlib.suppress(OSError):
            os.remove(self.path)
        self._lock.unlock()

    def offer(self) -> bool:
        """Ask about the work of windows that died, newest first. Says whether some came back."""
        with contextlib.suppress(OSError):
            for name in sorted(filter(files.is_project, os.listdir(folder())), reverse=True):
                path = os.path.join(folder(), name)
                if (lock := _lock_for(path)).tryLock(0):
                    recovered = self._offer(path)
                    lock.unlock()
                    if recovered:
                        return True
        return False

    def _offer(self, path: str) -> bool:
        moment = QDateTime.fromSecsSinceEpoch(int(os.path.getmtime(path)))
        when = QLocale(words.current().code).toString(moment, QLocale.FormatType.ShortFormat)
        try:
            project = files.load(path)
            bench = Bench.of(project)
        except InputError:
            return False
        name = " · ".join(filter(None, (project.title or tr("Untitled"), project.work.student)))
        question = tr(
            "neurosim closed before “{name}” was saved ({when}). Do you want that work back?",
            name=name,
            when=when,
        )
        answer = dialogs.ask(self._window, question, [tr("Recover"), tr("Delete it")])
        if answer == 0:
            self._window.documents.begin(bench)
            self._session.mark_unsaved()
            # It stays recoverable, now as this window's own.
            self._lock.tryLock(0)
            os.replace(path, self.path)
        elif answer == 1:
            os.remove(path)
        return answer == 0

    def _on_change(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def _on_saved(self) -> None:
        if not self._session.is_unsaved:
            self.discard()

    def _save(self, project: Project) -> None:
        try:
            os.makedirs(folder(), exist_ok=True)
            if self._lock.isLocked() or self._lock.tryLock(0):
                files.save(project, self.path)
        except (OSError, InputError):
            # With no folder to write in, the program must still run.
            self._written = None


def _lock_for(path: str) -> QLockFile:
    lock = QLockFile(path + ".lock")
    # Stale only once its process has gone, however long it has been held.
    lock.setStaleLockTime(0)
    return lock
