"""How answers and lessons were identified in files of format 1, which release 0.1 saved."""

from msgspec.structs import replace

from neurosim.project.schema.lesson import Lesson


def scene_answer_key(scene_page: int) -> str:
    """Return the key under which all the numbers of a scene were saved, whichever task asked.

    A number that is now saved as "2.1:0.sum.0.0.0", under its page and task, was "2:0.sum.0.0.0".
    """
    return str(scene_page)


def without_same_numbers(lesson: Lesson) -> Lesson:
    """Return the lesson whose digest those hand-ins carry, in which no page has `same_numbers`."""
    pages = tuple(replace(page, same_numbers=False) for page in lesson.pages)
    return replace(lesson, pages=pages)
