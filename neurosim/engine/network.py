"""The two passes: predict and keep each layer's values, then pass the error term down."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from neurosim.engine.activations import ACTIVATIONS, Activation, dead_zone
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.batches import Batch
from neurosim.engine.layers import INPUTS, Inputs, Layer
from neurosim.engine.layers.layer import ActivationGroup, LayerContext, Sequences
from neurosim.engine.losses import LOSSES, Loss
from neurosim.engine.unit_values import UnitValues


def threshold(head: OutputHead) -> float:
    """The sum at which an output fires. ADALINE's is midway between its two targets."""
    return sum(ACTIVATIONS[head.activation].levels) / 2 if head.loss == "adaline" else 0


@dataclass(slots=True)
class Outputs:
    """A head's units."""

    units: UnitValues
    loss: Loss
    activation: Activation
    # Which rows of the targets are theirs; none if all are.
    rows: slice | None

    def own(self, target: Array) -> Array:
        return target[..., self.rows, :] if self.rows else target


class Network:
    """Layers that work on batches of one size. The weights are views of `parameters`."""

    def __init__(
        self,
        architecture: Architecture,
        parameters: Array,
        examples: int,
        gradient: Array | None = None,
        dropout: Collection[int] = (),
    ) -> None:
        self.architecture, self.examples = architecture, examples
        self._sequences = None
        if architecture.sequence_length:
            stack = parameters.shape[:-1]
            self._sequences = Sequences(
                architecture.output_shape(INPUTS), stack, examples, architecture.dtype
            )
        self.inputs = self._sequences or Inputs()
        self._has_positions = architecture.answers_each_position
        self.layers: list[Layer] = []
        weights = architecture.matrices(parameters)
        # Unlike `zeros_like`, this touches no memory.
        gradient = np.zeros(parameters.shape, parameters.dtype) if gradient is None else gradient
        gradients = architecture.matrices(gradient)
        for index, spec in enumerate(architecture.specs):
            sources = [self.inputs if k == INPUTS else self.layers[k] for k in spec.sources]
            is_bare = spec.outputs_sequence and spec.activation == "identity"
            is_bare &= index < architecture.depth - 1 and not spec.is_recurrent
            own = (
                index in dropout,
                architecture.typed,
                architecture.conventions,
                self.inputs,
                is_bare,
            )
            context = LayerContext(examples, *own)
            self.layers.append(spec.build(sources, weights[index], gradients[index], context))
        *hidden, self.last = self.layers
        for layer, spec in zip(hidden, architecture.specs, strict=False):
            for activation, span in () if layer.context.is_bare else spec.stretches:
                if spec.is_recurrent:
                    self._mark_edges(layer, activation)
                else:
                    self._group(layer, activation, span)
        self.heads = [
            Outputs(
                self._group(self.last, head.activation, head.span, threshold(head)),
                LOSSES[head.loss],
                ACTIVATIONS[head.activation],
                slice(head.first, head.first + head.units) if len(architecture.heads) > 1 else None,
            )
            for head in architecture.heads
        ]
        self._hidden_from_the_top = hidden[::-1]

    def learn(self, batch: Batch) -> None:
        """Both passes, which leave the batch's gradient."""
        if batch.keep:
            for index, layer in enumerate(self.layers):
                keep = batch.keep.get(index)
                layer.keep = keep if keep is None else keep.reshape(layer.output.shape)
        self.forward(batch.input)
        self.backward(batch.target)

    def forward(self, input: Array) -> None:
        """Predict. `input` has a row an input, then a row of ones, or of sequences' lengths."""
        if self._sequences:
            self._sequences.take(input)
        else:
            self.inputs.output_with_bias = input
        for layer in self.layers:
            layer.forward()
            # output = φ(sum)
            for group in layer.groups:
                group.activate(group.units)
            if layer.keep is not None:
                np.multiply(layer.output, layer.keep, out=layer.passed)

    def backward(self, target: Array) -> None:
        """Pass the error term down, leaving each layer's delta and its gradient for the batch."""
        if self._has_positions:
            target, shares = self.by_position(target)
        # At the output, delta = ∂loss/∂sum
        for head in self.heads:
            own = head.own(target) if head.rows else target
            head.loss.backward(head.units, own, head.activation)
        if self._has_positions:
            # An example's loss is the mean over its positions: so are its errors and deltas.
            self.last.work[::2] *= shares
        self.last.backward()
        for layer in self._hidden_from_the_top:
            if layer.keep is not None:
                layer.error *= layer.keep
            # delta = error · φ′(sum)
            for group in layer.groups:
                group.differentiate(group.units)
            layer.backward()

    def losses(self, target: Array) -> list[Array]:
        """For each head, each example's loss."""
        laid = self.by_position(target)[0] if self._has_positions else target
        terms = (head.loss.terms(head.units, head.own(laid)) for head in self.heads)
        sums = (t[..., 0, :] if t.shape[-2] == 1 else t.sum(axis=-2) for t in terms)
        return [self.mean_by_example(each, target) for each in sums]

    def mean_by_example(self, values: Array, target: Array) -> Array:
        """From a value for each column of the last layer, over the positions that have a target."""
        if not self._has_positions:
            return values
        shares = target[..., -self.architecture.sequence_length :, :]
        return np.asarray((values.reshape(*values.shape[:-1], *shares.shape[-2:]) * shares).sum(-2))

    def by_position(self, target: Array) -> tuple[Array, Array]:
        """Targets in the last layer's layout, and each position's share of its example's loss.

        Those shares are the last rows of `target`.
        """
        laid = target.reshape(
            *target.shape[:-2], -1, self.architecture.sequence_length * target.shape[-1]
        )
        values, head = laid[..., :-1, :], self.architecture.heads[0]
        if head.is_numbered:
            values = (values == np.arange(head.units, dtype=laid.dtype)[:, None]).astype(laid.dtype)
        return values, laid[..., -1:, :]

    def outputs(self, layer: int) -> Array:
        """A row a unit, and a column an example."""
        return self.layers[layer].by_example(self.layers[layer].output)

    def decide(self, index: int) -> Array:
        """The class that a head gives each example; −1 in the dead zone, where it gives none."""
        head, outputs = self.architecture.heads[index], self.heads[index]
        if head.units > 1 and not head.cutoff:
            return np.asarray(floats(outputs.units.sum).argmax(axis=-2))
        output, activation = outputs.units.output[..., -1, :], outputs.activation
        if activation.jump:
            no, yes = activation.levels
            return np.where(output == yes, 1, np.where(output == no, 0, -1))
        middle = head.cutoff or sum(head.levels or activation.levels) / 2
        return output >= middle if self.architecture.conventions.step_at_zero else output > middle

    def _group(
        self, layer: Layer, activation: str, span: slice, threshold: float = 0
    ) -> UnitValues:
        """Give some of a layer's units their activation."""
        if layer.spec.outputs_sequence:
            span = slice(span.start // layer.spec.positions, span.stop // layer.spec.positions)
        architecture, kind, own = self.architecture, ACTIVATIONS[activation], np.s_[..., span, :]
        parts = [values[own] for values in (layer.sum, layer.output, layer.work)]
        if layer.spec.outputs_maps:
            # A row a map, so that a softmax goes across the maps at each position.
            row = layer.spec.positions * layer.sum.shape[-1]
            parts = [values.reshape(*values.shape[:-2], -1, row, copy=False) for values in parts]
        units = UnitValues(parts[0], parts[1], parts[2], architecture.conventions, threshold)
        layer.groups.append(ActivationGroup(units, kind.forward, kind.backward))
        self._mark_edges(layer, activation, threshold)
        return units

    def _mark_edges(self, layer: Layer, activation: str, threshold: float = 0) -> None:
        architecture, kind = self.architecture, ACTIVATIONS[activation]
        if architecture.dtype == "float64" and (kind.jump or (kind.kink and architecture.typed)):
            zone = dead_zone(activation, architecture.conventions)
            layer.edges = [*dict.fromkeys(layer.edges + ([zone, -zone] if zone else [threshold]))]
