"""The marking under way: the register on screen, and keeping each change to it."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neurosim.data.preparation.notations import spelled
from neurosim.language import read_number, tr
from neurosim.project.schema.markbook import Award, HandIn, Markbook
from neurosim.teaching.homework import assignments, counted_hand_in, register
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.register import Marker, Register
from neurosim.teaching.homework.register_rows import RegisterRow
from neurosim.ui.files.documents import Documents
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import waiting

_SAVE_MS = 1500


class Marking(QObject):
    changed = Signal()

    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError if no original is open."""
        self._marker, self._window = Marker(session.project), parent
        self._session, self._documents, self._opened = session, documents, session.project.marks
        self.edition = 0
        self.registers = self._registers(self.markbook)
        super().__init__()
        # A lesson's own file may be one that students open, so marks go there only by choice.
        self._saves_itself = bool(documents.path) and self.markbook != Markbook()
        self._later = QTimer(self, singleShot=True, interval=_SAVE_MS)
        self._later.timeout.connect(self._save)

    @property
    def markbook(self) -> Markbook:
        return self._session.project.marks

    @property
    def register(self) -> Register:
        return self.registers[min(self.edition, len(self.registers) - 1)]

    def show_edition(self, edition: int) -> None:
        self.edition = edition
        self.changed.emit()

    def put(self, markbook: Markbook) -> None:
        markbook = replace(markbook, scale=register.checked_scale(register.scale_of(markbook)))
        self.registers = self._registers(markbook)
        self._session.annotate(marks=self._marker.recorded(markbook, self.registers))
        self._later.start()
        self.changed.emit()

    def add(self, paths: Sequence[str]) -> None:
        read = partial(read_hand_ins, paths, passing=[self._documents.path])
        self.put(with_hand_ins(self.markbook, waiting.wait_for(self._window, tr("Marking…"), read)))

    def remove(self, hand_in: HandIn) -> None:
        others = (
            each for each in self.markbook.hand_ins if not counted_hand_in.is_same(each, hand_in)
        )
        self.put(replace(self.markbook, hand_ins=tuple(others)))

    @property
    def was_handed_out(self) -> bool:
        return self._marker.given_numbers(self.markbook).was_handed_out

    def choose(self, hand_in: HandIn) -> None:
        self.put(counted_hand_in.with_choice(self.markbook, hand_in))

    def mark_again(self) -> None:
        self.put(register.marked_again(self._marker.with_released_points(self.markbook)))

    def award(
        self, entry: RegisterRow, question: int | None, points: str | None, comment: str | None
    ) -> None:
        """For a question, or for the final mark. An empty text gives back the automatic points."""
        award = award_of(entry, question)
        most = (
            self.register.scale.highest
            if question is None
            else self.register.questions[question].task.points
        )
        if points is not None:
            is_out_of_ten = question is None and most == 10
            mark = spelled(points.strip(), "", is_marks=True) if is_out_of_ten else None
            award = replace(award, points=mark or (read_number(points) if points.strip() else None))
        if comment is not None:
            award = replace(award, comment=comment.strip())
        self.put(register.with_award(self.markbook, award, most))

    def finish(self) -> None:
        self._later.stop()
        if self._saves_itself:
            self._save()
        elif self.markbook != self._opened:
            title = assignments.title_of(self._session.project)
            self._documents.save_as(f"{title} - {tr('Marks')}")

    def _save(self) -> None:
        if self._saves_itself and self._session.save_tracker.is_unsaved:
            self._saves_itself = self._documents.save()

    def _registers(self, markbook: Markbook) -> list[Register]:
        return waiting.wait_for(
            self._window, tr("Marking…"), partial(self._marker.registers, markbook)
        )


def award_of(entry: RegisterRow, question: int | None) -> Award:
    return entry.award if question is None else entry.scores[question].award
