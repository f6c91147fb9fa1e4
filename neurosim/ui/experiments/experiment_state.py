"""The experiment lab's state. It belongs to the session, so it outlives a change of theme."""

from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar
from weakref import WeakSet

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from neurosim.data.base import Data
from neurosim.lab.experiments.background_job import BackgroundJob, is_alike
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.trials import Trials, read_trials, value_text
from neurosim.lab.experiments.tuning import Tuning
from neurosim.lab.runs.run_record import RunId
from neurosim.language import InputError, read_whole, show_list
from neurosim.project.editing.edits import Edit
from neurosim.project.schema import document
from neurosim.project.schema.document import ExperimentResult
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.state.session import Session

AnyJob = TypeVar("AnyJob", bound=BackgroundJob)
_POLL_MILLISECONDS = 80
# Outcomes on other data are out of sight, and come back with their data.
_MOST_OUTCOMES = 12


class ExperimentState(QObject, Generic[AnyJob]):
    """A race or a tuning: the project's form and outcomes, and the job that is under way."""

    changed = Signal()

    def __init__(
        self, session: Session, key: str, kind: type[AnyJob], usual: Iterable[str], **counts: int
    ) -> None:
        """`key` is its place in the project."""
        super().__init__(session)
        self._session, self._key, self._kind = session, key, kind
        self._usual, self._counts = tuple(usual), counts
        self._job: AnyJob | None = None
        # The outcome that the job stands for, once it has ended.
        self._outcome: ExperimentResult | None = None
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        session.changed.connect(self._stop_if_stale)
        session.leaving.connect(self.stop)

    @property
    def typed(self) -> dict[str, str]:
        """For each setting, its values as they were typed."""
        typed = {name: text for name, text in self._saved.typed if name in TRIAL_SETTINGS}
        return typed or _form(self._usual)

    @property
    def numbers(self) -> dict[str, int]:
        """The seeds, the folds and so on."""
        saved = dict(self._saved.counts)
        return {name: saved.get(name, usual) for name, usual in self._counts.items()}

    @property
    def job(self) -> AnyJob | None:
        """The one under way, or the latest on this data: results say nothing about other data."""
        if self.running:
            return self._job
        data = self._session.project.data
        outcome = next((o for o in self._saved.outcomes if self._is_for(o, data)), None)
        if outcome is not self._outcome:
            self._job, self._outcome = None, outcome
            try:
                self._job = self._kind.of(outcome) if outcome else None
            except InputError as error:
                self._session.say(error.cause, True)
        return self._job if outcome else None

    @property
    def _saved(self) -> document.SavedExperiment:
        saved: document.SavedExperiment = getattr(self._session.project, self._key)
        return saved

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    @property
    def finished(self) -> bool:
        return bool(self.job and self.job.finished and not self.running)

    @property
    def trials(self) -> Trials:
        return read_trials(f"{name}={text}" for name, text in self.typed.items())

    def fill_in(self, typed: Mapping[str, str] | None = None, **numbers: int) -> None:
        form, counts = typed or self.typed, self.numbers | numbers
        if [*form.items()] != [*self.typed.items()] or counts != self.numbers:
            self._keep(typed=tuple(form.items()), counts=tuple(counts.items()))

    def preset(self, texts: Iterable[str], **numbers: int) -> None:
        """Fill in the form from texts such as "rate=0.03,0.1"."""
        self.fill_in(_form(texts), **numbers)

    def suit_page(self, compare: tuple[str, ...]) -> None:
        """Fill in the form for a lesson's page, unless the student is there already."""
        if compare != self._saved.page:
            self.stop()
            pairs = [text.partition("=")[::2] for text in compare]
            counts = {name: read_whole(text) for name, text in pairs if name in ("seeds", "folds")}
            self.preset(("=".join(pair) for pair in pairs if pair[0] not in counts), **counts)
            self._keep(page=compare)

    def start(self, job: AnyJob) -> None:
        self.stop()
        self._session.playback.pause()
        self._job = job
        job.start()
        self._timer.start()
        self.changed.emit()

    def stop(self) -> None:
        if self._job and self.running:
            if self._job.running:
                self._job.cancel()
                self._job.wait()
            self._poll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The work ends with the window."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.stop()
        return False

    def _poll(self) -> None:
        job = self._job
        assert job
        if job.running:
            self.changed.emit()
            return
        self._timer.stop()
        outcome = replace(job.outcome(), page=self._saved.page)
        self._job, self._outcome = (job, outcome) if outcome.findings else (None, None)
        others = [o for o in self._saved.outcomes if not self._is_for(o, outcome.data)]
        self._keep(
            outcomes=(outcome, *others)[:_MOST_OUTCOMES]
            if outcome.findings
            else self._saved.outcomes
        )
        if isinstance(job.failure, InputError):
            self._session.say(job.failure.cause, True)
        elif job.failure:
            raise job.failure

    def _is_for(self, outcome: ExperimentResult, data: Data) -> bool:
        return outcome.page == self._saved.page and is_alike(outcome.data, data)

    def _keep(self, **values: object) -> None:
        self._session.annotate(**{self._key: replace(self._saved, **values)})
        self.changed.emit()

    def _stop_if_stale(self) -> None:
        if (
            self._job
            and self.running
            and not is_alike(self._job.project.data, self._session.project.data)
        ):
            self.stop()


class Lab(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.race = ExperimentState(session, "race", Race, [_usual("rate")], seeds=1)
        usual = ["rate=0.01,0.03,0.1", _usual("l2")]
        self.tuning = ExperimentState(session, "tuning", Tuning, usual, folds=5, sample=0)
        # The runs that the comparison leaves out.
        self.unticked: WeakSet[RunId] = WeakSet()

    @staticmethod
    def of(session: Session) -> "Lab":
        return session.findChild(Lab) or Lab(session)


def listed(values: Iterable[str]) -> str:
    """Values as the user's language lists them."""
    return show_list(map(value_text, values))


def restart_with(session: Session, edit: Edit) -> None:
    """Keep the run in hand, and train a new one from its start with this edit."""
    session.restart(edit)
    if session.allows("train"):
        session.playback.play()


def _usual(name: str) -> str:
    return f"{name}={TRIAL_SETTINGS[name].trial_values}"


def _form(texts: Iterable[str]) -> dict[str, str]:
    return {name: listed(values) for name, values in read_trials(texts).items()}
