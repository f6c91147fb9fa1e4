"""Training in the background, a short slice at a time. The window only polls the run."""

import threading
import time

from neurosim.lab.runs.run import Run

SLICE_SECONDS = 0.004


class Worker:
    def __init__(self) -> None:
        self.failure: Exception | None = None
        self._job: tuple[Run, int] | None = None
        self._busy = self._closed = False
        self._held_until = 0.0
        self._signal = threading.Condition()
        self._thread: threading.Thread | None = None

    @property
    def is_idle(self) -> bool:
        return self._job is None and not self._busy

    def train(self, run: Run, step: int) -> None:
        """Train a run as far as a step, or replay it to one, in place of any earlier job."""
        with self._signal:
            self._job = run, step
            self._signal.notify_all()
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="training", daemon=True)
            self._thread.start()

    def pause(self, patience: float = 0.02) -> None:
        """Drop the job, and wait a little for the slice under way."""
        with self._signal:
            self._job = None
            self._signal.wait_for(lambda: not self._busy, patience)

    def hold(self, seconds: float) -> None:
        """Stand aside for at most this long: two Python threads only slow each other down."""
        with self._signal:
            self._held_until = time.perf_counter() + seconds
            self._signal.notify_all()
            if seconds:
                self._signal.wait_for(lambda: not self._busy, 1.5 * SLICE_SECONDS)

    def close(self) -> None:
        with self._signal:
            self._job, self._closed = None, True
            self._signal.notify_all()
        if self._thread:
            self._thread.join()

    def _work(self) -> None:
        last, size = None, 1.0
        while job := self._wait_for_job():
            run, goal = job
            if run is not last:
                last, size = run, SLICE_SECONDS / run.seconds_per_update
            began = time.perf_counter()
            try:
                done = run.approach(goal, max(round(size), 1))
            except Exception as error:
                self.failure, done = error, True
            size = max(size * min(SLICE_SECONDS / (time.perf_counter() - began + 1e-6), 2), 1)
            with self._signal:
                if self._job is job and done:
                    self._job = None
                self._busy = False
                self._signal.notify_all()

    def _wait_for_job(self) -> tuple[Run, int] | None:
        with self._signal:
            while not self._closed:
                held = self._held_until - time.perf_counter()
                if self._job and held <= 0:
                    self._busy = True
                    return self._job
                self._signal.wait(held if self._job else None)
        return None
