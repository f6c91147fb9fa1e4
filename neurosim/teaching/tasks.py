"""A page's tasks as one student has them: what each asks, what was answered, and the points."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from neurosim.lab.run import Run
from neurosim.lab.stages import Position
from neurosim.language import InputError, read_number, tr
from neurosim.project.document import (
    AnswerTask,
    AnyTask,
    ChoiceTask,
    GoalTask,
    Lesson,
    NumberTask,
    Project,
    TableTask,
)
from neurosim.project.problem import Problem
from neurosim.teaching import exercise
from neurosim.teaching.answers import Sheet, agrees
from neurosim.teaching.exercise import Blank
from neurosim.teaching.lessons import scene_page, scene_run
from neurosim.teaching.steps import StepTable

REACHED = "reached"
# A table is filled in for networks up to this size, or more if their units are cells or positions.
MOST_UNITS = 12
_MOST_SLIPS = 2


class Question:
    """One task, with the run that its numbers come from and the answers given on its page."""

    def __init__(
        self, key: str, task: AnyTask, table: StepTable, first: int, kin: Sequence[str] = ()
    ) -> None:
        """`kin` are the keys under which the numbers of its scene are answered."""
        self.key, self.task, self.table, self.first, self._kin = key, task, table, first, kin

    @property
    def examples(self) -> range:
        if isinstance(self.task, NumberTask):
            return range(self.task.example, self.task.example + 1)
        count = self.task.examples if isinstance(self.task, TableTask) else 0
        return range(self.first, self.first + count)

    def blanks(self, example: int) -> list[Blank]:
        if isinstance(self.task, NumberTask):
            return [exercise.task_blank(self.table, self.task)]
        shape = self.table.problem.shape
        if len(self.table.units) > MOST_UNITS * (4 if shape.length else 1 + shape.has_positions):
            raise InputError(tr("This network is too large for its table to be filled in by hand."))
        return exercise.example_blanks(self.table, example)

    @cached_property
    def all_blanks(self) -> list[Blank]:
        return [blank for example in self.examples for blank in self.blanks(example)]

    def sheet(self, answers: Mapping[str, str]) -> Sheet:
        """Its own numbers; and those of the scene's other tasks, on which they may rest."""
        given = [(*key.partition(":")[::2], text) for key, text in answers.items()]
        others = {blank: text for key, blank, text in given if key in self._kin and text}
        own = {str(blank): self.given(answers, blank) for blank in self.all_blanks}
        return Sheet(self.table, others | own)

    def blank_key(self, blank: Blank) -> str:
        return f"{self.key}:{blank}"

    def given(self, answers: Mapping[str, str], blank: Blank) -> str:
        return next((answers[key] for key in self._keys(blank) if key in answers), "")

    @property
    def keys(self) -> list[str]:
        """All under which its answers may stand."""
        return [self.key, *(key for blank in self.all_blanks for key in self._keys(blank))]

    def _keys(self, blank: Blank) -> list[str]:
        """Format 1 kept a number under its scene, the first of the kin, whoever asked for it."""
        return [f"{key}:{blank}" for key in (self.key, *self._kin[:1])]

    def open_blank(self, answers: Mapping[str, str]) -> Blank | None:
        """The first number that is not right yet."""
        sheet = self.sheet(answers)
        return next((blank for blank in self.all_blanks if not sheet.is_right(blank)), None)

    def waiting_at(self, blank: Blank) -> Position:
        """Where the run waits, so that no view shows the answer."""
        if isinstance(self.task, TableTask):
            return Position(blank.example, 1)
        return exercise.just_before(self.table, blank)

    def is_done(self, answers: Mapping[str, str]) -> bool:
        answer = answers.get(self.key, "")
        if self.task.is_sums:
            return self.open_blank(answers) is None
        if isinstance(self.task, ChoiceTask) and self.task.right is not None:
            return answer == str(self.task.right)
        if isinstance(self.task, AnswerTask) and self.task.answer is not None:
            return _is_near(answer, self.task.answer, self.task.tolerance)
        return answer == REACHED if isinstance(self.task, GoalTask) else bool(answer.strip())

    def share(self, answers: Mapping[str, str]) -> float | None:
        """From 0 to 1; None for what only a teacher can mark. A slip costs just its own cell."""
        if self.task.is_sums:
            return self._share_of_sums(self.sheet(answers))
        return float(self.is_done(answers)) if has_key(self.task) else None

    def _share_of_sums(self, sheet: Sheet) -> float:
        """A slip or two may be carried through. One number typed everywhere earns nothing."""
        blanks = self.all_blanks
        given = [blank for blank in blanks if sheet.answer(blank)]
        right = set(filter(sheet.is_right, given))
        carried = {blank for blank in given if blank not in right and sheet.follows(blank)}
        all_alike = len(given) > 1 and len({read_number(sheet.answer(b)) for b in given}) == 1
        if all_alike and len(blanks) > 2 and len(right) < len(blanks):
            return 0
        slips = len(given) - len(right) - len(carried)
        return len(right | carried if slips <= _MOST_SLIPS else right) / len(blanks)

    def corrections(self, answers: Mapping[str, str]) -> Iterator[str]:
        """For the teacher: each number that is not right, as given and as it should be."""
        sheet = self.sheet(answers)
        for blank in self.all_blanks:
            if not sheet.is_right(blank):
                working = self.table.working(blank.example)
                text = tr(
                    "Example {n}, {name}: {given} instead of {right}",
                    n=blank.example + 1,
                    name=working.name(blank.quantity),
                    given=sheet.answer(blank) or "—",
                    right=working.book.show(working.value(blank.quantity)),
                )
                carried = sheet.answer(blank) and sheet.follows(blank)
                yield f"{text} ({tr('follows from an earlier slip')})" if carried else text


def has_key(task: AnyTask) -> bool:
    """Whether it can be marked without a teacher."""
    if isinstance(task, ChoiceTask):
        return task.right is not None
    if isinstance(task, AnswerTask):
        return task.answer is not None
    return task.is_sums or isinstance(task, GoalTask)


def _is_near(text: str, answer: float, tolerance: float) -> bool:
    try:
        return agrees(text, answer) or abs(read_number(text) - answer) <= tolerance * (1 + 1e-9)
    except InputError:
        return False


def questions(lesson: Lesson, page: int, run: Run, step: int) -> list[Question]:
    """`run` and `step` are the page's scene."""
    table, scene = StepTable(run, run.problem.project.notation), scene_page(lesson, page) or 0
    pages = (n for n in range(len(lesson.pages)) if (scene_page(lesson, n) or 0) == scene)
    kin = [str(scene), *(f"{p}.{n}" for p in pages for n in range(len(lesson.pages[p].tasks)))]
    tasks = lesson.pages[page].tasks
    return [Question(f"{page}.{n}", task, table, step, kin) for n, task in enumerate(tasks)]


def tasks_done(project: Project) -> list[tuple[int, bool]]:
    """For each of a lesson's tasks: its page, and whether it is done."""
    assert project.lesson
    answers, idle, found = dict(project.work.answers), Run(Problem(project)), []
    for number, page in enumerate(project.lesson.pages):
        run, step = scene_run(project, number) if page.has_sums else (idle, 0)
        found += [
            (number, q.is_done(answers)) for q in questions(project.lesson, number, run, step)
        ]
    return found
