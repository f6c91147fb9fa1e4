"""An LSTM: each unit keeps a memory, and gates decide what it forgets, takes in and lets out."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from numpy import add, multiply

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.options import LayerPlace, NewLayer, Option
from neurosim.engine.layers.recurrent import RecurrentBase, RecurrentSpec
from neurosim.engine.layers.spec import DrawWeights


def lstm(sequence: Floats, weights: Floats, biases: Floats) -> Floats:
    """Return the outputs at each position, as gates fill a memory, empty it and let it out.

    Shapes: sequence (positions, inputs), weights (inputs + units, 4 * units), biases (4 * units,),
    result (positions, units).
    """

    def sigmoid(z: Floats) -> Floats:
        # This equals 1 / (1 + e^−z), and cannot overflow.
        squashed: Floats = np.tanh(z / 2)
        return 0.5 + 0.5 * squashed

    state = np.zeros(len(biases) // 4)
    memory = np.zeros(len(biases) // 4)
    outputs = []
    for x in sequence:
        # The sums of the input gate, the forget gate, the candidate and the output gate.
        i, f, g, o = np.split(np.concatenate([x, state]) @ weights + biases, 4)
        memory = sigmoid(f) * memory + sigmoid(i) * np.tanh(g)
        state = sigmoid(o) * np.tanh(memory)
        outputs.append(state)
    return np.array(outputs)


# In the order of the weights' columns: input gate, forget gate, candidate, output gate.
GATES = tuple(InnerValue(symbol) for symbol in "ifgo")
GATE_DELTAS = tuple(InnerValue("δ" + gate.symbol, is_backward=True) for gate in GATES)
MEMORY = InnerValue("c")
MEMORY_ERROR = InnerValue("δc", is_backward=True)


@dataclass(frozen=True)
class LstmSpec(RecurrentSpec):
    """Describes an LSTM. Its weights have a block of columns for each of `GATES`."""

    # Where the forget gates' biases start. Above 0, the memory lasts from the first update on.
    forget_bias: Option[Annotated[float, Meta(ge=-100, le=100)]] = 0

    kind = "lstm"
    has_activation = False
    columns_per_unit = 4
    start_options = ("forget_bias",)

    @classmethod
    def new_layer(cls, place: LayerPlace) -> NewLayer:
        return super().new_layer(place)._replace(options={"forget_bias": 1})

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return *GATES, MEMORY, MEMORY_ERROR, *GATE_DELTAS

    def initial_weights(self, draw: DrawWeights) -> Array:
        matrix = super().initial_weights(draw).copy()
        units = self.output_shape[0]
        matrix[-1, units : 2 * units] += self.forget_bias
        return matrix

    def build(self, context: LayerContext) -> Layer:
        return Lstm(self, context)


class _ForwardStep(NamedTuple):
    """Views of what the forward pass reads and writes at one position."""

    joined: Array
    gates: Array
    i: Array
    f: Array
    g: Array
    o: Array
    old_memory: Array
    memory: Array
    tanh_memory: Array
    output: Array


class _BackwardStep(NamedTuple):
    """Views of what the backward pass reads and writes at one position."""

    error: Array
    memory_slope: Array
    memory_error: Array
    # i, f and g act through the memory, so they are done at once, as (3, units, examples).
    memory_error_for_ifg: Array
    ifg_slopes: Array
    ifg_deltas: Array
    # The output gate acts on the output directly.
    o_slope: Array
    o_delta: Array
    # The next position's deltas, memory error and forget gate, unless this is the last.
    following: tuple[Array, Array, Array] | None


class Lstm(RecurrentBase):
    """Computes `lstm` for a batch, and its gradients."""

    def __init__(self, spec: LstmSpec, context: LayerContext) -> None:
        super().__init__(spec, context)
        units, length = spec.output_shape
        # The sums are turned into the gates in place.
        self.gates = self.sums
        self.i, self.f, self.g, self.o = np.split(self.gates, 4, axis=-2)
        # The memory before the first position comes first, and stays 0.
        self._memories = self.zeros_by_position(length + 1, units)
        self._tanh_memories = self.zeros_by_position(length, units)
        self._memory_errors = self.zeros_by_position(length, units)
        self._memory_slopes = self.zeros_by_position(length, units)
        self._gate_slopes = self.zeros_by_position(length, spec.columns)
        self._slopes_by_gate = np.split(self._gate_slopes, 4, axis=-2)
        # sigmoid(x) = ½ + ½ · tanh(x / 2), so one tanh serves the gates and the candidate.
        self._column_scales = np.repeat(np.array([0.5, 0.5, 1, 0.5], self.dtype), units)
        self._scales = self._column_scales[:, None].repeat(context.examples, axis=1)
        self._shifts = 1 - self._scales
        self._scaled_weights = np.zeros_like(self.weights)
        # The views of each position are made once, since indexing takes as long as the arithmetic.
        self._forward_steps = [self._forward_step(t) for t in range(length)]
        self._backward_steps = [self._backward_step(t) for t in reversed(range(length))]

    def _forward_step(self, t: int) -> _ForwardStep:
        return _ForwardStep(
            joined=self.joined[t],
            gates=self.gates[t],
            i=self.i[t],
            f=self.f[t],
            g=self.g[t],
            o=self.o[t],
            old_memory=self._memories[t],
            memory=self._memories[t + 1],
            tanh_memory=self._tanh_memories[t],
            output=self.states[t],
        )

    def _backward_step(self, t: int) -> _BackwardStep:
        by_gate = (*self.stack, 4, -1, self.context.examples)
        slopes = self._gate_slopes[t].reshape(by_gate)
        deltas = self.deltas[t].reshape(by_gate)
        following = None
        if t + 1 < self.spec.positions:
            following = self.deltas[t + 1], self._memory_errors[t + 1], self.f[t + 1]
        return _BackwardStep(
            error=self.errors[t],
            memory_slope=self._memory_slopes[t],
            memory_error=self._memory_errors[t],
            memory_error_for_ifg=self._memory_errors[t, ..., None, :, :],
            ifg_slopes=slopes[..., :3, :, :],
            ifg_deltas=deltas[..., :3, :, :],
            o_slope=slopes[..., 3, :, :],
            o_delta=deltas[..., 3, :, :],
            following=following,
        )

    def through_time(self) -> None:
        product = self.product
        scratch = self.scratch
        weights = multiply(self.weights, self._column_scales, out=self._scaled_weights).mT
        for joined, gates, i, f, g, o, old, memory, tanh_memory, output in self._forward_steps:
            product(weights, joined, out=gates)
            np.tanh(gates, out=gates)
            multiply(gates, self._scales, out=gates)
            add(gates, self._shifts, out=gates)
            # c[t] = f · c[t − 1] + i · g
            multiply(f, old, out=memory)
            add(memory, multiply(i, g, out=scratch), out=memory)
            # output[t] = o · tanh(c[t])
            multiply(o, np.tanh(memory, out=tanh_memory), out=output)

    def back_through_time(self) -> None:
        self._find_slopes()
        product = self.product
        scratch = self.scratch
        for step in self._backward_steps:
            error = step.error
            memory_error = step.memory_error
            if step.following:
                next_deltas, next_memory_error, next_f = step.following
                # error[t] += weights · deltas[t + 1]
                add(error, product(self.state_weights, next_deltas, out=scratch), out=error)
            # δc[t] = error · o · (1 − tanh²(c)) + δc[t + 1] · f[t + 1]
            multiply(error, step.memory_slope, out=memory_error)
            if step.following:
                multiply(next_memory_error, next_f, out=scratch)
                add(memory_error, scratch, out=memory_error)
            multiply(step.ifg_slopes, step.memory_error_for_ifg, out=step.ifg_deltas)
            multiply(step.o_slope, error, out=step.o_delta)

    def _find_slopes(self) -> None:
        """Compute, for all positions at once, each gate's slope times what that gate multiplies."""
        units = self.spec.output_shape[0]
        i_slope, f_slope, g_slope, o_slope = self._slopes_by_gate
        # The deltas are not yet computed, so their array can hold the squares.
        squares = np.square(self.gates, out=self.deltas)
        # A sigmoid's slope is gate − gate², and the candidate's is 1 − g².
        np.subtract(self.gates, squares, out=self._gate_slopes)
        np.subtract(1, squares[..., 2 * units : 3 * units, :], out=g_slope)
        i_slope *= self.g
        f_slope *= self._memories[:-1]
        g_slope *= self.i
        o_slope *= self._tanh_memories
        # ∂output/∂c = o · (1 − tanh²(c)) = o − output · tanh(c)
        multiply(self.states, self._tanh_memories, out=self._memory_slopes)
        np.subtract(self.o, self._memory_slopes, out=self._memory_slopes)

    def reveal(self) -> dict[InnerValue, Array]:
        # An LSTM has no activation after it, so its sums are its outputs.
        self.sum[...] = self.output
        self.slope[...] = 1
        self.by_position(self.error)[...] = self.errors
        self.by_position(self.delta)[...] = self.errors
        gates = self.i, self.f, self.g, self.o
        gate_deltas = np.split(self.deltas, 4, axis=-2)
        arrays = *gates, self._memories[1:], self._memory_errors, *gate_deltas
        return {
            inner: np.moveaxis(values, 0, -2).reshape(self.sum.shape)
            for inner, values in zip(self.spec.inner, arrays, strict=True)
        }
