"""An unexpected exception is written to the log, and shown with a way to save the work."""

import contextlib
import os
import sys
import time
import traceback
from types import TracebackType

from PySide6.QtCore import QObject, QTimer

from neurosim import __version__
from neurosim.language import InputError, tr
from neurosim.ui.shell.window_protocol import WindowProtocol
from neurosim.ui.widgets import dialogs, preferences
from neurosim.ui.widgets.waiting import Cancelled

_MOST_LOG_BYTES = 2**20


def log_path() -> str:
    return os.path.join(preferences.home(), "neurosim.log")


class CrashGuard(QObject):
    def __init__(self, window: WindowProtocol) -> None:
        super().__init__(window)
        self._window = window
        # A fault in a painting would come back with every repaint: each is shown once.
        self._seen: set[str] = set()
        self._asking = False

    def catch(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, InputError):
            self._window.session.say(str(error), True)
            return
        place = "".join(traceback.format_tb(trace)[-1:])
        if isinstance(error, Cancelled) or place in self._seen:
            return
        self._seen.add(place)
        report = "".join(traceback.format_exception(kind, error, trace))
        print(report, file=sys.stderr)
        with contextlib.suppress(OSError):
            os.makedirs(preferences.home(), exist_ok=True)
            full = os.path.exists(log_path()) and os.path.getsize(log_path()) > _MOST_LOG_BYTES
            with open(log_path(), "w" if full else "a", encoding="utf-8", errors="replace") as log:
                log.write(
                    f"{time.strftime('%Y-%m-%d %H:%M:%S')} neurosim {__version__}\n{report}\n"
                )
        if not self._asking:
            self._asking = True
            QTimer.singleShot(0, self, self._ask)

    def _ask(self) -> None:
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
            self._asking = False
