"""Training in the background, a short slice at a time. The window only polls the run."""

import threading
import time

from neurosim.lab.runs.run import Run

SLICE_SECONDS = 0.004


class Worker:
    """Owns the training thread, and works on one run at a time."""

    def __init__(self) -> None:
        # The error that ended the latest job, if any did.
        self.failure: Exception | None = None
        # A run, and the step to take it to.
        self._job: tuple[Run, int] | None = None
        self._busy = False
        self._closed = False
        self._held_until = 0.0
        self._condition = threading.Condition()
        self._thread: threading.Thread | None = None

    @property
    def is_idle(self) -> bool:
        return self._job is None and not self._busy

    def train(self, run: Run, step: int) -> None:
        """Train a run as far as a step, or replay it to one, in place of any earlier job."""
        with self._condition:
            self._job = run, step
            self._condition.notify_all()
        if self._thread is None:
            self._thread = threading.Thread(target=self._work, name="training", daemon=True)
            self._thread.start()

    def pause(self, timeout: float = 0.02) -> None:
        """Drop the job, and wait a little for the slice under way."""
        with self._condition:
            self._job = None
            self._condition.wait_for(lambda: not self._busy, timeout)

    def hold(self, seconds: float) -> None:
        """Start no slice for this long, because two Python threads only slow each other down."""
        with self._condition:
            self._held_until = time.perf_counter() + seconds
            self._condition.notify_all()
            if seconds:
                self._condition.wait_for(lambda: not self._busy, 1.5 * SLICE_SECONDS)

    def close(self) -> None:
        """Drop the job, and wait for the thread to end."""
        with self._condition:
            self._job = None
            self._closed = True
            self._condition.notify_all()
        if self._thread:
            self._thread.join()

    def _work(self) -> None:
        last_run = None
        slice_updates = 1.0
        while job := self._wait_for_job():
            run, goal = job
            if run is not last_run:
                last_run = run
                slice_updates = SLICE_SECONDS / run.seconds_per_update
            began = time.perf_counter()
            try:
                done = run.approach(goal, max(round(slice_updates), 1))
            except Exception as error:
                self.failure = error
                done = True
            # The next slice is sized by how long this one took, but at most doubles.
            seconds = time.perf_counter() - began + 1e-6
            slice_updates = max(slice_updates * min(SLICE_SECONDS / seconds, 2), 1)
            with self._condition:
                if self._job is job and done:
                    self._job = None
                self._busy = False
                self._condition.notify_all()

    def _wait_for_job(self) -> tuple[Run, int] | None:
        """Wait until there is a job and no hold, and return the job; or None once closed."""
        with self._condition:
            while not self._closed:
                held = self._held_until - time.perf_counter()
                if self._job and held <= 0:
                    self._busy = True
                    return self._job
                self._condition.wait(held if self._job else None)
        return None
