"""What exists only for originals that 0.2 saved with marks.

Such a file has no record of its automatic points, which 0.2 worked out each time that it was
opened. A teacher may have signed them, so they are worked out here as 0.2 did, and put on record.
That release set no limit for a wrong rule, read `- 1` as no number, did not carry a slip through
a number that was not written down, and gave each of a student's hand-ins a row of its own.
"""

from collections.abc import Callable

from msgspec.structs import replace

from neurosim.language import InputError
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import AnswerTask
from neurosim.project.schema.markbook import HandIn, Markbook
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.counted_hand_in import by_student
from neurosim.teaching.homework.credit import credit_for
from neurosim.teaching.homework.marking import MarkedAnswer, record_of
from neurosim.teaching.lessons.questions import Question

# Gives the lesson that a hand-in answers, and its answers by today's rules; or else nothing.
Marked = Callable[[HandIn], tuple[Project, list[MarkedAnswer]] | None]


def on_record(markbook: Markbook, marked: Marked) -> Markbook:
    if all(each.earned is not None for each in markbook.hand_ins):
        return markbook
    sharing_a_name: set[HandIn] = set()
    for versions in by_student(markbook):
        if len(released := [each for each in versions if each.earned is None]) > 1:
            is_settled = any(each.is_chosen for each in versions)
            sharing_a_name.update(() if is_settled else released)

    def recorded(hand_in: HandIn) -> HandIn:
        if hand_in.earned is not None or not (found := marked(hand_in)):
            return hand_in
        original, answers = found
        questions, given = assignments.questions_for(original, hand_in.work), hand_in.work.answers
        earned = tuple(
            record_of(answer._replace(share=_share(question, answer, dict(given))))
            for question, answer in zip(questions, answers, strict=True)
        )
        is_chosen = hand_in.is_chosen or hand_in in sharing_a_name
        return replace(hand_in, earned=earned, is_chosen=is_chosen)

    return replace(markbook, hand_ins=tuple(map(recorded, markbook.hand_ins)))


def _share(question: Question, answer: MarkedAnswer, given: dict[str, str]) -> float | None:
    if isinstance(question.task, AnswerTask) and answer.share is not None:
        return float(question.is_done(given))
    if not question.task.asks_run_numbers or all(
        map(_is_plainly_right, answer.given, answer.values)
    ):
        return answer.share
    sheet = question.sheet(given)
    return credit_for(
        AnswerSheet(sheet.table, sheet.answers, derives=False), question.all_blanks
    ).by_cells


def _is_plainly_right(text: str, value: float) -> bool:
    """Tell whether every release takes this number as right, so that no run is needed."""
    try:
        return agrees(text, value)
    except InputError:
        return False
