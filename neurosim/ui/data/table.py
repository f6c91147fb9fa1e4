"""The Data pane: every example, raw or as the network sees it, with its prediction."""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from neurosim.data.editing import blocks
from neurosim.data.editing.cells import (
    cell_text,
    read_cell,
    ready_for,
    with_cells,
    with_more_rows,
    without_rows,
)
from neurosim.data.split import TEST, UNUSED
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import NetworkOutputs, answer, evaluate, true_classes
from neurosim.lab.evaluation.predictions import predictions
from neurosim.language import InputError, show, show_count, show_percent, tr, trn
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource, data_cell
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

# Predictions are made for this many rows at a time, as they scroll into sight.
_BLOCK = 32
_MOST_HIDDEN = 4


class _Column(NamedTuple):
    title: str
    sample: str
    look: Callable[[int], CellContent]
    # The column of the project's table that typing here changes.
    edits: int | None = None


class DataSource(TableSource):
    pinned = (0,)

    def __init__(self, view: View, encoded: bool) -> None:
        self._view, session = view, view.session
        self.session, self.formatter = session, session.formatter
        self.compiled, self.data = session.snapshot.compiled, session.project.data
        self._kind = kind_ui(self.data)
        # A painting shows the moment for which this source was made, even if that has passed.
        self._snapshot, self._is_racing = session.snapshot, session.playback.racing
        self.rows, examples = len(self.data.rows), self.compiled.examples
        self._answers = lru_cache(maxsize=8)(self._answer_block)
        self._number = self.formatter.show(-8, 10)
        columns = [
            _Column(
                "#",
                show_count(self.rows),
                lambda row: CellContent(show_count(row + 1), ink=theme.colours.faint),
            )
        ]
        if examples.counts[0] < self.rows:
            names = [tr(name) for name in SET_NAMES]
            columns.append(
                _Column(
                    tr("Set"),
                    max(names[:3], key=len),
                    lambda row: CellContent(names[examples.sets[row]], ink=theme.colours.faint),
                )
            )
        inputs, targets = self._encoded() if encoded else self._raw()
        answers = self._worked() + self._predicted()
        # With many inputs, the answers come first, where they can be seen.
        self._columns = columns + (
            inputs + targets + answers
            if len(inputs) <= self._kind.most_inputs_before_answers
            else targets + answers + inputs
        )
        self.titles = [column.title for column in self._columns]
        self.samples = [column.sample for column in self._columns]

    def cell(self, row: int, column: int) -> CellContent:
        look = self._columns[column].look(row)
        if not self._is_racing and row == self._snapshot.row:
            return look._replace(fill=theme.colour(theme.colours.tint), bold=True)
        return look

    def editable(self, row: int, column: int) -> str | None:
        index = self._columns[column].edits
        if index is None or not self.session.allows("edit_data"):
            return None
        return cell_text(self.data, index, self.data.rows.values[row, index])

    def edit(self, row: int, column: int, text: str) -> None:
        index = self._columns[column].edits
        assert index is not None
        data = ready_for(self.data, index, text)
        data = with_cells(data, row, {index: read_cell(data, index, text)})
        change_data(self._view, self.session, data, carry=self.session.playback.playing)

    def paste(self, row: int, column: int, block: blocks.PastedBlock) -> bool:
        """A block with titles is a whole table, which is left to the window."""
        width, data = block.numbers.shape[1], self.data
        columns = [each.edits for each in self._columns[max(column, 0) :][:width]]
        plain = [c for c in columns if c is not None and not data.is_category(c)]
        if block.names or column < 0 or len(plain) < width or self.editable(row, column) is None:
            return False
        change_data(self._view, self.session, blocks.with_block(data, row, plain, block.numbers))
        return True

    def picked(self, row: int, column: int) -> None:
        if not self._is_sealed(row):
            self.session.probe(row)

    def _raw(self) -> tuple[list[_Column], list[_Column]]:
        data, targets = self.data, set(self.data.targets)
        columns: tuple[list[_Column], list[_Column]] = [], []
        for index, name in enumerate(data.columns):
            words = data.rows.words[index]
            sample = (
                max(words[:50], key=len)[: 60 if name in data.sentences else 24] + "n"
                if words
                else self._kind.widest_number
                or show(float(np.nan_to_num(data.rows.values[0, index]))) + "−8"
            )
            columns[name in targets].append(
                _Column(self.formatter.column_name(name), sample, partial(self._cell, index), index)
            )
        return columns

    def _cell(self, column: int, row: int) -> CellContent:
        cell = self.data.rows.cell(row, column)
        ink = (
            theme.colours.faint
            if cell is None or self.data.columns[column] in self.data.ignored
            else ""
        )
        if cell is not None and self.data.unit(column) == "%":
            return CellContent(f"{show(100 * float(cell))}%", ink=ink)
        return data_cell(self._kind.word_label(cell) if isinstance(cell, str) else cell, ink)

    def _encoded(self) -> tuple[list[_Column], list[_Column]]:
        compiled = self.compiled

        def look(array: Array, column: int, row: int) -> CellContent:
            if array is compiled.target_values and compiled.examples.sets[row] == UNUSED:
                return CellContent("—")
            value = array[compiled.examples.places[row], column]
            return CellContent(self.formatter.show(value), (value,))

        last = compiled.architecture.depth - 1
        wanted = [
            str(self.formatter.symbol(Quantity("target", last, unit)))
            for unit in range(
                0 if compiled.architecture.heads[0].is_numbered else compiled.architecture.sizes[-1]
            )
        ]
        if compiled.architecture.heads[0].is_numbered:
            wanted = [*map(self.formatter.column_name, self.data.targets)]
        return (
            [
                _Column(name, self._number, partial(look, compiled.inputs, i))
                for i, name in enumerate(compiled.encoder.names)
            ],
            [
                _Column(name, self._number, partial(look, compiled.target_values, i))
                for i, name in enumerate(wanted)
            ],
        )

    def _worked(self) -> list[_Column]:
        """In a table for the pencil: one neuron's sum, or the outputs of a few hidden units."""
        compiled, architecture = self.compiled, self.compiled.architecture
        if (
            not compiled.is_pencil_sized
            or architecture.has_positions
            or sum(architecture.sizes[1:-1]) > _MOST_HIDDEN
        ):
            return []
        network = cache(lambda: evaluate(architecture, self._snapshot.weights, compiled.inputs))

        def look(q: Quantity, row: int) -> CellContent:
            values = getattr(network().layers[q.layer], q.kind)
            value = values[q.unit, compiled.examples.places[row]]
            return (
                CellContent()
                if self._is_sealed(row)
                else CellContent(self.formatter.show(value), (value,))
            )

        if compiled.is_neuron:
            return [_Column(tr("Sum"), self._number, partial(look, Quantity("sum")))]
        return [
            _Column(
                self.formatter.unit_name(layer, unit),
                self._number,
                partial(look, Quantity("output", layer, unit)),
            )
            for layer, spec in enumerate(architecture.specs[:-1])
            for unit in range(spec.units)
        ]

    def _predicted(self) -> list[_Column]:
        columns, several = [], len(self.compiled.targets) > 1
        if self.compiled.architecture.answers_each_position:
            sample = " ".join(
                ["n" if self.data.tokens else "8.8"]
                * min(self.compiled.architecture.sequence_length, 20)
            )
            columns.append(_Column(tr("Prediction"), sample, self._each_answer))
        for index, target in enumerate(() if columns else self.compiled.targets):
            if len(target.columns) > 1 and not target.levels:
                continue
            title = tr("Prediction") + (f" {target.name}" if several else "")
            sample = max(target.classes, key=len)[:24] + " ✓" if target.levels else self._number
            columns.append(_Column(title, sample, partial(self._answer, index, "answer")))
            if target.levels and not self.compiled.has_step_rule:
                title = (
                    tr("Probability")
                    if target.units > 1 and target.activation == "softmax"
                    else tr("Output")
                )
                columns.append(_Column(title, self._number, partial(self._answer, index, "output")))
        if self.compiled.has_step_rule:
            return columns
        scaled = self.data.scale and not all(target.levels for target in self.compiled.targets)
        title = tr("Loss, on scaled values") if scaled else tr("Loss")
        return [*columns, _Column(title, self._number, partial(self._answer, 0, "loss"))]

    def _answer_block(self, block: int) -> NetworkOutputs:
        places = self.compiled.examples.places[block * _BLOCK : (block + 1) * _BLOCK]
        compiled = self.compiled
        return answer(
            compiled.architecture,
            self._snapshot.weights,
            compiled.inputs[places],
            compiled.target_values[places],
        )

    def _each_answer(self, row: int) -> CellContent:
        if self._is_sealed(row):
            return CellContent(tr("sealed"), ink=theme.colours.faint)
        compiled, at = self.compiled, row % _BLOCK
        count = int(compiled.inputs[compiled.examples.places[row], -1]) * len(compiled.targets)
        texts = (
            show(outputs[0, at], 2) if classes is None else target.classes[classes[at]]
            for target, outputs, classes in predictions(compiled, self._answers(row // _BLOCK))[
                :count
            ]
        )
        return CellContent(" ".join(texts), verbatim=True)

    def _answer(self, index: int, part: str, row: int) -> CellContent:
        compiled, colours = self.compiled, theme.colours
        if self._is_sealed(row):
            return CellContent(tr("sealed") if part == "answer" else "", ink=colours.faint)
        answers, at = self._answers(row // _BLOCK), row % _BLOCK
        labelled = compiled.examples.sets[row] != UNUSED
        if not self._kind.has_prediction(compiled, row):
            return CellContent()
        if part == "loss":
            value = answers.losses[:, at].sum()
            return (
                CellContent(self.formatter.show(value, 10), (value,)) if labelled else CellContent()
            )
        prediction = predictions(compiled, answers)[index]
        if part == "output" or prediction.classes is None:
            outputs, is_share = prediction.outputs[:, at], prediction.target.activation == "softmax"
            # With a threshold, the class that is chosen need not be the likeliest.
            classes = prediction.classes if is_share else None
            value = outputs.max() if classes is None else outputs[int(classes[at])]
            return CellContent(
                show_percent(value) if is_share else self.formatter.show(value, 10), (value,)
            )
        chosen = prediction.classes[at]
        name = prediction.target.classes[chosen] if chosen >= 0 else "0"
        if not labelled:
            return CellContent(name, verbatim=True)
        wanted = floats(compiled.target_values[compiled.examples.places[row], :, None])
        right = chosen == true_classes(compiled.architecture.heads[index], wanted)[0]
        return CellContent(
            f"{name} {'✓' if right else '✗'}", ink=colours.good if right else colours.negative
        )

    def _is_sealed(self, row: int) -> bool:
        return (
            bool(self.compiled.examples.sets[row] == TEST) and not self.session.project.test_opened
        )


class DataView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Data"))
        self.encoded = factory.tool(
            tr("As the network sees it"),
            self.refresh,
            tr("Show the rows after one-hot encoding, filling and scaling"),
        )
        self.encoded.setCheckable(True)
        self.add, self.delete = (
            factory.tool(sign, partial(session.attempt, action), tip)
            for sign, action, tip in (
                ("+", self._add, tr("Add a row, to be typed over")),
                ("−", self._delete, tr("Delete the selected rows")),
            )
        )
        tools = (self.add, self.delete, self.encoded, copy_button(self.table, session.say))
        self.corner = factory.holding(factory.row(*tools, spacing=0))
        self.setLayout(factory.column(self.table))
        self._row: int | None = None

    def refresh(self) -> None:
        self.table.present(DataSource(self, self.encoded.isChecked()))
        for tool in (self.add, self.delete):
            tool.setEnabled(self.session.allows("edit_data"))
        self.add.setVisible(kind_ui(self.session.project.data).can_add_rows)
        row = None if self.session.playback.racing else self.session.snapshot.row
        if row is not None and row != self._row and self.session.snapshot.probe is not None:
            self.table.reveal(row, row)
        self._row = row

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # A Mac's delete key sends Backspace.
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete.click()
        else:
            super().keyPressEvent(event)

    def _add(self) -> None:
        """It starts as a copy of the last training row, so the table stays fit to learn from."""
        session, compiled = self.session, self.session.snapshot.compiled
        data, last = session.project.data, compiled.examples.rows[compiled.training_count - 1]
        more = with_more_rows(data, data.rows.values[last, None])
        change_data(self, session, more, carry=session.playback.playing)
        self.table.reveal(len(data.rows), len(data.rows))

    def _delete(self) -> None:
        session, ranges = self.session, self.table.selectionModel().selection()
        if not ranges.count():
            raise InputError(tr("Select the rows to delete first."))
        offset = self.table.top - self.table.verticalScrollBar().value()
        rows = range(offset + ranges.at(0).top(), offset + ranges.at(0).bottom() + 1)
        before = session.project.data
        change_data(self, session, without_rows(before, rows), carry=session.playback.playing)
        if session.project.data is not before:
            self.table.clearSelection()
            session.say(trn("{n} row was deleted.", "{n} rows were deleted.", len(rows)))
