"""Reading a column of new examples by the rules of the project's own column."""

import numpy as np

from neurosim.data.choices import ImportChoices, position
from neurosim.data.importing.columns.column_reader import Cells, Floats
from neurosim.data.importing.columns.import_questions import ImportQuestions, Odd
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import Missing, cause_of
from neurosim.data.preparation.columns import InputColumn, NumberColumn, OptionColumn
from neurosim.data.preparation.errors import Unknown, Unreadable, UnsureMark
from neurosim.data.preparation.spelling import tidy
from neurosim.language import tr


class NewColumns:
    """It gathers the questions that the cells raise, and the rows that can have no answer."""

    def __init__(self, table: TableRegion, choices: ImportChoices) -> None:
        self.table, self.grid, self.choices = table, table.grid, choices
        self.doubts = ImportQuestions(table.names, choices.keep, by_number=False)
        self.notes: list[str] = []
        # By row, from 0: why it can have no answer.
        self.unknown: dict[int, str] = {}

    def read(self, index: int, column: InputColumn, is_used: bool = True) -> Floats:
        """Return a column's values. An unreadable cell is NaN, and a doubt if it is used."""
        if not isinstance(column, OptionColumn):
            also = Missing(self.choices.missing, self.table.names, index).words
            column = column._replace(missing=[*column.missing, *also])
        cells = Cells(self.table, index)
        if isinstance(column, NumberColumn):
            head = self._numbers(cells, column, is_used)[cells.rows]
            values = (
                np.concatenate([head, self.grid.tail[:, index]]) if len(self.grid.tail) else head
            )
            return column.without_stand_ins(values)
        tail = self.grid.tail[:, index] if len(self.grid.tail) else np.zeros(0)
        numbers, places = np.unique(tail, return_inverse=True)
        texts = [*cells.texts(), *(tidy(float(number)) for number in numbers)]
        rows = np.concatenate([cells.rows, places + len(cells.codes)])
        read = column.reader()
        values, causes = np.full(len(texts), np.nan), {}
        for place, text in enumerate(texts):
            try:
                values[place] = read(text)
            except Unknown as error:
                causes[place] = cause_of(error)
        for row in np.flatnonzero(np.isin(rows, list(causes))).tolist() if is_used else ():
            self.unknown.setdefault(row, causes[rows[row]])
        return np.asarray(values[rows])

    def _numbers(self, cells: Cells, column: NumberColumn, is_used: bool) -> Floats:
        """Return the number in each of the column's different cells."""
        grid, texts = self.grid, cells.texts()
        is_unsure = np.abs(grid.point[cells.codes] - grid.comma[cells.codes]) > 0
        mark = self.choices.decimal or column.decimal_mark(
            "".join(cells.texts(is_unsure)),
            grid.marks(cells.codes),
            self.table.marks,
            grid.separator,
        )
        values = grid.numbers(cells.codes, mark or ".")
        # A workbook holds 10% as 0.1.
        are_shares = grid.is_sheet and not (abs(values) > max(2, 10**column.digits)).any()
        heading = self.table.columns[cells.index].unit
        has_unit = np.array([bool(grid.units[code]) for code in cells.codes.tolist()], bool)
        is_bare = grid.numeric[cells.codes] & ~has_unit
        is_settled = is_bare & ~is_unsure & (not heading and (column.unit != "%" or are_shares))

        errors: dict[int, Unreadable] = {}
        for place in np.flatnonzero(~is_settled).tolist():
            text = f"{texts[place]} {heading}" if heading and is_bare[place] else texts[place]
            try:
                values[place] = column.read(text, mark)
            except Unreadable as error:
                values[place], errors[place] = np.nan, error
        if errors and is_used:
            self._doubt(cells, errors)
        return values

    def _doubt(self, cells: Cells, errors: dict[int, Unreadable]) -> None:
        places = np.arange(len(cells.codes))
        is_unsure = np.isin(places, [k for k, e in errors.items() if isinstance(e, UnsureMark)])
        if is_unsure.any():
            line, text, code = cells.first(is_unsure)
            self.doubts.decimal(
                line, cells.name, text, self.grid.point[code], self.grid.comma[code]
            )
        is_odd = np.isin(places, list(errors)) & ~is_unsure
        if not is_odd.any():
            return
        line, _, code = cells.first(is_odd)
        cause = cause_of(errors[int(cells.codes.searchsorted(code))])
        odd = Odd(
            cells.index, line, cause, int(cells.counts[is_odd].sum()), (*cells.texts(is_odd),)
        )
        lenient = [name for name, kind in self.choices.kinds.items() if kind == "number"]
        if cells.index in [position(name, self.table.names) for name in lenient]:
            self.notes.append(f"{odd.told(cells.name)} {tr('Such cells are taken as missing.')}")
        else:
            self.doubts.mistyped(odd, predicting=True)
