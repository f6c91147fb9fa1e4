"""Marking a whole class: from the markbook that the original keeps to the register that is shown.

    marker = Marker(original)
    markbook = with_hand_ins(original.marks, read_hand_ins([folder]))
    registers = marker.registers(markbook)
    markbook = marker.recorded(markbook, registers)     # to be saved in the original

A question's points are the teacher's award if there is one; or else those on record from the first
marking, so that a later release changes no mark; or else those of today's rules.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from neurosim.language import tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Award, Earned, HandIn, Markbook, MarkScale, StudentWork
from neurosim.teaching.homework import assignments, class_lists, counted_hand_in
from neurosim.teaching.homework.copied_answers import StudentAnswers, copying_notes
from neurosim.teaching.homework.counted_hand_in import GivenNumbers
from neurosim.teaching.homework.mark_scales import mark_for, scale_of
from neurosim.teaching.homework.markbook_edits import AwardKey, award_key
from neurosim.teaching.homework.marking import MarkedAnswer, as_recorded, mark_work, record_of
from neurosim.teaching.homework.register import Register, RegisterRow, Score
from neurosim.teaching.homework.register_notes import RegisterNotes, add_unreadable_file
from neurosim.teaching.homework.students import StudentNames, name_words
from neurosim.teaching.lessons import course
from neurosim.teaching.lessons.digests import digest, digest_of
from neurosim.teaching.migrations import format_1, released_points


class Marker:
    """Builds the registers of one original. It caches its marking, so rebuilding them is quick."""

    def __init__(self, original: Project) -> None:
        lesson = assignments.lesson_of(original)
        self._digest = digest(lesson)
        self._format_1_digest = digest(format_1.without_same_numbers(lesson))
        # The original, and the earlier editions of a shipped lesson, each by its digest.
        self._editions: dict[str, Project] = {}
        for edition in course.editions(original):
            self._editions.setdefault(digest(assignments.lesson_of(edition)), edition)
        self._cached_answers: dict[tuple[str, StudentWork], list[MarkedAnswer]] = {}
        self._cached_copying_notes: dict[object, list[list[str]]] = {}

    def registers(
        self, markbook: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> list[Register]:
        """Return a register for each edition that was answered, with the original's first.

        The first also lists the absent students, and the files that could not be marked.
        """
        markbook = self.with_released_points(markbook, progress)
        hand_ins = tuple(self._matched_to_edition(hand_in) for hand_in in markbook.hand_ins)
        markbook = replace(markbook, hand_ins=hand_ins)
        given = self.given_numbers(markbook)
        names = StudentNames([work.student for work in markbook.students], hand_ins)
        notes = RegisterNotes(markbook, given, names)

        rows = _unmarked_rows(markbook, given, names) or {self._digest: []}
        editions = sorted(rows, key=lambda edition: edition != self._digest)
        present = {row.name for edition_rows in rows.values() for row in edition_rows}
        for work in markbook.students:
            if work.student not in present:
                rows[editions[0]].append(RegisterRow(work.student, hand_in=None, work=work))
        registers = [
            self._register(edition, markbook, rows[edition], notes, progress)
            for edition in editions
        ]
        for hand_in in hand_ins:
            if hand_in.trouble:
                add_unreadable_file(registers[0].entries, names.owner(hand_in), hand_in)
        return registers

    def given_numbers(self, markbook: Markbook) -> GivenNumbers:
        """Return the check that a hand-in has the numbers which its student was given."""
        return GivenNumbers(self._editions[self._digest], markbook)

    def recorded(self, markbook: Markbook, registers: Sequence[Register]) -> Markbook:
        """Return the markbook with a record of what each hand-in earned in these registers."""
        markbook = self.with_released_points(markbook)
        earned: dict[tuple[str, StudentWork], tuple[Earned, ...]] = {}
        for register in registers:
            for row in register.entries:
                if row.hand_in and row.scores:
                    records = tuple(record_of(score.answer) for score in row.scores)
                    earned[row.hand_in.file, row.work] = records
        hand_ins = (
            replace(hand_in, earned=earned.get((hand_in.file, hand_in.work), hand_in.earned))
            for hand_in in markbook.hand_ins
        )
        return replace(markbook, hand_ins=tuple(hand_ins))

    def with_released_points(
        self, markbook: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> Markbook:
        """Record the points that release 0.2 gave, if it saved this markbook, or change nothing."""
        if not released_points.lacks_points(markbook):
            return markbook

        def earned_by(hand_in: HandIn) -> tuple[Earned, ...] | None:
            done = len(self._cached_answers)
            progress(done / (done + len(markbook.hand_ins)))
            hand_in = self._matched_to_edition(hand_in)
            return None if hand_in.trouble else self._earned_in_0_2(hand_in)

        groups = counted_hand_in.by_student(markbook)
        return released_points.with_points_on_record(markbook, groups, earned_by)

    def _earned_in_0_2(self, hand_in: HandIn) -> tuple[Earned, ...]:
        work = hand_in.work
        answers = self._marked_answers(hand_in.assignment, work)
        questions = assignments.questions_for(self._editions[hand_in.assignment], work)
        typed = dict(work.answers)
        earned = []
        for question, answer in zip(questions, answers, strict=True):
            cells = zip(answer.given, answer.values, strict=False)
            share = released_points.released_share(question, typed, answer.share, cells)
            earned.append(record_of(answer._replace(share=share)))
        return tuple(earned)

    def _matched_to_edition(self, hand_in: HandIn) -> HandIn:
        """Return a hand-in with the digest of a known edition, or else with a `trouble`."""
        if hand_in.trouble:
            return hand_in
        if not hand_in.is_page and not hand_in.work.answers:
            # In a shared folder, an absent student's project is there too.
            trouble = tr("No question is answered. If it was handed in blank, type its mark.")
            return replace(hand_in, trouble=trouble)
        if hand_in.assignment == self._format_1_digest and hand_in.work.draw is None:
            return replace(hand_in, assignment=self._digest)
        if hand_in.assignment not in self._editions:
            trouble = tr("It answers another assignment, or another version of this one.")
            return replace(hand_in, trouble=trouble)
        return hand_in

    def _marked_answers(self, edition: str, work: StudentWork) -> list[MarkedAnswer]:
        if (edition, work) not in self._cached_answers:
            self._cached_answers[edition, work] = mark_work(self._editions[edition], work)
        return self._cached_answers[edition, work]

    def _register(
        self,
        edition: str,
        markbook: Markbook,
        unmarked: Sequence[RegisterRow],
        notes: RegisterNotes,
        progress: Callable[[float], object],
    ) -> Register:
        """Mark the rows of one edition, add their notes, and put them in the class list's order."""
        original = self._editions[edition]
        first_draw = class_lists.first_draw(original, markbook.seed)
        students = []
        for number, row in enumerate(unmarked):
            progress(number / len(unmarked))
            work = row.work
            if not row.hand_in and work.draw is None:
                # One who joined the list later could only have typed their name into the project.
                work = replace(work, draw=first_draw)
            students.append(StudentAnswers(row.name, self._marked_answers(edition, work)))

        cache_key = (edition, *((row.name, row.work) for row in unmarked))
        if cache_key not in self._cached_copying_notes:
            lesson = assignments.lesson_of(original)
            self._cached_copying_notes[cache_key] = copying_notes(lesson, students)
        copying = self._cached_copying_notes[cache_key]

        scale = scale_of(markbook)
        awards = {award_key(award): award for award in markbook.awards}
        name_counts = Counter(name_words(row.name) for row in unmarked)
        rows = []
        for row, student, copied in zip(unmarked, students, copying, strict=True):
            marked = _with_points_and_mark(row, student.answers, awards, scale)
            is_name_twice = name_counts[name_words(row.name)] > 1
            rows.append(notes.added_to(marked, copied, is_name_twice))
        places = {work.student: place for place, work in enumerate(markbook.students)}
        rows.sort(key=lambda row: (places.get(row.name, len(places)), row.name.casefold()))
        return Register(original, self._marked_answers(edition, StudentWork()), scale, rows)


def _unmarked_rows(
    markbook: Markbook, given: GivenNumbers, names: StudentNames
) -> dict[str, list[RegisterRow]]:
    """Return a row with no scores for each student who has handed in, by the edition's digest."""
    rows: dict[str, list[RegisterRow]] = {}
    for group in counted_hand_in.by_student(markbook):
        name = names.owner(group[0])
        versions = tuple(counted_hand_in.in_order(group))
        edition_rows = rows.setdefault(group[0].assignment, [])
        counted = counted_hand_in.counted(group, given)
        for hand_in in counted:
            edition_rows.append(RegisterRow(name, hand_in, hand_in.work, versions=versions))
        if not counted:
            listed = (work for work in markbook.students if work.student == name)
            work = next(listed, StudentWork(name))
            edition_rows.append(RegisterRow(name, hand_in=None, work=work, versions=versions))
    return rows


def _with_points_and_mark(
    row: RegisterRow,
    answers: Sequence[MarkedAnswer],
    awards: Mapping[AwardKey, Award],
    scale: MarkScale,
) -> RegisterRow:
    """Return a row with its scores and its mark, given its answers as today's rules mark them."""

    def award_for(question_key: str, answered: object) -> Award:
        # An award is kept under the typed name, which no change to the class list alters.
        answer_digest = digest_of(answered) if row.hand_in else ""
        empty = Award(row.work.student, question_key, answer_digest)
        return awards.get(award_key(empty), empty)

    records = row.hand_in.earned if row.hand_in else None
    scores = []
    for answer, todays in zip(as_recorded(answers, records or ()), answers, strict=True):
        award = award_for(answer.key, answer.given)
        scores.append(_score(row.hand_in, answer, award, todays.share))
    row = row._replace(scores=tuple(scores), award=award_for("", row.work.answers))
    if row.award.points is not None:
        return row._replace(mark=row.award.points)
    has_work = row.hand_in or any(score.points is not None for score in scores)
    if has_work and row.most:
        return row._replace(mark=mark_for(scale, row.total / row.most))
    return row


def _score(
    hand_in: HandIn | None, answer: MarkedAnswer, award: Award, todays_share: float | None
) -> Score:
    most = answer.task.points
    if award.points is not None:
        return Score(answer, min(award.points, most), counts=True, award=award)
    used_simulator = hand_in is not None and not hand_in.is_page
    if answer.needs_simulator and not used_simulator:
        return Score(answer, points=None, counts=False, award=award)
    points = None
    if hand_in is not None and answer.share is not None:
        points = round(answer.share * most, 2)
    return Score(answer, points, counts=True, award=award, is_outdated=answer.share != todays_share)
