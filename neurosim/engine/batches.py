"""Drawing examples from their source, and cutting them into batches with dropout's factors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.example_sources import ExampleRequest, ExampleSource
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.settings import Training

# Examples are loaded a chunk of batches at a time. A chunk is large enough to spare calls, and
# small enough to stay in the processor's cache.
_MOST_NUMBERS_IN_CHUNK = 100_000
_MOST_BATCHES_IN_CHUNK = 256
# Each network of a stack is loaded by calls of its own, so up to this many count as one.
_NETWORKS_COUNTED_AS_ONE = 16


@dataclass(frozen=True, eq=False)
class TrainingSetup:
    """What one network is trained on, and with which settings. A stack has one for each network."""

    source: ExampleSource
    training: Training
    # The share that dropout removes of the inputs, and then of each hidden layer's outputs.
    dropout: tuple[float, ...] = ()

    @property
    def varies(self) -> bool:
        """Whether one epoch's batches differ from another's."""
        source_varies = self.source.varies or self.source.generates_examples
        return source_varies or self.training.shuffle or any(self.dropout)


@dataclass(slots=True)
class Batch:
    """The examples of one update. Each array has a column for each example."""

    input: Array
    target: Array
    # Dropout's factors by layer. Those of the inputs (layer −1) are already applied to `input`.
    keep: dict[int, Array]


def shuffled(random: SeededRandom, epoch: int, count: int) -> Array:
    """Return the order in which a shuffled epoch takes the rows 0 … count − 1."""
    return random.order(RandomStream.ORDER, epoch, count)


class BatchLoader:
    """Gives the batch of any update, for one network or for a stack of them.

    The networks of a stack must have sources of one kind and size, and the same batch size.
    """

    def __init__(self, architecture: Architecture, setups: Sequence[TrainingSetup]) -> None:
        self.setups = setups
        source = setups[0].source
        self.examples_per_epoch = source.examples_per_epoch
        self.batch_size = min(setups[0].training.batch, self.examples_per_epoch)
        self.batches_per_epoch = math.ceil(self.examples_per_epoch / self.batch_size)
        self.generates_examples = source.generates_examples
        # The state of each network's source, of shape [network, number].
        self.source_states = np.array([setup.source.initial_state() for setup in setups], float)
        self.dropout_layers = _layers_with_dropout(setups)

        seeds = {setup.training.seed for setup in setups}
        self._random_by_seed = {seed: SeededRandom(seed) for seed in seeds}
        self._epochs_differ = any(setup.varies for setup in setups)
        self._unshuffled_order = np.arange(self.examples_per_epoch)
        self._order_by_seed: dict[int, Array] = {}
        self._epoch_of_orders = -1

        self._batches_per_chunk = self._choose_batches_per_chunk(architecture)
        self._loaded_chunk: tuple[int, int] | None = None
        self._make_buffers(architecture)

    def order(self, epoch: int, network: int = 0) -> Array:
        """Return the numbers of the rows, in the order in which an epoch takes them."""
        training = self.setups[network].training
        if not training.shuffle:
            return self._unshuffled_order
        if epoch != self._epoch_of_orders:
            self._epoch_of_orders = epoch
            self._order_by_seed = {
                seed: shuffled(random, epoch, self.examples_per_epoch)
                for seed, random in self._random_by_seed.items()
            }
        return self._order_by_seed[training.seed]

    def load(self, update: int, most: int, weights: Array) -> list[Batch]:
        """Return from one to `most` batches of the same size, starting with this update's.

        They are valid until the next call. A source that generates its examples gives one batch and
        moves its state on, so that batch must be learned.
        """
        epoch, batch_in_epoch = divmod(update, self.batches_per_epoch)
        chunk, batch_in_chunk = divmod(batch_in_epoch, self._batches_per_chunk)
        wanted_chunk = (epoch if self._epochs_differ else 0, chunk)
        if wanted_chunk != self._loaded_chunk or self.generates_examples:
            self._load_chunk(epoch, chunk, weights)
            self._loaded_chunk = wanted_chunk
        full_batches_left = self.examples_per_epoch // self.batch_size - batch_in_epoch
        if not full_batches_left:
            return [self._short_last_batch]
        return self._batches[batch_in_chunk : batch_in_chunk + min(most, full_batches_left)]

    def loaded_examples(self, update: int, count: int) -> tuple[Array, Array]:
        """Return the inputs and targets, as rows, of batches of one that `load` has just given."""
        first = update % self.batches_per_epoch % self._batches_per_chunk
        return self._inputs[0, first : first + count], self._targets[0, first : first + count]

    def _load_chunk(self, epoch: int, chunk: int, weights: Array) -> None:
        """Have each network's source write a chunk into the buffers, and draw its dropout."""
        chunk_size = self._batches_per_chunk * self.batch_size
        first = chunk * chunk_size
        for network, setup in enumerate(self.setups):
            rows = self.order(epoch, network)[first : first + chunk_size]
            random = self._random_by_seed[setup.training.seed]
            network_weights = weights if weights.ndim == 1 else weights[network]
            state = self.source_states[network]
            request = ExampleRequest(epoch, first, rows, random, network_weights, state)
            filled = (network, slice(len(rows)))
            setup.source.fill(self._inputs[filled], self._targets[filled], request)
            if self.dropout_layers:
                self._draw_dropout(network, request)

    def _draw_dropout(self, network: int, request: ExampleRequest) -> None:
        """Give each dropped unit the factor 0, and each kept one 1 / (1 − the share dropped)."""
        count = len(request.rows)
        for layer, share in enumerate(self.setups[network].dropout, start=-1):
            if not share:
                continue
            factors = self._dropout_factors[layer][network, :count]
            key = request.epoch * 256 + layer + 1
            is_kept = request.random.dropout_mask(
                key, request.first, count, factors.shape[1], share
            )
            np.multiply(is_kept, factors.dtype.type(1 / (1 - share)), out=factors)
            if layer == -1:
                self._inputs[network, :count, :-1] *= factors

    def _choose_batches_per_chunk(self, architecture: Architecture) -> int:
        if self.generates_examples:
            # Each batch depends on the update before it.
            return 1
        networks = math.ceil(len(self.setups) / _NETWORKS_COUNTED_AS_ONE)
        numbers_per_batch = self.batch_size * architecture.values * networks
        batches_that_fit = max(_MOST_NUMBERS_IN_CHUNK // numbers_per_batch, 1)
        return min(batches_that_fit, _MOST_BATCHES_IN_CHUNK, self.batches_per_epoch)

    def _make_buffers(self, architecture: Architecture) -> None:
        """Make the arrays [network, example, number] of a chunk, and the batches that view them."""
        chunk_size = self._batches_per_chunk * self.batch_size
        rows = min(chunk_size, self.examples_per_epoch)

        def buffer(width: int) -> Array:
            return np.ones((len(self.setups), rows, width), architecture.dtype)

        self._inputs = buffer(architecture.sizes[0] + 1)
        self._targets = buffer(self.setups[0].source.target_size)
        self._dropout_factors = {
            layer: buffer(architecture.sizes[layer + 1]) for layer in self.dropout_layers
        }
        self._batches = [
            self._batch_view(first, self.batch_size) for first in range(0, rows, self.batch_size)
        ]
        last_start = (self.batches_per_epoch - 1) * self.batch_size
        last_size = self.examples_per_epoch - last_start
        self._short_last_batch = self._batch_view(last_start % chunk_size, last_size)

    def _batch_view(self, first: int, size: int) -> Batch:
        # The arrays of a lone network have no axis for the stack.
        networks = 0 if len(self.setups) == 1 else slice(None)
        part = (networks, slice(first, first + size))
        keep = {layer: factors[part].mT for layer, factors in self._dropout_factors.items()}
        return Batch(self._inputs[part].mT, self._targets[part].mT, keep)


def _layers_with_dropout(setups: Sequence[TrainingSetup]) -> list[int]:
    """Return the layers that have dropout in any of the networks. The inputs are layer −1."""
    layers: set[int] = set()
    for setup in setups:
        layers.update(layer for layer, share in enumerate(setup.dropout, start=-1) if share)
    return sorted(layers)
