"""The forward and the backward pass through all the layers of a network."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from neurosim.engine.activations import ACTIVATIONS, Activation, dead_zone
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.batches import Batch
from neurosim.engine.layers import INPUTS, Inputs, Layer, LayerSpec
from neurosim.engine.layers.layer import (
    ActivationGroup,
    LayerContext,
    SequenceInputs,
    batch_shape,
)
from neurosim.engine.losses import LOSSES, Loss
from neurosim.engine.unit_values import UnitValues


def threshold(head: OutputHead) -> float:
    """Return the sum at which an output fires. ADALINE's is midway between its two targets."""
    return sum(ACTIVATIONS[head.activation].no_yes_values) / 2 if head.loss == "adaline" else 0


@dataclass(slots=True)
class HeadUnits:
    """The output units of one head, with their loss and their activation."""

    units: UnitValues
    loss: Loss
    activation: Activation
    # Which rows of the targets belong to this head. It is None if they all do.
    rows: slice | None

    def select_rows(self, target: Array) -> Array:
        """Return this head's rows of a batch's targets."""
        return target[..., self.rows, :] if self.rows else target


class Network:
    """The layers of an architecture, with arrays for batches of one size.

    Batches have a column for each example. See `layers/layer.py` for the layout.
    """

    def __init__(
        self,
        architecture: Architecture,
        parameters: Array,
        examples: int,
        gradient: Array | None = None,
        dropout: Collection[int] = (),
        is_training: bool = False,
        wants_input_gradient: bool = False,
    ) -> None:
        """Build the layers on views of `parameters`, so that they follow any change to it.

        `parameters` is the architecture's flat vector, or a stack with one such row a network. The
        backward pass writes into `gradient`, which is laid out alike. `dropout` lists the layers
        whose outputs may be dropped. Only a network that `is_training` changes its layers' state.
        """
        self.architecture = architecture
        self.examples = examples
        self._answers_each_position = architecture.answers_each_position
        self.inputs = self._build_inputs(parameters.shape[:-1], wants_input_gradient)
        self._sequences = self.inputs if isinstance(self.inputs, SequenceInputs) else None
        if gradient is None:
            # Unlike `zeros_like`, this touches no memory.
            gradient = np.zeros(parameters.shape, parameters.dtype)
        weights = architecture.matrices(parameters)
        gradients = architecture.matrices(gradient)
        states = architecture.states(parameters)
        self.layers: list[Layer] = []
        for index, spec in enumerate(architecture.specs):
            context = LayerContext(
                sources=[self.inputs if i == INPUTS else self.layers[i] for i in spec.sources],
                inputs=self.inputs,
                weights=weights[index],
                gradient=gradients[index],
                state=states[index],
                is_training=is_training,
                examples=examples,
                has_dropout=index in dropout,
                is_typed=architecture.has_typed_weights,
                conventions=architecture.conventions,
                skips_activation=index < architecture.depth - 1 and spec.needs_no_activation,
            )
            self.layers.append(spec.build(context))
        *hidden, self.last = self.layers
        self._hidden_from_the_top = hidden[::-1]
        for layer, spec in zip(hidden, architecture.specs[:-1], strict=True):
            self._add_hidden_activations(layer, spec)
        self.heads = [self._build_head(head) for head in architecture.heads]

    def learn(self, batch: Batch) -> None:
        """Run both passes, which leaves the batch's gradient."""
        if batch.keep:
            for index, layer in enumerate(self.layers):
                keep = batch.keep.get(index)
                layer.keep = None if keep is None else keep.reshape(layer.output.shape)
        self.forward(batch.input)
        self.backward(batch.target)

    def forward(self, input: Array) -> None:
        """Compute every layer's sums and outputs.

        `input` has the shape (inputs + 1, examples). Its last row is all ones, or for sequences
        each example's length.
        """
        if self._sequences:
            self._sequences.load(input)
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
        """Compute every layer's errors and deltas, and its gradient summed over the batch."""
        if self._answers_each_position:
            target, shares = self.by_position(target)
        # At the output, delta = ∂loss/∂sum
        for head in self.heads:
            head_target = head.select_rows(target) if head.rows else target
            head.loss.backward(head.units, head_target, head.activation)
        if self._answers_each_position:
            # An example's loss is the mean over its positions, and so are its errors and deltas.
            self.last.error *= shares
            self.last.delta *= shares
        self.last.backward()
        for layer in self._hidden_from_the_top:
            if layer.keep is not None:
                layer.error *= layer.keep
            # delta = error · φ′(sum)
            for group in layer.groups:
                group.differentiate(group.units)
            layer.backward()

    def input_gradient(self) -> Array:
        """Return ∂loss/∂input, as (inputs, examples), from the latest backward pass.

        The network must have been built with `wants_input_gradient`. Tokens and padding get 0.
        """
        error = self.inputs.error
        return error.reshape(*error.shape[:-2], -1, self.examples)

    def losses(self, target: Array) -> list[Array]:
        """Return for each head the loss of each example, from the latest forward pass."""
        wanted = self.by_position(target)[0] if self._answers_each_position else target
        losses = []
        for head in self.heads:
            terms = head.loss.terms(head.units, head.select_rows(wanted))
            by_column = terms[..., 0, :] if terms.shape[-2] == 1 else terms.sum(axis=-2)
            losses.append(self.mean_by_example(by_column, target))
        return losses

    def mean_by_example(self, values: Array, target: Array) -> Array:
        """Turn a value for each column of the last layer into one for each example.

        If every position is answered, that is the mean over the positions that have a target.
        """
        if not self._answers_each_position:
            return values
        shares = target[..., -self.architecture.sequence_length :, :]
        by_position = values.reshape(*values.shape[:-1], *shares.shape[-2:])
        return np.asarray((by_position * shares).sum(axis=-2))

    def by_position(self, target: Array) -> tuple[Array, Array]:
        """Return the targets in the last layer's layout, and each position's share of the loss.

        Those shares are the last rows of `target`.
        """
        columns = self.architecture.sequence_length * target.shape[-1]
        rows = target.reshape(*target.shape[:-2], -1, columns)
        values = rows[..., :-1, :]
        head = self.architecture.heads[0]
        if head.is_numbered:
            classes = np.arange(head.units, dtype=rows.dtype)[:, None]
            values = (values == classes).astype(rows.dtype)
        return values, rows[..., -1:, :]

    def outputs(self, layer: int) -> Array:
        """Return a layer's outputs as (units, examples)."""
        return self.layers[layer].by_example(self.layers[layer].output)

    def decide(self, index: int) -> Array:
        """Return the class that a head gives each example, or −1 in the sign's dead zone."""
        head = self.architecture.heads[index]
        units = self.heads[index].units
        activation = self.heads[index].activation
        if head.units > 1 and not head.cutoff:
            return np.asarray(floats(units.sum).argmax(axis=-2))
        output = units.output[..., -1, :]
        if activation.is_step:
            no, yes = activation.no_yes_values
            return np.where(output == yes, 1, np.where(output == no, 0, -1))
        middle = head.cutoff or sum(head.no_yes_values or activation.no_yes_values) / 2
        return output >= middle if self.architecture.conventions.step_at_zero else output > middle

    def _build_inputs(self, stack: tuple[int, ...], wants_gradient: bool) -> Inputs:
        shape = self.architecture.output_shape(INPUTS)
        dtype = self.architecture.dtype
        error = None
        if wants_gradient:
            error = np.zeros((*stack, *batch_shape(shape, self.examples)), dtype)
        if self.architecture.sequence_length:
            return SequenceInputs(shape, stack, self.examples, dtype, error)
        return Inputs(error)

    def _add_hidden_activations(self, layer: Layer, spec: LayerSpec) -> None:
        if layer.context.skips_activation:
            return
        for activation, span in spec.activation_spans:
            self._add_ties(layer, activation)
            # A recurrent layer applies its activation itself, position by position.
            if not spec.is_recurrent:
                self._add_group(layer, spec, activation, span)

    def _build_head(self, head: OutputHead) -> HeadUnits:
        spec = self.architecture.specs[-1]
        is_only_head = len(self.architecture.heads) == 1
        self._add_ties(self.last, head.activation, threshold(head))
        return HeadUnits(
            units=self._add_group(self.last, spec, head.activation, head.span, threshold(head)),
            loss=LOSSES[head.loss],
            activation=ACTIVATIONS[head.activation],
            rows=None if is_only_head else slice(head.first, head.first + head.units),
        )

    def _add_group(
        self, layer: Layer, spec: LayerSpec, name: str, span: slice, threshold: float = 0
    ) -> UnitValues:
        """Give a span of a layer's units an activation, and return views of their values."""

        def view(values: Array) -> Array:
            return spec.view_of_units(values, span)

        units = UnitValues(
            sum=view(layer.sum),
            output=view(layer.output),
            error=view(layer.error),
            slope=view(layer.slope),
            delta=view(layer.delta),
            conventions=self.architecture.conventions,
            threshold=threshold,
        )
        activation = ACTIVATIONS[name]
        layer.groups.append(ActivationGroup(units, activation.forward, activation.backward))
        return units

    def _add_ties(self, layer: Layer, name: str, threshold: float = 0) -> None:
        """Tell a layer at which sums this activation needs a tie to be settled as on paper."""
        architecture = self.architecture
        activation = ACTIVATIONS[name]
        matters = activation.is_step or (activation.kink and architecture.has_typed_weights)
        if matters and architecture.dtype == "float64":
            zone = dead_zone(name, architecture.conventions)
            for tie in (zone, -zone) if zone else (threshold,):
                if tie not in layer.ties:
                    layer.ties.append(tie)
