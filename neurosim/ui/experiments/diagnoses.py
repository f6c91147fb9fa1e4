"""The bar that says what is going wrong with the run, such as overfitting, and offers a remedy.

The faults themselves are found in `lab/diagnoses`.
"""

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from neurosim.language import tr
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory

if TYPE_CHECKING:
    from neurosim.lab.diagnoses.diagnosis import Diagnosis

# While training goes on, the words must stay at least this long, so that they can be read.
_READING_SECONDS = 1.0


class DiagnosesBar(QWidget):
    """Shows one diagnosis at a time. It hides itself when there is none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.found: list[Diagnosis] = []
        self._shown_index = 0
        # What the latest diagnoses depended on, and the time until which they should stay.
        self._diagnosed_for: object = None
        self._keep_until = 0.0
        # Some score that they quote was still being measured, so they must be made again.
        self._awaits_scores = False
        # The kinds of diagnosis that the user has dismissed, and the run that they were about.
        self._dismissed: set[str] = set()
        self._run_id = session.snapshot.record.id

        self.title = factory.label(style="strong")
        self.title.setWordWrap(False)
        self.evidence = factory.label(style="faint")
        self.evidence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = factory.button("", self._apply_remedy)
        self.next = factory.tool_button("›", self._show_next, tr("Show the next diagnosis"))
        self.dismiss = factory.tool_button("×", self._dismiss_shown, tr("Close this message"))
        row = factory.row(
            self.title, self.evidence, self.remedy, self.next, self.dismiss, spacing=10, margin=6
        )
        row.setStretch(1, 1)
        self.setLayout(factory.row(factory.container(row, "task")))
        self.setAccessibleName(tr("Diagnoses"))
        self.hide()

        self._later = QTimer(self, singleShot=True, interval=20)
        self._later.timeout.connect(self._diagnose)
        session.changed.connect(self.refresh)
        self._diagnose()

    def refresh(self) -> None:
        """Diagnose the run again. For a large network, let the buttons respond first."""
        session = self._session
        is_being_read = session.playback.busy and time.perf_counter() < self._keep_until
        if is_being_read and self._run_id is session.snapshot.record.id:
            return
        if session.is_heavy:
            self._later.start()
        else:
            self._diagnose()

    def _diagnose(self) -> None:
        """Find and show the run's faults, unless nothing that they depend on has changed."""
        session = self._session
        snapshot = session.snapshot
        record = snapshot.record
        depends_on = (
            record.id,
            record.verdict,
            snapshot.position.step,
            snapshot.hidden_after,
            snapshot.threshold,
            session.project.training.epochs,
            session.hidden,
            session.locked,
            session.playback.busy,
        )
        if depends_on == self._diagnosed_for and not self._awaits_scores:
            return
        if record.id is not self._run_id:
            self._run_id = record.id
            self._dismissed = set()
            self._shown_index = 0
        self._diagnosed_for = depends_on
        self._keep_until = time.perf_counter() + _READING_SECONDS

        self.found = []
        has_trained = snapshot.position.step or record.verdict
        if has_trained and "diagnoses" not in session.hidden:
            self.found = [
                diagnosis
                for diagnosis in session.diagnose()
                if diagnosis.kind not in self._dismissed
            ]
        self._awaits_scores = session.is_measuring
        self._show()

    def _show(self) -> None:
        if self.found:
            self._shown_index %= len(self.found)
            self._fill_in(self.found[self._shown_index])
        if self.found and not self.parent():
            # With no parent yet, showing the bar would open a window of its own.
            QTimer.singleShot(0, self, self._show)
        else:
            self.setVisible(bool(self.found))

    def _fill_in(self, diagnosis: "Diagnosis") -> None:
        self.title.setText(f"⚠ {diagnosis.title}")
        self.evidence.setText(diagnosis.evidence)
        self.next.setText(f"{self._shown_index + 1}/{len(self.found)} ›")
        self.next.setVisible(len(self.found) > 1)
        remedy = diagnosis.remedy
        self.remedy.setVisible(bool(remedy and all(map(self._session.allows, remedy.keys))))
        if remedy:
            self.remedy.setText(factory.as_label(remedy.text))
            tip = tr("Make this change and train again from the start. This run is kept")
            factory.with_name_and_tip(self.remedy, remedy.text, tip)

    def _show_next(self) -> None:
        self._shown_index += 1
        self._show()

    def _dismiss_shown(self) -> None:
        self._dismissed.add(self.found.pop(self._shown_index).kind)
        self._show()

    def _apply_remedy(self) -> None:
        # This bar is made at launch, and that module would import the race and the tuning.
        from neurosim.ui.experiments.experiment_state import restart_with

        if remedy := self.found[self._shown_index].remedy:
            self._session.attempt(lambda: restart_with(self._session, remedy.edit))
