"""One row of a register: a student's scores, and the notes that the teacher should read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from neurosim.language import tr, trn
from neurosim.project.schema.markbook import Award, HandIn, Markbook, StudentWork
from neurosim.teaching.homework.assignments import name_words
from neurosim.teaching.homework.counted_hand_in import GivenNumbers
from neurosim.teaching.homework.marking import MarkedAnswer
from neurosim.teaching.homework.students import Students


class Score(NamedTuple):
    answer: MarkedAnswer
    # None while it waits to be read, or if it does not count for this student.
    points: float | None
    counts: bool
    # As it stands, or as it would be recorded.
    award: Award
    # Its points are those on record, and marking it again would give others.
    is_kept: bool = False

    @property
    def is_unread(self) -> bool:
        return self.counts and self.points is None


class RegisterRow(NamedTuple):
    """A row of the register. A file that cannot be marked has no scores."""

    name: str
    hand_in: HandIn | None
    work: StudentWork
    scores: tuple[Score, ...] = ()
    mark: float | None = None
    # The teacher's own final mark, and comment.
    award: Award = Award("")
    # What the teacher should know. They may name other students.
    notes: tuple[str, ...] = ()
    # The same in a word or two each, for a narrow column.
    labels: tuple[str, ...] = ()
    # All of the student's hand-ins, from the earliest, whether or not they count.
    versions: tuple[HandIn, ...] = ()
    # Marking it again would change its points, or would leave it unmarked.
    is_outdated: bool = False

    @property
    def total(self) -> float:
        return round(sum(score.points or 0 for score in self.scores), 6)

    @property
    def most(self) -> float:
        return round(sum(s.answer.task.points for s in self.scores if s.counts), 6)

    @property
    def unread(self) -> list[str]:
        return [s.answer.number for s in self.scores if s.is_unread]


class _Note(NamedTuple):
    label: str
    text: str


def time_of(hand_in: HandIn) -> str:
    """Write when a hand-in was saved, or else its file's date; nothing if neither is known."""
    time = hand_in.saved or hand_in.file_date
    return time.isoformat(" ", "minutes")[:16] if time else ""


class Notes:
    """It writes the notes of a register's rows."""

    def __init__(self, markbook: Markbook, given: GivenNumbers) -> None:
        self._book, self.given = markbook, given
        self._names = [work.student for work in markbook.students]
        self.students = Students(self._names, markbook.hand_ins)

    def added_to(
        self, entry: RegisterRow, copied: Sequence[str], is_name_twice: bool
    ) -> RegisterRow:
        notes = [_Note(tr("Like another's."), text) for text in copied]
        if is_name_twice:
            notes.append(_Note(tr("Same name."), tr("Another hand-in has the same name.")))
        notes += [*self._of_versions(entry), *self._of_points(entry), *self._of_sender(entry)]
        # Many rows have the routine notes, so any other takes the narrow column first.
        routine = tr("Not final."), tr("Fewer questions.")
        labels = sorted(dict.fromkeys(note.label for note in notes), key=routine.__contains__)
        is_refused = entry.hand_in and not entry.hand_in.is_chosen and self._objection(entry)
        return entry._replace(
            notes=tuple(note.text for note in notes),
            labels=tuple(labels),
            is_outdated=bool(is_refused) or any(score.is_kept for score in entry.scores),
        )

    def _objection(self, entry: RegisterRow) -> str:
        """Say what is wrong with the hand-in that counts. It may have been marked elsewhere."""
        return self.given.objection(entry.hand_in) if entry.hand_in else ""

    def _of_versions(self, entry: RegisterRow) -> Iterator[_Note]:
        label = tr("Other numbers.") if self.given.was_handed_out else tr("Needs the original.")
        allowed = [each for each in entry.versions if self.given.may_count(each)]
        for each in entry.versions:
            if each not in allowed:
                text = tr("“{name}” is not marked.", name=each.file)
                yield _Note(label, f"{text} {self.given.objection(each)}")
        if self.given.was_handed_out and (objection := self._objection(entry)):
            yield _Note(label, objection)
        if not (hand_in := entry.hand_in) or len(allowed) < 2:
            return
        count = trn("{n} hand-in.", "{n} hand-ins.", len(allowed))
        file = ", ".join(filter(None, (hand_in.file, time_of(hand_in))))
        if hand_in.is_chosen:
            which = tr("This row has the one that was chosen: {file}.", file=file)
        elif hand_in != allowed[-1]:
            which = tr("The latest with any answers counts: {file}.", file=file)
        elif all(each.saved for each in allowed):
            which = tr("The latest counts: {file}.", file=file)
        else:
            which = tr("The latest counts, going by the files' dates: {file}.", file=file)
        yield _Note(count, f"{count} {which}")

    def _of_points(self, entry: RegisterRow) -> Iterator[_Note]:
        if not entry.hand_in and entry.mark is None:
            if not entry.versions:
                yield _Note(tr("Nothing handed in."), tr("Nothing handed in."))
            return
        if entry.award.points is not None:
            yield _Note(tr("Your own mark."), tr("The mark is the teacher's own."))
        elif entry.unread:
            text = tr("Not final. Still to mark: {all}.", all=", ".join(entry.unread))
            yield _Note(tr("Not final."), text)
        if left_out := [score.answer.number for score in entry.scores if not score.counts]:
            text = tr("Marked without {all}.", all=", ".join(left_out))
            yield _Note(tr("Fewer questions."), text)
        if kept := [score.answer.number for score in entry.scores if score.is_kept]:
            text = tr(
                "The points on record for {all} stand. Marking again would give others.",
                all=", ".join(kept),
            )
            yield _Note(tr("Points on record."), text)
        if entry.hand_in and self._has_lost_points(entry):
            text = tr("Your earlier points were for other answers, and do not count here.")
            yield _Note(tr("Changed answers."), text)

    def _has_lost_points(self, entry: RegisterRow) -> bool:
        standing = {"": entry.award} | {score.answer.key: score.award for score in entry.scores}
        return any(
            award.points is not None
            and award.question in standing
            and standing[award.question].points is None
            and name_words(award.student) == name_words(entry.work.student)
            for award in self._book.awards
        )

    def _of_sender(self, entry: RegisterRow) -> Iterator[_Note]:
        if not entry.hand_in:
            return
        if self._names and entry.name not in self._names:
            yield _Note(tr("Not listed."), tr("Not in the class list."))
        if sender := self.students.other_sender(entry.hand_in):
            yield _Note(tr("Another sender."), tr("The file came from {name}.", name=sender))
