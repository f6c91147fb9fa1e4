"""Facts for the teacher: answers that fit another student's numbers, and words given twice."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from neurosim.data.preparation.spelling import fold
from neurosim.language import read_number, tr
from neurosim.language.user_text import few
from neurosim.project.schema.lesson import Lesson, WrittenTask
from neurosim.teaching.exercises.checking import agrees, plain_number
from neurosim.teaching.homework.marking import MarkedAnswer
from neurosim.teaching.lessons import lesson_pages

# A student's name, and their answers. One who has handed nothing in still has numbers.
Student = tuple[str, Sequence[MarkedAnswer]]

# Two honest students may well write the same few words.
_LEAST_WORDS = 6
# Chance explains one slip, and often two. It takes three, and most of the other numbers too; or
# two, and all of a good many.
_LEAST_SLIPS, _MOST_OF, _GOOD_MANY = 3, 0.8, 6


def notes(lesson: Lesson, students: Sequence[Student]) -> list[list[str]]:
    """For each student."""
    found: list[list[str]] = [[] for _ in students]
    scenes = defaultdict(list)
    for place, answer in enumerate(students[0][1] if students else ()):
        if answer.task.asks_run_numbers:
            scenes[lesson_pages.scene_page(lesson, int(answer.key.partition(".")[0]))].append(place)
        elif isinstance(answer.task, WrittenTask):
            for own, others in _same_words(lesson, students, place):
                text = tr("{n} is the same as that of {names}.", n=answer.number, names=others)
                found[own].append(text)
    fitting = defaultdict[tuple[int, str], list[str]](list)
    for places in scenes.values():
        for own, others in _fitting(students, places):
            given = (students[own][1][place] for place in places)
            fitting[own, others] += [answer.number for answer in given if not answer.is_blank]
    for (own, others), numbers in fitting.items():
        text = tr(
            "The answers to {n} fit the numbers of {names}.", n=", ".join(numbers), names=others
        )
        found[own].insert(0, text)
    return found


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _same_words(
    lesson: Lesson, students: Sequence[Student], place: int
) -> Iterator[tuple[int, str]]:
    """Words taken from the assignment itself are nobody's."""
    printed = _words(" ".join(lesson_pages.worded(page.text) for page in lesson.pages))
    writers = defaultdict(list)
    for own, (_, answers) in enumerate(students):
        words = _words(answers[place].given[0])
        if words.count(" ") + 1 >= _LEAST_WORDS and words not in printed:
            writers[words].append(own)
    for group in writers.values():
        for own in group:
            if others := _others(students, own, group):
                yield own, others


def _fitting(students: Sequence[Student], places: list[int]) -> Iterator[tuple[int, str]]:
    values = np.array([np.hstack([each[p].values for p in places]) for _, each in students])
    texts = [[plain_number(k) for p in places for k in each[p].given] for _, each in students]
    for own, (_, answers) in enumerate(students):
        findings = [found for place in places for found in answers[place].findings]
        slips = [k for k, found in enumerate(findings) if found == "slip"]
        if len(slips) < _LEAST_SLIPS - 1:
            continue
        given = [k for k, found in enumerate(findings) if found != "blank"]
        typed = np.array([read_number(texts[own][k]) for k in slips])
        is_near = abs(values[:, slips] - typed) <= 0.02 + 0.1 * abs(typed)
        fits = {}
        for other in np.flatnonzero(is_near.sum(axis=1) >= _LEAST_SLIPS - 1).tolist():
            explained = sum(agrees(texts[own][k], values[other, k]) for k in slips)
            if explained < _LEAST_SLIPS - 1:
                continue
            # The other's own slips may have been copied as well.
            alike = sum(
                texts[own][k] == texts[other][k] or agrees(texts[own][k], values[other, k])
                for k in given
            )
            is_whole = alike == len(given) >= _GOOD_MANY
            if is_whole or (explained >= _LEAST_SLIPS and alike >= _MOST_OF * len(given)):
                fits[other] = explained, alike
        best = [other for other in fits if fits[other] == max(fits.values())]
        if others := _others(students, own, best):
            yield own, others


def _others(students: Sequence[Student], own: int, group: list[int]) -> str:
    return few([*dict.fromkeys(n for k in group if (n := students[k][0]) != students[own][0])], 4)
