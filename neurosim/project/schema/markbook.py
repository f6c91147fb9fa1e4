"""A student's answers, and what the teacher's original keeps of a class's."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta

from neurosim.engine.settings import Record
from neurosim.language import InputError, show_count, tr

MOST_STUDENTS = 1000
MOST_HAND_INS = 2000

Draw = Annotated[int, Meta(ge=0, le=10**12)]
Points = Annotated[float, Meta(ge=0, le=10**5)]
Time = Annotated[datetime, Meta(tz=True)]


class StudentWork(Record, frozen=True):
    """A student's part of a lesson."""

    student: str = ""
    # By task, or by cell of a task's table.
    answers: tuple[tuple[str, str], ...] = ()
    # With the name, it picks the student's numbers. Homework from before 0.2 has none.
    draw: Draw | None = None


class Earned(Record, frozen=True):
    """What one answer earned when it was marked. Later rules of marking do not change it."""

    question: str
    # Of the question's points; None for what only a teacher can mark.
    share: Annotated[float, Meta(ge=0, le=1)] | None = None
    # A digest of the author's right answer. If that is mended, the answer is marked again.
    right: str = ""


class HandIn(Record, frozen=True):
    """What was read from one file. A web page saves `assignment`, `work` and `saved`."""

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
    # The date of the file when it was first read, which stands in for that.
    file_date: Time | None = None
    # The teacher has chosen it to count, in place of the student's latest.
    is_chosen: bool = False
    # Empty until it has been marked. It is None only in an original that 0.2 saved.
    earned: tuple[Earned, ...] | None = None


class Award(Record, frozen=True):
    """The teacher's own points or comment. They hold for as long as the answer is the same."""

    student: str
    # A question's key; nothing for the final mark.
    question: str = ""
    # A digest of the answer; nothing for work on paper.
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
    # The class list, with no answers. Those added after handing out have no draw.
    students: Annotated[tuple[StudentWork, ...], Meta(max_length=MOST_STUDENTS)] = ()
    hand_ins: Annotated[tuple[HandIn, ...], Meta(max_length=MOST_HAND_INS)] = ()
    awards: tuple[Award, ...] = ()
    # Without one, the usual scale of the language in force.
    scale: MarkScale | None = None
    # What it was handed out with. Another seed gives the class other numbers.
    seed: Annotated[int, Meta(ge=0, le=2**53)] = 0


def check_class_size(count: int, least: int = 1) -> None:
    if not least <= count <= MOST_STUDENTS:
        raise InputError(tr("Ask for 1 to {n} students.", n=show_count(MOST_STUDENTS)))
