"""A lesson's pages: their text in the user's language, their scenes, and turning to one of them.

Pages are numbered from 0. A *step* is how many examples a scene's run has seen.
"""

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
from neurosim.project.schema.markbook import StudentWork
from neurosim.project.settings.catalogue import FLAG_SETTINGS, apply_flag

# The fields of a project that a scene sets. Both have them under the same names.
_SCENE_FIELDS = ("data", "network", "training", "conventions", "notation", "view", "threshold")
# A scene's run is trained when its page opens, which must not take longer than about this.
_MOST_SECONDS = 3
# The largest step that a scene can be saved with.
_MOST_STEPS = 10**6


def localized(text: Text) -> str:
    """Return a lesson's text in the user's language, or else in the one that its author wrote."""
    if isinstance(text, str):
        return text
    return getattr(text, translation.current().code) or text.en or text.it


def with_localized(text: Text, new: str) -> Text:
    """Return a lesson's text with new words for the user's language, keeping any translation."""
    if isinstance(text, Translated):
        return replace(text, **{translation.current().code: new})
    return new


def current_page(project: Project) -> Page | None:
    """Return the page that is open, or None if there is no lesson or it has not been begun."""
    if not project.lesson or project.page is None or project.page >= len(project.lesson.pages):
        return None
    return project.lesson.pages[project.page]


def scene_page(lesson: Lesson, page: int) -> int | None:
    """Return the number of the nearest page, at or before this one, that has a scene."""
    return next((number for number in range(page, -1, -1) if lesson.pages[number].scene), None)


def pages_sharing_scene(lesson: Lesson, first_page: int) -> list[int]:
    """Return the numbers of a page that has a scene, and of the pages that go on with it."""
    numbers = range(len(lesson.pages))
    return [number for number in numbers if (scene_page(lesson, number) or 0) == first_page]


def examples_of(task: AnyTask, scene_step: int) -> range:
    """Return the examples of the run that a task asks about, if its scene opens at this step."""
    if isinstance(task, NumberTask):
        return range(task.example, task.example + 1)
    if isinstance(task, TableTask):
        return range(scene_step, scene_step + task.examples)
    return range(0)


def capture_scene(open_project: OpenProject) -> Scene:
    """Return a scene that reproduces what is on screen.

    It normally holds the run's starting weights and the step. If the run was changed on the way,
    or would take too long to repeat, it holds the present weights and starts at step 0.
    """
    start = open_project.compiled_with_run_start.project
    step = open_project.position.step
    run = open_project.run
    if run.changes or _seconds_to_reach(run, step) > _MOST_SECONDS or step > _MOST_STEPS:
        start = open_project.started_at({}).project
        step = 0
    fields = {field: getattr(start, field) for field in _SCENE_FIELDS}
    fields["view"] = open_project.project.view
    return replace(Scene(step=step), **fields)


def scene_start(project: Project, page: int) -> tuple[Project, int]:
    """Return the project as a page's scene sets it up for this student, and the step to show."""
    lesson = project.lesson
    assert lesson
    first_page = scene_page(lesson, page)
    if first_page is None:
        return project, 0
    scene = lesson.pages[first_page].scene
    assert scene
    start = _project_of_scene(scene, project)
    # Any other page of homework keeps the teacher's numbers, and so may be stepped freely.
    if lesson.homework and project.work.student and lesson.pages[page].asks_run_numbers:
        start = _with_student_weights(start, project.work, lesson, first_page)
    fields = {field: getattr(start, field) for field in _SCENE_FIELDS}
    return replace(project, **fields), scene.step


def scene_run(project: Project, page: int) -> tuple[Run, int]:
    """Return the run of a page's scene, trained up to the scene's step, and the step it reached."""
    start, step = scene_start(project, page)
    run = Run(CompiledProject(start))
    if _seconds_to_reach(run, step) > 2 * _MOST_SECONDS:
        raise InputError(tr("scene.step: this scene would take too long to prepare."))
    run.advance(step)
    return run, min(step, run.step)


def turn_to_page(open_project: OpenProject, page: int, afresh: bool = False) -> OpenProject:
    """Return the open project on another page of its lesson.

    The run goes on if that page has the same scene and asks for no numbers. Otherwise, or with
    `afresh`, the scene starts again.
    """
    project = open_project.project
    lesson = project.lesson
    assert lesson
    first_page = scene_page(lesson, page)
    leaving = current_page(project)
    # The run behind homework's numbers holds their answers, so it neither goes on nor is kept.
    is_run_secret = lesson.homework and leaving is not None and leaving.asks_run_numbers
    is_same_scene = leaving is not None and first_page == scene_page(lesson, project.page or 0)
    must_restart = afresh or is_run_secret or lesson.pages[page].asks_run_numbers
    turned = replace(project, page=page)
    if first_page is None or (is_same_scene and not must_restart):
        return open_project._replace(project=turned)
    run, step = scene_run(turned, page)
    kept = open_project.kept if is_run_secret else open_project.kept_runs_with(open_project.run)
    return OpenProject(run.compiled.project, run, Position(step), kept)


def open_at_page(project: Project) -> OpenProject:
    """Open a project. If it has a lesson that nobody has begun, turn to the first page."""
    open_project = OpenProject.of(project)
    if project.lesson and not current_page(project):
        return turn_to_page(open_project, 0)
    return open_project


def first_scene(project: Project) -> Project:
    """Return a lesson's first scene as an ordinary project, which is what the commands work on."""
    if not project.lesson:
        return project
    pages = project.lesson.pages
    first_page = next((number for number, page in enumerate(pages) if page.scene), 0)
    start, _ = scene_start(project, first_page)
    return replace(start, lesson=None, title=localized(project.lesson.title))


def _project_of_scene(scene: Scene, lesson_project: Project) -> Project:
    """Build a scene: take its example, put in the fields that it has, then apply its settings."""
    base = built_in(scene.example) or Project(lesson_project.data, lesson_project.network)
    fields = {field: getattr(scene, field) for field in _SCENE_FIELDS if getattr(scene, field)}
    project = replace(base, **fields)
    for setting in scene.settings:
        name, _, value = setting.partition("=")
        if name not in FLAG_SETTINGS:
            raise InputError(tr("scene: there is no “{name}”.", name=name))
        project = apply_flag(project, name, value)
    return project


def _with_student_weights(
    start: Project, work: StudentWork, lesson: Lesson, first_page: int
) -> Project:
    """Return a scene of homework with the student's own starting weights, if it gives them any."""
    # The imports are here because only homework needs them, and they would slow the launch.
    if work.draw is None:
        from neurosim.teaching.migrations.named_starts import named_start

        return named_start(start, work.student)
    if lesson.pages[first_page].same_numbers:
        return start
    from neurosim.teaching.exercises.student_starts import student_start

    return student_start(start, work.student, work.draw, _asked_examples(lesson, first_page))


def _asked_examples(lesson: Lesson, first_page: int) -> tuple[int, ...]:
    """Return the examples of a scene's run that any of its pages asks about, in order."""
    scene = lesson.pages[first_page].scene
    assert scene
    examples: set[int] = set()
    for number in pages_sharing_scene(lesson, first_page):
        for task in lesson.pages[number].tasks:
            examples.update(examples_of(task, scene.step))
    return tuple(sorted(examples))


def _seconds_to_reach(run: Run, step: int) -> float:
    return run.compiled.updates_at(step) * run.seconds_per_update
