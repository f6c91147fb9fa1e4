"""What each kind of layer must be able to explain, with the answers of a weighted sum as defaults.

Throughout this folder, `q` is the `Quantity` that is asked about: the address of one number, by its
layer, unit and example. A `Term` is a formula over such addresses.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.sliding_window import Pair, SlidingWindow
from neurosim.engine.layers.spec import Form
from neurosim.language import show_full, show_list, show_shape, subscript, tr, trn
from neurosim.teaching.layers.blocks import Equation, MatrixCells
from neurosim.teaching.layers.menus import OptionMenu, Replacement
from neurosim.teaching.notation.formulas import Term, operand, total
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView

if TYPE_CHECKING:
    from neurosim.teaching.layers.window_grids import GridBuilder, WindowCalculation

# The variable of an exported PyTorch module that has each example's length, without padding.
LENGTHS = "lengths"


class Derivation(NamedTuple):
    """How one number comes about, in words and as a formula."""

    sentence: str
    formula: Term


class WeightUse(NamedTuple):
    """One use of a weight: the δ of the unit it went into, and the value it multiplied."""

    delta: Quantity
    # A bias multiplies nothing, nor does a weight that is only looked up.
    value: Quantity | None = None


class Misreading(NamedTuple):
    """A usual mistake of students: the right formula, with some of the wrong numbers put in."""

    # The name of the wrong rule, as `exercises.slips.Slip` has it.
    rule: str
    hint: str
    # Given an operand, it returns the number that is taken instead, or None if it is left out.
    taken_for: Callable[[Quantity], Quantity | None]


class WeightGrid(NamedTuple):
    """Some weights of one column that are printed as a grid, such as one channel of a filter."""

    name: str
    column: int
    # For each line of the grid, the rows of the weight matrix that stand in it.
    lines: list[list[int]]


class LayerExplainer:
    """Puts one kind of layer into words, formulas, NumPy and PyTorch. Each kind has a subclass."""

    # These texts are translated where they are shown.
    name: ClassVar[str]
    # In the chain rule, what the error is multiplied by on its way back through the layer.
    chain_rule_factor: ClassVar[str]
    # The word for each of the spec's inner values, by its symbol.
    words: ClassVar[Mapping[str, str]] = {}
    # The layer's mathematics in plain NumPy. A script holds a copy, which `numpy_lines` call,
    # so the script's writer refuses a name that `data/preparation` also defines.
    numpy_function: Callable[..., Array]

    # The menu entry that adds a layer of this kind, by the form of the values that it would read.
    add_entries: ClassVar[Mapping[Form, str]] = {}
    # The menu entry for each option that is true or false, by its key. See also `option_menus`.
    option_switches: ClassVar[Mapping[str, str]] = {}
    # A report's words for an option that no menu names, by its key. Each has a place for {value}.
    option_phrases: ClassVar[Mapping[str, str]] = {}
    replacement: ClassVar[Replacement | None] = None
    # On the canvas: the sign that it shows if it only adds, and the inner values that are
    # written before the layer.
    unit_sign: ClassVar[str] = ""
    inner_on_canvas: ClassVar[tuple[InnerValue, ...]] = ()
    # In a transformer, a kind that has these shares one column with the layer before it. They are
    # that column's title and subtitle.
    joint_titles: ClassVar[tuple[str, str] | None] = None

    # The forward pass.

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        """Return how a unit's sum comes from what the layer reads."""
        raise NotImplementedError

    def explain_inner(self, trace_view: TraceView, q: Quantity) -> Derivation:
        """Return how an inner value comes about. Only a kind that has some needs this."""
        raise NotImplementedError

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        """Return all of the layer's sums as one equation. `names` are its sources' symbols."""
        raise NotImplementedError

    def input_of_row(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity | None:
        """Return what a row of weights multiplies in a unit's sum; None if that is always 0.

        A weight's gradient is explained as δ times this one number. So if a weight multiplies
        something other than an input, list that in `LayerSpec.inner` and return it here.
        """
        spec = trace_view.spec(q.layer)
        for source, span in spec.spans():
            if row in span:
                unit = (row - span.start) * spec.positions + spec.position_of(q.unit)
                return trace_view.passed_on(UnitAddress(source, unit), q.example)
        return None

    def weighted_sum(self, trace_view: TraceView, q: Quantity, column: int) -> Term:
        """Return the sum, with any bias, that a column of weights makes at a unit's position."""
        weight = q._replace(kind="weight", unit=column)
        terms = []
        for row in range(trace_view.spec(q.layer).bias_row):
            if value := self.input_of_row(trace_view, q, row):
                terms.append(operand(weight._replace(source=row)) * operand(value))
        return with_bias(trace_view, weight, terms)

    # The backward pass.

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        """Return the share of the error that this layer sends back to a unit that it reads."""
        spec = trace_view.spec(layer)
        index, position = divmod(origin.unit, spec.positions)
        row = dict(spec.spans())[origin.layer][index]
        sentence = tr(
            "{unit} takes its share of each δ above it, through the weight that joins them.",
            unit=trace_view.formatter.unit_name(*origin),
        )
        at_position = Quantity("delta", layer, position, example=example)
        return Derivation(sentence, self.error_through_row(trace_view, at_position, row))

    def explain_recurrent_error(self, trace_view: TraceView, q: Quantity) -> Derivation | None:
        """Return the error that comes back to a unit from its own layer's next position, if any."""
        return None

    def delta_of_column(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        """Return the δ of the sum that a column of weights makes at a unit's position."""
        spec = trace_view.spec(q.layer)
        unit = spec.units_of_column(column)[spec.position_of(q.unit)]
        return q._replace(kind="delta", unit=unit, source=0)

    def error_through_row(self, trace_view: TraceView, q: Quantity, row: int) -> Term:
        """Return Σ δ · weight along a row of weights, at a unit's position."""
        terms = []
        for column in range(trace_view.spec(q.layer).columns):
            weight = q._replace(kind="weight", unit=column, source=row)
            terms.append(operand(self.delta_of_column(trace_view, q, column)) * operand(weight))
        return total(terms)

    def weight_uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        """Return each use of a weight in one example. Its gradient is a sum over these."""
        spec = trace_view.spec(weight.layer)
        uses = []
        for position in trace_view.positions(weight.layer, weight.example):
            q = weight._replace(unit=spec.units_of_column(weight.unit)[position])
            delta = self.delta_of_column(trace_view, q, weight.unit)
            if weight.source == spec.bias_row:
                uses.append(WeightUse(delta))
            elif value := self.input_of_row(trace_view, q, weight.source):
                uses.append(WeightUse(delta, value))
        return uses

    def gradient_sentence(self, spec: LayerSpec, usual: str) -> str:
        """Return how a weight's gradient comes about, given the sentence for a dense layer."""
        if not spec.shares_weights:
            return usual
        return f"{usual} {tr('The same weight is used at every position, and all of them add up.')}"

    def jacobian(
        self, trace_view: TraceView, layer: int, origins: Sequence[UnitAddress | None]
    ) -> MatrixCells:
        """Return ∂sums/∂(these units that it reads), or nothing if no matrix of its own is that."""
        return []

    # Work by pencil.

    def misreadings(self, trace_view: TraceView, q: Quantity) -> list[Misreading]:
        """Return the mistakes in a sum or an inner value that are peculiar to this kind."""
        return []

    def window_calculation(
        self, builder: "GridBuilder", q: Quantity, channel: int
    ) -> "WindowCalculation | None":
        """Return a number's arithmetic as grids, or None if a formula shows it better.

        `channel` picks one of a filter's grids.
        """
        return None

    def weight_grids(self, formatter: NotationFormatter, layer: int) -> list[WeightGrid]:
        """Return all weights but the biases as grids, or nothing if one table shows them better."""
        return []

    # Menus, titles and notes.

    def option_menus(self) -> list[OptionMenu]:
        """Return a submenu for each option that is chosen from a list on the canvas."""
        return []

    def title(self, activations: Sequence[str]) -> str:
        """Return the shortest name for a layer that has the activations with these names."""
        return ", ".join(activations) or tr(self.name)

    def detail_words(self, spec: LayerSpec) -> list[str]:
        """Return the words that follow the kind's name wherever the layer is drawn or listed."""
        return []

    def table_words(self, spec: LayerSpec) -> list[str]:
        """Return what the title of its table of weights says about its kind."""
        return [tr(self.name), *self.detail_words(spec)]

    def report_words(self, spec: LayerSpec, given: OptionValues) -> list[str]:
        """Return what a report adds about its options. `given` has those that the file names.

        An option that only sets the starting weights is left out unless the file names it.
        """
        values = spec.options | {key: given[key] for key in spec.start_options if key in given}
        phrases = [self._option_phrase(key, value) for key, value in values.items()]
        return [phrase for phrase in phrases if phrase]

    def _option_phrase(self, key: str, value: object) -> str:
        """Return an option in its menu's words, such as "stride 2"; "" for a switch that is off."""
        if key in self.option_switches:
            return _in_mid_sentence(tr(self.option_switches[key])) if value else ""
        shown = show_full(value) if isinstance(value, int | float) else str(value)
        if key in self.option_phrases:
            return tr(self.option_phrases[key], value=shown)
        for menu in self.option_menus():
            if menu.key == key:
                return f"{_in_mid_sentence(menu.title)} {menu.choices.get(value, shown)}"
        return f"{key} {shown}"

    def canvas_notes(self, spec: LayerSpec) -> list[str]:
        """Return what the canvas writes over the layer's maps, so that they can be checked."""
        return []

    def dropout_notes(self) -> list[str]:
        """Return the sentences under the layer's equation when it has dropout."""
        return [tr("D is dropout: 0 for a dropped unit, and 1 / (1 − p) for a kept one.")]

    def error_name(self) -> str:
        """Return the name of what "Error through time" plots for a recurrent layer."""
        return tr("mean |error|")

    def worksheet_notes(
        self, formatter: NotationFormatter, layer: int, has_row_per_unit: bool
    ) -> list[str]:
        """Return what a worksheet adds to its formulas about this layer.

        With `has_row_per_unit`, its table has each unit's weights in that unit's row.
        """
        return []

    def sequence_title(self) -> str:
        """Return the title over the layer's outputs in an unrolled sequence."""
        return tr(self.name)

    def sequence_subtitle(self, spec: LayerSpec) -> str:
        """Return the words under that title, for a layer without an activation."""
        return trn("{n} unit", "{n} units", spec.output_shape[0]) if spec.columns_per_unit else ""

    def weight_row_at(self, trace_view: TraceView, position: int, example: int) -> int:
        """Return the row of weights that a position looks up; the first, if it uses them all."""
        return 0

    # Exported code.

    def module_title(self, formatter: NotationFormatter, layer: int) -> str:
        """Return the words that its PyTorch module is named after, such as "convolution 1"."""
        return f"{tr(self.name)} {layer + 1}"

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        """Return lines that set `z` to the layer's sums, from the variables with these names.

        Those and `z` hold one example: a vector as (units,), a sequence as (positions, width)
        without padding, and maps flattened to (channels · rows · columns,). The script holds its
        weights as W, of shape `spec.file_shape`, and any biases as B, of shape (spec.columns,).
        Each of the two letters is followed by `number`.
        """
        raise NotImplementedError

    def torch_module(self, spec: LayerSpec) -> str:
        """Return the expression that makes its PyTorch module, or "" if it needs none."""
        return ""

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        """Return the PyTorch expression for its sums, from the batches with these names.

        Those and the sums are vectors (examples, units), padded sequences (examples, positions,
        width), or maps (examples, channels, rows, columns), which are not flat as in NumPy.
        """
        return f"{module}({names[0]})"

    def torch_parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        """Return its matrix, of shape (rows, columns), as that module's `state_dict`.

        By default "weight" is the transpose of `spec.file_shape`: (outputs, inputs) as in
        `nn.Linear`, or a vector as in `nn.LayerNorm`. Any "bias" has the shape (columns,).
        """
        parameters = {"weight": spec.to_file(matrix[: spec.bias_row]).T}
        if spec.has_bias:
            parameters["bias"] = matrix[-1]
        return parameters

    def torch_source(self, spec: LayerSpec) -> str:
        """Return the source of its module's class, or "" if PyTorch has that class already."""
        return ""


def _in_mid_sentence(text: str) -> str:
    """Return a menu's text without its opening capital."""
    return text[:1].lower() + text[1:]


def with_bias(trace_view: TraceView, weight: Quantity, terms: Sequence[Term]) -> Term:
    """Return these terms, plus the bias or minus the threshold of a weight's column, if any."""
    spec = trace_view.spec(weight.layer)
    if not spec.has_bias:
        return total(terms)
    bias = operand(weight._replace(source=spec.bias_row))
    return total([*terms, -bias if trace_view.formatter.notation.threshold else bias])


def bias_sign(trace_view: TraceView) -> str:
    """Return the sign that stands before a bias, which is a minus if it is shown as a threshold."""
    return "−" if trace_view.formatter.notation.threshold else "+"


def matrix_symbol(trace_view: TraceView, layer: int) -> str:
    """Return the symbol of a layer's weight matrix, such as W₁."""
    return trace_view.formatter.weight.upper() + subscript(layer + 1)


def bias_symbol(trace_view: TraceView, layer: int) -> str:
    """Return the symbol of a layer's biases, such as b₁."""
    return trace_view.formatter.bias + subscript(layer + 1)


def window_words(window: SlidingWindow, usual_stride: Pair) -> list[str]:
    """Return a window's size, then its stride if that is unusual, and any padding."""
    words = [show_shape(window.size)]
    if window.stride != usual_stride:
        words.append(tr("stride {n}", n=show_shape(dict.fromkeys(window.stride))))
    if any(window.padding):
        words.append(tr("padding {n}", n=show_shape(dict.fromkeys(window.padding))))
    return words


def row_order_note(formatter: NotationFormatter, layer: int) -> str:
    """Return a sentence that says where each of a unit's weights comes from."""
    rows = range(formatter.architecture.specs[layer].bias_row)
    return tr(
        "into {unit} they come, in order, from {sources}",
        unit=formatter.weight_column_name(layer, 0),
        sources=show_list(formatter.source_name(layer, row) for row in rows),
    )


def stride_note(stride: Pair) -> str:
    """Return a sentence that says how far a window moves at a time."""
    return tr(
        "The window moves by {down} down and by {across} across.", down=stride[0], across=stride[1]
    )


def torch_size(pair: Pair) -> str:
    """Return a height and a width as an argument for PyTorch: one number if they are equal."""
    return str(pair[0] if pair[0] == pair[1] else pair)
