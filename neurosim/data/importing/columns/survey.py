"""Every column of a table, read, with what can be told of each before the job is known."""

from collections.abc import Mapping

import numpy as np

from neurosim.data.choices import Kind, Role
from neurosim.data.importing.columns import roles
from neurosim.data.importing.columns.column_reader import (
    ColumnReader,
    ColumnSummary,
    Floats,
    Values,
)
from neurosim.data.importing.formats.cell_grid import Progress
from neurosim.data.rows import whole
from neurosim.data.sentences.detecting import are_sentences, mean_words

# A form offers at most so many answers. More different sentences than this are free text.
_MOST_OFFERED = 12


class Survey:
    """`kinds` and `given` hold the kinds and the roles that the user or the file has stated."""

    def __init__(
        self,
        reader: ColumnReader,
        kinds: Mapping[int, Kind],
        given: Mapping[int, Role],
        progress: Progress | None,
    ) -> None:
        self.reader, self.kinds, self.given = reader, kinds, given
        self.names, self.row_count = reader.table.names, len(reader.table)
        self.values: list[Values] = []
        self.columns: list[ColumnSummary] = []
        # The columns that seem of no use: free text, dates, identifiers and nearly empty ones.
        self.idle: set[int] = set()
        self.identifiers: list[int] = []
        self.constant: list[int] = []
        self.sentences: list[int] = []
        for index in range(len(self.names)):
            self._read(index)
            if progress:
                progress(index / len(self.names))
        numeric = (index for index, values in enumerate(self.values) if not values.words)
        reader.doubts.ask((index, self.cells(index)) for index in numeric)

    def cells(self, index: int) -> Floats:
        """Return a column's numbers, or the places of its words. NaN is missing."""
        return self.reader.whole(index, self.values[index])

    def texts(self, index: int, rows: slice = slice(None)) -> list[str]:
        """Return a column's cells as text. A missing one is empty."""
        words, cells = self.values[index].words, self.cells(index)[rows].tolist()
        if words:
            return ["" if cell != cell else words[int(cell)] for cell in cells]
        return ["" if cell != cell else str(whole(cell)) for cell in cells]

    def is_number(self, index: int) -> bool:
        return self.columns[index].kind == "number" and self.columns[index].mean is not None

    def holds_classes(self, index: int) -> bool:
        """Say whether a column, as a target, would be a class rather than a quantity."""
        if self.columns[index].kind != "number":
            return self.columns[index].kind == "category"
        return index not in self.kinds and roles.is_class_code(self.cells(index))

    def is_informative(self, index: int) -> bool:
        """Say whether a network could use a column, as an input or as its target."""
        if index in self.given:
            return self.given[index] != "ignored"
        return index in self.sentences or not (index in self.idle or index in self.constant)

    def _read(self, index: int) -> None:
        table, name, role = self.reader.table, self.names[index], self.given.get(index)
        kind = self.kinds.get(index, table.columns[index].kind)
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
            self.idle.add(index)
        if len(present) > 1 and present.min() == present.max():
            self.constant.append(index)
        if is_used and values.kind == "number" and (role or index not in self.idle):
            self.reader.doubts.look_for_sentinel(index, present)

        if role in (None, "input") and (
            kind == "words" or (self._seems_sentences(index) and (role or not is_sparse))
        ):
            self.sentences.append(index)

    def _seems_sentences(self, index: int) -> bool:
        name, values = self.names[index], self.values[index]
        is_free_text = values.kind == "text" or len(values.words) > _MOST_OFFERED
        if not is_free_text or index in self.kinds or roles.named_as_name(name):
            return False
        return are_sentences(values.words) or (
            roles.named_as_text(name) and mean_words(values.words) > 2
        )
