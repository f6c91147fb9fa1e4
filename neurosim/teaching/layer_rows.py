"""The rows that a layer gets in the step table, for one example.

Each unit has a row, which is numbered as the unit is. A column of weights is listed once, after the
last unit that uses it. In a vector or in maps that is the unit's own row. A sequence goes position
by position, so its columns of weights get further rows at the end, numbered on from its units.
"""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec


def rows_of(spec: LayerSpec) -> Sequence[int]:
    """Return the numbers of a layer's rows, in the order in which the table shows them."""
    if not spec.outputs_sequence:
        return range(spec.units)
    rows = [unit for position in range(spec.positions) for unit in spec.units_at(position)]
    if spec.parameter_count:
        rows += range(spec.units, spec.units + spec.columns)
    return rows


def weight_column_in(spec: LayerSpec, row: int) -> int | None:
    """Return the column of weights that a row lists, if it lists any."""
    if spec.outputs_sequence:
        return row - spec.units if row >= spec.units else None
    is_last_use = spec.position_of(row) == spec.positions - 1
    return spec.column_of(row) if spec.parameter_count and is_last_use else None


def row_of_weight_column(spec: LayerSpec, column: int) -> int:
    """Return the row that lists a column of weights."""
    return spec.units + column if spec.outputs_sequence else spec.units_of_column(column)[-1]
