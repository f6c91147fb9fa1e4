"""The register: a table with a row for each student, and points for each question and a mark.

`marker.py` builds it from the markbook. The marking window, the workbook, the feedback sheets and
`neurosim mark` show it. It is never saved.

A lesson that ships with neurosim may differ between releases. Each such version is an "edition",
and each edition that students answered has a register of its own.
"""

from collections import Counter
from typing import NamedTuple

from neurosim.language import tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import Award, HandIn, MarkScale, StudentWork
from neurosim.teaching.homework.marking import MarkedAnswer


class Score(NamedTuple):
    """One student's points for one question."""

    answer: MarkedAnswer
    # None while it waits for the teacher to read it, or if it does not count.
    points: float | None
    # Whether the question is part of this student's total. Paper and web pages leave some out.
    counts: bool
    # The teacher's own points and comment; or an empty award, ready to be filled in.
    award: Award
    # Whether its points are those recorded at the first marking, and today's rules give others.
    is_outdated: bool = False

    @property
    def is_unread(self) -> bool:
        """Whether the teacher has yet to give it points."""
        return self.counts and self.points is None


class RegisterRow(NamedTuple):
    """One student's row. A file that cannot be marked may have a row too, with no scores."""

    name: str
    # The hand-in that counts, if there is one.
    hand_in: HandIn | None
    work: StudentWork
    scores: tuple[Score, ...] = ()
    mark: float | None = None
    # The teacher's own final mark, and comment.
    award: Award = Award(student="")
    # What the teacher should know. They may name other students.
    notes: tuple[str, ...] = ()
    # The kinds of those notes, a word or two each, for a narrow column. Each kind appears once,
    # and the routine ones come last.
    labels: tuple[str, ...] = ()
    # All of the student's hand-ins, from the earliest, whether or not they count.
    versions: tuple[HandIn, ...] = ()
    # Marking it again would change its points, or would leave it unmarked.
    is_outdated: bool = False

    @property
    def total(self) -> float:
        """The points that the student has earned."""
        return round(sum(score.points or 0 for score in self.scores), 6)

    @property
    def most(self) -> float:
        """The points that the student could have earned, in the questions that count."""
        return round(sum(score.answer.task.points for score in self.scores if score.counts), 6)

    @property
    def unread(self) -> list[str]:
        """The numbers of the questions to which the teacher has yet to give points."""
        return [score.answer.number for score in self.scores if score.is_unread]


class Register(NamedTuple):
    """The rows of all the students who answered one edition of a lesson."""

    # That edition, with its answer key.
    original: Project
    # An unanswered copy of each question, for the headings of the columns.
    questions: list[MarkedAnswer]
    scale: MarkScale
    entries: list[RegisterRow]


class Difficulty(NamedTuple):
    """How a class fared in one question."""

    question: MarkedAnswer
    # The mean share of its points; None if nobody has any yet.
    share: float | None
    # Each mistake with how many students made it, the commonest first.
    mistakes: list[tuple[str, int]]


def difficulties(register: Register) -> list[Difficulty]:
    """Return how the class fared in each question: the hardest first, and the unmarked last."""
    found = [_difficulty(register, index) for index in range(len(register.questions))]
    return sorted(found, key=lambda item: (item.share is None, item.share or 0))


def time_of(hand_in: HandIn) -> str:
    """Return when a hand-in was saved, or else its file's date, as text; "" if neither is known."""
    time = hand_in.saved or hand_in.file_date
    return time.replace(tzinfo=None).isoformat(" ", "minutes") if time else ""


def _difficulty(register: Register, index: int) -> Difficulty:
    question = register.questions[index]
    points = []
    mistakes = Counter[str]()
    for row in register.entries:
        if not row.scores or not row.scores[index].counts:
            continue
        score = row.scores[index]
        if score.points is not None:
            points.append(score.points)
        mistake = tr("Left blank") if score.answer.is_blank else score.answer.mistake
        if row.hand_in and mistake:
            mistakes[mistake] += 1
    most = question.task.points * len(points)
    share = sum(points) / most if most else None
    return Difficulty(question, share, mistakes.most_common())
