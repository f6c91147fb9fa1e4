"""Everything that exists only so that files of earlier releases open as they were saved.

Release 0.1 wrote format 1, and 0.2 wrote format 2. Today's schema can read both, and the functions
here then put right whatever has changed its meaning since.
"""

from msgspec.structs import replace

from neurosim.project.migrations.format_1 import from_format_1
from neurosim.project.migrations.format_2 import from_format_2
from neurosim.project.schema.document import FORMAT, Project


def migrated(project: Project, format: int) -> Project:
    """Return a project that was saved in this format, brought up to the present one."""
    if format <= 1:
        project = from_format_1(project)
    if format <= 2:
        project = from_format_2(project)
    return replace(project, format=FORMAT)
