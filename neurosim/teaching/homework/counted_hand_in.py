"""A student may hand in several times. This decides which versions are kept, and which counts.

The one that counts is the teacher's choice, or else the latest that has the numbers which the
student was given.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property

from msgspec.structs import replace

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import MOST_HAND_INS, HandIn, Markbook
from neurosim.teaching.homework import assignments, class_lists
from neurosim.teaching.homework.hand_ins import wrong_count_error
from neurosim.teaching.homework.students import StudentNames, moodle_number, name_words
from neurosim.teaching.lessons import course

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


class GivenNumbers:
    """Checks a hand-in's draw against the draws that the original recorded when handed out.

    A student who chose another draw could pick easier numbers, or reuse those of an earlier test.
    """

    def __init__(self, original: Project, markbook: Markbook) -> None:
        self._original = original
        self._markbook = markbook
        self._first_draw = class_lists.first_draw(original, markbook.seed)
        self._listed_draws = {
            name_words(work.student): work.draw
            for work in markbook.students
            if work.draw is not None
        }
        # Whether this is the file that was saved when the lesson was handed out.
        self.was_handed_out = bool(markbook.seed or self._listed_draws)

    @cached_property
    def _is_public(self) -> bool:
        return course.is_public(assignments.lesson_of(self._original))

    def objection(self, hand_in: HandIn) -> str:
        """Return why a hand-in should not be marked from this original, or "" if it should."""
        name = hand_in.work.student
        draw = hand_in.work.draw
        # The project that asks for a name has the first draw, whoever opens it.
        if draw == self._first_draw and (self.was_handed_out or self._markbook.scale):
            return ""
        if not self.was_handed_out:
            # Students have the lessons that ship, and must not get their own key from those.
            if draw is None or not self._is_public:
                return ""
            return tr("Only the original that was saved when it was handed out can mark it.")
        if name_words(name) in self._listed_draws:
            is_given = draw == self._listed_draws[name_words(name)]
        else:
            # The name may have been on the list at first, and then mended or removed.
            is_given = draw is not None and 0 <= draw - self._first_draw < class_lists.DRAWS
        if is_given:
            return ""
        return tr("These are not the numbers that {name} was given this time.", name=name)

    def may_count(self, hand_in: HandIn) -> bool:
        """Return whether a hand-in may be marked.

        Points that are on record overrule an objection, and so does the choice of the teacher who
        handed the lesson out.
        """
        if hand_in.earned or (hand_in.is_chosen and self.was_handed_out):
            return True
        return not self.objection(hand_in)


def by_student(markbook: Markbook) -> list[list[HandIn]]:
    """Group the readable hand-ins, so that each group is one student's versions of one lesson."""
    names = StudentNames([work.student for work in markbook.students], markbook.hand_ins)
    by_name: dict[object, list[HandIn]] = {}
    for hand_in in markbook.hand_ins:
        if not hand_in.trouble:
            student = name_words(hand_in.work.student)
            key = (student, hand_in.assignment, names.other_sender(hand_in))
            by_name.setdefault(key, []).append(hand_in)
    groups: list[list[HandIn]] = []
    for group in by_name.values():
        by_number: dict[str, list[HandIn]] = {}
        for hand_in in group:
            by_number.setdefault(moodle_number(hand_in), []).append(hand_in)
        if len(by_number.keys() - {""}) > 1:
            # Two of Moodle's users are two students, even if they have the same name.
            groups.extend(by_number.values())
        else:
            groups.append(group)
    return groups


def in_order(versions: Sequence[HandIn]) -> list[HandIn]:
    """Sort a student's hand-ins from the earliest to the latest."""

    def sort_key(hand_in: HandIn) -> tuple[datetime, datetime, list[int], datetime]:
        time = hand_in.saved or hand_in.file_date or _LONG_AGO
        minute = time.replace(second=0, microsecond=0)
        # Files that were unpacked together have one date. Then "Version 2" or "(1)" is the later.
        numbers_in_name = [int(digits) for digits in re.findall("[0-9]{1,9}", hand_in.file)]
        return minute, hand_in.saved or minute, numbers_in_name, time

    return sorted(versions, key=sort_key)


def counted(versions: Sequence[HandIn], given: GivenNumbers) -> list[HandIn]:
    """Return a list of the hand-in that counts, if any. Only a file of 0.2 can have several."""
    allowed = [hand_in for hand_in in versions if given.may_count(hand_in)]
    if chosen := [hand_in for hand_in in allowed if hand_in.is_chosen]:
        return chosen
    # A page that was saved blank, as on another device, takes nothing away.
    answered = [hand_in for hand_in in allowed if hand_in.work.answers]
    return in_order(answered or allowed)[-1:]


def is_same(one: HandIn, other: HandIn) -> bool:
    """Return whether two hand-ins are one file with the same answers, whatever was marked since."""
    return one.file == other.file and one.work == other.work


def with_choice(markbook: Markbook, chosen: HandIn) -> Markbook:
    """Return the markbook in which this hand-in counts, in place of the student's others."""
    (versions,) = (
        group
        for group in by_student(markbook)
        if any(is_same(hand_in, chosen) for hand_in in group)
    )
    hand_ins = (
        replace(hand_in, is_chosen=is_same(hand_in, chosen)) if hand_in in versions else hand_in
        for hand_in in markbook.hand_ins
    )
    return replace(markbook, hand_ins=tuple(hand_ins))


def named_by(markbook: Markbook, file: str) -> HandIn:
    """Return the one hand-in that a path names, or raise InputError.

    The path may be shorter or longer than the one in the markbook, as long as they end alike.
    """
    wanted = "/" + file.replace("\\", "/")
    found = []
    for hand_in in markbook.hand_ins:
        path = "/" + hand_in.file
        if not hand_in.trouble and (path.endswith(wanted) or wanted.endswith(path)):
            found.append(hand_in)
    if len(found) > 1:
        found = [hand_in for hand_in in found if wanted.endswith("/" + hand_in.file)]
    if len(found) != 1:
        raise InputError(tr("“{name}” must name exactly one of the hand-ins.", name=file))
    return found[0]


def with_hand_ins(markbook: Markbook, new: Sequence[HandIn]) -> Markbook:
    """Return the markbook with these hand-ins added.

    One that was read before changes nothing. One that completes an earlier draft replaces it.
    """
    # A file that could not be read may have been mended since.
    new_files = {hand_in.file for hand_in in new}
    old = [
        hand_in
        for hand_in in markbook.hand_ins
        if not (hand_in.trouble and hand_in.file in new_files)
    ]
    # These are copies, so `id` tells each new hand-in from an equal old one.
    added = [replace(hand_in, earned=()) for hand_in in new]
    old_ids = {id(hand_in) for hand_in in old}
    kept: list[HandIn] = []
    for group in by_student(replace(markbook, hand_ins=(*old, *added))):
        versions = [hand_in for hand_in in group if id(hand_in) in old_ids]
        # In a group, the new hand-ins come after the old.
        for hand_in in group[len(versions) :]:
            versions = _with_version(versions, hand_in)
        kept += versions
    unreadable_by_file = {hand_in.file: hand_in for hand_in in (*old, *added) if hand_in.trouble}
    kept += unreadable_by_file.values()
    if len(kept) > MOST_HAND_INS:
        raise wrong_count_error()
    return replace(markbook, hand_ins=tuple(kept))


def _with_version(versions: list[HandIn], new: HandIn) -> list[HandIn]:
    """Add a hand-in to one student's versions, unless it is a repeat, and drop its drafts."""
    for index, old in enumerate(versions):
        if not _is_contained_in(new, old):
            continue
        if new.saved and _is_contained_in(old, new) and not _is_saved_after(old, new):
            # The student has gone back to these answers, so they are the latest again.
            renewed = replace(old, saved=new.saved, file=new.file)
            return [*versions[:index], renewed, *versions[index + 1 :]]
        if not _is_saved_after(new, old):
            return versions

    def is_draft(old: HandIn) -> bool:
        return _is_contained_in(old, new) and not _is_saved_after(old, new)

    return [*(old for old in versions if old.is_chosen or not is_draft(old)), new]


def _is_contained_in(one: HandIn, other: HandIn) -> bool:
    """Return whether all of one hand-in's answers are in the other too."""
    is_comparable = one.work.draw == other.work.draw and one.is_page == other.is_page
    return is_comparable and set(one.work.answers) <= set(other.work.answers)


def _is_saved_after(one: HandIn, other: HandIn) -> bool:
    """Return whether both hand-ins have a time of saving, and the first one's is later."""
    return one.saved is not None and other.saved is not None and one.saved > other.saved
