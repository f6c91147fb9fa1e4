"""Warnings for a file that takes the user's own photos with it, since they may show classmates.

Each function returns an empty string if the file holds no such photo.
"""

from collections.abc import Iterable

from neurosim.data.base import Data
from neurosim.language import tr
from neurosim.project.schema.document import Project


def project_warning(project: Project) -> str:
    """Return the warning for a project that is saved or handed out."""
    pages = project.lesson.pages if project.lesson else ()
    scenes = [page.scene for page in pages]
    experiments = [*project.race.outcomes, *project.tuning.outcomes]
    parts = (project, project.run, *project.runs, *scenes, *experiments)
    warning = tr("Your own pictures go into this file, made small. Whoever gets it can see them.")
    return _if_any_photos(warning, [part.data for part in parts if part and part.data])


def figure_warning(project: Project) -> str:
    """Return the warning for an exported figure."""
    warning = tr("A figure may show your own pictures to whoever gets it.")
    return _if_any_photos(warning, [project.data])


def export_warning(project: Project, use: str = "") -> str:
    """Return the warning for an export that lists the inputs of examples.

    Step tables, worksheets and scripts do. `use` may name an export that does not, such as
    "report", which has only scores.
    """
    if use.startswith(("report", "tikz")):
        return ""
    warning = tr(
        "Your own pictures go into this file, as the numbers of their pixels. "
        "Whoever gets it can rebuild them."
    )
    return _if_any_photos(warning, [project.data])


def _if_any_photos(warning: str, data_sets: Iterable[Data]) -> str:
    return warning if any(data.photos for data in data_sets) else ""
