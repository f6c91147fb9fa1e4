"""Marking one student's answers against the teacher's original, as far as a program can."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.language import show_percent, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import AnswerTask, AnyTask, ChoiceTask
from neurosim.project.schema.markbook import Earned, StudentWork
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import plain_number
from neurosim.teaching.exercises.wrong_rules import Finding
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.credit import MOST_WITH_WRONG_RULE, credit
from neurosim.teaching.lessons import digests, lesson_pages
from neurosim.teaching.lessons.questions import Question, has_key


class MarkedAnswer(NamedTuple):
    key: str
    number: str
    task: AnyTask
    # From 0 to 1; None for what only a teacher can mark.
    share: float | None
    # What was written or chosen; or each number of a table, in order.
    given: tuple[str, ...]
    needs_simulator: bool
    # The first thing that went wrong, in words that other students' slips may share.
    mistake: str = ""
    # Of numbers: what each should be, and what was found of it.
    values: Array = np.empty(0)
    findings: tuple[Finding, ...] = ()
    has_wrong_rule: bool = False

    @property
    def is_blank(self) -> bool:
        return not any(self.given)

    @property
    def limit(self) -> str:
        """Say why its points are fewer than its cells would earn, if they are."""
        if not self.has_wrong_rule or (self.share or 0) > MOST_WITH_WRONG_RULE:
            return ""
        return tr(
            "The same wrong rule is used every time, so this table earns {most} of its points.",
            most=show_percent(MOST_WITH_WRONG_RULE),
        )


def mark_work(original: Project, work: StudentWork) -> list[MarkedAnswer]:
    """Only the name and the answers are the student's. All else is the original's."""
    typed, answers = dict(work.answers), plain_answers(work)
    questions = assignments.questions_for(original, work)
    return [_answer(question, typed, answers) for question in questions]


def plain_answers(work: StudentWork) -> dict[str, str]:
    """Return a student's answers with each number in the form that can be read."""
    return {key: plain_number(text) for key, text in work.answers}


def record_of(answer: MarkedAnswer) -> Earned:
    task, right = answer.task, ""
    if isinstance(task, ChoiceTask):
        right = digests.digest_of(task.right)
    elif isinstance(task, AnswerTask) and task.answer is not None:
        right = digests.digest_of((float(task.answer), float(task.tolerance)))
    return Earned(answer.key, answer.share, right)


def as_recorded(answers: Sequence[MarkedAnswer], records: Sequence[Earned]) -> list[MarkedAnswer]:
    """Give answers the shares that are on record, unless their right answer has been mended."""
    shares = {(record.question, record.right): record.share for record in records}
    if not shares:
        return [*answers]
    return [
        answer._replace(share=shares.get((answer.key, record_of(answer).right), answer.share))
        for answer in answers
    ]


def _answer(question: Question, typed: dict[str, str], answers: dict[str, str]) -> MarkedAnswer:
    task = question.task
    about = question.key, question.number, task
    needs_simulator = assignments.needs_simulator(question)
    if not task.asks_run_numbers:
        text = typed.get(question.key, "").strip()
        if isinstance(task, ChoiceTask):
            text = {str(n): lesson_pages.worded(each) for n, each in enumerate(task.options)}.get(
                text, ""
            )
        share = float(question.is_done(answers)) if has_key(task) or not text else None
        is_wrong = isinstance(task, ChoiceTask | AnswerTask) and share == 0 and text
        mistake = tr("Answered “{text}”", text=text[:200]) if is_wrong else ""
        return MarkedAnswer(*about, share, (text,), needs_simulator, mistake)
    earned, blanks = credit(question, answers), question.all_blanks
    slip = first_slip(earned.findings)
    return MarkedAnswer(
        *about,
        earned.share,
        tuple(question.given(typed, blank).strip() for blank in blanks),
        needs_simulator,
        _named(question, answers, slip) if slip else "",
        np.array([*map(question.value, blanks)]),
        tuple(earned.findings.values()),
        earned.has_wrong_rule,
    )


def first_slip(findings: dict[Blank, Finding]) -> Blank | None:
    return next((blank for blank, found in findings.items() if found == "slip"), None)


def _named(question: Question, answers: dict[str, str], slip: Blank) -> str:
    name = question.table.trace_view(slip.example).name(slip.quantity)
    return question.sheet(answers).usual_slip(slip) or tr("First slip: {name}", name=name)


def blank_name(question: Question, blank: Blank) -> str:
    name = question.table.trace_view(blank.example).name(blank.quantity)
    if blank.quantity.kind == "new":
        name = tr("new {weight}", weight=name)
    if len(question.examples) == 1:
        return name
    return tr("{name} (example {n})", n=blank.example + 1, name=name)


def corrections(original: Project, work: StudentWork, key: str) -> list[str]:
    """Each number of a question that is not right, as given and as it should be."""
    question = next(q for q in assignments.questions_for(original, work) if q.key == key)
    answers, lines = plain_answers(work), []
    for blank, found in credit(question, answers).findings.items():
        if found != "right":
            text = tr(
                "{name}: {given} instead of {right}",
                name=blank_name(question, blank),
                given=question.given(answers, blank)[:40].replace("-", "−") or "—",
                right=question.table.formatter.show(question.value(blank)),
            )
            carried = f" ({tr('follows from an earlier slip')})" if found == "carried" else ""
            lines.append(text + carried)
    return lines
