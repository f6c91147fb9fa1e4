"""The register and the class's mistakes, as the window's tables show them."""

from collections.abc import Sequence

from PySide6.QtGui import QFontMetrics

from neurosim.export.spreadsheets import registers
from neurosim.export.spreadsheets.registers import FIRST_QUESTION
from neurosim.language import show, show_percent
from neurosim.teaching.homework.register import Register
from neurosim.ui.homework.marking import Marking, award_of
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.widgets import theme

MARK = 1
# Beside a number that the teacher gave, and a mark that does not pass.
_OWN, _FAILS = " *", " ✗"


def _in_brief(labels: Sequence[str]) -> str:
    """Write the first of a row's notes in a word or two, and count the others."""
    return f"{labels[0]} +{len(labels) - 1}" if len(labels) > 1 else "".join(labels)


class Marks(TableSource):
    pinned = (0,)

    def __init__(self, marking: Marking) -> None:
        self._marking, self.register = marking, marking.register
        self.titles, self.rows = registers.header(self.register), len(self.register.entries)
        self._cells = [registers.cells(self.register, entry) for entry in self.register.entries]
        # The notes are too long for a cell. The panel beside the table has them in full.
        for cells, entry in zip(self._cells, self.register.entries, strict=True):
            cells[-1] = _in_brief(entry.labels)
        width_of = QFontMetrics(theme.font()).horizontalAdvance
        labels = max({str(cells[-1]) for cells in self._cells}, key=width_of, default="")
        name = max((entry.name for entry in self.register.entries), key=len, default="")
        self.samples = [name[:24], *["88.88 *"] * (len(self.titles) - 2), labels + "n"]
        self.on_the_left = (0, len(self.titles) - 1)

    def question_at(self, column: int) -> int | None:
        place = column - FIRST_QUESTION
        return place if 0 <= place < len(self.register.questions) else None

    def cell(self, row: int, column: int) -> CellContent:
        entry, cell, colours = self.register.entries[row], self._cells[row][column], theme.colours
        if isinstance(cell, str):
            is_faint = entry.mark is None or cell == registers.LEFT_OUT
            return CellContent(" ".join(cell.split()), ink=colours.faint * is_faint, verbatim=True)
        question = self.question_at(column)
        if cell is None:
            is_due = question is not None and entry.mark is not None
            return (
                CellContent("?", ink=colours.accent, fill=theme.colour(colours.tint))
                if is_due
                else CellContent()
            )
        is_own = self.editable(row, column) and award_of(entry, question).points is not None
        is_final = not entry.unread or entry.award.points is not None
        fails = column == MARK and is_final and cell < self.register.scale.passing
        ink = colours.negative if fails else colours.faint * (column == MARK and not is_final)
        text = show(cell, 2) + _OWN * bool(is_own) + _FAILS * fails
        return CellContent(text, (cell,), ink, bold=column == MARK)

    def editable(self, row: int, column: int) -> str | None:
        is_points = column == MARK or self.question_at(column) is not None
        if not (is_points and self.register.entries[row].scores):
            return None
        cell = self._cells[row][column]
        return "" if cell is None or isinstance(cell, str) else show(cell, 2)

    def edit(self, row: int, column: int, text: str) -> None:
        self._marking.award(self.register.entries[row], self.question_at(column), text, None)

    def unread(self, row: int, column: int) -> tuple[int, int] | None:
        """The next cell that waits for points: down one question, and then on to the next."""
        waiting = [
            (FIRST_QUESTION + question, place)
            for question in range(len(self.register.questions))
            for place, entry in enumerate(self.register.entries)
            if entry.hand_in and entry.scores and entry.scores[question].is_unread
        ]
        later = [cell for cell in waiting if cell > (column, row)] or waiting
        return later[0][::-1] if later else None


class Mistakes(TableSource):
    on_the_left = (0, 3)
    widest = 560

    def __init__(self, register: Register) -> None:
        self.titles, *self._cells = registers.summary(register)
        self.rows, self.samples = len(self._cells), ["n" * 48, "100%", "888", "n" * 64]

    def cell(self, row: int, column: int) -> CellContent:
        cell = self._cells[row][column]
        if cell is None or isinstance(cell, str):
            return CellContent(cell or "", verbatim=True, bold=not column)
        return CellContent(show_percent(cell) if column == 1 else str(cell))
