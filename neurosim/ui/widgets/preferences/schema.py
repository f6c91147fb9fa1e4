"""The contents of preferences.json. The names of the fields are its keys, and must not change."""

from typing import Annotated, Literal

import msgspec

from neurosim.project.schema.markbook import StudentWork
from neurosim.project.schema.network import Count


class LessonProgress(msgspec.Struct, frozen=True):
    """How far the user has got in one lesson."""

    page: Count = 0
    done: bool = False
    work: StudentWork = StudentWork()
    # The page and the answers are those of the lesson as it is now, even if it has been rewritten.
    is_current: bool = False
    # The tasks done and the tasks in all, if the last page was left with some still open.
    tally: tuple[Count, Count] | None = None


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True):
    """All that is remembered for one user between launches."""

    # The program has been launched before.
    has_started: bool = False
    language: str = ""
    theme: Literal["light", "dark", "contrast"] = "light"
    text_size: Annotated[float, msgspec.Meta(ge=0.5, le=3)] = 1.0
    # The window's position and size, as Qt writes them.
    geometry: bytes = b""
    # The sizes within each of the window's splitters, outside lessons.
    edges: tuple[tuple[Annotated[int, msgspec.Meta(ge=0, le=10**5)], ...], ...] = ()
    animates: bool = True
    # The paths of recent files, newest first.
    recent: tuple[str, ...] = ()
    # The progress in each lesson, by its name.
    lessons: dict[str, LessonProgress] = {}
    # Which selection of lessons the start screen shows: a key of `course.COURSE_PATHS`.
    route: str = "all"
