"""Who a hand-in belongs to, and who sent it, going by names as people and platforms write them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from neurosim.project.schema.markbook import HandIn
from neurosim.teaching.homework.assignments import name_words

# Moodle names a folder, or starts a file's name, with the sender and their number.
_MOODLE = re.compile(r"([^/\\]+?)_([0-9]+)_assignsubmission_")


@lru_cache(maxsize=4096)
def _spellings(name: str) -> tuple[frozenset[str], ...]:
    """Return a name's words; and, as Moodle writes them, its words without apostrophes."""
    return tuple({name_words(name), name_words(re.sub("['’`]", "", name))})


def _is_within(name: str, text: str) -> bool:
    return any(words <= others for words in _spellings(name) for others in _spellings(text))


def is_same_person(one: str, other: str) -> bool:
    """Compare two names, allowing for a second first name that one of them leaves out."""
    pairs = ((words, others) for words in _spellings(one) for others in _spellings(other))
    return any(a == b or (len(a & b) > 1 and (a < b or b < a)) for a, b in pairs)


def moodle_number(hand_in: HandIn) -> str:
    match = _MOODLE.search(hand_in.file)
    return match[2] if match else ""


def _moodle_name(hand_in: HandIn) -> str:
    match = _MOODLE.search(hand_in.file)
    return match[1] if match else ""


class Students:
    """The names of a class: those on its list, and those inside its hand-ins."""

    def __init__(self, listed: Sequence[str], hand_ins: Sequence[HandIn]) -> None:
        self._listed = {name_words(name): name for name in listed}
        self._typed = {name_words(each.work.student): each.work.student for each in hand_ins}
        self._typed.pop(name_words(""), None)
        self._named_in: dict[str, str] = {}
        # In an anonymous or a group assignment, Moodle's folders do not have students' names.
        self._has_named_folders = any(
            is_same_person(name, each.work.student)
            for each in hand_ins
            if (name := _moodle_name(each))
        )

    def owner(self, hand_in: HandIn) -> str:
        """Return the student's name as the class list has it, if it is there."""
        name = hand_in.work.student or _moodle_name(hand_in) or self._in_path(hand_in)
        if name_words(name) in self._listed:
            return self._listed[name_words(name)]
        alike = [listed for listed in self._listed.values() if is_same_person(listed, name)]
        if len(alike) != 1:
            return name
        # If somebody has handed in under the listed name itself, this may be another student.
        is_taken = hand_in.work.student and name_words(alike[0]) in self._typed
        return name if is_taken else alike[0]

    def other_sender(self, hand_in: HandIn) -> str:
        """Return who sent the file, if that is a student other than the one named inside it."""
        student, sender = hand_in.work.student, _moodle_name(hand_in)
        if not sender:
            sender = self._in_path(hand_in)
            return "" if is_same_person(sender, student) else sender
        if is_same_person(sender, student):
            return ""
        known = (*self._listed.values(), *self._typed.values())
        if other := next((name for name in known if is_same_person(name, sender)), ""):
            return other
        # A name that shares a word with the student's is more likely a nickname than a stranger.
        is_stranger = not name_words(sender) & name_words(student)
        return sender if self._has_named_folders and is_stranger else ""

    def _in_path(self, hand_in: HandIn) -> str:
        """Return the listed student that the outermost folder, or else the file, is named for."""
        for part in re.split(r"[/\\]", hand_in.file):
            if hand_in.work.student and _is_within(hand_in.work.student, part):
                return hand_in.work.student
            if part not in self._named_in:
                named = (name for name in self._listed.values() if _is_within(name, part))
                self._named_in[part] = max(named, key=len, default="")
            if self._named_in[part]:
                return self._named_in[part]
        return ""
