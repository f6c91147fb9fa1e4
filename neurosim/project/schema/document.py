"""The project, as an immutable value. The fields of these records are keys of the file.

A field with `field(name=...)` is saved under that name.

`project/editing` makes changed copies of a project, `project/compiling` prepares one for the
engine, and `project/files` reads and writes it.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from neurosim.data.rows import Numbers
from neurosim.engine.settings import Conventions, Record, Training
from neurosim.project.schema.lesson import Lesson
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.project.schema.network import Count, Cutoff, NetworkConfig, Notation, PlaybackSettings
from neurosim.project.schema.stored_data import StoredData

# The version of the file format. `project/migrations` brings older files up to it.
FORMAT = 3
# The most input columns, or target columns, that can be added by hand in the window.
MOST_TYPED_COLUMNS = 100
# Why a run stopped before its last epoch.
Verdict = Literal["converged", "diverged", "stopped_early"]


class MidRunChange(Record, frozen=True):
    """The settings that the user changed during a run, after `updates_done` batches were learned.

    A replay of the run applies them again at the same point.
    """

    updates_done: Count = field(name="update")
    training: Training
    # Indices in the flat vector of weights: those that do not learn, those that count as 0, and
    # those that were given a new value, each with that value.
    frozen: tuple[Count, ...] = ()
    cut: tuple[Count, ...] = ()
    weights: tuple[tuple[Count, float], ...] = ()


class SavedRun(Record, frozen=True):
    """A run in a file: how it started, what changed on the way, and checkpoints to replay from."""

    network: NetworkConfig
    training: Training
    conventions: Conventions
    # How many examples it has seen, and how many at the moment that was on screen.
    step: Count
    shown: Count
    # The scores that its learning curves show.
    curves: Numbers
    # For each checkpoint, its number of updates and its count of mistakes.
    checkpoint_counts: Numbers = field(name="marks")
    # For each checkpoint, the weights and the optimizer's state.
    checkpoints: Numbers
    changes: tuple[MidRunChange, ...] = ()
    verdict: Verdict | None = None
    name: str = ""
    # The data that it trained on, or None if that is the project's.
    data: StoredData | None = None
    # It started from the weights of an earlier run, rather than from the project's.
    carried: bool = False
    # For each checkpoint, the state of the source of examples. A plain table has none.
    source_states: Numbers | None = None


class ExperimentResult(Record, frozen=True):
    """A race or a tuning that has been run: what it was given, and what it found.

    A race trains several settings side by side, and a tuning compares them by cross-validation.
    """

    data: StoredData
    network: NetworkConfig
    training: Training
    conventions: Conventions
    # Each setting that was varied, with the values that were tried.
    trials: tuple[tuple[str, tuple[str, ...]], ...]
    # By name, a race's number of seeds, or a tuning's number of folds and size of sample.
    counts: tuple[tuple[str, Count], ...]
    # The arrays that `BackgroundJob.findings` returned.
    findings: tuple[Numbers, ...]
    seconds: float = 0
    finished: bool = True
    # See `SavedExperiment.page_compare`.
    page_compare: tuple[str, ...] = field(default=(), name="page")
    # Its accuracies were measured at this threshold.
    threshold: Cutoff = 0.5


class SavedExperiment(Record, frozen=True):
    """The form of the race or of the tuning, and its latest result on each recent data set."""

    # Each setting's name, with the text that was typed for its values.
    typed: tuple[tuple[str, str], ...] = ()
    counts: tuple[tuple[str, int], ...] = ()
    outcomes: Annotated[tuple[ExperimentResult, ...], Meta(max_length=100)] = ()
    # If a lesson's page filled the form in, what that page compares, such as "rate=0.1,1". Each
    # page has its own outcome.
    page_compare: tuple[str, ...] = field(default=(), name="page")


class TestScore(Record, frozen=True):
    """The scores seen on the test set, with a digest of the weights and rows that gave them."""

    digest: str
    loss: float | None = None
    accuracy: float | None = None
    rmse: float | None = None


ReportPart = Literal["data", "network", "scores", "runs", "tuning", "confusion", "test"]


class ReportForm(Record, frozen=True):
    """The author's choices for a report: a name, some text, and which parts it has."""

    author: str = ""
    # The author's own paragraphs, separated by blank lines.
    text: str = field(default="", name="words")
    left_out: tuple[ReportPart, ...] = ()
    # The panes that it has as figures.
    views: tuple[str, ...] = ()


class Project(Record, frozen=True):
    """Everything that is saved: the data, the network, the settings, the runs and any lesson."""

    data: StoredData
    network: NetworkConfig
    format: int = FORMAT
    title: str = ""
    training: Training = Training()
    conventions: Conventions = Conventions()
    notation: Notation = Notation()
    # How fast Train runs in the window, and how much one press of Step does.
    view: PlaybackSettings = PlaybackSettings()
    # Of two classes: the probability from which the answer is the second. Training ignores it.
    threshold: Cutoff = 0.5
    # How often the scores on the test set have been looked at.
    test_opened: Count = 0
    test_scores: tuple[TestScore, ...] = ()
    race: SavedExperiment = SavedExperiment()
    tuning: SavedExperiment = SavedExperiment()
    report: ReportForm = ReportForm()
    lesson: Lesson | None = None
    # The page that the rest of the project belongs to, from 0; none before the lesson is begun.
    page: Count | None = None
    work: StudentWork = StudentWork()
    # The class's hand-ins and marks. It is empty except in the teacher's copy of some homework.
    marks: Markbook = Markbook()
    # Only a project on its way to or from a file holds runs: the live one, and those kept.
    run: SavedRun | None = None
    runs: Annotated[tuple[SavedRun, ...], Meta(max_length=1000)] = ()


# The fields of a project that hold results. No edit and no undo takes them away.
# `test_opened` is not among them, since undoing back to data with other columns does restore it.
FINDINGS = ("test_scores", "race", "tuning", "report", "marks")


class FileHeader(Struct):
    """The keys that are read first, to tell whether a file is a project that we can open.

    Every format has `format`. Only the answers that a web page saves have `assignment`.
    """

    format: int = FORMAT
    assignment: str = ""
