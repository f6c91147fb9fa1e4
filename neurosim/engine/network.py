"""The two passes: predict and keep each layer's values, then pass the error term down."""

from collections.abc import Callable, Collection

import numpy as np

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.losses import LOSSES
from neurosim.engine.pencil import Array, floats, settle
from neurosim.engine.settings import Head, Shape
from neurosim.engine.units import Units


class Layer:
    """A layer's weights, and its values for one batch.

    The bias is the weight of one more input, which is always 1.
    """

    input: Array
    # Dropout's factor for each output: 0, or 1 / (1 − share).
    keep: Array | None = None

    def __init__(self, weights: Array, gradient: Array, examples: int, dropout: bool) -> None:
        self.weights, self.gradient = weights, gradient
        self.weights_by_unit = weights.mT
        self.weights_without_bias = weights[..., :-1, :]
        stack, units = weights.shape[:-2], weights.shape[-1]
        self.sum = np.zeros((*stack, units, examples), weights.dtype)
        self.work = np.zeros((3, *self.sum.shape), weights.dtype)
        self.error, self.slope, self.delta = self.work
        self.delta_by_example = self.delta.mT
        # What the next layer takes: the outputs that dropout leaves, then the bias's 1.
        self.onward = np.ones((*stack, units + 1, examples), weights.dtype)
        self.passed = self.onward[..., :-1, :]
        self.output = np.zeros_like(self.sum) if dropout else self.passed
        # Units that share an activation, with its two functions.
        self.groups: list[tuple[Units, Callable[[Units], None], Callable[[Units], None]]] = []
        # The sums at which a tie is settled as on paper: see `pencil.py`.
        self.edges: list[float] = []

    def group(self, shape: Shape, activation: str, span: slice, threshold: float = 0) -> Units:
        """Give some of the units their activation."""
        own = np.s_[..., span, :]
        units = Units(self.sum[own], self.output[own], self.work[own], shape.conventions, threshold)
        kind = ACTIVATIONS[activation]
        self.groups.append((units, kind.forward, kind.backward))
        if shape.dtype == "float64" and (kind.jump or (kind.kink and shape.typed)):
            zone = dead_zone(activation, shape.conventions)
            self.edges = [zone, -zone] if zone else [threshold]
        return units


def threshold(head: Head) -> float:
    """The sum at which an output fires. ADALINE's is midway between its two targets."""
    return sum(ACTIVATIONS[head.activation].levels) / 2 if head.loss == "adaline" else 0


class Network:
    """Layers that work on batches of one size. The weights are views of `parameters`."""

    def __init__(
        self,
        shape: Shape,
        parameters: Array,
        examples: int,
        gradient: Array | None = None,
        dropout: Collection[int] = (),
    ) -> None:
        self.shape = shape
        gradients = shape.matrices(np.zeros_like(parameters) if gradient is None else gradient)
        self.layers = [
            Layer(weights, gradients[index], examples, index in dropout)
            for index, weights in enumerate(shape.matrices(parameters))
        ]
        self.last = self.layers[-1]
        for layer, activation in zip(self.layers, shape.hidden, strict=False):
            layer.group(shape, activation, slice(None))
        # For each target: its units, its loss, its activation, and which rows are its targets.
        self.heads = [
            (
                self.last.group(shape, head.activation, head.span, threshold(head)),
                LOSSES[head.loss],
                ACTIVATIONS[head.activation],
                (..., head.span, slice(None)) if len(shape.heads) > 1 else None,
            )
            for head in shape.heads
        ]
        # Each hidden layer after the one above it, from the output down.
        self.downward = list(zip(self.layers[:0:-1], self.layers[-2::-1], strict=True))
        # Both are the matrix product; `dot` is the quicker, but knows nothing of stacks.
        self.product: Callable[..., Array] = np.ndarray.dot if parameters.ndim == 1 else np.matmul

    def forward(self, input: Array) -> None:
        """Predict. `input` has a row an input, then a row of ones."""
        for layer in self.layers:
            layer.input = input
            self.product(layer.weights_by_unit, input, layer.sum)
            for edge in layer.edges:
                settle(layer.sum, abs(layer.weights_by_unit) @ abs(input), edge)
            for units, activate, _ in layer.groups:
                activate(units)
            if layer.keep is not None:
                np.multiply(layer.output, layer.keep, out=layer.passed)
            input = layer.onward

    def backward(self, target: Array) -> None:
        """Pass the error term down, leaving each layer's delta and its gradient for the batch."""
        product = self.product
        for units, loss, activation, span in self.heads:
            loss.backward(units, target[span] if span else target, activation)
        for above, layer in self.downward:
            product(above.weights_without_bias, above.delta, layer.error)
            if layer.keep is not None:
                layer.error *= layer.keep
            for units, _, differentiate in layer.groups:
                differentiate(units)
        for layer in self.layers:
            product(layer.input, layer.delta_by_example, layer.gradient)

    def losses(self, target: Array) -> list[Array]:
        """For each head, each example's loss."""
        terms = (loss.terms(u, target[span] if span else target) for u, loss, _, span in self.heads)
        return [t[..., 0, :] if t.shape[-2] == 1 else t.sum(axis=-2) for t in terms]

    def decide(self, index: int) -> Array:
        """The class that a head gives each example; −1 in the dead zone, where it gives none."""
        head, (units, _, activation, _) = self.shape.heads[index], self.heads[index]
        if head.units > 1:
            return np.asarray(floats(units.sum).argmax(axis=-2))
        output = units.output[..., 0, :]
        if activation.jump:
            no, yes = activation.levels
            return np.where(output == yes, 1, np.where(output == no, 0, -1))
        middle = sum(head.levels or activation.levels) / 2
        return output >= middle if self.shape.conventions.step_at_zero else output > middle
