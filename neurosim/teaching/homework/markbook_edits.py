"""The teacher's edits to a markbook. Each function returns a new markbook.

An *award* is the points, the final mark or the comment that a teacher gives by hand.
"""

import difflib
from collections.abc import Sequence

from msgspec.structs import replace

from neurosim.language import InputError, show, tr
from neurosim.project.schema.markbook import Award, Markbook, StudentWork
from neurosim.teaching.homework.class_lists import checked_names
from neurosim.teaching.homework.students import is_same_person, name_words

# The words of the student's name, the question's key, and the digest of the answer.
AwardKey = tuple[frozenset[str], str, str]


def award_key(award: Award) -> AwardKey:
    """Return what an award is given for. A markbook has at most one award for each key."""
    return name_words(award.student), award.question, award.answer


def with_award(markbook: Markbook, award: Award, most: float) -> Markbook:
    """Set an award of at most `most` points. One with neither points nor a comment is removed."""
    if award.points is not None and not 0 <= award.points <= most:
        raise InputError(tr("Type a number from 0 to {most}.", most=show(most)))
    awards = [other for other in markbook.awards if award_key(other) != award_key(award)]
    if award.points is not None or award.comment:
        awards.append(award)
    return replace(markbook, awards=tuple(awards))


def marked_again(markbook: Markbook) -> Markbook:
    """Forget the automatic points on record, so that today's rules apply. Awards stay."""
    hand_ins = tuple(replace(hand_in, earned=()) for hand_in in markbook.hand_ins)
    return replace(markbook, hand_ins=hand_ins)


def with_names(markbook: Markbook, names: Sequence[str]) -> Markbook:
    """Replace the class list. Those who were on it keep their draws.

    A student whose name is mended keeps the awards for work on paper. Raise InputError if a
    student with such awards is removed.
    """
    names = checked_names(names)
    listed = {work.student: work for work in markbook.students}
    new_names = [name for name in names if name not in listed]
    awards = markbook.awards
    # An award for work on paper has no digest of an answer, and only its name ties it to a row.
    marked_on_paper = {award.student for award in awards if not award.answer}
    for removed in sorted(marked_on_paper - set(names)):
        mended = _mended_name(removed, new_names)
        new_names.remove(mended)
        awards = tuple(
            replace(award, student=mended)
            if award.student == removed and not award.answer
            else award
            for award in awards
        )
    students = tuple(listed.get(name, StudentWork(name)) for name in names)
    return replace(markbook, students=students, awards=awards)


def _mended_name(removed: str, new_names: list[str]) -> str:
    """Return the new name that is a corrected spelling of a removed one, or raise InputError."""
    matches = [name for name in new_names if is_same_person(name, removed)]
    matches = matches or difflib.get_close_matches(removed, new_names, n=1, cutoff=0.75)
    if not matches:
        text = tr("{name} has points of yours. Clear them before removing the name.", name=removed)
        raise InputError(text)
    return matches[0]
