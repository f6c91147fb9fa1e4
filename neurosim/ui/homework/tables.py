"""The contents of the two tables in the Marks dialog: the register, and the class's mistakes."""

from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics

from neurosim.export.spreadsheets import registers
from neurosim.export.spreadsheets.registers import FIRST_QUESTION
from neurosim.language import show, show_percent
from neurosim.teaching.homework.register import Register
from neurosim.ui.homework.marking import Marking, award_of
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.widgets import theme

# The column of the final mark. The name is before it, and the questions are after it.
MARK_COLUMN = 1
# These follow a number that the teacher typed, and a mark that does not pass.
_TYPED_SIGN = " *"
_FAILING_SIGN = " ✗"


def _in_brief(labels: Sequence[str]) -> str:
    """Return the first of a row's short notes, and a count of the others, as in "late +2"."""
    return f"{labels[0]} +{len(labels) - 1}" if len(labels) > 1 else "".join(labels)


class RegisterSource(CellSource):
    """A row for each student: name, final mark, points for each question, and notes."""

    pinned = (0,)

    def __init__(self, marking: Marking) -> None:
        self._marking = marking
        self.register = marking.register
        self.titles = registers.header(self.register)
        self.rows = len(self.register.entries)
        self._cells = [registers.cells(self.register, entry) for entry in self.register.entries]
        # The notes are too long for a cell. The panel beside the table has them in full.
        for cells, entry in zip(self._cells, self.register.entries, strict=True):
            cells[-1] = _in_brief(entry.labels)
        width_of = QFontMetrics(theme.font()).horizontalAdvance
        widest_note = max({str(cells[-1]) for cells in self._cells}, key=width_of, default="")
        longest_name = max((entry.name for entry in self.register.entries), key=len, default="")
        numbers = ["88.88 *"] * (len(self.titles) - 2)
        self.samples = [longest_name[:24], *numbers, widest_note + "n"]
        self.on_the_left = (0, len(self.titles) - 1)

    def question_at(self, column: int) -> int | None:
        """Return the index of the question in a column, or None if it is not a question's."""
        index = column - FIRST_QUESTION
        return index if 0 <= index < len(self.register.questions) else None

    def cell(self, row: int, column: int) -> CellContent:
        entry = self.register.entries[row]
        value = self._cells[row][column]
        colours = theme.colours
        if isinstance(value, str):
            is_faint = entry.mark is None or value == registers.LEFT_OUT
            ink = colours.faint if is_faint else ""
            return CellContent(" ".join(value.split()), ink=ink, verbatim=True)
        if value is not None:
            return self._number_cell(row, column, value)
        needs_points = self.question_at(column) is not None and entry.mark is not None
        if needs_points:
            return CellContent("?", ink=colours.accent, fill=theme.colour(colours.tint))
        return CellContent()

    def _number_cell(self, row: int, column: int, value: float) -> CellContent:
        """Return the cell for points or a mark. A mark is faint while answers wait to be read."""
        entry = self.register.entries[row]
        text = show(value, 2)
        ink = ""
        if (
            self.editable(row, column)
            and award_of(entry, self.question_at(column)).points is not None
        ):
            text += _TYPED_SIGN
        if column == MARK_COLUMN:
            is_final = not entry.unread or entry.award.points is not None
            if not is_final:
                ink = theme.colours.faint
            elif value < self.register.scale.passing:
                ink = theme.colours.negative
                text += _FAILING_SIGN
        return CellContent(text, values=(value,), ink=ink, bold=column == MARK_COLUMN)

    def editable(self, row: int, column: int) -> str | None:
        is_points = column == MARK_COLUMN or self.question_at(column) is not None
        if not (is_points and self.register.entries[row].scores):
            return None
        cell = self._cells[row][column]
        return "" if cell is None or isinstance(cell, str) else show(cell, 2)

    def edit(self, row: int, column: int, text: str) -> None:
        self._marking.award(
            self.register.entries[row], self.question_at(column), points=text, comment=None
        )

    def next_unread(self, row: int, column: int) -> tuple[int, int] | None:
        """Return the (row, column) of the next answer that waits for points, or None.

        The search goes down one question's column, then on to the next, and wraps round.
        """
        waiting = [
            (FIRST_QUESTION + question, index)
            for question in range(len(self.register.questions))
            for index, entry in enumerate(self.register.entries)
            if entry.hand_in and entry.scores and entry.scores[question].is_unread
        ]
        later = [cell for cell in waiting if cell > (column, row)] or waiting
        if not later:
            return None
        next_column, next_row = later[0]
        return next_row, next_column


class MistakesSource(CellSource):
    """How the class did on each question, and its commonest mistakes."""

    on_the_left = (0, 3)
    widest = 560

    def __init__(self, register: Register) -> None:
        self.titles, *self._cells = registers.summary(register)
        self.rows = len(self._cells)
        self.samples = ["n" * 48, "100%", "888", "n" * 64]

    def cell(self, row: int, column: int) -> CellContent:
        cell = self._cells[row][column]
        if cell is None or isinstance(cell, str):
            return CellContent(cell or "", verbatim=True, bold=column == 0)
        return CellContent(show_percent(cell) if column == 1 else str(cell))
