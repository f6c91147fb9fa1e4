"""Running slow work on another thread, behind a dialog with a progress bar and Cancel."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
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


@dataclass
class _WorkStatus:
    """What the working thread and the dialog tell each other."""

    share_done: float = 0.0
    is_cancelled: bool = False

    def report(self, share_done: float) -> None:
        self.share_done = share_done
        if self.is_cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self.is_cancelled = True


def wait_for(parent: QWidget, text: str, work: Callable[[Progress], Result]) -> Result:
    """Run `work` on another thread, and return what it returns or raise what it raises.

    `work` must not touch the session. It is given a function to call with the share done, from 0
    to 1, which raises Cancelled once the user has pressed Cancel.
    """
    future: Future[Result] = Future()
    status = _WorkStatus()

    def run() -> None:
        try:
            future.set_result(work(status.report))
        except Exception as error:
            future.set_exception(error)

    thread = threading.Thread(target=run, name="task", daemon=True)
    thread.start()
    thread.join(_QUIET_SECONDS)
    if not future.done():
        _show_progress(parent, text, status, future.done)
    return future.result()


def _show_progress(
    parent: QWidget, text: str, status: _WorkStatus, is_done: Callable[[], bool]
) -> None:
    """Show the progress dialog, and handle the window's events until the work is done."""
    dialog = QDialog(parent, modal=True)
    dialog.setObjectName("progress")
    bar = QProgressBar(textVisible=False, maximum=0)
    bar.setMinimumWidth(theme.control_px(320))
    cancel = factory.button(tr("Cancel"), status.cancel)
    dialog.setLayout(
        factory.column(factory.label(text), bar, factory.row(None, cancel), margin=16, spacing=12)
    )
    dialog.setWindowFlag(Qt.WindowType.WindowCloseButtonHint, False)
    loop = QEventLoop()

    def poll() -> None:
        # With a maximum of 0, the bar only shows that work is going on.
        bar.setMaximum(1000 if status.share_done else 0)
        bar.setValue(round(1000 * status.share_done))
        cancel.setEnabled(not status.is_cancelled)
        if is_done():
            loop.quit()
        elif not dialog.isVisible():
            # Escape asks to cancel, but the work may be in the middle of writing a file.
            status.cancel()
            dialog.show()

    timer = QTimer(dialog, interval=30)
    timer.timeout.connect(poll)
    timer.start()
    dialog.show()
    loop.exec()
    timer.stop()
    dialog.hide()
    dialog.deleteLater()
