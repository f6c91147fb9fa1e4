"""A project, as an immutable value. Its fields are the keys of the project file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from neurosim.data.table import Data, Numbers
from neurosim.data.targets import OutputName
from neurosim.engine.settings import Conventions, Document, Portion, Training
from neurosim.engine.starts import StartName

FORMAT = 1
MOST_LAYERS = 64
MOST_UNITS = 4096
MOST_WEIGHTS = 5_000_000

Count = Annotated[int, Meta(ge=0, le=2**62)]
# A connection into a layer: its input (−1 for the bias) and its unit, counted from 0.
Link = tuple[Annotated[int, Meta(ge=-1)], Count]
Grain = Literal["unit", "layer", "phase", "example", "batch", "epoch"]
Pace = Literal["slow", "medium", "fast", "flat_out"]
Verdict = Literal["converged", "diverged", "stopped_early"]


class Layer(Document, frozen=True):
    activation: OutputName
    units: Annotated[int, Meta(ge=1, le=MOST_UNITS)] | None = None
    weights: Numbers | None = None
    biases: Numbers | None = None
    dropout: Portion = 0.0
    frozen: tuple[Link, ...] = ()
    cut: tuple[Link, ...] = ()
    off: tuple[Count, ...] = ()


class Network(Document, frozen=True):
    layers: Annotated[tuple[Layer, ...], Meta(min_length=1, max_length=MOST_LAYERS)]
    input_dropout: Portion = 0.0
    start: StartName = "auto"


class Notation(Document, frozen=True):
    """How the teacher's book writes things. It changes no arithmetic."""

    # "auto" is the handout's for a perceptron or an ADALINE, and Poole and Mackworth's otherwise.
    symbols: Literal["auto", "handout", "poole"] = "auto"
    threshold: bool = False
    # δ is ∂loss/∂sum ("slope"), or its opposite ("error").
    delta: Literal["slope", "error"] = "slope"
    digits: Annotated[int, Meta(ge=1, le=10)] = 4


class View(Document, frozen=True):
    pace: Pace = "fast"
    grain: Grain = "example"


class Change(Document, frozen=True):
    """What was altered in mid-run, once `update` batches had been learned."""

    update: Count
    training: Training
    # Places in the flat vector of weights and biases.
    frozen: tuple[Count, ...] = ()
    cut: tuple[Count, ...] = ()
    weights: tuple[tuple[Count, float], ...] = ()


class SavedRun(Document, frozen=True):
    """A run: how it started, what changed on the way, and checkpoints to replay it from."""

    network: Network
    training: Training
    conventions: Conventions
    # How many examples it has seen, and how many at the moment that was on screen.
    step: Count
    shown: Count
    curves: Numbers
    # For each checkpoint: its number of updates and its mistakes; then all of their values.
    marks: Numbers
    checkpoints: Numbers
    changes: tuple[Change, ...] = ()
    verdict: Verdict | None = None
    name: str = ""
    # Absent when it is the project's.
    data: Data | None = None


class Project(Document, frozen=True):
    data: Data
    network: Network
    format: int = FORMAT
    title: str = ""
    training: Training = Training()
    conventions: Conventions = Conventions()
    notation: Notation = Notation()
    view: View = View()
    # How often the scores on the test set have been looked at.
    test_opened: Count = 0
    # Only a project on its way to or from a file holds runs: the live one, and those kept.
    run: SavedRun | None = None
    runs: Annotated[tuple[SavedRun, ...], Meta(max_length=1000)] = ()


class Heading(Struct):
    """The one key that every format has."""

    format: int = FORMAT
