"""A lesson's tasks as the student sees them, one box each."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QButtonGroup, QLabel, QLineEdit, QPlainTextEdit, QRadioButton, QWidget

from neurosim.language import read_number, show, tr
from neurosim.project.lesson import (
    AnswerTask,
    ChoiceTask,
    GoalTask,
    NumberTask,
    TableTask,
    WrittenTask,
)
from neurosim.teaching.answers import plain_number
from neurosim.teaching.conventions import in_force, joined, rounding_rule
from neurosim.teaching.lessons import worded
from neurosim.teaching.markup import inline
from neurosim.teaching.measures import filled, is_reached
from neurosim.teaching.tasks import Question, has_key
from neurosim.ui.kit import theme, widgets
from neurosim.ui.kit.fields import Field
from neurosim.ui.state.session import Session


class TaskBox(QWidget):
    # A verdict or a hint has appeared.
    judged = Signal()

    def __init__(self, session: Session, question: Question, *parts: widgets.Part) -> None:
        super().__init__()
        self.session, self.tutor, self.question = session, session.tutor, question
        self.setObjectName("task")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.ask, self.done, self.hint = (
            widgets.label(),
            widgets.label(style="good"),
            widgets.label(style="bad"),
        )
        for label in (self.ask, self.hint):
            label.setTextFormat(Qt.TextFormat.RichText)
        self.givens = widgets.label(_givens(session, question), "faint")
        self.setLayout(
            widgets.column(self.ask, self.givens, *parts, self.done, self.hint, margin=9, spacing=5)
        )
        self.givens.setVisible(bool(self.givens.text()))
        self.hint.hide()

    def refresh(self) -> None:
        session, tutor = self.session, self.tutor
        ask = worded(self.question.task.ask)
        ask = inline(filled(ask, session.moment, session.project, bool(tutor.waiting)))
        self.ask.setText(f"<b>{self.question.number}</b> {ask}" if tutor.is_homework else ask)
        is_judged = not tutor.is_homework or isinstance(self.question.task, GoalTask)
        done = is_judged and self.question.is_done(tutor.answers)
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
        holds = session.playback.racing or is_reached(goal, session.moment, session.project)
        return "✓ " + (tr("Goal reached") if holds else tr("Goal reached earlier"))


class TableBox(TaskBox):
    def praise(self) -> str:
        return "✓ " + tr("Every row is right")


class NumberBox(TaskBox):
    def __init__(self, session: Session, question: Question) -> None:
        (self._blank,) = question.all_blanks
        name = str(question.table.book.symbol(self._blank.quantity))
        self.field = widgets.described(
            Field(self._check), name, tr("Type your answer and press Enter")
        )
        value = float(question.table.working(self._blank.example).value(self._blank.quantity))
        if question.table.problem.shape.dtype != "object" and abs(value - round(value, 3)) > 1e-9:
            self.field.setPlaceholderText(tr("about 4 decimals"))
        else:
            self.field.setPlaceholderText(tr("a number, then Enter"))
        self.noted = widgets.label(tr("Your answer is noted."), "faint")
        self.show_me = widgets.tool(
            tr("Show me"), session.tutor.reveal, tr("Fill in this number for me")
        )
        super().__init__(
            session,
            question,
            widgets.row(widgets.label(name + " =", wrap=False), self.field, self.show_me),
            self.noted,
        )

    def refresh(self) -> None:
        super().refresh()
        tutor = self.tutor
        self.field.present(self.question.given(tutor.answers, self._blank))
        is_next = tutor.waiting is not None and tutor.waiting[0] is self.question
        self.field.setReadOnly(not self.done.isHidden())
        self.noted.setVisible(tutor.is_homework and bool(self.field.text()))
        solved = self.window().focusWidget()
        if is_next and isinstance(solved, QLineEdit) and solved.isReadOnly():
            self.field.setFocus()
        self.show_me.setVisible(is_next and not self.hint.isHidden())

    def _check(self, text: str) -> None:
        verdict = self.tutor.answer(self.question, [self._blank], text)
        self.say(verdict.hint if verdict else "")
        self.refresh()


class _KeyedBox(TaskBox):
    """Its author gives the right answer, and may say why."""

    def __init__(self, session: Session, question: Question, *parts: widgets.Part) -> None:
        super().__init__(session, question, *parts)
        self.why = widgets.label(style="faint")
        self.why.setTextFormat(Qt.TextFormat.RichText)
        if layout := self.layout():
            layout.addWidget(self.why)

    @property
    def given(self) -> str:
        return self.tutor.answers.get(self.question.key, "")

    def refresh(self) -> None:
        super().refresh()
        task = self.question.task
        assert isinstance(task, ChoiceTask | AnswerTask)
        is_wrong = (
            has_key(task) and self.given and not self.tutor.is_homework and self.done.isHidden()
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
        self.field = widgets.described(Field(self._take), tr("Your answer"), tip)
        self.field.setPlaceholderText(tr("a number"))
        self.noted = widgets.label(tr("Your answer is noted."), "faint")
        self.show_me = widgets.tool(tr("Show me"), self._reveal, tr("Fill in this number for me"))
        self._tries = 0
        super().__init__(session, question, widgets.row(self.field, self.show_me), self.noted)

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
        self.tutor.give({self.question.key: text.strip()})
        self.refresh()


class ChoiceBox(_KeyedBox):
    def __init__(self, session: Session, question: Question) -> None:
        assert isinstance(question.task, ChoiceTask)
        self._task, self.options, rows = question.task, [], []
        for text in map(worded, self._task.options):
            # A radio button's own text does not wrap.
            option = widgets.described(QRadioButton(), text)
            label = _Clickable(text, option)
            self.options.append(option)
            rows.append(row := widgets.row(option, label, spacing=2))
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
        self.tutor.give({self.question.key: str(number)})


class WrittenBox(TaskBox):
    def __init__(self, session: Session, question: Question) -> None:
        self.field = widgets.described(QPlainTextEdit(tabChangesFocus=True), tr("Your answer"))
        self.field.setFixedHeight(theme.px(90))
        super().__init__(session, question, self.field)
        self.field.textChanged.connect(
            lambda: self.tutor.give({question.key: self.field.toPlainText()})
        )

    def refresh(self) -> None:
        super().refresh()
        if (text := self.tutor.answers.get(self.question.key, "")) != self.field.toPlainText():
            with QSignalBlocker(self.field):
                self.field.setPlainText(text)

    def praise(self) -> str:
        return ""


def _givens(session: Session, question: Question) -> str:
    """What homework's sums rest on, whether or not the teacher has written it on the page."""
    if not (session.tutor.is_homework and question.task.is_sums):
        return ""
    table, example = question.table, question.all_blanks[0].example
    is_forward = all(table.book.stage(b.quantity).phase == "predict" for b in question.all_blanks)
    notes = in_force(table.problem.project, is_forward and not question.examples[-1])
    if isinstance(question.task, NumberTask):
        inputs = table.row(table.index(example)).cells[1].text
        epoch, seen = divmod(example, table.problem.count)
        notes.insert(
            0,
            tr(
                "Epoch {epoch}, example {n}, with input {inputs}",
                epoch=epoch + 1,
                n=seen + 1,
                inputs=inputs,
            ),
        )
        updates_at = table.problem.updates_at
        if updates_at(example) > updates_at(session.moment.position.step):
            notes.append(tr("first update the weights on screen with the examples before it"))
    answers = map(question.value, question.all_blanks)
    return joined(notes + rounding_rule(answers, table.book.notation.digits))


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
