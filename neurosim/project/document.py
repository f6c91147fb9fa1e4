"""A project, as an immutable value. Its fields are the keys of the project file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from neurosim.data.table import Data, Numbers
from neurosim.data.targets import OutputName
from neurosim.engine.activations import ActivationName
from neurosim.engine.layers import PLANS, KindName
from neurosim.engine.layers.window import WindowPlan
from neurosim.engine.settings import Amount, Conventions, Document, Portion, Training
from neurosim.engine.starts import StartName
from neurosim.project.markbook import Markbook, Work

FORMAT = 2
MOST_LAYERS = 64
MOST_UNITS = 4096
MOST_FILTERS = 256
MOST_WEIGHTS = 5_000_000
# Inputs, or outputs, that can be made in the window.
MOST_TYPED = 100
MOST_PICTURE_BYTES = 1_500_000

Cutoff = Annotated[float, Meta(gt=0, lt=1)]

Count = Annotated[int, Meta(ge=0, le=2**62)]
# One number, or one for the rows and one for the columns. `plans.py` checks their range: limits on
# a union of a number and a list make msgspec 0.23 crash.
Sides = int | tuple[int, int]
# A connection into a layer: its input (−1 for the bias) and its unit, counted from 0.
Link = tuple[Annotated[int, Meta(ge=-1)], Count]
Grain = Literal["unit", "position", "layer", "phase", "example", "batch", "epoch"]
Pace = Literal["slow", "medium", "fast", "flat_out"]
Verdict = Literal["converged", "diverged", "stopped_early"]


class Layer(Document, frozen=True):
    """The keys that a layer may have depend on its kind: `project/plans.py` holds it to them."""

    # One for the layer, or one for each unit.
    activation: OutputName | tuple[ActivationName, ...] | None = None
    units: Annotated[int, Meta(ge=1, le=MOST_UNITS)] | None = None
    weights: Numbers | None = None
    biases: Numbers | None = None
    dropout: Portion = 0.0
    frozen: tuple[Link, ...] = ()
    cut: tuple[Link, ...] = ()
    off: tuple[Count, ...] = ()
    learns: bool = True
    kind: KindName = "dense"
    # The layers that it reads, counted from 1, with 0 for the inputs.
    sources: tuple[Count, ...] | None = field(default=None, name="from")
    filters: Annotated[int, Meta(ge=1, le=MOST_FILTERS)] | None = None
    size: Sides | None = None
    stride: Sides | None = None
    padding: Sides | None = None
    take: Literal["max", "mean", "last"] | None = None
    heads: Annotated[int, Meta(ge=1, le=64)] | None = None
    causal: bool | None = None
    scaled: bool | None = None
    # Where an LSTM's forget gates' biases start, if no biases are written.
    forget_bias: Annotated[float, Meta(ge=-100, le=100)] | None = None

    @property
    def is_sized(self) -> bool:
        """Its number of units is chosen."""
        return bool(PLANS[self.kind].parts)

    @property
    def has_own_units(self) -> bool:
        return PLANS[self.kind].has_own_units

    @property
    def is_window(self) -> bool:
        """It slides a window over maps."""
        return issubclass(PLANS[self.kind], WindowPlan)

    @property
    def activations(self) -> tuple[OutputName, ...]:
        """Each one that it names, once."""
        named = (self.activation,) if isinstance(self.activation, str) else self.activation
        return tuple(dict.fromkeys(named or ()))

    def reads(self, index: int) -> tuple[int, ...]:
        """Its sources as the engine counts them, if this is its own index."""
        return (index - 1,) if self.sources is None else tuple(n - 1 for n in self.sources)


class Network(Document, frozen=True):
    layers: Annotated[tuple[Layer, ...], Meta(min_length=1, max_length=MOST_LAYERS)]
    input_dropout: Portion = 0.0
    start: StartName = "auto"

    @property
    def output(self) -> OutputName | tuple[ActivationName, ...]:
        """The last layer's activation."""
        return self.layers[-1].activation or "auto"

    @property
    def chosen(self) -> dict[int, Layer]:
        """By index: the hidden dense layers."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.has_own_units}

    @property
    def activated(self) -> dict[int, Layer]:
        """By index: the hidden layers that have an activation."""
        return {index: layer for index, layer in enumerate(self.layers[:-1]) if layer.activation}

    @property
    def dropped(self) -> list[int]:
        """The layers that the one setting of dropout goes to: the dense ones, or the last maps.

        In a sequence they are those that have units of their own, but for attention.
        """
        own = [
            k
            for k, layer in enumerate(self.layers)
            if layer.kind in ("embedding", "recurrent", "lstm")
        ]
        return [*own, *self.chosen] or [*range(self.windows)[-1:]]

    @property
    def windows(self) -> int:
        """How many layers there are up to the last convolution or pooling."""
        return max((index for index, k in enumerate(self.layers, 1) if k.is_window), default=0)

    @property
    def summarises(self) -> bool:
        return any(layer.kind == "summary" for layer in self.layers)

    @property
    def is_plain(self) -> bool:
        """A chain of dense layers."""
        return all(k.has_own_units and k.reads(i) == (i - 1,) for i, k in enumerate(self.layers))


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
    # It started from the weights of an earlier run, rather than from the project's.
    carried: bool = False


class Outcome(Document, frozen=True):
    """A race or a tuning that has been run: what it was given, and what it found."""

    data: Data
    network: Network
    training: Training
    conventions: Conventions
    trials: tuple[tuple[str, tuple[str, ...]], ...]
    # Its seeds; or its folds and the size of its sample.
    counts: tuple[tuple[str, Count], ...]
    findings: tuple[Numbers, ...]
    seconds: float = 0
    finished: bool = True
    page: tuple[str, ...] = ()


class Experiment(Document, frozen=True):
    """A race's or a tuning's form as it was typed, and its latest outcome on each recent table."""

    typed: tuple[tuple[str, str], ...] = ()
    counts: tuple[tuple[str, int], ...] = ()
    outcomes: Annotated[tuple[Outcome, ...], Meta(max_length=100)] = ()
    # What the lesson's page that filled the form in compares. Each such page has its own outcome.
    page: tuple[str, ...] = ()


class TestScore(Document, frozen=True):
    """What an opening of the test set showed, and a digest of the weights and rows behind it."""

    digest: str
    loss: float | None = None
    accuracy: float | None = None
    rmse: float | None = None


ReportPart = Literal["data", "network", "scores", "runs", "tuning", "confusion", "test"]


class ReportForm(Document, frozen=True):
    """What its author adds to a report, and takes from it."""

    author: str = ""
    words: str = ""
    left_out: tuple[ReportPart, ...] = ()
    # The panes that it has as figures.
    views: tuple[str, ...] = ()


class Translated(Document, frozen=True):
    en: str = ""
    it: str = ""


Text = str | Translated


class Scene(Document, frozen=True):
    """What a page starts from: a built-in example or data set, or parts that take its place."""

    example: str = ""
    data: Data | None = None
    network: Network | None = None
    training: Training | None = None
    conventions: Conventions | None = None
    notation: Notation | None = None
    view: View | None = None
    threshold: Cutoff | None = None
    # Then these are applied, as the command line's flags are: "rate=0.5".
    settings: tuple[str, ...] = ()
    # How many examples the run has seen already.
    step: Annotated[int, Meta(ge=0, le=10**6)] = 0


class Task(Document, frozen=True, tag_field="kind"):
    ask: Text = ""
    points: Annotated[float, Meta(ge=0, le=1000)] = 1

    @property
    def is_sums(self) -> bool:
        """It asks for numbers of the run."""
        return isinstance(self, NumberTask | TableTask)


class NumberTask(Task, frozen=True, tag="number"):
    """Work out one number of the scene's run. The engine has the answer, so the file needs none."""

    # Counted from 0, like the layer, the unit and the weight's source.
    example: Annotated[int, Meta(ge=0, le=10**6)] = 0
    of: Literal[
        "sum",
        "output",
        "miss",
        "loss",
        "error",
        "slope",
        "delta",
        "gradient",
        "change",
        "new",
        "inner",
    ] = "sum"
    layer: Count = 0
    unit: Count = 0
    source: Count = 0


class TableTask(Task, frozen=True, tag="table"):
    """Fill in the step table for the examples that follow the scene."""

    examples: Annotated[int, Meta(ge=1, le=100)] = 4
    # Only the forward pass; or only that of one layer, and perhaps of one position of a sequence.
    forward: bool = False
    layer: Count | None = None
    position: Count | None = None

    @property
    def is_partial(self) -> bool:
        return self.forward or self.layer is not None


class ChoiceTask(Task, frozen=True, tag="choice"):
    options: Annotated[tuple[Text, ...], Meta(max_length=12)] = ()
    # A handed-out assignment has none of these. `reasons` says why each wrong option is wrong.
    right: Count | None = None
    why: Text = ""
    reasons: Annotated[tuple[Text, ...], Meta(max_length=12)] = ()


class AnswerTask(Task, frozen=True, tag="answer"):
    """Work out a number that the author gives. An honest rounding of it is right too."""

    # A handed-out assignment has none of these.
    answer: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = None
    tolerance: Amount = 0.0
    hint: Text = ""
    why: Text = ""


class Condition(Document, frozen=True):
    measure: str
    at_least: float | None = None
    at_most: float | None = None


class GoalTask(Task, frozen=True, tag="goal"):
    """It ticks itself at the first moment when all of its conditions hold."""

    when: Annotated[tuple[Condition, ...], Meta(max_length=12)] = ()


class WrittenTask(Task, frozen=True, tag="written"):
    pass


AnyTask = NumberTask | AnswerTask | TableTask | ChoiceTask | GoalTask | WrittenTask


class Page(Document, frozen=True):
    title: Text = ""
    text: Text = ""
    # Without one, the page goes on with the scene of the page before.
    scene: Scene | None = None
    # The panes to show, the first of each card in front; none listed is all.
    panes: tuple[str, ...] = ()
    # Controls to put on the page itself, and those to hide or lock everywhere.
    controls: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()
    # What the race or the tuning compares, such as "rate=0.1,1".
    compare: tuple[str, ...] = ()
    tasks: Annotated[tuple[AnyTask, ...], Meta(max_length=30)] = ()
    # A PNG under the text, and the words under that.
    picture: Annotated[bytes, Meta(max_length=MOST_PICTURE_BYTES)] = b""
    caption: Text = ""
    # Its scene's weights are stated in the text, so homework gives them to every student.
    same_numbers: bool = False

    @property
    def has_sums(self) -> bool:
        return any(task.is_sums for task in self.tasks)

    @property
    def has_goal(self) -> bool:
        return any(isinstance(task, GoalTask) for task in self.tasks)

    @property
    def wants_simulator(self) -> bool:
        """In homework that asks for numbers, any other page only shows its network."""
        return bool(self.has_goal or self.panes or self.controls) and not self.has_sums


class Lesson(Document, frozen=True):
    pages: Annotated[tuple[Page, ...], Meta(min_length=1, max_length=100)]
    title: Text = ""
    # For the teacher: aim, time, common mistakes.
    note: Text = ""
    # An assignment gives no verdicts, and its numbers derive from the student's name.
    homework: bool = False

    @property
    def has_sums(self) -> bool:
        return any(page.has_sums for page in self.pages)

    @property
    def asks_numbers(self) -> bool:
        """As homework, it has something that the simulator could work out for the student."""
        tasks = (task for page in self.pages for task in page.tasks)
        return any(task.is_sums or isinstance(task, AnswerTask) for task in tasks)


class Project(Document, frozen=True):
    data: Data
    network: Network
    format: int = FORMAT
    title: str = ""
    training: Training = Training()
    conventions: Conventions = Conventions()
    notation: Notation = Notation()
    view: View = View()
    # Of two classes: the probability from which the answer is the second. Training ignores it.
    threshold: Cutoff = 0.5
    # How often the scores on the test set have been looked at.
    test_opened: Count = 0
    test_scores: tuple[TestScore, ...] = ()
    race: Experiment = Experiment()
    tuning: Experiment = Experiment()
    report: ReportForm = ReportForm()
    lesson: Lesson | None = None
    # The page that the rest of the project belongs to, from 0; none before the lesson is begun.
    page: Count | None = None
    work: Work = Work()
    # Only a teacher's original has any.
    marks: Markbook = Markbook()
    # Only a project on its way to or from a file holds runs: the live one, and those kept.
    run: SavedRun | None = None
    runs: Annotated[tuple[SavedRun, ...], Meta(max_length=1000)] = ()


# What is found out or answered, rather than edited: no edit and no undo takes it away.
FINDINGS = ("test_scores", "race", "tuning", "report", "marks")


class Heading(Struct):
    """The one key that every format has; and the one that marks a web page's hand-in."""

    format: int = FORMAT
    assignment: str = ""
