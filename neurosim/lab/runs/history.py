"""What a run remembers: its scores for each epoch, and thinned checkpoints to replay from.

One thread adds to them while another reads, so nothing that has been published is ever altered.
"""

from bisect import bisect_right
from collections import deque
from collections.abc import Iterable

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.trainer import Trainer, TrainerState

# The columns of a set's scores. Each head's own loss follows them.
LOSS, ACCURACY, MISTAKES, HEADS = range(4)
MOST_BYTES = 24 * 2**20
# What Python spends on a checkpoint besides its numbers.
_OVERHEAD = 300
# Probabilities are kept for about as many epochs as a plot can show, if they fit in this memory.
_PROBABILITY_EPOCHS, _PROBABILITY_BYTES = 256, 2 * 2**20


class Curves:
    """By epoch (0 is the start), by set (training, validation): the scores."""

    def __init__(self, scores: Array) -> None:
        self._room, self._count = scores, len(scores)

    @property
    def scores(self) -> Array:
        count = self._count
        return self._room[:count]

    def extend(self, scores: Array) -> None:
        end = self._count + len(scores)
        if end > len(self._room):
            room = np.empty((end + end // 2 + 100, *scores.shape[1:]))
            room[: self._count] = self.scores
            self._room = room
        self._room[self._count : end] = scores
        self._count = end


class Probabilities:
    """The second class's probabilities on the curves' rows, for evenly spaced epochs and the last.

    The accuracy curve at any threshold is drawn from them. They are not saved, but replayed.
    """

    def __init__(self, row_count: int) -> None:
        self.by_epoch: dict[int, Array] = {}
        self._most = min(_PROBABILITY_EPOCHS, _PROBABILITY_BYTES // (8 * row_count))

    def wanted(self, last_epoch: int) -> list[int]:
        """Return the epochs that are kept for a run of this length."""
        return [*range(0, last_epoch, self._spacing(last_epoch)), last_epoch]

    def extend(self, first_epoch: int, rows: Array) -> None:
        """Add a row for each of the newest epochs, and drop those that are no longer wanted."""
        last_epoch = first_epoch + len(rows) - 1
        spacing = self._spacing(last_epoch)
        kept = {epoch: row for epoch, row in self.by_epoch.items() if epoch % spacing == 0}
        for epoch in (
            *range(first_epoch + -first_epoch % spacing, last_epoch, spacing),
            last_epoch,
        ):
            kept[epoch] = rows[epoch - first_epoch].copy()
        self.by_epoch = kept

    def fill_in(self, epoch: int, row: Array) -> None:
        self.by_epoch = self.by_epoch | {epoch: row}

    def _spacing(self, last_epoch: int) -> int:
        """Return the smallest power of two that leaves few enough epochs."""
        return 1 << (last_epoch // self._most).bit_length()


class Checkpoints:
    """States about `gap` updates apart. The gap doubles whenever they outgrow their memory."""

    def __init__(self, states: Iterable[TrainerState], gap: int) -> None:
        self.states = list(states)
        self.gap = gap
        # The newest moments are the ones on screen: a few extra states make them quick to show.
        self.recent: deque[TrainerState] = deque(maxlen=5)
        # And those of the moment on screen stay, however far training has gone on meanwhile.
        self.pinned: tuple[TrainerState, ...] = ()

    @property
    def due(self) -> int:
        """They are closer at first, where the weights move most, to draw their history from."""
        last = self.states[-1].updates
        return last + min(self.gap, max(last // 8, self.gap // 64, 1))

    def add(self, state: TrainerState) -> None:
        self.states.append(state)
        self.thin(MOST_BYTES)

    def keep_recent(self, trainer: Trainer) -> None:
        if all(state.updates != trainer.updates for state in self.recent.copy()):
            self.recent.append(trainer.save())

    def pin(self, *moments: int) -> None:
        self.pinned = tuple(map(self.before, moments))

    def thin(self, most_bytes: int) -> None:
        most = max(most_bytes // (self.states[0].nbytes + _OVERHEAD), 2)
        while len(self.states) > most:
            self.states = self.states[::2]
            self.gap *= 2

    def before(self, updates: int) -> TrainerState:
        """The latest state that is not past this many updates."""
        states = self.states
        kept = states[bisect_right(states, updates, key=lambda state: state.updates) - 1]
        extra = (s for s in (*self.recent.copy(), *self.pinned) if s.updates <= updates)
        return max([kept, *extra], key=lambda state: state.updates)

    def until(self, updates: int) -> "Checkpoints":
        earlier = Checkpoints((s for s in self.states if s.updates <= updates), self.gap)
        earlier.recent.extend(s for s in self.recent.copy() if s.updates <= updates)
        earlier.pinned = tuple(s for s in self.pinned if s.updates <= updates)
        return earlier
