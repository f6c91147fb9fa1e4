"""Keeping a student's answers through undo and redo, and through edits to the lesson.

An answer is saved under the numbers of its page and task (see `questions.py`), so its key must
change when pages or tasks move.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from neurosim.project.schema.document import FINDINGS, Project
from neurosim.project.schema.lesson import Lesson

# An answer's key. Files of format 1 have keys with no task, and only a number's key has a blank.
_ANSWER_KEY = re.compile(r"(?P<page>[0-9]{1,3})(?:\.(?P<task>[0-9]{1,3}))?(?P<blank>:.*)?")


def keep_through_undo(restored: Project, current: Project) -> Project:
    """Return the project that undo or redo restores, with what those must not take away.

    That is the answers, the results, the view, and the record that the test set has been seen.
    """
    kept = {field: getattr(current, field) for field in ("view", *FINDINGS)}
    if current.data.columns == restored.data.columns:
        kept["test_opened"] = max(current.test_opened, restored.test_opened)
    current_answers = current.work.answers
    if restored.lesson:
        current_answers = with_edited_lesson(current, restored.lesson).work.answers
    answers = dict(restored.work.answers) | dict(current_answers)
    return replace(restored, work=replace(current.work, answers=tuple(answers.items())), **kept)


def with_edited_lesson(project: Project, lesson: Lesson) -> Project:
    """Return the project with a new version of its lesson, and each answer under its new key.

    The answers to a page or a task that was removed are dropped.
    """
    if not project.lesson or lesson is project.lesson:
        return replace(project, lesson=lesson)
    old_pages = project.lesson.pages
    new_page_of = _new_places(old_pages, lesson.pages)
    new_task_of = {
        old: _new_places(old_pages[old].tasks, lesson.pages[new].tasks)
        for old, new in new_page_of.items()
    }
    answers = []
    for key, text in project.work.answers:
        match = _ANSWER_KEY.fullmatch(key)
        if not match or int(match["page"]) not in new_page_of:
            continue
        page = int(match["page"])
        new_key = str(new_page_of[page])
        if match["task"]:
            new_task = new_task_of[page].get(int(match["task"]))
            if new_task is None:
                continue
            new_key += f".{new_task}"
        answers.append((new_key + (match["blank"] or ""), text))
    return replace(project, lesson=lesson, work=replace(project.work, answers=tuple(answers)))


def _new_places(old: Sequence[object], new: Sequence[object]) -> dict[int, int]:
    """Return each item's index in `new`, by its index in `old`.

    An unchanged item is the same object in both. The others were edited, and are paired in order.
    """
    new_index = {id(item): index for index, item in enumerate(new)}
    places = {index: new_index[id(item)] for index, item in enumerate(old) if id(item) in new_index}
    unmatched_old = [index for index in range(len(old)) if index not in places]
    unmatched_new = sorted(set(range(len(new))) - set(places.values()))
    return places | dict(zip(unmatched_old, unmatched_new, strict=False))
