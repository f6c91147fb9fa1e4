"""Keeping a page's scene equal to what the window shows, while a teacher writes a lesson.

The lesson editor has no Save Scene button. The session calls `after_edit` for each edit of the
data, the network or a setting, and `on_leaving` before a page is left or the file is saved.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.saving import same_run
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Lesson, Page, Scene
from neurosim.project.schema.markbook import Markbook
from neurosim.teaching.lessons import lesson_pages


def handed_out_message() -> str:
    """Return the message that refuses an edit which would change what students were asked."""
    return tr(
        "This lesson has been handed out, so its scenes, questions and options must stay. "
        "For a new version, choose Lessons > Write or edit a lesson."
    )


def is_moment_fixed(project: Project) -> bool:
    """Return whether the open page keeps its starting step when the author steps or trains.

    It does once the lesson has been handed out. It also does if the scene has numbers to work out
    or a goal, since an author steps and trains to pick and try those.
    """
    lesson = project.lesson
    assert lesson
    first_page = lesson_pages.scene_page(lesson, project.page or 0) or 0
    numbers = lesson_pages.pages_sharing_scene(lesson, first_page)
    pages = [lesson.pages[number] for number in numbers]
    return _is_handed_out(project) or any(page.asks_run_numbers or page.has_goal for page in pages)


def shows_scene(open_project: OpenProject) -> bool:
    """Return whether the run on screen is that of the open page's scene, at whatever step."""
    project = open_project.project
    run = open_project.run
    start, _ = _open_scene_start(project)
    if run.changes or not same_run(start, project) or not _have_same_settings(start, project):
        return False
    compiled = CompiledProject(start)
    has_same_weights = np.array_equal(compiled.start, run.compiled.start)
    return has_same_weights and compiled.switches == run.compiled.switches


def shows_start(open_project: OpenProject) -> bool:
    """Return whether the screen shows the open page's scene, at the step where it begins."""
    _, step = _open_scene_start(open_project.project)
    return open_project.position.step == step and shows_scene(open_project)


def after_edit(before: OpenProject, after: OpenProject) -> OpenProject:
    """Make an edit of the data, the network or a setting part of the open page's scene.

    Raise InputError if that would change a lesson that has been handed out.
    """
    old = before.project
    new = after.project
    if not new.lesson or new.lesson is not old.lesson or new.page != old.page:
        return after
    is_same_run = after.run is before.run
    if is_same_run and _have_same_settings(old, new):
        return after
    has_scene = lesson_pages.scene_page(new.lesson, new.page or 0) is not None
    if has_scene and shows_scene(after):
        return after
    if _is_handed_out(new):
        raise InputError(handed_out_message())
    scene = scene_on_screen(after)
    if is_same_run and not after.run.changes and is_moment_fixed(new):
        _, step = _open_scene_start(new)
        scene = replace(scene, step=step)
    return _with_scene(after, scene)


def on_leaving(open_project: OpenProject) -> OpenProject:
    """Store the step and the playback settings on screen in the open page's scene."""
    project = open_project.project
    page = lesson_pages.current_page(project)
    if not page or _is_handed_out(project):
        return open_project
    start, step = _open_scene_start(project)
    if not is_moment_fixed(project):
        has_moved = open_project.position.step != step
        if has_moved or not shows_scene(open_project):
            return _with_scene(open_project, scene_on_screen(open_project))
    if page.scene and start.view != project.view:
        return _with_scene(open_project, replace(page.scene, view=project.view))
    return open_project


def scene_on_screen(open_project: OpenProject) -> Scene:
    """Return the scene on screen, without spelling out weights that the seed would draw again."""
    scene = lesson_pages.capture_scene(open_project)
    has_own_weights = open_project.run.changes or open_project.is_carried
    if scene.step == open_project.position.step and not has_own_weights:
        return replace(scene, network=open_project.project.network)
    return scene


def with_same_scenes(old: Lesson, order: Sequence[int | None], pages: Sequence[Page]) -> list[Page]:
    """Return reordered pages, each of which still shows the scene that it showed before.

    A page that would now go on from another scene gets a copy of its old one. `order` has each
    page's old number, or None for a new page.
    """
    arranged: list[Page] = []
    inherited_scene = None
    for old_number, page in zip(order, pages, strict=True):
        first_page = None if old_number is None else lesson_pages.scene_page(old, old_number)
        if first_page is not None and not page.scene:
            source = old.pages[first_page]
            if source.scene is not inherited_scene:
                page = replace(page, scene=source.scene, same_numbers=source.same_numbers)
        inherited_scene = page.scene or inherited_scene
        arranged.append(page)
    return arranged


def _is_handed_out(project: Project) -> bool:
    return project.marks != Markbook()


def _open_scene_start(project: Project) -> tuple[Project, int]:
    return lesson_pages.scene_start(project, project.page or 0)


def _have_same_settings(one: Project, other: Project) -> bool:
    """Compare the parts of a scene that can change without starting a new run."""
    return (
        one.training == other.training
        and one.notation == other.notation
        and one.threshold == other.threshold
    )


def _with_scene(open_project: OpenProject, scene: Scene) -> OpenProject:
    """Return the open project with this scene on its open page."""
    project = open_project.project
    lesson = project.lesson
    assert lesson
    number = project.page or 0
    pages = list(lesson.pages)
    if pages[number].scene == scene:
        return open_project
    pages[number] = replace(pages[number], scene=scene)
    edited = replace(lesson, pages=tuple(pages))
    return open_project._replace(project=replace(project, lesson=edited))
