"""A short fingerprint of what a lesson asks, which ties saved answers to their lesson."""

import hashlib
from functools import lru_cache

import msgspec
import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Numbers, Rows
from neurosim.project.schema.lesson import (
    AnswerTask,
    AnyTask,
    ChoiceTask,
    Lesson,
    Page,
    Scene,
)
from neurosim.project.schema.stored_data import for_encoding


def without_key(lesson: Lesson) -> Lesson:
    def unkeyed(task: AnyTask) -> AnyTask:
        if isinstance(task, ChoiceTask):
            return ChoiceTask(task.ask, task.points, task.options)
        return AnswerTask(task.ask, task.points) if isinstance(task, AnswerTask) else task

    def plain(page: Page) -> Page:
        return replace(page, tasks=tuple(map(unkeyed, page.tasks)))

    return replace(lesson, pages=tuple(map(plain, lesson.pages)), note="", homework=True)


@lru_cache(maxsize=4)
def digest(lesson: Lesson, is_old: bool = False) -> str:
    """Of its scenes and tasks. The teacher may mend wording and points after handing out.

    `is_old` is for homework from before 0.2, in which no page had the same numbers for all.
    """

    def unworded(task: AnyTask) -> AnyTask:
        task = replace(task, ask="", points=0.0)
        return replace(task, options=()) if isinstance(task, ChoiceTask) else task

    def summed(held: Numbers | Rows) -> object:
        values = held.values if isinstance(held, Rows) else held.array
        plain = np.nan_to_num(values.astype("<f8"), nan=np.pi) + 0.0
        words = held.words if isinstance(held, Rows) else ()
        return hashlib.sha256(plain.tobytes()).hexdigest(), values.shape, words

    def as_handed_out(scene: Scene | None) -> Scene | None:
        if scene and scene.data and scene.data.sets_added:
            scene = replace(scene, data=replace(scene.data, sets=None, sets_added=False))
        return for_encoding(scene) if scene else None

    pages = [
        (as_handed_out(page.scene), [*map(unworded, page.tasks)])
        for page in without_key(lesson).pages
    ]
    shared = [] if is_old else [n for n, page in enumerate(lesson.pages) if page.same_numbers]
    return digest_of(_as_floats(msgspec.to_builtins([*pages, *shared], enc_hook=summed)))


def asks_the_same(one: Lesson, other: Lesson) -> bool:
    """Answers to one still stand for the other. An option is known by its place."""

    def options(lesson: Lesson) -> list[object]:
        tasks = (task for page in lesson.pages for task in page.tasks)
        return [task.options for task in tasks if isinstance(task, ChoiceTask)]

    return digest(one) == digest(other) and options(one) == options(other)


def digest_of(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _as_floats(plain: object) -> object:
    """A rate of 1 is read back as 1.0."""
    if isinstance(plain, dict):
        return sorted((key, _as_floats(value)) for key, value in plain.items())
    if isinstance(plain, list | tuple):
        return [*map(_as_floats, plain)]
    return float(plain) if isinstance(plain, int) else plain
