"""A lesson's digest: a short hash of what it asks, which ties saved answers to their lesson.

Hand-ins carry the digest, and students' numbers derive from it, so what goes into it must never
change. It covers the scenes and the tasks. It leaves out wording, points and right answers, so the
teacher's original and the students' copy have the same digest, and the teacher may mend those.
"""

import hashlib
from functools import lru_cache

import msgspec
import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Numbers, Rows
from neurosim.project.schema.lesson import AnswerTask, AnyTask, ChoiceTask, Lesson, Page, Scene
from neurosim.project.schema.stored_data import for_encoding


def without_key(lesson: Lesson) -> Lesson:
    """Return a lesson as homework: without the answer key, the hints or the teacher's note."""
    pages = tuple(
        replace(page, tasks=tuple(_task_without_key(task) for task in page.tasks))
        for page in lesson.pages
    )
    return replace(lesson, pages=pages, note="", homework=True)


@lru_cache(maxsize=4)
def digest(lesson: Lesson) -> str:
    """Return the hash of a lesson's scenes and tasks."""
    pages = [
        (_scene_as_handed_out(page.scene), [_task_without_wording(task) for task in page.tasks])
        for page in without_key(lesson).pages
    ]
    with_same_numbers = [number for number, page in enumerate(lesson.pages) if page.same_numbers]
    contents = msgspec.to_builtins([*pages, *with_same_numbers], enc_hook=_array_summary)
    return digest_of(_canonical(contents))


def page_digest(page: Page) -> str:
    """Return the hash of one page's scene and tasks, whatever lesson it is in."""
    return digest(Lesson((page,)))


def digest_of(value: object) -> str:
    """Return 16 hexadecimal digits that identify a value made of strings, numbers and tuples."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def asks_the_same(one: Lesson, other: Lesson) -> bool:
    """Return whether answers to one lesson are still answers to the other.

    A choice is saved as its option's place, so the options must be the same too.
    """

    def options(lesson: Lesson) -> list[object]:
        tasks = (task for page in lesson.pages for task in page.tasks)
        return [task.options for task in tasks if isinstance(task, ChoiceTask)]

    return digest(one) == digest(other) and options(one) == options(other)


def _task_without_key(task: AnyTask) -> AnyTask:
    if isinstance(task, ChoiceTask):
        return ChoiceTask(ask=task.ask, points=task.points, options=task.options)
    if isinstance(task, AnswerTask):
        return AnswerTask(ask=task.ask, points=task.points)
    return task


def _task_without_wording(task: AnyTask) -> AnyTask:
    task = replace(task, ask="", points=0.0)
    return replace(task, options=()) if isinstance(task, ChoiceTask) else task


def _scene_as_handed_out(scene: Scene | None) -> Scene | None:
    """Return a scene in its saved form, less any split that was added when its file was opened."""
    if not scene:
        return None
    if scene.data and scene.data.sets_added:
        scene = replace(scene, data=replace(scene.data, sets=None, sets_added=False))
    return for_encoding(scene)


def _array_summary(numbers: Numbers | Rows) -> object:
    """Return the hash, the shape and the words of an array, the same on every computer."""
    values = numbers.values if isinstance(numbers, Rows) else numbers.array
    words = numbers.words if isinstance(numbers, Rows) else ()
    # NaN has many bit patterns, so it is hashed as π. Adding 0.0 turns −0.0 into 0.0.
    canonical = np.nan_to_num(values.astype("<f8"), nan=np.pi) + 0.0
    return hashlib.sha256(canonical.tobytes()).hexdigest(), values.shape, words


def _canonical(value: object) -> object:
    """Sort the keys of nested data and make its integers floats, since 1 is read back as 1.0."""
    if isinstance(value, dict):
        return sorted((key, _canonical(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return float(value) if isinstance(value, int) else value
