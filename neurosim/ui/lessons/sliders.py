"""The sliders on a lesson's page, for the inputs, the weights and the bias of a single neuron."""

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

# A weight's slider goes from minus this to this. Qt's sliders hold integers, so they count tenths.
_LIMIT = 3


class Sliders(QWidget):
    """A row for each number of the neuron, with its symbol, a slider and its value."""

    def __init__(self, session: Session, with_inputs: bool) -> None:
        super().__init__()
        self._session = session
        # The layers' sizes for which the rows were made. With any others, the sliders hide.
        self._sizes = session.snapshot.architecture.sizes
        count = min(len(session.snapshot.compiled.encoder.columns), MOST_LISTED)
        inputs = [Quantity("input", unit=index) for index in range(count)] if with_inputs else []
        weights = [Quantity("weight", source=index) for index in range(count)]
        # The bias is the weight after that of the last input.
        bias = Quantity("weight", source=self._sizes[0])
        self.rows = {
            quantity: (Slider(), factory.label(wrap=False))
            for quantity in (*inputs, *weights, bias)
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(3)
        for row, (quantity, (slider, value_label)) in enumerate(self.rows.items()):
            symbol = str(session.formatter.symbol(quantity))
            low, high = self._range_of(quantity)
            slider.setRange(math.ceil(10 * low), math.floor(10 * high))
            slider.valueChanged.connect(partial(self._set_value, quantity))
            value_label.setFixedWidth(theme.px(40))
            grid.addWidget(factory.label(symbol, wrap=False), row, 0)
            grid.addWidget(factory.with_name_and_tip(slider, symbol), row, 1)
            grid.addWidget(value_label, row, 2)
        grid.setColumnStretch(1, 1)

    def refresh(self) -> None:
        """Move each slider to its number's current value."""
        session = self._session
        fits_network = session.snapshot.architecture.sizes == self._sizes
        self.setVisible(fits_network)
        if not fits_network:
            return
        for quantity, (slider, value_label) in self.rows.items():
            value = number_edits.value_now(session, quantity)
            with QSignalBlocker(slider):
                slider.setValue(round(min(max(10 * value, slider.minimum()), slider.maximum())))
            slider.setEnabled(number_edits.value_text(session, quantity) is not None)
            value_label.setText(show(value, 2))

    def _range_of(self, quantity: Quantity) -> tuple[float, float]:
        plane = self._session.plane
        if quantity.kind == "input" and quantity.unit < len(plane.axes):
            # Any further, and the point would leave the plot.
            low, high = np.clip(plane.bounds[quantity.unit], -1000, 1000)
            return low, high
        return -_LIMIT, _LIMIT

    def _set_value(self, quantity: Quantity, tenths: int) -> None:
        change = tenths / 10 - number_edits.value_now(self._session, quantity)
        number_edits.nudge(self._session, quantity, change)
