"""Making a class list: checking the names, and choosing a draw for each student.

A *draw* is a whole number that, together with a name, picks a student's starting weights (see
`exercises/student_starts.py`). Several draws are tried for each student, so that classmates'
answers differ and cannot be copied.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from neurosim.language import InputError, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import TableTask
from neurosim.project.schema.markbook import MOST_NAME_LETTERS, StudentWork, check_class_size
from neurosim.teaching.homework.assignments import lesson_of, questions_for
from neurosim.teaching.homework.students import name_words
from neurosim.teaching.lessons.digests import digest, digest_of
from neurosim.teaching.lessons.questions import Question
from neurosim.teaching.step_table import StepTable

# How many draws are tried for a student, in search of answers that nobody else has.
DRAWS = 12
# Two tables that end alike matter this many times more than two equal sets of single numbers.
_TABLE_REPEAT_COST = 100


class _FinalAnswers(NamedTuple):
    """The right answers that a table ends on; or all the single numbers asked of one scene."""

    is_table: bool
    question_key: str
    values: tuple[float, ...]


class _TriedDraw(NamedTuple):
    """One possible draw for a student, and how much its answers repeat those of classmates."""

    work: StudentWork
    answers: list[_FinalAnswers]
    repeat_cost: int


def first_draw(original: Project, seed: int) -> int:
    """Return the first draw to try. Another lesson, or another seed for a resit, has another."""
    return int(digest_of((digest(lesson_of(original)), seed)), 16) % 10**9


def class_list(original: Project, names: Sequence[str], seed: int = 0) -> tuple[StudentWork, ...]:
    """Return each name with the draw whose answers are least like those of the names before it."""
    names = checked_names(names)
    first = first_draw(original, seed)
    used = Counter[_FinalAnswers]()
    students = []
    for name in names:
        best = _best_draw(original, name, range(first, first + DRAWS), used)
        used.update(best.answers)
        students.append(best.work)
    return tuple(students)


def checked_names(names: Sequence[str]) -> list[str]:
    """Return the names with tidy spaces. Raise InputError for too many, or for one given twice."""
    check_class_size(len(names), least=0)
    tidied = [" ".join(name.split())[:MOST_NAME_LETTERS] for name in names]
    counts = Counter(name_words(name) for name in tidied)
    repeated = next((name for name in tidied if counts[name_words(name)] > 1), None)
    if repeated:
        text = tr(
            "“{name}” is in the list twice. Add an initial or a number to one.", name=repeated
        )
        raise InputError(text)
    return tidied


def _best_draw(
    original: Project, name: str, draws: range, used: Counter[_FinalAnswers]
) -> _TriedDraw:
    """Return the earliest of the draws that repeat the used answers least."""
    tried = []
    for draw in draws:
        work = StudentWork(name, draw=draw)
        answers = _final_answers(questions_for(original, work))
        cost = sum(used[group] * (_TABLE_REPEAT_COST if group.is_table else 1) for group in answers)
        tried.append(_TriedDraw(work, answers, cost))
        if cost == 0:
            break
    return min(tried, key=lambda attempt: attempt.repeat_cost)


def _final_answers(questions: list[Question]) -> list[_FinalAnswers]:
    tables = []
    single_numbers: dict[StepTable, list[Question]] = {}
    for question in questions:
        if isinstance(question.task, TableTask):
            tables.append(_end_of_table(question))
        elif question.task.asks_run_numbers:
            single_numbers.setdefault(question.table, []).append(question)
    scenes = []
    for asked in single_numbers.values():
        values = tuple(round(question.value(question.all_blanks[0]), 4) for question in asked)
        scenes.append(_FinalAnswers(is_table=False, question_key=asked[0].key, values=values))
    return tables + scenes


def _end_of_table(question: Question) -> _FinalAnswers:
    """Return a table's last new weights, or all of its numbers if it asks for no weights."""
    blanks = question.all_blanks
    last_example = blanks[-1].example
    last_weights = [
        blank for blank in blanks if blank.example == last_example and blank.quantity.kind == "new"
    ]
    values = tuple(round(question.value(blank), 4) for blank in last_weights or blanks)
    return _FinalAnswers(is_table=True, question_key=question.key, values=values)
