"""A lesson as a project file holds it. The fields of these records are keys of the file.

A lesson is a list of pages. A page has a text, perhaps a scene (the project that it opens in the
simulator), and tasks for the student. Homework is a lesson that has been handed out.
"""

from typing import Annotated, Literal

from msgspec import Meta

from neurosim.engine.settings import Amount, Conventions, Record, Training
from neurosim.project.schema.network import Count, Cutoff, NetworkConfig, Notation, PlaybackSettings
from neurosim.project.schema.stored_data import StoredData

MOST_PICTURE_BYTES = 1_500_000


class Translated(Record, frozen=True):
    """A text in English and in Italian."""

    en: str = ""
    it: str = ""


Text = str | Translated


class Scene(Record, frozen=True):
    """The project that a page opens: a built-in example, with any parts that replace its own."""

    example: str = ""
    data: StoredData | None = None
    network: NetworkConfig | None = None
    training: Training | None = None
    conventions: Conventions | None = None
    notation: Notation | None = None
    view: PlaybackSettings | None = None
    threshold: Cutoff | None = None
    # Settings such as "rate=0.5", applied last, in the same way as the command line's flags.
    settings: tuple[str, ...] = ()
    # How many examples the run has seen already.
    step: Annotated[int, Meta(ge=0, le=10**6)] = 0


class Task(Record, frozen=True, tag_field="kind"):
    """A question on a page. Each subclass is saved with its tag under the key "kind"."""

    # The wording of the question.
    ask: Text = ""
    points: Annotated[float, Meta(ge=0, le=1000)] = 1

    @property
    def asks_run_numbers(self) -> bool:
        """Whether its answers are numbers that the engine computes in the scene's run."""
        return isinstance(self, NumberTask | TableTask)


class NumberTask(Task, frozen=True, tag="number"):
    """Asks for one number of the scene's run. The engine has the answer, so the file has none."""

    # The example, the layer, the unit and the weight's source are all counted from 0.
    example: Annotated[int, Meta(ge=0, le=10**6)] = 0
    # Which quantity is asked for.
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
    """Asks the student to fill in the step table for the scene's next examples."""

    examples: Annotated[int, Meta(ge=1, le=100)] = 4
    # These limit it to the forward pass, to that of one layer, or to one position of a sequence.
    forward: bool = False
    layer: Count | None = None
    position: Count | None = None

    @property
    def is_partial(self) -> bool:
        """Whether it asks for less than the whole step table."""
        return self.forward or self.layer is not None


class ChoiceTask(Task, frozen=True, tag="choice"):
    """A multiple-choice question. `right` is the index of the right option."""

    options: Annotated[tuple[Text, ...], Meta(max_length=12)] = ()
    # Handing out removes the next three. `why` explains the right option, and `reasons` says why
    # each of the others is wrong.
    right: Count | None = None
    why: Text = ""
    reasons: Annotated[tuple[Text, ...], Meta(max_length=12)] = ()


class AnswerTask(Task, frozen=True, tag="answer"):
    """Asks for a number whose value the author gives. A correct rounding of it is right too."""

    # Handing out removes all four.
    answer: Annotated[float, Meta(ge=-1e300, le=1e300)] | None = None
    tolerance: Amount = 0.0
    hint: Text = ""
    why: Text = ""


class Condition(Record, frozen=True):
    """Limits on a measure of the run, such as its accuracy. See `teaching/lessons/measures.py`."""

    measure: str
    at_least: float | None = None
    at_most: float | None = None


class GoalTask(Task, frozen=True, tag="goal"):
    """A goal in the simulator, which is reached as soon as all of its conditions hold."""

    when: Annotated[tuple[Condition, ...], Meta(max_length=12)] = ()


class WrittenTask(Task, frozen=True, tag="written"):
    """Asks for an answer in words, which only a teacher can mark."""


AnyTask = NumberTask | AnswerTask | TableTask | ChoiceTask | GoalTask | WrittenTask


class Page(Record, frozen=True):
    """One page of a lesson: its text, what the simulator shows beside it, and its tasks."""

    title: Text = ""
    text: Text = ""
    # A page without a scene goes on with that of the page before.
    scene: Scene | None = None
    # The keys of the panes to show, or nothing to show all. Of those that share a tabbed card, the
    # first is in front.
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
    # If this is False, paper and web pages leave out the page and its questions.
    on_paper: bool = True
    # A student's project has the page "whole", with its "short" text, or with that text "alone"
    # and no panels. The last two are for a text or a scene that gives an answer away.
    in_project: Literal["whole", "short", "alone"] = "whole"
    # The numbers that its questions were handed out with, if not the page's own and 1, 2, 3 …
    numbers: Annotated[tuple[str, ...], Meta(max_length=30)] = ()

    @property
    def asks_run_numbers(self) -> bool:
        """Whether any of its tasks asks for numbers of the scene's run."""
        return any(task.asks_run_numbers for task in self.tasks)

    @property
    def has_goal(self) -> bool:
        return any(isinstance(task, GoalTask) for task in self.tasks)

    @property
    def wants_simulator(self) -> bool:
        """Whether the student has to use the simulator on this page, and not only look at it.

        In homework that asks for numbers, any other page only shows its network.
        """
        return bool(self.has_goal or self.panes or self.controls) and not self.asks_run_numbers


class Lesson(Record, frozen=True):
    """A lesson's pages, with the choices that apply to all of them."""

    pages: Annotated[tuple[Page, ...], Meta(min_length=1, max_length=100)]
    title: Text = ""
    # For the teacher: aim, time, common mistakes.
    note: Text = ""
    # Homework does not say whether an answer is right, and each student gets other numbers.
    homework: bool = False
    # Homework shows the formulas for its numbers on screen, as its printed form does.
    formulas: bool = False

    @property
    def asks_run_numbers(self) -> bool:
        """Whether any of its tasks asks for numbers of a scene's run."""
        return any(page.asks_run_numbers for page in self.pages)

    @property
    def asks_numbers(self) -> bool:
        """Whether it asks for any number that the simulator could work out for the student."""
        tasks = (task for page in self.pages for task in page.tasks)
        return any(task.asks_run_numbers or isinstance(task, AnswerTask) for task in tasks)
