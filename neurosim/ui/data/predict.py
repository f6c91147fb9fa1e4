"""The Predict pane: type a new example, or give a whole file."""

import contextlib
from functools import partial

import numpy as np

from neurosim.data.base import Data
from neurosim.data.columns import class_name, textbook_name
from neurosim.data.editing.cells import cell_text, read_cell, with_typed_word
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
    """A form with a field for each input, beside the network's answer.

    It follows whichever example is tried elsewhere, so a row can be altered to see what changes.
    """

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # By the index of the column.
        self.fields: dict[int, TextField | Choice] = {}
        # The columns and the categories that the fields were made for.
        self._built_for: object = None
        # The example, as `[column]` with NaN for an empty field, and what its words stand for.
        self._cells = np.zeros(0)
        self._words: Words = ()
        # The example as this form last gave it to the session, with its empty fields filled in.
        self._last_probe: Probe | None = None

        hint = tr("Type a new example. An empty input is filled in as shown.")
        self._form = factory.scrolling(factory.column())
        tip = tr("Save the network's answers for every row of a data file")
        button = factory.button(tr("Predict a file…"), partial(predict_file, self, session), tip)
        left = factory.column(factory.label(hint, "faint"), self._form, factory.row(button, None))
        self.answers = AnswerBars()
        layout = factory.row(left, self.answers, spacing=24, margin=12)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        data = snapshot.compiled.project.data
        columns = sorted(varied_columns(snapshot.compiled.examples))[:_MOST_FIELDS]
        wanted = (data.columns, data.categories, data.rows.words, data.read_as, columns)
        if wanted != self._built_for:
            self._built_for = wanted
            self._words = data.rows.words
            if data.tokens and not snapshot.trace.typed_cells:
                # A missing token is not filled in, so the form starts from the example on screen.
                self._cells = snapshot.cells.astype(float)
            else:
                self._cells = np.full(len(data.columns), np.nan)
            self._make_fields(columns)
        if snapshot.probe is not None and snapshot.probe is not self._last_probe:
            self._cells = snapshot.cells.astype(float)
            self._words = snapshot.trace.words
        self._show_cells(_with_words(data, self._words))
        self.answers.present(snapshot, self._cells, self._words)

    def _show_cells(self, data: Data) -> None:
        """Show each cell in its field. An empty one shows the value that takes its place."""
        encoder = self.session.snapshot.compiled.encoder
        for column, field in self.fields.items():
            cell = self._cells[column]
            fill = encoder.fill[column]
            field.setEnabled(self.session.allows("edit_inputs"))
            if isinstance(field, TextField):
                field.setPlaceholderText(cell_text(data, column, float(f"{fill:.5g}")))
                field.present(cell_text(data, column, cell))
            else:
                field.present(field.options, fill if np.isnan(cell) else cell)

    def _make_fields(self, columns: list[int]) -> None:
        data = self.session.project.data
        self.fields = {column: self._make_field(data, column) for column in columns}
        rows = []
        for column, field in self.fields.items():
            name = textbook_name(data.columns[column])
            unit = data.unit(column)
            rows.append(labelled(f"{name} ({unit})" if unit else name, field))
        self._form.setWidget(factory.container(factory.column(*rows, None)))

    def _make_field(self, data: Data, column: int) -> TextField | Choice:
        """Return a list for a category, and a text field for a number, a token or a sentence."""
        is_typed = data.tokens or data.columns[column] in data.sentences
        if data.is_category(column) and not is_typed:
            choice = Choice(partial(self._set_cell, column))
            codes = self.session.plane.distinct_values(column).tolist()
            choice.present({code: class_name(data, column, code) for code in codes}, None)
            return choice
        field = TextField(partial(self._set_text, column))
        field.textEdited.connect(partial(self._follow_typing, column))
        return field

    def _set_text(self, column: int, text: str) -> None:
        data = self.session.project.data
        words = list(self._words)
        if data.columns[column] in data.sentences:
            # The new sentence takes the place of the others, or each key would add one more.
            words[column] = ("",)
        data = with_typed_word(_with_words(data, tuple(words)), column, text)
        value = read_cell(data, column, text)
        self._words = data.rows.words
        self._set_cell(column, value)

    def _follow_typing(self, column: int, text: str) -> None:
        """Keep the answer up with the typing. Half of a number is not an error yet."""
        with contextlib.suppress(InputError):
            self._set_text(column, text)

    def _set_cell(self, column: int, value: float) -> None:
        """Change one cell, and have the other views follow unless that would stop the training."""
        session = self.session
        data = session.project.data
        self._cells = self._cells.copy()
        self._cells[column] = value
        cells = session.snapshot.compiled.encoder.completed(self._cells)
        if self._words == data.rows.words:
            self._last_probe = cells
        else:
            self._last_probe = Rows(cells[None].copy(), self._words)
        if not session.playback.busy:
            session.probe(self._last_probe)
        self.refresh()


def _with_words(data: Data, words: Words) -> Data:
    """Return the data with other words for its cells to stand for."""
    return data.with_cells(Rows(data.rows.values, words))
