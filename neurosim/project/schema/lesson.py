"""A lesson, with its pages, scenes and tasks. Their fields are keys of the file."""

from typing import Annotated, Literal

from msgspec import Meta

from neurosim.engine.settings import Amount, Conventions, Record, Training
from neurosim.project.schema.network import Count, Cutoff, NetworkConfig, Notation, PlaybackSettings
from neurosim.project.schema.stored_data import StoredData

MOST_PICTURE_BYTES = 1_500_000


class Translated(Record, frozen=True):
    en: str = ""
    it: str = ""


Text = str | Translated


class Scene(Record, frozen=True):
    """What a page starts from: a built-in example or data set, or parts that take its place."""

    example: str = ""
    data: StoredData | None = None
    network: NetworkConfig | None = None
    training: Training | None = None
    conventions: Conventions | None = None
    notation: Notation | None = None
    view: PlaybackSettings | None = None
    threshold: Cutoff | None = None
    # Then these are applied, as the command line's flags are: "rate=0.5".
    settings: tuple[str, ...] = ()
    # How many examples the run has seen already.
    step: Annotated[int, Meta(ge=0, le=10**6)] = 0


class Task(Record, frozen=True, tag_field="kind"):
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


class Condition(Record, frozen=True):
    measure: str
    at_least: float | None = None
    at_most: float | None = None


class GoalTask(Task, frozen=True, tag="goal"):
    """It ticks itself at the first moment when all of its conditions hold."""

    when: Annotated[tuple[Condition, ...], Meta(max_length=12)] = ()


class WrittenTask(Task, frozen=True, tag="written"):
    pass


AnyTask = NumberTask | AnswerTask | TableTask | ChoiceTask | GoalTask | WrittenTask


class Page(Record, frozen=True):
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
    # What paper and web pages print in place of `text`, which may speak of the simulator.
    short_text: Text | None = None
    # If not, paper and web pages leave out the page and its questions.
    on_paper: bool = True
    # A student's project has the page "whole", with its "short" text, or with that text "alone"
    # and no panels. The last two are for a text or a scene that gives an answer away.
    in_project: Literal["whole", "short", "alone"] = "whole"
    # The numbers that its questions were handed out with, if not the page's own and 1, 2, 3 …
    numbers: Annotated[tuple[str, ...], Meta(max_length=30)] = ()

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


class Lesson(Record, frozen=True):
    pages: Annotated[tuple[Page, ...], Meta(min_length=1, max_length=100)]
    title: Text = ""
    # For the teacher: aim, time, common mistakes.
    note: Text = ""
    # An assignment gives no verdicts, and its numbers derive from the student's name.
    homework: bool = False
    # An assignment shows the formulas for its numbers, as its paper does.
    formulas: bool = False

    @property
    def has_sums(self) -> bool:
        return any(page.has_sums for page in self.pages)

    @property
    def asks_numbers(self) -> bool:
        """As homework, it has something that the simulator could work out for the student."""
        tasks = (task for page in self.pages for task in page.tasks)
        return any(task.is_sums or isinstance(task, AnswerTask) for task in tasks)
