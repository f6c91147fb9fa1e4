"""The panel beside the register, which shows the selected answer and takes points for it."""

import re
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QWidget

from neurosim.language import show, tr
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, GoalTask
from neurosim.teaching.homework.marking import corrections
from neurosim.teaching.homework.register import RegisterRow, time_of
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.notation.markup import as_plain, inline
from neurosim.ui.homework.marking import Marking, award_of
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


class _PointsField(TextField):
    """The field for points. It emits `entered` when typing ends, so that marking can move on."""

    entered = Signal()

    def finished(self) -> None:
        super().finished()
        self.entered.emit()


class AnswerDetail(QWidget):
    """Shows one student's answer or final mark, with fields for the points and a comment."""

    def __init__(self, marking: Marking) -> None:
        super().__init__()
        self._marking = marking
        self._entry: RegisterRow | None = None
        self._question: int | None = None
        self.name = factory.label(style="heading")
        self.ask = factory.html_label()
        self.text = factory.with_name_and_tip(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Answer")
        )
        self.notes = factory.label(style="bad")
        self._out_of = factory.label(wrap=False)
        self.versions = factory.with_name_and_tip(
            Choice(self._choose_version), tr("The hand-in that counts")
        )
        # A file's name must not make the list wider than the panel.
        self.versions.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        caption = factory.label(tr("The hand-in that counts"), "strong")
        self._versions_row = factory.container(factory.column(caption, self.versions, spacing=2))
        tip = tr("Press Enter to go on. Leave it empty for the automatic points.")
        self.points = factory.with_name_and_tip(
            _PointsField(lambda text: self._award(points=text, comment=None)), tr("Points"), tip
        )
        self.points.setFixedWidth(theme.control_px(80))
        self.comment = factory.with_name_and_tip(
            TextField(lambda text: self._award(points=None, comment=text)), tr("Comment")
        )
        self.comment.setPlaceholderText(tr("A comment for the student's sheet"))
        self.remove = factory.tool_button(
            tr("Remove this hand-in"), partial(dialogs.run_showing_errors, self, self._remove)
        )
        self._points_label = factory.label(style="strong", wrap=False)
        line = factory.row(self._points_label, self.points, self._out_of, None)
        self._award_fields = factory.container(factory.column(line, self.comment))
        self.text.setMinimumHeight(theme.control_px(90))
        about = factory.column(self.name, self.notes, self.ask, self.text)
        about.setStretch(3, 1)
        parts = factory.scrolling(about, tr("Answer")), self._versions_row, self._award_fields
        self.setLayout(factory.column(*parts, factory.row(None, self.remove)))
        self.setFixedWidth(theme.control_px(370))

    def present(self, entry: RegisterRow, question: int | None) -> None:
        """Show a student's answer to the question of this index, or their final mark if None."""
        question = question if entry.scores else None
        self._entry = entry
        self._question = question
        self.name.setText(_breakable(entry.name[-80:]))
        self.notes.setText("\n".join(map(_breakable, entry.notes)))
        self.notes.setVisible(bool(entry.notes))
        self._present_versions(entry)
        self.remove.setVisible(bool(entry.hand_in or entry.versions))
        self._award_fields.setVisible(bool(entry.scores))
        if question is None:
            most = self._marking.register.scale.highest
            points = entry.mark
            total = tr("{n} of {most} points", n=show(entry.total), most=show(entry.most))
            self.ask.setText(inline(total) if entry.mark is not None else "")
            paper = tr("For work on paper, type each question's points in the table.")
            self.text.setPlainText(entry.hand_in.file if entry.hand_in else paper)
        else:
            answer = entry.scores[question].answer
            points = entry.scores[question].points
            most = answer.task.points
            self.ask.setText(f"<b>{answer.number}</b> {inline(localized(answer.task.ask)[:400])}")
            self.text.setPlainText(self._answer_text(entry, question) if entry.hand_in else "")
        self._points_label.setText(tr("Mark") if question is None else tr("Points"))
        self._out_of.setText(f"/ {show(most)}")
        self.points.present("" if points is None else show(points, 2))
        self.comment.present(award_of(entry, question).comment)

    def _present_versions(self, entry: RegisterRow) -> None:
        """List the student's hand-ins, if the teacher can choose which of them counts."""
        options = {}
        for index, hand_in in enumerate(entry.versions):
            file_name = hand_in.file.rpartition("/")[2]
            options[index] = "  ".join(filter(None, (time_of(hand_in), file_name)))
        if entry.hand_in in entry.versions:
            current = entry.versions.index(entry.hand_in)
        else:
            # None counts, since each has other numbers than the student was given. One can be
            # accepted anyway, but only in the file from which the assignment was handed out.
            current = -1
            options = {-1: tr("None of them")} | options if self._marking.was_handed_out else {}
        self.versions.present(options, current)
        self._versions_row.setVisible(len(options) > 1)

    def _choose_version(self, index: int) -> None:
        if self._entry and index >= 0:
            dialogs.run_showing_errors(
                self, partial(self._marking.choose, self._entry.versions[index])
            )

    def _answer_text(self, entry: RegisterRow, question: int) -> str:
        """Return the student's answer as plain text, with the right answer or the corrections."""
        answer = entry.scores[question].answer
        task = answer.task
        given = answer.given[0]
        if answer.is_blank:
            return tr("Left blank")
        if task.asks_run_numbers:
            lines = corrections(self._marking.register.original, entry.work, answer.key)
            return "\n".join(filter(None, [answer.wrong_rule_note, *lines])) or "✓ " + tr("Right")
        if isinstance(task, GoalTask):
            return "✓ " + tr("Goal reached") if answer.share else tr("Left blank")
        if isinstance(task, AnswerTask) and task.answer is not None:
            return f"{given}\n\n{tr('Right answer')}: {show(task.answer, 10)}"
        if isinstance(task, ChoiceTask):
            right = [
                f"{tr('Right answer')}: {localized(option)}"
                for index, option in enumerate(task.options)
                if index == task.right
            ]
            return "\n\n".join(map(as_plain, [given, *right]))
        return given

    def _award(self, points: str | None, comment: str | None) -> None:
        if self._entry:
            self._marking.award(self._entry, self._question, points, comment)

    def _remove(self) -> None:
        question = tr("Remove this hand-in from the register? Its file stays where it is.")
        if self._entry and dialogs.confirm(self, question, tr("Remove")):
            self._marking.remove(self._entry.hand_in or self._entry.versions[-1])


def _breakable(text: str) -> str:
    """Let a line break inside a long path or file name, which may have no spaces."""
    return re.sub(r"[^\s]{24}(?=\S)", lambda run: run[0] + "\N{ZERO WIDTH SPACE}", text)
