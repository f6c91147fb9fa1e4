"""A class's register: each student's points, the teacher's own among them, and the mark."""

import difflib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.language import InputError, show, tr, words
from neurosim.project.document import Project
from neurosim.project.markbook import Award, HandIn, Markbook, Scale, Work
from neurosim.teaching import assignments, copying, course, released_points, selection
from neurosim.teaching.assignments import digest_of, name_words
from neurosim.teaching.entries import Entry, Notes, Score
from neurosim.teaching.marking import Answer, as_recorded, marked, record_of
from neurosim.teaching.selection import GivenNumbers
from neurosim.teaching.selection import with_hand_ins as with_hand_ins
from neurosim.teaching.students import is_same_person

_USUAL_SCALES = {"it": Scale(10, 6, 0.25)}
_PER_CENT = Scale(100, 60, 1)


class Register(NamedTuple):
    # The edition of the lesson that it is for.
    original: Project
    # With no answers.
    questions: list[Answer]
    scale: Scale
    entries: list[Entry]


class _Row(NamedTuple):
    name: str
    hand_in: HandIn | None
    work: Work
    versions: tuple[HandIn, ...] = ()


class Marker:
    """It remembers what it has marked, so that a change of points costs no new working."""

    def __init__(self, original: Project) -> None:
        lesson = assignments.lesson_of(original)
        self._editions = {
            assignments.digest(assignments.lesson_of(each)): each
            for each in reversed([*course.editions(original)])
        }
        self._own = assignments.digest(lesson)
        self._old = assignments.digest(lesson, is_old=True)
        self._marked: dict[tuple[str, Work], list[Answer]] = {}
        self._copied: dict[object, list[list[str]]] = {}

    def registers(
        self, book: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> list[Register]:
        """One for each edition that was answered. The first also lists what fits none."""
        book = self.with_released_points(book, progress)
        book = replace(book, hand_ins=tuple(map(self._recognised, book.hand_ins)))
        notes = Notes(book, self.given_numbers(book))
        rows: dict[str, list[_Row]] = {}
        for versions in selection.by_student(book):
            name, all_own = notes.students.owner(versions[0]), tuple(selection.in_order(versions))
            counted = selection.counted(versions, notes.given)
            listed = next((work for work in book.students if work.student == name), Work(name))
            own = [_Row(name, each, each.work, all_own) for each in counted]
            rows.setdefault(versions[0].assignment, []).extend(
                own or [_Row(name, None, listed, all_own)]
            )
        keys = sorted(rows or [self._own], key=lambda key: key != self._own)
        present = {row.name for own in rows.values() for row in own}
        absent = [work for work in book.students if work.student not in present]
        rows.setdefault(keys[0], []).extend(_Row(work.student, None, work) for work in absent)
        registers = [self._register(key, book, rows[key], notes, progress) for key in keys]
        for hand_in in book.hand_ins:
            if hand_in.trouble:
                _list_unread(registers[0].entries, notes.students.owner(hand_in), hand_in)
        return registers

    def given_numbers(self, book: Markbook) -> GivenNumbers:
        return GivenNumbers(self._editions[self._own], book)

    def recorded(self, book: Markbook, registers: Sequence[Register]) -> Markbook:
        """Put on record what each hand-in that counts has earned in the book's registers."""
        book = self.with_released_points(book)
        earned = {
            (entry.hand_in.file, entry.work): tuple(record_of(s.answer) for s in entry.scores)
            for register in registers
            for entry in register.entries
            if entry.hand_in and entry.scores
        }
        hand_ins = (
            replace(each, earned=earned.get((each.file, each.work), each.earned))
            for each in book.hand_ins
        )
        return replace(book, hand_ins=tuple(hand_ins))

    def with_released_points(
        self, book: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> Markbook:
        """Put on record the points of a book that 0.2 saved. Any other is returned as it is."""

        def marked_now(hand_in: HandIn) -> tuple[Project, list[Answer]] | None:
            progress(len(self._marked) / (len(self._marked) + len(book.hand_ins)))
            if (hand_in := self._recognised(hand_in)).trouble:
                return None
            key = hand_in.assignment
            return self._editions[key], self._answers(key, hand_in.work)

        return released_points.on_record(book, marked_now)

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

    def _answers(self, key: str, work: Work) -> list[Answer]:
        if (key, work) not in self._marked:
            self._marked[key, work] = marked(self._editions[key], work)
        return self._marked[key, work]

    def _register(
        self,
        key: str,
        book: Markbook,
        rows: Sequence[_Row],
        notes: Notes,
        progress: Callable[[float], object],
    ) -> Register:
        original, scale, students = self._editions[key], scale_of(book), []
        typed = assignments.first_draw(original, book.seed)
        for number, (name, hand_in, work, _) in enumerate(rows):
            progress(number / len(rows))
            # One who joined the list later could only have typed their name into the project.
            own = work if hand_in or work.draw is not None else replace(work, draw=typed)
            students.append((name, self._answers(key, own)))
        if (same := (key, *((row.name, row.work) for row in rows))) not in self._copied:
            self._copied[same] = copying.notes(assignments.lesson_of(original), students)
        awards = {(name_words(a.student), a.question, a.answer): a for a in book.awards}
        names, entries = Counter(name_words(name) for name, _ in students), []
        for row, (_, answers), copied in zip(rows, students, self._copied[same], strict=True):
            entry = _entry(row, answers, awards, scale)
            is_twice = names[name_words(row.name)] > 1
            entries.append(notes.added_to(entry, copied, is_twice))
        places = {work.student: place for place, work in enumerate(book.students)}
        entries.sort(key=lambda entry: (places.get(entry.name, len(places)), entry.name.casefold()))
        return Register(original, self._answers(key, Work()), scale, entries)


def _list_unread(entries: list[Entry], name: str, hand_in: HandIn) -> None:
    """Note a file's trouble in its student's empty row, or else in a row of its own."""
    labels = (tr("File not read."),)
    for place, entry in enumerate(entries):
        if entry.name == name and not entry.hand_in and entry.mark is None:
            earlier = entry.notes if entry.versions or entry.labels == labels else ()
            note = f"{hand_in.file}: {hand_in.trouble}"
            entries[place] = entry._replace(notes=(*earlier, note), labels=labels)
            return
    entries.append(Entry(hand_in.file, hand_in, Work(), notes=(hand_in.trouble,), labels=labels))


def _entry(
    row: _Row,
    answers: list[Answer],
    awards: dict[tuple[frozenset[str], str, str], Award],
    scale: Scale,
) -> Entry:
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
    entry = Entry(
        name, hand_in, work, tuple(scores), award=award("", work.answers), versions=versions
    )
    if entry.award.points is not None:
        return entry._replace(mark=entry.award.points)
    has_work = hand_in or any(score.points is not None for score in scores)
    is_marked = has_work and entry.most
    return entry._replace(mark=mark_for(scale, entry.total / entry.most)) if is_marked else entry


def scale_of(book: Markbook) -> Scale:
    return book.scale or _USUAL_SCALES.get(words.current().code, _PER_CENT)


def checked_scale(scale: Scale) -> Scale:
    if not (scale.lowest <= scale.passing <= scale.highest and scale.lowest < scale.highest):
        raise InputError(tr("The pass mark must lie between the lowest mark and the highest."))
    if not 0 < scale.step <= scale.highest - scale.lowest:
        raise InputError(tr("Round to a step such as 0.25, 0.5 or 1."))
    return scale


def mark_for(scale: Scale, share: float) -> float:
    """A half goes up. The register's workbook has the same formula."""
    edge = checked_scale(scale).passing_share / 100
    mark = scale.lowest + (scale.passing - scale.lowest) * min(share / edge, 1)
    mark += (scale.highest - scale.passing) * max((share - edge) / (1 - edge), 0)
    rounded = math.floor(round(mark / scale.step, 9) + 0.5) * scale.step
    return round(min(max(rounded, scale.lowest), scale.highest), 9)


def marked_again(book: Markbook) -> Markbook:
    """Forget the automatic points that are on record. The teacher's own points stay."""
    return replace(book, hand_ins=tuple(replace(each, earned=()) for each in book.hand_ins))


def with_award(book: Markbook, award: Award, most: float) -> Markbook:
    if award.points is not None and not 0 <= award.points <= most:
        raise InputError(tr("Type a number from 0 to {most}.", most=show(most)))

    def key(each: Award) -> object:
        return name_words(each.student), each.question, each.answer

    others = (each for each in book.awards if key(each) != key(award))
    return replace(
        book, awards=(*others, *[award] * (award.points is not None or bool(award.comment)))
    )


def with_names(book: Markbook, names: Sequence[str]) -> Markbook:
    """Those who were on the list keep their numbers, and a mended name keeps its points."""
    old, names = {work.student: work for work in book.students}, assignments.checked_names(names)
    joined, awards = [name for name in names if name not in old], book.awards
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
    return replace(book, students=tuple(old.get(name, Work(name)) for name in names), awards=awards)


class Difficulty(NamedTuple):
    """How a class fared in one question."""

    question: Answer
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
