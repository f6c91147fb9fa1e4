"""Predict, then check: which numbers a student works out, and in what order."""

from typing import NamedTuple

from neurosim.engine.layers.spec import Form
from neurosim.lab.runs.stages import Position, stages_at
from neurosim.language import InputError, tr
from neurosim.project.schema.lesson import NumberTask, TableTask
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.step_table import MOST_LISTED, StepCell, StepTable

GIVEN_COLUMNS = ("step", "inputs", "unit", "target", "check")
# A table is filled in for networks up to this size, or more if their units are cells or positions.
MOST_UNITS = 12

# A table may have more rows than that where a unit has one for each of its positions.
_ROWS_PER_UNIT: dict[Form, int] = {"vector": 1, "maps": 2, "sequence": 4}


class Blank(NamedTuple):
    """A number to work out: the run's example that it belongs to, and which of its numbers."""

    example: int
    quantity: Quantity

    def __str__(self) -> str:
        q = self.quantity
        return f"{self.example}.{q.kind}.{q.layer}.{q.unit}.{q.source}"


_MOST_KNOWN = 1000
_known: dict[object, list[Blank]] = {}


def cell_blanks(table: StepTable, row: int, column: int) -> list[Blank]:
    """The numbers that a cell of the step table holds, if they are the student's to find."""
    example, place = table.locate(row)
    if place is None or not _is_asked(table, column, cell := table.row(row).cells[column]):
        return []
    return [Blank(example, cell.quantity)] if cell.quantity else []


def _is_asked(table: StepTable, column: int, cell: StepCell) -> bool:
    if (
        not (q := cell.quantity)
        or q.kind == "weight"
        or table.columns[column].kind in GIVEN_COLUMNS
    ):
        return False
    is_listed = q.kind != "new" or q.source < MOST_LISTED
    return table.has_row_per_example or table.compiled.architecture.has_positions or is_listed


def example_blanks(table: StepTable, example: int) -> list[Blank]:
    """In the order in which they can be worked out. A class's versions all have the same."""
    compiled = table.compiled
    # Which numbers there are depends on all of this, and not on the weights.
    key: tuple[object, ...] = (
        compiled.architecture,
        compiled.training_setup.dropout,
        compiled.training_count,
        compiled.batch,
    )
    key += table.run.in_force(example).training, table.has_words, example
    if compiled.architecture.sequence_length:
        trace_view, column = (
            table.trace_view(example),
            example % compiled.training_count % compiled.batch,
        )
        key += trace_view.trace.lengths[column], *trace_view.scored(column)
    if (blanks := _known.get(key)) is None:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        rows = range(table.index(example), table.index(example) + len(table.units))
        blanks = [
            Blank(example, cell.quantity)
            for row in rows
            for column, cell in enumerate(table.row(row).cells)
            if cell.quantity and _is_asked(table, column, cell)
        ]
        _known[key] = blanks = sorted(blanks, key=lambda blank: stage_number(table, blank))
    return blanks


def table_blanks(table: StepTable, task: TableTask, example: int) -> list[Blank]:
    """Those of an example that a task asks for."""
    if len(table.units) > MOST_UNITS * _ROWS_PER_UNIT[table.compiled.architecture.form]:
        raise InputError(tr("This network is too large for its table to be filled in by hand."))
    blanks = example_blanks(table, example)
    if task.is_partial and not (blanks := [b for b in blanks if _is_in(table, task, b.quantity)]):
        raise _no_such_number()
    return blanks


def _is_in(table: StepTable, task: TableTask, q: Quantity) -> bool:
    """Of one position, the values that need all of the others are given."""
    architecture, stage = table.compiled.architecture, table.formatter.stage(q)
    if stage.phase != "predict" or task.layer not in (None, q.layer):
        return False
    if q.kind == "output" and architecture.activation(q.layer, q.unit) == "identity":
        return False
    if task.layer is None or task.position is None:
        return True
    return (
        stage.part != "inner" and architecture.specs[q.layer].position_of(q.unit) == task.position
    )


def _no_such_number() -> InputError:
    return InputError(tr("This question asks for a number that its scene does not have."))


def task_blank(table: StepTable, task: NumberTask) -> Blank:
    compiled, specs = table.compiled, table.compiled.architecture.specs
    q = Quantity(
        task.of,
        task.layer,
        task.unit,
        task.source,
        task.example % compiled.training_count % compiled.batch,
    )
    exists = (
        q.layer < len(specs)
        and q.unit < (specs[q.layer].columns if q.kind in WEIGHT_KINDS else specs[q.layer].units)
        and q.source
        < (len(compiled.architecture.inner) if q.kind == "inner" else max(specs[q.layer].rows, 1))
    )
    near = compiled.updates_at(task.example) * table.run.seconds_per_update < 5
    if not (
        exists
        and near
        and (q.kind != "miss" or q.layer == len(specs) - 1)
        and table.trace_view(task.example).has(q)
    ):
        raise _no_such_number()
    return Blank(task.example, q)


def just_before(table: StepTable, blank: Blank) -> Position:
    """The last position at which a number is still unknown."""
    return Position(blank.example, max(stage_number(table, blank) - 1, 1))


def stage_number(table: StepTable, blank: Blank) -> int:
    stages, stage = stages_at(table.compiled, blank.example), table.formatter.stage(blank.quantity)
    return stages.get(stage) or stages.get(stage._replace(part=""), len(stages))
