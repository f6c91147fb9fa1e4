"""The experiment lab's state. It belongs to the session, so it outlives a change of theme."""

from collections.abc import Iterable
from typing import Generic, TypeVar
from weakref import WeakSet

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from neurosim.lab.job import Job
from neurosim.lab.race import Race
from neurosim.lab.run import Run
from neurosim.lab.scoring import Report
from neurosim.lab.trials import SETTINGS, Trials, read_trials, value_text
from neurosim.lab.tuning import Tuning
from neurosim.language import InputError, show_list, tr
from neurosim.project.edits import Edit
from neurosim.ui.session import Session

AnyJob = TypeVar("AnyJob", bound=Job)
_POLL_MILLISECONDS = 80


class Experiment(QObject, Generic[AnyJob]):
    """What is typed into a race or a tuning, and the latest one that was started."""

    changed = Signal()

    def __init__(self, session: Session, texts: Iterable[str], **numbers: int) -> None:
        super().__init__(session)
        self._session = session
        self.job: AnyJob | None = None
        # For each setting, its values as they were typed; then the seeds, the folds and so on.
        self.typed: dict[str, str] = {}
        self.numbers = numbers
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        session.changed.connect(self._drop_if_stale)
        self.preset(texts)

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def finished(self) -> bool:
        return bool(self.job and self.job.finished and not self.running)

    @property
    def trials(self) -> Trials:
        return read_trials(f"{name}={text}" for name, text in self.typed.items())

    def preset(self, texts: Iterable[str], **numbers: int) -> None:
        """Fill in the form from texts such as "rate=0.03,0.1", and forget the last results."""
        self.typed = {name: listed(values) for name, values in read_trials(texts).items()}
        self.numbers |= numbers
        self.clear()

    def start(self, job: AnyJob) -> None:
        self.stop()
        self._session.playback.pause()
        self.job = job
        job.start()
        self._timer.start()
        self.changed.emit()

    def stop(self) -> None:
        if self.job and self.running:
            self.job.cancel()
            self.job.wait()
            self._timer.stop()
            self.changed.emit()

    def clear(self) -> None:
        self.stop()
        self.job = None
        self.changed.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The work ends with the window."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.stop()
        return False

    def _poll(self) -> None:
        job = self.job
        assert job
        if job.running:
            self.changed.emit()
            return
        self._timer.stop()
        self._session.changed.emit()
        if isinstance(job.failure, InputError):
            self._session.say(job.failure.cause, True)
        elif job.failure:
            raise job.failure

    def _drop_if_stale(self) -> None:
        """Results say nothing about other data."""
        if job := self.job:
            known = (job.project, *(candidate.project for candidate in job.candidates))
            if all(project.data != self._session.project.data for project in known):
                self.clear()


class Lab(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.race: Experiment[Race] = Experiment(session, [_usual("rate")], seeds=1)
        self.tuning: Experiment[Tuning] = Experiment(
            session, ["rate=0.01,0.03,0.1", _usual("l2")], folds=5, sample=0
        )
        # The runs that the comparison leaves out.
        self.unticked: WeakSet[Run] = WeakSet()
        # The run and the step whose test scores were last looked at, and those scores.
        self.opened: tuple[Run, int, Report] | None = None

    @staticmethod
    def of(session: Session) -> "Lab":
        return session.findChild(Lab) or Lab(session)


def listed(values: Iterable[str]) -> str:
    """Values as the user's language lists them."""
    return show_list(map(value_text, values))


def restart_with(session: Session, edit: Edit) -> None:
    """Keep the run in hand, and train a new one from its start with this edit."""
    session.alter(lambda bench: bench._replace(project=edit(bench.project)).reset(), play_on=False)
    if session.allows("train"):
        session.playback.play()


def named_runs(session: Session) -> dict[Run, str]:
    """The kept runs, oldest first, then the live one if it has an epoch; each with its name."""
    bench = session.bench
    runs = {run: run.name or tr("Run {n}", n=n) for n, run in enumerate(bench.kept, 1)}
    return runs | ({bench.run: bench.run.name or tr("This run")} if bench.run.epochs else {})


def _usual(name: str) -> str:
    return f"{name}={SETTINGS[name].usual}"
