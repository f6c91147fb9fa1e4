"""The base of every view: it mirrors the session, and computes nothing while it is hidden."""

import time

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# While training races, no view takes more than this share of the time.
_MOST_SHARE_OF_TIME = 0.15
# Flat out, a view rests this many times longer, since painting is what holds a small network up.
_FLAT_OUT_REST = 3


class View(QWidget, theme.Scaled):
    """A widget whose `refresh` is called when the session changes, but only while it is visible.

    A view reads `session.snapshot`, and changes things only through the session's commands.
    """

    # The least time between two refreshes while training races.
    rest_seconds = 0.0
    # Its refresh is never put off, since it computes little or nothing from the network.
    is_prompt = False

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        # Controls for the right end of the card's head, while this view is the one shown.
        self.corner: QWidget | None = None
        # What "save as a picture" takes from this view, if not all of it.
        self.picture: QWidget | None = None
        # The time before which it is not refreshed again, if training races.
        self._rest_until = 0.0
        # The compiled project at the last refresh, and whether the run was playing fast then.
        self._compiled: object = None
        self._was_playing_fast = False
        self._later = QTimer(self, singleShot=True, interval=10)
        self._later.timeout.connect(self._refresh_now)
        session.changed.connect(self._on_change)
        session.scene_changed.connect(self.start_afresh)

    def refresh(self) -> None:
        """Show what the session holds now."""
        raise NotImplementedError

    def refresh_soon(self) -> None:
        """Refresh after a short pause, only once however often this is called meanwhile."""
        self._later.start()

    def start_afresh(self) -> None:
        """Forget how the last project or page was being looked at."""

    def rescale(self) -> None:
        self._refresh_now()
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_now()

    def _on_change(self) -> None:
        if not self.isVisible():
            return
        if self._compiled is not self.session.snapshot.record.compiled:
            # What it shows may no longer exist, so it can neither rest nor wait.
            self._refresh_now()
        elif self.session.playback.is_playing_fast and time.perf_counter() < self._rest_until:
            return
        elif not self._should_wait():
            self._refresh_now()
        elif not self._later.isActive():
            self._later.start()

    def _should_wait(self) -> bool:
        """Return whether to let the buttons respond first, before a refresh that may be slow."""
        session, snapshot = self.session, self.session.snapshot
        is_drawing = isinstance(snapshot.probe, np.ndarray)
        if self.is_prompt or snapshot.has_open_question or is_drawing:
            return False
        has_just_stopped = self._was_playing_fast and not session.playback.is_playing_fast
        return session.is_heavy or has_just_stopped

    def _refresh_now(self) -> None:
        self._later.stop()
        if not self.isVisible():
            return
        session, began = self.session, time.perf_counter()
        self._compiled = session.snapshot.record.compiled
        self.refresh()
        rest = self.rest_seconds
        if session.project.view.pace == "flat_out" and not session.is_heavy:
            rest *= _FLAT_OUT_REST
        self._rest_until = began + max((time.perf_counter() - began) / _MOST_SHARE_OF_TIME, rest)
        self._was_playing_fast = session.playback.is_playing_fast
