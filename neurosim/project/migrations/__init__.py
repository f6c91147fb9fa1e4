"""All that exists only so that files of earlier releases open as they were saved."""

from msgspec.structs import replace

from neurosim.project.migrations.format_1 import from_format_1
from neurosim.project.migrations.format_2 import from_format_2
from neurosim.project.schema.document import FORMAT, Project


def migrated(project: Project, format: int) -> Project:
    """Bring a project that was saved in this format to the present one."""
    if format <= 1:
        project = from_format_1(project)
    if format <= 2:
        project = from_format_2(project)
    return replace(project, format=FORMAT)
