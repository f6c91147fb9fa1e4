"""The timing of a step's animation: values travel forward, deltas back, and new weights flash."""

from typing import NamedTuple

from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Phase

MILLISECONDS = 440
# When a step covers a whole example, each phase has this share of the time.
_SHARES: dict[Phase, float] = {"predict": 0.4, "backward": 0.3, "update": 0.3}


class Motion(NamedTuple):
    """What is moving in one frame of the animation."""

    phase: Phase
    # From 0 to 1, along a connection or through a flash.
    progress: float
    # The layer whose connections are in motion. If it is None, the step's stage says which are.
    layer: int | None = None

    @property
    def is_backward(self) -> bool:
        return self.phase == "backward"

    @property
    def fraction_from_left(self) -> float:
        """How far the moving value is from the left end of its connection, from 0 to 1."""
        return 1 - self.progress if self.is_backward else self.progress


def motion_at(snapshot: Snapshot, time: float) -> Motion | None:
    """Return what is moving at a `time` from 0 to 1, or None if nothing is."""
    if time >= 1 or not snapshot.trace.has_update:
        return None
    if snapshot.stage:
        return Motion(snapshot.stage.phase, time)
    for phase, share in _SHARES.items():
        if time < share:
            return _motion_in_phase(phase, time / share, snapshot.architecture.depth)
        time -= share
    return None


def _motion_in_phase(phase: Phase, progress: float, depth: int) -> Motion | None:
    """Return the motion of a whole example, which passes through the layers in turn."""
    if phase == "update":
        return Motion(phase, progress)
    # No delta goes back into the inputs.
    layers = range(depth) if phase == "predict" else range(depth - 1, 0, -1)
    if not layers:
        return None
    layers_done, layer_progress = divmod(progress * len(layers), 1)
    return Motion(phase, layer_progress, layers[int(layers_done)])
