"""The slider that sets the probability from which a network answers with the second class."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from neurosim.language import show, tr
from neurosim.ui.state.commands.number_edits import set_threshold
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Slider


class ThresholdSlider(QWidget):
    """A slider in hundredths, and the rule that it gives in words, such as “sick” if P > 0.30."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rule_label = factory.label(wrap=False)
        tip = tr("The probability from which the answer is the second class.")
        self.slider = factory.with_name_and_tip(Slider(), tr("Threshold"), tip)
        self.slider.setRange(1, 99)
        self.slider.valueChanged.connect(lambda percent: set_threshold(session, percent / 100))
        title = factory.label(tr("Threshold"), "strong", wrap=False)
        self.setLayout(factory.row(title, self.slider, self._rule_label))

    def refresh(self) -> None:
        """Show the project's threshold, or hide if its network does not decide by one."""
        compiled = self._session.snapshot.compiled
        self.setVisible(compiled.takes_threshold)
        if not compiled.takes_threshold:
            return
        threshold = self._session.project.threshold
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * threshold))
        self.slider.setEnabled(self._session.allows("settings"))
        rule = tr(
            "“{name}” if P {sign} {value}",
            name=compiled.targets[0].classes[1][:20],
            sign="≥" if compiled.architecture.conventions.step_at_zero else ">",
            value=show(threshold, 4, 2),
        )
        self._rule_label.setText(rule)
