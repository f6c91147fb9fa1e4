"""A slider for each input, weight and bias of one neuron."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QWidget

from neurosim.language import show
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.step_table import MOST_LISTED
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Slider

# The sliders go from minus this to this, in tenths.
_REACH = 3


class Sliders(QWidget):
    def __init__(self, session: Session, inputs: bool) -> None:
        super().__init__()
        self._session = session
        count = min(len(session.snapshot.compiled.encoder.columns), MOST_LISTED)
        quantities = [Quantity("input", unit=k) for k in range(count)] * inputs
        quantities += [
            Quantity("weight", source=k)
            for k in (*range(count), session.snapshot.architecture.sizes[0])
        ]
        self._sizes = session.snapshot.architecture.sizes
        self.rows = {q: (Slider(), factory.label(wrap=False)) for q in quantities}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for row, (q, (slider, value)) in enumerate(self.rows.items()):
            name = str(session.formatter.symbol(q))
            low, high = -_REACH, _REACH
            if q.kind == "input" and q.unit < len(session.plane.axes):
                # Any further, and the point would leave the plot.
                low, high = np.clip(session.plane.bounds[q.unit], -1000, 1000)
            slider.setRange(math.ceil(10 * low), math.floor(10 * high))
            slider.valueChanged.connect(partial(self._slide, q))
            value.setFixedWidth(theme.px(40))
            for column, part in enumerate(
                (factory.label(name, wrap=False), factory.described(slider, name), value)
            ):
                grid.addWidget(part, row, column)
        grid.setColumnStretch(1, 1)

    def refresh(self) -> None:
        session = self._session
        self.setVisible(fits := session.snapshot.architecture.sizes == self._sizes)
        for q, (slider, label) in self.rows.items() if fits else ():
            value = number_edits.value_now(session, q)
            with QSignalBlocker(slider):
                slider.setValue(round(min(max(10 * value, slider.minimum()), slider.maximum())))
            slider.setEnabled(number_edits.value_text(session, q) is not None)
            label.setText(show(value, 2))

    def _slide(self, q: Quantity, tenths: int) -> None:
        number_edits.nudge(self._session, q, tenths / 10 - number_edits.value_now(self._session, q))
