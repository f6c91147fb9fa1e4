"""The model behind the Marks dialog, which applies and saves a teacher's changes to the marks.

The markbook is what the project stores: the class list, the hand-ins, and the awards (points and
comments). A register is the table of marks computed from it. There is one register for each edition
of the lesson that students have answered.
"""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from neurosim.data.preparation.notations import read_notation
from neurosim.language import read_number, tr
from neurosim.project.schema.markbook import Award, HandIn, Markbook
from neurosim.teaching.homework import (
    assignments,
    counted_hand_in,
    mark_scales,
    markbook_edits,
)
from neurosim.teaching.homework.counted_hand_in import with_hand_ins
from neurosim.teaching.homework.hand_ins import read_hand_ins
from neurosim.teaching.homework.marker import Marker
from neurosim.teaching.homework.register import Register, RegisterRow
from neurosim.ui.files.documents import Documents
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import waiting

# The project is saved this long after the last change.
_SAVE_MS = 1500


class Marking(QObject):
    """Edits the open project's markbook, and keeps its registers up to date."""

    changed = Signal()

    def __init__(self, parent: QWidget, session: Session, documents: Documents) -> None:
        """Raises InputError unless the open project is the teacher's copy of an assignment."""
        self._marker = Marker(session.project)
        self._window = parent
        self._session = session
        self._documents = documents
        self._initial_markbook = session.project.marks
        # The index of the register that is shown.
        self.edition = 0
        self.registers = self._compute_registers(self.markbook)
        super().__init__()
        # A lesson's own file may be one that students open, so marks go there only by choice.
        self._autosaves = bool(documents.path) and self.markbook != Markbook()
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_MS)
        self._save_timer.timeout.connect(self._autosave)

    @property
    def markbook(self) -> Markbook:
        return self._session.project.marks

    @property
    def register(self) -> Register:
        """The register of the edition that is shown."""
        return self.registers[min(self.edition, len(self.registers) - 1)]

    def show_edition(self, edition: int) -> None:
        self.edition = edition
        self.changed.emit()

    def set_markbook(self, markbook: Markbook) -> None:
        """Mark everything by a changed markbook, store it in the project, and save soon."""
        markbook = replace(
            markbook, scale=mark_scales.checked_scale(mark_scales.scale_of(markbook))
        )
        self.registers = self._compute_registers(markbook)
        self._session.annotate(marks=self._marker.recorded(markbook, self.registers))
        self._save_timer.start()
        self.changed.emit()

    def add(self, paths: Sequence[str]) -> None:
        """Read the hand-ins in these files, folders or zips, and mark them."""
        read = partial(read_hand_ins, paths, skipped=[self._documents.path])
        hand_ins = waiting.wait_for(self._window, tr("Marking…"), read)
        self.set_markbook(with_hand_ins(self.markbook, hand_ins))

    def remove(self, hand_in: HandIn) -> None:
        """Take a hand-in out of the markbook. Its file is not touched."""
        others = (
            other for other in self.markbook.hand_ins if not counted_hand_in.is_same(other, hand_in)
        )
        self.set_markbook(replace(self.markbook, hand_ins=tuple(others)))

    @property
    def was_handed_out(self) -> bool:
        """Whether the markbook knows which numbers each student was given."""
        return self._marker.given_numbers(self.markbook).was_handed_out

    def choose(self, hand_in: HandIn) -> None:
        """Make this the hand-in that counts, among several by one student."""
        self.set_markbook(counted_hand_in.with_choice(self.markbook, hand_in))

    def mark_again(self) -> None:
        """Replace the automatic points that an earlier release gave by those of today's rules."""
        self.set_markbook(
            markbook_edits.marked_again(self._marker.with_released_points(self.markbook))
        )

    def award(
        self, entry: RegisterRow, question: int | None, points: str | None, comment: str | None
    ) -> None:
        """Record the points or the comment that the teacher typed. None leaves either as it is.

        They are for the question of this index, or for the final mark if `question` is None. Empty
        points bring back the automatic ones.
        """
        award = award_of(entry, question)
        if question is None:
            most = self.register.scale.highest
        else:
            most = self.register.questions[question].task.points
        if points is not None:
            is_mark_out_of_ten = question is None and most == 10
            award = replace(award, points=_read_points(points, is_mark_out_of_ten))
        if comment is not None:
            award = replace(award, comment=comment.strip())
        self.set_markbook(markbook_edits.with_award(self.markbook, award, most))

    def finish(self) -> None:
        """Save the marks as the dialog closes. If they have no file yet, ask for one."""
        self._save_timer.stop()
        if self._autosaves:
            self._autosave()
        elif self.markbook != self._initial_markbook:
            title = assignments.title_of(self._session.project)
            self._documents.save_as(f"{title} - {tr('Marks')}")

    def _autosave(self) -> None:
        if self._autosaves and self._session.save_tracker.is_unsaved:
            self._autosaves = self._documents.save()

    def _compute_registers(self, markbook: Markbook) -> list[Register]:
        return waiting.wait_for(
            self._window, tr("Marking…"), partial(self._marker.registers, markbook)
        )


def award_of(entry: RegisterRow, question: int | None) -> Award:
    """Return a student's award for the question of this index, or for the final mark if None."""
    return entry.award if question is None else entry.scores[question].award


def _read_points(text: str, is_mark_out_of_ten: bool) -> float | None:
    """Return the number typed, or None for none. A mark out of ten may be written as 6+ or 7½."""
    if is_mark_out_of_ten and (mark := read_notation(text.strip(), "", is_marks=True)):
        return mark
    return read_number(text) if text.strip() else None
