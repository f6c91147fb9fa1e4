"""The training loop: for each batch, one forward pass, one backward pass and one update.

    for batch in batches:
        gradient = network.learn(batch)      # network.py
        change = optimizer(gradient)         # optimizers.py
        parameters += change

`Trainer._learn` is that loop. It is written out in one function, because for a small network a
Python call costs as much as the arithmetic.
"""

from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from neurosim.engine import perceptron_shortcut
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, convert, settle
from neurosim.engine.batches import Batch, BatchLoader, TrainingSetup
from neurosim.engine.network import Network
from neurosim.engine.optimizers import OPTIMIZERS, OptimizerState
from neurosim.engine.settings import Training
from neurosim.engine.split_batch import SplitBatch, should_split


class TrainerState(NamedTuple):
    """A checkpoint: a copy of all that training has changed, after some number of updates."""

    updates: int
    # The flat vector of weights, biases and layers' state; then each that the optimizer remembers.
    values: Array
    # How many examples a perceptron or an ADALINE has got wrong so far in this epoch.
    mistakes: int
    # The state of the source of examples, as a vector. A table's is empty.
    source_state: Array

    @property
    def nbytes(self) -> int:
        """The memory that its arrays take."""
        return self.values.nbytes + self.source_state.nbytes


class _Workspace(NamedTuple):
    """The network and the constants for one batch size, built once and reused."""

    forward_and_backward: Callable[[Batch], None]
    # One network, or two that each take half of the batch.
    networks: list[Network]
    # Whether a step or a kink makes it matter that a weight is exactly what it is on paper.
    has_ties: bool
    # What multiplies the summed gradient (see `Trainer.batch_scale`), and that times −rate.
    batch_scale: Array
    plain_step: Array


class Trainer:
    """Trains one network, or a stack of them that share an architecture, optimizer and batch size.

    In a stack, `start` and every array of parameters have a row for each network.
    """

    # The latest batch, and the networks that learned it, which still hold all of their values.
    batch: Batch
    networks: list[Network]

    def __init__(
        self, architecture: Architecture, setups: Sequence[TrainingSetup], start: Array
    ) -> None:
        self.architecture = architecture
        self.loader = BatchLoader(architecture, setups)
        # The parameters and the optimizer's memory share one array, so that one copy saves both.
        memory = OPTIMIZERS[setups[0].training.optimizer].memory
        self.values = np.zeros((1 + memory, *start.shape), architecture.dtype)
        self.values[0] = convert(start, architecture.dtype)
        self.parameters = self.values[0]
        # The gradient of each parameter, summed over the latest batch.
        self.gradient_sum = np.zeros(self.parameters.shape, architecture.dtype)
        self.updates = 0
        self.mistakes = np.zeros(start.shape[:-1], int)
        self._counts_mistakes = architecture.heads[0].loss in ("perceptron", "adaline")
        self.configure([setup.training for setup in setups])

    @np.errstate(all="ignore")
    def advance(self, updates: int) -> None:
        """Train on this many more batches."""
        goal = self.updates + updates
        while self.updates < goal:
            if self._counts_mistakes and self.updates % self.loader.batches_per_epoch == 0:
                self.mistakes[...] = 0
            batches = self.loader.load(self.updates, goal - self.updates, self.effective_weights)
            if self._uses_perceptron_shortcut:
                batches = self._skip_right_examples(batches)
            self._learn(batches)

    def _learn(self, batches: list[Batch]) -> None:
        """Make one update for each of these batches, which are all of one size."""
        batch_size = batches[0].target.shape[-1]
        if batch_size not in self._workspaces:
            self._workspaces[batch_size] = self._build_workspace(batch_size)
        workspace = self._workspaces[batch_size]
        forward_and_backward, networks, has_ties, batch_scale, plain_step = workspace
        optimizer_state = self.optimizer_state
        parameters = self.parameters
        change = optimizer_state.change

        for batch in batches:
            # 1. Predict, and pass the error back. This leaves the gradient in `gradient_sum`.
            forward_and_backward(batch)
            if self._counts_mistakes:
                is_wrong = networks[0].last.output != batch.target
                self.mistakes += is_wrong.any(axis=-2).sum(axis=-1)
            self.updates += 1

            # 2. Turn the gradient into a change for each parameter.
            if optimizer_state.is_plain_descent:
                # change = −rate · gradient
                np.multiply(self.gradient_sum, plain_step, change)
            else:
                optimizer_state.begin_update(self.updates, self.loader.batches_per_epoch)
                optimizer_state.compute_gradient(self.gradient_sum, batch_scale, self.movable)
                optimizer_state.optimizer.compute_change(optimizer_state)
            if self.movable is not None:
                change *= self.movable

            # 3. Move the parameters.
            parameters += change
            if has_ties:
                # A weight that is 0 on paper becomes exactly 0.
                settle(parameters, abs(change), 0)
            if self._cut:
                self._keep_layer_state()
                self._refresh_effective_weights()

        self.networks = networks
        self.batch = batches[-1]

    def configure(
        self, trainings: Sequence[Training], frozen: Collection[int] = (), cut: Collection[int] = ()
    ) -> None:
        """Take the settings that may change in mid-run, with a `Training` for each network.

        `frozen` and `cut` are indices into the parameters. A frozen weight does not move. A cut one
        acts as 0, and keeps its value for later.
        """
        self.optimizer_state = OptimizerState(self.architecture, trainings, self.values)
        # 1 for each parameter that training may change and 0 for the others; None if all may.
        self.movable = self._movable_mask(trainings, fixed=[*frozen, *cut])
        self._cut = list(cut)
        # The parameters as the network uses them, with 0 for those that are cut.
        self.effective_weights = self.parameters.copy() if cut else self.parameters
        self._refresh_effective_weights()
        self._uses_perceptron_shortcut = (
            self.optimizer_state.is_plain_descent
            and perceptron_shortcut.applies(self.architecture, self.loader)
        )
        self._workspaces: dict[int, _Workspace] = {}

    def save(self) -> TrainerState:
        """Return a checkpoint, which later training does not alter."""
        return TrainerState(
            updates=self.updates,
            values=self.values.copy(),
            mistakes=int(self.mistakes.sum()),
            source_state=self.loader.source_states.flatten(),
        )

    def restore(self, state: TrainerState) -> None:
        """Go back, or ahead, to a checkpoint."""
        self.updates = state.updates
        self.values[...] = state.values
        self.mistakes[...] = state.mistakes
        source_states = self.loader.source_states
        source_states[...] = state.source_state.reshape(source_states.shape)
        self._refresh_effective_weights()

    def batch_scale(self, batch_size: int) -> Array:
        """Return what multiplies a batch's summed gradient: 1 / size for a mean, 1 for a sum."""
        takes_mean = self.architecture.conventions.batch == "mean"
        scale = Fraction(1, batch_size) if takes_mean else Fraction(1)
        return np.array(scale, self.architecture.dtype)

    def _build_workspace(self, batch_size: int) -> _Workspace:
        is_split = should_split(self.architecture, batch_size)
        network_class = SplitBatch if is_split else Network
        network = network_class(
            self.architecture,
            self.effective_weights,
            batch_size,
            gradient=self.gradient_sum,
            dropout=self.loader.dropout_layers,
            is_training=True,
        )
        networks = network.networks if isinstance(network, SplitBatch) else [network]
        batch_scale = self.batch_scale(batch_size)
        return _Workspace(
            forward_and_backward=network.learn,
            networks=networks,
            has_ties=any(layer.ties for layer in networks[0].layers),
            batch_scale=batch_scale,
            plain_step=np.asarray(batch_scale * self.optimizer_state.negative_rate),
        )

    def _movable_mask(self, trainings: Sequence[Training], fixed: list[int]) -> Array | None:
        if not fixed and all(training.train_biases for training in trainings):
            return None
        movable: Array = np.ones_like(self.parameters)
        for row, training in zip(np.atleast_2d(movable), trainings, strict=True):
            if not training.train_biases:
                row *= self.optimizer_state.weight_mask
        movable[..., fixed] = 0
        return movable

    def _skip_right_examples(self, batches: list[Batch]) -> list[Batch]:
        """Count as learned the examples that a perceptron gets right, and return the next batch.

        The last batch is never skipped, so that the network ends with that batch's values.
        """
        if len(batches) == 1:
            return batches
        skipped = perceptron_shortcut.count_surely_right(
            self.architecture, self.effective_weights, self.loader, self.updates, len(batches) - 1
        )
        self.updates += skipped
        return [batches[skipped]]

    def _keep_layer_state(self) -> None:
        """Copy the state that the layers have just changed from the effective weights."""
        first = self.architecture.parameter_count
        self.parameters[..., first:] = self.effective_weights[..., first:]

    def _refresh_effective_weights(self) -> None:
        if self._cut:
            self.effective_weights[...] = self.parameters
            self.effective_weights[..., self._cut] = 0
