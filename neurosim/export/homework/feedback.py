"""What a student gets back: their answers, the first slip, and the right working."""

import os
import re
from collections.abc import Iterator
from html import escape

from neurosim.export.homework.forms import AssignmentForm, option_letter
from neurosim.export.paper.blocks import Block, HeaderField, header_fields, paragraph, text_html
from neurosim.export.paper.sheet import Typesetter
from neurosim.export.progress import Progress, range_with_progress
from neurosim.language import InputError, show, tr
from neurosim.project.files.folders import file_names, make_folder
from neurosim.project.files.safe_writing import write_together
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import AnswerTask, ChoiceTask, GoalTask
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.wrong_rules import Finding
from neurosim.teaching.explain import explain, leading_to
from neurosim.teaching.homework.marking import blank_name, plain_answers
from neurosim.teaching.homework.register import Register, RegisterRow
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.notation.markup import inline

_SIGNS: dict[Finding, str] = {"right": "✓", "carried": "→", "slip": "✗", "blank": "✗"}


class WorkedForm(AssignmentForm):
    """A form with the right answers written in it."""

    def __init__(self, original: Project, work: StudentWork) -> None:
        super().__init__(original, work, has_formulas=False, has_texts=False)

    def number_cell(self, question: Question, blank: Blank, label: str) -> str:
        return f"<td><b>{question.table.formatter.show(question.value(blank))}</b></td>"

    def answer_cell(self, question: Question) -> str:
        assert isinstance(question.task, AnswerTask)
        answer = question.task.answer
        return f"<td><b>{'&nbsp;' if answer is None else show(answer, 10)}</b></td>"

    def option_html(self, question: Question, option: int, words: str) -> str:
        assert isinstance(question.task, ChoiceTask)
        return f"{'■' if option == question.task.right else '□'} {words}"


class FeedbackForm(WorkedForm):
    """A marked form. It holds none of the teacher's notes, which may name other students."""

    def __init__(self, register: Register, entry: RegisterRow) -> None:
        self._entry = entry
        self._scale = register.scale
        self._scores = {score.answer.key: score for score in entry.scores}
        self._answers = plain_answers(entry.work)
        super().__init__(register.original, entry.work)

    def includes(self, question: Question) -> bool:
        return self._scores[question.key].counts

    def blocks(self, name: str) -> Iterator[Block]:
        title, box, *rest = super().blocks(name)
        yield from (title, box, *self._comment(self._entry.award.comment))
        if not self._entry.hand_in and self.work.draw is None:
            # Which of the numbered papers was theirs is not known.
            for question in self.questions:
                yield self.question_block(question)
                yield from self._comment(self._scores[question.key].award.comment)
            return
        if self._entry.hand_in and self.lesson.asks_run_numbers:
            legend = tr(
                "✓: right; ✗: wrong; →: follows from an earlier slip. The right number is under it."
            )
            yield paragraph(legend, "faint")
        yield from rest

    def name_box(self, name: str) -> Block:
        entry = self._entry
        is_final = entry.award.points is not None or not entry.unread
        mark = f"{show(entry.mark or 0)} / {show(self._scale.highest)}"
        return header_fields(
            [
                HeaderField(tr("Name"), text_html(name), 56),
                HeaderField(tr("Points"), f"{show(entry.total)} / {show(entry.most)}", 22),
                HeaderField(tr("Mark"), mark if is_final else text_html(tr("not final yet")), 22),
            ]
        )

    def points_text(self, question: Question) -> str:
        points = self._scores[question.key].points
        if points is None:
            return tr("still to mark")
        return tr("{n} of {most}", n=show(points), most=show(question.task.points))

    def number_cell(self, question: Question, blank: Blank, label: str) -> str:
        if not self._entry.hand_in:
            return super().number_cell(question, blank, label)
        finding = self._findings(question)[blank]
        given = (
            text_html(question.given(self._answers, blank).strip().replace("-", "−")[:12]) or "—"
        )
        html = f"{_SIGNS[finding]}&nbsp;{given}"
        if finding != "right":
            html += f"<br><b>{question.table.formatter.show(question.value(blank))}</b>"
        return f'<td class="{finding}">{html}</td>'

    def answer_cell(self, question: Question) -> str:
        answer = self._scores[question.key].answer
        if not self._entry.hand_in:
            return super().answer_cell(question)
        sign = ""
        if answer.share is not None:
            sign = "✓ " if answer.share else "✗ "
        given = f"<td>{sign}{text_html(answer.given[0][:40]) or '—'}</td>"
        if answer.share == 0:
            return given + super().answer_cell(question)
        return given

    def option_html(self, question: Question, option: int, words: str) -> str:
        assert isinstance(question.task, ChoiceTask)
        if not self._entry.hand_in:
            return super().option_html(question, option, words)
        is_chosen = self._answers.get(question.key) == str(option)
        right = question.task.right
        if option == right:
            sign = "✓"
        elif is_chosen and right is not None:
            sign = "✗"
        else:
            sign = ""
        return f"{'■' if is_chosen else '□'} {words} <b>{sign}</b>"

    def written_answer_html(self, question: Question) -> str:
        given = self._scores[question.key].answer.given[0]
        if isinstance(question.task, GoalTask):
            given = "✓ " + tr("Goal reached") if question.is_done(self._answers) else ""
        return f'<p class="given">{text_html(given) or "—"}</p>' if self._entry.hand_in else ""

    def blocks_after(self, question: Question) -> Iterator[Block]:
        task = question.task
        score = self._scores[question.key]
        if task.asks_run_numbers and self._entry.hand_in:
            if score.answer.wrong_rule_note and score.award.points is None:
                yield paragraph(score.answer.wrong_rule_note, "given")
            yield from self._working(question)
        elif isinstance(task, ChoiceTask | AnswerTask) and score.answer.share == 0:
            for reason in self._reasons(question, task):
                yield Block(f'<p class="given">{inline(reason)}</p>')
        yield from self._comment(score.award.comment)

    def _reasons(self, question: Question, task: ChoiceTask | AnswerTask) -> Iterator[str]:
        """Yield why the chosen option is wrong, and why the right answer is right."""
        if isinstance(task, ChoiceTask):
            for option, reason in enumerate(task.reasons):
                if str(option) == self._answers.get(question.key) and localized(reason):
                    yield f"{option_letter(option)}: {localized(reason)}"
        if why := localized(task.why):
            yield why

    def _findings(self, question: Question) -> dict[Blank, Finding]:
        findings = self._scores[question.key].answer.findings
        return dict(zip(question.all_blanks, findings, strict=True))

    def _working(self, question: Question) -> Iterator[Block]:
        """Yield how to work out the first slip, or else the first number that is not right."""
        findings = self._findings(question)
        slips = [blank for blank, finding in findings.items() if finding == "slip"]
        not_right = [blank for blank, finding in findings.items() if finding != "right"]
        if slips:
            blank = slips[0]
            title = tr("First slip: {name}", name=blank_name(question, blank))
            hint = question.sheet(self._answers).usual_slip(blank)
        elif not_right:
            blank = not_right[0]
            title = tr("How to work out {name}", name=blank_name(question, blank))
            hint = ""
        else:
            return
        trace_view = question.table.trace_view(blank.example)
        lines = []
        for quantity in leading_to(trace_view, blank.quantity):
            step = explain(trace_view, quantity).as_html(trace_view, unfold=True)
            middle = " = ".join(filter(None, (step.formula, step.numbers)))
            line = f"{step.name} {step.sign or ':'} {middle} {step.equals} <b>{step.result}</b>"
            # The links to other numbers lead nowhere on paper.
            lines.append(re.sub("</?a( [^>]*)?>", "", line))
        working = "<br>".join(lines)
        yield Block(f'<p class="given"><b>{escape(title)}.</b> {text_html(hint)}<br>{working}</p>')

    @staticmethod
    def _comment(comment: str) -> Iterator[Block]:
        if comment:
            yield Block(
                f'<p class="given"><b>{text_html(tr("Comment"))}:</b> {text_html(comment)}</p>'
            )


def feedback_paths(register: Register, folder: str) -> dict[str, RegisterRow]:
    """Return the path of the feedback for each student who has a mark, with their row."""
    entries = [entry for entry in register.entries if entry.mark is not None]
    names = file_names(entry.name for entry in entries)
    paths = (os.path.join(folder, f"{name} - {tr('feedback')}.pdf") for name in names)
    return dict(zip(paths, entries, strict=True))


def write_feedback(
    typeset: Typesetter, register: Register, folder: str, progress: Progress = None
) -> int:
    """Write a PDF for each student who has a mark, and return how many there are."""
    files = list(feedback_paths(register, folder).items())
    if not files:
        raise InputError(tr("Nobody has a mark yet."))
    make_folder(folder)
    for index in range_with_progress(len(files), progress):
        path, entry = files[index]
        sheet = FeedbackForm(register, entry).sheet(entry.name, footer=entry.name)
        write_together({path: typeset([sheet])})
    return len(files)
