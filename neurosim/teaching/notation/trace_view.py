"""One batch's trace, read by `Quantity` addresses and in the teacher's notation.

Explanations, step tables and the canvas ask it which numbers the batch has, and what they are.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.network import threshold
from neurosim.lab.runs.trace import Trace, Update
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity


class TraceView(NamedTuple):
    """A batch's numbers, paired with the notation in which they are shown."""

    formatter: NotationFormatter
    trace: Trace

    @property
    def architecture(self) -> Architecture:
        return self.formatter.architecture

    @property
    def compiled(self) -> CompiledProject:
        return self.formatter.compiled

    @property
    def update(self) -> Update:
        """The batch's update, for callers that know that the trace is no mere prediction."""
        assert self.trace.update
        return self.trace.update

    @property
    def is_general(self) -> bool:
        """Whether formulas must hold for any weights, and not only in the case that came up."""
        return False

    def spec(self, layer: int) -> LayerSpec:
        return self.architecture.specs[layer]

    def value(self, q: Quantity) -> Any:
        """Return a number as a float or an exact fraction, with the notation's sign."""
        return self.formatter.value(self.trace, q)

    def unscaled(self, q: Quantity) -> float | None:
        """Return an input, output or target in the data's units, or None if it is not scaled."""
        compiled = self.compiled
        if not self.formatter.is_scaled(q):
            return None
        if q.kind == "input":
            return float(
                compiled.encoder.inputs_before_scaling(self.trace.cells[q.example, None])[0, q.unit]
            )
        if q.kind == "target":
            return float(self.trace.cells[q.example, self.target_column(q)])
        return float(compiled.target_of(q.unit).decode(self.value(q)))

    def target_column(self, q: Quantity) -> int:
        """Return the column of the table that holds an output unit's target."""
        target = self.compiled.target_of(q.unit)
        head = self.architecture.head(q.unit)
        # A target that is a sequence has other columns at each position.
        columns = (
            target.position_columns[q.unit % head.positions]
            if target.position_columns
            else target.columns
        )
        # The units of all the classes of a category share its one column.
        return columns[0] if len(columns) == 1 else columns[head.place(q.unit)]

    def changed_weight(self, q: Quantity, knows: Callable[[Quantity], bool]) -> Quantity | None:
        """Return a weight's new value, once it is known, unless it reads the same as the old.

        `knows` says whether a number has been revealed yet.
        """
        new = q.with_kind("new")
        if q.kind != "weight" or not self.has(new) or not knows(new):
            return None
        is_same = self.formatter.show(self.value(new)) == self.formatter.show(self.value(q))
        return None if is_same else new

    def dropout_factor(self, layer: int, unit: int, example: int) -> float:
        """Return what dropout multiplied a unit's output by: 0 if it dropped it, 1 if it is off."""
        factors = (
            self.trace.input_dropout_factors
            if layer == INPUTS
            else self.trace.layers[layer].dropout_factors
        )
        return 1.0 if factors is None else float(factors[unit, example])

    def has_dropout(self, layer: int) -> bool:
        """Return whether dropout acted on a layer's outputs in this batch."""
        return self.trace.layers[layer].dropout_factors is not None

    def parameter_index(self, weight: Quantity) -> int:
        """Return a weight's index in the flat parameters."""
        return self.architecture.index(weight.layer, weight.source, weight.unit)

    def name(self, q: Quantity) -> str:
        """Return a number's symbol as plain text."""
        return str(self.formatter.symbol(q))

    def activation(self, q: Quantity) -> str:
        """Return the name of a unit's activation, such as "relu"."""
        return self.architecture.activation(q.layer, q.unit)

    def loss_of(self, q: Quantity) -> str:
        """Return the name of an output unit's loss, or "" for a hidden unit."""
        architecture = self.architecture
        return architecture.head(q.unit).loss if q.layer == architecture.depth - 1 else ""

    def threshold(self, q: Quantity) -> float:
        """Return the sum at which a unit's step or sign fires."""
        return threshold(self.architecture.head(q.unit)) if self.loss_of(q) else 0

    def peers(self, q: Quantity) -> list[Quantity]:
        """Return the same quantity for each unit that shares a softmax with this one."""
        architecture = self.architecture
        spec = architecture.specs[q.layer]
        units = spec.units_at(spec.position_of(q.unit))
        if self.loss_of(q):
            head = architecture.head(q.unit)
            units = units[head.first : head.first + head.units]
        return [q._replace(unit=unit) for unit in units]

    def positions(self, layer: int, example: int) -> range:
        """Return a layer's positions for an example, without any padding."""
        spec = self.architecture.specs[layer]
        return range(self.trace.lengths[example] if spec.outputs_sequence else spec.positions)

    def token_names(self, example: int) -> list[str]:
        """Return an example's tokens as they are shown, or nothing if its inputs are numbers."""
        if not self.compiled.encoder.tokens:
            return []
        return [self.formatter.token_name(token) for token in self.trace.tokens(example)]

    def scored(self, example: int) -> list[int]:
        """Return the positions that have a target, or [0] if the output is not a sequence."""
        shares = self.trace.shares
        return [0] if shares is None else shares[:, example].nonzero()[0].tolist()

    def passed_on(self, place: UnitAddress, example: int) -> Quantity:
        """Return the address of the value that later layers read from a unit or an input."""
        if place.layer == INPUTS:
            return Quantity("input", unit=place.unit, example=example)
        q = Quantity("passed", *place, example=example)
        return q if self.has(q) else q.with_kind("output")

    def inner(self, q: Quantity, inner: InnerValue) -> Quantity:
        """Return the address of an inner value of the same layer, unit and example."""
        architecture = self.architecture
        unit = architecture.specs[q.layer].holder(inner, q.unit)
        return q._replace(kind="inner", unit=unit, source=architecture.inner.index(inner))

    def has(self, q: Quantity) -> bool:
        """Return whether this batch has such a number at all."""
        spec = self.architecture.specs[q.layer]
        if q.example >= self.trace.size:
            return False
        if self.architecture.sequence_length and self._is_padding(q):
            return False
        if q.kind == "passed":
            return self.has_dropout(q.layer)
        if q.kind == "inner":
            inner = self.architecture.inner[q.source]
            if inner.is_backward and not self.trace.has_update:
                return False
            return spec.has_inner(inner, q.unit, len(self.positions(q.layer, q.example)))
        if q.kind in WEIGHT_KINDS and q.source >= spec.rows:
            return False
        if q.kind in ("target", "loss", "miss"):
            return self.trace.target is not None
        if q.kind in ("input", "weight", "sum", "output"):
            return True
        if not self.trace.has_update:
            return False
        if q.kind in ("error", "slope"):
            # The other losses give δ directly. A softmax has no single slope for each unit.
            if self.loss_of(q) not in ("", "squared"):
                return False
            return q.kind == "error" or self.activation(q) != "softmax"
        if q.kind in ("mean", "old_mean"):
            return self.trace.training.optimizer in ("momentum", "adam")
        if q.kind in ("square", "old_square"):
            return self.trace.training.optimizer in ("rmsprop", "adam")
        return True

    def _is_padding(self, q: Quantity) -> bool:
        """Return whether a number lies past the end of its sequence, or has an empty target."""
        shape = self.architecture.output_shape(INPUTS if q.kind == "input" else q.layer)
        is_sequence = len(shape) == 2
        if q.kind in (*WEIGHT_KINDS, "loss") or not is_sequence:
            return False
        length = self.architecture.sequence_length
        position = q.unit % length
        if q.kind in ("target", "miss") and position not in self.scored(q.example):
            return True
        return q.unit >= shape[0] * length or position >= self.trace.lengths[q.example]
