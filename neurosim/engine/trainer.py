"""Training: for each batch, one forward pass, one backward pass and one update."""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from neurosim.engine import perceptron_shortcut
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, convert, settle
from neurosim.engine.batches import Batch, BatchLoader, Member
from neurosim.engine.network import Network
from neurosim.engine.optimizers import OPTIMIZERS, OptimizerState
from neurosim.engine.settings import Training
from neurosim.engine.split_batch import SplitBatch, is_split


class TrainerState(NamedTuple):
    """All that training has changed, after some number of updates."""

    updates: int
    # The flat vector of weights and biases, then each vector that the optimizer remembers.
    values: Array
    # Examples that a perceptron or an ADALINE has got wrong so far in this epoch.
    mistakes: int = 0


class _Sized(NamedTuple):
    """What serves the batches of one size."""

    learn: Callable[[Batch], None]
    networks: list[Network]
    settles: bool
    share: Array
    # That share times −rate.
    stride: Array


class Trainer:
    """Trains one network, or a stack of them that share a shape, optimizer and batch size."""

    # The networks that took the latest batch between them, with all of their values; that batch.
    networks: list[Network]
    batch: Batch

    def __init__(self, architecture: Architecture, members: Sequence[Member], start: Array) -> None:
        """`start` has a row a member when there are several."""
        self.architecture = architecture
        self.loader = BatchLoader(architecture, members)
        memory = OPTIMIZERS[members[0].training.optimizer].memory
        self.values = np.zeros((1 + memory, *start.shape), architecture.dtype)
        self.values[0] = convert(start, architecture.dtype)
        self.parameters = self.values[0]
        # The gradient of each weight, summed over the latest batch.
        self.total = np.zeros(self.parameters.shape, architecture.dtype)
        self.updates = 0
        self.mistakes = np.zeros(start.shape[:-1], int)
        self._counts_mistakes = architecture.heads[0].loss in ("perceptron", "adaline")
        self.configure([member.training for member in members])

    def configure(
        self, trainings: Sequence[Training], frozen: Collection[int] = (), cut: Collection[int] = ()
    ) -> None:
        """Take the settings that may change in mid-run.

        A frozen weight does not move. A cut one acts as 0, and keeps its value for later.
        """
        self.optimizer_state = OptimizerState(self.architecture, trainings, self.values)
        self.movable = None
        if frozen or cut or not all(training.train_biases for training in trainings):
            self.movable = np.ones_like(self.parameters)
            for row, training in zip(np.atleast_2d(self.movable), trainings, strict=True):
                row *= 1 if training.train_biases else self.optimizer_state.penalised
            self.movable[..., [*frozen, *cut]] = 0
        self._cut = list(cut)
        self._looks_ahead = self.optimizer_state.plain and perceptron_shortcut.applies(
            self.architecture, self.loader
        )
        # The weights as the network uses them.
        self.acting = self.parameters.copy() if cut else self.parameters
        self._connect()
        self._sized: dict[int, _Sized] = {}

    def save(self) -> TrainerState:
        return TrainerState(self.updates, self.values.copy(), int(self.mistakes.sum()))

    def restore(self, state: TrainerState) -> None:
        self.updates, self.values[...], self.mistakes[...] = state
        self._connect()

    @np.errstate(all="ignore")
    def advance(self, updates: int) -> None:
        """Train on this many batches."""
        goal = self.updates + updates
        while self.updates < goal:
            if self._counts_mistakes and self.updates % self.loader.per_epoch == 0:
                self.mistakes[...] = 0
            batches = self.loader.deal(self.updates, goal - self.updates)
            self._learn(self._first_to_learn_from(batches) if self._looks_ahead else batches)

    def _learn(self, batches: list[Batch]) -> None:
        size = batches[0].target.shape[-1]
        learn, networks, settles, share, stride = self._sized.get(size) or self._prepare(size)
        optimizer_state, parameters, change = (
            self.optimizer_state,
            self.parameters,
            self.optimizer_state.change,
        )
        for batch in batches:
            learn(batch)
            if self._counts_mistakes:
                wrong = networks[0].last.output != batch.target
                self.mistakes += wrong.any(axis=-2).sum(axis=-1)
            self.updates += 1
            if optimizer_state.plain:
                # −rate · share · total in one product.
                np.multiply(self.total, stride, change)
            else:
                optimizer_state.updates = self.updates
                optimizer_state.schedule(self.updates / self.loader.per_epoch)
                optimizer_state.gradient(self.total, share, self.movable)
                optimizer_state.optimizer.change(optimizer_state)
            if self.movable is not None:
                change *= self.movable
            parameters += change
            if settles:
                # A weight that is 0 on paper becomes 0.
                settle(parameters, abs(change), 0)
            if self._cut:
                self._connect()
        self.networks, self.batch = networks, batches[-1]

    def share(self, examples: int) -> Array:
        """What multiplies a batch's total gradient: 1 / its size for the mean, 1 for the sum."""
        share = Fraction(1, examples if self.architecture.conventions.batch == "mean" else 1)
        return np.array(share, self.architecture.dtype)

    def _prepare(self, examples: int) -> _Sized:
        kind = SplitBatch if is_split(self.architecture, examples) else Network
        network = kind(self.architecture, self.acting, examples, self.total, self.loader.dropped)
        networks = network.networks if isinstance(network, SplitBatch) else [network]
        settles, share = any(layer.edges for layer in networks[0].layers), self.share(examples)
        sized = _Sized(
            network.learn,
            networks,
            settles,
            share,
            np.asarray(share * self.optimizer_state.downhill),
        )
        return self._sized.setdefault(examples, sized)

    def _first_to_learn_from(self, batches: list[Batch]) -> list[Batch]:
        """The batches before it count as done."""
        if len(batches) == 1:
            return batches
        ahead = self.architecture, self.acting, self.loader, self.updates, len(batches) - 1
        self.updates += (skipped := perceptron_shortcut.surely_right(*ahead))
        return [batches[skipped]]

    def _connect(self) -> None:
        """Bring the acting weights up to date, with 0 for those that are cut."""
        if self._cut:
            self.acting[...] = self.parameters
            self.acting[..., self._cut] = 0
