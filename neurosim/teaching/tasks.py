"""A page's tasks as one student has them: what each asks, what was answered, and the points."""

from collections.abc import Mapping
from functools import cached_property

from neurosim.lab.run import Run
from neurosim.lab.stages import Position
from neurosim.language import InputError, tr
from neurosim.project.document import AnyTask, ChoiceTask, GoalTask, Notation, NumberTask, TableTask
from neurosim.teaching import exercise
from neurosim.teaching.exercise import Blank, Sheet
from neurosim.teaching.steps import StepTable

REACHED = "reached"
# A table is filled in for networks up to this size.
MOST_UNITS = 12


class Question:
    """One task, with the run that its numbers come from and the answers given on its page."""

    def __init__(self, key: str, task: AnyTask, table: StepTable, first: int) -> None:
        self.key, self.task, self.table, self.first = key, task, table, first

    @property
    def is_sums(self) -> bool:
        return isinstance(self.task, NumberTask | TableTask)

    @property
    def examples(self) -> range:
        if isinstance(self.task, NumberTask):
            return range(self.task.example, self.task.example + 1)
        return range(
            self.first, self.first + (self.task.examples if isinstance(self.task, TableTask) else 0)
        )

    def blanks(self, example: int) -> list[Blank]:
        if isinstance(self.task, NumberTask):
            return [exercise.task_blank(self.table, self.task)]
        if len(self.table.units) > MOST_UNITS:
            raise InputError(tr("This network is too large for its table to be filled in by hand."))
        return exercise.example_blanks(self.table, example)

    @cached_property
    def all_blanks(self) -> list[Blank]:
        return [blank for example in self.examples for blank in self.blanks(example)]

    def sheet(self, answers: Mapping[str, str]) -> Sheet:
        """The numbers of all the page's tasks, since one may rest on another."""
        page = self.key.partition(".")[0] + ":"
        return Sheet(
            self.table, {k.removeprefix(page): v for k, v in answers.items() if k.startswith(page)}
        )

    def blank_key(self, blank: Blank) -> str:
        return f"{self.key.partition('.')[0]}:{blank}"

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
        if self.is_sums:
            return self.open_blank(answers) is None
        if isinstance(self.task, ChoiceTask) and self.task.right is not None:
            return answer == str(self.task.right)
        return answer == REACHED if isinstance(self.task, GoalTask) else bool(answer.strip())

    def share(self, answers: Mapping[str, str]) -> float | None:
        """From 0 to 1; None for what only a teacher can mark. A slip costs just its own cell."""
        if self.is_sums:
            sheet = self.sheet(answers)
            earned = [sheet.is_right(blank) or sheet.follows(blank) for blank in self.all_blanks]
            return sum(earned) / len(earned)
        has_key = isinstance(self.task, GoalTask) or (
            isinstance(self.task, ChoiceTask) and self.task.right is not None
        )
        return float(self.is_done(answers)) if has_key else None


def questions(
    tasks: tuple[AnyTask, ...], page: int, run: Run, step: int, notation: Notation
) -> list[Question]:
    table = StepTable(run, notation)
    return [Question(f"{page}.{number}", task, table, step) for number, task in enumerate(tasks)]
