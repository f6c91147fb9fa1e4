"""A recurrent layer: a dense layer, used at each position, that also reads its own outputs."""

from collections.abc import Callable

import numpy as np
from numpy import add, multiply

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array, Floats, settle
from neurosim.engine.layers.layer import InnerValue, Layer, LayerContext
from neurosim.engine.layers.options import LayerError
from neurosim.engine.layers.spec import LayerSpec
from neurosim.engine.unit_values import UnitValues
from neurosim.language import tr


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
    """Describes a recurrent layer.

    Its weights have a row for each input, then one for each of its own units, then the biases.
    """

    kind = "recurrent"
    required_form = "sequence"
    takes_dropout = True
    has_activation = True
    is_recurrent = True
    columns_per_unit = 1
    max_sources = 1

    @classmethod
    def check_activation(cls, activation: str | tuple[str, ...]) -> None:
        if activation == "softmax" or not isinstance(activation, str):
            cause = tr("A recurrent layer takes one activation, and not softmax.")
            raise LayerError("activation", cause)

    @property
    def rows(self) -> int:
        return self.widths[0] + self.output_shape[0] + 1

    @property
    def flops(self) -> int:
        return self.parameter_count * self.positions

    @property
    def calls(self) -> int:
        return 3 + self.positions * (1 + self.columns_per_unit)

    def build(self, context: LayerContext) -> Layer:
        return Recurrent(self, context)


class RecurrentBase(Layer):
    """Does what a plain recurrent layer and an LSTM share: all but the loops over the positions.

    The arrays that those loops use have the shape (positions, rows, examples).
    """

    def __init__(self, spec: RecurrentSpec, context: LayerContext) -> None:
        super().__init__(spec.output_shape, context)
        self.spec = spec
        inputs = spec.widths[0]
        units, length = spec.output_shape
        # `dot` is the quicker matrix product, but it cannot take a stack.
        self.product: Callable[..., Array] = np.matmul if self.stack else np.ndarray.dot
        # At each position: its inputs, the outputs of the position before, and the bias's 1.
        self.joined = self.zeros_by_position(length + 1, spec.rows)
        self.joined[..., -1, :] = 1
        # So each position's outputs are written straight into the next one's inputs.
        self.states = self.joined[1:, ..., inputs:-1, :]
        self.sums = self.zeros_by_position(length, spec.columns)
        self.deltas = self.zeros_by_position(length, spec.columns)
        self.errors = self.zeros_by_position(length, units)
        self.scratch = self.zeros(units, context.examples)
        self.state_weights = self.weights[..., inputs:-1, :]
        # The deltas again, side by side, so that one product serves all positions.
        self.all_deltas = self.zeros(spec.columns, length * context.examples)
        self._joined_inputs = self.joined[:-1, ..., :inputs, :]
        self._source_by_position = self.by_position(self.sources[0].output_with_bias[..., :-1, :])
        self._output_by_position = self.by_position(self.output)
        self._error_by_position = self.by_position(self.error)
        self._all_deltas_by_position = self.by_position(self.all_deltas)

    def zeros_by_position(self, length: int, rows: int) -> Array:
        return np.zeros((length, *self.stack, rows, self.context.examples), self.dtype)

    def forward(self) -> None:
        self.input = self.sources[0].output_with_bias
        self._joined_inputs[...] = self._source_by_position
        self.through_time()
        self._output_by_position[...] = self.states

    def backward(self) -> None:
        self.errors[...] = self._error_by_position
        self.back_through_time()
        self._all_deltas_by_position[...] = self.deltas
        inputs = self.spec.widths[0]
        examples = self.context.examples
        deltas = self.all_deltas.mT
        # gradient[k, j] = joined[t, k] · delta[t, j], summed over the positions and the examples
        np.matmul(self.input[..., :-1, :], deltas, out=self.gradient[..., :inputs, :])
        # Each position's outputs meet the deltas of the next position.
        state_gradient = self.gradient[..., inputs:-1, :]
        np.matmul(self.output[..., :-examples], deltas[..., examples:, :], out=state_gradient)
        np.matmul(self.input[..., -1:, :], deltas, out=self.gradient[..., -1:, :])
        for edge in self.gradient_edges:
            # error[t, k] = Σⱼ weight[k, j] · delta[t, j]
            np.matmul(self.weights[..., :inputs, :], self.all_deltas, out=edge.share)
            if edge.accumulates:
                edge.add_share()

    def through_time(self) -> None:
        """Compute `states`, from the first position to the last."""
        raise NotImplementedError

    def back_through_time(self) -> None:
        """Compute `deltas`, from the last position back. Each adds to the errors before it."""
        raise NotImplementedError


class Recurrent(RecurrentBase):
    """Computes `recurrent` for a batch, and its gradients."""

    def __init__(self, spec: RecurrentSpec, context: LayerContext) -> None:
        super().__init__(spec, context)
        self.activation = ACTIVATIONS[spec.activation_of(0)]
        self.slopes = self.zeros_by_position(spec.positions, spec.columns)
        self._all_units = self._units_at(slice(None))
        # The views of each position are made once, since indexing takes as long as the arithmetic.
        self._forward_steps = [(self.joined[t], self._units_at(t)) for t in range(spec.positions)]
        self._backward_steps = [
            (self.errors[t], self.slopes[t], self.deltas[t], self.deltas[t + 1])
            for t in reversed(range(spec.positions - 1))
        ]

    def _units_at(self, position: int | slice) -> UnitValues:
        return UnitValues(
            sum=self.sums[position],
            output=self.states[position],
            error=self.errors[position],
            slope=self.slopes[position],
            delta=self.deltas[position],
            conventions=self.context.conventions,
        )

    def through_time(self) -> None:
        product = self.product
        activate = self.activation.forward
        weights = self.weights.mT
        for joined, units in self._forward_steps:
            # sum[t, j] = Σₖ joined[t, k] · weight[k, j]
            product(weights, joined, out=units.sum)
            for tie in self.ties:
                settle(units.sum, abs(weights) @ abs(joined), tie)
            activate(units)

    def back_through_time(self) -> None:
        # This gives every slope. Of the deltas, only the last position's are final.
        self.activation.backward(self._all_units)
        product = self.product
        for error, slope, delta, next_delta in self._backward_steps:
            # error[t, i] += Σⱼ weight[i, j] · delta[t + 1, j]
            product(self.state_weights, next_delta, out=self.scratch)
            add(error, self.scratch, out=error)
            multiply(error, slope, out=delta)

    def reveal(self) -> dict[InnerValue, Array]:
        self.by_position(self.sum)[...] = self.sums
        self.by_position(self.error)[...] = self.errors
        self.by_position(self.slope)[...] = self.slopes
        self.by_position(self.delta)[...] = self.deltas
        return {}
