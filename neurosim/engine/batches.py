"""Dealing an epoch's examples into batches: shuffled, augmented and with dropout's factors."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.settings import Training

# Rows are gathered a stretch at a time: enough to spare calls, and few enough to stay in cache.
_STRETCH_NUMBERS = 100_000
_STRETCH_BATCHES = 256
# Each member of a stack is gathered by calls of its own, so a stack gets more room.
_STRETCH_MEMBERS = 16

# Alters gathered inputs in place, given the random numbers, the epoch and the first row's position.
Augment = Callable[[Array, SeededRandom, int, int], None]


@dataclass(frozen=True, eq=False)
class Member:
    """One network of a stack: its training examples, a row each, and its own settings."""

    # The last column is all ones, for the bias; or each sequence's length.
    inputs: Array
    targets: Array
    training: Training
    # The share dropped of the inputs, then of each hidden layer's outputs.
    dropout: tuple[float, ...] = ()
    augment: Augment | None = None

    @property
    def varies(self) -> bool:
        """Whether one epoch's batches differ from another's."""
        return bool(self.training.shuffle or any(self.dropout) or self.augment)


@dataclass(slots=True)
class Batch:
    input: Array
    target: Array
    # Dropout's factors by hidden layer; those of the inputs (−1) are already in `input`.
    keep: dict[int, Array]


def shuffled(random: SeededRandom, epoch: int, count: int) -> Array:
    return random.order(RandomStream.ORDER, epoch, count)


class BatchLoader:
    """Deals for a stack whose members have the same number of examples and the same batch size."""

    def __init__(self, architecture: Architecture, members: Sequence[Member]) -> None:
        self.members = members
        self.count = len(members[0].inputs)
        self.size = min(members[0].training.batch, self.count)
        self.per_epoch = math.ceil(self.count / self.size)
        # The layers that have dropout in any member. The inputs are layer −1.
        self.dropped = sorted({i - 1 for m in members for i, s in enumerate(m.dropout) if s})
        self._chances = {m.training.seed: SeededRandom(m.training.seed) for m in members}
        self._varies = any(member.varies for member in members)
        numbers = self.size * architecture.values * math.ceil(len(members) / _STRETCH_MEMBERS)
        room = _STRETCH_NUMBERS // numbers
        self._stretch = min(max(room, 1), _STRETCH_BATCHES, self.per_epoch)
        rows = min(self._stretch * self.size, self.count)

        def buffer(width: int) -> Array:
            return np.ones((len(members), rows, width), architecture.dtype)

        self._inputs = buffer(architecture.sizes[0] + 1)
        self._targets = buffer(members[0].targets.shape[1])
        self._keeps = {layer: buffer(architecture.sizes[layer + 1]) for layer in self.dropped}
        self._batches = [self._view(first, self.size) for first in range(0, rows, self.size)]
        last = (self.per_epoch - 1) * self.size
        self._last = self._view(last % (self._stretch * self.size), self.count - last)
        self._held: tuple[int, int] | None = None
        self._orders: dict[int, Array] = {}
        self._ordered = -1
        self._in_order = np.arange(self.count)

    def order(self, epoch: int, member: int = 0) -> Array:
        """The rows in the order in which an epoch takes them."""
        training = self.members[member].training
        if not training.shuffle:
            return self._in_order
        if epoch != self._ordered:
            self._ordered = epoch
            self._orders = {s: shuffled(c, epoch, self.count) for s, c in self._chances.items()}
        return self._orders[training.seed]

    def deal(self, update: int, most: int) -> list[Batch]:
        """Some batches of one size, starting with this update's. They last until the next call."""
        epoch, index = divmod(update, self.per_epoch)
        stretch, offset = divmod(index, self._stretch)
        wanted = (epoch if self._varies else 0, stretch)
        if wanted != self._held:
            self._gather(epoch, stretch * self._stretch * self.size)
            self._held = wanted
        full = self.count // self.size - index
        return self._batches[offset : offset + min(most, full)] if full else [self._last]

    def upcoming(self, update: int, count: int) -> tuple[Array, Array]:
        """The inputs and targets, a row each, of batches of one that `deal` has just given."""
        first = update % self.per_epoch % self._stretch
        return self._inputs[0, first : first + count], self._targets[0, first : first + count]

    def _view(self, first: int, rows: int) -> Batch:
        members = 0 if len(self.members) == 1 else slice(None)
        part = (members, slice(first, first + rows))
        keep = {layer: keeps[part].mT for layer, keeps in self._keeps.items()}
        return Batch(self._inputs[part].mT, self._targets[part].mT, keep)

    def _gather(self, epoch: int, first: int) -> None:
        for index, member in enumerate(self.members):
            rows = self.order(epoch, index)[first : first + self._inputs.shape[1]]
            inputs = self._inputs[index, : len(rows)]
            # In its usual mode, `take` would go through a copy.
            member.inputs.take(rows, axis=0, out=inputs, mode="clip")
            member.targets.take(rows, axis=0, out=self._targets[index, : len(rows)], mode="clip")
            random = self._chances[member.training.seed]
            if member.augment:
                member.augment(inputs[:, :-1], random, epoch, first)
            for place, share in enumerate(member.dropout):
                if share:
                    keep = self._keeps[place - 1][index, : len(rows)]
                    kept = random.kept(epoch * 256 + place, first, len(rows), keep.shape[1], share)
                    np.multiply(kept, keep.dtype.type(1 / (1 - share)), out=keep)
                    if place == 0:
                        inputs[:, :-1] *= keep
