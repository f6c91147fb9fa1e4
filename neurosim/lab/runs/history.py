"""What a run remembers: its scores for each epoch, and checkpoints to replay from.

One thread adds to them while another reads, so nothing that has been published is ever altered.
"""

import math
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.trainer import Trainer, TrainerState

# The columns of a set's scores. From HEADS on, there is one for each output head's own loss.
LOSS, ACCURACY, MISTAKES, HEADS = range(4)
# The memory that a live run's checkpoints may take.
MOST_BYTES = 24 * 2**20
# What Python spends on a checkpoint besides its numbers.
_OVERHEAD_BYTES = 300
# Probabilities are kept for about as many epochs as a plot can show, if they fit in this memory.
_MOST_PROBABILITY_EPOCHS = 256
_MOST_PROBABILITY_BYTES = 2 * 2**20


class Curves:
    """A growing array of scores, of shape [epoch, set, score].

    Epoch 0 is the start of the run. The sets are the training rows and the validation rows.
    """

    def __init__(self, scores: Array) -> None:
        self._buffer = scores
        self._count = len(scores)

    @property
    def scores(self) -> Array:
        # The count is read first, because another thread may replace the buffer by a longer one.
        count = self._count
        return self._buffer[:count]

    def extend(self, scores: Array) -> None:
        """Append the scores of some more epochs."""
        end = self._count + len(scores)
        if end > len(self._buffer):
            longer = np.empty((end + end // 2 + 100, *scores.shape[1:]))
            longer[: self._count] = self.scores
            self._buffer = longer
        self._buffer[self._count : end] = scores
        self._count = end


class Probabilities:
    """The second class's probabilities on the curves' rows, for evenly spaced epochs and the last.

    The accuracy curve at any threshold is drawn from them. They are not saved, but replayed.
    """

    def __init__(self, row_count: int) -> None:
        self.by_epoch: dict[int, Array] = {}
        epochs_that_fit = _MOST_PROBABILITY_BYTES // (8 * row_count)
        self._most_epochs = min(_MOST_PROBABILITY_EPOCHS, epochs_that_fit)

    def wanted(self, last_epoch: int) -> list[int]:
        """Return the epochs that are kept for a run of this length."""
        return [*range(0, last_epoch, self._spacing(last_epoch)), last_epoch]

    def extend(self, first_epoch: int, rows: Array) -> None:
        """Add a row for each of the newest epochs, and drop those that are no longer wanted."""
        last_epoch = first_epoch + len(rows) - 1
        spacing = self._spacing(last_epoch)
        kept = {epoch: row for epoch, row in self.by_epoch.items() if epoch % spacing == 0}
        first_wanted = math.ceil(first_epoch / spacing) * spacing
        for epoch in [*range(first_wanted, last_epoch, spacing), last_epoch]:
            kept[epoch] = rows[epoch - first_epoch].copy()
        self.by_epoch = kept

    def fill_in(self, epoch: int, row: Array) -> None:
        """Add the row of an earlier epoch, which has been replayed."""
        self.by_epoch = self.by_epoch | {epoch: row}

    def _spacing(self, last_epoch: int) -> int:
        """Return the smallest power of two that leaves few enough epochs."""
        return 1 << (last_epoch // self._most_epochs).bit_length()


class Checkpoints:
    """Trainer states about `gap` updates apart. The gap doubles when they outgrow their memory."""

    def __init__(self, states: Iterable[TrainerState], gap: int) -> None:
        self.states = list(states)
        self.gap = gap
        # The newest steps are usually on screen, and a few extra states make them quick to show.
        # Another thread appends to this, so it is copied before it is read.
        self._recent: deque[TrainerState] = deque(maxlen=5)
        # The states of the step on screen stay, however far training has gone on meanwhile.
        self._pinned: tuple[TrainerState, ...] = ()

    @property
    def next_due(self) -> int:
        """The number of updates at which the next checkpoint should be taken.

        They are closer at first, where the weights move most, because plots of the weights'
        history are drawn from them.
        """
        last = self.states[-1].updates
        early_gap = max(last // 8, self.gap // 64, 1)
        return last + min(self.gap, early_gap)

    def add(self, state: TrainerState) -> None:
        self.states.append(state)
        self.thin(MOST_BYTES)

    def keep_recent(self, trainer: Trainer) -> None:
        """Keep the trainer's present state for a while, besides the regular checkpoints."""
        if all(state.updates != trainer.updates for state in self._recent.copy()):
            self._recent.append(trainer.save())

    def pin(self, *updates: int) -> None:
        """Keep the nearest state before each of these points, until others are pinned."""
        self._pinned = tuple(self.before(point) for point in updates)

    def thin(self, most_bytes: int) -> None:
        """Drop every other checkpoint until they fit in this much memory."""
        most_states = max(most_bytes // (self.states[0].nbytes + _OVERHEAD_BYTES), 2)
        while len(self.states) > most_states:
            self.states = self.states[::2]
            self.gap *= 2

    def before(self, updates: int) -> TrainerState:
        """Return the latest state that is not past this many updates."""
        states = self.states
        latest = states[bisect_right(states, updates, key=lambda state: state.updates) - 1]
        for state in (*self._recent.copy(), *self._pinned):
            if latest.updates < state.updates <= updates:
                latest = state
        return latest

    def until(self, updates: int) -> "Checkpoints":
        """Return a copy without the states that are past this many updates."""

        def not_past(states: Iterable[TrainerState]) -> list[TrainerState]:
            return [state for state in states if state.updates <= updates]

        earlier = Checkpoints(not_past(self.states), self.gap)
        earlier._recent.extend(not_past(self._recent.copy()))
        earlier._pinned = tuple(not_past(self._pinned))
        return earlier
