"""A learner that follows a run's list of changes, and so can be taken to any point of the run."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from neurosim.engine.learner import Learner
from neurosim.engine.pencil import Array, convert
from neurosim.lab.history import Checkpoints
from neurosim.project.document import Change
from neurosim.project.problem import Problem


class Player:
    def __init__(self, problem: Problem, changes: Sequence[Change]) -> None:
        self.learner = Learner(problem.shape, [problem.member], problem.start)
        self._changes = [problem.first_change, *changes]
        self._marks = [change.update for change in self._changes]
        self.in_force: Change | None = None

    def seek(self, updates: int, checkpoints: Checkpoints) -> None:
        """Go to just after this many updates, and before whatever was changed at that point."""
        state = checkpoints.before(updates)
        if not state.updates <= self.learner.updates <= updates:
            self.learner.restore(state)
        self.advance(updates)

    def advance(self, updates: int) -> None:
        learner = self.learner
        if self.in_force is self._changes[-1] and self._marks[-1] < learner.updates:
            # No change lies ahead.
            learner.advance(updates - learner.updates)
        while learner.updates < updates:
            self.take_changes()
            following = bisect_right(self._marks, learner.updates)
            learner.advance(
                min([updates, *self._marks[following : following + 1]]) - learner.updates
            )

    def take_changes(self) -> Change:
        """Make the change that belongs to this point, if any. Making it twice does no harm."""
        learner = self.learner
        change = self._changes[bisect_right(self._marks, learner.updates) - 1]
        typed = change.weights if change.update == learner.updates else ()
        for index, value in typed:
            learner.parameters[index] = convert(value, learner.shape.dtype)[()]
        if typed or change is not self.in_force:
            learner.configure([change.training], change.frozen, change.cut)
            self.in_force = change
        return change

    def weights(self, updates: int, checkpoints: Checkpoints) -> Array:
        """The weights as they act after this many updates, and after any change made then."""
        self.seek(updates, checkpoints)
        self.take_changes()
        return np.array(self.learner.acting)
