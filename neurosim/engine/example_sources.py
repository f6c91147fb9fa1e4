"""Where training examples come from.

A table is one source. Augmentation wraps another source and alters what that one gives. A source
may also generate its examples, from a state of its own and from the network's current weights.

A source object never changes, so every trainer that replays a run can share it. What does change is
a vector that each trainer holds and lends to the source. That vector is part of every checkpoint,
so rewinding, tracing and saving work in the same way for every source.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import SeededRandom

# Alters inputs of shape [example, input] in place. Its other arguments are the run's random
# numbers, the epoch, and the first example's position in that epoch.
Augment = Callable[[Array, SeededRandom, int, int], None]


@dataclass(slots=True)
class ExampleRequest:
    """Which consecutive examples of an epoch are wanted, and all that they may depend on."""

    epoch: int
    # The first example's position in the epoch.
    first: int
    # The rows of a table that the epoch takes at these positions, after any shuffling.
    rows: Array
    random: SeededRandom
    # Only a source that generates its examples may read these two, and it updates `state` in place.
    weights: Array
    state: Array


class ExampleSource(ABC):
    """Supplies one network's training examples, the same number in every epoch."""

    examples_per_epoch: int
    # How many numbers the target of one example has.
    target_size: int
    # Whether the same row can give a different example in another epoch.
    varies = False
    # Whether it makes its examples from its state and the weights, instead of reading rows. If so,
    # it is asked for one batch at a time, just before that batch is learned. Other sources are
    # asked for many batches at once, and in any order.
    generates_examples = False

    def initial_state(self) -> Array:
        """Return the state at the start of a run: a vector of finite numbers, of a fixed length."""
        return np.zeros(0)

    @abstractmethod
    def fill(self, inputs: Array, targets: Array, request: ExampleRequest) -> None:
        """Write the examples into `inputs` [example, input + 1] and `targets` [example, target].

        The last column of `inputs` is 1, for the bias, or else the length of each sequence. The
        result must depend on nothing but the request, or the run could not be replayed.
        """


class TableSource(ExampleSource):
    """Reads examples from fixed arrays, which have a row for each."""

    def __init__(self, inputs: Array, targets: Array) -> None:
        self.inputs = inputs
        self.targets = targets
        self.examples_per_epoch = len(inputs)
        self.target_size = targets.shape[1]

    def fill(self, inputs: Array, targets: Array, request: ExampleRequest) -> None:
        # In its usual mode, `take` would go through a copy.
        self.inputs.take(request.rows, axis=0, out=inputs, mode="clip")
        self.targets.take(request.rows, axis=0, out=targets, mode="clip")


class AugmentedSource(ExampleSource):
    """Alters the inputs that another source gives, differently in each epoch."""

    varies = True

    def __init__(self, source: ExampleSource, augment: Augment) -> None:
        self._source = source
        self._augment = augment
        self.examples_per_epoch = source.examples_per_epoch
        self.target_size = source.target_size
        self.generates_examples = source.generates_examples

    def initial_state(self) -> Array:
        return self._source.initial_state()

    def fill(self, inputs: Array, targets: Array, request: ExampleRequest) -> None:
        self._source.fill(inputs, targets, request)
        self._augment(inputs[:, :-1], request.random, request.epoch, request.first)
