"""An address for every number of a batch, and its symbol and value in the teacher's notation."""

import re
from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any, Literal, NamedTuple, get_args

from neurosim.data.columns import pretty
from neurosim.data.tokens import token_name
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import cell_in
from neurosim.lab.runs.stages import Phase, Stage
from neurosim.lab.runs.trace import Trace
from neurosim.language import show, show_list, subscript, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Notation

UnitKind = Literal["sum", "output", "passed", "error", "slope", "delta", "target", "miss"]
WeightKind = Literal[
    "weight", "gradient", "change", "new", "mean", "old_mean", "square", "old_square"
]
Kind = UnitKind | WeightKind | Literal["input", "inner", "loss"]
WEIGHT_KINDS: tuple[WeightKind, ...] = get_args(WeightKind)


_UPRIGHT = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


class Quantity(NamedTuple):
    """A unit's number, or that of the weight from `source` into it. The last source is the bias.

    "error" is what comes down to a unit, and "miss" is the handout's error, target − output.
    "mean" and "square" are what an optimizer remembers of the gradient and of its square.
    "inner" is a value on the way to a sum, and its `source` is its place in the shape's `inner`.
    """

    kind: Kind
    layer: int = 0
    unit: int = 0
    source: int = 0
    # The example's column in its batch.
    example: int = 0

    def like(self, kind: Kind) -> "Quantity":
        return self._replace(kind=kind)

    @property
    def stage(self) -> Stage:
        """The stage that reveals it."""
        if self.kind in ("input", "target", "weight", "old_mean", "old_square"):
            return Stage("predict", INPUTS)
        if self.kind in ("inner", "sum"):
            return Stage("predict", self.layer, self.unit, "sum")
        if self.kind in ("output", "passed"):
            return Stage("predict", self.layer, self.unit, "output")
        if self.kind in ("loss", "miss"):
            return Stage("loss")
        return Stage("update" if self.kind in WEIGHT_KINDS else "backward", self.layer, self.unit)


class Symbol(NamedTuple):
    base: str
    below: str = ""

    def __str__(self) -> str:
        return f"{self.base}({self.below})" if self.below else self.base

    @property
    def html(self) -> str:
        # A subscript of a subscript is too small to read.
        below = escape(self.below.translate(_UPRIGHT))
        return escape(self.base) + (f"<sub>{below}</sub>" if below else "")


class NotationFormatter:
    """A problem as one textbook writes it."""

    def __init__(self, compiled: CompiledProject, notation: Notation) -> None:
        self.compiled, self.architecture, self.notation = compiled, compiled.architecture, notation
        self.has_handout_symbols = notation.symbols == "handout" or (
            notation.symbols == "auto" and compiled.has_step_rule
        )
        symbols = (
            ("v", "m", "y", "y′", "J") if self.has_handout_symbols else ("w", "η", "ŷ", "y", "L")
        )
        self.weight, self.rate, self.output, self.target, self.loss = symbols
        self.bias = "θ" if notation.threshold else "b"
        # A threshold is the weight of an input that is always −1.
        self.bias_input = -1 if notation.threshold else 1
        self.delta_sign = 1 if notation.delta == "slope" else -1

    def show(self, value: Any, least: int = 0) -> str:
        return show(value, self.notation.digits, min(least, self.notation.digits))

    def show_own(self, value: float) -> str:
        """A number in the user's units, where a price needs no four decimals."""
        return show(
            value,
            min(self.notation.digits, 0 if abs(value) >= 1e4 else 2 if abs(value) >= 10 else 4),
        )

    def is_scaled(self, q: Quantity) -> bool:
        if q.kind == "input":
            encoder = self.compiled.encoder
            return bool((encoder.mean[q.unit], encoder.spread[q.unit]) != (0, 1))
        if q.kind != "target" and (q.kind, q.layer) != ("output", self.architecture.depth - 1):
            return False
        target = self.compiled.target_of(q.unit)
        return bool((target.mean, target.spread) != (0, 1))

    def stage(self, q: Quantity) -> Stage:
        """The stage that reveals a number."""
        if q.kind != "inner":
            return q.stage
        inner = self.architecture.inner[q.source]
        phase: Phase = "backward" if inner.is_backward else "predict"
        return Stage(phase, q.layer, q.unit, "inner" if inner.is_apart else "sum")

    def is_bias(self, layer: int, source: int) -> bool:
        return source == self.architecture.specs[layer].bias_row

    def unit_name(self, layer: int, unit: int) -> str:
        """Hidden units are numbered right through the layers. Layer −1 is the inputs."""
        architecture = self.architecture
        if architecture.shows_maps(layer):
            channel, *cell = cell_in(architecture.output_shape(layer), unit)
            return self.map_name(layer, channel) + self.cell_name(cell)
        if layer == INPUTS and not self._has_plain_sequence:
            return self.compiled.encoder.names[unit]
        if len(architecture.output_shape(layer)) == 2:
            column, position = divmod(unit, architecture.sequence_length)
            return self.row_name(layer, column) + self.cell_name([position])
        return self.row_name(layer, unit)

    def row_name(self, layer: int, column: int) -> str:
        """A unit, at whatever position of a sequence."""
        architecture = self.architecture
        if layer == INPUTS:
            return "x" + subscript(column + 1) * (architecture.output_shape(INPUTS)[0] > 1)
        if layer < architecture.depth - 1:
            before = sum(
                spec.output_shape[0] for spec in architecture.specs[:layer] if not spec.outputs_maps
            )
            return "h" + subscript(before + column + 1)
        return self.output + self._number(architecture.specs[-1].units_of_column(column)[0])

    def token_name(self, number: int) -> str:
        return token_name(self.compiled.encoder.tokens[number])

    @cached_property
    def _has_plain_sequence(self) -> bool:
        """Its columns' names say nothing that a unit and a position do not."""
        names = self.compiled.encoder.names
        return bool(self.architecture.sequence_length) and all(
            re.fullmatch("x[₀-₉]*", name) for name in names
        )

    def map_name(self, layer: int, channel: int) -> str:
        """Maps are numbered right through the layers too."""
        if layer != INPUTS:
            before = sum(
                spec.columns for spec in self.architecture.specs[:layer] if spec.outputs_maps
            )
            return "m" + subscript(before + channel + 1)
        channels = self.architecture.output_shape(INPUTS)[0]
        return "RGB"[channel] if channels == 3 else "x" + subscript(channel + 1) * (channels > 1)

    def holder_name(self, layer: int, column: int) -> str:
        """The unit that a column of weights goes into; or a filter's map."""
        spec = self.architecture.specs[layer]
        if spec.columns_per_unit > 1:
            part, column = divmod(column, spec.output_shape[0])
            return spec.inner[part].symbol + self.row_name(layer, column).removeprefix("h")
        return (self.map_name if spec.outputs_maps else self.row_name)(layer, column)

    def source_name(self, layer: int, source: int) -> str:
        """Return where a row of weights comes from, or "" if it lies on no connection."""
        return self.architecture.specs[layer].source_name(self, layer, source)

    def cell_name(self, cell: Sequence[int]) -> str:
        """Return a place in a map or a sequence, counted from 1, such as "[2,3]"."""
        return f"[{show_list(str(index + 1) for index in cell).replace(' ', '')}]"

    def unit_class(self, unit: int) -> str:
        """What an output unit answers for, when its symbol does not say."""
        head, target = self.architecture.head(unit), self.compiled.target_of(unit)
        if head.units > 1 and not head.levels:
            return ""
        if head.units > 1:
            return target.classes[head.place(unit)]
        return "" if target.name.rstrip("₁₂₃₄₅₆₇₈₉") == "y" else target.name

    def column_name(self, name: str) -> str:
        """A table's target y is y′ in the handout, where y is the output."""
        is_target = name == "y" and name in self.compiled.project.data.targets
        return self.target if is_target else pretty(name)

    def layer_name(self, layer: int) -> str:
        if layer == INPUTS:
            return tr("Input")
        if layer == self.architecture.depth - 1:
            return tr("Output")
        return tr("Hidden") if self.architecture.depth == 2 else tr("Hidden {n}", n=layer + 1)

    def symbol(self, q: Quantity) -> Symbol:
        if q.kind in WEIGHT_KINDS:
            return self._weight_symbol(q)
        if q.kind == "loss":
            return Symbol(self.loss)
        if q.kind == "target":
            return Symbol(
                self.target
                + self.unit_name(self.architecture.depth - 1, q.unit).removeprefix(self.output)
            )
        name = self.unit_name(INPUTS if q.kind == "input" else q.layer, q.unit)
        if q.kind in ("input", "output"):
            return Symbol(name)
        if q.kind == "inner":
            return self._inner_symbol(q, name)
        words = {"sum": tr("sum"), "slope": tr("slope"), "passed": tr("kept"), "delta": "δ"}
        return Symbol(words.get(q.kind, tr("error")), "" if self.compiled.is_neuron else name)

    def operand_symbol(self, q: Quantity) -> Symbol:
        """In a formula, an input with a name such as “x1 + x2” needs brackets."""
        symbol = self.symbol(q)
        if q.kind == "input" and not re.fullmatch(r"[\w^]+(\[.*\])?|\w+\([^()]*\)", symbol.base):
            return Symbol(f"({symbol.base})")
        return symbol

    def sign(self, q: Quantity) -> int:
        """What the notation multiplies the engine's number by."""
        if q.kind in ("error", "delta") or (
            q.kind == "inner" and self.architecture.inner[q.source].is_backward
        ):
            return self.delta_sign
        turns = q.kind in WEIGHT_KINDS and "square" not in q.kind
        return self.bias_input if turns and self.is_bias(q.layer, q.source) else 1

    def value(self, trace: Trace, q: Quantity) -> Any:
        """The engine's own number, a float or a fraction, with the notation's sign."""
        value = self._engine_value(trace, q)
        return -value if self.sign(q) < 0 else value

    def _engine_value(self, trace: Trace, q: Quantity) -> Any:
        if q.kind in WEIGHT_KINDS:
            return self._weight_array(trace, q.kind)[
                self.architecture.index(q.layer, q.source, q.unit)
            ]
        layer, place = trace.layers[q.layer], (q.unit, q.example)
        if q.kind == "loss":
            return trace.loss(q.example)
        if q.kind == "inner":
            inner = self.architecture.inner[q.source]
            return layer.inner[inner][
                self.architecture.specs[q.layer].inner_row(inner, q.unit), q.example
            ]
        if q.kind == "delta":
            return trace.delta(q.layer)[place]
        if q.kind == "miss":
            return trace.miss(q.layer, q.unit, q.example)
        if q.kind == "target":
            assert trace.target is not None
            return trace.target[place]
        return getattr(layer, q.kind)[place]

    @staticmethod
    def _weight_array(trace: Trace, kind: Kind) -> Any:
        if kind == "weight":
            return trace.before
        assert trace.update
        plain = {
            "gradient": trace.update.g,
            "change": trace.update.change,
            "new": trace.update.after,
        }
        if kind in plain:
            return plain[kind]
        memory = trace.update.memory_before if "old" in kind else trace.update.memory_after
        return memory[-1 if "square" in kind else 0]

    def _inner_symbol(self, q: Quantity, name: str) -> Symbol:
        inner, spec = self.architecture.inner[q.source], self.architecture.specs[q.layer]
        if not inner.is_shared:
            return (
                Symbol(inner.symbol + name.removeprefix("h"))
                if spec.columns_per_unit
                else Symbol(inner.symbol, name)
            )
        return Symbol(spec.shared_inner_name(self, q.layer, inner, q.unit))

    def _weight_symbol(self, q: Quantity) -> Symbol:
        bias, unit = self.is_bias(q.layer, q.source), self.holder_name(q.layer, q.unit)
        if self.compiled.is_neuron:
            own = Symbol(self.bias if bias else self.weight + subscript(q.source + 1))
        elif bias:
            own = Symbol(self.bias, unit)
        elif self.architecture.specs[q.layer].outputs_maps:
            channel, bracket, cell = self.source_name(q.layer, q.source).partition("[")
            own = Symbol(self.weight, f"{channel}→{unit}{bracket}{cell}")
        else:
            source = self.source_name(q.layer, q.source)
            own = Symbol(self.weight, f"{source}→{unit}" if source else unit)
        if q.kind in ("weight", "new"):
            return own
        if q.kind == "change":
            return own._replace(base=f"Δ{own.base}")
        below = own.below if "→" in own.below and not bias else str(own)
        return Symbol("g" if q.kind == "gradient" else "r" if "square" in q.kind else "u", below)

    def _number(self, unit: int) -> str:
        """What tells an output from the others: its class if it has one, and else its place."""
        if self.architecture.specs[-1].columns == 1:
            return ""
        target, column = self.compiled.target_of(unit), self.architecture.specs[-1].column_of(unit)
        if target.units == 1 or not target.is_category:
            numbered = re.fullmatch("y([₁-₉][₀-₉]*)", target.name)
            return numbered[1] if numbered and self._has_numbered_targets else subscript(column + 1)
        name = self.unit_class(unit)
        if len(self.architecture.heads) == 1:
            return subscript(int(name)) if re.fullmatch("0|[1-9][0-9]{0,8}", name) else f"[{name}]"
        rivals = (other.classes for other in self.compiled.targets if other is not target)
        return f"[{target.name} = {name}]" if any(name in each for each in rivals) else f"[{name}]"

    @cached_property
    def _has_numbered_targets(self) -> bool:
        return all(re.fullmatch("y[₁-₉][₀-₉]*", target.name) for target in self.compiled.targets)
