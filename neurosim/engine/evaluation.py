"""Using a network without training it: its answers, and its loss and accuracy on a set."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, convert, floats
from neurosim.engine.network import Network

# At most this many unit values are held at once.
_ROOM = 1_000_000
# Maps are worked through in parts that stay in the processor's cache.
_MAPS_ROOM = 250_000


def evaluate(architecture: Architecture, parameters: Array, inputs: Array) -> Network:
    """A network that has predicted these rows, whose last column is ones."""
    network = Network(architecture, convert(parameters, architecture.dtype), len(inputs))
    with np.errstate(all="ignore"):
        network.forward(convert(inputs, architecture.dtype).T)
    return network


def evaluations(
    architecture: Architecture, parameters: Array, inputs: Array
) -> Iterator[tuple[slice, Network]]:
    """The same for any number of rows, in bounded memory: each part of them, with its network.

    A network lasts only until the next part.
    """
    chunk, network = rows_at_once(architecture), None
    for first in range(0, len(inputs), chunk):
        rows = inputs[first : first + chunk]
        if network and len(rows) == chunk:
            with np.errstate(all="ignore"):
                network.forward(convert(rows, architecture.dtype).T)
        else:
            network = evaluate(architecture, parameters, rows)
        yield slice(first, first + chunk), network


def rows_at_once(architecture: Architecture) -> int:
    return max((_MAPS_ROOM if architecture.has_positions else _ROOM) // architecture.values, 1)


def true_classes(head: OutputHead, target: Array) -> Array:
    """Each example's class, from targets that have a row an output unit.

    With a target at each position, all the examples' first positions come first.
    """
    values = floats(target[..., slice(head.positions) if head.is_numbered else head.span, :])
    *stack, units, examples = values.shape
    values = values.reshape(*stack, units // head.positions, head.positions * examples)
    if head.is_numbered:
        return values[..., 0, :].astype(int)
    if head.units > 1:
        return np.asarray(values.argmax(axis=-2))
    return np.asarray(values[..., 0, :] == (head.levels or (0, 1))[1])


class NetworkOutputs(NamedTuple):
    """A column an example."""

    # A row an output unit.
    outputs: Array
    # A row a head; for a sequence, one for each of its positions. They mean nothing for a number.
    classes: Array
    # A row a head. They need targets.
    losses: Array


def answer(
    architecture: Architecture, parameters: Array, inputs: Array, targets: Array | None = None
) -> NetworkOutputs:
    """Predict any number of rows, in bounded memory."""
    heads, count = len(architecture.heads), len(inputs)
    classes = np.zeros((heads * architecture.heads[0].positions, count), int)
    answers = NetworkOutputs(
        np.zeros((architecture.sizes[-1], count)), classes, np.zeros((heads, count))
    )
    for part, network in evaluations(architecture, parameters, inputs):
        answers.outputs[:, part] = floats(network.outputs(-1))
        decided = np.array([network.decide(index) for index in range(heads)])
        answers.classes[:, part] = decided.reshape(len(classes), -1)
        if targets is not None:
            with np.errstate(all="ignore"):
                losses = network.losses(convert(targets[part], architecture.dtype).T)
            answers.losses[:, part] = [floats(loss) for loss in losses]
    return answers


def share_right(network: Network, target: Array, truth: Mapping[int, Array]) -> Array:
    """1 for an example whose classes are all right, else 0; of a sequence, the mean of that.

    `truth` has the true classes of the heads that have any.
    """
    rights = [network.decide(index) == classes for index, classes in truth.items()]
    return network.mean_by_example(np.logical_and.reduce(rights), target)


def truth_of(architecture: Architecture, target: Array) -> dict[int, Array]:
    return {
        k: true_classes(head, target) for k, head in enumerate(architecture.heads) if head.levels
    }


def counts_of(architecture: Architecture, target: Array) -> Array:
    """How much each example counts in a set's scores."""
    if not architecture.counts_positions:
        return np.ones(target.shape[-1])
    return np.asarray(np.count_nonzero(target[..., -architecture.sequence_length :, :], axis=-2))


class Scorer:
    """Scores the same sets again and again, for a stack of weights in one pass.

    The stack may be different networks, or one network at different epochs. `inputs` and `targets`
    hold the sets one after another, a row an example, with or without the stack's axis in front.
    """

    def __init__(
        self, architecture: Architecture, inputs: Array, targets: Array, sets: Sequence[int]
    ) -> None:
        self.architecture = architecture
        self._input = np.ascontiguousarray(inputs.mT)
        self._target = np.ascontiguousarray(targets.mT)
        self._counts = (
            counts_of(architecture, self._target) if architecture.counts_positions else None
        )
        self._truths: dict[object, dict[int, Array]] = {}
        ends = np.cumsum(sets)
        self._sets = [slice(end - size, end) for size, end in zip(sets, ends, strict=True)]
        self._networks: dict[tuple[int, int], tuple[Array, Network]] = {}

    def score(self, parameters: Array, last_outputs: Array | None = None) -> Array:
        """By network and by set: the mean loss, the accuracy, then each head's mean loss.

        An example is right when all of its classes are. An empty set has NaN,
        and so has the accuracy when no target is a class. `last_outputs`, of shape
        [network, example], is filled with the outputs of the last unit.
        """
        stack = len(parameters)
        scores = np.full((stack, len(self._sets), 2 + len(self.architecture.heads)), np.nan)
        with np.errstate(all="ignore"):
            parts = [self._judge(parameters, part, last_outputs) for part in self._parts(stack)]
            found = [np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)]
            for index, rows in enumerate(self._sets):
                if rows.stop > rows.start:
                    means = [self._mean(each, rows) for each in found]
                    heads, score = len(self.architecture.heads), scores[:, index]
                    for place, mean in zip((*range(2, 2 + heads), 1), means, strict=False):
                        score[:, place] = mean
                    score[:, 0] = score[:, 2:].sum(axis=-1)
        return scores

    def _mean(self, values: Array, rows: slice) -> Array:
        if self._counts is not None:
            return np.asarray(values[:, rows] @ (self._counts[rows] / self._counts[rows].sum()))
        return np.asarray(values[:, rows].sum(axis=-1, dtype=float) / (rows.stop - rows.start))

    def _parts(self, stack: int) -> list[slice]:
        """The maps of all the examples would not fit in memory at once."""
        count = self._input.shape[-1]
        size = (
            max(rows_at_once(self.architecture) // stack, 8)
            if self.architecture.has_positions
            else count
        )
        return [slice(first, first + size) for first in range(0, count, size)]

    def _judge(self, parameters: Array, part: slice, last_outputs: Array | None) -> list[Array]:
        """For each network and each of these examples: every head's loss, then the share right."""
        input, target = self._input[..., part], self._target[..., part]
        # Making a network takes longer than using it, so a few sizes of stack serve for all.
        count = len(parameters)
        is_unpadded = input.ndim > 2 or self.architecture.has_positions or count < 3
        key = count if is_unpadded else 2 ** (count - 1).bit_length(), input.shape[-1]
        if key not in self._networks:
            held = np.zeros_like(parameters, shape=(key[0], parameters.shape[-1]))
            kept = 1 if self.architecture.has_positions else 4
            self._networks = dict([*self._networks.items()][-kept:])
            self._networks[key] = held, Network(self.architecture, held, input.shape[-1])
        held, network = self._networks[key]
        held[:count] = parameters
        network.forward(input)
        if last_outputs is not None:
            last_outputs[:, part] = network.heads[-1].units.output[:count, -1, :]
        losses = [floats(loss) for loss in network.losses(target)]
        if (place := (part.start, part.stop)) not in self._truths:
            self._truths[place] = truth_of(self.architecture, target)
        truth = self._truths[place]
        found = [*losses, share_right(network, target, truth)] if truth else losses
        return [each[:count] for each in found]
