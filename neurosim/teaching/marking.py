"""Marking a folder of hand-ins against the teacher's original."""

import os
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.language import InputError, show, tr
from neurosim.language.file_errors import cannot_open
from neurosim.project import files, folders
from neurosim.project.document import AnswerTask, AnyTask, ChoiceTask, Lesson, Project
from neurosim.teaching import lessons
from neurosim.teaching.tasks import has_key, questions

MOST_FILES = 2000
FIRST_TASK_COLUMN = 3


class Marked(NamedTuple):
    file: str
    student: str = ""
    # For each task: its points, or the words of an answer that the teacher must read.
    marks: tuple[float | str, ...] = ()
    # For each task: what the student answered, where that was not right.
    remarks: tuple[str, ...] = ()
    trouble: str = ""

    @property
    def total(self) -> float:
        return round(sum(mark for mark in self.marks if not isinstance(mark, str)), 2)


def mark_folder(original: Project, folder: str, progress: Callable[[float], None]) -> list[Marked]:
    """Each project in the folder, or one level down, where a school's platform often puts them."""
    try:
        paths, inside = folders.projects_in(folder), folders.folders_in(folder)
    except OSError as error:
        raise cannot_open(folder, error) from error
    rows = []
    for each in inside:
        try:
            paths += folders.projects_in(each)
        except OSError as error:
            rows.append(Marked(os.path.basename(each), trouble=str(cannot_open(each, error))))
    if not (paths or rows) or len(paths) > MOST_FILES:
        raise InputError(tr("Choose a folder with from 1 to {n} hand-ins.", n=MOST_FILES))
    for number, path in enumerate(sorted(paths)):
        progress(number / len(paths))
        name = os.path.relpath(path, folder)
        try:
            rows.append(Marked(name, *mark(original, files.load(path))))
        except InputError as error:
            rows.append(Marked(name, trouble=str(error)))
    names = Counter(lessons.name_key(row.student) for row in rows if row.student)
    twice = tr("Another hand-in has the same name.")
    rows = [
        row._replace(trouble=twice) if names[lessons.name_key(row.student)] > 1 else row
        for row in rows
    ]
    return sorted(rows, key=lambda row: (not row.student, row.student.casefold()))


def mark_editions(
    editions: list[Project], folder: str, progress: Callable[[float], None]
) -> list[tuple[Project, list[Marked]]]:
    """A table for each edition that was answered. The first also lists what fits none."""
    tables = [(edition, mark_folder(edition, folder, progress)) for edition in editions]
    marked = {row.file for _, rows in tables for row in rows if row.student}
    tables = [table for table in tables if any(row.student for row in table[1])] or tables[:1]
    return [
        (edition, [row for row in rows if row.student or not (number or row.file in marked)])
        for number, (edition, rows) in enumerate(tables)
    ]


def mark(
    original: Project, hand_in: Project
) -> tuple[str, tuple[float | str, ...], tuple[str, ...]]:
    """Only the name and the answers are the student's. All else is the original's."""
    lesson = original.lesson
    assert lesson
    if not hand_in.lesson or not hand_in.lesson.homework:
        raise InputError(tr("This is not a hand-in."))
    if _questions_only(hand_in.lesson) != _questions_only(lesson):
        raise InputError(tr("It answers another assignment, or another version of this one."))
    if not hand_in.work.student.strip():
        raise InputError(tr("It has no student's name."))
    personal = replace(original, lesson=replace(lesson, homework=True), work=hand_in.work)
    answers = dict(hand_in.work.answers)
    marks: list[float | str] = []
    remarks = []
    for number, page in enumerate(lesson.pages):
        if not page.tasks:
            continue
        run, step = lessons.scene_run(personal, number)
        for question in questions(lesson, number, run, step):
            task, share = question.task, question.share(answers)
            words = answers.get(question.key, "")
            if isinstance(task, ChoiceTask):
                options = {str(n): lessons.worded(text) for n, text in enumerate(task.options)}
                words = options.get(words, "")
            marks.append(words if share is None else round(share * task.points, 2))
            shown = words if share is not None and isinstance(task, ChoiceTask | AnswerTask) else ""
            remarks.append("\n".join(question.corrections(answers)) or shown)
    return hand_in.work.student, tuple(marks), tuple(remarks)


def class_table(lesson: Lesson, rows: list[Marked]) -> tuple[list[str], list[list[float | str]]]:
    tasks = [
        (f"{p}.{t}", task)
        for p, page in enumerate(lesson.pages, 1)
        for t, task in enumerate(page.tasks, 1)
    ]
    titles = [
        f"{number} ({show(task.points)}) {lessons.worded(task.ask)}".strip()
        for number, task in tasks
    ]
    most = sum(task.points for _, task in tasks if has_key(task))
    header = [tr("Student"), f"{tr('Points')} ({show(most)})", tr("Problem"), *titles, tr("File")]
    blank = [""] * len(tasks)
    return header, [
        [r.student or r.file, r.total if r.student else "", r.trouble, *(r.marks or blank), r.file]
        for r in rows
    ]


def _questions_only(lesson: Lesson) -> object:
    """The teacher may mend wording and points after handing out, but not scenes or tasks."""

    def unworded(task: AnyTask) -> AnyTask:
        task = replace(task, ask="", points=0)
        return replace(task, options=()) if isinstance(task, ChoiceTask) else task

    pages = lessons.without_key(lesson).pages
    return [(page.scene, [*map(unworded, page.tasks)]) for page in pages]
