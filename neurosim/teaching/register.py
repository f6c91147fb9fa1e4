"""A class's register: each student's points, the teacher's own among them, and the mark."""

import difflib
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.language import InputError, show, tr, words
from neurosim.project.document import Project
from neurosim.project.markbook import MOST_HAND_INS, Award, HandIn, Markbook, Scale, Work
from neurosim.teaching import assignments, copying, course
from neurosim.teaching.assignments import digest_of, name_words
from neurosim.teaching.hand_ins import sender, too_many
from neurosim.teaching.marking import Answer, marked

_USUAL_SCALES = {"it": Scale(10, 6, 0.25)}
_PER_CENT = Scale(100, 60, 1)


class Score(NamedTuple):
    answer: Answer
    # None while it waits to be read, or if it does not count for this student.
    points: float | None
    counts: bool
    # As it stands, or as it would be recorded.
    award: Award

    @property
    def is_unread(self) -> bool:
        return self.counts and self.points is None


class Entry(NamedTuple):
    """A row of the register. A file that cannot be marked has no scores."""

    name: str
    hand_in: HandIn | None
    work: Work
    scores: tuple[Score, ...] = ()
    mark: float | None = None
    # The teacher's own final mark, and comment.
    award: Award = Award("")
    # What the teacher should know. They may name other students.
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> float:
        return round(sum(score.points or 0 for score in self.scores), 6)

    @property
    def most(self) -> float:
        return round(sum(s.answer.task.points for s in self.scores if s.counts), 6)

    @property
    def unread(self) -> list[str]:
        return [s.answer.number for s in self.scores if s.is_unread]


class Register(NamedTuple):
    # The edition of the lesson that it is for.
    original: Project
    # With no answers.
    questions: list[Answer]
    scale: Scale
    entries: list[Entry]


class Marker:
    """It remembers what it has marked, so that a change of points costs no new working."""

    def __init__(self, original: Project) -> None:
        assignments.lesson_of(original)
        self._editions = {
            assignments.digest(assignments.lesson_of(each)): each
            for each in reversed([*course.editions(original)])
        }
        self._own = assignments.digest(assignments.lesson_of(original))
        self._old = assignments.digest(assignments.lesson_of(original), is_old=True)
        self._marked: dict[tuple[str, Work], list[Answer]] = {}
        self._copied: dict[object, list[list[str]]] = {}

    def registers(
        self, book: Markbook, progress: Callable[[float], object] = lambda _: None
    ) -> list[Register]:
        """One for each edition that was answered. The first also lists what fits none."""
        hand_ins = [*map(self._recognised, book.hand_ins)]
        answered = [each.assignment for each in hand_ins if each.assignment in self._editions]
        keys = sorted({*answered} or {self._own}, key=lambda key: key != self._own)
        names = [work.student for work in book.students]
        rows = [(_listed(each, names), each) for each in hand_ins]
        present = {name for name, each in rows if each.assignment in keys}
        troubles = [
            (name, self._trouble(each)) for name, each in rows if each.assignment not in keys
        ]
        absent = [work for work in book.students if work.student not in present]
        registers = []
        for key in keys:
            own = [(name, each, each.work) for name, each in rows if each.assignment == key]
            others = [(work.student, None, work) for work in absent] if key == keys[0] else []
            registers.append(self._register(key, book, [*own, *others], progress))
        entries = registers[0].entries
        for name, hand_in in troubles:
            own_row = (k for k, e in enumerate(entries) if e.name == name and not e.hand_in)
            entry = Entry(name or hand_in.file, hand_in, Work(), notes=(hand_in.trouble,))
            if (k := next(own_row, None)) is not None and entries[k].mark is None:
                entries[k] = entries[k]._replace(notes=(f"{hand_in.file}: {hand_in.trouble}",))
            else:
                entries.append(entry._replace(name=hand_in.file))
        return registers

    def _recognised(self, hand_in: HandIn) -> HandIn:
        if not (hand_in.trouble or hand_in.is_page or hand_in.work.answers):
            # In a shared folder, an absent student's project is there too.
            trouble = tr("No question is answered. If it was handed in blank, type its mark.")
            return replace(hand_in, assignment="", trouble=trouble)
        is_old = hand_in.assignment == self._old and hand_in.work.draw is None
        return replace(hand_in, assignment=self._own) if is_old else hand_in

    def _trouble(self, hand_in: HandIn) -> HandIn:
        other = tr("It answers another assignment, or another version of this one.")
        return replace(hand_in, trouble=hand_in.trouble or other)

    def _answers(self, key: str, work: Work) -> list[Answer]:
        if (key, work) not in self._marked:
            self._marked[key, work] = marked(self._editions[key], work)
        return self._marked[key, work]

    def _register(
        self,
        key: str,
        book: Markbook,
        rows: Sequence[tuple[str, HandIn | None, Work]],
        progress: Callable[[float], object],
    ) -> Register:
        original, scale, students = self._editions[key], scale_of(book), []
        typed = assignments.first_draw(original, book.seed)
        for number, (name, hand_in, work) in enumerate(rows):
            progress(number / len(rows))
            # One who joined the list later could only have typed their name into the project.
            own = work if hand_in or work.draw is not None else replace(work, draw=typed)
            students.append((name, self._answers(key, own)))
        if (same := (key, *rows)) not in self._copied:
            self._copied[same] = copying.notes(assignments.lesson_of(original), students)
        awards = {(name_words(a.student), a.question, a.answer): a for a in book.awards}
        names, entries = Counter(name_words(name) for name, _ in students), []
        for (name, hand_in, work), (_, answers), copied in zip(
            rows, students, self._copied[same], strict=True
        ):
            entry = _entry(name, hand_in, work, answers, awards, scale)
            twice = [tr("Another hand-in has the same name.")] * (names[name_words(name)] > 1)
            entries.append(entry._replace(notes=(*copied, *twice, *_notes(entry, book))))
        places = {work.student: place for place, work in enumerate(book.students)}
        entries.sort(key=lambda entry: (places.get(entry.name, len(places)), entry.name.casefold()))
        return Register(original, self._answers(key, Work()), scale, entries)


def _is_same_person(one: str, other: str) -> bool:
    """A second first name is often left out."""
    shorter, longer = sorted(map(name_words, (one, other)), key=len)
    return shorter == longer or (len(shorter) > 1 and shorter < longer)


def _listed(hand_in: HandIn, names: Sequence[str]) -> str:
    """Its student's name as the class list has it, if it is there."""
    name = hand_in.work.student or sender(hand_in, names)
    alike = [listed for listed in names if _is_same_person(listed, name)]
    exact = [listed for listed in alike if name_words(listed) == name_words(name)]
    return (exact or alike)[0] if len(exact or alike) == 1 else name


def _entry(
    name: str,
    hand_in: HandIn | None,
    work: Work,
    answers: list[Answer],
    awards: dict[tuple[frozenset[str], str, str], Award],
    scale: Scale,
) -> Entry:
    def award(question: str, given: object) -> Award:
        """Under the name that was typed, which no change to the class list alters."""
        answer = digest_of(given) if hand_in else ""
        blank = Award(work.student, question, answer)
        return awards.get((name_words(work.student), question, answer), blank)

    scores = []
    for answer in answers:
        own, most = award(answer.key, answer.given), answer.task.points
        is_asked = not answer.needs_simulator or bool(hand_in and not hand_in.is_page)
        earned = round(answer.share * most, 2) if answer.share is not None and hand_in else None
        points = min(own.points, most) if own.points is not None else earned if is_asked else None
        scores.append(Score(answer, points, is_asked or points is not None, own))
    entry = Entry(name, hand_in, work, tuple(scores), award=award("", work.answers))
    if entry.award.points is not None:
        return entry._replace(mark=entry.award.points)
    has_work = hand_in or any(score.points is not None for score in scores)
    is_marked = has_work and entry.most
    return entry._replace(mark=mark_for(scale, entry.total / entry.most)) if is_marked else entry


def _notes(entry: Entry, book: Markbook) -> Iterator[str]:
    hand_in, names = entry.hand_in, [work.student for work in book.students]
    if not hand_in and entry.mark is None:
        yield tr("Nothing handed in.")
        return
    if entry.award.points is not None:
        yield tr("The mark is the teacher's own.")
    elif entry.unread:
        yield tr("Not final. Still to mark: {all}.", all=", ".join(entry.unread))
    if left_out := [score.answer.number for score in entry.scores if not score.counts]:
        yield tr("Marked without {all}.", all=", ".join(left_out))
    if not hand_in:
        return
    standing = {entry.award.question: entry.award} | {s.answer.key: s.award for s in entry.scores}
    if any(
        award.points is not None
        and award.question in standing
        and standing[award.question].points is None
        and name_words(award.student) == name_words(entry.work.student)
        for award in book.awards
    ):
        yield tr("Your earlier points were for other answers, and do not count here.")
    if names and entry.name not in names:
        yield tr("Not in the class list.")
    if (sent := sender(hand_in, names)) and not _is_same_person(sent, entry.name):
        yield tr("The file came from {name}.", name=sent)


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


def with_hand_ins(book: Markbook, new: Sequence[HandIn]) -> Markbook:
    """A file that was read before changes nothing, and a fuller one takes a draft's place."""
    names, read = [work.student for work in book.students], {each.file for each in new}
    kept: dict[object, list[HandIn]] = {}
    for each in (*(old for old in book.hand_ins if not (old.trouble and old.file in read)), *new):
        sent = sender(each, names)
        sent = "" if _is_same_person(sent, each.work.student) else sent
        whose = name_words(each.work.student), each.work.draw, each.assignment, each.is_page, sent
        same = kept.setdefault(each.file if each.trouble else whose, [])
        answers = {*each.work.answers}
        if not any(answers <= {*other.work.answers} for other in same):
            same[:] = [*(other for other in same if not answers > {*other.work.answers}), each]
    if sum(map(len, kept.values())) > MOST_HAND_INS:
        raise too_many()
    return replace(book, hand_ins=tuple(each for same in kept.values() for each in same))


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
        same = [name for name in joined if _is_same_person(name, gone)]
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
