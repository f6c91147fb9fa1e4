"""The Predict pane: type a new example, or give a whole file."""

import contextlib
from functools import partial

import numpy as np

from neurosim.data.columns import class_name, pretty
from neurosim.data.editing.cells import cell_text, read_cell, ready_for
from neurosim.data.rows import Rows, Words
from neurosim.lab.input_plane import varied_columns
from neurosim.lab.runs.snapshot import Probe
from neurosim.language import InputError, tr
from neurosim.ui.data.answers import AnswerBars
from neurosim.ui.data.file_predictions import predict_file
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Choice, TextField

_MOST_FIELDS = 200


class PredictView(View):
    """It follows whichever example is tried elsewhere, so a row can be altered to see what if."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.fields: dict[int, TextField | Choice] = {}
        self.answers = AnswerBars()
        self._form = factory.scrolling(factory.column())
        file = factory.button(
            tr("Predict a file…"),
            partial(predict_file, self, session),
            tr("Save the network's answers for every row of a data file"),
        )
        hint = factory.label(
            tr("Type a new example. An empty input is filled in as shown."), "faint"
        )
        left = factory.column(hint, self._form, factory.row(file, None))
        layout = factory.row(left, self.answers, spacing=24, margin=12)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._cells = np.zeros(0)
        self._filled: Probe | None = None
        self._words: Words = ()
        self._columns: object = None

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        examples, data = snapshot.compiled.examples, snapshot.compiled.project.data
        columns = sorted(varied_columns(examples))[:_MOST_FIELDS]
        if self._columns != (
            state := (data.columns, data.categories, data.rows.words, data.read_as, columns)
        ):
            self._columns, self._cells = state, np.full(len(data.columns), np.nan)
            self._words = data.rows.words
            self._cells = (
                snapshot.cells.astype(float)
                if data.tokens and not snapshot.trace.typed
                else self._cells
            )
            self._build(columns)
        if snapshot.probe is not None and snapshot.probe is not self._filled:
            self._cells, self._words = snapshot.cells.astype(float), snapshot.trace.words
        data = data.with_cells(Rows(data.rows.values, self._words))
        for column, field in self.fields.items():
            cell, fill = self._cells[column], examples.encoder.fill[column]
            field.setEnabled(session.allows("edit_inputs"))
            if isinstance(field, TextField):
                field.setPlaceholderText(cell_text(data, column, float(f"{fill:.5g}")))
                field.present(cell_text(data, column, cell))
            else:
                field.present(field.options, fill if np.isnan(cell) else cell)
        self.answers.present(snapshot, self._cells, self._words)

    def _build(self, columns: list[int]) -> None:
        data, rows = self.session.project.data, []
        self.fields = {}
        for column in columns:
            if data.is_category(column) and not (
                data.tokens or data.columns[column] in data.sentences
            ):
                self.fields[column] = choice = Choice(partial(self._put, column))
                codes = self.session.plane.levels(column).tolist()
                choice.present({code: class_name(data, column, code) for code in codes}, None)
            else:
                self.fields[column] = field = TextField(partial(self._type, column))
                field.textEdited.connect(partial(self._follow, column))
            name, unit = pretty(data.columns[column]), data.unit(column)
            rows.append(labelled(f"{name} ({unit})" if unit else name, self.fields[column]))
        self._form.setWidget(factory.holding(factory.column(*rows, None)))

    def _type(self, column: int, text: str) -> None:
        data = self.session.project.data
        words = [*self._words]
        if data.columns[column] in data.sentences:
            words[column] = ("",)
        data = ready_for(data.with_cells(Rows(data.rows.values, words)), column, text)
        value, self._words = read_cell(data, column, text), data.rows.words
        self._put(column, value)

    def _follow(self, column: int, text: str) -> None:
        """The answer keeps up with the typing. Half of a number is no fault yet."""
        with contextlib.suppress(InputError):
            self._type(column, text)

    def _put(self, column: int, value: float) -> None:
        session, self._cells = self.session, self._cells.copy()
        self._cells[column] = value
        data = session.project.data
        cells = (
            self._cells if data.sequence else session.snapshot.compiled.encoder.filled(self._cells)
        )
        self._filled = (
            cells if self._words == data.rows.words else Rows(cells[None].copy(), self._words)
        )
        if not session.playback.busy:
            session.probe(self._filled)
        self.refresh()
