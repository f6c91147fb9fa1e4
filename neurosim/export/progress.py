"""Telling a progress bar how much of a long export is done."""

from collections.abc import Callable, Iterator

# A function that is called with the share done, from 0 to 1. It cancels the work by raising.
Progress = Callable[[float], object] | None


def range_with_progress(count: int, progress: Progress, report_every: int = 1) -> Iterator[int]:
    """Yield the numbers of `range(count)`, and report the share done along the way."""
    for index in range(count):
        if progress and index % report_every == 0:
            progress(index / count)
        yield index


def part_of_progress(progress: Progress, start: float, share: float) -> Progress:
    """Return the progress of one part of a job, which takes `share` of the whole from `start`."""
    if progress is None:
        return None
    return lambda done: progress(start + done * share)
