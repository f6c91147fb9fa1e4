"""Using a network without training it: its answers, and its loss and accuracy on a set."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, convert, floats
from neurosim.engine.network import Network

# At most this many unit values are held at once.
_MOST_VALUES = 1_000_000
# Maps and sequences are worked through in parts that stay in the processor's cache.
_MOST_VALUES_WITH_POSITIONS = 250_000
# The columns of `Scorer.score`. Each head's own loss follows from the last.
_LOSS, _ACCURACY, _FIRST_HEAD = range(3)


def evaluate(architecture: Architecture, parameters: Array, inputs: Array) -> Network:
    """Return a network that has predicted these inputs, of shape [example, input + 1].

    The last column is ones, or else the length of each sequence.
    """
    network = Network(architecture, convert(parameters, architecture.dtype), len(inputs))
    with np.errstate(all="ignore"):
        network.forward(convert(inputs, architecture.dtype).T)
    return network


def evaluations(
    architecture: Architecture, parameters: Array, inputs: Array
) -> Iterator[tuple[slice, Network]]:
    """Predict any number of rows in bounded memory, yielding each part of them with its network.

    A network's values last only until the next part.
    """
    part_size = rows_at_once(architecture)
    network = None
    for first in range(0, len(inputs), part_size):
        rows = inputs[first : first + part_size]
        if network and len(rows) == part_size:
            with np.errstate(all="ignore"):
                network.forward(convert(rows, architecture.dtype).T)
        else:
            network = evaluate(architecture, parameters, rows)
        yield slice(first, first + part_size), network


def rows_at_once(architecture: Architecture) -> int:
    """Return how many examples should be predicted in one pass."""
    most_values = _MOST_VALUES_WITH_POSITIONS if architecture.has_maps_or_sequence else _MOST_VALUES
    return max(most_values // architecture.values, 1)


class NetworkOutputs(NamedTuple):
    """A network's answers for some examples."""

    # Of shape [output unit, example].
    outputs: Array
    # Of shape [head, example], or with a row for each position of each head. A head that predicts
    # a number has a row too, which means nothing.
    classes: Array
    # Of shape [head, example]. They are 0 if no targets were given.
    losses: Array


def answer(
    architecture: Architecture, parameters: Array, inputs: Array, targets: Array | None = None
) -> NetworkOutputs:
    """Predict any number of rows in bounded memory, and return all of the answers."""
    heads = len(architecture.heads)
    count = len(inputs)
    outputs = np.zeros((architecture.sizes[-1], count))
    classes = np.zeros((heads * architecture.heads[0].positions, count), int)
    losses = np.zeros((heads, count))
    for part, network in evaluations(architecture, parameters, inputs):
        outputs[:, part] = floats(network.outputs(-1))
        decided = np.array([network.decide(head) for head in range(heads)])
        classes[:, part] = decided.reshape(len(classes), -1)
        if targets is not None:
            with np.errstate(all="ignore"):
                part_losses = network.losses(convert(targets[part], architecture.dtype).T)
            losses[:, part] = [floats(loss) for loss in part_losses]
    return NetworkOutputs(outputs, classes, losses)


def true_classes(head: OutputHead, target: Array) -> Array:
    """Return each example's class for one head, from targets of shape [output unit, example].

    With a target at each position, all the examples' first positions come first.
    """
    rows = slice(head.positions) if head.is_numbered else head.span
    values = floats(target[..., rows, :])
    *stack, units, examples = values.shape
    values = values.reshape(*stack, units // head.positions, head.positions * examples)
    if head.is_numbered:
        return values[..., 0, :].astype(int)
    if head.units > 1:
        return np.asarray(values.argmax(axis=-2))
    second_level = head.no_yes_values[1] if head.no_yes_values else 1
    return np.asarray(values[..., 0, :] == second_level)


def true_classes_by_head(architecture: Architecture, target: Array) -> dict[int, Array]:
    """Return the true classes for each head that predicts a class, by the head's index."""
    heads = enumerate(architecture.heads)
    return {index: true_classes(head, target) for index, head in heads if head.is_class}


def share_right(network: Network, target: Array, classes_by_head: Mapping[int, Array]) -> Array:
    """Return 1 for each example whose classes are all right, and 0 for any other.

    With a target at each position, it is the mean of that over the example's positions.
    """
    is_right = [network.decide(head) == classes for head, classes in classes_by_head.items()]
    return network.mean_by_example(np.logical_and.reduce(is_right), target)


def example_weights_of(architecture: Architecture, target: Array) -> Array:
    """Return how much each example counts in a set's scores: 1, or its number of targets."""
    if not architecture.counts_positions:
        return np.ones(target.shape[-1])
    position_shares = target[..., -architecture.sequence_length :, :]
    return np.asarray(np.count_nonzero(position_shares, axis=-2))


class Scorer:
    """Scores the same sets again and again, for a stack of weights in one pass.

    The stack may be different networks, or one network at different epochs. `inputs` and `targets`
    hold the sets one after another, with a row for each example, and may have the stack's axis in
    front.
    """

    def __init__(
        self, architecture: Architecture, inputs: Array, targets: Array, set_sizes: Sequence[int]
    ) -> None:
        self.architecture = architecture
        self._input = np.ascontiguousarray(inputs.mT)
        self._target = np.ascontiguousarray(targets.mT)
        self._example_weights = None
        if architecture.counts_positions:
            self._example_weights = example_weights_of(architecture, self._target)
        ends = np.cumsum(set_sizes)
        self._sets = [slice(end - size, end) for size, end in zip(set_sizes, ends, strict=True)]
        # The true classes of each part of the examples, by the part's start and stop.
        self._classes_by_part: dict[tuple[int, int], dict[int, Array]] = {}
        # By the sizes of the stack and of the part: an array of parameters, and a network on it.
        self._networks: dict[tuple[int, int], tuple[Array, Network]] = {}

    def score(self, parameters: Array, last_outputs: Array | None = None) -> Array:
        """Return [network, set, score]: the mean loss, the accuracy, then each head's mean loss.

        An example is right when all of its classes are. An empty set has NaN, and so has the
        accuracy when no target is a class. `last_outputs`, of shape [network, example], is filled
        with the outputs of the last unit.
        """
        stack_size = len(parameters)
        heads = len(self.architecture.heads)
        scores = np.full((stack_size, len(self._sets), _FIRST_HEAD + heads), np.nan)
        with np.errstate(all="ignore"):
            parts = [
                self._score_examples(parameters, part, last_outputs)
                for part in self._parts(stack_size)
            ]
            by_example = [np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)]
            for set_index, rows in enumerate(self._sets):
                if rows.stop == rows.start:
                    continue
                set_scores = scores[:, set_index]
                for head in range(heads):
                    set_scores[:, _FIRST_HEAD + head] = self._mean(by_example[head], rows)
                set_scores[:, _LOSS] = set_scores[:, _FIRST_HEAD:].sum(axis=-1)
                if len(by_example) > heads:
                    set_scores[:, _ACCURACY] = self._mean(by_example[heads], rows)
        return scores

    def _mean(self, values: Array, rows: slice) -> Array:
        """Return each network's mean over a set, from values of shape [network, example]."""
        if self._example_weights is not None:
            weights = self._example_weights[rows]
            return np.asarray(values[:, rows] @ (weights / weights.sum()))
        return np.asarray(values[:, rows].sum(axis=-1, dtype=float) / (rows.stop - rows.start))

    def _parts(self, stack_size: int) -> list[slice]:
        """Cut the examples into parts, if all of their maps would not fit in memory at once."""
        count = self._input.shape[-1]
        size = count
        if self.architecture.has_maps_or_sequence:
            size = max(rows_at_once(self.architecture) // stack_size, 8)
        return [slice(first, first + size) for first in range(0, count, size)]

    def _score_examples(
        self, parameters: Array, part: slice, last_outputs: Array | None
    ) -> list[Array]:
        """Return arrays [network, example]: each head's loss, then the share right, if any."""
        inputs = self._input[..., part]
        target = self._target[..., part]
        stack_size = len(parameters)
        network = self._network_with(parameters, examples=inputs.shape[-1])
        network.forward(inputs)
        if last_outputs is not None:
            last_outputs[:, part] = network.heads[-1].units.output[:stack_size, -1, :]
        results = [floats(loss) for loss in network.losses(target)]
        key = (part.start, part.stop)
        if key not in self._classes_by_part:
            self._classes_by_part[key] = true_classes_by_head(self.architecture, target)
        if classes := self._classes_by_part[key]:
            results.append(share_right(network, target, classes))
        return [result[:stack_size] for result in results]

    def _network_with(self, parameters: Array, examples: int) -> Network:
        """Return a stacked network whose first members have these parameters.

        Making a network takes longer than using it, so a few are kept, and a small stack is padded
        to a power of two so that it can reuse one of them.
        """
        stack_size = len(parameters)
        has_maps_or_sequence = self.architecture.has_maps_or_sequence
        padded_size = stack_size
        if self._input.ndim == 2 and not has_maps_or_sequence and stack_size >= 3:
            padded_size = 2 ** (stack_size - 1).bit_length()
        key = (padded_size, examples)
        if key not in self._networks:
            older_kept = 1 if has_maps_or_sequence else 4
            self._networks = dict(list(self._networks.items())[-older_kept:])
            padded = np.zeros_like(parameters, shape=(padded_size, parameters.shape[-1]))
            self._networks[key] = padded, Network(self.architecture, padded, examples)
        padded, network = self._networks[key]
        padded[:stack_size] = parameters
        return network
