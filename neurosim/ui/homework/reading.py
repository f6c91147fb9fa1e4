"""One cell of the register in full: the answer, and the teacher's points and comment."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from neurosim.language import show, tr
from neurosim.project.lesson import AnswerTask, ChoiceTask, GoalTask
from neurosim.teaching.lessons import worded
from neurosim.teaching.marking import corrections
from neurosim.teaching.markup import as_plain, inline
from neurosim.teaching.register import Entry
from neurosim.ui.homework.marking import Marking, award_of
from neurosim.ui.kit import dialogs, theme, widgets
from neurosim.ui.kit.fields import Field


class _Points(Field):
    entered = Signal()

    def finished(self) -> None:
        super().finished()
        self.entered.emit()


class Reading(QWidget):
    def __init__(self, marking: Marking) -> None:
        super().__init__()
        self._marking = marking
        self._entry: Entry | None = None
        self._question: int | None = None
        self.name, self.ask = widgets.label(style="heading"), widgets.label()
        self.ask.setTextFormat(Qt.TextFormat.RichText)
        self.text = widgets.described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Answer")
        )
        self.notes, self.most = widgets.label(style="bad"), widgets.label(wrap=False)
        tip = tr("Press Enter to go on. Leave it empty for the automatic points.")
        self.points = widgets.described(
            _Points(partial(self._give, comment=None)), tr("Points"), tip
        )
        self.points.setFixedWidth(theme.ui(80))
        self.comment = widgets.described(Field(partial(self._give, None)), tr("Comment"))
        self.comment.setPlaceholderText(tr("A comment for the student's sheet"))
        self.remove = widgets.tool(
            tr("Remove this hand-in"), partial(dialogs.guarded, self, self._remove)
        )
        self._label = widgets.label(style="strong", wrap=False)
        line = widgets.row(self._label, self.points, self.most, None)
        self._awards = widgets.holding(widgets.column(line, self.comment))
        parts = self.name, self.ask, self.text, self.notes, self._awards
        self.setLayout(widgets.column(*parts, widgets.row(None, self.remove)))
        self.setFixedWidth(theme.ui(370))

    def present(self, entry: Entry, question: int | None) -> None:
        question = question if entry.scores else None
        register, self._entry, self._question = self._marking.register, entry, question
        self.name.setText(entry.name[-80:])
        self.notes.setText("\n".join(entry.notes)[:600])
        self.notes.setVisible(bool(entry.notes))
        self.remove.setVisible(entry.hand_in is not None)
        self._awards.setVisible(bool(entry.scores))
        if question is None:
            most, shown = register.scale.highest, entry.mark
            total = tr("{n} of {most} points", n=show(entry.total), most=show(entry.most))
            self.ask.setText(inline(total) if entry.mark is not None else "")
            paper = tr("For work on paper, type each question's points in the table.")
            self.text.setPlainText(entry.hand_in.file if entry.hand_in else paper)
        else:
            answer, shown, *_ = entry.scores[question]
            most = answer.task.points
            self.ask.setText(f"<b>{answer.number}</b> {inline(worded(answer.task.ask)[:400])}")
            self.text.setPlainText(self._answer(entry, question) if entry.hand_in else "")
        self._label.setText(tr("Mark") if question is None else tr("Points"))
        self.most.setText(f"/ {show(most)}")
        self.points.present("" if shown is None else show(shown, 2))
        self.comment.present(award_of(entry, question).comment)

    def _answer(self, entry: Entry, question: int) -> str:
        answer = entry.scores[question].answer
        task, given = answer.task, answer.given[0]
        if answer.is_blank:
            return tr("Left blank")
        if task.is_sums:
            lines = corrections(self._marking.register.original, entry.work, answer.key)
            return "\n".join(lines) or "✓ " + tr("Right")
        if isinstance(task, GoalTask):
            return "✓ " + tr("Goal reached") if answer.share else tr("Left blank")
        if isinstance(task, AnswerTask) and task.answer is not None:
            return f"{given}\n\n{tr('Right answer')}: {show(task.answer, 10)}"
        if isinstance(task, ChoiceTask):
            right = [
                f"{tr('Right answer')}: {worded(o)}"
                for k, o in enumerate(task.options)
                if k == task.right
            ]
            return "\n\n".join(map(as_plain, [given, *right]))
        return given

    def _give(self, points: str | None, comment: str | None) -> None:
        if self._entry:
            self._marking.award(self._entry, self._question, points, comment)

    def _remove(self) -> None:
        question = tr("Remove this hand-in from the register? Its file stays where it is.")
        if self._entry and self._entry.hand_in and dialogs.confirm(self, question, tr("Remove")):
            self._marking.remove(self._entry.hand_in)
