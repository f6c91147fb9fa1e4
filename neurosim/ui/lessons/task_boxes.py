"""The boxes in which a student answers a lesson's tasks, with one class for each kind of task.

In a lesson, an answer gets a tick or a hint at once. In homework it is only noted, except that a
goal still gets its tick.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QLabel, QLineEdit, QPlainTextEdit, QRadioButton, QWidget

from neurosim.language import read_number, show, tr
from neurosim.project.schema.lesson import (
    AnswerTask,
    ChoiceTask,
    GoalTask,
    NumberTask,
    TableTask,
    WrittenTask,
)
from neurosim.teaching.exercises.checking import plain_number
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.lessons.measures import fill_in_measures, is_reached
from neurosim.teaching.lessons.questions import Question, has_key
from neurosim.teaching.notation.conventions import convention_notes, joined, rounding_rule
from neurosim.teaching.notation.markup import inline
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField


class TaskBox(QWidget):
    """Shows a task's question, then the subclass's `parts` for answering, then the verdict."""

    # A verdict or a hint has appeared.
    judged = Signal()

    def __init__(self, session: Session, question: Question, *parts: factory.Part) -> None:
        super().__init__()
        self.session = session
        self.lesson_runner = session.lesson_runner
        self.question = question
        self.setObjectName("task")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.ask = factory.html_label()
        # The tick for a right answer, and the hint after a wrong one. Each is hidden while empty.
        self.done = factory.label(style="good")
        self.hint = factory.html_label(style="bad")
        self.givens = factory.label(_givens(session, question), "faint")
        self.setLayout(
            factory.column(self.ask, self.givens, *parts, self.done, self.hint, margin=9, spacing=5)
        )
        self.givens.setVisible(bool(self.givens.text()))
        self.hint.hide()

    def refresh(self) -> None:
        """Show the question with its live numbers, and whether it has been answered rightly."""
        session = self.session
        lesson_runner = self.lesson_runner
        ask = localized(self.question.task.ask)
        ask = inline(fill_in_measures(ask, session.snapshot, session.project))
        self.ask.setText(
            f"<b>{self.question.number}</b> {ask}" if lesson_runner.is_homework else ask
        )
        is_judged = not lesson_runner.is_homework or isinstance(self.question.task, GoalTask)
        done = is_judged and self.question.is_done(lesson_runner.answers)
        self._show_verdict(self.done, self.done_text() if done else "")
        if done:
            self.show_hint("")

    def done_text(self) -> str:
        """Return what to show once the task is done, or "" for nothing."""
        return "✓ " + tr("Right")

    def show_hint(self, hint: str) -> None:
        self._show_verdict(self.hint, inline(hint))

    def _show_verdict(self, label: QLabel, text: str) -> None:
        if text and not label.text() and self.isVisible():
            self.judged.emit()
        label.setText(text)
        label.setVisible(bool(text))


class GoalBox(TaskBox):
    """A goal, such as an accuracy, which the student reaches in the simulator."""

    def done_text(self) -> str:
        goal = self.question.task
        session = self.session
        assert isinstance(goal, GoalTask)
        # The tick stays, but must not vouch for whatever is on screen later.
        still_holds = session.playback.is_playing_fast or is_reached(
            goal, session.snapshot, session.project
        )
        return "✓ " + (tr("Goal reached") if still_holds else tr("Goal reached earlier"))


class TableBox(TaskBox):
    """A task that the student answers in the Steps table, so that its box has no field."""

    def done_text(self) -> str:
        return "✓ " + tr("Every row is right")


class NumberTaskBox(TaskBox):
    """Asks for one number of the run, whose right value the engine computes."""

    def __init__(self, session: Session, question: Question) -> None:
        (self._blank,) = question.all_blanks
        name = str(question.table.formatter.symbol(self._blank.quantity))
        self.field = factory.with_name_and_tip(
            TextField(self._check), name, tr("Type your answer and press Enter")
        )
        value = float(question.table.trace_view(self._blank.example).value(self._blank.quantity))
        is_exact = question.table.compiled.architecture.dtype == "object"
        if not is_exact and abs(value - round(value, 3)) > 1e-9:
            self.field.setPlaceholderText(tr("about 4 decimals"))
        else:
            self.field.setPlaceholderText(tr("a number, then Enter"))
        self.noted = factory.label(tr("Your answer is noted."), "faint")
        self.show_me = factory.tool_button(
            tr("Show me"), session.lesson_runner.reveal, tr("Fill in this number for me")
        )
        super().__init__(
            session,
            question,
            factory.row(factory.label(name + " =", wrap=False), self.field, self.show_me),
            self.noted,
        )

    def refresh(self) -> None:
        super().refresh()
        lesson_runner = self.lesson_runner
        self.field.present(self.question.given(lesson_runner.answers, self._blank))
        is_next = (
            lesson_runner.open_question is not None
            and lesson_runner.open_question.question is self.question
        )
        self.field.setReadOnly(not self.done.isHidden())
        self.noted.setVisible(lesson_runner.is_homework and bool(self.field.text()))
        # A read-only field is one that has just been solved, so the focus moves on from it.
        focused = self.window().focusWidget()
        if is_next and isinstance(focused, QLineEdit) and focused.isReadOnly():
            self.field.setFocus()
        self.show_me.setVisible(is_next and not self.hint.isHidden())

    def _check(self, text: str) -> None:
        verdict = self.lesson_runner.answer(self.question, [self._blank], text)
        self.show_hint(verdict.hint if verdict else "")
        self.refresh()


class _KeyedBox(TaskBox):
    """The base for tasks whose right answer the author gives, perhaps with a reason."""

    def __init__(self, session: Session, question: Question, *parts: factory.Part) -> None:
        super().__init__(session, question, *parts)
        self.why = factory.html_label(style="faint")
        if layout := self.layout():
            layout.addWidget(self.why)

    @property
    def given(self) -> str:
        """The student's recorded answer, or ""."""
        return self.lesson_runner.answers.get(self.question.key, "")

    def refresh(self) -> None:
        super().refresh()
        task = self.question.task
        assert isinstance(task, ChoiceTask | AnswerTask)
        is_wrong = (
            has_key(task)
            and self.given
            and not self.lesson_runner.is_homework
            and self.done.isHidden()
        )
        self.show_hint(self.wrong_answer_hint() if is_wrong else "")
        self.why.setText(inline(localized(task.why)))
        self.why.setVisible(not self.done.isHidden() and bool(self.why.text()))

    def wrong_answer_hint(self) -> str:
        """Return the hint to show for the student's wrong answer."""
        raise NotImplementedError

    def done_text(self) -> str:
        return super().done_text() if has_key(self.question.task) else ""


class AnswerBox(_KeyedBox):
    """Asks for a number that the author has worked out. "Show me" appears after two tries."""

    def __init__(self, session: Session, question: Question) -> None:
        tip = tr("Type your answer and press Enter")
        self.field = factory.with_name_and_tip(TextField(self._record), tr("Your answer"), tip)
        self.field.setPlaceholderText(tr("a number"))
        self.noted = factory.label(tr("Your answer is noted."), "faint")
        self.show_me = factory.tool_button(
            tr("Show me"), self._reveal, tr("Fill in this number for me")
        )
        self._tries = 0
        super().__init__(session, question, factory.row(self.field, self.show_me), self.noted)

    def refresh(self) -> None:
        super().refresh()
        self.field.present(self.given)
        self.field.setReadOnly(not self.done.isHidden())
        self.noted.setVisible(bool(self.given) and self.done.isHidden() and self.hint.isHidden())
        self.show_me.setVisible(self._tries > 1 and not self.hint.isHidden())

    def wrong_answer_hint(self) -> str:
        assert isinstance(self.question.task, AnswerTask)
        return f"{tr('Not yet.')} {localized(self.question.task.hint)}"

    def _reveal(self) -> None:
        assert isinstance(self.question.task, AnswerTask)
        self._record(show(self.question.task.answer or 0, 10))

    def _record(self, text: str) -> None:
        text = plain_number(text)
        if text:
            # This raises InputError if it is not a number.
            read_number(text)
            self._tries += 1
        self.lesson_runner.record_answers({self.question.key: text.strip()})
        self.refresh()


class ChoiceBox(_KeyedBox):
    """A multiple-choice question. The answer is recorded as the index of the option."""

    def __init__(self, session: Session, question: Question) -> None:
        assert isinstance(question.task, ChoiceTask)
        self._task = question.task
        self.options: list[QRadioButton] = []
        rows = []
        for text in map(localized, self._task.options):
            # A radio button's own text does not wrap.
            option = factory.with_name_and_tip(QRadioButton(), text)
            label = _OptionLabel(text, option)
            self.options.append(option)
            row = factory.row(option, label, spacing=2)
            rows.append(row)
            row.setAlignment(option, Qt.AlignmentFlag.AlignTop)
            row.setStretch(1, 1)
            if not text:
                option.hide()
                label.hide()
        super().__init__(session, question, *rows)
        group = QButtonGroup(self)
        for number, option in enumerate(self.options):
            group.addButton(option)
            # Not `clicked`: a verdict above may move it from under the pointer in mid-click.
            option.pressed.connect(partial(self._choose, number))

    def refresh(self) -> None:
        super().refresh()
        for number, option in enumerate(self.options):
            option.setChecked(self.given == str(number))

    def wrong_answer_hint(self) -> str:
        reasons = {str(number): localized(text) for number, text in enumerate(self._task.reasons)}
        return reasons.get(self.given) or tr("Not quite. Look at the simulator, and try again.")

    def _choose(self, number: int) -> None:
        self.lesson_runner.record_answers({self.question.key: str(number)})


class WrittenBox(TaskBox):
    """A question to answer in words, which is recorded as it is typed and gets no verdict."""

    def __init__(self, session: Session, question: Question) -> None:
        self.field = factory.with_name_and_tip(
            QPlainTextEdit(tabChangesFocus=True), tr("Your answer")
        )
        self.field.setFixedHeight(theme.px(90))
        super().__init__(session, question, self.field)
        self.field.textChanged.connect(
            lambda: self.lesson_runner.record_answers({question.key: self.field.toPlainText()})
        )

    def refresh(self) -> None:
        super().refresh()
        text = self.lesson_runner.answers.get(self.question.key, "")
        if text != self.field.toPlainText():
            with QSignalBlocker(self.field):
                self.field.setPlainText(text)

    def done_text(self) -> str:
        return ""


def _givens(session: Session, question: Question) -> str:
    """Return what a student must know to compute a homework's numbers, or "" for other tasks.

    That is the example, the conventions and the rounding, which the teacher's text may omit.
    """
    if not (session.lesson_runner.is_homework and question.task.asks_run_numbers):
        return ""
    table = question.table
    example = question.all_blanks[0].example
    is_forward = all(
        table.formatter.stage(blank.quantity).phase == "predict" for blank in question.all_blanks
    )
    notes = convention_notes(table.compiled.project, is_forward and not question.examples[-1])
    if isinstance(question.task, NumberTask):
        inputs = table.row(table.index(example)).cells[1].text
        epoch, index_in_epoch = divmod(example, table.compiled.training_count)
        notes.insert(
            0,
            tr(
                "Epoch {epoch}, example {n}, with input {inputs}",
                epoch=epoch + 1,
                n=index_in_epoch + 1,
                inputs=inputs,
            ),
        )
        updates_at = table.compiled.updates_at
        if updates_at(example) > updates_at(session.snapshot.position.step):
            notes.append(tr("first update the weights on screen with the examples before it"))
    answers = map(question.value, question.all_blanks)
    return joined(notes + rounding_rule(answers, table.formatter.notation.digits))


class _OptionLabel(QLabel):
    """The text beside a radio button. A click on it chooses that button."""

    def __init__(self, text: str, option: QRadioButton) -> None:
        super().__init__(inline(text), textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._option = option

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._option.click()


# The box for each kind of task.
BOXES: dict[type, Callable[[Session, Question], TaskBox]] = {
    NumberTask: NumberTaskBox,
    AnswerTask: AnswerBox,
    TableTask: TableBox,
    ChoiceTask: ChoiceBox,
    GoalTask: GoalBox,
    WrittenTask: WrittenBox,
}
