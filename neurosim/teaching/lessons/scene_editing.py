"""While a lesson is being written, each page keeps the scene that the editor shows."""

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
    return tr(
        "This lesson has been handed out, so its scenes, questions and options must stay. "
        "For a new version, choose Lessons > Write or edit a lesson."
    )


def is_moment_fixed(project: Project) -> bool:
    """Return whether stepping and training leave the moment at which the open page begins.

    They do if the scene has sums or a goal, since that is how an author picks and tries those.
    """
    lesson = project.lesson
    assert lesson
    source = lesson_pages.scene_page(lesson, project.page or 0) or 0
    pages = [lesson.pages[number] for number in lesson_pages.pages_sharing_scene(lesson, source)]
    return project.marks != Markbook() or any(
        page.asks_run_numbers or page.has_goal for page in pages
    )


def shows_scene(open_project: OpenProject) -> bool:
    """Return whether the run on screen is that of the open page's scene, at whatever moment."""
    project, run = open_project.project, open_project.run
    start, _ = lesson_pages.scene_start(project, project.page or 0)
    if run.changes or not same_run(start, project) or _settings(start) != _settings(project):
        return False
    compiled = CompiledProject(start)
    is_same_start = np.array_equal(compiled.start, run.compiled.start)
    return is_same_start and compiled.switches == run.compiled.switches


def shows_start(open_project: OpenProject) -> bool:
    """Return whether the screen is as the open page begins."""
    _, step = lesson_pages.scene_start(open_project.project, open_project.project.page or 0)
    return open_project.position.step == step and shows_scene(open_project)


def after_edit(before: OpenProject, after: OpenProject) -> OpenProject:
    """Make an edit of the data, the network or a setting part of the open page's scene."""
    old, new = before.project, after.project
    if not new.lesson or new.lesson is not old.lesson or new.page != old.page:
        return after
    if after.run is before.run and _settings(old) == _settings(new):
        return after
    has_scene = lesson_pages.scene_page(new.lesson, new.page or 0) is not None
    if has_scene and shows_scene(after):
        return after
    if new.marks != Markbook():
        raise InputError(handed_out_message())
    scene = scene_on_screen(after)
    if after.run is before.run and not after.run.changes and is_moment_fixed(new):
        scene = replace(scene, step=lesson_pages.scene_start(new, new.page or 0)[1])
    return _with_scene(after, scene)


def on_leaving(open_project: OpenProject) -> OpenProject:
    """Give the open page the moment and the pace on screen, before it is left or saved."""
    project, page = open_project.project, lesson_pages.current_page(open_project.project)
    if not page or project.marks != Markbook():
        return open_project
    start, step = lesson_pages.scene_start(project, project.page or 0)
    has_moved = open_project.position.step != step and not is_moment_fixed(project)
    if has_moved or not (shows_scene(open_project) or is_moment_fixed(project)):
        return _with_scene(open_project, scene_on_screen(open_project))
    if page.scene and start.view != project.view:
        return _with_scene(open_project, replace(page.scene, view=project.view))
    return open_project


def scene_on_screen(open_project: OpenProject) -> Scene:
    """Return the scene on screen. Weights that were drawn from the seed stay unwritten."""
    scene = lesson_pages.capture_scene(open_project)
    if scene.step == open_project.position.step and not (
        open_project.run.changes or open_project.is_carried
    ):
        return replace(scene, network=open_project.project.network)
    return scene


def with_same_scenes(old: Lesson, order: Sequence[int | None], pages: Sequence[Page]) -> list[Page]:
    """Give a page a scene of its own if, in a new order, it would go on from another one.

    `order` has each page's old number, or None for a new page.
    """
    arranged: list[Page] = []
    inherited = None
    for number, page in zip(order, pages, strict=True):
        source = None if number is None else lesson_pages.scene_page(old, number)
        if source is not None and not page.scene and old.pages[source].scene is not inherited:
            before = old.pages[source]
            page = replace(page, scene=before.scene, same_numbers=before.same_numbers)
        inherited = page.scene or inherited
        arranged.append(page)
    return arranged


def _settings(project: Project) -> object:
    return project.training, project.notation, project.threshold


def _with_scene(open_project: OpenProject, scene: Scene) -> OpenProject:
    project, lesson = open_project.project, open_project.project.lesson
    assert lesson
    pages, number = list(lesson.pages), project.page or 0
    if pages[number].scene == scene:
        return open_project
    pages[number] = replace(pages[number], scene=scene)
    return open_project._replace(
        project=replace(project, lesson=replace(lesson, pages=tuple(pages)))
    )
