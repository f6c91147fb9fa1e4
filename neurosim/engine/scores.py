"""Using a network without training it: its answers, and its loss and accuracy on a set."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.engine.network import Network
from neurosim.engine.pencil import Array, convert, floats
from neurosim.engine.shape import Head, Shape

# At most this many unit values are held at once.
_ROOM = 1_000_000


def evaluate(shape: Shape, parameters: Array, inputs: Array) -> Network:
    """A network that has predicted these rows, whose last column is ones."""
    network = Network(shape, convert(parameters, shape.dtype), len(inputs))
    with np.errstate(all="ignore"):
        network.forward(convert(inputs, shape.dtype).T)
    return network


def evaluations(shape: Shape, parameters: Array, inputs: Array) -> Iterator[tuple[slice, Network]]:
    """The same for any number of rows, in bounded memory: each part of them, with its network."""
    chunk = max(_ROOM // shape.values, 1)
    for first in range(0, len(inputs), chunk):
        part = slice(first, first + chunk)
        yield part, evaluate(shape, parameters, inputs[part])


def true_classes(head: Head, target: Array) -> Array:
    """Each example's class, from targets that have a row an output unit."""
    values = floats(target[..., head.span, :])
    if head.units > 1:
        return np.asarray(values.argmax(axis=-2))
    return np.asarray(values[..., 0, :] == (head.levels or (0, 1))[1])


class Answers(NamedTuple):
    """A column an example."""

    # A row an output unit.
    outputs: Array
    # A row a head. Classes mean nothing for a numeric target, and losses need targets.
    classes: Array
    losses: Array


def answer(shape: Shape, parameters: Array, inputs: Array, targets: Array | None = None) -> Answers:
    """Predict any number of rows, in bounded memory."""
    heads, count = len(shape.heads), len(inputs)
    answers = Answers(
        np.zeros((shape.sizes[-1], count)), np.zeros((heads, count), int), np.zeros((heads, count))
    )
    for part, network in evaluations(shape, parameters, inputs):
        answers.outputs[:, part] = floats(network.last.output)
        answers.classes[:, part] = [network.decide(index) for index in range(heads)]
        if targets is not None:
            with np.errstate(all="ignore"):
                losses = network.losses(convert(targets[part], shape.dtype).T)
            answers.losses[:, part] = [floats(loss) for loss in losses]
    return answers


class Scorer:
    """Scores the same sets again and again, for a stack of weights in one pass.

    The stack may be different networks, or one network at different epochs. `inputs` and `targets`
    hold the sets one after another, a row an example, with or without the stack's axis in front.
    """

    def __init__(self, shape: Shape, inputs: Array, targets: Array, sets: Sequence[int]) -> None:
        self.shape = shape
        self._input = np.ascontiguousarray(inputs.mT)
        self._target = np.ascontiguousarray(targets.mT)
        self._truth = {
            index: true_classes(head, self._target)
            for index, head in enumerate(shape.heads)
            if head.levels
        }
        ends = np.cumsum(sets)
        self._sets = [slice(end - size, end) for size, end in zip(sets, ends, strict=True)]
        self._networks: dict[int, tuple[Array, Network]] = {}

    def score(self, parameters: Array) -> Array:
        """By network and by set: the mean loss, the accuracy, then each head's mean loss.

        An example is right when all of its classes are. An empty set has NaN,
        and so has the accuracy when no target is a class.
        """
        stack = len(parameters)
        if stack not in self._networks:
            held = np.zeros_like(parameters)
            # One network for a full stack and one for a remainder are all that get used again.
            self._networks = dict(sorted(self._networks.items())[-1:])
            self._networks[stack] = held, Network(self.shape, held, self._input.shape[-1])
        held, network = self._networks[stack]
        held[...] = parameters
        scores = np.full((stack, len(self._sets), 2 + len(self.shape.heads)), np.nan)
        with np.errstate(all="ignore"):
            network.forward(self._input)
            losses = [floats(loss) for loss in network.losses(self._target)]
            rights = [network.decide(index) == truth for index, truth in self._truth.items()]
            right = np.logical_and.reduce(rights)
            for index, rows in enumerate(self._sets):
                size, score = rows.stop - rows.start, scores[:, index]
                if size:
                    for head, loss in enumerate(losses, 2):
                        score[:, head] = loss[:, rows].sum(axis=-1, dtype=float) / size
                    score[:, 0] = score[:, 2:].sum(axis=-1)
                    if rights:
                        score[:, 1] = right[:, rows].sum(axis=-1) / size
        return scores
