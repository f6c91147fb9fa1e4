"""Matching students' names, which people and school platforms write in many ways.

A hand-in has a name typed inside it, and often another in its path: Moodle, a school platform,
puts each file in a folder that is named for its sender.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from neurosim.data.preparation.spelling import fold
from neurosim.project.schema.markbook import HandIn

# Moodle names a folder, or starts a file's name, with the sender and their number.
_MOODLE_SENDER = re.compile(r"(?P<name>[^/\\]+?)_(?P<number>[0-9]+)_assignsubmission_")


@lru_cache(maxsize=4096)
def name_words(name: str) -> frozenset[str]:
    """Return the set of a name's words, so that order, case, accents and commas do not matter."""
    return frozenset(re.findall(r"[^\W_]+", fold(name)) or [name])


def is_same_person(one: str, other: str) -> bool:
    """Compare two names, allowing for a second first name that one of them leaves out."""
    for words in _spellings(one):
        for other_words in _spellings(other):
            if words == other_words:
                return True
            is_part = words < other_words or other_words < words
            if is_part and len(words & other_words) > 1:
                return True
    return False


def moodle_number(hand_in: HandIn) -> str:
    """Return the number that Moodle gave to a hand-in's sender, or "" if its path has none.

    It tells apart two students who have the same name.
    """
    match = _MOODLE_SENDER.search(hand_in.file)
    return match["number"] if match else ""


class StudentNames:
    """The names known in a class, from its list and its hand-ins. It tells whose a file is."""

    def __init__(self, listed: Sequence[str], hand_ins: Sequence[HandIn]) -> None:
        self._listed = {name_words(name): name for name in listed}
        typed = (hand_in.work.student for hand_in in hand_ins)
        self._typed = {name_words(name): name for name in typed}
        self._typed.pop(name_words(""), None)
        # A cache of the listed student that each folder or file is named for.
        self._student_by_path_part: dict[str, str] = {}
        # In an anonymous or a group assignment, Moodle's folders do not have students' names.
        self._has_named_folders = any(
            is_same_person(sender, hand_in.work.student)
            for hand_in in hand_ins
            if (sender := _moodle_name(hand_in))
        )

    def owner(self, hand_in: HandIn) -> str:
        """Return the name of a hand-in's student, as the class list has it if it is there."""
        name = hand_in.work.student or _moodle_name(hand_in) or self._name_in_path(hand_in)
        if name_words(name) in self._listed:
            return self._listed[name_words(name)]
        similar = [listed for listed in self._listed.values() if is_same_person(listed, name)]
        if len(similar) != 1:
            return name
        # If somebody has handed in under the listed name itself, this may be another student.
        if hand_in.work.student and name_words(similar[0]) in self._typed:
            return name
        return similar[0]

    def other_sender(self, hand_in: HandIn) -> str:
        """Return who sent a file, if that is not the student named inside it; or else ""."""
        student = hand_in.work.student
        sender = _moodle_name(hand_in)
        if not sender:
            sender = self._name_in_path(hand_in)
            return "" if is_same_person(sender, student) else sender
        if is_same_person(sender, student):
            return ""
        known = (*self._listed.values(), *self._typed.values())
        if classmate := next((name for name in known if is_same_person(name, sender)), ""):
            return classmate
        # A name that shares a word with the student's is more likely a nickname than a stranger.
        is_stranger = name_words(sender).isdisjoint(name_words(student))
        return sender if self._has_named_folders and is_stranger else ""

    def _name_in_path(self, hand_in: HandIn) -> str:
        """Return the student that the outermost folder, or else the file, is named for; or ""."""
        student = hand_in.work.student
        for part in re.split(r"[/\\]", hand_in.file):
            if student and _appears_in(student, part):
                return student
            if part not in self._student_by_path_part:
                named = (name for name in self._listed.values() if _appears_in(name, part))
                self._student_by_path_part[part] = max(named, key=len, default="")
            if self._student_by_path_part[part]:
                return self._student_by_path_part[part]
        return ""


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[frozenset[str], ...]:
    """Return a name's words; and, as Moodle writes them, its words without apostrophes."""
    return tuple({name_words(name), name_words(re.sub("['’`]", "", name))})


def _appears_in(name: str, text: str) -> bool:
    """Return whether all the words of a name are among the words of a text."""
    return any(words <= text_words for words in _spellings(name) for text_words in _spellings(text))


def _moodle_name(hand_in: HandIn) -> str:
    match = _MOODLE_SENDER.search(hand_in.file)
    return match["name"] if match else ""
