"""Lessons: their words, their scenes, and turning their pages."""

from msgspec.structs import replace

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, tr, translation
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples.catalogue import built_in
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import (
    AnyTask,
    Lesson,
    NumberTask,
    Page,
    Scene,
    TableTask,
    Text,
    Translated,
)
from neurosim.project.settings.catalogue import FLAG_SETTINGS, apply_flag

_PARTS = ("data", "network", "training", "conventions", "notation", "view", "threshold")
# A scene's run is trained when its page opens, which must not take longer than about this.
_MOST_SECONDS = 3


def worded(text: Text) -> str:
    """In the language in force, or else in the one that the author wrote."""
    if isinstance(text, str):
        return text
    return getattr(text, translation.current().code) or text.en or text.it


def reworded(text: Text, new: str) -> Text:
    """With the words of the language in force replaced."""
    return (
        replace(text, **{translation.current().code: new}) if isinstance(text, Translated) else new
    )


def current_page(project: Project) -> Page | None:
    lesson, page = project.lesson, project.page
    return lesson.pages[page] if lesson and page is not None and page < len(lesson.pages) else None


def scene_page(lesson: Lesson, page: int) -> int | None:
    """The page whose scene this one goes on with."""
    return next((n for n in range(page, -1, -1) if lesson.pages[n].scene), None)


def capture_scene(open_project: OpenProject) -> Scene:
    """What is on screen. A run that was changed on the way is taken from its weights now."""
    start, step = open_project.compiled_with_run_start.project, open_project.position.step
    if open_project.run.changes or _seconds(open_project.run, step) > _MOST_SECONDS or step > 10**6:
        start, step = open_project.started_at({}).project, 0
    parts = {part: getattr(start, part) for part in _PARTS} | {"view": open_project.project.view}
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
        if name not in FLAG_SETTINGS:
            raise InputError(tr("scene: there is no “{name}”.", name=name))
        start = apply_flag(start, name, text)
    # Any other page of homework keeps the teacher's numbers, and so may be stepped freely.
    is_shared = lesson.pages[source].same_numbers and project.work.draw is not None
    if (
        lesson.homework
        and project.work.student
        and lesson.pages[page].asks_run_numbers
        and not is_shared
    ):
        from neurosim.teaching.exercises.student_starts import version

        start = version(start, project.work, asked_examples(lesson, source))
    return replace(project, **{part: getattr(start, part) for part in _PARTS}), scene.step


def scene_run(project: Project, page: int) -> tuple[Run, int]:
    start, step = scene_start(project, page)
    run = Run(CompiledProject(start))
    if _seconds(run, step) > 2 * _MOST_SECONDS:
        raise InputError(tr("scene.step: this scene would take too long to prepare."))
    run.advance(step)
    return run, min(step, run.step)


def turn_to_page(open_project: OpenProject, page: int, afresh: bool = False) -> OpenProject:
    """On another page. The run goes on if that page has the same scene and no sums to ask."""
    project, lesson = open_project.project, open_project.project.lesson
    assert lesson
    source = scene_page(lesson, page)
    here = current_page(project)
    # The run behind homework's sums holds their answers, so it neither goes on nor is kept.
    secret = lesson.homework and here and here.asks_run_numbers
    asks = lesson.pages[page].asks_run_numbers or secret
    same = here and source == scene_page(lesson, project.page or 0)
    if source is None or (same and not asks and not afresh):
        return open_project._replace(project=replace(project, page=page))
    run, step = scene_run(replace(project, page=page), page)
    kept = open_project.kept if secret else open_project.kept_runs_with(open_project.run)
    return OpenProject(run.compiled.project, run, Position(step), kept)


def open_at_page(project: Project) -> OpenProject:
    """A project as it opens: a lesson that nobody has begun goes to its first page."""
    open_project = OpenProject.of(project)
    return (
        turn_to_page(open_project, 0)
        if project.lesson and not current_page(project)
        else open_project
    )


def first_scene(project: Project) -> Project:
    """What a lesson's name stands for on the command line."""
    if not project.lesson:
        return project
    page = next((n for n, page in enumerate(project.lesson.pages) if page.scene), 0)
    return replace(scene_start(project, page)[0], lesson=None, title=worded(project.lesson.title))


def pages_sharing_scene(lesson: Lesson, scene: int) -> list[int]:
    """Those that go on with the scene of this page."""
    return [n for n in range(len(lesson.pages)) if (scene_page(lesson, n) or 0) == scene]


def asked_examples(lesson: Lesson, scene: int) -> tuple[int, ...]:
    """The examples of a scene's run that any page asks about."""
    first = own.step if (own := lesson.pages[scene].scene) else 0
    tasks = (task for n in pages_sharing_scene(lesson, scene) for task in lesson.pages[n].tasks)
    return tuple(sorted({example for task in tasks for example in examples_of(task, first)}))


def examples_of(task: AnyTask, first: int) -> range:
    """Those that a task asks about, if its scene has seen `first` already."""
    if isinstance(task, NumberTask):
        return range(task.example, task.example + 1)
    return range(first, first + (task.examples if isinstance(task, TableTask) else 0))


def _seconds(run: Run, step: int) -> float:
    return run.compiled.updates_at(step) * run.seconds_per_update
