"""How an exported script reads its examples: from a plain CSV file, or from a dict."""

import csv
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.preparation.cells import parse_number
from neurosim.data.preparation.columns import InputColumn, NumberColumn, OptionColumn
from neurosim.data.preparation.errors import Unknown, Unreadable
from neurosim.data.preparation.inputs import Array
from neurosim.data.preparation.spelling import place_of, tidy


def _cell_text(cell: Any) -> str:
    """Return a cell as tidy text, which is empty for None and for NaN."""
    if cell is None:
        return ""
    # Only NaN differs from itself.
    if cell != cell:
        return ""
    return tidy(cell if isinstance(cell, float) else str(cell))


def _proved_marks(cells: Iterable[Any]) -> str:
    """Return the decimal marks that some cells prove: 1,5 proves the comma, and 1,500 nothing."""
    marks = set()
    for cell in {cell for cell in cells if isinstance(cell, str)}:
        point, comma, _ = parse_number(tidy(cell))
        if math.isnan(point) != math.isnan(comma):
            marks.add("." if math.isnan(comma) else ",")
    return "".join(marks)


class CsvExamples(NamedTuple):
    """New examples, as the names of their columns and a list of cells for each column."""

    header: Sequence[str]
    columns: Sequence[Sequence[Any]]
    separator: str = ","

    def texts(self) -> list[list[str]]:
        """Return every column's cells as text."""
        return [[_cell_text(cell) for cell in cells] for cells in self.columns]

    def named(self, name: str) -> Sequence[Any]:
        """Return the cells of the column that has this name, in any case."""
        place = place_of(name, self.header)
        if place is None:
            raise Unreadable("The column “{column}” is absent.", column=name)
        return self.columns[place]

    def sentences(self, names: Sequence[str]) -> list[tuple[str, ...]]:
        """Return each example's sentences in these columns."""
        columns = [[_cell_text(cell) for cell in self.named(name)] for name in names]
        return list(zip(*columns, strict=True))

    def read(self, columns: Sequence[InputColumn]) -> tuple[Array, dict[int, Unknown]]:
        """Return a matrix of these columns' cells, and the rows that have an unknown category."""
        matrix = np.full((len(self.columns[0]), len(columns)), np.nan)
        unknown = {}
        file_marks = _proved_marks(cell for cells in self.columns for cell in cells)
        for index, column in enumerate(columns):
            if isinstance(column, OptionColumn) and place_of(column.question, self.header) is None:
                # The file has no column for the question, but one of 0 and 1 for each option.
                column = NumberColumn(column.name)
            cells = self.named(column.question if isinstance(column, OptionColumn) else column.name)
            read = self._reader(column, cells, file_marks)
            for row, cell in enumerate(cells):
                try:
                    matrix[row, index] = read(cell)
                except Unknown as error:
                    unknown[row] = error
                except Unreadable as error:
                    raise ValueError(f"{column.name}: {error}") from None
        return matrix, unknown

    def _reader(
        self, column: InputColumn, cells: Sequence[Any], file_marks: str
    ) -> Callable[[Any], float]:
        """Return a function that reads a cell of this column. A number needs no reading."""
        if not isinstance(column, NumberColumn):
            read_text = column.reader()
            return lambda cell: read_text(_cell_text(cell))
        parsed = {cell: parse_number(tidy(cell)) for cell in cells if isinstance(cell, str)}
        unsure = [cell for cell, (point, comma, _) in parsed.items() if abs(point - comma) > 0]
        mark = column.decimal_mark(
            "".join(unsure), _proved_marks(cells), file_marks, self.separator
        )

        def read(cell: Any) -> float:
            if isinstance(cell, str) or cell is None:
                return column.read(_cell_text(cell), mark)
            return float(column.without_stand_ins(np.array(cell, float)))

        return read


def examples_from(rows: Sequence[Mapping[str, Any]]) -> CsvExamples:
    """Take examples that are given as dicts, by the names of their columns."""
    header = [str(name) for name in rows[0]]
    columns = [[row[name] for row in rows] for name in rows[0]]
    return CsvExamples(header, columns)


def read_csv(path: str) -> CsvExamples:
    """Read a CSV file whose first line has the names of the columns."""
    with open(path, newline="", encoding="utf-8-sig") as file:
        header = file.readline()
        # The separator is the commonest in the header. If there is none, the file has one column,
        # and "\0" wins: then a line is one cell, whatever commas it has.
        separator = max("\0\t;,", key=header.count)
        file.seek(0)
        lines = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        rows = [row for row in lines if "".join(row).strip()]
    is_uneven = len({len(row) for row in rows}) > 1
    has_open_quote = any("\n" in cell and separator in cell for row in rows for cell in row)
    if len(rows) < 2 or is_uneven or has_open_quote:
        raise Unreadable(
            "The file must have a header, and then a line for each example, with all its cells."
        )
    columns = list(zip(*rows[1:], strict=True))
    return CsvExamples([tidy(name) for name in rows[0]], columns, separator.replace("\0", ","))
