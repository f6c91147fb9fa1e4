"""The notes beside a row of the register, such as "Nothing handed in." or "2 hand-ins."."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from neurosim.language import tr, trn
from neurosim.project.schema.markbook import HandIn, Markbook, StudentWork
from neurosim.teaching.homework.counted_hand_in import GivenNumbers
from neurosim.teaching.homework.register import RegisterRow, time_of
from neurosim.teaching.homework.students import StudentNames, name_words


class _RowNote(NamedTuple):
    """One note, in a word or two for a narrow column, and in full."""

    label: str
    text: str


class RegisterNotes:
    """Finds what the teacher should know about each row of one markbook's register."""

    def __init__(self, markbook: Markbook, given: GivenNumbers, names: StudentNames) -> None:
        self._markbook = markbook
        self._given = given
        self._names = names
        self._listed = {work.student for work in markbook.students}

    def added_to(
        self, row: RegisterRow, copying_notes: Sequence[str], is_name_twice: bool
    ) -> RegisterRow:
        """Return a row with its `notes`, `labels` and `is_outdated` filled in."""
        notes = [_RowNote(tr("Like another's."), text) for text in copying_notes]
        if is_name_twice:
            notes.append(_RowNote(tr("Same name."), tr("Another hand-in has the same name.")))
        notes += self._notes_on_versions(row)
        notes += self._notes_on_points(row)
        notes += self._notes_on_sender(row)
        # Many rows have the routine notes, so any other takes the narrow column first.
        routine = (tr("Not final."), tr("Fewer questions."))
        labels = dict.fromkeys(note.label for note in notes)
        would_be_refused = row.hand_in and not row.hand_in.is_chosen and self._objection(row)
        return row._replace(
            notes=tuple(note.text for note in notes),
            labels=tuple(sorted(labels, key=lambda label: label in routine)),
            is_outdated=bool(would_be_refused) or any(score.is_outdated for score in row.scores),
        )

    def _objection(self, row: RegisterRow) -> str:
        """Return what is wrong with the hand-in that counts. It may have been marked elsewhere."""
        return self._given.objection(row.hand_in) if row.hand_in else ""

    def _notes_on_versions(self, row: RegisterRow) -> Iterator[_RowNote]:
        """Yield which hand-ins were refused and, if several are allowed, which of them counts."""
        label = tr("Other numbers.") if self._given.was_handed_out else tr("Needs the original.")
        allowed = []
        for version in row.versions:
            if self._given.may_count(version):
                allowed.append(version)
            else:
                text = tr("“{name}” is not marked.", name=version.file)
                yield _RowNote(label, f"{text} {self._given.objection(version)}")
        if self._given.was_handed_out and (objection := self._objection(row)):
            yield _RowNote(label, objection)
        if row.hand_in and len(allowed) > 1:
            count = trn("{n} hand-in.", "{n} hand-ins.", len(allowed))
            yield _RowNote(count, f"{count} {_why_it_counts(row.hand_in, allowed)}")

    def _notes_on_points(self, row: RegisterRow) -> Iterator[_RowNote]:
        if not row.hand_in and row.mark is None:
            if not row.versions:
                yield _RowNote(tr("Nothing handed in."), tr("Nothing handed in."))
            return
        if row.award.points is not None:
            yield _RowNote(tr("Your own mark."), tr("The mark is the teacher's own."))
        elif row.unread:
            text = tr("Not final. Still to mark: {all}.", all=", ".join(row.unread))
            yield _RowNote(tr("Not final."), text)
        if left_out := [score.answer.number for score in row.scores if not score.counts]:
            text = tr("Marked without {all}.", all=", ".join(left_out))
            yield _RowNote(tr("Fewer questions."), text)
        if kept := [score.answer.number for score in row.scores if score.is_outdated]:
            text = tr(
                "The points on record for {all} stand. Marking again would give others.",
                all=", ".join(kept),
            )
            yield _RowNote(tr("Points on record."), text)
        if row.hand_in and self._has_lapsed_award(row):
            text = tr("Your earlier points were for other answers, and do not count here.")
            yield _RowNote(tr("Changed answers."), text)

    def _has_lapsed_award(self, row: RegisterRow) -> bool:
        """Return whether the teacher gave points to an answer that the student has replaced."""
        current = {score.answer.key: score.award for score in row.scores}
        # The final mark is the award for no question.
        current[""] = row.award
        return any(
            award.points is not None
            and award.question in current
            and current[award.question].points is None
            and name_words(award.student) == name_words(row.work.student)
            for award in self._markbook.awards
        )

    def _notes_on_sender(self, row: RegisterRow) -> Iterator[_RowNote]:
        if not row.hand_in:
            return
        if self._listed and row.name not in self._listed:
            yield _RowNote(tr("Not listed."), tr("Not in the class list."))
        if sender := self._names.other_sender(row.hand_in):
            yield _RowNote(tr("Another sender."), tr("The file came from {name}.", name=sender))


def add_unreadable_file(rows: list[RegisterRow], student: str, hand_in: HandIn) -> None:
    """Note why a file was not marked: in its student's empty row, or else in a new row."""
    labels = (tr("File not read."),)
    for index, row in enumerate(rows):
        if row.name == student and not row.hand_in and row.mark is None:
            # This replaces "Nothing handed in.", but keeps the notes about other files.
            kept_notes = row.notes if row.versions or row.labels == labels else ()
            note = f"{hand_in.file}: {hand_in.trouble}"
            rows[index] = row._replace(notes=(*kept_notes, note), labels=labels)
            return
    rows.append(
        RegisterRow(hand_in.file, hand_in, StudentWork(), notes=(hand_in.trouble,), labels=labels)
    )


def _why_it_counts(hand_in: HandIn, allowed: list[HandIn]) -> str:
    time = time_of(hand_in)
    file = ", ".join(part for part in (hand_in.file, time) if part)
    if hand_in.is_chosen:
        return tr("This row has the one that was chosen: {file}.", file=file)
    if hand_in != allowed[-1]:
        return tr("The latest with any answers counts: {file}.", file=file)
    if all(version.saved for version in allowed):
        return tr("The latest counts: {file}.", file=file)
    return tr("The latest counts, going by the files' dates: {file}.", file=file)
