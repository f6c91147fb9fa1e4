"""Which of a student's hand-ins counts: the latest with their numbers, or the teacher's choice."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import MOST_HAND_INS, HandIn, Markbook
from neurosim.teaching.homework import assignments
from neurosim.teaching.homework.assignments import name_words
from neurosim.teaching.homework.hand_ins import too_many
from neurosim.teaching.homework.students import Students, moodle_number
from neurosim.teaching.lessons import course

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


class GivenNumbers:
    """What an original knows about the numbers that each student was given."""

    def __init__(self, original: Project, markbook: Markbook) -> None:
        self._original, self._book = original, markbook
        self._first = assignments.first_draw(original, markbook.seed)
        self._listed = {
            name_words(w.student): w.draw for w in markbook.students if w.draw is not None
        }
        self.was_handed_out = bool(markbook.seed or self._listed)

    @cached_property
    def _is_public(self) -> bool:
        return course.is_public(assignments.lesson_of(self._original))

    def objection(self, hand_in: HandIn) -> str:
        """Say why a hand-in should not be marked from this file; nothing, if it should."""
        name, draw = hand_in.work.student, hand_in.work.draw
        # The project that asks for a name has the first draw, whoever opens it.
        if draw == self._first and (self.was_handed_out or self._book.scale):
            return ""
        if not self.was_handed_out:
            # Students have the lessons that ship, and must not get their own key from those.
            if draw is None or not self._is_public:
                return ""
            return tr("Only the original that was saved when it was handed out can mark it.")
        if name_words(name) in self._listed:
            is_given = draw == self._listed[name_words(name)]
        else:
            # The name may have been on the list at first, and then mended or removed.
            is_given = draw is not None and 0 <= draw - self._first < assignments.DRAWS
        if is_given:
            return ""
        return tr("These are not the numbers that {name} was given this time.", name=name)

    def may_count(self, hand_in: HandIn) -> bool:
        """Points that are on record stand, and so does the choice of the original's owner."""
        is_overruled = hand_in.earned or (hand_in.is_chosen and self.was_handed_out)
        return bool(is_overruled) or not self.objection(hand_in)


def by_student(markbook: Markbook) -> list[list[HandIn]]:
    """Group the readable hand-ins that are one student's versions of one assignment."""
    students = Students([work.student for work in markbook.students], markbook.hand_ins)
    named: dict[object, list[HandIn]] = {}
    for each in markbook.hand_ins:
        if not each.trouble:
            key = name_words(each.work.student), each.assignment, students.other_sender(each)
            named.setdefault(key, []).append(each)
    groups = []
    for group in named.values():
        numbers = dict.fromkeys(map(moodle_number, group))
        if len(numbers.keys() - {""}) > 1:
            # Two of Moodle's users are two students, even if they have the same name.
            groups += [[each for each in group if moodle_number(each) == n] for n in numbers]
        else:
            groups.append(group)
    return groups


def in_order(versions: Sequence[HandIn]) -> list[HandIn]:
    """Sort a student's hand-ins from the earliest to the latest."""

    def key(hand_in: HandIn) -> tuple[datetime, datetime, list[int], datetime]:
        time = hand_in.saved or hand_in.file_date or _LONG_AGO
        minute = time.replace(second=0, microsecond=0)
        # Files that were unpacked together have one date. Then "Version 2" or "(1)" is the later.
        numbers = [int(digits) for digits in re.findall("[0-9]{1,9}", hand_in.file)]
        return minute, hand_in.saved or minute, numbers, time

    return sorted(versions, key=key)


def counted(versions: Sequence[HandIn], given: GivenNumbers) -> list[HandIn]:
    """Return the hand-in that counts, if one does. Only a file of 0.2 can have chosen several."""
    allowed = [each for each in versions if given.may_count(each)]
    if chosen := [each for each in allowed if each.is_chosen]:
        return chosen
    # A page that was saved blank, as on another device, takes nothing away.
    answered = [each for each in allowed if each.work.answers]
    return in_order(answered or allowed)[-1:]


def is_same(one: HandIn, other: HandIn) -> bool:
    return (one.file, one.work) == (other.file, other.work)


def with_choice(markbook: Markbook, chosen: HandIn) -> Markbook:
    """Make this hand-in count, in place of the student's others."""
    (versions,) = (own for own in by_student(markbook) if any(is_same(k, chosen) for k in own))
    hand_ins = (
        replace(each, is_chosen=is_same(each, chosen)) if each in versions else each
        for each in markbook.hand_ins
    )
    return replace(markbook, hand_ins=tuple(hand_ins))


def named_by(markbook: Markbook, file: str) -> HandIn:
    """Find the one hand-in whose path ends as `file` does, or that `file` is the path of."""
    wanted = "/" + file.replace("\\", "/")
    paths = [(each, "/" + each.file) for each in markbook.hand_ins if not each.trouble]
    found = [each for each, path in paths if path.endswith(wanted) or wanted.endswith(path)]
    if len(found) > 1:
        found = [each for each in found if wanted.endswith("/" + each.file)]
    if len(found) != 1:
        raise InputError(tr("“{name}” must name exactly one of the hand-ins.", name=file))
    return found[0]


def with_hand_ins(markbook: Markbook, new: Sequence[HandIn]) -> Markbook:
    """Add hand-ins. One that was read before changes nothing, and a draft gives way."""
    # A file that could not be read may have been mended since.
    read = {each.file for each in new}
    old = [each for each in markbook.hand_ins if not (each.trouble and each.file in read)]
    # These are copies, so each object below is either old or new.
    added = [replace(each, earned=()) for each in new]
    old_ones, kept = {id(each) for each in old}, []
    for versions in by_student(replace(markbook, hand_ins=(*old, *added))):
        standing = [each for each in versions if id(each) in old_ones]
        for each in versions[len(standing) :]:
            standing = _with_version(standing, each)
        kept += standing
    kept += {each.file: each for each in (*old, *added) if each.trouble}.values()
    if len(kept) > MOST_HAND_INS:
        raise too_many()
    return replace(markbook, hand_ins=tuple(kept))


def _with_version(versions: list[HandIn], new: HandIn) -> list[HandIn]:
    for place, old in enumerate(versions):
        if _adds_nothing(new, old):
            if new.saved and _adds_nothing(old, new) and not (old.saved and old.saved > new.saved):
                # The student has gone back to these answers, so they are the latest again.
                again = replace(old, saved=new.saved, file=new.file)
                return [*versions[:place], again, *versions[place + 1 :]]
            if not _is_saved_after(new, old):
                return versions
    drafts = [old for old in versions if _adds_nothing(old, new) and not _is_saved_after(old, new)]
    return [*(old for old in versions if old.is_chosen or old not in drafts), new]


def _adds_nothing(one: HandIn, other: HandIn) -> bool:
    """Tell whether all of one hand-in's answers are in the other too."""
    is_comparable = (one.work.draw, one.is_page) == (other.work.draw, other.is_page)
    return is_comparable and {*one.work.answers} <= {*other.work.answers}


def _is_saved_after(one: HandIn, other: HandIn) -> bool:
    return bool(one.saved and other.saved and one.saved > other.saved)
