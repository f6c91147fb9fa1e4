"""Finding the lessons on offer: those that ship with the program, and those in the lab's folder.

The lab's folder is one that a school names in its site settings, for its teachers' own lessons.
"""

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
from neurosim.teaching.lessons.digests import page_digest
from neurosim.teaching.lessons.lesson_pages import localized

_SHIPPED_FOLDER = os.path.join(RESOURCES, "lessons")
# Lessons as they were before they were rewritten, for answers and homework that belong to those.
_EARLIER_FOLDER = os.path.join(_SHIPPED_FOLDER, "earlier")
# A shipped lesson's file name begins with its place in the course, such as "01-".
_PREFIX_LENGTH = 3
# The title of each part of the course, by the name of its first lesson.
_PART_TITLES = {
    "neuron": tr_noop("One neuron"),
    "xor": tr_noop("Networks"),
    "optimizers": tr_noop("Learning well"),
    "digits": tr_noop("Pictures"),
    "reviews": tr_noop("Words"),
}


class CoursePath(NamedTuple):
    """A selection of lessons that the start screen offers. With no names, it is all of them."""

    title: str
    names: tuple[str, ...] = ()


COURSE_PATHS = {
    "all": CoursePath(tr_noop("All, for a university")),
    "school": CoursePath(
        tr_noop("Ten, for a school"),
        (
            "neuron",
            "gates",
            "perceptron",
            "line",
            "xor",
            "overfitting",
            "fairness",
            "digits",
            "reviews",
            "language-model",
        ),
    ),
    "taste": CoursePath(
        tr_noop("Three, for a first taste"), ("neuron", "perceptron", "language-model")
    ),
}


class CourseEntry(NamedTuple):
    """One lesson, as the start screen and `neurosim lessons` list it."""

    name: str
    title: str
    path: str
    # The title of the part of the course that it belongs to, not yet translated.
    part: str

    @property
    def ships(self) -> bool:
        """Whether it comes with the program, and not from the lab's folder."""
        return _is_shipped(self.path)

    @property
    def picture(self) -> str:
        """The path of its thumbnail, which may not exist."""
        return os.path.splitext(self.path)[0] + ".png"


def paths() -> dict[str, str]:
    """Return the file of each lesson by the lesson's name, in the order of the course."""
    found: dict[str, str] = {}
    for folder in (_SHIPPED_FOLDER, site_settings.lessons_folder()):
        if not folder:
            continue
        with contextlib.suppress(OSError):
            for path in folders.projects_in(folder):
                stem = os.path.splitext(os.path.basename(path))[0]
                name = stem[_PREFIX_LENGTH:] if folder == _SHIPPED_FOLDER else stem
                found.setdefault(name, path)
    return found


def entries() -> list[CourseEntry]:
    """List every lesson. A file that cannot be read is listed by its name; opening it says why."""
    listed = []
    part = ""
    for name, path in paths().items():
        title = ""
        with contextlib.suppress(InputError):
            project = project_file.load(path)
            title = localized(project.lesson.title) if project.lesson else project.title
        part = _PART_TITLES.get(name, part) if _is_shipped(path) else tr_noop("This lab's own")
        listed.append(CourseEntry(name, title or name, path, part))
    return listed


def find(file: str) -> str:
    """Return the lesson that a command's FILE argument names, or "". A real file comes first."""
    if os.path.isfile(file):
        return ""
    return next((name for name in paths() if name.casefold() == file.casefold()), "")


def exercises() -> Project:
    """Return the shipped lesson whose pages are ready-made exercises for a class test."""
    return project_file.load(os.path.join(RESOURCES, "exercises.json"))


def earlier_path(name: str) -> str:
    """Return the file of a shipped lesson's earlier edition, or "" if it was never rewritten."""
    path = os.path.join(_EARLIER_FOLDER, f"{name}.json")
    return path if os.path.isfile(path) else ""


def editions(original: Project) -> Iterator[Project]:
    """Yield a lesson's project, and then the earlier editions that shipped under its title."""
    yield original
    for path in folders.projects_in(_EARLIER_FOLDER):
        earlier = project_file.load(path)
        if original.lesson and earlier.lesson and earlier.lesson.title == original.lesson.title:
            yield earlier


@cache
def shipped() -> tuple[Lesson, ...]:
    """Return the lessons that come with the program, and the ready-made exercises."""
    projects = [project_file.load(path) for path in folders.projects_in(_SHIPPED_FOLDER)]
    projects.append(exercises())
    return tuple(project.lesson for project in projects if project.lesson)


@lru_cache(maxsize=4)
def is_public(lesson: Lesson) -> bool:
    """Return whether each page that has a scene is also in a lesson that any student can open."""
    public_lessons = list(shipped())
    lab_paths = [path for path in paths().values() if not _is_shipped(path)]
    for path in (*folders.projects_in(_EARLIER_FOLDER), *lab_paths):
        with contextlib.suppress(InputError):
            if other := project_file.load(path).lesson:
                public_lessons.append(other)
    public = {page_digest(page) for other in public_lessons for page in other.pages if page.scene}
    return all(page_digest(page) in public for page in lesson.pages if page.scene)


def _is_shipped(path: str) -> bool:
    return os.path.dirname(path) == _SHIPPED_FOLDER
