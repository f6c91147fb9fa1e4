"""What to say when a file takes the user's own photos with it: they may be of classmates."""

from neurosim.language import tr
from neurosim.project.schema.document import Project


def project_warning(project: Project) -> str:
    """Return the warning for a project that is saved or handed out, if it holds any photo."""
    pages = project.lesson.pages if project.lesson else ()
    holders = (
        *(project, project.run, *project.runs, *(page.scene for page in pages)),
        *(*project.race.outcomes, *project.tuning.outcomes),
    )
    if not any(holder and holder.data and holder.data.photos for holder in holders):
        return ""
    return tr("Your own pictures go into this file, made small. Whoever gets it can see them.")


def figure_warning(project: Project) -> str:
    """Return the warning for an exported figure, or an empty string if there are no photos."""
    if not project.data.photos:
        return ""
    return tr("A figure may show your own pictures to whoever gets it.")


def export_warning(project: Project, use: str = "") -> str:
    """Return the warning for an export that lists the inputs of examples, if those are photos.

    Step tables, worksheets and scripts do. A report has only scores.
    """
    if not project.data.photos or use.startswith(("report", "tikz")):
        return ""
    return tr(
        "Your own pictures go into this file, as the numbers of their pixels. "
        "Whoever gets it can rebuild them."
    )
