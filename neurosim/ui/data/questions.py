"""Asking about a data file: all that is in doubt, in one dialog."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import TypeVar

from PySide6.QtWidgets import QButtonGroup, QDialog, QRadioButton, QWidget

from neurosim.data.choices import MOST_LISTED_ANSWERS
from neurosim.data.importing import Ambiguous, CellGrid, ImportChoices, ImportQuestion, Source
from neurosim.data.importing.formats.loading import choose_sheet
from neurosim.language import InputError, tr
from neurosim.language.user_text import few
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice

Result = TypeVar("Result")

_MOST_LINES = 30


def settled(
    parent: QWidget,
    name: str,
    source: Source,
    read: Callable[[ImportChoices, waiting.Progress], Result],
    choices: ImportChoices,
    insist: bool = True,
) -> tuple[Result, ImportChoices]:
    """Read, asking about whatever is ambiguous. Raises Cancelled if the user gives up.

    With `insist`, a table that is refused may be tried again from another header.
    """
    while True:
        try:
            text = tr("Opening “{name}”…", name=name)
            return waiting.wait_for(parent, text, partial(read, choices)), choices
        except InputError as error:
            grid = sheet_of(source, choices)
            if not (isinstance(error, Ambiguous) or (insist and grid and len(grid.codes) > 2)):
                raise
            dialog = QuestionsDialog(parent, name, error, grid, choices)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            raise waiting.Cancelled
        choices = dialog.choices


def sheet_of(source: Source, choices: ImportChoices) -> CellGrid | None:
    try:
        return source[choose_sheet(source, choices)]
    except InputError:
        return None


class HeaderChoice(Choice):
    """Which line holds the columns' names. Line 0 is none."""

    def __init__(self, picked: Callable[[int], object]) -> None:
        super().__init__(picked)
        tip = tr("The row that holds the names of the columns. The examples are under it.")
        factory.described(self, tr("Header"), tip)
        self.setFixedWidth(theme.ui(270))

    def offer(self, grid: CellGrid, line: int | None) -> None:
        lines = {
            number: f"{number}: {few([cell[:20] for cell in grid.row(row) if cell], 4)}"
            for row, number in enumerate(grid.lines[:_MOST_LINES].tolist())
        }
        unsettled = {None: tr("as the cells show")} if line is None else {}
        self.present({**unsettled, 0: tr("none: every row is an example"), **lines}, line)


def with_header(choices: ImportChoices, line: int) -> ImportChoices:
    """The columns get other names, so what was chosen for them no longer holds."""
    return choices.but(header=bool(line), header_row=line or None, roles={}, kinds={})


class QuestionsDialog(QDialog):
    """Once it is accepted, `choices` has the answers."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        error: InputError,
        grid: CellGrid | None,
        choices: ImportChoices,
    ) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle(tr("How “{name}” is read", name=name))
        self.choices = choices
        self.questions: Sequence[ImportQuestion] = (
            error.questions if isinstance(error, Ambiguous) else ()
        )
        self.groups = [QButtonGroup(self) for _ in self.questions]
        self.go = factory.button(tr("Continue"), self._finish, style="primary")
        # No answer is ticked beforehand: Enter alone must not guess.
        self._picked: list[int | None] = [None] * len(self.questions)
        self.go.setEnabled(False)
        boxes = [self._box(number, question) for number, question in enumerate(self.questions)]
        boxes = boxes or [factory.label(str(error), "bad")]
        column = factory.column(*boxes, None, spacing=8)
        self.header = HeaderChoice(self._try_header)
        foot: list[factory.Part] = [None, dialogs.buttons(self, self.go)]
        if grid and not grid.declared:
            self.header.offer(grid, choices.header_row or (0 if choices.header is False else None))
            foot[:0] = [factory.label(tr("Header"), wrap=False), self.header]
        self.go.setVisible(bool(self.questions))
        self.setLayout(factory.column(factory.scrolling(column), factory.row(*foot), margin=14))
        width, room = theme.ui(660), parent.window().height() - theme.ui(60)
        self.resize(width, min(column.heightForWidth(width - theme.ui(50)) + theme.ui(90), room))

    def _box(self, number: int, question: ImportQuestion) -> QWidget:
        """Offer a few answers as buttons, and a long list of them, such as countries, as a menu."""
        labels = [answer.label for answer in question.answers]
        options: list[QWidget] = []
        if len(labels) > MOST_LISTED_ANSWERS:
            menu = factory.described(Choice(partial(self._pick, number)), question.text)
            menu.present({None: tr("Choose one…"), **dict(enumerate(labels))}, None)
            options.append(menu)
        else:
            group = self.groups[number]
            for place, label in enumerate(labels):
                options.append(button := QRadioButton(factory.as_label(label)))
                group.addButton(factory.described(button, label), place)
            group.idToggled.connect(lambda: self._pick(number, group.checkedId()))
        parts = factory.column(factory.label(question.text), *options, spacing=4, margin=10)
        return factory.holding(parts, "box")

    def _pick(self, number: int, place: int | None) -> None:
        self._picked[number] = place
        self.go.setEnabled(None not in self._picked)

    def _finish(self) -> None:
        pairs = zip(self.questions, self._picked, strict=True)
        answers = (question.answers[place] for question, place in pairs if place is not None)
        self.choices = reduce(ImportChoices.answered, answers, self.choices)
        self.accept()

    def _try_header(self, line: int | None) -> None:
        if line is not None:
            self.choices = with_header(self.choices, line)
            self.accept()
