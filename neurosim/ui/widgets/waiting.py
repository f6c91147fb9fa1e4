"""Slow work on a thread of its own, while the window stays live with progress and cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from neurosim.language import tr
from neurosim.ui.widgets import factory, theme

Result = TypeVar("Result")
Progress = Callable[[float], None]

# Work that ends this soon needs no dialog.
_QUIET_SECONDS = 0.15


class Cancelled(Exception):
    """The user gave up waiting."""


def wait_for(parent: QWidget, text: str, work: Callable[[Progress], Result]) -> Result:
    """Returns what `work` returns, or raises what it raises. `work` must not touch the session.

    Its argument takes the share done, and raises Cancelled once the user has asked for that.
    """
    future: Future[Result] = Future()
    cancelled, share = threading.Event(), [0.0]

    def progress(done: float) -> None:
        share[0] = done
        if cancelled.is_set():
            raise Cancelled

    def run() -> None:
        try:
            future.set_result(work(progress))
        except Exception as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="task", daemon=True)
    thread.start()
    thread.join(_QUIET_SECONDS)
    if future.done():
        return future.result()

    dialog = QDialog(parent, modal=True)
    dialog.setObjectName("progress")
    bar = QProgressBar(textVisible=False, maximum=0)
    bar.setMinimumWidth(theme.ui(320))
    cancel = factory.button(tr("Cancel"), cancelled.set)
    dialog.setLayout(
        factory.column(factory.label(text), bar, factory.row(None, cancel), margin=16, spacing=12)
    )
    dialog.setWindowFlag(Qt.WindowType.WindowCloseButtonHint, False)
    loop = QEventLoop()

    def poll() -> None:
        bar.setMaximum(1000 if share[0] else 0)
        bar.setValue(round(1000 * share[0]))
        cancel.setEnabled(not cancelled.is_set())
        if future.done():
            loop.quit()
        elif not dialog.isVisible():
            # Escape asks to cancel, but the work may be in the middle of writing a file.
            cancelled.set()
            dialog.show()

    timer = QTimer(dialog, interval=30)
    timer.timeout.connect(poll)
    timer.start()
    dialog.show()
    loop.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
    return future.result()
