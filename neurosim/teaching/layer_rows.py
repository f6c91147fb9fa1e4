"""The rows that a layer gets in the step table, for one example.

Each unit has a row, which is numbered as the unit is. A column of weights is listed once, after the
last unit that uses it. In a vector or in maps that is the unit's own row. A sequence goes position
by position, so its columns of weights get further rows at the end, numbered on from its units.
"""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec


class LayerRows:
    """The rows of a layer that gives a vector or maps."""

    def __init__(self, spec: LayerSpec) -> None:
        self.spec = spec

    def numbers(self) -> Sequence[int]:
        """Return the numbers of the rows, in the order in which the table shows them."""
        return range(self.spec.units)

    def weight_column_in(self, row: int) -> int | None:
        """Return the column of weights that a row lists, if it lists any."""
        spec = self.spec
        is_last_use = spec.position_of(row) == spec.positions - 1
        return spec.column_of(row) if spec.parameter_count and is_last_use else None

    def row_of_weight_column(self, column: int) -> int:
        """Return the row that lists a column of weights."""
        return self.spec.units_of_column(column)[-1]


class SequenceLayerRows(LayerRows):
    """The rows of a layer that gives a sequence."""

    def numbers(self) -> Sequence[int]:
        spec = self.spec
        rows = [unit for units in spec.units_in_order(spec.positions) for unit in units]
        if spec.parameter_count:
            rows += range(spec.units, spec.units + spec.columns)
        return rows

    def weight_column_in(self, row: int) -> int | None:
        return row - self.spec.units if row >= self.spec.units else None

    def row_of_weight_column(self, column: int) -> int:
        return self.spec.units + column


def rows_of(spec: LayerSpec) -> LayerRows:
    """Return the rows that a layer gets in the step table."""
    return SequenceLayerRows(spec) if spec.outputs_sequence else LayerRows(spec)
