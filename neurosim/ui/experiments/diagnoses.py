"""What is going wrong with the run: one diagnosis at a time, with its remedy."""

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from neurosim.language import tr
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory

if TYPE_CHECKING:
    from neurosim.lab.diagnoses.diagnosis import Diagnosis

# While training goes on, the words must stay long enough to be read.
_REST_SECONDS = 1.0


class DiagnosesBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.found: list[Diagnosis] = []
        self._index, self._due = 0, 0.0
        self._state: object = None
        # Some score that it quotes was still being measured.
        self._is_waiting = False
        # The kinds that were closed, and the run that they were closed for.
        self._closed: set[str] = set()
        self._run_id = session.snapshot.record.id
        self.title, self.evidence = factory.label(style="strong"), factory.label(style="faint")
        self.remedy = factory.button("", self._cure)
        self.next = factory.tool("›", self._turn, tr("Show the next diagnosis"))
        self.dismiss = factory.tool("×", self._close, tr("Close this message"))
        self.title.setWordWrap(False)
        row = factory.row(
            self.title, self.evidence, self.remedy, self.next, self.dismiss, spacing=10, margin=6
        )
        row.setStretch(1, 1)
        self.setLayout(factory.row(factory.holding(row, "task")))
        self.setAccessibleName(tr("Diagnoses"))
        self.evidence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.hide()
        self._later = QTimer(self, singleShot=True, interval=20)
        self._later.timeout.connect(self._look)
        session.changed.connect(self.refresh)
        self._look()

    def refresh(self) -> None:
        session = self._session
        if (
            session.playback.busy
            and time.perf_counter() < self._due
            and self._run_id is session.snapshot.record.id
        ):
            return
        if session.is_heavy:
            self._later.start()
        else:
            self._look()

    def _look(self) -> None:
        session, snapshot = self._session, self._session.snapshot
        run, step, planned = (
            snapshot.record,
            snapshot.position.step,
            session.project.training.epochs,
        )
        wanted = "diagnoses" not in session.hidden and bool(step or run.verdict)
        limits = session.hidden, session.locked
        busy = session.playback.busy
        state = run.id, step, run.verdict, planned, limits, snapshot.threshold, busy
        if state == self._state and not self._is_waiting:
            return
        if run.id is not self._run_id:
            self._run_id, self._closed, self._index = run.id, set(), 0
        self._state, self._due, self.found = state, time.perf_counter() + _REST_SECONDS, []
        if wanted:
            self.found = [each for each in session.diagnose() if each.kind not in self._closed]
        self._is_waiting = session.is_measuring
        self._show()

    def _show(self) -> None:
        if self.found:
            self._index %= len(self.found)
            _, title, evidence, remedy = self.found[self._index]
            self.title.setText(f"⚠ {title}")
            self.evidence.setText(evidence)
            self.next.setText(f"{self._index + 1}/{len(self.found)} ›")
            self.next.setVisible(len(self.found) > 1)
            self.remedy.setVisible(bool(remedy and all(map(self._session.allows, remedy.keys))))
            if remedy:
                self.remedy.setText(factory.as_label(remedy.text))
                tip = tr("Make this change and train again from the start. This run is kept")
                factory.described(self.remedy, remedy.text, tip)
        # With no parent yet, showing it would open a window of its own.
        if self.parent() or not self.found:
            self.setVisible(bool(self.found))
        else:
            QTimer.singleShot(0, self, self._show)

    def _turn(self) -> None:
        self._index += 1
        self._show()

    def _close(self) -> None:
        self._closed.add(self.found.pop(self._index).kind)
        self._show()

    def _cure(self) -> None:
        from neurosim.ui.experiments.experiment_state import restart_with

        if remedy := self.found[self._index].remedy:
            self._session.attempt(lambda: restart_with(self._session, remedy.edit))
