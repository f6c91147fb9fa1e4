"""Signs of copying, which the register reports to the teacher. They never change a mark.

Each student has different numbers. So wrong answers that would be right with a classmate's numbers
were probably copied. The other sign is a written answer that two students give word for word.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.spelling import fold
from neurosim.engine.arithmetic import Array
from neurosim.language import read_number, tr
from neurosim.language.user_text import first_few
from neurosim.project.schema.lesson import Lesson, WrittenTask
from neurosim.teaching.exercises.checking import agrees, plain_number
from neurosim.teaching.exercises.wrong_rules import Finding
from neurosim.teaching.homework.marking import MarkedAnswer
from neurosim.teaching.lessons import lesson_pages

# Two honest students may well write the same few words.
_LEAST_WORDS = 6
# Chance explains one slip that fits a classmate's numbers, and often two. So it takes three, with
# most of the other cells fitting too; or two, with all of a good many cells fitting.
_MANY_SLIPS = 3
_MOST_CELLS = 0.8
_FEW_SLIPS = 2
_MANY_CELLS = 6
_MOST_NAMES_IN_NOTE = 4


class StudentAnswers(NamedTuple):
    """One student's marked answers. One who has handed nothing in still has right values."""

    name: str
    answers: Sequence[MarkedAnswer]


class _SceneCells(NamedTuple):
    """All of one student's cells in the questions of one scene, each list in the same order."""

    typed: list[str]
    findings: list[Finding]
    right_values: Array


def copying_notes(lesson: Lesson, students: Sequence[StudentAnswers]) -> list[list[str]]:
    """Return a list of notes for each student. Most of the lists are empty."""
    notes: list[list[str]] = [[] for _ in students]
    if not students:
        return notes
    questions_by_scene = defaultdict(list)
    for question, answer in enumerate(students[0].answers):
        if answer.task.asks_run_numbers:
            page = int(answer.key.partition(".")[0])
            questions_by_scene[lesson_pages.scene_page(lesson, page)].append(question)
        elif isinstance(answer.task, WrittenTask):
            for student, names in _with_same_words(lesson, students, question):
                text = tr("{n} is the same as that of {names}.", n=answer.number, names=names)
                notes[student].append(text)

    # The numbers of the suspect questions, by the student and the classmates whom they fit.
    suspect = defaultdict[tuple[int, str], list[str]](list)
    for questions in questions_by_scene.values():
        for student, names in _with_classmates_numbers(students, questions):
            answers = (students[student].answers[question] for question in questions)
            suspect[student, names] += [answer.number for answer in answers if not answer.is_blank]
    for (student, names), numbers in suspect.items():
        text = tr(
            "The answers to {n} fit the numbers of {names}.", n=", ".join(numbers), names=names
        )
        notes[student].insert(0, text)
    return notes


def _with_same_words(
    lesson: Lesson, students: Sequence[StudentAnswers], question: int
) -> Iterator[tuple[int, str]]:
    """Yield the index of each student whose written answer others gave too, with their names."""
    page_texts = (lesson_pages.localized(page.text) for page in lesson.pages)
    assignment_words = _plain_words(" ".join(page_texts))
    writers_by_words = defaultdict(list)
    for index, student in enumerate(students):
        words = _plain_words(student.answers[question].given[0])
        # Words taken from the assignment itself were not copied from a classmate.
        if len(words.split(" ")) >= _LEAST_WORDS and words not in assignment_words:
            writers_by_words[words].append(index)
    for writers in writers_by_words.values():
        for writer in writers:
            if names := _names_of_others(students, writer, writers):
                yield writer, names


def _plain_words(text: str) -> str:
    """Return a text without case, accents or punctuation."""
    return " ".join(re.findall(r"\w+", fold(text)))


def _with_classmates_numbers(
    students: Sequence[StudentAnswers], questions: list[int]
) -> Iterator[tuple[int, str]]:
    """Yield the index of each student whose answers fit classmates' numbers, with their names."""
    cells = [_scene_cells(student, questions) for student in students]
    # Of shape (students, cells).
    right_values = np.array([student_cells.right_values for student_cells in cells])
    for student in range(len(students)):
        classmates = _best_fitting_classmates(cells[student], cells, right_values)
        if names := _names_of_others(students, student, classmates):
            yield student, names


def _scene_cells(student: StudentAnswers, questions: list[int]) -> _SceneCells:
    answers = [student.answers[question] for question in questions]
    return _SceneCells(
        typed=[plain_number(text) for answer in answers for text in answer.given],
        findings=[finding for answer in answers for finding in answer.findings],
        right_values=np.hstack([answer.values for answer in answers]),
    )


def _best_fitting_classmates(
    student: _SceneCells, everyone: list[_SceneCells], right_values: Array
) -> list[int]:
    """Return the indexes of those whose numbers best explain a student's slips, beyond chance."""
    slips = [cell for cell, finding in enumerate(student.findings) if finding == "slip"]
    if len(slips) < _FEW_SLIPS:
        return []
    answered = [cell for cell, finding in enumerate(student.findings) if finding != "blank"]
    # A rough comparison with the whole class at once leaves few for the exact one, which is slow.
    typed_values = np.array([read_number(student.typed[cell]) for cell in slips])
    is_near = abs(right_values[:, slips] - typed_values) <= 0.02 + 0.1 * abs(typed_values)
    fits = {}
    for index in np.flatnonzero(is_near.sum(axis=1) >= _FEW_SLIPS).tolist():
        classmate = everyone[index]
        explained = sum(agrees(student.typed[cell], classmate.right_values[cell]) for cell in slips)
        if explained < _FEW_SLIPS:
            continue
        # The classmate's own slips may have been copied as well.
        matching = sum(
            student.typed[cell] == classmate.typed[cell]
            or agrees(student.typed[cell], classmate.right_values[cell])
            for cell in answered
        )
        fits_wholly = matching == len(answered) and matching >= _MANY_CELLS
        fits_mostly = explained >= _MANY_SLIPS and matching >= _MOST_CELLS * len(answered)
        if fits_wholly or fits_mostly:
            fits[index] = (explained, matching)
    return [index for index, fit in fits.items() if fit == max(fits.values())]


def _names_of_others(students: Sequence[StudentAnswers], student: int, group: Iterable[int]) -> str:
    """Return the names in a group as a short list in words, leaving out the student's own."""
    names = dict.fromkeys(students[index].name for index in group)
    return first_few(
        [name for name in names if name != students[student].name], _MOST_NAMES_IN_NOTE
    )
