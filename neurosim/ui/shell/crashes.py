"""Handling of unexpected exceptions: each is logged, and the user is offered to save a copy."""

import contextlib
import os
import sys
import time
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, QTimer

from neurosim import __version__
from neurosim.language import InputError, tr
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.widgets import dialogs, preferences
from neurosim.ui.widgets.waiting import Cancelled

_MOST_LOG_BYTES = 2**20


def log_path() -> str:
    return os.path.join(preferences.home(), "neurosim.log")


class CrashGuard(QObject):
    """Its `catch` is the program's `sys.excepthook`, so that an error never closes the window."""

    def __init__(self, window: MainWindowBase) -> None:
        super().__init__(window)
        self._window = window
        # The lines of code that have raised. Each is reported once, since a fault in painting
        # would come back with every repaint.
        self._reported_places: set[str] = set()
        self._is_offering = False

    def catch(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """Show an InputError as a message, ignore a cancellation, and report anything else."""
        if isinstance(error, InputError):
            self._window.session.say(str(error), True)
            return
        place = "".join(traceback.format_tb(trace)[-1:])
        if isinstance(error, Cancelled) or place in self._reported_places:
            return
        self._reported_places.add(place)
        report = "".join(traceback.format_exception(kind, error, trace))
        print(report, file=sys.stderr)
        _write_to_log(report)
        if not self._is_offering:
            self._is_offering = True
            QTimer.singleShot(0, self, self._offer_to_save)

    def _offer_to_save(self) -> None:
        window = self._window
        try:
            window.session.playback.halt()
            text = tr(
                "Something went wrong inside neurosim. Your work is still here, "
                "and it is safest to save a copy now. The details are in {log}.",
                log=log_path(),
            )
            if dialogs.ask(window, text, [tr("Save a copy…")]) == 0:
                window.documents.save_as()
        finally:
            self._is_offering = False


def _write_to_log(report: str) -> None:
    """Add a report to the log, if possible. A log that has grown too large starts again."""
    with contextlib.suppress(OSError):
        os.makedirs(preferences.home(), exist_ok=True)
        is_full = os.path.exists(log_path()) and os.path.getsize(log_path()) > _MOST_LOG_BYTES
        with open(log_path(), "w" if is_full else "a", encoding="utf-8", errors="replace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} neurosim {__version__}\n{report}\n")
