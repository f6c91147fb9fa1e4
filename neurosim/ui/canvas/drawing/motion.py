"""A step in motion: values travel forward, deltas travel back, and changed weights flash."""

from typing import NamedTuple

from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Phase

MILLISECONDS = 440
# A whole example's share of the time for each phase.
_SHARES: dict[Phase, float] = {"predict": 0.4, "backward": 0.3, "update": 0.3}


class Motion(NamedTuple):
    """Where a step has got to."""

    phase: Phase
    # From 0 to 1, along a connection or through a flash.
    progress: float
    # The layer whose connections are in motion; none if the step's stage says which are.
    layer: int | None = None


def motion_at(snapshot: Snapshot, time: float) -> Motion | None:
    """`time` goes from 0 to 1. A whole example passes through the layers in turn."""
    if time >= 1 or not snapshot.trace.update:
        return None
    if snapshot.stage:
        return Motion(snapshot.stage.phase, time)
    depth = snapshot.architecture.depth
    # No delta goes back into the inputs.
    layers = {"predict": range(depth), "backward": range(depth - 1, 0, -1)}
    for phase, share in _SHARES.items():
        if time < share and (crossed := layers.get(phase)):
            place, progress = divmod(time / share * len(crossed), 1)
            return Motion(phase, progress, crossed[int(place)])
        if time < share:
            return Motion(phase, time / share) if phase == "update" else None
        time -= share
    return None
