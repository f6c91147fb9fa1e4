"""The working of one batch: which numbers it has, and what they are in the teacher's notation."""

from collections.abc import Callable
from typing import Any, NamedTuple

from neurosim.engine.layers import INPUTS, LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.network import threshold
from neurosim.lab.runs.trace import Trace
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, NotationFormatter, Quantity


class TraceView(NamedTuple):
    formatter: NotationFormatter
    trace: Trace

    @property
    def is_general(self) -> bool:
        """Its formulas must hold for any weights, and not only in the case that came up."""
        return False

    def spec(self, layer: int) -> LayerSpec:
        return self.formatter.architecture.specs[layer]

    def value(self, q: Quantity) -> Any:
        return self.formatter.value(self.trace, q)

    def unscaled(self, q: Quantity) -> float | None:
        """An input, an output or a target in the data's own units, if the network's is scaled."""
        compiled = self.formatter.compiled
        if not self.formatter.is_scaled(q):
            return None
        if q.kind == "input":
            return float(compiled.encoder.unscaled(self.trace.cells[q.example, None])[0, q.unit])
        if q.kind == "target":
            return float(self.trace.cells[q.example, self.target_column(q)])
        return float(compiled.target_of(q.unit).decode(self.value(q)))

    def target_column(self, q: Quantity) -> int:
        """Return the column of the table that holds an output unit's target."""
        target, head = (
            self.formatter.compiled.target_of(q.unit),
            self.formatter.architecture.head(q.unit),
        )
        columns = target.places[q.unit % head.positions] if target.places else target.columns
        # The units of all the classes of a category share its one column.
        return columns[0] if len(columns) == 1 else columns[head.place(q.unit)]

    def changed_weight(self, q: Quantity, knows: Callable[[Quantity], bool]) -> Quantity | None:
        """Return a weight's new value, once it is known, unless it reads the same as the old."""
        new = q.like("new")
        if q.kind != "weight" or not self.has(new) or not knows(new):
            return None
        is_same = self.formatter.show(self.value(new)) == self.formatter.show(self.value(q))
        return None if is_same else new

    def dropout_factor(self, layer: int, unit: int, example: int) -> float:
        """Return what dropout multiplied a unit's output by: 0 if it dropped it, 1 if it is off."""
        keep = self.trace.input_keep if layer == INPUTS else self.trace.layers[layer].keep
        return 1.0 if keep is None else float(keep[unit, example])

    def name(self, q: Quantity) -> str:
        return str(self.formatter.symbol(q))

    def activation(self, q: Quantity) -> str:
        return self.formatter.architecture.activation(q.layer, q.unit)

    def loss_of(self, q: Quantity) -> str:
        """The loss that an output unit answers to; nothing for a hidden unit."""
        architecture = self.formatter.architecture
        return architecture.head(q.unit).loss if q.layer == architecture.depth - 1 else ""

    def threshold(self, q: Quantity) -> float:
        """The sum at which a unit's step or sign fires."""
        return threshold(self.formatter.architecture.head(q.unit)) if self.loss_of(q) else 0

    def peers(self, q: Quantity) -> list[Quantity]:
        """The same quantity for each unit that shares a softmax with this one."""
        architecture = self.formatter.architecture
        spec = architecture.specs[q.layer]
        units = spec.units_at(spec.position_of(q.unit))
        if self.loss_of(q):
            head = architecture.head(q.unit)
            units = units[head.first : head.first + head.units]
        return [q._replace(unit=unit) for unit in units]

    def positions(self, layer: int, example: int) -> range:
        """Those of a layer that are no padding."""
        spec = self.formatter.architecture.specs[layer]
        return range(self.trace.lengths[example] if spec.outputs_sequence else spec.positions)

    def scored(self, example: int) -> list[int]:
        """The positions that have a target; just 0 if the output is no sequence."""
        shares = self.trace.shares
        return [0] if shares is None else shares[:, example].nonzero()[0].tolist()

    def passed_on(self, place: UnitAddress, example: int) -> Quantity:
        """The value that later layers read from a unit or an input."""
        if place.layer == INPUTS:
            return Quantity("input", unit=place.unit, example=example)
        q = Quantity("passed", *place, example=example)
        return q if self.has(q) else q.like("output")

    def inner(self, q: Quantity, inner: InnerValue) -> Quantity:
        """An inner value of the same layer, unit and example."""
        architecture = self.formatter.architecture
        unit = architecture.specs[q.layer].holder(inner, q.unit)
        return q._replace(kind="inner", unit=unit, source=architecture.inner.index(inner))

    def has(self, q: Quantity) -> bool:
        """Whether this batch has such a number at all."""
        spec = self.formatter.architecture.specs[q.layer]
        if q.example >= self.trace.size:
            return False
        if self.formatter.architecture.sequence_length and not self._is_real(q):
            return False
        if q.kind == "passed":
            return self.trace.layers[q.layer].keep is not None
        if q.kind == "inner":
            inner = self.formatter.architecture.inner[q.source]
            is_own = spec.has_inner(inner, q.unit, len(self.positions(q.layer, q.example)))
            return is_own and bool(self.trace.update or not inner.is_backward)
        if q.kind in WEIGHT_KINDS and q.source >= spec.rows:
            return False
        if q.kind in ("target", "loss", "miss"):
            return self.trace.target is not None
        if q.kind in ("input", "weight", "sum", "output"):
            return True
        if not self.trace.update:
            return False
        if q.kind in ("error", "slope"):
            separate = self.loss_of(q) in ("", "squared")
            return separate and (q.kind == "error" or self.activation(q) != "softmax")
        if q.kind.endswith(("mean", "square")):
            remembers = "momentum" if q.kind.endswith("mean") else "rmsprop"
            return self.trace.training.optimizer in (remembers, "adam")
        return True

    def _is_real(self, q: Quantity) -> bool:
        """It belongs neither to padding nor to a target that is left empty."""
        architecture = self.formatter.architecture
        gives = architecture.output_shape(INPUTS if q.kind == "input" else q.layer)
        if q.kind in (*WEIGHT_KINDS, "loss") or len(gives) != 2:
            return True
        position = q.unit % architecture.sequence_length
        if q.kind in ("target", "miss") and position not in self.scored(q.example):
            return False
        return (
            q.unit < gives[0] * architecture.sequence_length
            and position < self.trace.lengths[q.example]
        )
