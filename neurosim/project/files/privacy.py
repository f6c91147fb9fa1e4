"""What to say when a file takes the user's own photos with it: they may be of classmates."""

from neurosim.language import tr
from neurosim.project.schema.document import Project


def project_warning(project: Project) -> str:
    """For a project that is saved or handed out. It is empty if no photo is anywhere in it."""
    pages = project.lesson.pages if project.lesson else ()
    holders = (
        *(project, project.run, *project.runs, *(page.scene for page in pages)),
        *(*project.race.outcomes, *project.tuning.outcomes),
    )
    if not any(each and each.data and each.data.photos for each in holders):
        return ""
    return tr("Your own pictures go into this file, made small. Whoever gets it can see them.")


def figure_warning(project: Project) -> str:
    return tr("A figure may show your own pictures to whoever gets it.") * project.data.photos


def export_warning(project: Project, use: str = "") -> str:
    """Step tables, worksheets and scripts list the inputs of examples. A report has only scores."""
    if not project.data.photos or use.startswith(("report", "tikz")):
        return ""
    return tr(
        "Your own pictures go into this file, as the numbers of their pixels. "
        "Whoever gets it can rebuild them."
    )
