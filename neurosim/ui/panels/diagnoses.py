"""What is going wrong with the run, beside the plot."""

from PySide6.QtWidgets import QWidget

from neurosim.ui.session import Session


class DiagnosesBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.hide()
