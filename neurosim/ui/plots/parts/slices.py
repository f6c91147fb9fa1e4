"""The controls of a slice: the target and the two inputs plotted, and the other inputs."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QWidget

from neurosim.data.columns import class_name, pretty
from neurosim.engine.arithmetic import Array
from neurosim.lab.input_plane import rounded, varied_columns
from neurosim.language import show, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import target_choice
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Slider, flat_choice

_MOST_SLIDERS, _NOTCHES, _IN_SIGHT = 100, 100, 3


class SliceControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.target = target_choice(lambda i: session.set_plane(replace(session.plane, target=i)))
        self.axes = [
            flat_choice(partial(self._pick, which), name, tr("The input on this axis."))
            for which, name in enumerate((tr("Horizontal axis"), tr("Vertical axis")))
        ]
        self.others = factory.tool(
            tr("Other inputs"), self._fold, tr("Set the inputs that are on neither axis")
        )
        self.others.setCheckable(True)
        self._choices = factory.holding(factory.row(*self.axes, None, self.others, spacing=0))
        self.sliders: dict[int, tuple[Slider, QLabel, Array]] = {}
        self._area = factory.scrolling(QGridLayout())
        self.setLayout(factory.column(self._choices, self._area, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._plane: object = None
        self._built: object = None

    def refresh(self) -> None:
        plane, targets = self._session.plane, self._session.snapshot.compiled.targets
        self.target.setVisible(len(targets) > 1)
        self.target.present(dict(enumerate(t.name for t in targets)), plane.target)
        if plane is self._plane:
            return
        self._plane, data, varied = plane, plane.examples.data, varied_columns(plane.examples)
        self.setVisible(plane.is_slice)
        self._area.setVisible(sliding := plane.is_slice and self.others.isChecked())
        for choice, axis, arrow in zip(self.axes, plane.axes, "→↑", strict=False):
            choice.present({c: f"{arrow} {pretty(data.columns[c])}" for c in varied}, axis)
        if sliding and self._built != (built := (plane.examples, plane.axes)):
            self._built = built
            self._build([column for column in varied if column not in plane.axes][:_MOST_SLIDERS])
        cells = plane.cells(plane.points[:1])[0]
        for column, (slider, label, notches) in self.sliders.items() if sliding else ():
            value = cells[column]
            label.setText(
                class_name(data, column, value) if data.is_category(column) else show(value, 3)
            )
            with QSignalBlocker(slider):
                slider.setValue(int(abs(notches - value).argmin()))

    def _build(self, columns: list[int]) -> None:
        plane, grid = self._session.plane, QGridLayout()
        data, self.sliders = plane.examples.data, {}
        grid.setContentsMargins(theme.ui(8), 0, theme.ui(8), 0)
        grid.setVerticalSpacing(0)
        for row, column in enumerate(columns):
            notches, name = plane.levels(column), pretty(data.columns[column])
            if not data.is_category(column) and len(notches) > 12:
                low, high = notches[[0, -1]].tolist()
                steps = np.linspace(low, high, _NOTCHES + 1).tolist()
                notches = np.unique([rounded(value, low, high) for value in steps])
            slider = factory.described(Slider(), name)
            slider.setMaximum(len(notches) - 1)
            slider.valueChanged.connect(partial(self._slide, column))
            title, label = (factory.label(text, "faint", wrap=False) for text in (name, ""))
            title.setMaximumWidth(theme.ui(130))
            label.setFixedWidth(theme.ui(64))
            for place, widget in enumerate((title, slider, label)):
                grid.addWidget(widget, row, place)
            grid.setRowMinimumHeight(row, theme.ui(22))
            self.sliders[column] = slider, label, notches
        self._area.setWidget(factory.holding(grid))
        self._area.setFixedHeight(theme.ui(22) * min(len(columns), _IN_SIGHT) + 2)

    def _fold(self) -> None:
        self._plane = None
        self.refresh()

    def _pick(self, which: int, column: int) -> None:
        self._session.set_plane(self._session.plane.with_axis(which, column))

    def _slide(self, column: int, notch: int) -> None:
        value = float(self.sliders[column][2][notch])
        self._session.set_plane(self._session.plane.holding(column, value))
