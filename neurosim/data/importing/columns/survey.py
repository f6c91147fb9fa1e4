"""Reading all the columns of a table, and noting what each seems to be before a job is chosen."""

from collections.abc import Mapping
from math import isnan

import numpy as np

from neurosim.data.choices import Kind, Role
from neurosim.data.importing.columns import roles
from neurosim.data.importing.columns.column_reader import (
    ColumnReader,
    ColumnSummary,
    ColumnValues,
    Floats,
)
from neurosim.data.importing.formats.cell_grid import Progress
from neurosim.data.rows import int_if_whole
from neurosim.data.sentences.detecting import are_sentences, mean_words

# A form offers at most so many answers to choose from. More different ones were typed freely.
_MOST_OFFERED = 12


class ColumnSurvey:
    """Every column of a table, read once. Columns are given by their index from 0.

    `stated_kinds` has the kinds that the user has stated, and `stated_roles` the roles that the
    user or the file has. Building a survey raises Ambiguous if any column raises a question.
    """

    def __init__(
        self,
        reader: ColumnReader,
        stated_kinds: Mapping[int, Kind],
        stated_roles: Mapping[int, Role],
        progress: Progress | None,
    ) -> None:
        self.reader = reader
        self.stated_kinds = stated_kinds
        self.stated_roles = stated_roles
        self.names = reader.table.names
        self.row_count = len(reader.table)
        self.values: list[ColumnValues] = []
        # Here every column is an input. The job gives them their real roles.
        self.columns: list[ColumnSummary] = []
        # The columns that seem of no use: free text, dates, identifiers and nearly empty ones.
        self.unusable: set[int] = set()
        self.identifiers: list[int] = []
        self.constant: list[int] = []
        self.sentences: list[int] = []
        for index in range(len(self.names)):
            self._read(index)
            if progress:
                progress(index / len(self.names))
        numeric = (index for index, values in enumerate(self.values) if not values.words)
        reader.questions.raise_if_any((index, self.cells(index)) for index in numeric)

    def cells(self, index: int) -> Floats:
        """Return a column's numbers, or the places of its words. NaN is missing."""
        return self.reader.all_rows(index, self.values[index])

    def texts(self, index: int, rows: slice = slice(None)) -> list[str]:
        """Return a column's cells as text. A missing one is empty."""
        words, cells = self.values[index].words, self.cells(index)[rows].tolist()
        if words:
            return ["" if isnan(cell) else words[int(cell)] for cell in cells]
        return ["" if isnan(cell) else str(int_if_whole(cell)) for cell in cells]

    def is_number(self, index: int) -> bool:
        return self.columns[index].kind == "number" and self.columns[index].mean is not None

    def holds_classes(self, index: int) -> bool:
        """Say whether a column, as a target, would be a class rather than a quantity."""
        if self.columns[index].kind != "number":
            return self.columns[index].kind == "category"
        return index not in self.stated_kinds and roles.is_class_code(self.cells(index))

    def is_informative(self, index: int) -> bool:
        """Say whether a network could use a column, as an input or as its target."""
        if index in self.stated_roles:
            return self.stated_roles[index] != "ignored"
        return index in self.sentences or not (index in self.unusable or index in self.constant)

    def _read(self, index: int) -> None:
        """Read the next column, and add it to each of the lists that describe it."""
        table = self.reader.table
        name = self.names[index]
        role = self.stated_roles.get(index)
        kind = self.stated_kinds.get(index, table.columns[index].kind)
        is_used = role != "ignored" if role else not roles.named_as_identifier(name)
        values = self.reader.read(index, kind, is_used)
        self.values.append(values)
        cells = self.cells(index)
        present = cells[~np.isnan(cells)]
        mean = float(present.mean()) if len(present) and not values.words else None
        self.columns.append(
            ColumnSummary(name, values.kind, "input", len(table) - len(present), mean)
        )

        is_sparse = not len(present) or (not kind and 4 * len(present) < len(table))
        if not values.words and roles.is_identifier(name, index, cells, table.has_index):
            self.identifiers.append(index)
        if values.kind == "text" or is_sparse or index in self.identifiers:
            self.unusable.add(index)
        if len(present) > 1 and present.min() == present.max():
            self.constant.append(index)
        if is_used and values.kind == "number" and (role or index not in self.unusable):
            self.reader.questions.look_for_sentinel(index, present)

        if role in (None, "input") and (
            kind == "words" or (self._seems_sentences(index) and (role or not is_sparse))
        ):
            self.sentences.append(index)

    def _seems_sentences(self, index: int) -> bool:
        """Say whether a column holds sentences, such as reviews, and not names or addresses."""
        name = self.names[index]
        values = self.values[index]
        is_free_text = values.kind == "text" or len(values.words) > _MOST_OFFERED
        if not is_free_text or index in self.stated_kinds or roles.named_as_name(name):
            return False
        return are_sentences(values.words) or (
            roles.named_as_text(name) and mean_words(values.words) > 2
        )
