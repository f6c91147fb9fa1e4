"""An experiment that runs on a thread of its own, while others read its progress and results."""

import threading
import time
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from neurosim.data.table import Data, Numbers
from neurosim.engine.arithmetic import Array
from neurosim.lab.experiments.trials import Candidate, Trials, read_trials
from neurosim.language import InputError, tr
from neurosim.project.schema.document import ExperimentResult, Project
from neurosim.project.target_coding import recoded


class BackgroundJob:
    candidates: list[Candidate]

    def __init__(self, project: Project, trials: Trials) -> None:
        self.project, self.trials = project, trials
        self.failure: Exception | None = None
        self.seconds = 0.0
        self._expected = self._done = self._began = 0.0
        self._stop, self._counting = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._work, name="experiment", daemon=True)

    def run(self) -> None:
        """Do all of the work, on the caller's thread."""
        raise NotImplementedError

    @property
    def counts(self) -> dict[str, int]:
        """What it was made with, besides the project and the trials."""
        raise NotImplementedError

    def findings(self) -> list[Array]:
        """All that it has found so far."""
        raise NotImplementedError

    def take(self, findings: Sequence[Array]) -> None:
        """The reverse of `findings`. Raises ValueError or IndexError for any that do not fit."""
        raise NotImplementedError

    def outcome(self) -> ExperimentResult:
        project = self.project
        return ExperimentResult(
            project.data,
            project.network,
            project.training,
            project.conventions,
            tuple((name, tuple(values)) for name, values in self.trials.items()),
            tuple(self.counts.items()),
            tuple(map(Numbers, self.findings())),
            self.seconds,
            self.finished,
            threshold=project.threshold,
        )

    @classmethod
    def of(cls, outcome: ExperimentResult) -> Self:
        """As it was when it ended, with nothing trained again."""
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
            job.take([numbers.array.astype(float) for numbers in outcome.findings])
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
        """It was started, and went on to its end."""
        return bool(self.seconds) and not (self.running or self.cancelled or self.failure)

    @property
    def share(self) -> float:
        return min(self._done / self._expected, 1) if self._expected else 0

    @property
    def seconds_left(self) -> float | None:
        """By the pace so far; None until there is one."""
        share, spent = self.share, time.perf_counter() - self._began
        return spent * (1 - share) / share if share and spent > 0.3 else None

    def expect(self, work: float) -> None:
        self._began, self._expected = time.perf_counter(), work

    def advanced(self, work: float) -> bool:
        """Count some work as done. Says whether to go on."""
        with self._counting:
            self._done += work
        return not self.cancelled

    def last_at_least(self, seconds: float) -> None:
        """Wait until the share done is no further on than in a job of this length."""
        if (early := self.share * seconds - (time.perf_counter() - self._began)) > 0.005:
            self._stop.wait(early)

    def _work(self) -> None:
        began = time.perf_counter()
        try:
            self.run()
        except Exception as error:
            self.failure = error
        self.seconds = time.perf_counter() - began


def is_alike(one: Data, other: Data) -> bool:
    """Whether an outcome on one says something of the other.

    Augmentation is a setting to try, and truth is written as the rule that is tried needs.
    """
    return recoded(replace(one, augmentation=other.augmentation), 0) == recoded(other, 0)
