"""The lessons on offer: those that ship, and those in the lab's folder."""

import contextlib
import os
from typing import NamedTuple

from neurosim import RESOURCES
from neurosim.language import InputError
from neurosim.project import files, folders, site
from neurosim.teaching.lessons import worded

FOLDER = os.path.join(RESOURCES, "lessons")


class Entry(NamedTuple):
    name: str
    title: str
    path: str

    @property
    def picture(self) -> str:
        """It may not exist."""
        return os.path.splitext(self.path)[0] + ".png"


def paths() -> dict[str, str]:
    """By name, in order. A lesson's name is its file's, less the number that orders it."""
    found: dict[str, str] = {}
    for folder in filter(None, (FOLDER, site.lessons_folder())):
        with contextlib.suppress(OSError):
            for path in folders.projects_in(folder):
                stem = os.path.splitext(os.path.basename(path))[0]
                found.setdefault(stem[3:] if folder == FOLDER else stem, path)
    return found


def entries() -> list[Entry]:
    """A teacher's file that cannot be read is listed by its name; opening it says why."""
    listed = []
    for name, path in paths().items():
        title = ""
        with contextlib.suppress(InputError):
            project = files.load(path)
            title = worded(project.lesson.title) if project.lesson else project.title
        listed.append(Entry(name, title or name, path))
    return listed


def find(file: str) -> str:
    """The name of the lesson that FILE stands for; nothing if FILE is a file, or no lesson."""
    names = () if os.path.isfile(file) else paths()
    return next((name for name in names if name.casefold() == file.casefold()), "")
