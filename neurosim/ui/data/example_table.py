"""The cells of the table of examples: each row's inputs and targets, and the network's answers."""

from functools import partial

import numpy as np

from neurosim.data.editing import blocks
from neurosim.data.editing.cells import cell_text, read_cell, with_cells, with_typed_word
from neurosim.data.split import TRAINING, UNUSED
from neurosim.engine.arithmetic import Array
from neurosim.language import show, show_count, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.data.answer_columns import AnswerColumns, ExampleColumn, is_sealed
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, CellSource, data_cell
from neurosim.ui.widgets import theme

# A column of words is made wide enough for so many letters, and one of sentences for more.
_WORD_LETTERS = 24
_SENTENCE_LETTERS = 60


class ExampleTableSource(CellSource):
    """Has a row for each example. Typing changes the data, and a click tries the example."""

    pinned = (0,)

    def __init__(self, view: View, encoded: bool = False) -> None:
        """With `encoded`, the inputs and the targets are the numbers that the network is given."""
        session = view.session
        self._view = view
        self._session = session
        self._formatter = session.formatter
        self._compiled = session.snapshot.compiled
        self._data = session.project.data
        self._kind = kind_ui(self._data)
        # A painting shows the snapshot for which this source was made, even if that has passed.
        self._snapshot = session.snapshot
        self._is_playing_fast = session.playback.is_playing_fast
        self.rows = len(self._data.rows)

        inputs, targets = self._encoded_columns() if encoded else self._raw_columns()
        answers = AnswerColumns(session).columns()
        self._columns = self._leading_columns()
        if len(inputs) <= self._kind.most_inputs_before_answers:
            self._columns += inputs + targets + answers
        else:
            self._columns += targets + answers + inputs
        self.titles = [column.title for column in self._columns]
        self.samples = [column.sample for column in self._columns]

    def cell(self, row: int, column: int) -> CellContent:
        content = self._columns[column].content(row)
        if not self._is_playing_fast and row == self._snapshot.row:
            return content._replace(fill=theme.colour(theme.colours.tint), bold=True)
        return content

    def editable(self, row: int, column: int) -> str | None:
        index = self._columns[column].data_column
        if index is None or not self._session.allows("edit_data"):
            return None
        return cell_text(self._data, index, self._data.rows.values[row, index])

    def edit(self, row: int, column: int, text: str) -> None:
        index = self._columns[column].data_column
        assert index is not None
        data = with_typed_word(self._data, index, text)
        data = with_cells(data, row, {index: read_cell(data, index, text)})
        change_data(self._view, self._session, data, carry=self._session.playback.playing)

    def paste(self, row: int, column: int, block: blocks.PastedBlock) -> bool:
        """Put numbers into columns of numbers. A block with titles is left to the window."""
        if block.names or column < 0:
            return False
        width = block.numbers.shape[1]
        covered = [shown.data_column for shown in self._columns[column : column + width]]
        indices = [i for i in covered if i is not None and not self._data.is_category(i)]
        if len(indices) < width or self.editable(row, column) is None:
            return False
        data = blocks.with_block(self._data, row, indices, block.numbers)
        change_data(self._view, self._session, data)
        return True

    def picked(self, row: int, column: int) -> None:
        if not is_sealed(self._session, self._compiled, row):
            self._session.probe(row)

    def _leading_columns(self) -> list[ExampleColumn]:
        """Return the column of row numbers, and that of the sets unless all rows are training."""
        examples = self._compiled.examples
        set_names = [tr(name) for name in SET_NAMES]

        def row_number(row: int) -> CellContent:
            return CellContent(show_count(row + 1), ink=theme.colours.faint)

        def set_name(row: int) -> CellContent:
            return CellContent(set_names[examples.sets[row]], ink=theme.colours.faint)

        columns = [ExampleColumn("#", show_count(self.rows), row_number)]
        if examples.counts[TRAINING] < self.rows:
            columns.append(ExampleColumn(tr("Set"), max(set_names[:UNUSED], key=len), set_name))
        return columns

    def _raw_columns(self) -> tuple[list[ExampleColumn], list[ExampleColumn]]:
        """Return the table's own columns: those that are not targets, and the targets."""
        target_names = set(self._data.targets)
        inputs = []
        targets = []
        for index, name in enumerate(self._data.columns):
            title = self._formatter.column_name(name)
            content = partial(self._raw_cell, index)
            column = ExampleColumn(title, self._raw_sample(index), content, data_column=index)
            if name in target_names:
                targets.append(column)
            else:
                inputs.append(column)
        return inputs, targets

    def _raw_sample(self, column: int) -> str:
        """Return a text about as wide as the cells of one of the table's own columns."""
        data = self._data
        if words := data.rows.words[column]:
            is_sentence = data.columns[column] in data.sentences
            letters = _SENTENCE_LETTERS if is_sentence else _WORD_LETTERS
            return max(words[:50], key=len)[:letters] + "n"
        if self._kind.widest_number:
            return self._kind.widest_number
        return show(float(np.nan_to_num(data.rows.values[0, column]))) + "−8"

    def _raw_cell(self, column: int, row: int) -> CellContent:
        data = self._data
        cell = data.rows.cell(row, column)
        ink = theme.colours.faint if cell is None or data.columns[column] in data.ignored else ""
        if cell is not None and data.unit(column) == "%":
            return CellContent(f"{show(100 * float(cell))}%", ink=ink)
        return data_cell(self._kind.word_label(cell) if isinstance(cell, str) else cell, ink)

    def _encoded_columns(self) -> tuple[list[ExampleColumn], list[ExampleColumn]]:
        """Return a column for each of the network's inputs, and one for each of its targets."""
        sample = self._formatter.show(-8, 10)
        inputs = [
            ExampleColumn(name, sample, partial(self._encoded_cell, self._compiled.inputs, index))
            for index, name in enumerate(self._compiled.encoder.names)
        ]
        targets = [
            ExampleColumn(name, sample, partial(self._encoded_target, index))
            for index, name in enumerate(self._encoded_target_names())
        ]
        return inputs, targets

    def _encoded_target_names(self) -> list[str]:
        architecture = self._compiled.architecture
        if architecture.heads[0].is_numbered:
            # Each target is then its class's number, and not a value for each output unit.
            return [self._formatter.column_name(name) for name in self._data.targets]
        return [
            str(self._formatter.symbol(Quantity("target", architecture.depth - 1, unit)))
            for unit in range(architecture.sizes[-1])
        ]

    def _encoded_target(self, column: int, row: int) -> CellContent:
        if self._compiled.examples.sets[row] == UNUSED:
            return CellContent("—")
        return self._encoded_cell(self._compiled.target_values, column, row)

    def _encoded_cell(self, values: Array, column: int, row: int) -> CellContent:
        value = values[self._compiled.examples.places[row], column]
        return CellContent(self._formatter.show(value), (value,))
