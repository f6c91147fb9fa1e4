"""A sample text for each column of the step table, from which the column's width is measured."""

from neurosim.language import show_list
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import MOST_LISTED, StepColumn, StepTable
from neurosim.ui.widgets import theme

_MOST_INPUT_LETTERS = 18
_MOST_UNIT_LETTERS = 16
_MOST_WEIGHT_LETTERS = 22


def column_sample(table: StepTable, column: StepColumn) -> str:
    """Return a text as wide as any that a column usually holds. A first line is its caption."""
    kind = column.kind
    if kind == "inputs":
        return _words_sample(table) if table.has_words else _inputs_sample(table)
    if kind == "unit":
        return _unit_sample(table)
    if kind == "new" and not table.has_row_per_example:
        return f"{_weight_name_sample(table, column.source)}\n{_negative_number(table, kind)}"
    texts = {"step": str(table.compiled.training_count), "check": "OK", "more": "…"}
    if kind in texts:
        return texts[kind]
    number = _negative_number(table, kind)
    if kind == "loss":
        return _without_sign(number)
    has_caption = table.scales_targets and kind in ("output", "target")
    return f"\n{number}" if has_caption else number


def _negative_number(table: StepTable, kind: str) -> str:
    has_two_digits = kind == "sum" and table.has_row_per_example and not theme.presenting
    return table.formatter.show(-88 if has_two_digits else -8, table.min_decimals(kind))


def _without_sign(negative_number: str) -> str:
    return negative_number[1:]


def _words_sample(table: StepTable) -> str:
    if table.compiled.encoder.vocabulary:
        return "n" * _MOST_INPUT_LETTERS
    return "n" * min(2 * table.compiled.architecture.sequence_length, _MOST_INPUT_LETTERS)


def _inputs_sample(table: StepTable) -> str:
    # A network's inputs are on its canvas, and must not push its sums out of sight.
    most = MOST_LISTED + 1 if table.has_row_per_example else 2
    count = min(table.compiled.architecture.sizes[0], most)
    number = _negative_number(table, "input")
    if not (table.compiled.inputs[:200] < 0).any():
        number = _without_sign(number)
    text = f"({show_list([number] * count)})"
    return f"\n{text}" if table.scales_inputs else text


def _unit_sample(table: StepTable) -> str:
    specs = table.compiled.architecture.specs
    last_units = [(layer, spec.units - 1) for layer, spec in enumerate(specs)]
    names = (table.row_name(layer, unit) for layer, unit in (*table.units[-30:], *last_units))
    return max(names, key=len)[:_MOST_UNIT_LETTERS]


def _weight_name_sample(table: StepTable, source: int) -> str:
    names = []
    for layer, spec in enumerate(table.compiled.architecture.specs):
        if spec.rows:
            weight = Quantity("new", layer, 0, min(source, spec.rows - 1))
            names.append(str(table.formatter.symbol(weight)))
    return max(names, key=len)[:_MOST_WEIGHT_LETTERS]
