"""One cell of the register in full: the answer, and the teacher's points and comment."""

import re
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from neurosim.language import show, tr
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, GoalTask
from neurosim.teaching.homework.marking import corrections
from neurosim.teaching.homework.register_rows import RegisterRow, time_of
from neurosim.teaching.lessons.lesson_pages import worded
from neurosim.teaching.notation.markup import as_plain, inline
from neurosim.ui.homework.marking import Marking, award_of
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


class _Points(TextField):
    entered = Signal()

    def finished(self) -> None:
        super().finished()
        self.entered.emit()


class AnswerDetail(QWidget):
    def __init__(self, marking: Marking) -> None:
        super().__init__()
        self._marking = marking
        self._entry: RegisterRow | None = None
        self._question: int | None = None
        self.name, self.ask = factory.label(style="heading"), factory.label()
        self.ask.setTextFormat(Qt.TextFormat.RichText)
        self.text = factory.described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Answer")
        )
        self.notes, self.most = factory.label(style="bad"), factory.label(wrap=False)
        self.versions = factory.described(Choice(self._choose), tr("The hand-in that counts"))
        # A file's name must not make the list wider than the panel.
        self.versions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        caption = factory.label(tr("The hand-in that counts"), "strong")
        self._versions = factory.holding(factory.column(caption, self.versions, spacing=2))
        tip = tr("Press Enter to go on. Leave it empty for the automatic points.")
        self.points = factory.described(
            _Points(partial(self._give, comment=None)), tr("Points"), tip
        )
        self.points.setFixedWidth(theme.ui(80))
        self.comment = factory.described(TextField(partial(self._give, None)), tr("Comment"))
        self.comment.setPlaceholderText(tr("A comment for the student's sheet"))
        self.remove = factory.tool(
            tr("Remove this hand-in"), partial(dialogs.guarded, self, self._remove)
        )
        self._label = factory.label(style="strong", wrap=False)
        line = factory.row(self._label, self.points, self.most, None)
        self._awards = factory.holding(factory.column(line, self.comment))
        self.text.setMinimumHeight(theme.ui(90))
        about = factory.column(self.name, self.notes, self.ask, self.text)
        about.setStretch(3, 1)
        parts = factory.scrolling(about, tr("Answer")), self._versions, self._awards
        self.setLayout(factory.column(*parts, factory.row(None, self.remove)))
        self.setFixedWidth(theme.ui(370))

    def present(self, entry: RegisterRow, question: int | None) -> None:
        question = question if entry.scores else None
        register, self._entry, self._question = self._marking.register, entry, question
        self.name.setText(_breakable(entry.name[-80:]))
        self.notes.setText("\n".join(map(_breakable, entry.notes)))
        self.notes.setVisible(bool(entry.notes))
        self._present_versions(entry)
        self.remove.setVisible(bool(entry.hand_in or entry.versions))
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

    def _present_versions(self, entry: RegisterRow) -> None:
        """Offer a choice if there is one. Other numbers can be accepted only with the original."""
        options = {
            place: "  ".join(filter(None, (time_of(each), each.file.rpartition("/")[2])))
            for place, each in enumerate(entry.versions)
        }
        current = entry.versions.index(entry.hand_in) if entry.hand_in in entry.versions else -1
        if current < 0:
            options = {-1: tr("None of them")} | options if self._marking.was_handed_out else {}
        self.versions.present(options, current)
        self._versions.setVisible(len(options) > 1)

    def _choose(self, place: int) -> None:
        if self._entry and place >= 0:
            dialogs.guarded(self, partial(self._marking.choose, self._entry.versions[place]))

    def _answer(self, entry: RegisterRow, question: int) -> str:
        answer = entry.scores[question].answer
        task, given = answer.task, answer.given[0]
        if answer.is_blank:
            return tr("Left blank")
        if task.is_sums:
            lines = corrections(self._marking.register.original, entry.work, answer.key)
            return "\n".join(filter(None, [answer.limit, *lines])) or "✓ " + tr("Right")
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
        if self._entry and dialogs.confirm(self, question, tr("Remove")):
            self._marking.remove(self._entry.hand_in or self._entry.versions[-1])


def _breakable(text: str) -> str:
    """Let a line break inside a long path or file name, which may have no spaces."""
    return re.sub(r"[^\s]{24}(?=\S)", lambda run: run[0] + "\N{ZERO WIDTH SPACE}", text)
