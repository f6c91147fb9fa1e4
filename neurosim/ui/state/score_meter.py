"""Scores for the window, which never waits for a large network to go through all of its rows."""

import time
from collections.abc import Iterator
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from neurosim.engine.arithmetic import Array
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import Scores
from neurosim.ui.state.playback import Playback

Key = TypeVar("Key")

# Whatever is quicker than this is measured at once. While training races, the limit is lower.
_AT_ONCE_SECONDS = 0.025
_PLAYING_FAST_SECONDS = 0.002
_SLICE_SECONDS = 0.008
# A pause is painted first, and dragging the timeline starts no work.
_DELAY_MILLISECONDS = 40
# A curve that is being replayed is redrawn this often.
_REDRAW_SECONDS = 0.5


class ScoreMeter(QObject):
    """Gives an estimate for a slow score, and measures it in short slices between events."""

    # Something that was asked for is now known.
    measured = Signal()

    def __init__(self, playback: Playback, parent: QObject) -> None:
        super().__init__(parent)
        self._playback = playback
        # The measurements under way: scores by run and step, and accuracy curves by run.
        self._scores: dict[tuple[Run, int], Iterator[None]] = {}
        self._curves: dict[Run, Iterator[None]] = {}
        self._redrawn = 0.0
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._work)

    @property
    def is_idle(self) -> bool:
        return not (self._scores or self._curves)

    def scores(self, run: Run, step: int, threshold: float) -> Scores:
        """Return the scores on all rows if they are at hand, and otherwise an estimate."""
        limit = _PLAYING_FAST_SECONDS if self._playback.is_playing_fast else _AT_ONCE_SECONDS
        if run_scores.is_measured(run, step) or run_scores.seconds_to_measure(run, step) < limit:
            return run_scores.scores_at(run, step, threshold)
        if not self._playback.busy and (run, step) not in self._scores:
            self._scores[run, step] = run_scores.measuring(run, step)
            self._wake()
        return run_scores.estimated_scores(run, step, threshold)

    def accuracy_curve(self, run: Run, threshold: float) -> tuple[Array, Array]:
        """Return the epochs that are known at this threshold, and set about finding the others."""
        is_needed = run_scores.uses_threshold(run.compiled, threshold) and not self._playback.busy
        if is_needed and run not in self._curves and run_scores.missing_epochs(run):
            self._curves[run] = run_scores.replaying_probabilities(run)
            self._wake()
        return run_scores.accuracy_curve(run, threshold)

    def forget(self) -> None:
        """Drop all work. The views ask again for whatever they still show."""
        self._timer.stop()
        self._scores.clear()
        self._curves.clear()

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start(_DELAY_MILLISECONDS)

    def _work(self) -> None:
        dialog = QApplication.activeModalWidget()
        if self._playback.busy or (dialog and dialog.objectName() == "progress"):
            # Another thread is using the run.
            self._timer.start(_DELAY_MILLISECONDS)
            return
        if self._scores:
            has_news = _work_on_first(self._scores)
        else:
            has_news = _work_on_first(self._curves)
            has_news = has_news or time.perf_counter() > self._redrawn + _REDRAW_SECONDS
        if not self.is_idle:
            self._timer.start(0)
        if has_news:
            self._redrawn = time.perf_counter()
            self.measured.emit()


def _work_on_first(jobs: dict[Key, Iterator[None]]) -> bool:
    """Give the oldest job one slice of time. Return whether it has ended, and so been removed."""
    key = next(iter(jobs))
    deadline = time.perf_counter() + _SLICE_SECONDS
    for _ in jobs[key]:
        if time.perf_counter() > deadline:
            return False
    del jobs[key]
    return True
