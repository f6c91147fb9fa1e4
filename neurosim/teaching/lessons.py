"""Lessons: their words, their scenes, turning their pages, and handing them out as homework."""

import contextlib
import zlib

from msgspec.structs import replace

from neurosim.lab.bench import Bench
from neurosim.lab.run import Run
from neurosim.lab.stages import Position
from neurosim.language import InputError, tr, words
from neurosim.project import edits
from neurosim.project.document import (
    AnswerTask,
    AnyTask,
    ChoiceTask,
    GoalTask,
    Lesson,
    Page,
    Project,
    Scene,
    Text,
    Translated,
)
from neurosim.project.examples import built_in
from neurosim.project.overrides import OVERRIDES
from neurosim.project.problem import Problem

_PARTS = ("data", "network", "training", "conventions", "notation", "view", "threshold")
# A scene's run is trained when its page opens, which must not take longer than about this.
_MOST_SECONDS = 3
# A perceptron's variant learns within this many epochs.
_VARIANT_EPOCHS = 6


def worded(text: Text) -> str:
    """In the language in force, or else in the one that the author wrote."""
    if isinstance(text, str):
        return text
    return getattr(text, words.current().code) or text.en or text.it


def reworded(text: Text, new: str) -> Text:
    """With the words of the language in force replaced."""
    return replace(text, **{words.current().code: new}) if isinstance(text, Translated) else new


def page_of(project: Project) -> Page | None:
    lesson, page = project.lesson, project.page
    return lesson.pages[page] if lesson and page is not None and page < len(lesson.pages) else None


def scene_page(lesson: Lesson, page: int) -> int | None:
    """The page whose scene this one goes on with."""
    return next((n for n in range(page, -1, -1) if lesson.pages[n].scene), None)


def captured(bench: Bench) -> Scene:
    """What is on screen. A run that was changed on the way is taken from its weights now."""
    start, step = bench.problem_now.project, bench.position.step
    if bench.run.changes or _seconds(bench.run, step) > _MOST_SECONDS or step > 10**6:
        start, step = bench.started_at({}).project, 0
    parts = {part: getattr(start, part) for part in _PARTS} | {"view": bench.project.view}
    return replace(Scene(step=step), **parts)


def scene_start(project: Project, page: int) -> tuple[Project, int]:
    """The project as a page's scene sets it, for this student; and the step to show."""
    lesson = project.lesson
    assert lesson
    source = scene_page(lesson, page)
    scene = source is not None and lesson.pages[source].scene
    if source is None or not scene:
        return project, 0
    parts = {part: value for part in _PARTS if (value := getattr(scene, part))}
    start = replace(built_in(scene.example) or Project(project.data, project.network), **parts)
    for name, _, text in (setting.partition("=") for setting in scene.settings):
        if name not in OVERRIDES:
            raise InputError(tr("scene: there is no “{name}”.", name=name))
        start = OVERRIDES[name].apply(start, text)
    # Any other page of homework keeps the teacher's numbers, and so may be stepped freely.
    if lesson.homework and project.work.student and lesson.pages[page].has_sums:
        start = _personal(start, name_key(project.work.student))
    return replace(project, **{part: getattr(start, part) for part in _PARTS}), scene.step


def scene_run(project: Project, page: int) -> tuple[Run, int]:
    start, step = scene_start(project, page)
    run = Run(Problem(start))
    if _seconds(run, step) > 2 * _MOST_SECONDS:
        raise InputError(tr("scene.step: this scene would take too long to prepare."))
    run.advance(step)
    return run, min(step, run.step)


def turned_to(bench: Bench, page: int, afresh: bool = False) -> Bench:
    """On another page. The run goes on if that page has the same scene and no sums to ask."""
    project, lesson = bench.project, bench.project.lesson
    assert lesson
    source = scene_page(lesson, page)
    here = page_of(project)
    # The run behind homework's sums holds their answers, so it neither goes on nor is kept.
    secret = lesson.homework and here and here.has_sums
    asks = lesson.pages[page].has_sums or secret
    same = here and source == scene_page(lesson, project.page or 0)
    if source is None or (same and not asks and not afresh):
        return bench._replace(project=replace(project, page=page))
    run, step = scene_run(replace(project, page=page), page)
    kept = bench.kept if secret else bench.keeping(bench.run)
    return Bench(run.problem.project, run, Position(step), kept)


def begun(project: Project) -> Bench:
    """A project as it opens: a lesson that nobody has begun goes to its first page."""
    bench = Bench.of(project)
    return turned_to(bench, 0) if project.lesson and not page_of(project) else bench


def first_scene(project: Project) -> Project:
    """What a lesson's name stands for on the command line."""
    if not project.lesson:
        return project
    page = next((n for n, page in enumerate(project.lesson.pages) if page.scene), 0)
    return replace(scene_start(project, page)[0], lesson=None, title=worded(project.lesson.title))


def without_key(lesson: Lesson) -> Lesson:
    def unkeyed(task: AnyTask) -> AnyTask:
        if isinstance(task, ChoiceTask):
            return ChoiceTask(task.ask, task.points, task.options)
        return AnswerTask(task.ask, task.points) if isinstance(task, AnswerTask) else task

    def plain(page: Page) -> Page:
        return replace(page, tasks=tuple(map(unkeyed, page.tasks)))

    return replace(lesson, pages=tuple(map(plain, lesson.pages)), note="", homework=True)


def handout(project: Project) -> Project:
    """The assignment for the students: no key, no note, no results and nobody's answers."""
    assert project.lesson
    if not project.lesson.pages[0].scene:
        raise InputError(tr("Capture a scene for the first page before handing the lesson out."))
    for number, page in enumerate(project.lesson.pages, 1):
        if page.has_sums and any(isinstance(task, GoalTask) for task in page.tasks):
            raise InputError(
                tr(
                    (
                        "Page {n} asks for numbers, so homework cannot train there. Move "
                        "its goal to a page of its own."
                    ),
                    n=number,
                )
            )
    blank = Project(project.data, project.network, title=project.title, lesson=project.lesson)
    return replace(scene_start(blank, 0)[0], lesson=without_key(project.lesson))


def name_key(student: str) -> str:
    """The same student, however the name was typed."""
    return " ".join(sorted(student.casefold().split()))


def _personal(start: Project, key: str) -> Project:
    from neurosim.teaching.variants import variant

    with contextlib.suppress(InputError):
        return variant(start, key, _VARIANT_EPOCHS)
    # Too large for variants of equal work: a seeded start, in two decimals.
    drawn = edits.new_start(start, zlib.crc32(key.encode(errors="replace")))
    return edits.with_weights(start, Problem(drawn).start.round(2) + 0.0)


def _seconds(run: Run, step: int) -> float:
    return run.problem.updates_at(step) * run.seconds_per_update
