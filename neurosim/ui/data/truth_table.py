"""A truth table whose targets are buttons: a click changes true to false, or false to true."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton

from neurosim.data.editing.cells import with_cells
from neurosim.language import show, show_list, tr
from neurosim.project import target_coding
from neurosim.project.editing import edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory

_MOST_ROWS = 16
_MOST_COLUMNS = 6


class TruthTable(factory.Slot):
    """Shows the data if it is a small truth table, and hides itself otherwise."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons: list[QPushButton] = []
        # Everything that the grid shows except the targets, so that a click keeps its button.
        self._built_for: object = None

    def refresh(self) -> None:
        session = self._session
        data = session.project.data
        is_small = len(data.rows) <= _MOST_ROWS and len(data.columns) <= _MOST_COLUMNS
        is_shown = is_small and target_coding.is_truth_table(data)
        self.setVisible(is_shown)
        if not is_shown:
            return
        target = data.columns.index(data.targets[0])
        inputs = [column for column in range(len(data.columns)) if column != target]
        input_cells = data.rows.values[:, inputs].tobytes()
        contents = (data.columns, target, session.formatter.target, input_cells)
        if contents != self._built_for:
            self._built_for = contents
            self._build(inputs, target)
        for button, values in zip(self.buttons, data.rows.values, strict=True):
            factory.relabel(button, show(values[target]), show_list(map(show, values[inputs])))
            button.setEnabled(session.allows("edit_data"))

    def _build(self, inputs: list[int], target: int) -> None:
        session = self._session
        data = session.project.data
        grid = QGridLayout()
        grid.setVerticalSpacing(3)
        centre = Qt.AlignmentFlag.AlignCenter
        for grid_column, column in enumerate([*inputs, target]):
            title = session.formatter.column_name(data.columns[column])
            grid.addWidget(factory.label(title, "faint"), 0, grid_column, centre)
            grid.setColumnStretch(grid_column, 1)
        self.buttons = []
        for row, values in enumerate(data.rows.values):
            for grid_column, column in enumerate(inputs):
                grid.addWidget(factory.label(show(values[column])), row + 1, grid_column, centre)
            flip = partial(session.attempt, partial(self._flip, row, target))
            button = factory.button("0", flip, tr("Click to change this row's target"))
            grid.addWidget(button, row + 1, len(inputs))
            self.buttons.append(button)
        self.fill(factory.container(grid, "box"))

    def _flip(self, row: int, target: int) -> None:
        data = self._session.project.data
        false = -1 if data.rows.values.min() < 0 else 0
        value = false if data.rows.values[row, target] == 1 else 1
        self._session.edit(
            lambda project: edits.set_rows(project, with_cells(data, row, {target: value}))
        )
