"""A trainer that follows a run's list of changes, and so can be taken to any point of the run."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.trainer import Trainer
from neurosim.lab.runs.history import Checkpoints
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange


class Replayer:
    """Drives a `Trainer`, and makes each mid-run change at the update where the user made it.

    Training for the first time and replaying the past are the same work, so both are done here.
    """

    def __init__(self, compiled: CompiledProject, changes: Sequence[MidRunChange]) -> None:
        self.trainer = Trainer(compiled.architecture, [compiled.training_setup], compiled.start)
        self._changes = [compiled.first_change, *changes]
        self._change_updates = [change.updates_done for change in self._changes]
        # The change whose settings the trainer has now.
        self._applied: MidRunChange | None = None

    def advance_to(self, updates: int) -> None:
        """Train until there have been this many updates, pausing at each change on the way."""
        trainer = self.trainer
        if self._applied is self._changes[-1] and self._change_updates[-1] < trainer.updates:
            # No change lies ahead.
            trainer.advance(updates - trainer.updates)
        while trainer.updates < updates:
            self.apply_change()
            pause = updates
            next_change = bisect_right(self._change_updates, trainer.updates)
            if next_change < len(self._changes):
                pause = min(pause, self._change_updates[next_change])
            trainer.advance(pause - trainer.updates)

    def seek(self, updates: int, checkpoints: Checkpoints) -> None:
        """Go to just after this many updates, and before whatever was changed at that point."""
        checkpoint = checkpoints.before(updates)
        is_on_the_way = checkpoint.updates <= self.trainer.updates <= updates
        if not is_on_the_way:
            self.trainer.restore(checkpoint)
        self.advance_to(updates)

    def apply_change(self) -> MidRunChange:
        """Give the trainer the latest change up to this point, and return that change.

        Any weights that it sets are written only at its own update. Doing this twice does no harm.
        """
        trainer = self.trainer
        change = self._changes[bisect_right(self._change_updates, trainer.updates) - 1]
        typed_weights = change.weights if change.updates_done == trainer.updates else ()
        for index, value in typed_weights:
            # `[()]` takes the number out of an array with no axes.
            trainer.parameters[index] = convert(value, trainer.architecture.dtype)[()]
        if typed_weights or change is not self._applied:
            trainer.configure([change.training], change.frozen, change.cut)
            self._applied = change
        return change

    def weights(self, updates: int, checkpoints: Checkpoints) -> Array:
        """Return the effective weights after this many updates, and after any change made then."""
        self.seek(updates, checkpoints)
        self.apply_change()
        return np.array(self.trainer.effective_weights)
