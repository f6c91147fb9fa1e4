"""The blanks of an exercise: which numbers of a step table a student works out, and in what order.

A blank is one number that is hidden until the student has typed it, such as a unit's sum or a new
weight. The inputs, the targets and the current weights are always given.
"""

from typing import NamedTuple

from neurosim.engine.layers.spec import Form
from neurosim.lab.runs.stages import Position, stages_at
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.lesson import NumberTask, TableTask
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.step_table import MOST_LISTED, StepCell, StepTable

# The kinds of column whose cells are never asked for.
GIVEN_COLUMNS = ("step", "inputs", "unit", "target", "check")
# A table can be filled in by hand if the network has at most this many units.
MOST_UNITS = 12
# It may have this many times more rows where a unit has a row for each cell or position.
_ROWS_PER_UNIT: dict[Form, int] = {"vector": 1, "maps": 2, "sequence": 4}
# A question may not ask about an example that takes this long to train up to.
_MOST_TRAINING_SECONDS = 5


class Blank(NamedTuple):
    """One number that a student works out."""

    # How many examples the run has seen before this one. It goes on counting across epochs.
    example: int
    quantity: Quantity

    def __str__(self) -> str:
        """Return the name under which its answer is saved, such as "3.sum.0.1.0"."""
        quantity = self.quantity
        return f"{self.example}.{quantity.kind}.{quantity.layer}.{quantity.unit}.{quantity.source}"


# All students of a class have the same blanks, so marking lists them only once.
_MOST_CACHED = 1000
_cached_blanks: dict[object, list[Blank]] = {}


def cell_blanks(table: StepTable, row: int, column: int) -> list[Blank]:
    """Return the blank in one cell of the step table, or nothing if the cell is given."""
    example, row_in_example = table.locate(row)
    if row_in_example is None:
        return []
    cell = table.row(row).cells[column]
    if cell.quantity and _is_asked(table, column, cell):
        return [Blank(example, cell.quantity)]
    return []


def example_blanks(table: StepTable, example: int) -> list[Blank]:
    """Return all the blanks of one example, in the order in which they can be worked out."""
    key = _cache_key(table, example)
    if key not in _cached_blanks:
        if len(_cached_blanks) > _MOST_CACHED:
            _cached_blanks.clear()
        blanks = []
        first_row = table.index(example)
        for row in range(first_row, first_row + len(table.units)):
            for column, cell in enumerate(table.row(row).cells):
                if cell.quantity and _is_asked(table, column, cell):
                    blanks.append(Blank(example, cell.quantity))
        _cached_blanks[key] = sorted(blanks, key=lambda blank: stage_number(table, blank))
    return _cached_blanks[key]


def table_blanks(table: StepTable, task: TableTask, example: int) -> list[Blank]:
    """Return the blanks of one example that a fill-in-the-table task asks for."""
    if len(table.units) > MOST_UNITS * _ROWS_PER_UNIT[table.compiled.architecture.form]:
        raise InputError(tr("This network is too large for its table to be filled in by hand."))
    blanks = example_blanks(table, example)
    if not task.is_partial:
        return blanks
    asked = [blank for blank in blanks if _is_in_partial_task(table, task, blank.quantity)]
    if not asked:
        raise _no_such_number()
    return asked


def task_blank(table: StepTable, task: NumberTask) -> Blank:
    """Return the blank that a one-number task asks for. Raise InputError if there is none."""
    compiled = table.compiled
    quantity = Quantity(
        kind=task.of,
        layer=task.layer,
        unit=task.unit,
        source=task.source,
        example=batch_column(compiled, task.example),
    )
    seconds = compiled.updates_at(task.example) * table.run.seconds_per_update
    if not _is_in_network(compiled, quantity) or seconds >= _MOST_TRAINING_SECONDS:
        raise _no_such_number()
    if not table.trace_view(task.example).has(quantity):
        raise _no_such_number()
    return Blank(task.example, quantity)


def batch_column(compiled: CompiledProject, example: int) -> int:
    """Return the place of one of the run's examples within its batch."""
    return example % compiled.training_count % compiled.batch


def just_before(table: StepTable, blank: Blank) -> Position:
    """Return the last position of the run at which the views do not yet show a blank's value."""
    return Position(blank.example, max(stage_number(table, blank) - 1, 1))


def stage_number(table: StepTable, blank: Blank) -> int:
    """Return the number of the stage, within its example, that reveals a blank's value."""
    numbers = stages_at(table.compiled, blank.example)
    stage = table.formatter.stage(blank.quantity)
    return numbers.get(stage) or numbers.get(stage._replace(part=""), len(numbers))


def _is_asked(table: StepTable, column: int, cell: StepCell) -> bool:
    quantity = cell.quantity
    if not quantity or quantity.kind == "weight" or table.columns[column].kind in GIVEN_COLUMNS:
        return False
    if table.has_row_per_example or table.compiled.architecture.has_maps_or_sequence:
        return True
    # A unit with many inputs lists only its first new weights.
    return quantity.kind != "new" or quantity.source < MOST_LISTED


def _cache_key(table: StepTable, example: int) -> tuple[object, ...]:
    """Return everything that decides which blanks an example has. The weights do not."""
    compiled = table.compiled
    key: tuple[object, ...] = (
        compiled.architecture,
        compiled.training_setup.dropout,
        compiled.training_count,
        compiled.batch,
        table.run.settings_at(example).training,
        table.has_words,
        example,
    )
    if not compiled.architecture.sequence_length:
        return key
    trace_view = table.trace_view(example)
    column = batch_column(compiled, example)
    return (*key, trace_view.trace.lengths[column], *trace_view.scored(column))


def _is_in_partial_task(table: StepTable, task: TableTask, quantity: Quantity) -> bool:
    """Return whether a task that is limited to the forward pass, or to a layer, asks for this."""
    architecture = table.compiled.architecture
    stage = table.formatter.stage(quantity)
    if stage.phase != "predict" or task.layer not in (None, quantity.layer):
        return False
    # With no activation, the output would only repeat the sum.
    if quantity.kind == "output":
        activation = architecture.activation(quantity.layer, quantity.unit)
        if activation == "identity":
            return False
    if task.layer is None or task.position is None:
        return True
    # In a task about one position, the values that need all the other positions are given.
    if stage.part == "inner":
        return False
    return architecture.specs[quantity.layer].position_of(quantity.unit) == task.position


def _is_in_network(compiled: CompiledProject, quantity: Quantity) -> bool:
    """Return whether the network has the layer, the unit and the source that a quantity names."""
    specs = compiled.architecture.specs
    if quantity.layer >= len(specs):
        return False
    # Only the last layer has a target to miss.
    if quantity.kind == "miss" and quantity.layer != len(specs) - 1:
        return False
    spec = specs[quantity.layer]
    units = spec.columns if quantity.kind in WEIGHT_KINDS else spec.units
    sources = len(compiled.architecture.inner) if quantity.kind == "inner" else max(spec.rows, 1)
    return quantity.unit < units and quantity.source < sources


def _no_such_number() -> InputError:
    return InputError(tr("This question asks for a number that its scene does not have."))
