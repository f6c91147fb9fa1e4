"""Asking the user about everything that is ambiguous in a data file, in one dialog."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QButtonGroup, QDialog, QRadioButton, QWidget

from neurosim.data.choices import MOST_LISTED_ANSWERS
from neurosim.data.importing import Ambiguous, CellGrid, ImportChoices, ImportQuestion, Source
from neurosim.data.importing.formats.loading import choose_sheet
from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice

Result = TypeVar("Result")

# Only so many of a file's first lines are offered as its header.
_MOST_LINES = 30


def read_with_questions(
    parent: QWidget,
    name: str,
    source: Source,
    read: Callable[[ImportChoices, waiting.Progress], Result],
    choices: ImportChoices,
    offer_other_header: bool = True,
) -> tuple[Result, ImportChoices]:
    """Call `read` until nothing is ambiguous, and return its result with the user's choices.

    With `offer_other_header`, a table that is refused may be tried again from another header.
    Raises Cancelled if the user gives up.
    """
    while True:
        try:
            text = tr("Opening “{name}”…", name=name)
            return waiting.wait_for(parent, text, partial(read, choices)), choices
        except InputError as error:
            grid = _chosen_sheet(source, choices)
            can_try_again = offer_other_header and grid and len(grid.codes) > 2
            if not (isinstance(error, Ambiguous) or can_try_again):
                raise
            dialog = QuestionsDialog(parent, name, error, grid, choices)
        accepted = dialog.exec()
        dialog.deleteLater()
        if not accepted:
            raise waiting.Cancelled
        choices = dialog.choices


def _chosen_sheet(source: Source, choices: ImportChoices) -> CellGrid | None:
    """Return the cells of the sheet that is being read, or None if that is not settled."""
    try:
        return source[choose_sheet(source, choices)]
    except InputError:
        return None


class HeaderChoice(Choice):
    """A list of a file's first lines, for choosing the one with the columns' names. 0 is none."""

    def __init__(self, picked: Callable[[int], object]) -> None:
        super().__init__(picked)
        tip = tr("The row that holds the names of the columns. The examples are under it.")
        factory.with_name_and_tip(self, tr("Header"), tip)
        self.setFixedWidth(theme.control_px(270))

    def offer(self, grid: CellGrid, chosen_line: int | None) -> None:
        """List this sheet's lines. A `chosen_line` of None leaves the header to be guessed."""
        options: dict[int | None, str] = {}
        if chosen_line is None:
            options[None] = tr("as the cells show")
        options[0] = tr("none: every row is an example")
        for row, line in enumerate(grid.lines[:_MOST_LINES].tolist()):
            cells = [cell[:20] for cell in grid.row(row) if cell]
            options[line] = f"{line}: {first_few(cells, 4)}"
        self.present(options, chosen_line)


def with_header(choices: ImportChoices, line: int) -> ImportChoices:
    """Return the choices with the header on this line, or with none if it is 0.

    The columns get other names, so the roles and kinds that were chosen for them are dropped.
    """
    return choices.but(header=bool(line), header_row=line or None, roles={}, kinds={})


class QuestionsDialog(QDialog):
    """Asks an `Ambiguous` error's questions, or shows another error and offers another header.

    Once it is accepted, `choices` has the answers.
    """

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
        # The index of each question's answer. None is ticked at first, so Enter cannot guess.
        self._picked: list[int | None] = [None] * len(self.questions)
        self.go = factory.button(tr("Continue"), self._finish, style="primary")
        self.go.setEnabled(False)
        self.header = HeaderChoice(self._try_header)

        boxes = [self._question_box(number) for number in range(len(self.questions))]
        if not boxes:
            boxes = [factory.label(str(error), "bad")]
        body = factory.column(*boxes, None, spacing=8)
        header_parts: list[factory.Part] = []
        if grid and not grid.declared:
            self.header.offer(grid, choices.header_row or (0 if choices.header is False else None))
            header_parts = [factory.label(tr("Header"), wrap=False), self.header]
        footer = factory.row(*header_parts, None, dialogs.button_row(self, self.go))
        self.go.setVisible(bool(self.questions))
        self.setLayout(factory.column(factory.scrolling(body), footer, margin=14))

        width = theme.control_px(660)
        needed_height = body.heightForWidth(width - theme.control_px(50)) + theme.control_px(90)
        self.resize(width, min(needed_height, parent.window().height() - theme.control_px(60)))

    def _question_box(self, number: int) -> QWidget:
        """Offer a few answers as buttons, and a long list of them, such as countries, as a menu."""
        question = self.questions[number]
        labels = [answer.label for answer in question.answers]
        options: list[QWidget] = []
        if len(labels) > MOST_LISTED_ANSWERS:
            menu = factory.with_name_and_tip(Choice(partial(self._pick, number)), question.text)
            menu.present({None: tr("Choose one…"), **dict(enumerate(labels))}, None)
            options.append(menu)
        else:
            group = self.groups[number]
            for index, label in enumerate(labels):
                button = factory.with_name_and_tip(QRadioButton(factory.as_label(label)), label)
                group.addButton(button, index)
                options.append(button)
            group.idToggled.connect(lambda: self._pick(number, group.checkedId()))
        parts = factory.column(factory.label(question.text), *options, spacing=4, margin=10)
        return factory.container(parts, "box")

    def _pick(self, number: int, answer_index: int | None) -> None:
        self._picked[number] = answer_index
        self.go.setEnabled(None not in self._picked)

    def _finish(self) -> None:
        for question, answer_index in zip(self.questions, self._picked, strict=True):
            if answer_index is not None:
                self.choices = self.choices.answered(question.answers[answer_index])
        self.accept()

    def _try_header(self, line: int | None) -> None:
        if line is not None:
            self.choices = with_header(self.choices, line)
            self.accept()
