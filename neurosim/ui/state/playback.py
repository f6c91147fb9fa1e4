"""Plays a run: stepping, pacing and rewinding, with the heavy work on the worker's thread."""

import time
from typing import Literal, Protocol

from PySide6.QtCore import QCoreApplication, QObject, Qt, QTimer, Signal

from neurosim.engine.settings import MOST_EPOCHS
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.stages import Position, moved
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.lab.runs.worker import Worker
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import Grain

FRAME_SECONDS = 0.028
SECONDS_PER_STEP = {"slow": 1.0, "medium": 0.25}
# At the fast pace a whole run takes about this long, if the computer can keep up.
FAST_SECONDS = 6
# Whatever is quicker than this is done at once, on the window's thread.
_AT_ONCE_SECONDS = 0.03

# How a position was reached: by Step, by a click on one of its example's numbers, by any other
# single move, or by training.
Arrival = Literal["stepped", "picked", "jumped", "trained"]


class PlaybackHost(Protocol):
    """What playback needs of the session."""

    open_project: OpenProject

    @property
    def project(self) -> Project: ...
    def place(self, position: Position, arrival: Arrival = ...) -> None: ...
    def say(self, text: str, bad: bool = False) -> None: ...


class Playback(QObject):
    """Moves the session's position through its run, and has the worker train the run as needed.

    While the worker trains, a timer shows the run's newest step about 35 times a second.
    """

    # The position on screen has moved, or playing has begun or ended.
    changed = Signal()

    def __init__(self, session: PlaybackHost, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.worker = Worker()
        self.playing = False
        # The step at which playing ends.
        self._goal = 0
        # The end of a single move that is too slow to make at once, and how it counts as reached.
        self._destination: Position | None = None
        self._arrival: Arrival = "jumped"
        # The view is at the run's newest step, and moves with it.
        self._following = False
        self._last_frame_time = 0.0
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def busy(self) -> bool:
        """Whether it is playing, or is on its way to a distant position."""
        return self.playing or self._destination is not None

    @property
    def is_playing_fast(self) -> bool:
        """Whether it moves too fast for single numbers to be read."""
        return self.busy and self._session.project.view.pace not in SECONDS_PER_STEP

    def toggle(self) -> None:
        """Do what a click on Train does: pause if it is busy, and otherwise play."""
        if self.busy:
            self.pause()
        else:
            self.play()

    def play(self) -> None:
        """Go on to the epoch limit. From there, go on for as many epochs again."""
        self.resume()
        self.changed.emit()

    def resume(self) -> None:
        """Play, without telling the views."""
        session = self._session
        run, step = session.open_project.run, session.open_project.position.step
        if run.verdict and step >= run.result_step:
            session.say(verdict_text(run), bad=run.verdict == "diverged")
            return
        limit = max(session.project.training.epochs, 1) * run.compiled.training_count
        self._goal = min((step // limit + 1) * limit, MOST_EPOCHS * run.compiled.training_count)
        self.playing = True
        self._following = step >= run.step
        self._destination = None
        self._last_frame_time = time.perf_counter() - FRAME_SECONDS
        session.say("")
        self._timer.start(0)

    def pause(self) -> None:
        was_busy = self.busy
        self.halt()
        if was_busy:
            self.changed.emit()

    def halt(self) -> None:
        """Stop, and bring the position up to date, without telling the views."""
        self._timer.stop()
        self.worker.pause()
        run = self._session.open_project.run
        was_playing_fast, position = self.is_playing_fast, self._session.open_project.position
        if self._following and run.step > position.step:
            position = Position(run.step)
        self.playing = False
        self._following = False
        self._destination = None
        if was_playing_fast or position != self._session.open_project.position:
            self._session.place(position, "trained" if was_playing_fast else "jumped")

    def step(self, grain: Grain | None = None, forward: bool = True) -> None:
        """Move by one step of this size, or else of the size that the user has chosen."""
        self.halt()
        self._session.say("")
        self._move(
            self._next_position(grain, forward), "jumped" if grain else self._arrival_by_step
        )

    def go_to(self, position: Position, arrival: Arrival = "jumped") -> None:
        self.halt()
        self._move(position, arrival)

    def close(self) -> None:
        self.halt()
        self.worker.close()

    @property
    def _arrival_by_step(self) -> Arrival:
        return "jumped" if self._session.project.view.grain == "epoch" else "stepped"

    def _next_position(self, grain: Grain | None = None, forward: bool = True) -> Position:
        open_project = self._session.open_project
        return moved(
            open_project.run.compiled,
            open_project.position,
            grain or open_project.project.view.grain,
            forward,
        )

    def _move(self, position: Position, arrival: Arrival) -> None:
        """Go to a position at once if that is quick, and otherwise have the worker get there."""
        run = self._session.open_project.run
        if run.seconds_to(position.step) < _AT_ONCE_SECONDS:
            run.advance(position.step)
            self._arrive(position, arrival)
        else:
            self._arrival = arrival
            self._destination = position
            self._following = position.step > run.step
            self.worker.train(run, position.step)
            self._timer.start(round(1000 * FRAME_SECONDS))
            self.changed.emit()

    def _arrive(self, position: Position, arrival: Arrival) -> None:
        """Show a position, and stop playing if the run or the epochs to play end there."""
        session, run = self._session, self._session.open_project.run
        if run.verdict and position >= Position(run.step):
            position = Position(run.result_step)
            self.playing = False
            session.say(verdict_text(run), bad=run.verdict == "diverged")
        if position.step >= self._goal:
            self.playing = False
        if not self.playing:
            self.worker.pause()
            self._following = False
        session.place(position, arrival)
        self.changed.emit()

    def _tick(self) -> None:
        """Show and paint one frame, and set the timer for the next."""
        began = time.perf_counter()
        if failure := self.worker.failure:
            self.worker.failure = None
            self.pause()
            raise failure
        self.worker.hold(0.2)
        held = time.perf_counter()
        frame_seconds = self._show_next_frame(began)
        # Painting now, while the worker stands aside, is quicker for both.
        for _ in range(2):
            QCoreApplication.sendPostedEvents()
        self.worker.hold(0)
        if self.busy and not self._timer.isActive():
            # However slow the painting is, the worker gets about half of the time.
            now = time.perf_counter()
            rest_of_frame = frame_seconds - (now - began)
            owed_to_worker = min(now - held, 0.1) - (held - began)
            self._timer.start(round(1000 * max(rest_of_frame, owed_to_worker, 0)))

    def _show_next_frame(self, now: float) -> float:
        """Move on as the pace requires, and return the seconds until the next frame."""
        session = self._session
        run, step = session.open_project.run, session.open_project.position.step
        pace = session.project.view.pace
        if self._destination and self.worker.is_idle:
            position = self._destination
            self._destination = None
            self._arrive(position, self._arrival)
        elif self._destination:
            if self._following and run.step > step:
                session.place(Position(run.step), "trained")
                self.changed.emit()
        elif self.playing and pace in SECONDS_PER_STEP:
            self.worker.pause()
            self._following = False
            self._move(self._next_position(), self._arrival_by_step)
            return SECONDS_PER_STEP[pace]
        elif self.playing:
            self._race(now)
        return FRAME_SECONDS

    def _examples_per_second(self) -> float:
        """Return how fast the position moves at the two quick paces."""
        project, run = self._session.project, self._session.open_project.run
        if project.view.pace == "flat_out":
            # Only a replay of the past is paced by this, and it takes a second.
            return run.step
        epoch_size = run.compiled.training_count
        epochs: float = project.training.epochs
        if run.training.rule == "perceptron":
            # It usually stops by itself within a few epochs.
            epochs = min(epochs, 6 + 3 * self._session.open_project.position.step / epoch_size)
        return epochs * epoch_size / FAST_SECONDS

    def _race(self, now: float) -> None:
        """Show how far the run has got, and tell the worker how far to go by the next frame."""
        session = self._session
        run, step = session.open_project.run, session.open_project.position.step
        epoch_size = run.compiled.training_count
        elapsed = min(now - self._last_frame_time, 1)
        flat_out = session.project.view.pace == "flat_out"
        examples_due = self._examples_per_second() * elapsed
        if examples_due < 1 and elapsed < 1 and not flat_out:
            return
        stride = max(round(examples_due), 1)
        self._last_frame_time = now

        def ahead(start: int) -> int:
            """Return the step that is one stride on. A long stride ends with a whole epoch."""
            step = start + stride
            if stride >= epoch_size:
                step -= step % epoch_size
            return min(step, self._goal)

        reached = run.step if self._following else min(ahead(step), run.step)
        if run.seconds_to(reached) > _AT_ONCE_SECONDS and not self._following:
            # Replaying the past of a large network would take as long as learning it did.
            reached = min(run.step, self._goal)
        self._following = reached == run.step
        if self._following and reached < self._goal:
            self.worker.train(run, self._goal if flat_out else ahead(reached))
        if reached > step or run.verdict or reached >= self._goal:
            self._arrive(Position(reached), "trained")
        elif elapsed >= FRAME_SECONDS:
            self.changed.emit()
