"""An LSTM: each unit keeps a memory, and gates decide what it forgets, takes in and lets out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy import add, multiply

from neurosim.engine.arithmetic import Array, Floats
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext, LayerSpec, Source
from neurosim.engine.layers.recurrent import Loop, RecurrentSpec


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
GATES = tuple(map(InnerValue, "ifgo"))
MEMORY, MEMORY_ERROR = InnerValue("c"), InnerValue("δc", is_backward=True)
GATE_DELTAS = tuple(InnerValue("δ" + gate.symbol, is_backward=True) for gate in GATES)


@dataclass(frozen=True)
class LstmSpec(RecurrentSpec):
    # Where the forget gates' biases start. Above 0, the memory lasts from the first update on.
    forget_bias: float = 0

    kind = "lstm"
    has_activation = False
    parts = 4

    @property
    def inner(self) -> tuple[InnerValue, ...]:
        return *GATES, MEMORY, MEMORY_ERROR, *GATE_DELTAS

    def start(self, drawn: Callable[[int, int], Array]) -> Array:
        matrix = super().start(drawn).copy()
        matrix[-1, self.output_shape[0] : 2 * self.output_shape[0]] += self.forget_bias
        return matrix

    def build(
        self, sources: Sequence[Source], weights: Array, gradient: Array, context: LayerContext
    ) -> Layer:
        return Lstm(self, sources, weights, gradient, context)


class Lstm(Loop):
    def __init__(
        self,
        spec: LayerSpec,
        sources: Sequence[Source],
        weights: Array,
        gradient: Array,
        context: LayerContext,
    ) -> None:
        super().__init__(spec, sources, weights, gradient, context)
        width, length = spec.output_shape[0], spec.positions
        self.gates, self._slopes = self.sums, self.zeros(spec.columns)
        self._kept, self._kept_errors = self.zeros(width, length + 1), self.zeros(width)
        self._squashed, self._lets_in = self.zeros(width), self.zeros(width)
        # sigmoid(x) = ½ + ½ · tanh(x / 2), so one tanh serves the gates and the candidate.
        self._scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], weights.dtype), width)
        self._scales = self._scale[:, None].repeat(context.examples, axis=1)
        self._shifts, self._scaled = 1 - self._scales, np.zeros_like(weights)
        self._each = i, f, g, o = np.split(self.gates, 4, axis=-2)
        before, after = self._kept[:-1], self._kept[1:]
        self._forward = [
            *zip(
                self.joined,
                self.gates,
                i,
                f,
                g,
                o,
                before,
                after,
                self._squashed,
                self.states,
                strict=False,
            )
        ]
        # The first three gates act through the memory, and the output gate directly.
        slopes, deltas = (
            each.reshape(*each.shape[:-2], 4, width, -1) for each in (self._slopes, self.deltas)
        )
        self._backward = [
            *zip(
                *(
                    self.errors,
                    self._lets_in,
                    self._kept_errors,
                    self._kept_errors[..., None, :, :],
                ),
                *(slopes[..., :3, :, :], deltas[..., :3, :, :]),
                *(slopes[..., 3, :, :], deltas[..., 3, :, :]),
                [*zip(self.deltas[1:], self._kept_errors[1:], f[1:], strict=True), None],
                strict=True,
            )
        ][::-1]

    def through_time(self) -> None:
        product, spare, scales, shifts = self.product, self.spare, self._scales, self._shifts
        weights = multiply(self.weights, self._scale, out=self._scaled).mT
        for joined, gates, i, f, g, o, before, memory, squashed, output in self._forward:
            product(weights, joined, out=gates)
            np.tanh(gates, out=gates)
            multiply(gates, scales, out=gates)
            add(gates, shifts, out=gates)
            # c[t] = f · c[t − 1] + i · g
            multiply(f, before, out=memory)
            add(memory, multiply(i, g, out=spare), out=memory)
            # output[t] = o · tanh(c[t])
            multiply(o, np.tanh(memory, out=squashed), out=output)

    def back_through_time(self) -> None:
        self._find_slopes()
        product, weights, spare = self.product, self.own_weights, self.spare
        for (
            error,
            lets_in,
            kept,
            kept_thrice,
            slopes,
            deltas,
            slope,
            delta,
            later,
        ) in self._backward:
            if later:
                next_deltas, next_kept, next_forget = later
                add(error, product(weights, next_deltas, out=spare), out=error)
            # δc[t] = error · o · (1 − tanh²(c)) + δc[t + 1] · f[t + 1]
            multiply(error, lets_in, out=kept)
            if later:
                add(kept, multiply(next_kept, next_forget, out=spare), out=kept)
            multiply(slopes, kept_thrice, out=deltas)
            multiply(slope, error, out=delta)

    def _find_slopes(self) -> None:
        """For all positions at once: each gate's slope, times what that gate multiplies."""
        (i, _, g, o), squashed = self._each, self._squashed
        np.square(self.gates, out=self.deltas)
        np.subtract(self.gates, self.deltas, out=self._slopes)
        width = self.spec.output_shape[0]
        parts = [self._slopes[..., k * width : (k + 1) * width, :] for k in range(4)]
        np.subtract(1, self.deltas[..., 2 * width : 3 * width, :], out=parts[2])
        for slope, other in zip(parts, (g, self._kept[:-1], i, squashed), strict=True):
            slope *= other
        np.subtract(o, multiply(self.states, squashed, out=self._lets_in), out=self._lets_in)

    def reveal(self) -> dict[InnerValue, Array]:
        self.sum[...], self.slope[...] = self.output, 1
        self.by_position(self.error)[...] = self.by_position(self.delta)[...] = self.errors
        own = *self._each, self._kept[1:], self._kept_errors, *np.split(self.deltas, 4, axis=-2)
        laid = (np.moveaxis(values, 0, -2).reshape(self.sum.shape) for values in own)
        return dict(zip(self.spec.inner, laid, strict=True))
