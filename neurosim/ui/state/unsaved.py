"""What the user has made and not saved. Only that is asked about, or copied for recovery.

Whatever one press brings back is not work: a lesson's page, an example, a data set that ships,
a position in a run, the pace, or a few seconds of training.
"""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.engine.arithmetic import floats
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.language import tr, tr_noop
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page

# Training counts as work once it would take about this long to do again.
LONG_SECONDS = 10
_MOST_READY_MADE = 40

LESSON = tr_noop("the lesson that you wrote")
ANSWERS = tr_noop("your answers")
MARKS = tr_noop("the class list and its marks")
REPORT = tr_noop("your report")
DATA = tr_noop("your data")
NETWORK = tr_noop("your changes to the network")
SETTINGS = tr_noop("the settings that you changed")
RUNS = tr_noop("your runs")
TRAINING = tr_noop("the network that you trained")
RACE = tr_noop("the results of your race")
TUNING = tr_noop("the results of your tuning")
TEST_SCORE = tr_noop("your score on the test set")
TITLE = tr_noop("the title that you typed")
ANYTHING = tr_noop("your work")

# Where the data of a new project came from. What was pasted or collected has no file.
NewData = Literal["file", "no file"]


class RunState(NamedTuple):
    """A run as it was at one time, since a run goes on growing."""

    run: Run
    name: str
    step: int


class Fingerprint(NamedTuple):
    """All that a saved file would hold, in a form that is quick to take and to compare."""

    project: Project
    live: RunState
    kept: tuple[RunState, ...]

    @staticmethod
    def of(open_project: OpenProject) -> "Fingerprint":
        live, *kept = (
            RunState(run, run.name, run.step) for run in (open_project.run, *open_project.kept)
        )
        return Fingerprint(open_project.project, live, tuple(kept))


class SetUp(NamedTuple):
    """What a user can edit of a run. Training it or rewinding it changes none of this."""

    data: Data
    layers: object
    weights: object
    seed: int
    settings: object


# A large network's starting weights take a while to go through.
_SET_UPS: WeakKeyDictionary[Run, SetUp] = WeakKeyDictionary()


def _set_up_of(run: Run) -> SetUp:
    if run not in _SET_UPS:
        compiled, start = run.compiled, run.compiled.project
        changes = (compiled.first_change, *run.changes)
        typed = [(change.updates_done, change.weights) for change in changes if change.weights]
        switches = {(change.frozen, change.cut) for change in changes}
        trainings = {replace(change.training, epochs=0) for change in changes}
        dropout = start.network.input_dropout, [layer.dropout for layer in start.network.layers]
        _SET_UPS[run] = SetUp(
            start.data,
            layers=(compiled.architecture.specs, typed, switches),
            weights=hash(floats(compiled.start).tobytes()),
            seed=start.training.seed,
            settings=(trainings, start.conventions, dropout),
        )
    return _SET_UPS[run]


class ReadyMade(NamedTuple):
    """Something that came on screen without being made: a file, a page's scene or an example."""

    set_up: SetUp
    # The settings on which no run depends.
    others: object
    title: str

    @staticmethod
    def of(project: Project, run: Run) -> "ReadyMade":
        others = project.training.epochs, project.threshold, project.notation
        return ReadyMade(_set_up_of(run), others, project.title)


class SaveHost(Protocol):
    """What the save tracker needs of the session."""

    open_project: OpenProject


class SaveTracker:
    """Remembers what was last saved or opened, to compare the session's project with."""

    def __init__(self, session: SaveHost) -> None:
        self._session = session
        self._saved: Fingerprint | None = None
        self._new_data: NewData | None = None
        self._ready_made: deque[ReadyMade] = deque(maxlen=_MOST_READY_MADE)
        self.mark_saved()

    @property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint.of(self._session.open_project)

    @property
    def is_unsaved(self) -> bool:
        """Whether saving would write something new, be it the user's work or not."""
        saved, now = self._saved, self.fingerprint
        if not saved:
            return True
        is_same_run = now.live == saved.live or not (now.live.step or saved.live.step)
        is_same_project = replace(now.project, view=saved.project.view) == saved.project
        return not (is_same_project and is_same_run and now.kept == saved.kept)

    @property
    def unsaved_work(self) -> list[str]:
        """What the user has made since the project was opened or saved, as texts for `tr`."""
        open_project = self._session.open_project
        return _made_by_user(open_project, self._saved, self._ready_made, self._new_data)

    @property
    def is_edited(self) -> bool:
        """Whether the data, the network or a setting is not as it came."""
        return any(_edited_parts(self._session.open_project, self._ready_made).values())

    def mark_saved(self, fingerprint: Fingerprint | None = None) -> None:
        """Count the project as saved: as it is now, or as it was when a fingerprint was taken."""
        saved = self._saved = fingerprint or self.fingerprint
        self._new_data = None
        self._ready_made.clear()
        self._ready_made.append(ReadyMade.of(saved.project, saved.live.run))

    def mark_unsaved(self) -> None:
        """Count everything as the user's unsaved work."""
        self._saved = None

    def mark_new_data(self, origin: NewData) -> None:
        """Note that the project has just been begun on data that the user brought."""
        self._new_data = origin

    def note_ready_made(self, open_project: OpenProject) -> None:
        """Note that this came from an example or a lesson's page, and so is not work."""
        self._ready_made.append(ReadyMade.of(open_project.project, open_project.run))


def _made_by_user(
    open_project: OpenProject,
    saved: Fingerprint | None,
    ready_made: Sequence[ReadyMade],
    new_data: NewData | None,
) -> list[str]:
    """Return what has been made since it was saved, each as a text for `tr`.

    With nothing `saved`, as after a recovery, all of it is the user's.
    """
    project = open_project.project
    old = saved.project if saved else Project(project.data, project.network)
    has_written = project.lesson != old.lesson and (bool(old.lesson) or not _is_blank(project))
    found = {
        LESSON: has_written,
        ANSWERS: project.work.answers != old.work.answers,
        MARKS: project.marks != old.marks,
        REPORT: replace(project.report, left_out=()) != replace(old.report, left_out=()),
    }
    if not saved:
        return [text for text, is_made in found.items() if is_made] or [ANYTHING]
    # By run: how it stood when it was saved.
    states = {state.run: state for state in (saved.live, *saved.kept)}
    # While a lesson is being written, the edits are its scenes.
    if not has_written:
        found |= _edited_parts(open_project, ready_made)
    # A data file that has only been looked at can simply be opened again.
    if new_data == "no file" or (new_data and (open_project.run.step or open_project.kept)):
        found[DATA] = True
    found[TRAINING] = _has_trained_long(open_project.run, states)

    def is_work(kept_run: Run) -> bool:
        if _has_trained_long(kept_run, states):
            return True
        return not (has_written or kept_run in states or _is_ready_made(kept_run, ready_made))

    has_renamed = any(_is_renamed(run, states) for run in (open_project.run, *open_project.kept))
    found[RUNS] = has_renamed or any(map(is_work, open_project.kept))
    found[RACE] = project.race.outcomes != old.race.outcomes
    found[TUNING] = project.tuning.outcomes != old.tuning.outcomes
    found[TEST_SCORE] = project.test_scores != old.test_scores
    return [text for text, is_made in found.items() if is_made]


def _edited_parts(open_project: OpenProject, ready_made: Sequence[ReadyMade]) -> dict[str, bool]:
    """Return, for each part, whether it differs from what last came ready made.

    Nothing counts as edited if the whole is as it came at some earlier time.
    """
    now = ReadyMade.of(open_project.project, open_project.run)
    if any(now == earlier for earlier in reversed(ready_made)):
        return {}
    given = ready_made[-1]
    new, old = now.set_up, given.set_up
    has_data = not new.data.recipe and new.data.source_cells() != old.data.source_cells()
    has_network = new.layers != old.layers or (new.seed == old.seed and new.weights != old.weights)
    has_settings = (new.settings, new.data, now.others) != (old.settings, old.data, given.others)
    # Other inputs bring a network that suits them, and other data its own settings and title.
    is_refitted = (new.data.inputs, new.data.features) != (old.data.inputs, old.data.features)
    return {
        DATA: has_data,
        NETWORK: has_network and not is_refitted,
        SETTINGS: has_settings and not has_data,
        TITLE: now.title != given.title and bool(now.title) and not has_data,
    }


def beyond_the_course(made: list[str], open_project: OpenProject, shows_runs: bool) -> list[str]:
    """Return the work in `made` that a lesson of the course neither asks for nor remembers."""
    is_own = open_project.project.data.is_users_own
    has_names = any(run.name for run in (open_project.run, *open_project.kept))
    counts = {MARKS: True, REPORT: True, DATA: is_own, RUNS: shows_runs or has_names}
    return [text for text in made if counts.get(text)]


def question(made: Iterable[str], file_name: str) -> str:
    """Return the text that asks whether to save these things, in this file if it has a name."""
    *others, things = map(tr, made)
    if others:
        things = tr("{these} and {that}", these=", ".join(others), that=things)
    if file_name:
        return tr("Do you want to save {things} in “{name}”?", things=things, name=file_name)
    return tr("Do you want to save {things}?", things=things)


def _is_blank(project: Project) -> bool:
    """Return whether a lesson is as the editor begins it: one page, with only a scene."""
    lesson = project.lesson
    if not lesson:
        return True
    pages = tuple(replace(page, scene=None) for page in lesson.pages)
    return replace(lesson, pages=pages, title="") == Lesson((Page(),))


def _is_ready_made(run: Run, ready_made: Sequence[ReadyMade]) -> bool:
    return any(_set_up_of(run) == earlier.set_up for earlier in reversed(ready_made))


def _is_renamed(run: Run, saved: Mapping[Run, RunState]) -> bool:
    return run.name != (saved[run].name if run in saved else "")


def _has_trained_long(run: Run, saved: Mapping[Run, RunState]) -> bool:
    saved_updates = run.compiled.updates_at(saved[run].step) if run in saved else 0
    return (run.updates - saved_updates) * run.seconds_per_update >= LONG_SECONDS
