"""A learner that follows a run's list of changes, and so can be taken to any point of the run."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.trainer import Trainer
from neurosim.lab.runs.history import Checkpoints
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange


class Replayer:
    def __init__(self, compiled: CompiledProject, changes: Sequence[MidRunChange]) -> None:
        self.trainer = Trainer(compiled.architecture, [compiled.member], compiled.start)
        self._changes = [compiled.first_change, *changes]
        self._marks = [change.update for change in self._changes]
        self.in_force: MidRunChange | None = None

    def seek(self, updates: int, checkpoints: Checkpoints) -> None:
        """Go to just after this many updates, and before whatever was changed at that point."""
        state = checkpoints.before(updates)
        if not state.updates <= self.trainer.updates <= updates:
            self.trainer.restore(state)
        self.advance(updates)

    def advance(self, updates: int) -> None:
        trainer = self.trainer
        if self.in_force is self._changes[-1] and self._marks[-1] < trainer.updates:
            # No change lies ahead.
            trainer.advance(updates - trainer.updates)
        while trainer.updates < updates:
            self.take_changes()
            following = bisect_right(self._marks, trainer.updates)
            trainer.advance(
                min([updates, *self._marks[following : following + 1]]) - trainer.updates
            )

    def take_changes(self) -> MidRunChange:
        """Make the change that belongs to this point, if any. Making it twice does no harm."""
        trainer = self.trainer
        change = self._changes[bisect_right(self._marks, trainer.updates) - 1]
        typed = change.weights if change.update == trainer.updates else ()
        for index, value in typed:
            trainer.parameters[index] = convert(value, trainer.architecture.dtype)[()]
        if typed or change is not self.in_force:
            trainer.configure([change.training], change.frozen, change.cut)
            self.in_force = change
        return change

    def weights(self, updates: int, checkpoints: Checkpoints) -> Array:
        """The weights as they act after this many updates, and after any change made then."""
        self.seek(updates, checkpoints)
        self.take_changes()
        return np.array(self.trainer.effective_weights)
