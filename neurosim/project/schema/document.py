"""A project, as an immutable value. Its fields are the keys of the project file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from neurosim.data.rows import Numbers
from neurosim.engine.settings import Conventions, Record, Training
from neurosim.project.schema.lesson import Lesson
from neurosim.project.schema.markbook import Markbook, StudentWork
from neurosim.project.schema.network import Count, Cutoff, NetworkConfig, Notation, PlaybackSettings
from neurosim.project.schema.stored_data import StoredData

FORMAT = 3
# Inputs, or outputs, that can be made in the window.
MOST_TYPED_COLUMNS = 100
Verdict = Literal["converged", "diverged", "stopped_early"]


class MidRunChange(Record, frozen=True):
    """What was altered in mid-run, once `update` batches had been learned."""

    update: Count
    training: Training
    # Places in the flat vector of weights and biases.
    frozen: tuple[Count, ...] = ()
    cut: tuple[Count, ...] = ()
    weights: tuple[tuple[Count, float], ...] = ()


class SavedRun(Record, frozen=True):
    """A run: how it started, what changed on the way, and checkpoints to replay it from."""

    network: NetworkConfig
    training: Training
    conventions: Conventions
    # How many examples it has seen, and how many at the moment that was on screen.
    step: Count
    shown: Count
    curves: Numbers
    # For each checkpoint: its number of updates and its mistakes; then all of their values.
    marks: Numbers
    checkpoints: Numbers
    changes: tuple[MidRunChange, ...] = ()
    verdict: Verdict | None = None
    name: str = ""
    # Absent when it is the project's.
    data: StoredData | None = None
    # It started from the weights of an earlier run, rather than from the project's.
    carried: bool = False
    # For each checkpoint, the state of the source of examples. Absent if it has none, as a table.
    source_states: Numbers | None = None


class ExperimentResult(Record, frozen=True):
    """A race or a tuning that has been run: what it was given, and what it found."""

    data: StoredData
    network: NetworkConfig
    training: Training
    conventions: Conventions
    trials: tuple[tuple[str, tuple[str, ...]], ...]
    # Its seeds; or its folds and the size of its sample.
    counts: tuple[tuple[str, Count], ...]
    findings: tuple[Numbers, ...]
    seconds: float = 0
    finished: bool = True
    page: tuple[str, ...] = ()
    # Its accuracies were measured at this threshold.
    threshold: Cutoff = 0.5


class SavedExperiment(Record, frozen=True):
    """A race's or a tuning's form as it was typed, and its latest outcome on each recent table."""

    typed: tuple[tuple[str, str], ...] = ()
    counts: tuple[tuple[str, int], ...] = ()
    outcomes: Annotated[tuple[ExperimentResult, ...], Meta(max_length=100)] = ()
    # What the lesson's page that filled the form in compares. Each such page has its own outcome.
    page: tuple[str, ...] = ()


class TestScore(Record, frozen=True):
    """What an opening of the test set showed, and a digest of the weights and rows behind it."""

    digest: str
    loss: float | None = None
    accuracy: float | None = None
    rmse: float | None = None


ReportPart = Literal["data", "network", "scores", "runs", "tuning", "confusion", "test"]


class ReportForm(Record, frozen=True):
    """What its author adds to a report, and takes from it."""

    author: str = ""
    words: str = ""
    left_out: tuple[ReportPart, ...] = ()
    # The panes that it has as figures.
    views: tuple[str, ...] = ()


class Project(Record, frozen=True):
    data: StoredData
    network: NetworkConfig
    format: int = FORMAT
    title: str = ""
    training: Training = Training()
    conventions: Conventions = Conventions()
    notation: Notation = Notation()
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
    # Only a teacher's original has any.
    marks: Markbook = Markbook()
    # Only a project on its way to or from a file holds runs: the live one, and those kept.
    run: SavedRun | None = None
    runs: Annotated[tuple[SavedRun, ...], Meta(max_length=1000)] = ()


# What is found out or answered, rather than edited: no edit and no undo takes it away.
FINDINGS = ("test_scores", "race", "tuning", "report", "marks")


class FileHeader(Struct):
    """The one key that every format has; and the one that marks a web page's hand-in."""

    format: int = FORMAT
    assignment: str = ""
