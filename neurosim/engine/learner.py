"""Training: for each batch, one forward pass, one backward pass and one update."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.batches import Batch, Dealer, Member
from neurosim.engine.network import Network
from neurosim.engine.optimizers import OPTIMIZERS, Descent
from neurosim.engine.pencil import ROUNDING, Array, convert, settle
from neurosim.engine.settings import Shape, Training

_LOOK_AHEAD = 128


class State(NamedTuple):
    """All that training has changed, after some number of updates."""

    updates: int
    # The flat vector of weights and biases, then each vector that the optimizer remembers.
    values: Array
    # Examples that a perceptron or an ADALINE has got wrong so far in this epoch.
    mistakes: int = 0


class Learner:
    """Trains one network, or a stack of them that share a shape, optimizer and batch size."""

    # The network that took the latest batch, with all of its values, and that batch.
    network: Network
    batch: Batch

    def __init__(self, shape: Shape, members: Sequence[Member], start: Array) -> None:
        """`start` has a row a member when there are several."""
        self.shape = shape
        self.dealer = Dealer(shape, members)
        memory = OPTIMIZERS[members[0].training.optimizer].memory
        self.values = np.zeros((1 + memory, *start.shape), shape.dtype)
        self.values[0] = convert(start, shape.dtype)
        self.parameters = self.values[0]
        # The gradient of each weight, summed over the latest batch.
        self.total = np.zeros_like(self.parameters)
        self.updates = 0
        self.mistakes = np.zeros(start.shape[:-1], int)
        self._counts_mistakes = shape.heads[0].loss in ("perceptron", "adaline")
        self.configure([member.training for member in members])

    def configure(
        self, trainings: Sequence[Training], frozen: Collection[int] = (), cut: Collection[int] = ()
    ) -> None:
        """Take the settings that may change in mid-run.

        A frozen weight does not move. A cut one acts as 0, and keeps its value for later.
        """
        self.descent = Descent(self.shape, trainings, self.values)
        movable = np.ones_like(self.parameters)
        for row, training in zip(np.atleast_2d(movable), trainings, strict=True):
            if not training.train_biases:
                row *= self.descent.penalised
        movable[..., [*frozen, *cut]] = 0
        self.movable = None if movable.all() else movable
        self._cut = list(cut)
        # A lone perceptron on floats can pass over the examples that it gets right.
        alone = self.parameters.ndim == 1 and self.dealer.size == 1
        is_perceptron = self.shape.heads[0].loss == "perceptron" and self.descent.plain
        self._skips = alone and is_perceptron and self.shape.dtype == "float64"
        # The weights as the network uses them.
        self.acting = self.parameters.copy() if cut else self.parameters
        self._connect()
        self._networks: dict[int, tuple[Network, Array, Array]] = {}

    def save(self) -> State:
        return State(self.updates, self.values.copy(), int(self.mistakes.sum()))

    def restore(self, state: State) -> None:
        self.updates, self.values[...], self.mistakes[...] = state
        self._connect()

    def advance(self, updates: int) -> None:
        """Train on this many batches."""
        goal = self.updates + updates
        with np.errstate(all="ignore"):
            while self.updates < goal:
                if self._counts_mistakes and self.updates % self.dealer.per_epoch == 0:
                    self.mistakes[...] = 0
                batches = self.dealer.deal(self.updates, goal - self.updates)
                if self._skips and len(batches) > 1:
                    skipped = self._surely_right(min(len(batches) - 1, _LOOK_AHEAD))
                    self.updates += skipped
                    batches = batches[skipped : skipped + 1]
                self._learn(batches)

    def _surely_right(self, count: int) -> int:
        """How many of the next examples a perceptron gets right, and so learns nothing from."""
        inputs, targets = self.dealer.upcoming(self.updates, count)
        (weights,) = self.shape.matrices(self.acting)
        no, yes = ACTIVATIONS[self.shape.heads[0].activation].levels
        sums = inputs.dot(weights)
        dead_zone = self.shape.conventions.dead_zone or 0
        doubt = 10 * ROUNDING * abs(inputs).dot(abs(weights)) + dead_zone
        right = np.where(sums > 0, yes, no) == targets
        sure = (right & (abs(sums) > doubt)).all(axis=1)
        first_unsure = int(sure.argmin())
        return count if sure[first_unsure] else first_unsure

    def _learn(self, batches: list[Batch]) -> None:
        network, share, stride = self._network(batches[0].target.shape[-1])
        descent, parameters, change = self.descent, self.parameters, self.descent.change
        settles = any(layer.edges for layer in network.layers)
        for input, target, keep in batches:
            if keep:
                for index, layer in enumerate(network.layers):
                    layer.keep = keep.get(index)
            network.forward(input)
            network.backward(target)
            if self._counts_mistakes:
                self.mistakes += (network.last.output != target).any(axis=-2).sum(axis=-1)
            self.updates += 1
            if descent.plain:
                # −rate · share · total in one product.
                np.multiply(self.total, stride, out=change)
            else:
                descent.updates = self.updates
                descent.gradient(self.total, share)
                descent.optimizer.change(descent)
            if self.movable is not None:
                change *= self.movable
            parameters += change
            if settles:
                # A weight that is 0 on paper becomes 0.
                settle(parameters, abs(change), 0)
            if self._cut:
                self._connect()
        self.network, self.batch = network, batches[-1]

    def share(self, examples: int) -> Array:
        """What multiplies a batch's total gradient: 1 / its size for the mean, 1 for the sum."""
        share = Fraction(1, examples if self.shape.conventions.batch == "mean" else 1)
        return np.array(share, self.shape.dtype)

    def _network(self, examples: int) -> tuple[Network, Array, Array]:
        """For batches of this size: a network, its `share`, and that share times −rate."""
        if examples not in self._networks:
            network = Network(self.shape, self.acting, examples, self.total, self.dealer.dropped)
            share = self.share(examples)
            self._networks[examples] = network, share, np.asarray(share * self.descent.downhill)
        return self._networks[examples]

    def _connect(self) -> None:
        """Bring the acting weights up to date, with 0 for those that are cut."""
        if self._cut:
            self.acting[...] = self.parameters
            self.acting[..., self._cut] = 0
