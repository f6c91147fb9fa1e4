"""A class's register: each student's points, the teacher's own among them, and the mark."""

import difflib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.language import InputError, show, tr, translation
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Award, HandIn, Markbook, MarkScale, StudentWork
from neurosim.teaching.homework import assignments, copied_answers, counted_hand_in, released_points
from neurosim.teaching.homework.assignments import name_words
from neurosim.teaching.homework.counted_hand_in import GivenNumbers
from neurosim.teaching.homework.marking import MarkedAnswer, as_recorded, mark_work, record_of
from neurosim.teaching.homework.register_rows import Notes, RegisterRow, Score
from neurosim.teaching.homework.students import is_same_person
from neurosim.teaching.lessons import course, digests
from neurosim.teaching.lessons.digests import digest_of

_USUAL_SCALES = {"it": MarkScale(10, 6, 0.25)}
_PER_CENT = MarkScale(100, 60, 1)


class Register(NamedTuple):
    # The edition of the lesson that it is for.
    original: Project
    # With no answers.
    questions: list[MarkedAnswer]
    scale: MarkScale
    entries: list[RegisterRow]


class _Row(NamedTuple):
    name: str
    hand_in: HandIn | None
    work: StudentWork
    versions: tuple[HandIn, ...] = ()


class Marker:
    """It remembers what it has marked, so that a change of points costs no new working."""

    def __init__(self, original: Project) -> None:
        lesson = assignments.lesson_of(original)
        self._editions = {
            digests.digest(assignments.lesson_of(each)): each
            for each in reversed([*course.editions(original)])
        }
        self._own = digests.digest(lesson)
        self._old = digests.digest(lesson, is_old=True)
        self._marked: dict[tuple[str, StudentWork], list[MarkedAnswer]] = {}
        self._copied: dict[object, list[list[str]]] = {}

    def registers(
        self, markbook: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> list[Register]:
        """One for each edition that was answered. The first also lists what fits none."""
        markbook = self.with_released_points(markbook, progress)
        markbook = replace(markbook, hand_ins=tuple(map(self._recognised, markbook.hand_ins)))
        notes = Notes(markbook, self.given_numbers(markbook))
        rows: dict[str, list[_Row]] = {}
        for versions in counted_hand_in.by_student(markbook):
            name, all_own = (
                notes.students.owner(versions[0]),
                tuple(counted_hand_in.in_order(versions)),
            )
            counted = counted_hand_in.counted(versions, notes.given)
            listed = next(
                (work for work in markbook.students if work.student == name), StudentWork(name)
            )
            own = [_Row(name, each, each.work, all_own) for each in counted]
            rows.setdefault(versions[0].assignment, []).extend(
                own or [_Row(name, None, listed, all_own)]
            )
        keys = sorted(rows or [self._own], key=lambda key: key != self._own)
        present = {row.name for own in rows.values() for row in own}
        absent = [work for work in markbook.students if work.student not in present]
        rows.setdefault(keys[0], []).extend(_Row(work.student, None, work) for work in absent)
        registers = [self._register(key, markbook, rows[key], notes, progress) for key in keys]
        for hand_in in markbook.hand_ins:
            if hand_in.trouble:
                _list_unread(registers[0].entries, notes.students.owner(hand_in), hand_in)
        return registers

    def given_numbers(self, markbook: Markbook) -> GivenNumbers:
        return GivenNumbers(self._editions[self._own], markbook)

    def recorded(self, markbook: Markbook, registers: Sequence[Register]) -> Markbook:
        """Put on record what each hand-in that counts has earned in the book's registers."""
        markbook = self.with_released_points(markbook)
        earned = {
            (entry.hand_in.file, entry.work): tuple(record_of(s.answer) for s in entry.scores)
            for register in registers
            for entry in register.entries
            if entry.hand_in and entry.scores
        }
        hand_ins = (
            replace(each, earned=earned.get((each.file, each.work), each.earned))
            for each in markbook.hand_ins
        )
        return replace(markbook, hand_ins=tuple(hand_ins))

    def with_released_points(
        self, markbook: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> Markbook:
        """Put on record the points of a book that 0.2 saved. Any other is returned as it is."""

        def marked_now(hand_in: HandIn) -> tuple[Project, list[MarkedAnswer]] | None:
            progress(len(self._marked) / (len(self._marked) + len(markbook.hand_ins)))
            if (hand_in := self._recognised(hand_in)).trouble:
                return None
            key = hand_in.assignment
            return self._editions[key], self._answers(key, hand_in.work)

        return released_points.on_record(markbook, marked_now)

    def _recognised(self, hand_in: HandIn) -> HandIn:
        """Return a hand-in with the digest of its edition, or with the reason why it has none."""
        if hand_in.trouble:
            return hand_in
        if not (hand_in.is_page or hand_in.work.answers):
            # In a shared folder, an absent student's project is there too.
            trouble = tr("No question is answered. If it was handed in blank, type its mark.")
            return replace(hand_in, trouble=trouble)
        if hand_in.assignment == self._old and hand_in.work.draw is None:
            return replace(hand_in, assignment=self._own)
        if hand_in.assignment not in self._editions:
            trouble = tr("It answers another assignment, or another version of this one.")
            return replace(hand_in, trouble=trouble)
        return hand_in

    def _answers(self, key: str, work: StudentWork) -> list[MarkedAnswer]:
        if (key, work) not in self._marked:
            self._marked[key, work] = mark_work(self._editions[key], work)
        return self._marked[key, work]

    def _register(
        self,
        key: str,
        markbook: Markbook,
        rows: Sequence[_Row],
        notes: Notes,
        progress: Callable[[float], object],
    ) -> Register:
        original, scale, students = self._editions[key], scale_of(markbook), []
        typed = assignments.first_draw(original, markbook.seed)
        for number, (name, hand_in, work, _) in enumerate(rows):
            progress(number / len(rows))
            # One who joined the list later could only have typed their name into the project.
            own = work if hand_in or work.draw is not None else replace(work, draw=typed)
            students.append((name, self._answers(key, own)))
        if (same := (key, *((row.name, row.work) for row in rows))) not in self._copied:
            self._copied[same] = copied_answers.notes(assignments.lesson_of(original), students)
        awards = {(name_words(a.student), a.question, a.answer): a for a in markbook.awards}
        names, entries = Counter(name_words(name) for name, _ in students), []
        for row, (_, answers), copied in zip(rows, students, self._copied[same], strict=True):
            entry = _entry(row, answers, awards, scale)
            is_twice = names[name_words(row.name)] > 1
            entries.append(notes.added_to(entry, copied, is_twice))
        places = {work.student: place for place, work in enumerate(markbook.students)}
        entries.sort(key=lambda entry: (places.get(entry.name, len(places)), entry.name.casefold()))
        return Register(original, self._answers(key, StudentWork()), scale, entries)


def _list_unread(entries: list[RegisterRow], name: str, hand_in: HandIn) -> None:
    """Note a file's trouble in its student's empty row, or else in a row of its own."""
    labels = (tr("File not read."),)
    for place, entry in enumerate(entries):
        if entry.name == name and not entry.hand_in and entry.mark is None:
            earlier = entry.notes if entry.versions or entry.labels == labels else ()
            note = f"{hand_in.file}: {hand_in.trouble}"
            entries[place] = entry._replace(notes=(*earlier, note), labels=labels)
            return
    entries.append(
        RegisterRow(hand_in.file, hand_in, StudentWork(), notes=(hand_in.trouble,), labels=labels)
    )


def _entry(
    row: _Row,
    answers: list[MarkedAnswer],
    awards: dict[tuple[frozenset[str], str, str], Award],
    scale: MarkScale,
) -> RegisterRow:
    name, hand_in, work, versions = row

    def award(question: str, given: object) -> Award:
        """Under the name that was typed, which no change to the class list alters."""
        answer = digest_of(given) if hand_in else ""
        blank = Award(work.student, question, answer)
        return awards.get((name_words(work.student), question, answer), blank)

    standing, scores = as_recorded(answers, (hand_in and hand_in.earned) or ()), []
    for answer, today in zip(standing, answers, strict=True):
        own, most = award(answer.key, answer.given), answer.task.points
        is_asked = not answer.needs_simulator or bool(hand_in and not hand_in.is_page)
        earned = round(answer.share * most, 2) if answer.share is not None and hand_in else None
        points = min(own.points, most) if own.points is not None else earned if is_asked else None
        is_kept = own.points is None and is_asked and answer.share != today.share
        scores.append(Score(answer, points, is_asked or points is not None, own, is_kept))
    entry = RegisterRow(
        name, hand_in, work, tuple(scores), award=award("", work.answers), versions=versions
    )
    if entry.award.points is not None:
        return entry._replace(mark=entry.award.points)
    has_work = hand_in or any(score.points is not None for score in scores)
    is_marked = has_work and entry.most
    return entry._replace(mark=mark_for(scale, entry.total / entry.most)) if is_marked else entry


def scale_of(markbook: Markbook) -> MarkScale:
    return markbook.scale or _USUAL_SCALES.get(translation.current().code, _PER_CENT)


def checked_scale(scale: MarkScale) -> MarkScale:
    if not (scale.lowest <= scale.passing <= scale.highest and scale.lowest < scale.highest):
        raise InputError(tr("The pass mark must lie between the lowest mark and the highest."))
    if not 0 < scale.step <= scale.highest - scale.lowest:
        raise InputError(tr("Round to a step such as 0.25, 0.5 or 1."))
    return scale


def mark_for(scale: MarkScale, share: float) -> float:
    """A half goes up. The register's workbook has the same formula."""
    edge = checked_scale(scale).passing_share / 100
    mark = scale.lowest + (scale.passing - scale.lowest) * min(share / edge, 1)
    mark += (scale.highest - scale.passing) * max((share - edge) / (1 - edge), 0)
    rounded = math.floor(round(mark / scale.step, 9) + 0.5) * scale.step
    return round(min(max(rounded, scale.lowest), scale.highest), 9)


def marked_again(markbook: Markbook) -> Markbook:
    """Forget the automatic points that are on record. The teacher's own points stay."""
    return replace(markbook, hand_ins=tuple(replace(each, earned=()) for each in markbook.hand_ins))


def with_award(markbook: Markbook, award: Award, most: float) -> Markbook:
    if award.points is not None and not 0 <= award.points <= most:
        raise InputError(tr("Type a number from 0 to {most}.", most=show(most)))

    def key(each: Award) -> object:
        return name_words(each.student), each.question, each.answer

    others = (each for each in markbook.awards if key(each) != key(award))
    return replace(
        markbook, awards=(*others, *[award] * (award.points is not None or bool(award.comment)))
    )


def with_names(markbook: Markbook, names: Sequence[str]) -> Markbook:
    """Those who were on the list keep their numbers, and a mended name keeps its points."""
    old, names = (
        {work.student: work for work in markbook.students},
        assignments.checked_names(names),
    )
    joined, awards = [name for name in names if name not in old], markbook.awards
    for gone in sorted({award.student for award in awards if not award.answer} - {*names}):
        same = [name for name in joined if is_same_person(name, gone)]
        if not (mended := same or difflib.get_close_matches(gone, joined, 1, 0.75)):
            text = tr("{name} has points of yours. Clear them before removing the name.", name=gone)
            raise InputError(text)
        joined.remove(mended[0])
        awards = tuple(
            replace(each, student=mended[0]) if (each.student, each.answer) == (gone, "") else each
            for each in awards
        )
    return replace(
        markbook, students=tuple(old.get(name, StudentWork(name)) for name in names), awards=awards
    )


class Difficulty(NamedTuple):
    """How a class fared in one question."""

    question: MarkedAnswer
    # The mean share of its points; None if nobody has any yet.
    share: float | None
    # With how many students made each, the commonest first.
    mistakes: list[tuple[str, int]]


def difficulties(register: Register) -> list[Difficulty]:
    """The hardest question first."""
    found = []
    for place, question in enumerate(register.questions):
        entries = [e for e in register.entries if e.scores and e.scores[place].counts]
        points = [p for e in entries if (p := e.scores[place].points) is not None]
        answers = [entry.scores[place].answer for entry in entries if entry.hand_in]
        mistakes = Counter(tr("Left blank") if a.is_blank else a.mistake for a in answers)
        del mistakes[""]
        most = question.task.points * len(points)
        found.append(
            Difficulty(question, sum(points) / most if most else None, mistakes.most_common())
        )
    return sorted(found, key=lambda each: 2 if each.share is None else each.share)
