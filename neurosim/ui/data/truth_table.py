"""A truth table whose outputs are buttons: a click turns one over."""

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


class TruthTable(factory.Slot):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons: list[QPushButton] = []
        self._state: object = None

    def refresh(self) -> None:
        data = self._session.project.data
        self.setVisible(
            shown := target_coding.is_truth_table(data)
            and len(data.rows) <= _MOST_ROWS
            and len(data.columns) <= 6
        )
        if not shown:
            return
        target = data.columns.index(data.targets[0])
        inputs = [column for column in range(len(data.columns)) if column != target]
        if self._state != (
            state := (
                data.columns,
                target,
                self._session.formatter.target,
                data.rows.values[:, inputs].tobytes(),
            )
        ):
            self._state = state
            self._build(inputs, target)
        for button, values in zip(self.buttons, data.rows.values, strict=True):
            factory.relabel(button, show(values[target]), show_list(map(show, values[inputs])))
            button.setEnabled(self._session.allows("edit_data"))

    def _build(self, inputs: list[int], target: int) -> None:
        data, grid = self._session.project.data, QGridLayout()
        grid.setVerticalSpacing(3)
        centre = Qt.AlignmentFlag.AlignCenter
        for place, column in enumerate([*inputs, target]):
            grid.addWidget(
                factory.label(self._session.formatter.column_name(data.columns[column]), "faint"),
                0,
                place,
                centre,
            )
            grid.setColumnStretch(place, 1)
        self.buttons = []
        for row, values in enumerate(data.rows.values):
            for place, column in enumerate(inputs):
                grid.addWidget(factory.label(show(values[column])), row + 1, place, centre)
            turn = partial(self._session.attempt, partial(self._turn, row, target))
            self.buttons.append(factory.button("0", turn, tr("Click to change this row's target")))
            grid.addWidget(self.buttons[-1], row + 1, len(inputs))
        self.fill(factory.holding(grid, "box"))

    def _turn(self, row: int, target: int) -> None:
        data = self._session.project.data
        value = 1 if data.rows.values[row, target] != 1 else -1 if data.rows.values.min() < 0 else 0
        self._session.edit(
            lambda project: edits.set_rows(project, with_cells(data, row, {target: value}))
        )
