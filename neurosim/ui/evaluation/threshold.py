"""The slider for the threshold between two classes."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from neurosim.language import show, tr
from neurosim.ui.state.commands.number_edits import set_threshold
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Slider


class ThresholdSlider(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.rule = session, factory.label(wrap=False)
        tip = tr("The probability from which the answer is the second class.")
        self.slider = factory.described(Slider(), tr("Threshold"), tip)
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(lambda value: set_threshold(session, value / 100))
        self.setLayout(
            factory.row(
                factory.label(tr("Threshold"), "strong", wrap=False), self.slider, self.rule
            )
        )

    def refresh(self) -> None:
        session, compiled = self._session, self._session.snapshot.compiled
        self.setVisible(compiled.takes_threshold)
        if compiled.takes_threshold:
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(100 * session.project.threshold))
            self.slider.setEnabled(session.allows("settings"))
            sign = "≥" if compiled.architecture.conventions.step_at_zero else ">"
            name, value = compiled.targets[0].classes[1][:20], show(session.project.threshold, 4, 2)
            self.rule.setText(tr("“{name}” if P {sign} {value}", name=name, sign=sign, value=value))
