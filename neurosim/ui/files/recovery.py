"""Autosave, and offering the work back after a crash or a power cut.

Each window writes its own file, and holds a lock on it for as long as its process lives.
Another PC cannot see that process, so the window also keeps the lock's date fresh.
"""

import contextlib
import os
import shutil
import threading
import time

from PySide6.QtCore import QDateTime, QLocale, QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import InputError, tr, translation
from neurosim.language.file_errors import cannot_save
from neurosim.project.files import folders, project_file
from neurosim.project.schema.document import Project
from neurosim.ui.files.documents import Documents
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, preferences

# Work is written this long after it changes, which leaves time for a slow disk within 30 s.
DELAY_SECONDS = 15
# A lock that has missed three such turns belongs to a window that has died.
STALE_SECONDS = 4 * DELAY_SECONDS
_FOLDER = "recovery"


def folder() -> str:
    """Return the folder in which autosaved projects are kept."""
    return os.path.join(preferences.home(), _FOLDER)


class Recovery(QObject):
    """Autosaves one window's unsaved work, and offers that of windows that died."""

    # This says why the work is not being autosaved, or is "" once autosave works again.
    warned = Signal(str)
    # The writing thread sends the cause of a failure, or "" if it succeeded.
    _finished = Signal(str)

    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        super().__init__(parent)
        self._parent = parent
        self._session = session
        self._documents = documents
        self.path = os.path.join(
            folder(), f"{time.time_ns()}-{os.urandom(4).hex()}{project_file.SUFFIX}"
        )
        self._lock = _lock_for(self.path)
        self._thread: threading.Thread | None = None
        # This is the fingerprint of the work that was last written.
        self._written: object = None
        self.timer = QTimer(self, singleShot=True, interval=1000 * DELAY_SECONDS)
        self.timer.timeout.connect(self.write)
        self.heartbeat = QTimer(self, interval=1000 * DELAY_SECONDS)
        self.heartbeat.timeout.connect(self._refresh_lock)
        self.heartbeat.start()
        self._is_failing = False
        self._finished.connect(self._on_finished)
        self._session.changed.connect(self._on_change)
        documents.changed.connect(self._on_saved)

    def write(self) -> None:
        """Take a copy of the work on this thread, and write it on another."""
        session = self._session
        if self._thread and self._thread.is_alive():
            self.timer.start()
        elif not self._documents.is_at_risk:
            self.discard()
        elif self._written != (fingerprint := session.save_tracker.fingerprint):
            self._written = fingerprint
            try:
                project = session.open_project.saved()
                thread = threading.Thread(target=self._save, args=(project,), name="autosave")
                thread.start()
                self._thread = thread
            except Exception as error:
                self._on_finished(self._cause(error))

    def wait(self) -> None:
        """Wait until any write in progress has ended."""
        if self._thread:
            self._thread.join()

    def discard(self) -> None:
        """Delete this window's autosave, and give up its lock."""
        self.wait()
        self._written = None
        with contextlib.suppress(OSError):
            os.remove(self.path)
        self._lock.unlock()

    def offer(self) -> bool:
        """Ask about the work of windows that died, newest first. Tell whether any came back."""
        paths = []
        for home in preferences.homes():
            with contextlib.suppress(OSError):
                paths += folders.projects_in(os.path.join(home, _FOLDER))
        for path in sorted(paths, key=os.path.basename, reverse=True):
            if (lock := _lock_for(path)).tryLock(0):
                try:
                    with contextlib.suppress(OSError):
                        if self._offer_file(path):
                            return True
                finally:
                    lock.unlock()
        return False

    def _offer_file(self, path: str) -> bool:
        moment = QDateTime.fromSecsSinceEpoch(int(os.path.getmtime(path)))
        when = QLocale(translation.current().code).toString(moment, QLocale.FormatType.ShortFormat)
        try:
            project = project_file.load(path)
            open_project = OpenProject.of(project)
        except InputError:
            return False
        name = " · ".join(filter(None, (project.title or tr("Untitled"), project.work.student)))
        question = tr(
            "neurosim closed before “{name}” was saved ({when}). Do you want that work back?",
            name=name,
            when=when,
        )
        answer = dialogs.ask(self._parent, question, [tr("Recover"), tr("Delete it")])
        if answer == 0:
            self._documents.begin(open_project)
            self._session.mark_unsaved()
            # It stays recoverable, now as this window's own.
            with contextlib.suppress(OSError):
                self._take_lock()
                shutil.move(path, self.path)
        elif answer == 1:
            os.remove(path)
        return answer == 0

    def _on_change(self) -> None:
        if not self.timer.isActive():
            self.timer.start()

    def _on_saved(self) -> None:
        if not self._documents.is_at_risk:
            self.discard()

    def _on_finished(self, cause: str) -> None:
        """Try again after a failure. The user is warned once, and again when it is over."""
        if cause:
            self._written = None
            self._on_change()
        if self._is_failing != bool(cause):
            self._is_failing = bool(cause)
            warning = tr("Autosave has failed, so save your work yourself. {cause}", cause=cause)
            self.warned.emit(warning if cause else "")

    def _save(self, project: Project) -> None:
        try:
            self._take_lock()
            project_file.save(project, self.path)
        except Exception as error:
            self._finished.emit(self._cause(error))
        else:
            self._finished.emit("")

    def _cause(self, error: Exception) -> str:
        """Return why a write failed, in words for the user."""
        if isinstance(error, OSError):
            return str(cannot_save(self.path, error))
        if isinstance(error, MemoryError):
            return tr("There is not enough memory.")
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"

    def _take_lock(self) -> None:
        os.makedirs(folder(), exist_ok=True)
        # Work without its lock is better than none; and if this fails, saving says why.
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def _refresh_lock(self) -> None:
        if self._lock.isLocked():
            # A share that has dropped must not hold up the window.
            threading.Thread(target=_touch, args=(self._lock.fileName(),), daemon=True).start()


def _touch(path: str) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def _lock_for(path: str) -> QLockFile:
    lock = QLockFile(path + ".lock")
    # However old it looks, Qt leaves a lock that the file system says is still held.
    lock.setStaleLockTime(1000 * STALE_SECONDS)
    return lock
