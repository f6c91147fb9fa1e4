"""A student's answers, and the teacher's record of a class. Their fields are keys of the file.

The record is kept in the "original", which is the teacher's own copy of the homework.
"""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from neurosim.engine.settings import Record
from neurosim.language import InputError, show_count, tr

MOST_STUDENTS = 1000
# A longer name is cut short when it is typed or listed, and refused in a hand-in.
MOST_NAME_LETTERS = 80
MOST_HAND_INS = 2000

Draw = Annotated[int, Meta(ge=0, le=10**12)]
Points = Annotated[float, Meta(ge=0, le=10**5)]
Time = Annotated[datetime, Meta(tz=True)]


class StudentWork(Record, frozen=True):
    """A student's name, and the answers that they have given in a lesson."""

    student: str = ""
    # The key of a task, or of a cell in a task's table, with the text that was answered.
    answers: tuple[tuple[str, str], ...] = ()
    # A random number that, with the name, seeds this student's exercises.
    # Homework from before 0.2 has none.
    draw: Draw | None = None


class Earned(Record, frozen=True):
    """What one answer earned when it was marked. Later rules of marking do not change it."""

    question: str
    # The share of the question's points, or None if only a teacher can mark it.
    share: Annotated[float, Meta(ge=0, le=1)] | None = None
    # A digest of the author's right answer. If that is mended, the answer is marked again.
    right: str = ""


class HandIn(Record, frozen=True):
    """One file that a student handed in. A web page saves `assignment`, `work` and `saved`."""

    # The digest of the questions that it answers.
    assignment: str = ""
    work: StudentWork = StudentWork()
    # It comes from a web page, which leaves out the questions that need the simulator.
    is_page: bool = False
    file: str = ""
    # Why the file could not be read.
    trouble: str = ""
    # When a web page saved it, by the student's clock.
    saved: Time | None = None
    # The date of the file when it was first read, which is used if `saved` is None.
    file_date: Time | None = None
    # The teacher has chosen it to count, in place of the student's latest.
    is_chosen: bool = False
    # Empty until it has been marked. It is None only in an original that 0.2 saved.
    earned: tuple[Earned, ...] | None = None


class Award(Record, frozen=True):
    """Points or a comment that the teacher gave by hand. They hold while the answer is the same."""

    student: str
    # The question's key. It is empty for the final mark.
    question: str = ""
    # A digest of the answer. It is empty for work on paper.
    answer: str = ""
    points: Points | None = None
    comment: str = ""


class MarkScale(Record, frozen=True):
    """Marks rise evenly from `lowest` to `passing`, and from there to `highest`."""

    highest: Points
    passing: Points
    # Marks are rounded to a multiple of this.
    step: Points
    lowest: Points = 0
    # The per cent of the points that earns the pass mark.
    passing_share: Annotated[float, Meta(gt=0, lt=100)] = 60


class Markbook(Record, frozen=True):
    """The teacher's record of one piece of homework: the class, its hand-ins and its marks."""

    # The class list, with no answers. Those added after handing out have no draw.
    students: Annotated[tuple[StudentWork, ...], Meta(max_length=MOST_STUDENTS)] = ()
    hand_ins: Annotated[tuple[HandIn, ...], Meta(max_length=MOST_HAND_INS)] = ()
    awards: tuple[Award, ...] = ()
    # None means the usual scale of the current language.
    scale: MarkScale | None = None
    # The seed of the handing out. Another seed gives the class other numbers.
    seed: Annotated[int, Meta(ge=0, le=2**53)] = 0


def check_class_size(count: int, least: int = 1) -> None:
    """Raise InputError unless the number of students is from `least` to `MOST_STUDENTS`."""
    if not least <= count <= MOST_STUDENTS:
        raise InputError(tr("Ask for 1 to {n} students.", n=show_count(MOST_STUDENTS)))
