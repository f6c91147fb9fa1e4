"""The controls that choose what a plot of the inputs shows, when there are more than two inputs.

Such a plot is a slice: two inputs lie along the axes, and each of the others is held at one value.
These controls keep nothing themselves. They edit `session.plane`, which the plots read.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from neurosim.data.columns import class_name, textbook_name
from neurosim.engine.arithmetic import Array
from neurosim.lab.input_plane import Plane, rounded, varied_columns
from neurosim.language import show, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import target_choice
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, Slider, flat_choice

_MOST_SLIDERS = 100
_SLIDERS_IN_SIGHT = 3
_SLIDER_HEIGHT = 22
# A numeric input with more different values than this gets a slider of even steps.
_MOST_LISTED_VALUES = 12
_EVEN_STEPS = 100


class _InputSlider(NamedTuple):
    """The slider that holds one input at a value, and the label that shows the value."""

    slider: Slider
    label: QLabel
    # The input's value at each position of the slider.
    values: Array


class SliceControls(QWidget):
    """A list of inputs for each axis, and a button that reveals sliders for the other inputs."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # This list is refreshed here, but the view puts it above the plot.
        self.target = plotted_target_choice(session)
        self.axes = [
            flat_choice(partial(self._set_axis, axis), name, tr("The input on this axis."))
            for axis, name in enumerate((tr("Horizontal axis"), tr("Vertical axis")))
        ]
        self.others = factory.tool_button(
            tr("Other inputs"), self._toggle_sliders, tr("Set the inputs that are on neither axis")
        )
        self.others.setCheckable(True)
        top = factory.container(factory.row(*self.axes, None, self.others, spacing=0))
        # The sliders, by their column of the data.
        self.sliders: dict[int, _InputSlider] = {}
        self._slider_area = factory.scrolling(QGridLayout())
        self.setLayout(factory.column(top, self._slider_area, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._shown_plane: Plane | None = None
        self._sliders_built_for: object = None

    def refresh(self) -> None:
        """Show the session's plane. The controls hide themselves if it is not a slice."""
        plane = self._session.plane
        present_targets(self.target, self._session, plane.target)
        if plane is self._shown_plane:
            return
        self._shown_plane = plane
        shows_sliders = plane.is_slice and self.others.isChecked()
        self.setVisible(plane.is_slice)
        self._slider_area.setVisible(shows_sliders)

        column_names = plane.examples.data.columns
        inputs = varied_columns(plane.examples)
        for choice, chosen, arrow in zip(self.axes, plane.axes, "→↑", strict=False):
            names = {column: f"{arrow} {textbook_name(column_names[column])}" for column in inputs}
            choice.present(names, chosen)
        if shows_sliders:
            self._refresh_sliders(plane)

    def _refresh_sliders(self, plane: Plane) -> None:
        if self._sliders_built_for != (plane.examples, plane.axes):
            self._sliders_built_for = plane.examples, plane.axes
            self._build_sliders(plane)
        data = plane.examples.data
        # Every point of the plane has the same values in the columns that are held.
        cells = plane.cells(plane.points[:1])[0]
        for column, (slider, label, values) in self.sliders.items():
            value = cells[column]
            text = class_name(data, column, value) if data.is_category(column) else show(value, 3)
            label.setText(text)
            with QSignalBlocker(slider):
                slider.setValue(int(abs(values - value).argmin()))

    def _build_sliders(self, plane: Plane) -> None:
        held = [column for column in varied_columns(plane.examples) if column not in plane.axes]
        grid = QGridLayout()
        grid.setContentsMargins(theme.control_px(8), 0, theme.control_px(8), 0)
        grid.setVerticalSpacing(0)
        self.sliders = {}
        for row, column in enumerate(held[:_MOST_SLIDERS]):
            values = _slider_values(plane, column)
            name = textbook_name(plane.examples.data.columns[column])
            slider = factory.with_name_and_tip(Slider(), name)
            slider.setMaximum(len(values) - 1)
            slider.valueChanged.connect(partial(self._hold_input, column))
            title = factory.label(name, "faint", wrap=False)
            title.setMaximumWidth(theme.control_px(130))
            label = factory.label("", "faint", wrap=False)
            label.setFixedWidth(theme.control_px(64))
            grid.addWidget(title, row, 0)
            grid.addWidget(slider, row, 1)
            grid.addWidget(label, row, 2)
            grid.setRowMinimumHeight(row, theme.control_px(_SLIDER_HEIGHT))
            self.sliders[column] = _InputSlider(slider, label, values)
        self._slider_area.setWidget(factory.container(grid))
        rows_in_sight = min(len(held), _SLIDERS_IN_SIGHT)
        self._slider_area.setFixedHeight(theme.control_px(_SLIDER_HEIGHT) * rows_in_sight + 2)

    def _toggle_sliders(self) -> None:
        self._shown_plane = None
        self.refresh()

    def _set_axis(self, axis: int, column: int) -> None:
        self._session.set_plane(self._session.plane.with_axis(axis, column))

    def _hold_input(self, column: int, slider_position: int) -> None:
        value = float(self.sliders[column].values[slider_position])
        self._session.set_plane(self._session.plane.holding(column, value))


def plotted_target_choice(session: Session) -> Choice:
    """Return an empty list that sets which target the session's plane shows."""
    return target_choice(lambda index: session.set_plane(replace(session.plane, target=index)))


def present_targets(choice: Choice, session: Session, chosen: int) -> None:
    """Fill a list with the project's targets. It is hidden if there is only one."""
    targets = session.snapshot.compiled.targets
    choice.setVisible(len(targets) > 1)
    choice.present({index: target.name for index, target in enumerate(targets)}, chosen)


def _slider_values(plane: Plane, column: int) -> Array:
    """Return the values at which an input can be held, in rising order."""
    values = plane.distinct_values(column)
    if plane.examples.data.is_category(column) or len(values) <= _MOST_LISTED_VALUES:
        return values
    low, high = values[[0, -1]].tolist()
    steps = np.linspace(low, high, _EVEN_STEPS + 1).tolist()
    return np.unique([rounded(value, low, high) for value in steps])
