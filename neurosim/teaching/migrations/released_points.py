"""The automatic points of a markbook that release 0.2 saved, worked out as that release did.

Such a file has no record of its automatic points, which 0.2 worked out each time that it was
opened. A teacher may have signed them, so `Marker` has them worked out here, and puts them on
record. That release set no limit for a wrong rule, read `- 1` as no number, did not carry a slip
through a number that was not written down, and gave each of a student's hand-ins a row of its own.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Protocol

from msgspec.structs import replace

from neurosim.language import InputError
from neurosim.project.schema.lesson import AnswerTask, AnyTask
from neurosim.project.schema.markbook import Earned, HandIn, Markbook
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.exercises.credit import credit_for


class MarkableQuestion(Protocol):
    """The part of `lessons.questions.Question` that is needed to mark it."""

    task: AnyTask

    @property
    def all_blanks(self) -> list[Blank]: ...

    def sheet(self, answers: Mapping[str, str]) -> AnswerSheet: ...

    def is_done(self, answers: Mapping[str, str]) -> bool: ...


def lacks_points(markbook: Markbook) -> bool:
    """Return whether any hand-in was saved by 0.2 and has no points on record yet."""
    return any(hand_in.earned is None for hand_in in markbook.hand_ins)


def with_points_on_record(
    markbook: Markbook,
    hand_ins_by_student: Iterable[Sequence[HandIn]],
    earned_by: Callable[[HandIn], tuple[Earned, ...] | None],
) -> Markbook:
    """Record what each hand-in of 0.2 earned. `earned_by` returns None if it cannot be marked."""
    # Several hand-ins under one name each had a row. They keep those by all being chosen.
    with_own_row: set[HandIn] = set()
    for versions in hand_ins_by_student:
        unrecorded = [hand_in for hand_in in versions if hand_in.earned is None]
        if len(unrecorded) > 1 and not any(hand_in.is_chosen for hand_in in versions):
            with_own_row.update(unrecorded)

    def recorded(hand_in: HandIn) -> HandIn:
        if hand_in.earned is not None:
            return hand_in
        earned = earned_by(hand_in)
        if earned is None:
            return hand_in
        is_chosen = hand_in.is_chosen or hand_in in with_own_row
        return replace(hand_in, earned=earned, is_chosen=is_chosen)

    return replace(markbook, hand_ins=tuple(recorded(hand_in) for hand_in in markbook.hand_ins))


def released_share(
    question: MarkableQuestion,
    answers: Mapping[str, str],
    todays_share: float | None,
    typed_and_right: Iterable[tuple[str, float]],
) -> float | None:
    """Return the share of a question's points that 0.2 gave to these answers, exactly as typed.

    `typed_and_right` pairs what was typed into each of the question's blanks with its right value.
    """
    if isinstance(question.task, AnswerTask) and todays_share is not None:
        return float(question.is_done(answers))
    if not question.task.asks_run_numbers:
        return todays_share
    if all(_is_plainly_right(text, value) for text, value in typed_and_right):
        return todays_share
    todays_sheet = question.sheet(answers)
    sheet = AnswerSheet(todays_sheet.table, todays_sheet.answers, derives_unwritten=False)
    return credit_for(sheet, question.all_blanks).by_cells


def _is_plainly_right(text: str, value: float) -> bool:
    """Return whether every release takes this number as right, so that no run is needed."""
    try:
        return agrees(text, value)
    except InputError:
        return False
