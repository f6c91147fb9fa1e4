"""The address of each number of a batch, and its symbol and value in the teacher's notation.

`Quantity("delta", layer=1, unit=0)` says which number is meant, and holds no value.
`NotationFormatter` gives it a symbol, such as δ(ŷ), and reads its value from a `Trace`.

"The handout" is the classroom handout on the perceptron whose symbols (v, m, y, y′, J) a project
may use in place of the textbook's (w, η, ŷ, y, L).
"""

import re
from collections.abc import Sequence
from functools import cached_property
from html import escape
from typing import Any, Literal, NamedTuple, get_args

from neurosim.data.columns import textbook_name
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

_SUBSCRIPTS_TO_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


class Quantity(NamedTuple):
    """The address of one number of a batch.

    These kinds belong to a unit:
    - "sum" and "output" are its values before and after its activation;
    - "passed" is its output after dropout;
    - "error" is ∂loss/∂output, "slope" is ∂output/∂sum, and "delta" is ∂loss/∂sum;
    - "target" is what it should output, and "miss" is the handout's error, target − output;
    - "inner" is a value on the way to its sum, such as a gate. Here `source` is an index into
      `Architecture.inner`.

    The `WEIGHT_KINDS` belong to the weight in row `source` and column `unit` of a layer's matrix,
    whose last row has the biases:
    - "weight" and "new" are its values before and after the update, and "change" the difference;
    - "gradient" is the gradient that the optimizer was given;
    - "mean" and "square" are what the optimizer remembers of the gradient and of its square after
      the update, and "old_mean" and "old_square" before it.

    An "input" is the network's input number `unit`, and "loss" is the example's loss.
    """

    kind: Kind
    layer: int = 0
    unit: int = 0
    source: int = 0
    # The example's index in its batch.
    example: int = 0

    def with_kind(self, kind: Kind) -> "Quantity":
        """Return the address of another kind of number for the same unit or weight."""
        return self._replace(kind=kind)

    @property
    def stage(self) -> Stage:
        """The stage that reveals this number. `NotationFormatter.stage` is exact for "inner"."""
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
    """A symbol with an optional subscript. As plain text, the subscript goes in brackets."""

    base: str
    below: str = ""

    def __str__(self) -> str:
        return f"{self.base}({self.below})" if self.below else self.base

    @property
    def html(self) -> str:
        # A subscript of a subscript is too small to read.
        below = escape(self.below.translate(_SUBSCRIPTS_TO_DIGITS))
        return escape(self.base) + (f"<sub>{below}</sub>" if below else "")


class NotationFormatter:
    """Names, rounds and signs the numbers of a project as the chosen notation writes them.

    `weight`, `bias`, `rate`, `output`, `target` and `loss` are the letters for those things.
    """

    def __init__(self, compiled: CompiledProject, notation: Notation) -> None:
        self.compiled = compiled
        self.architecture = compiled.architecture
        self.notation = notation
        self.has_handout_symbols = notation.symbols == "handout" or (
            notation.symbols == "auto" and compiled.is_perceptron_or_adaline
        )
        self.weight = "v" if self.has_handout_symbols else "w"
        self.rate = "m" if self.has_handout_symbols else "η"
        self.output = "y" if self.has_handout_symbols else "ŷ"
        self.target = "y′" if self.has_handout_symbols else "y"
        self.loss = "J" if self.has_handout_symbols else "L"
        self.bias = "θ" if notation.threshold else "b"
        # A threshold is the weight of an input that is always −1.
        self.bias_input = -1 if notation.threshold else 1
        # The engine's δ is ∂loss/∂sum. Some textbooks call its opposite δ.
        self.delta_sign = 1 if notation.delta == "slope" else -1

    def show(self, value: Any, least: int = 0) -> str:
        """Return a number rounded to the notation's digits, showing at `least` so many decimals."""
        return show(value, self.notation.digits, min(least, self.notation.digits))

    def show_unscaled(self, value: float) -> str:
        """Return a number in the data's own units, where a price needs no four decimals."""
        if abs(value) >= 1e4:
            decimals = 0
        elif abs(value) >= 10:
            decimals = 2
        else:
            decimals = 4
        return show(value, min(self.notation.digits, decimals))

    def is_scaled(self, q: Quantity) -> bool:
        """Return whether this is an input, a target or a final output that is not in data units."""
        if q.kind == "input":
            encoder = self.compiled.encoder
            return bool((encoder.mean[q.unit], encoder.spread[q.unit]) != (0, 1))
        is_final_output = q.kind == "output" and q.layer == self.architecture.depth - 1
        if q.kind != "target" and not is_final_output:
            return False
        target = self.compiled.target_of(q.unit)
        return bool((target.mean, target.spread) != (0, 1))

    def stage(self, q: Quantity) -> Stage:
        """Return the stage of stepping through an example at which a number is revealed."""
        if q.kind != "inner":
            return q.stage
        inner = self.architecture.inner[q.source]
        phase: Phase = "backward" if inner.is_backward else "predict"
        return Stage(phase, q.layer, q.unit, "inner" if inner.is_apart else "sum")

    def is_bias(self, layer: int, source: int) -> bool:
        """Return whether this row of a layer's weights holds the biases."""
        return source == self.architecture.specs[layer].bias_row

    def unit_name(self, layer: int, unit: int) -> str:
        """Return the name of a unit or an input, with its place in any map or sequence."""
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
        """Return a unit's name without any position in a sequence, such as "h₃"."""
        architecture = self.architecture
        if layer == INPUTS:
            return self._input_symbol(column)
        if layer < architecture.depth - 1:
            return self._numbered("h", layer, column)
        first_unit = architecture.specs[-1].units_of_column(column)[0]
        return self.output + self._output_suffix(first_unit)

    def _numbered(self, letter: str, layer: int, index: int) -> str:
        """Return a letter with a number, which runs on from the earlier layers that use it."""
        earlier_specs = self.architecture.specs[:layer]
        earlier = sum(spec.output_shape[0] for spec in earlier_specs if spec.letter == letter)
        return letter + subscript(earlier + index + 1)

    def _input_symbol(self, index: int) -> str:
        """Return "x", numbered if there are several inputs at a position or several channels."""
        if self.architecture.output_shape(INPUTS)[0] > 1:
            return "x" + subscript(index + 1)
        return "x"

    def token_name(self, number: int) -> str:
        """Return the token that has this number in the vocabulary, as it is shown."""
        return token_name(self.compiled.encoder.tokens[number])

    @cached_property
    def _has_plain_sequence(self) -> bool:
        """Whether the inputs are a sequence whose columns are merely called x₁, x₂ and so on."""
        names = self.compiled.encoder.names
        return bool(self.architecture.sequence_length) and all(
            re.fullmatch("x[₀-₉]*", name) for name in names
        )

    def map_name(self, layer: int, channel: int) -> str:
        """Return a feature map's name, such as "m₃"."""
        if layer != INPUTS:
            return self._numbered("m", layer, channel)
        if self.architecture.output_shape(INPUTS)[0] == 3:
            return "RGB"[channel]
        return self._input_symbol(channel)

    def weight_column_name(self, layer: int, column: int) -> str:
        """Return the name of what a column of weights computes: a unit, a gate or a map."""
        spec = self.architecture.specs[layer]
        if spec.columns_per_unit > 1:
            inner_index, unit = divmod(column, spec.output_shape[0])
            return spec.inner[inner_index].symbol + self.row_name(layer, unit).removeprefix("h")
        if spec.outputs_maps:
            return self.map_name(layer, column)
        return self.row_name(layer, column)

    def source_name(self, layer: int, source: int) -> str:
        """Return where a row of weights comes from, or "" if it lies on no connection."""
        return self.architecture.specs[layer].source_name(self, layer, source)

    def cell_name(self, cell: Sequence[int]) -> str:
        """Return a place in a map or a sequence, counted from 1, such as "[2,3]"."""
        return f"[{show_list(str(index + 1) for index in cell).replace(' ', '')}]"

    def unit_class(self, unit: int) -> str:
        """Return the class or the column that an output unit predicts, or "" if that is evident."""
        head = self.architecture.head(unit)
        target = self.compiled.target_of(unit)
        if head.units > 1 and not head.is_class:
            return ""
        if head.units > 1:
            return target.classes[head.place(unit)]
        return "" if target.name.rstrip("₁₂₃₄₅₆₇₈₉") == "y" else target.name

    def column_name(self, name: str) -> str:
        """Return a data column's name as shown. A target called y takes the target's symbol."""
        is_target = name == "y" and name in self.compiled.project.data.targets
        return self.target if is_target else textbook_name(name)

    def layer_name(self, layer: int) -> str:
        """Return a layer's title, such as "Input" or "Hidden 2"."""
        if layer == INPUTS:
            return tr("Input")
        if layer == self.architecture.depth - 1:
            return tr("Output")
        return tr("Hidden") if self.architecture.depth == 2 else tr("Hidden {n}", n=layer + 1)

    def symbol(self, q: Quantity) -> Symbol:
        """Return the symbol that stands for a number."""
        if q.kind in WEIGHT_KINDS:
            return self._weight_symbol(q)
        if q.kind == "loss":
            return Symbol(self.loss)
        if q.kind == "target":
            output_name = self.unit_name(self.architecture.depth - 1, q.unit)
            return Symbol(self.target + output_name.removeprefix(self.output))
        name = self.unit_name(INPUTS if q.kind == "input" else q.layer, q.unit)
        if q.kind in ("input", "output"):
            return Symbol(name)
        if q.kind == "inner":
            return self._inner_symbol(q, name)
        words = {"sum": tr("sum"), "slope": tr("slope"), "passed": tr("kept"), "delta": "δ"}
        return Symbol(
            words.get(q.kind, tr("error")), "" if self.compiled.is_single_neuron else name
        )

    def operand_symbol(self, q: Quantity) -> Symbol:
        """Return a number's symbol inside a formula, where an input “x1 + x2” needs brackets."""
        symbol = self.symbol(q)
        if q.kind == "input" and not re.fullmatch(r"[\w^]+(\[.*\])?|\w+\([^()]*\)", symbol.base):
            return Symbol(f"({symbol.base})")
        return symbol

    def sign(self, q: Quantity) -> int:
        """Return −1 if the notation shows the opposite of the engine's number, and else 1."""
        if q.kind in ("error", "delta"):
            return self.delta_sign
        if q.kind == "inner" and self.architecture.inner[q.source].is_backward:
            return self.delta_sign
        is_squared = q.kind in ("square", "old_square")
        if q.kind in WEIGHT_KINDS and not is_squared and self.is_bias(q.layer, q.source):
            return self.bias_input
        return 1

    def value(self, trace: Trace, q: Quantity) -> Any:
        """Return the engine's own number, a float or a fraction, with the notation's sign."""
        value = self._engine_value(trace, q)
        return -value if self.sign(q) < 0 else value

    def _engine_value(self, trace: Trace, q: Quantity) -> Any:
        if q.kind in WEIGHT_KINDS:
            index = self.architecture.index(q.layer, q.source, q.unit)
            return self._weight_array(trace, q.kind)[index]
        layer = trace.layers[q.layer]
        place = (q.unit, q.example)
        if q.kind == "loss":
            return trace.loss(q.example)
        if q.kind == "inner":
            inner = self.architecture.inner[q.source]
            row = self.architecture.specs[q.layer].inner_row(inner, q.unit)
            return layer.inner[inner][row, q.example]
        if q.kind == "delta":
            return trace.delta(q.layer)[place]
        if q.kind == "miss":
            return trace.miss(q.layer, q.unit, q.example)
        if q.kind == "target":
            assert trace.target is not None
            return trace.target[place]
        # The other kinds are named as the fields of `LayerTrace` are.
        return getattr(layer, q.kind)[place]

    @staticmethod
    def _weight_array(trace: Trace, kind: Kind) -> Any:
        """Return this kind of number for every parameter, in the order of the flat parameters."""
        if kind == "weight":
            return trace.before
        update = trace.update
        assert update
        if kind == "gradient":
            return update.gradient
        if kind == "change":
            return update.change
        if kind == "new":
            return update.after
        memory = update.memory_before if kind in ("old_mean", "old_square") else update.memory_after
        # An optimizer that remembers both has the mean first and the square last.
        return memory[-1] if kind in ("square", "old_square") else memory[0]

    def _inner_symbol(self, q: Quantity, unit_name: str) -> Symbol:
        inner = self.architecture.inner[q.source]
        spec = self.architecture.specs[q.layer]
        if inner.is_shared:
            return Symbol(spec.shared_inner_name(self, q.layer, inner, q.unit))
        if spec.columns_per_unit:
            return Symbol(inner.symbol + unit_name.removeprefix("h"))
        return Symbol(inner.symbol, unit_name)

    def _weight_symbol(self, q: Quantity) -> Symbol:
        """Return the symbol for any of the `WEIGHT_KINDS`, such as Δw(x₁→h₂) or g(x₁→h₂)."""
        parameter = self._parameter_symbol(q)
        if q.kind in ("weight", "new"):
            return parameter
        if q.kind == "change":
            return parameter._replace(base=f"Δ{parameter.base}")
        if q.kind == "gradient":
            letter = "g"
        elif q.kind in ("square", "old_square"):
            letter = "r"
        else:
            letter = "u"
        names_connection = "→" in parameter.below and not self.is_bias(q.layer, q.source)
        return Symbol(letter, parameter.below if names_connection else str(parameter))

    def _parameter_symbol(self, q: Quantity) -> Symbol:
        """Return the symbol of the weight or the bias itself, such as w(x₁→h₂) or b(h₂)."""
        is_bias = self.is_bias(q.layer, q.source)
        if self.compiled.is_single_neuron:
            return Symbol(self.bias if is_bias else self.weight + subscript(q.source + 1))
        destination = self.weight_column_name(q.layer, q.unit)
        if is_bias:
            return Symbol(self.bias, destination)
        source = self.source_name(q.layer, q.source)
        spec = self.architecture.specs[q.layer]
        return Symbol(self.weight, spec.connection_name(source, destination))

    def _output_suffix(self, unit: int) -> str:
        """Return what tells an output from the others: its class if it has one, or its number."""
        last_layer = self.architecture.specs[-1]
        if last_layer.columns == 1:
            return ""
        target = self.compiled.target_of(unit)
        if target.units == 1 or not target.is_category:
            if self._has_numbered_targets:
                return target.name.removeprefix("y")
            return subscript(last_layer.column_of(unit) + 1)
        name = self.unit_class(unit)
        if len(self.architecture.heads) == 1:
            is_whole_number = re.fullmatch("0|[1-9][0-9]{0,8}", name)
            return subscript(int(name)) if is_whole_number else f"[{name}]"
        is_ambiguous = any(
            name in other.classes for other in self.compiled.targets if other is not target
        )
        return f"[{target.name} = {name}]" if is_ambiguous else f"[{name}]"

    @cached_property
    def _has_numbered_targets(self) -> bool:
        """Whether the targets are all called y₁, y₂ and so on."""
        return all(re.fullmatch("y[₁-₉][₀-₉]*", target.name) for target in self.compiled.targets)
