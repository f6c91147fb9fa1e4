"""A recurrent layer: a dense layer, used at each position, that also reads its own outputs."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy import add, multiply

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext, LayerSpec, Source
from neurosim.engine.unit_values import UnitValues


def recurrent(
    sequence: Floats,
    weights: Floats,
    biases: Floats,
    activation: Callable[[Floats], Floats],
) -> Floats:
    """Return the sums at each position, made from its inputs and the previous position's outputs.

    Shapes: sequence (positions, inputs), weights (inputs + units, units), biases (units,),
    result (positions, units).
    """
    state = np.zeros(len(biases))
    sums = []
    for x in sequence:
        z = np.concatenate([x, state]) @ weights + biases
        state = activation(z)
        sums.append(z)
    return np.array(sums)


class RecurrentSpec(LayerSpec):
    """Its weights have a row for each input, then for each of its own units, then the biases."""

    kind = "recurrent"
    has_activation = is_recurrent = True
    parts = most_reads = 1

    @property
    def rows(self) -> int:
        return self.widths[0] + self.output_shape[0] + 1

    @property
    def flops(self) -> int:
        return self.parameter_count * self.positions

    @property
    def calls(self) -> int:
        return 3 + self.positions * (1 + self.parts)

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        return drawn(self.bias_row, self.columns)

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Recurrent(self, sources, weights, gradient, context)


class Loop(Layer):
    """What every recurrent layer has. Its own arrays have the position as their first axis."""

    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        inputs, length, stack = spec.widths[0], spec.positions, weights.shape[:-2]
        self.product: Callable[..., Array] = np.ndarray.dot if weights.ndim == 2 else np.matmul
        # At each position: its inputs, the outputs of the position before, and the bias's 1.
        self.joined = self.zeros(spec.rows, length + 1)
        self.joined[..., -1, :] = 1
        self.states = self.joined[1:, ..., inputs:-1, :]
        self.sums, self.deltas = self.zeros(spec.columns), self.zeros(spec.columns)
        self.errors, (self.spare,) = (
            self.zeros(spec.output_shape[0]),
            self.zeros(spec.output_shape[0], 1),
        )
        self.own_weights = weights[..., inputs:-1, :]
        # The deltas again, side by side, so that one product serves all positions.
        self.all_deltas = np.zeros((*stack, spec.columns, self.sum.shape[-1]), weights.dtype)
        self._reading = (
            self.joined[:-1, ..., :inputs, :],
            self.by_position(sources[0].output_with_bias[..., :-1, :]),
        )
        self._outputs, self._errors, self._deltas = map(
            self.by_position, (self.output, self.error, self.all_deltas)
        )

    def zeros(self, rows: int, length: int = 0) -> Array:
        shape = length or self.spec.positions, *self.weights.shape[:-2], rows, self.context.examples
        return np.zeros(shape, self.weights.dtype)

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        np.copyto(*self._reading)
        self.through_time()
        self._outputs[...] = self.states

    def backward(self) -> None:
        self.errors[...] = self._errors
        self.back_through_time()
        self._deltas[...] = self.deltas
        # gradient[k, j] = joined[t, k] · delta[t, j], summed over the positions and the examples
        inputs, step, deltas = self.spec.widths[0], self.context.examples, self.all_deltas.mT
        np.matmul(self.input[..., :-1, :], deltas, out=self.gradient[..., :inputs, :])
        own = self.gradient[..., inputs:-1, :]
        np.matmul(self.output[..., :-step], deltas[..., step:, :], out=own)
        np.matmul(self.input[..., -1:, :], deltas, out=self.gradient[..., -1:, :])
        for route in self.routes:
            np.matmul(self.weights[..., :inputs, :], self.all_deltas, out=route.share)
            if route.adds:
                route.add()

    def through_time(self) -> None:
        """Work out `states`, from the first position to the last."""
        raise NotImplementedError

    def back_through_time(self) -> None:
        """Work out `deltas`, from the last position back. Each adds to the errors before it."""
        raise NotImplementedError


class Recurrent(Loop):
    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        self.activation, self.slopes = ACTIVATIONS[spec.activation_of(0)], self.zeros(spec.columns)
        work = self.errors, self.slopes, self.deltas
        self._all = UnitValues(self.sums, self.states, work, context.conventions)
        self._forward = [
            (joined, UnitValues(sums, states, own, context.conventions))
            for joined, sums, states, *own in zip(
                self.joined, self.sums, self.states, *work, strict=False
            )
        ]
        self._backward = [*zip(*work, self.deltas[1:], strict=False)][::-1]

    def through_time(self) -> None:
        product, activate, weights = self.product, self.activation.forward, self.weights.mT
        for joined, units in self._forward:
            # sum[t, j] = Σₖ joined[t, k] · weight[k, j]
            product(weights, joined, out=units.sum)
            for edge in self.edges:
                settle(units.sum, abs(weights) @ abs(joined), edge)
            activate(units)

    def back_through_time(self) -> None:
        # This leaves every slope, and the last position's deltas.
        self.activation.backward(self._all)
        product, weights, spare = self.product, self.own_weights, self.spare
        for error, slope, delta, next_delta in self._backward:
            # error[t, i] += Σⱼ weight[i, j] · delta[t + 1, j]
            product(weights, next_delta, out=spare)
            add(error, spare, out=error)
            multiply(error, slope, out=delta)

    def reveal(self) -> dict[InnerValue, Array]:
        shown = self.sum, self.error, self.slope, self.delta
        for array, own in zip(
            shown, (self.sums, self.errors, self.slopes, self.deltas), strict=True
        ):
            self.by_position(array)[...] = own
        return {}
