"""The base of every view: it mirrors the session, and computes nothing while it is hidden."""

import time

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from neurosim.ui.session import Session

# While training races, no view takes more than this share of the time.
_SHARE = 0.12


class View(QWidget):
    # The least time between two refreshes while training races.
    rest_seconds = 0.0

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # Controls for the right end of the card's head, while this view is the one shown.
        self.corner: QWidget | None = None
        # What "save as a picture" takes from this view, if anything.
        self.picture: QWidget | None = None
        self._due = 0.0
        session.changed.connect(self._on_change)

    def refresh(self) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _on_change(self) -> None:
        began = time.perf_counter()
        if self.isVisible() and (began >= self._due or not self.session.playback.racing):
            self.refresh()
            self._due = began + max((time.perf_counter() - began) / _SHARE, self.rest_seconds)
