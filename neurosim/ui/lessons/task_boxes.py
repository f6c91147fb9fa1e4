"""A lesson's tasks as the student sees them, one box each."""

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
from neurosim.teaching.lessons.lesson_pages import worded
from neurosim.teaching.lessons.measures import fill_in_measures, is_reached
from neurosim.teaching.lessons.questions import Question, has_key
from neurosim.teaching.notation.conventions import in_force, joined, rounding_rule
from neurosim.teaching.notation.markup import inline
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField


class TaskBox(QWidget):
    # A verdict or a hint has appeared.
    judged = Signal()

    def __init__(self, session: Session, question: Question, *parts: factory.Part) -> None:
        super().__init__()
        self.session, self.lesson_runner, self.question = session, session.lesson_runner, question
        self.setObjectName("task")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.ask, self.done, self.hint = (
            factory.label(),
            factory.label(style="good"),
            factory.label(style="bad"),
        )
        for label in (self.ask, self.hint):
            label.setTextFormat(Qt.TextFormat.RichText)
        self.givens = factory.label(_givens(session, question), "faint")
        self.setLayout(
            factory.column(self.ask, self.givens, *parts, self.done, self.hint, margin=9, spacing=5)
        )
        self.givens.setVisible(bool(self.givens.text()))
        self.hint.hide()

    def refresh(self) -> None:
        session, lesson_runner = self.session, self.lesson_runner
        ask = worded(self.question.task.ask)
        ask = inline(fill_in_measures(ask, session.snapshot, session.project))
        self.ask.setText(
            f"<b>{self.question.number}</b> {ask}" if lesson_runner.is_homework else ask
        )
        is_judged = not lesson_runner.is_homework or isinstance(self.question.task, GoalTask)
        done = is_judged and self.question.is_done(lesson_runner.answers)
        self._tell(self.done, self.praise() if done else "")
        if done:
            self.say("")

    def praise(self) -> str:
        return "✓ " + tr("Right")

    def say(self, hint: str) -> None:
        self._tell(self.hint, inline(hint))

    def _tell(self, label: QLabel, text: str) -> None:
        if text and not label.text() and self.isVisible():
            self.judged.emit()
        label.setText(text)
        label.setVisible(bool(text))


class GoalBox(TaskBox):
    def praise(self) -> str:
        goal, session = self.question.task, self.session
        assert isinstance(goal, GoalTask)
        # The tick stays, but must not vouch for whatever is on screen later.
        holds = session.playback.racing or is_reached(goal, session.snapshot, session.project)
        return "✓ " + (tr("Goal reached") if holds else tr("Goal reached earlier"))


class TableBox(TaskBox):
    def praise(self) -> str:
        return "✓ " + tr("Every row is right")


class NumberBox(TaskBox):
    def __init__(self, session: Session, question: Question) -> None:
        (self._blank,) = question.all_blanks
        name = str(question.table.formatter.symbol(self._blank.quantity))
        self.field = factory.described(
            TextField(self._check), name, tr("Type your answer and press Enter")
        )
        value = float(question.table.trace_view(self._blank.example).value(self._blank.quantity))
        if (
            question.table.compiled.architecture.dtype != "object"
            and abs(value - round(value, 3)) > 1e-9
        ):
            self.field.setPlaceholderText(tr("about 4 decimals"))
        else:
            self.field.setPlaceholderText(tr("a number, then Enter"))
        self.noted = factory.label(tr("Your answer is noted."), "faint")
        self.show_me = factory.tool(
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
        solved = self.window().focusWidget()
        if is_next and isinstance(solved, QLineEdit) and solved.isReadOnly():
            self.field.setFocus()
        self.show_me.setVisible(is_next and not self.hint.isHidden())

    def _check(self, text: str) -> None:
        verdict = self.lesson_runner.answer(self.question, [self._blank], text)
        self.say(verdict.hint if verdict else "")
        self.refresh()


class _KeyedBox(TaskBox):
    """Its author gives the right answer, and may say why."""

    def __init__(self, session: Session, question: Question, *parts: factory.Part) -> None:
        super().__init__(session, question, *parts)
        self.why = factory.label(style="faint")
        self.why.setTextFormat(Qt.TextFormat.RichText)
        if layout := self.layout():
            layout.addWidget(self.why)

    @property
    def given(self) -> str:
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
        self.say(self.objection() if is_wrong else "")
        self.why.setText(inline(worded(task.why)))
        self.why.setVisible(not self.done.isHidden() and bool(self.why.text()))

    def objection(self) -> str:
        raise NotImplementedError

    def praise(self) -> str:
        return super().praise() if has_key(self.question.task) else ""


class AnswerBox(_KeyedBox):
    def __init__(self, session: Session, question: Question) -> None:
        tip = tr("Type your answer and press Enter")
        self.field = factory.described(TextField(self._take), tr("Your answer"), tip)
        self.field.setPlaceholderText(tr("a number"))
        self.noted = factory.label(tr("Your answer is noted."), "faint")
        self.show_me = factory.tool(tr("Show me"), self._reveal, tr("Fill in this number for me"))
        self._tries = 0
        super().__init__(session, question, factory.row(self.field, self.show_me), self.noted)

    def refresh(self) -> None:
        super().refresh()
        self.field.present(self.given)
        self.field.setReadOnly(not self.done.isHidden())
        self.noted.setVisible(bool(self.given) and self.done.isHidden() and self.hint.isHidden())
        self.show_me.setVisible(self._tries > 1 and not self.hint.isHidden())

    def objection(self) -> str:
        assert isinstance(self.question.task, AnswerTask)
        return f"{tr('Not yet.')} {worded(self.question.task.hint)}"

    def _reveal(self) -> None:
        assert isinstance(self.question.task, AnswerTask)
        self._take(show(self.question.task.answer or 0, 10))

    def _take(self, text: str) -> None:
        if text := plain_number(text):
            read_number(text)
            self._tries += 1
        self.lesson_runner.record_answers({self.question.key: text.strip()})
        self.refresh()


class ChoiceBox(_KeyedBox):
    def __init__(self, session: Session, question: Question) -> None:
        assert isinstance(question.task, ChoiceTask)
        self._task, self.options, rows = question.task, [], []
        for text in map(worded, self._task.options):
            # A radio button's own text does not wrap.
            option = factory.described(QRadioButton(), text)
            label = _Clickable(text, option)
            self.options.append(option)
            rows.append(row := factory.row(option, label, spacing=2))
            row.setAlignment(option, Qt.AlignmentFlag.AlignTop)
            row.setStretch(1, 1)
            for part in (option, label) if not text else ():
                part.hide()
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

    def objection(self) -> str:
        reasons = {str(number): worded(text) for number, text in enumerate(self._task.reasons)}
        return reasons.get(self.given) or tr("Not quite. Look at the simulator, and try again.")

    def _choose(self, number: int) -> None:
        self.lesson_runner.record_answers({self.question.key: str(number)})


class WrittenBox(TaskBox):
    def __init__(self, session: Session, question: Question) -> None:
        self.field = factory.described(QPlainTextEdit(tabChangesFocus=True), tr("Your answer"))
        self.field.setFixedHeight(theme.px(90))
        super().__init__(session, question, self.field)
        self.field.textChanged.connect(
            lambda: self.lesson_runner.record_answers({question.key: self.field.toPlainText()})
        )

    def refresh(self) -> None:
        super().refresh()
        if (
            text := self.lesson_runner.answers.get(self.question.key, "")
        ) != self.field.toPlainText():
            with QSignalBlocker(self.field):
                self.field.setPlainText(text)

    def praise(self) -> str:
        return ""


def _givens(session: Session, question: Question) -> str:
    """What homework's sums rest on, whether or not the teacher has written it on the page."""
    if not (session.lesson_runner.is_homework and question.task.asks_run_numbers):
        return ""
    table, example = question.table, question.all_blanks[0].example
    is_forward = all(
        table.formatter.stage(b.quantity).phase == "predict" for b in question.all_blanks
    )
    notes = in_force(table.compiled.project, is_forward and not question.examples[-1])
    if isinstance(question.task, NumberTask):
        inputs = table.row(table.index(example)).cells[1].text
        epoch, seen = divmod(example, table.compiled.training_count)
        notes.insert(
            0,
            tr(
                "Epoch {epoch}, example {n}, with input {inputs}",
                epoch=epoch + 1,
                n=seen + 1,
                inputs=inputs,
            ),
        )
        updates_at = table.compiled.updates_at
        if updates_at(example) > updates_at(session.snapshot.position.step):
            notes.append(tr("first update the weights on screen with the examples before it"))
    answers = map(question.value, question.all_blanks)
    return joined(notes + rounding_rule(answers, table.formatter.notation.digits))


class _Clickable(QLabel):
    def __init__(self, text: str, option: QRadioButton) -> None:
        super().__init__(inline(text), textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self._option = option

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._option.click()


BOXES: dict[type, Callable[[Session, Question], TaskBox]] = {
    NumberTask: NumberBox,
    AnswerTask: AnswerBox,
    TableTask: TableBox,
    ChoiceTask: ChoiceBox,
    GoalTask: GoalBox,
    WrittenTask: WrittenBox,
}
