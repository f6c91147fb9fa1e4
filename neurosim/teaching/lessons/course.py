"""The lessons on offer: those that ship, and those in the lab's folder."""

import contextlib
import os
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from neurosim import RESOURCES
from neurosim.language import InputError, tr_noop
from neurosim.project import site_settings
from neurosim.project.files import folders, project_file
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson
from neurosim.teaching.lessons.digests import digest
from neurosim.teaching.lessons.lesson_pages import worded

FOLDER = os.path.join(RESOURCES, "lessons")
# Lessons as they were before they were rewritten, for answers and homework that belong to those.
EARLIER = os.path.join(FOLDER, "earlier")
# Each part of the course, by its first lesson.
_PARTS = {
    "neuron": tr_noop("One neuron"),
    "xor": tr_noop("Networks"),
    "optimizers": tr_noop("Learning well"),
    "digits": tr_noop("Pictures"),
    "reviews": tr_noop("Words"),
}


class CoursePath(NamedTuple):
    """A path through the course. With no names, it is all of it."""

    title: str
    names: tuple[str, ...] = ()


COURSE_PATHS = {
    "all": CoursePath(tr_noop("All, for a university")),
    "school": CoursePath(
        tr_noop("Ten, for a school"),
        (
            *("neuron", "gates", "perceptron", "line", "xor"),
            *("overfitting", "fairness", "digits", "reviews", "language-model"),
        ),
    ),
    "taste": CoursePath(
        tr_noop("Three, for a first taste"), ("neuron", "perceptron", "language-model")
    ),
}


class CourseEntry(NamedTuple):
    name: str
    title: str
    path: str
    # For `tr`.
    part: str

    @property
    def ships(self) -> bool:
        return os.path.dirname(self.path) == FOLDER

    @property
    def picture(self) -> str:
        """It may not exist."""
        return os.path.splitext(self.path)[0] + ".png"


def paths() -> dict[str, str]:
    """By name, in order. A lesson's name is its file's, less the number that orders it."""
    found: dict[str, str] = {}
    for folder in filter(None, (FOLDER, site_settings.lessons_folder())):
        with contextlib.suppress(OSError):
            for path in folders.projects_in(folder):
                stem = os.path.splitext(os.path.basename(path))[0]
                found.setdefault(stem[3:] if folder == FOLDER else stem, path)
    return found


def entries() -> list[CourseEntry]:
    """A teacher's file that cannot be read is listed by its name; opening it says why."""
    listed, part = [], ""
    for name, path in paths().items():
        title = ""
        with contextlib.suppress(InputError):
            project = project_file.load(path)
            title = worded(project.lesson.title) if project.lesson else project.title
        part = (
            _PARTS.get(name, part) if os.path.dirname(path) == FOLDER else tr_noop("This lab's own")
        )
        listed.append(CourseEntry(name, title or name, path, part))
    return listed


def exercises() -> Project:
    """A lesson whose pages are ready exercises for a class test."""
    return project_file.load(os.path.join(RESOURCES, "exercises.json"))


def earlier_path(name: str) -> str:
    """Nothing, if this lesson has not been rewritten."""
    path = os.path.join(EARLIER, f"{name}.json")
    return path if os.path.isfile(path) else ""


def editions(original: Project) -> Iterator[Project]:
    """A lesson; and then what shipped under its title before."""
    yield original
    for earlier in map(project_file.load, folders.projects_in(EARLIER)):
        if original.lesson and earlier.lesson and earlier.lesson.title == original.lesson.title:
            yield earlier


@cache
def shipped() -> tuple[Lesson, ...]:
    """Return the lessons that come with the program, and the ready exercises."""
    projects = (*map(project_file.load, folders.projects_in(FOLDER)), exercises())
    return tuple(project.lesson for project in projects if project.lesson)


@lru_cache(maxsize=4)
def is_public(lesson: Lesson) -> bool:
    """Tell whether students have all of a lesson's exercises, from the program or from the lab."""
    lessons = [*shipped()]
    others = [path for path in paths().values() if os.path.dirname(path) != FOLDER]
    for path in (*folders.projects_in(EARLIER), *others):
        with contextlib.suppress(InputError):
            lessons += filter(None, [project_file.load(path).lesson])
    public = {digest(Lesson((page,))) for each in lessons for page in each.pages if page.scene}
    return all(digest(Lesson((page,))) in public for page in lesson.pages if page.scene)


def find(file: str) -> str:
    """The name of the lesson that FILE stands for; nothing if FILE is a file, or no lesson."""
    names = () if os.path.isfile(file) else paths()
    return next((name for name in names if name.casefold() == file.casefold()), "")
