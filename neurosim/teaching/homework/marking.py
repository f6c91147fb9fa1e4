"""Marking one student's answers against the teacher's original, as far as a program can.

Each answer gets a *share*, from 0 to 1, of its question's points. `marker.py` turns the shares of a
whole class into points and marks.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.language import show_percent, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import AnswerTask, AnyTask, ChoiceTask
from neurosim.project.schema.markbook import Earned, StudentWork
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import plain_number
from neurosim.teaching.exercises.credit import MOST_WITH_WRONG_RULE, Credit, credit_for
from neurosim.teaching.exercises.wrong_rules import Finding
from neurosim.teaching.homework.assignments import questions_for
from neurosim.teaching.homework.paper_questions import needs_simulator
from neurosim.teaching.lessons.digests import digest_of
from neurosim.teaching.lessons.lesson_pages import localized
from neurosim.teaching.lessons.questions import Question, has_key


class MarkedAnswer(NamedTuple):
    """One student's answer to one question, and what the program made of it."""

    # The question's key in saved files, and the number that users see.
    key: str
    number: str
    task: AnyTask
    # From 0 to 1; None for what only a teacher can mark.
    share: float | None
    # What was written or chosen; or each number of a table, in order.
    given: tuple[str, ...]
    needs_simulator: bool
    # The first thing that went wrong, in words that are the same for all who made that mistake.
    mistake: str = ""
    # For each number in `given`: its right value, and what marking found.
    values: Array = np.empty(0)
    findings: tuple[Finding, ...] = ()
    has_wrong_rule: bool = False

    @property
    def is_blank(self) -> bool:
        return not any(self.given)

    @property
    def wrong_rule_note(self) -> str:
        """The sentence that explains why a wrong rule has cut its points, or "" if none has."""
        if not self.has_wrong_rule or (self.share or 0) > MOST_WITH_WRONG_RULE:
            return ""
        return tr(
            "The same wrong rule is used every time, so this table earns {most} of its points.",
            most=show_percent(MOST_WITH_WRONG_RULE),
        )


def mark_work(original: Project, work: StudentWork) -> list[MarkedAnswer]:
    """Mark every question. Only the name, the draw and the answers come from the student."""
    typed = dict(work.answers)
    answers = plain_answers(work)
    return [
        _mark_numbers(question, typed, answers)
        if question.task.asks_run_numbers
        else _mark_single_answer(question, typed, answers)
        for question in questions_for(original, work)
    ]


def plain_answers(work: StudentWork) -> dict[str, str]:
    """Return a student's answers by key, with forms such as `(- 1)` rewritten as `-1`."""
    return {key: plain_number(text) for key, text in work.answers}


def credit(question: Question, answers: Mapping[str, str]) -> Credit:
    """Mark the answers to a question that asks for numbers of the run."""
    return credit_for(question.sheet(answers), question.all_blanks)


def record_of(answer: MarkedAnswer) -> Earned:
    """Return what the markbook keeps of a marked answer."""
    return Earned(answer.key, answer.share, _digest_of_right_answer(answer.task))


def as_recorded(answers: Sequence[MarkedAnswer], records: Sequence[Earned]) -> list[MarkedAnswer]:
    """Return answers with the shares on record, except where the right answer has been mended."""
    if not records:
        return list(answers)
    shares = {(record.question, record.right): record.share for record in records}
    recorded = []
    for answer in answers:
        key = (answer.key, _digest_of_right_answer(answer.task))
        recorded.append(answer._replace(share=shares.get(key, answer.share)))
    return recorded


def blank_name(question: Question, blank: Blank) -> str:
    """Return what users see a blank called, such as "new w₁ (example 3)"."""
    name = question.table.trace_view(blank.example).name(blank.quantity)
    if blank.quantity.kind == "new":
        name = tr("new {weight}", weight=name)
    if len(question.examples) == 1:
        return name
    return tr("{name} (example {n})", n=blank.example + 1, name=name)


def corrections(original: Project, work: StudentWork, key: str) -> list[str]:
    """Return a line for each number of a question that is not right, with what it should be."""
    question = next(question for question in questions_for(original, work) if question.key == key)
    answers = plain_answers(work)
    lines = []
    for blank, finding in credit(question, answers).findings.items():
        if finding == "right":
            continue
        line = tr(
            "{name}: {given} instead of {right}",
            name=blank_name(question, blank),
            given=question.given(answers, blank)[:40].replace("-", "−") or "—",
            right=question.table.formatter.show(question.value(blank)),
        )
        if finding == "carried":
            line += f" ({tr('follows from an earlier slip')})"
        lines.append(line)
    return lines


def _mark_single_answer(
    question: Question, typed: dict[str, str], answers: dict[str, str]
) -> MarkedAnswer:
    """Mark a choice, a goal, a written answer, or a number whose value the author gave."""
    task = question.task
    text = typed.get(question.key, "").strip()
    if isinstance(task, ChoiceTask):
        options = {str(index): localized(option) for index, option in enumerate(task.options)}
        text = options.get(text, "")
    needs_teacher = text and not has_key(task)
    share = None if needs_teacher else float(question.is_done(answers))
    is_wrong = text and share == 0 and isinstance(task, ChoiceTask | AnswerTask)
    return MarkedAnswer(
        key=question.key,
        number=question.number,
        task=task,
        share=share,
        given=(text,),
        needs_simulator=needs_simulator(question),
        mistake=tr("Answered “{text}”", text=text[:200]) if is_wrong else "",
    )


def _mark_numbers(
    question: Question, typed: dict[str, str], answers: dict[str, str]
) -> MarkedAnswer:
    """Mark a table, or one number of the run."""
    earned = credit(question, answers)
    blanks = question.all_blanks
    slips = [blank for blank, finding in earned.findings.items() if finding == "slip"]
    return MarkedAnswer(
        key=question.key,
        number=question.number,
        task=question.task,
        share=earned.share,
        given=tuple(question.given(typed, blank).strip() for blank in blanks),
        needs_simulator=needs_simulator(question),
        mistake=_describe_slip(question, answers, slips[0]) if slips else "",
        values=np.array([question.value(blank) for blank in blanks]),
        findings=tuple(earned.findings.values()),
        has_wrong_rule=earned.has_wrong_rule,
    )


def _describe_slip(question: Question, answers: dict[str, str], slip: Blank) -> str:
    name = question.table.trace_view(slip.example).name(slip.quantity)
    return question.sheet(answers).usual_slip(slip) or tr("First slip: {name}", name=name)


def _digest_of_right_answer(task: AnyTask) -> str:
    """Return a hash of the right answer that the author gave, or "" if the task has none."""
    if isinstance(task, ChoiceTask):
        return digest_of(task.right)
    if isinstance(task, AnswerTask) and task.answer is not None:
        return digest_of((float(task.answer), float(task.tolerance)))
    return ""
