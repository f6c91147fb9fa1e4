"""Reading a column of new examples by the rules of the project's own column.

Nothing is guessed here: the unit, the categories and the missing values are those of the training
data. The rules are in `preparation.columns`. This module applies them once to each distinct cell.
"""

import numpy as np

from neurosim.data.choices import ImportChoices, position
from neurosim.data.importing.columns.column_reader import Floats
from neurosim.data.importing.columns.distinct_cells import DistinctCells
from neurosim.data.importing.columns.import_questions import ImportQuestions
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import MissingMarkers, cause_of
from neurosim.data.preparation.columns import InputColumn, NumberColumn, OptionColumn
from neurosim.data.preparation.errors import Unknown, Unreadable, UnsureMark


class NewColumnReader:
    """The reader of a table's new columns. It collects `questions`, `notes` and `unknown`."""

    def __init__(self, table: TableRegion, choices: ImportChoices) -> None:
        self.table = table
        self.grid = table.grid
        self.choices = choices
        self.questions = ImportQuestions(table.names, choices.keep, by_number=False)
        self.notes: list[str] = []
        # By row, from 0: why the network cannot answer it, such as a category that it never saw.
        self.unknown: dict[int, str] = {}

    def read(self, index: int, column: InputColumn, is_used: bool = True) -> Floats:
        """Read the table's column at `index` by the rules of the project's `column`.

        An unreadable cell is NaN. If the column `is_used` as an input, it is also reported.
        """
        if not isinstance(column, OptionColumn):
            also_missing = MissingMarkers(self.choices.missing, self.table.names, index).words
            column = column._replace(missing=[*column.missing, *also_missing])
        cells = DistinctCells(self.table, index)
        if isinstance(column, NumberColumn):
            values = self._numbers(cells, column, is_used)[cells.place_of_row]
            if len(self.grid.tail):
                values = np.concatenate([values, self.grid.tail[:, index]])
            return column.without_stand_ins(values)
        texts, place_of_row = cells.with_tail()
        read_cell = column.reader()
        values = np.full(len(texts), np.nan)
        causes = {}
        for place, text in enumerate(texts):
            try:
                values[place] = read_cell(text)
            except Unknown as error:
                causes[place] = cause_of(error)
        if is_used:
            for row in np.flatnonzero(np.isin(place_of_row, list(causes))).tolist():
                self.unknown.setdefault(row, causes[place_of_row[row]])
        return np.asarray(values[place_of_row])

    def _numbers(self, cells: DistinctCells, column: NumberColumn, is_used: bool) -> Floats:
        """Return the number in each of the column's different cells."""
        grid = self.grid
        texts = cells.texts()
        is_unsure = cells.depend_on_mark()
        mark = self.choices.decimal or column.decimal_mark(
            "".join(cells.texts(is_unsure)),
            grid.proven_marks(cells.codes),
            self.table.proven_marks,
            grid.separator,
        )
        values = grid.numbers(cells.codes, mark or ".")
        # A workbook holds 10% as 0.1.
        are_shares = grid.is_sheet and not (abs(values) > max(2, 10**column.digits)).any()
        header_unit = self.table.columns[cells.index].unit
        has_unit = np.array([bool(grid.units[code]) for code in cells.codes.tolist()], bool)
        is_bare = grid.numeric[cells.codes] & ~has_unit
        # Bare numbers usually mean what they say. Only other cells need the column's slow rules.
        takes_bare_numbers = not header_unit and (column.unit != "%" or are_shares)
        is_settled = is_bare & ~is_unsure & takes_bare_numbers

        errors: dict[int, Unreadable] = {}
        for place in np.flatnonzero(~is_settled).tolist():
            text = (
                f"{texts[place]} {header_unit}" if header_unit and is_bare[place] else texts[place]
            )
            try:
                values[place] = column.read(text, mark)
            except Unreadable as error:
                values[place] = np.nan
                errors[place] = error
        if errors and is_used:
            self._report_unreadable(cells, errors)
        return values

    def _report_unreadable(self, cells: DistinctCells, errors: dict[int, Unreadable]) -> None:
        """Add a question about the cells that gave errors, or a note if the user has settled it."""
        places = np.arange(len(cells.codes))
        is_unsure = np.isin(
            places, [place for place, error in errors.items() if isinstance(error, UnsureMark)]
        )
        if is_unsure.any():
            line, text, code = cells.first(is_unsure)
            self.questions.add_decimal_mark(
                line, cells.name, text, self.grid.point[code], self.grid.comma[code]
            )
        is_odd = np.isin(places, list(errors)) & ~is_unsure
        if not is_odd.any():
            return
        _, _, code = cells.first(is_odd)
        odd = cells.odd_cells(is_odd, cause_of(errors[int(cells.codes.searchsorted(code))]))
        stated_numbers = [name for name, kind in self.choices.kinds.items() if kind == "number"]
        if cells.index in [position(name, self.table.names) for name in stated_numbers]:
            self.notes.append(odd.taken_as_missing_note(cells.name))
        else:
            self.questions.add_odd_cells(odd, predicting=True)
