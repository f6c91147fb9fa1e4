"""An assignment on AND, and students who answer it with fractions and a pencil."""

from fractions import Fraction

from msgspec.structs import replace

from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.examples import catalogue
from neurosim.project.schema.lesson import (
    ChoiceTask,
    Condition,
    GoalTask,
    Lesson,
    Page,
    TableTask,
    WrittenTask,
)
from neurosim.project.schema.markbook import HandIn, Markbook, StudentWork
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.lessons import digests, lesson_pages

NAMES = [
    f"{first} {last}"
    for first in ("Ada", "Bo", "Cy", "Dino", "Eva")
    for last in ("Rossi", "Neri", "Conti", "Gallo", "Fabbri")
]
KINDS = ["sum.0.0.0", "output.0.0.0", "miss.0.0.0"] + [
    f"{kind}.0.0.{k}" for kind in ("change", "new") for k in range(3)
]
KEYS = [f"0.0:{example}.{kind}" for example in range(4) for kind in KINDS]
WHY = "Because no straight line can part the two classes"


def original(goal=False):
    """A table of 6 points, a choice of 2 and words of 2; and perhaps a goal of 10."""
    project = catalogue.EXAMPLES["and"].project()
    pages = (
        Page(
            "Epoch",
            scene=lesson_pages.capture_scene(OpenProject.of(project)),
            tasks=(TableTask("Fill", 6),),
        ),
        Page(
            "Think",
            tasks=(ChoiceTask("Which?", 2, ("this", "that"), 1, "secret"), WrittenTask("Why?", 2)),
        ),
        Page("Train", tasks=(GoalTask("Learn", 10, (Condition("accuracy", at_least=1),)),)),
    )
    return replace(project, lesson=Lesson(pages[: 2 + goal], "Test", "secret note"), page=0)


def start_of(work, given=None):
    """What the student's own file shows."""
    project = lesson_pages.open_at_page(assignments.handout(given or original(), work)).project
    (layer,) = project.network.layers
    return [Fraction(str(w)) for w in (*layer.weights.array.ravel(), *layer.biases.array)]


def by_pencil(weights, forgets=()):
    """The 36 numbers of the first epoch. The bias is left out of the rows in `forgets`."""
    for row, (*x, target) in enumerate([(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 1)]):
        total = weights[0] * x[0] + weights[1] * x[1] + weights[2] * (row not in forgets)
        changes = [Fraction(1, 10) * (target - (total > 0)) * value for value in (*x, 1)]
        weights = [w + change for w, change in zip(weights, changes, strict=True)]
        yield from (total, int(total > 0), target - (total > 0), *changes, *weights)


def answered(work, numbers=None, choice="1", words=""):
    numbers = by_pencil(start_of(work)) if numbers is None else numbers
    table = [(key, f"{float(n):g}") for key, n in zip(KEYS, numbers, strict=True) if n is not None]
    return replace(work, answers=(*table, ("1.0", choice), *[("1.1", words)] * bool(words)))


def student(name):
    return StudentWork(name, draw=0)


def hand_in(work, given=None, **more):
    return HandIn(digests.digest((given or original()).lesson), work, **more)


def entries(*works, markbook=None, given=None):
    new = (work if isinstance(work, HandIn) else hand_in(work, given) for work in works)
    book = with_hand_ins(markbook or Markbook(), [*new])
    (register,) = Marker(given or original()).registers(book)
    return {entry.name: entry for entry in register.entries}
