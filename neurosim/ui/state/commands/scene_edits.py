"""What the lesson editor needs of the live run: to capture it as a scene, and to replace it."""

from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import Scene
from neurosim.teaching.lessons import lesson_pages, scene_editing
from neurosim.ui.state.session import Session


def captured(session: Session) -> Scene:
    """Return a scene that opens on what is on screen now."""
    return scene_editing.scene_on_screen(session.open_project)


def follows_scene(session: Session, page: int, step: int) -> bool:
    """Return whether the live run reaches a step with the same weights as a page's own scene."""
    scene_run, _ = lesson_pages.scene_run(session.project, page)
    live = session.open_project.run
    return not live.changes and scene_run.weights(step).tolist() == live.weights(step).tolist()


def open_page(session: Session, project: Project) -> None:
    """Take a project whose lesson was edited and show its open page, as one step to undo."""

    def turn(open_project: OpenProject) -> OpenProject:
        edited = open_project._replace(project=project)
        return lesson_pages.turn_to_page(edited, project.page or 0, afresh=True)

    session.alter(turn, play_on=False, is_ready_made=True)
