"""A plain table, and a table whose input columns are the positions of a sequence."""

from typing import ClassVar

import numpy as np

from neurosim.data.base import ColumnData, Data, DataKind, no_positions_error
from neurosim.data.checks import BadKey, check_positions
from neurosim.data.copies import first_with_same_cells, first_with_same_inputs, with_cells_as_seen
from neurosim.data.encoder import Encoder, SequenceEncoder
from neurosim.data.options import MOST_POSITIONS
from neurosim.data.tokens import TokenEncoder
from neurosim.engine.arithmetic import Array
from neurosim.language import tr


class TableData(ColumnData, frozen=True):
    """Examples whose inputs are numbers and categories, a column each."""

    kind: ClassVar[DataKind] = "table"
    has_separate_inputs: ClassVar[bool] = True
    can_autoencode: ClassVar[bool] = True

    @staticmethod
    def of(data: Data) -> "TableData":
        """Return the columns of any kind of data as a plain table."""
        return data.recast(TableData, columns=data.columns, rows=data.rows)

    def find_copies(self) -> Array:
        return first_with_same_inputs(with_cells_as_seen(self))

    def as_sequence(self) -> "SequenceData":
        """Return the table with a position for each input. All hold words, or all hold numbers."""
        words = [self.rows.words[column] for column in self.column_indices(self.inputs)]
        is_mixed = any(words) and not all(words)
        if is_mixed or self.features or self.autoencode or not 1 <= len(words) <= MOST_POSITIONS:
            raise no_positions_error()
        tokens = tuple(sorted({word for column_words in words for word in column_words}))
        return SequenceData.of(self, len(words), tokens or None)


class SequenceData(ColumnData, frozen=True):
    """A table whose input columns are so many positions of equal width, position by position.

    Hand-written sequences and the made-up puzzles are of this class. Users edit it as a table and
    can turn it into a plain one by choosing a dense network, so its kind is "table" too.
    """

    kind: ClassVar[DataKind] = "table"

    sequence: int
    tokens: tuple[str | int, ...] | None = None

    @staticmethod
    def of(data: Data, length: int, tokens: tuple[str | int, ...] | None = None) -> "SequenceData":
        """Return the columns of other data, read as so many positions."""
        return data.recast(
            SequenceData, columns=data.columns, rows=data.rows, sequence=length, tokens=tokens
        )

    def check(self) -> None:
        super().check()
        check_positions(self, self.sequence)
        if self.tokens:
            self._check_no_gaps()

    def find_copies(self) -> Array:
        return first_with_same_cells(self.rows.values, self.column_indices(self.inputs))

    def fit_encoder(self, rows: Array) -> Encoder:
        if self.tokens:
            return TokenEncoder(self, rows, self.token_names)
        return SequenceEncoder(self, rows, self.sequence)

    def as_sequence(self) -> Data:
        return self

    def without_sequence(self) -> TableData:
        return TableData.of(self)

    def with_layout_for(self, other: Data) -> Data:
        return SequenceData.of(other, self.sequence, self.tokens)

    def _check_no_gaps(self) -> None:
        is_empty = np.isnan(self.rows.values[:, self.column_indices(self.inputs)])
        has_gap = is_empty[:, 0] | (is_empty[:, :-1] & ~is_empty[:, 1:]).any(axis=1)
        if has_gap.any():
            cause = tr(
                "Row {row} has a gap. Only a sequence's last cells may be empty.",
                row=int(has_gap.argmax()) + 1,
            )
            raise BadKey("data.rows", cause)
