"""What the Race, Tuning and Compare panes remember, apart from their widgets.

An "experiment" is a race or a tuning. It has a form, in which the user types the values to try for
some settings, and a job that trains a network for each combination in the background. The form
and the results of past jobs are saved in the project. All of this belongs to the session, so it
survives when the widgets are made anew for another theme.
"""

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
from neurosim.project.schema.document import ExperimentResult, SavedExperiment
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.state.session import Session

AnyJob = TypeVar("AnyJob", bound=BackgroundJob)

_POLL_MILLISECONDS = 80
# The project saves one result for each data set, which is shown again when that data comes back.
_MOST_SAVED_RESULTS = 12


class ExperimentState(QObject, Generic[AnyJob]):
    """The form, the running job and the saved results of either the race or the tuning."""

    changed = Signal()

    def __init__(
        self,
        session: Session,
        project_field: str,
        job_class: type[AnyJob],
        default_trials: Iterable[str],
        default_numbers: Mapping[str, int],
    ) -> None:
        """`project_field` names the `SavedExperiment` of the project in which it is stored."""
        super().__init__(session)
        self._session = session
        self._project_field = project_field
        self._job_class = job_class
        self._default_trials = tuple(default_trials)
        self._default_numbers = default_numbers
        self._job: AnyJob | None = None
        # The saved result that `_job` stands for, once it has ended.
        self._result: ExperimentResult | None = None
        self._poll_timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._poll_timer.timeout.connect(self._poll)
        session.changed.connect(self._stop_if_data_changed)
        session.leaving.connect(self.stop)

    @property
    def typed(self) -> dict[str, str]:
        """The form's lines: for each setting's name, its values as they were typed."""
        typed = {name: text for name, text in self._saved.typed if name in TRIAL_SETTINGS}
        return typed or _form_lines(self._default_trials)

    @property
    def numbers(self) -> dict[str, int]:
        """The form's whole numbers by name, such as "seeds" or "folds"."""
        saved = dict(self._saved.counts)
        return {name: saved.get(name, default) for name, default in self._default_numbers.items()}

    @property
    def trials(self) -> Trials:
        """The values to try for each setting, parsed from the form."""
        return read_trials(f"{name}={text}" for name, text in self.typed.items())

    @property
    def job(self) -> AnyJob | None:
        """The running job, or else one rebuilt from the saved result for the current data."""
        if self.running:
            return self._job
        data = self._session.project.data
        result = next((saved for saved in self._saved.outcomes if self._is_for(saved, data)), None)
        if result is not self._result:
            self._result = result
            self._job = None
            try:
                self._job = self._job_class.of(result) if result else None
            except InputError as error:
                self._session.say(error.cause, True)
        return self._job if result else None

    @property
    def running(self) -> bool:
        """Whether a job has been started, and its end has not been dealt with yet."""
        return self._poll_timer.isActive()

    @property
    def finished(self) -> bool:
        """Whether there is a job that ran to its end."""
        return bool(self.job and self.job.finished and not self.running)

    def fill_in(self, typed: Mapping[str, str] | None = None, **numbers: int) -> None:
        """Replace all of the form's lines if `typed` is given, and set some of its numbers."""
        lines = tuple((typed or self.typed).items())
        new_numbers = self.numbers | numbers
        if lines != tuple(self.typed.items()) or new_numbers != self.numbers:
            self._save(typed=lines, counts=tuple(new_numbers.items()))

    def preset(self, texts: Iterable[str], **numbers: int) -> None:
        """Fill in the form from texts such as "rate=0.03,0.1"."""
        self.fill_in(_form_lines(texts), **numbers)

    def suit_page(self, compare: tuple[str, ...]) -> None:
        """Fill in the form from a lesson page's texts, such as "rate=0.1,1" and "seeds=3".

        If that page has filled it in already, the student's changes are left alone.
        """
        if compare == self._saved.page_compare:
            return
        self.stop()
        trials = []
        numbers = {}
        for text in compare:
            name, _, value = text.partition("=")
            if name in ("seeds", "folds"):
                numbers[name] = read_whole(value)
            else:
                trials.append(f"{name}={value}")
        self.preset(trials, **numbers)
        self._save(page_compare=compare)

    def start(self, job: AnyJob) -> None:
        """Start a job, after stopping any earlier one and pausing the project's own training."""
        self.stop()
        self._session.playback.pause()
        self._job = job
        job.start()
        self._poll_timer.start()
        self.changed.emit()

    def stop(self) -> None:
        """Cancel the running job, if there is one, and save what it has found so far."""
        if self._job and self.running:
            if self._job.running:
                self._job.cancel()
                self._job.wait()
            self._poll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Stop the job when the watched window closes, though not when it is minimised."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.stop()
        return False

    @property
    def _saved(self) -> SavedExperiment:
        saved: SavedExperiment = getattr(self._session.project, self._project_field)
        return saved

    def _save(self, **fields: object) -> None:
        """Change some fields of the saved experiment. This is not an edit that can be undone."""
        self._session.annotate(**{self._project_field: replace(self._saved, **fields)})
        self.changed.emit()

    def _poll(self) -> None:
        """Announce the job's progress. Once it has ended, save its result and report a failure."""
        job = self._job
        assert job
        if job.running:
            self.changed.emit()
            return
        self._poll_timer.stop()
        result = replace(job.outcome(), page_compare=self._saved.page_compare)
        saved_results = self._saved.outcomes
        if result.findings:
            self._result = result
            others = [saved for saved in saved_results if not self._is_for(saved, result.data)]
            saved_results = (result, *others)[:_MOST_SAVED_RESULTS]
        else:
            self._job = None
            self._result = None
        self._save(outcomes=saved_results)

        if isinstance(job.failure, InputError):
            self._session.say(job.failure.cause, True)
        elif job.failure:
            raise job.failure

    def _is_for(self, result: ExperimentResult, data: Data) -> bool:
        """Return whether a result was found on this data, and for the lesson's current page."""
        return result.page_compare == self._saved.page_compare and is_alike(result.data, data)

    def _stop_if_data_changed(self) -> None:
        data = self._session.project.data
        if self._job and self.running and not is_alike(self._job.project.data, data):
            self.stop()


class SessionExperiments(QObject):
    """A session's race and tuning, and which of its runs the Compare pane leaves out."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.race = ExperimentState(
            session,
            project_field="race",
            job_class=Race,
            default_trials=[_default_trial("rate")],
            default_numbers={"seeds": 1},
        )
        self.tuning = ExperimentState(
            session,
            project_field="tuning",
            job_class=Tuning,
            default_trials=["rate=0.01,0.03,0.1", _default_trial("l2")],
            default_numbers={"folds": 5, "sample": 0},
        )
        # The runs whose ticks the user has removed in the Runs table.
        self.unticked: WeakSet[RunId] = WeakSet()

    @staticmethod
    def of(session: Session) -> "SessionExperiments":
        """Return the session's only instance, which is made when it is first asked for."""
        return session.findChild(SessionExperiments) or SessionExperiments(session)


def values_text(values: Iterable[str]) -> str:
    """Return a setting's values as one text, with the separators of the user's language."""
    return show_list(map(value_text, values))


def restart_with(session: Session, edit: Edit) -> None:
    """Keep the current run, and train a new one from the start with this edit of the project."""
    session.restart(edit)
    if session.allows("train"):
        session.playback.play()


def _default_trial(setting: str) -> str:
    return f"{setting}={TRIAL_SETTINGS[setting].trial_values}"


def _form_lines(texts: Iterable[str]) -> dict[str, str]:
    """Return the form's lines for texts such as "rate=0.03,0.1"."""
    return {name: values_text(values) for name, values in read_trials(texts).items()}
