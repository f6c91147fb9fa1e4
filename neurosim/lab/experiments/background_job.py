"""An experiment that runs on a thread of its own, while others read its progress and results."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Numbers
from neurosim.engine.arithmetic import Array
from neurosim.lab.experiments.trials import Candidate, Trials, read_trials
from neurosim.language import InputError, tr
from neurosim.project.schema.document import ExperimentResult, Project
from neurosim.project.target_coding import recoded


class BackgroundJob(ABC):
    """The thread, the progress and the saving that a race and a tuning have in common.

    Making one only checks the request. `start` does the work on a new thread, and `run` does it on
    the caller's.
    """

    candidates: list[Candidate]

    def __init__(self, project: Project, trials: Trials) -> None:
        self.project = project
        self.trials = trials
        self.failure: Exception | None = None
        self.seconds = 0.0
        # Work is counted in any unit that suits the subclass.
        self._total_work = 0.0
        self._work_done = 0.0
        self._began = 0.0
        self._stop = threading.Event()
        self._progress_lock = threading.Lock()
        self._thread = threading.Thread(target=self._work, name="experiment", daemon=True)

    @abstractmethod
    def run(self) -> None:
        """Do all of the work, on the caller's thread."""

    @property
    @abstractmethod
    def counts(self) -> dict[str, int]:
        """The arguments that it was made with, besides the project and the trials."""

    @abstractmethod
    def findings(self) -> list[Array]:
        """Return all that it has found so far, as arrays to be saved."""

    @abstractmethod
    def load_findings(self, findings: Sequence[Array]) -> None:
        """Take back saved findings. Raises ValueError or IndexError if they do not fit."""

    def outcome(self) -> ExperimentResult:
        """Return its settings and findings as a project file holds them."""
        project = self.project
        return ExperimentResult(
            data=project.data,
            network=project.network,
            training=project.training,
            conventions=project.conventions,
            trials=tuple((name, tuple(values)) for name, values in self.trials.items()),
            counts=tuple(self.counts.items()),
            findings=tuple(map(Numbers, self.findings())),
            seconds=self.seconds,
            finished=self.finished,
            threshold=project.threshold,
        )

    @classmethod
    def of(cls, outcome: ExperimentResult) -> Self:
        """Rebuild a saved job as it was when it ended, without training anything again."""
        project = Project(
            outcome.data,
            outcome.network,
            training=outcome.training,
            conventions=outcome.conventions,
            threshold=outcome.threshold,
        )
        try:
            trials = read_trials(f"{name}={';'.join(values)};" for name, values in outcome.trials)
            job = cls(project, trials, **dict(outcome.counts))
            job.load_findings([numbers.array.astype(float) for numbers in outcome.findings])
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            raise InputError(tr("The saved results do not fit their own settings.")) from error
        job.seconds = outcome.seconds
        if not outcome.finished:
            job.cancel()
        return job

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    @property
    def finished(self) -> bool:
        """Whether it was started, and went on to its end."""
        return bool(self.seconds) and not (self.running or self.cancelled or self.failure)

    @property
    def share(self) -> float:
        """How much of the work is done, from 0 to 1."""
        return min(self._work_done / self._total_work, 1) if self._total_work else 0

    @property
    def seconds_left(self) -> float | None:
        """An estimate from the pace so far, or None until there is a pace."""
        share = self.share
        spent = time.perf_counter() - self._began
        return spent * (1 - share) / share if share and spent > 0.3 else None

    def _begin_progress(self, total_work: float) -> None:
        self._began = time.perf_counter()
        self._total_work = total_work

    def _add_progress(self, work: float) -> None:
        with self._progress_lock:
            self._work_done += work

    def _slow_down_to(self, seconds: float) -> None:
        """Wait until the share done is no further on than in a job of this length."""
        ahead = self.share * seconds - (time.perf_counter() - self._began)
        if ahead > 0.005:
            self._stop.wait(ahead)

    def _work(self) -> None:
        began = time.perf_counter()
        try:
            self.run()
        except Exception as error:
            self.failure = error
        self.seconds = time.perf_counter() - began


def is_alike(one: Data, other: Data) -> bool:
    """Return whether an outcome on one set of data says something about the other.

    They may differ in augmentation, which is a setting to try, and in how true and false are coded,
    which follows the rule that is tried.
    """
    return recoded(replace(one, augmentation=other.augmentation), 0) == recoded(other, 0)
