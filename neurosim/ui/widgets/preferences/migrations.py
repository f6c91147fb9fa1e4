"""Taking in the preferences of release 0.1, which on Windows were kept on each PC separately."""

from msgspec.structs import replace

from neurosim.project.schema.markbook import StudentWork
from neurosim.ui.widgets.preferences.schema import Preferences


def merge_release_0_1(current: Preferences | None, old: Preferences) -> Preferences:
    """Return the current preferences with the lessons from this PC's old file added.

    Each PC that a student has used may hold answers to other lessons. A lesson that has been
    begun in the current file stays as it is. With no current file, the old one is taken whole.
    """
    if current is None:
        return old
    begun = {
        name: progress
        for name, progress in current.lessons.items()
        if progress.page or progress.done or progress.work != StudentWork()
    }
    return replace(current, lessons=current.lessons | old.lessons | begun)
