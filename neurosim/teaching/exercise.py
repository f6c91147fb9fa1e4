"""Predict, then check: which numbers a student works out, and in what order."""

from typing import NamedTuple

from neurosim.lab.stages import Position, stages_at
from neurosim.language import InputError, tr
from neurosim.project.document import NumberTask
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.steps import MOST_LISTED, StepTable

GIVEN = ("step", "inputs", "unit", "target", "check")


class Blank(NamedTuple):
    """A number to work out: the run's example that it belongs to, and which of its numbers."""

    example: int
    quantity: Quantity

    def __str__(self) -> str:
        return ".".join(map(str, (self.example, *self.quantity[:4])))


def cell_blanks(table: StepTable, row: int, column: int) -> list[Blank]:
    """The numbers that a cell of the step table holds, if they are the student's to find."""
    example, place = table.locate(row)
    if place is None or table.columns[column].kind in GIVEN:
        return []
    cell = table.row(row).cells[column]
    if not (q := cell.quantity) or q.kind == "weight":
        return []
    is_asked = (
        table.has_row_per_example
        or table.problem.shape.has_positions
        or q.kind != "new"
        or q.source < MOST_LISTED
    )
    return [Blank(example, q)] if is_asked else []


def example_blanks(table: StepTable, example: int) -> list[Blank]:
    """In the order in which they can be worked out."""
    rows = range(table.index(example), table.index(example) + len(table.units))
    blanks = [
        b
        for row in rows
        for column in range(len(table.columns))
        for b in cell_blanks(table, row, column)
    ]
    return sorted(blanks, key=lambda blank: _stage_number(table, blank))


def task_blank(table: StepTable, task: NumberTask) -> Blank:
    problem, plans = table.problem, table.problem.shape.plans
    q = Quantity(
        task.of, task.layer, task.unit, task.source, task.example % problem.count % problem.batch
    )
    exists = (
        q.layer < len(plans)
        and q.unit < (plans[q.layer].columns if q.kind in WEIGHT_KINDS else plans[q.layer].units)
        and q.source
        < (len(problem.shape.inner) if q.kind == "inner" else max(plans[q.layer].rows, 1))
    )
    near = problem.updates_at(task.example) * table.run.seconds_per_update < 5
    if not (
        exists
        and near
        and (q.kind != "miss" or q.layer == len(plans) - 1)
        and table.working(task.example).has(q)
    ):
        raise InputError(tr("This question asks for a number that its scene does not have."))
    return Blank(task.example, q)


def just_before(table: StepTable, blank: Blank) -> Position:
    """The last position at which a number is still unknown."""
    return Position(blank.example, max(_stage_number(table, blank) - 1, 1))


def _stage_number(table: StepTable, blank: Blank) -> int:
    stages, stage = stages_at(table.problem, blank.example), table.book.stage(blank.quantity)
    return stages.get(stage) or stages.get(stage._replace(part=""), len(stages))
