"""Keeping a student's answers through undo, and through changes to the lesson."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from neurosim.project.schema.document import FINDINGS, Project
from neurosim.project.schema.lesson import Lesson

# A task's page and number, or a scene's page; then the blank, if there is one.
_KEY = re.compile(r"([0-9]{1,3})(?:\.([0-9]{1,3}))?(:.*)?")


def keep_through_undo(there: Project, here: Project) -> Project:
    """`there`, reached by undo or redo, which take no answer away and unsee no test set."""
    lasting = {key: getattr(here, key) for key in ("view", *FINDINGS)}
    if here.data.columns == there.data.columns:
        lasting["test_opened"] = max(here.test_opened, there.test_opened)
    later = with_edited_lesson(here, there.lesson).work if there.lesson else here.work
    answers = dict(there.work.answers) | dict(later.answers)
    return replace(there, work=replace(here.work, answers=tuple(answers.items())), **lasting)


def with_edited_lesson(project: Project, lesson: Lesson) -> Project:
    """With an edited lesson, in which each answer has followed its question."""
    if not project.lesson or lesson is project.lesson:
        return replace(project, lesson=lesson)
    old, answers = project.lesson.pages, []
    pages = _places(old, lesson.pages)
    tasks = {p: _places(old[p].tasks, lesson.pages[new].tasks) for p, new in pages.items()}
    for key, text in project.work.answers:
        if (match := _KEY.fullmatch(key)) and (page := int(match[1])) in pages:
            if not match[2]:
                answers.append((f"{pages[page]}{match[3] or ''}", text))
            elif (task := tasks[page].get(int(match[2]))) is not None:
                answers.append((f"{pages[page]}.{task}{match[3] or ''}", text))
    return replace(project, lesson=lesson, work=replace(project.work, answers=tuple(answers)))


def _places(old: Sequence[Any], new: Sequence[Any]) -> dict[int, int]:
    """Where each item now stands. One that was edited has taken the place of what it was."""
    places = {id(item): place for place, item in enumerate(new)}
    found = {n: places[id(item)] for n, item in enumerate(old) if id(item) in places}
    lost = (n for n in range(len(old)) if n not in found)
    return found | dict(zip(lost, sorted({*range(len(new))} - {*found.values()}), strict=False))
