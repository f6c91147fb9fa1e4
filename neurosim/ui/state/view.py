"""The base of every view: it mirrors the session, and computes nothing while it is hidden."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# While training races, no view takes more than this share of the time.
_SHARE = 0.15
# Flat out, a view rests this many times longer, since painting is what holds a small network up.
_FLAT_OUT_REST = 3


class View(QWidget, theme.Scaled):
    # The least time between two refreshes while training races.
    rest_seconds = 0.0
    # It never waits its turn, since it computes little or nothing from the network.
    is_prompt = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # Controls for the right end of the card's head, while this view is the one shown.
        self.corner: QWidget | None = None
        # What "save as a picture" takes from this view, if not all of it.
        self.picture: QWidget | None = None
        self._due, self._was_racing = 0.0, False
        self._compiled: object = None
        self._later = QTimer(self, singleShot=True, interval=10)
        self._later.timeout.connect(self._refresh_now)
        session.changed.connect(self._on_change)
        session.scene_changed.connect(self.start_afresh)

    def refresh(self) -> None:
        raise NotImplementedError

    def start_afresh(self) -> None:
        """Forget how the last project or page was being looked at."""

    def rescale(self) -> None:
        self._refresh_now()
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_now()

    def _on_change(self) -> None:
        session = self.session
        if not self.isVisible():
            return
        same = self._compiled is session.snapshot.record.compiled
        if same and session.playback.racing and time.perf_counter() < self._due:
            return
        is_drawing = isinstance(session.snapshot.probe, np.ndarray)
        may_wait = not (self.is_prompt or session.snapshot.has_open_question or is_drawing)
        has_stopped = self._was_racing and not session.playback.racing
        if same and (session.is_heavy or has_stopped) and may_wait:
            # The buttons answer first, and what takes long to work out follows.
            if not self._later.isActive():
                self._later.start()
        else:
            self._refresh_now()

    def _refresh_now(self) -> None:
        self._later.stop()
        if self.isVisible():
            began, self._compiled = time.perf_counter(), self.session.snapshot.record.compiled
            self.refresh()
            session = self.session
            is_hurried = session.project.view.pace == "flat_out" and not session.is_heavy
            rest = self.rest_seconds * (_FLAT_OUT_REST if is_hurried else 1)
            self._due = began + max((time.perf_counter() - began) / _SHARE, rest)
            self._was_racing = session.playback.racing
