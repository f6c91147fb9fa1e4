"""The arrays that a layer computes in, and the way an error gets back to the layers it reads.

The plain function that opens each kind's file takes one example. The classes compute the same for
a whole batch, in arrays that are allocated once. Those have a row for each unit and a column for
each example. A sequence has a row for each unit of one position, and a column for each position of
each example, position by position, so most layers can treat a position as one more example.

When several networks are trained as a stack, every array has the stack's axis in front.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Conventions
from neurosim.engine.unit_values import UnitValues

# The index that stands for the network's inputs, as if they were the layer before the first.
INPUTS = -1


class InnerValue(NamedTuple):
    """Names an intermediate value of a layer, such as an LSTM's gate or an attention's query."""

    symbol: str
    # Several units have the same one: see `LayerSpec.holder`.
    is_shared: bool = False
    # It belongs to the backward pass.
    is_backward: bool = False
    # It is computed for every position in a pass of its own, apart from the sums and the deltas.
    is_apart: bool = False
    # If it concerns two positions, as an attention's score does, this is the second of them.
    key: int | None = None


class GradientEdge:
    """Carries a layer's share of the error back to one of its sources.

    A source's error is the sum of the shares of all the layers that read it. A reader writes its
    share into `share`, and then calls `add_share` if `accumulates` is true.
    """

    def __init__(self, error: Array) -> None:
        # It holds the source's array and not the source. That would make a cycle of references,
        # which only Python's garbage collector could free.
        self.error = error
        # The first reader to go backward writes straight into the error.
        self.share = error
        self.accumulates = False

    def accumulate_through(self, scratch: Array) -> None:
        """Add to the error instead of overwriting it, because a later layer writes there first."""
        self.share = scratch
        self.accumulates = True

    def add_share(self) -> None:
        self.error += self.share


class Source:
    """Something that a layer can read: the network's inputs, or an earlier layer."""

    # Its values, then a row of ones. A bias is the weight of an input that is always 1.
    output_with_bias: Array
    # The gradient of the loss with respect to those values.
    error: Array

    def __init__(self) -> None:
        self._edges_from_readers: list[GradientEdge] = []

    def add_reader(self) -> GradientEdge | None:
        """Return the edge along which a new reader sends its error back, if an error is wanted.

        Layers are built in order, so the newest reader is the first in the backward pass.
        """
        for earlier in self._edges_from_readers:
            earlier.accumulate_through(self._scratch())
        edge = GradientEdge(self.error)
        self._edges_from_readers.append(edge)
        return edge

    def _scratch(self) -> Array:
        """Return an array like `error` that a reader may overwrite in the backward pass."""
        return np.zeros_like(self.error)


class Inputs(Source):
    """A batch's inputs. They have an `error` only if the gradient of the inputs is wanted."""

    # Only for sequences, of shape (positions, examples): 1 at a real position, and 0 at padding.
    present: Array

    def __init__(self, error: Array | None) -> None:
        super().__init__()
        self.has_error = error is not None
        if error is not None:
            self.error = error

    def add_reader(self) -> GradientEdge | None:
        return super().add_reader() if self.has_error else None

    def lengths(self) -> list[int]:
        """Return each example's length without padding, or nothing if they are not sequences."""
        return []


class SequenceInputs(Inputs):
    """A batch of sequences, with a column for each position of each example."""

    def __init__(
        self,
        shape: tuple[int, ...],
        stack: tuple[int, ...],
        examples: int,
        dtype: str,
        error: Array | None,
    ) -> None:
        super().__init__(error)
        width, length = shape
        self.output_with_bias = np.ones((*stack, width + 1, length * examples), dtype)
        self._values = self.output_with_bias.reshape(*stack, -1, examples)[..., :-length, :]
        self.present = np.ones((*stack, length, examples), dtype)
        self._positions = np.arange(length, dtype=dtype)[:, None]

    def load(self, input: Array) -> None:
        """Copy in a batch of shape (width · positions + 1, examples). The last row has lengths."""
        self._values[...] = input[..., :-1, :]
        self.present[...] = self._positions < input[..., -1:, :]

    def lengths(self) -> list[int]:
        return [int(length) for length in self.present.sum(axis=0)]


class LayerContext(NamedTuple):
    """All that a network gives to one of its layers when it builds it."""

    sources: Sequence[Source]
    inputs: Inputs
    # Views, of shape (rows, columns), into the network's flat vectors.
    weights: Array
    gradient: Array
    # A view of what the layer remembers but does not learn: see `LayerSpec.initial_state`. The
    # layer may change it in place in its forward pass, but only if `is_training` is true.
    state: Array
    # A trainer is learning from the batches. Otherwise the network is predicting.
    is_training: bool
    examples: int
    has_dropout: bool
    # The weights were typed, so values that are equal on paper must count as equal here.
    is_typed: bool
    conventions: Conventions
    # Its sums are its outputs and its errors are its deltas, so each pair shares one array.
    skips_activation: bool


@dataclass(slots=True)
class ActivationGroup:
    """Neighbouring units that share an activation, with that activation's two functions."""

    units: UnitValues
    activate: Callable[[UnitValues], None]
    differentiate: Callable[[UnitValues], None]


class Layer(Source):
    """A layer's weights, and its values for one batch. Each kind of layer has a subclass.

    The subclass computes `sum` on the way forward, and works from `delta` on the way back. The
    network does the rest: output = φ(sum), dropout, and delta = error · slope.
    """

    # What it read in the latest forward pass, with a row of ones.
    input: Array
    # error is ∂loss/∂output, slope is ∂output/∂sum, and delta is ∂loss/∂sum.
    slope: Array
    delta: Array

    def __init__(self, output_shape: tuple[int, ...], context: LayerContext) -> None:
        super().__init__()
        self.context = context
        self.sources = context.sources
        self.weights = context.weights
        self.gradient = context.gradient
        # The shape of the stack of networks, which is () for a single one.
        self.stack = self.weights.shape[:-2]
        self.dtype = self.weights.dtype
        rows, columns = batch_shape(output_shape, context.examples)
        self.output_with_bias = np.ones((*self.stack, rows + 1, columns), self.dtype)
        # The outputs after dropout, which are what later layers read.
        self.passed = self.output_with_bias[..., :-1, :]
        self.output = np.zeros_like(self.passed) if context.has_dropout else self.passed
        self.error, self.slope, self.delta = np.zeros((3, *self.passed.shape), self.dtype)
        if context.skips_activation:
            self.sum = self.output
            self.slope = np.broadcast_to(self.output_with_bias[..., -1:, :], self.sum.shape)
            self.delta = self.error
        else:
            self.sum = np.zeros(self.passed.shape, self.dtype)
        # Dropout's factor for each output: 0, or 1 / (1 − the share dropped).
        self.keep: Array | None = None
        self.groups: list[ActivationGroup] = []
        # The sums at which its activations jump or bend. A sum that misses one of them only by
        # rounding is put on it, as on paper: see `arithmetic.settle`.
        self.ties: list[float] = []
        # For each source, its edge, or None if it needs no error; and then just the edges.
        self.edge_by_source = [source.add_reader() for source in self.sources]
        self.gradient_edges = [edge for edge in self.edge_by_source if edge]

    def forward(self) -> None:
        """Compute `sum` from the sources, and set `input`."""
        raise NotImplementedError

    def backward(self) -> None:
        """From `delta`, compute `gradient`, and send a share along each of `gradient_edges`."""
        raise NotImplementedError

    def reveal(self) -> dict[InnerValue, Array]:
        """Return its inner values, and fill in any of its arrays that the passes left out."""
        return {}

    def zeros(self, *shape: int) -> Array:
        """Return a new array of this shape, for each network of the stack."""
        return np.zeros((*self.stack, *shape), self.dtype)

    def by_example(self, values: Array) -> Array:
        """Return one of its arrays as (units, examples), even if the layer gives a sequence."""
        return values.reshape(*values.shape[:-2], -1, self.context.examples)

    def by_position(self, values: Array) -> Array:
        """Return a view of a sequence's array as (positions, rows, examples)."""
        split = values.reshape(*values.shape[:-1], -1, self.context.examples, copy=False)
        return np.moveaxis(split, -2, 0)

    def _scratch(self) -> Array:
        # Its delta is not computed until all of its readers have finished.
        return super()._scratch() if self.delta is self.error else self.delta


def batch_shape(shape: tuple[int, ...], examples: int) -> tuple[int, int]:
    """Return the rows and the columns of the array that holds a batch of values of this shape."""
    if len(shape) == 2:
        width, length = shape
        return width, length * examples
    return math.prod(shape), examples
