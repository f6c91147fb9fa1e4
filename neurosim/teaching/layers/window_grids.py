"""The arithmetic of a convolution or a pooling, laid out as grids as it is done by pencil.

For one output of a convolution, that is: the patch × the filter = the products, and then their sum.
A window here is the part of a map that a filter or a pooling covers. The pane that shows the
grids makes a `GridBuilder`, and hands it to the layer's `LayerExplainer.window_calculation`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers import UnitAddress
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import tr
from neurosim.project.settings.training import OPTIMIZER_NAMES
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# Says whether a number has been revealed yet.
Knows = Callable[[Quantity], bool]


class GridNumber(NamedTuple):
    """One number in a grid, or in a line beside the grids."""

    # None while it is not worked out yet.
    value: float | None
    # Its address, if it is one of the engine's numbers, so that a click can explain it.
    quantity: Quantity | None = None
    # Whether it is highlighted, as the largest value of a pooling is.
    is_lit: bool = False
    # What the step has changed a weight to.
    new: float | None = None


class NumberGrid(NamedTuple):
    """A titled grid, whose numbers are listed row by row."""

    # The sign that stands before the grid, such as "×".
    sign: str
    title: str
    columns: int
    numbers: list[GridNumber]


class WindowCalculation(NamedTuple):
    """A whole calculation: its heading, its grids, its last steps, and a sentence about it."""

    about: str
    grids: list[NumberGrid]
    # Labelled numbers that lead from the grids to the result, which is the last of them.
    lines: list[tuple[str, GridNumber]]
    sentence: str


class GridBuilder(NamedTuple):
    """Builds calculations from a batch's numbers, leaving blank those not yet revealed."""

    trace_view: TraceView
    knows: Knows

    def number(self, q: Quantity | None, is_lit: bool = False) -> GridNumber:
        """Return one of the engine's numbers. None stands for padding, which is 0."""
        if q is None:
            return GridNumber(0.0)
        if not self.knows(q):
            return GridNumber(None, q, is_lit)
        changed = self.trace_view.changed_weight(q, self.knows)
        new = float(self.trace_view.value(changed)) if changed else None
        return GridNumber(float(self.trace_view.value(q)), q, is_lit, new)

    def products(
        self, left: Sequence[GridNumber], right: Sequence[GridNumber], result: Quantity
    ) -> list[GridNumber]:
        """Multiply two grids cell by cell, or return blanks until `result` has been revealed."""
        if not self.knows(result):
            return [GridNumber(None)] * len(left)
        pairs = zip(left, right, strict=True)
        return [GridNumber((a.value or 0) * (b.value or 0)) for a, b in pairs]

    def convolved(
        self, spec: ConvolutionSpec, q: Quantity, channel: int, cells: Sequence[Quantity | None]
    ) -> WindowCalculation:
        """Return the steps to one output of a convolution, with grids for one input channel.

        `cells` has what each row of weights multiplies, with None for padding.
        """
        formatter = self.trace_view.formatter
        z = q.with_kind("sum")
        weight = q._replace(kind="weight", unit=spec.column_of(q.unit))
        # The rows of the weights that lie on this channel, and the input under each row.
        rows = [spec.row_at(channel, place) for place in range(spec.area)]
        patch = [self.number(cells[row]) for row in rows]
        kernel = [self.number(weight._replace(source=row)) for row in rows]
        products = self.products(patch, kernel, result=z)
        total = _sum(products)
        bias = self.number(weight._replace(source=spec.bias_row))
        lines = [(tr("their sum"), total)]
        if spec.input_shapes[0][0] > 1:
            other_rows = [row for row, cell in enumerate(cells) if cell and row not in rows]
            other_cells = [self.number(cells[row]) for row in other_rows]
            other_weights = [self.number(weight._replace(source=row)) for row in other_rows]
            others = _sum(self.products(other_cells, other_weights, result=z))
            lines.append(("+ " + tr("other channels"), others))
        activation_name = ACTIVATION_NOTATIONS[self.trace_view.activation(q)].name
        lines += [
            ("− " + tr("threshold") if formatter.notation.threshold else "+ " + tr("bias"), bias),
            ("= " + tr("sum"), self.number(z)),
            (tr(activation_name), self.number(q.with_kind("output"))),
        ]
        width = spec.window.size[1]
        source = formatter.map_name(spec.sources[0], channel)
        grids = [
            NumberGrid("", tr("the patch of {map}", map=source), width, patch),
            NumberGrid(
                "×", tr("the filter, flipped") if spec.flips else tr("the filter"), width, kernel
            ),
            NumberGrid("=", tr("the products"), width, products),
        ]
        sentence = tr(
            "Multiply each value by the weight that lies on it, add them up, and add the bias. "
            "The arrow keys slide the filter."
        )
        return WindowCalculation(formatter.unit_name(q.layer, q.unit), grids, lines, sentence)

    def gradient(self, spec: ConvolutionSpec, g: Quantity) -> WindowCalculation:
        """Return the steps to the gradient `g` of one weight of a filter, and to its new value."""
        trace_view = self.trace_view
        formatter = trace_view.formatter
        delta_quantities = [
            g._replace(kind="delta", unit=unit, source=0) for unit in spec.units_of_column(g.unit)
        ]
        deltas = [self.number(delta) for delta in delta_quantities]
        values = self._multiplied_values(spec, g)
        is_batch = trace_view.trace.size > 1
        # In a batch, this example's share is known before the whole gradient is.
        products = self.products(values, deltas, result=delta_quantities[-1] if is_batch else g)
        lines = [
            (tr("this example's share") if is_batch else tr("their sum"), _sum(products)),
            (self._gradient_label(), self.number(g)),
            (tr("change"), self.number(g.with_kind("change"))),
            (tr("new weight"), self.number(g.with_kind("new"))),
        ]
        width = spec.output_shape[2]
        map_name = formatter.map_name(g.layer, g.unit)
        grids = [
            NumberGrid("", tr("what it multiplied"), width, values),
            NumberGrid("×", tr("δ of {map}", map=map_name), width, deltas),
            NumberGrid("=", tr("the products"), width, products),
        ]
        weight = self.number(g.with_kind("weight"))
        shown = [formatter.show(value) for value in (weight.value, weight.new) if value is not None]
        about = f"{trace_view.name(g.with_kind('weight'))} = {' → '.join(shown)}"
        return WindowCalculation(about, grids, lines, self._gradient_sentence(spec, g))

    def _multiplied_values(self, spec: ConvolutionSpec, weight: Quantity) -> list[GridNumber]:
        """Return the value that a weight multiplied at each position of its filter."""
        if weight.source == spec.bias_row:
            return [GridNumber(self.trace_view.formatter.bias_input)] * spec.positions
        values = []
        for cell in spec.cells_of_weight(weight.source):
            if cell is None:
                values.append(self.number(None))
            else:
                address = UnitAddress(spec.sources[0], cell)
                values.append(self.number(self.trace_view.passed_on(address, weight.example)))
        return values

    def _gradient_label(self) -> str:
        """Return the gradient's label, which says why it may differ from the sum of products."""
        trace = self.trace_view.trace
        if trace.size > 1:
            return tr("gradient of the batch")
        if self.trace_view.update.clip_factor < 1:
            return tr("gradient, clipped")
        if trace.training.l1 or trace.training.l2:
            return tr("gradient, with the penalty")
        return tr("gradient")

    def _gradient_sentence(self, spec: ConvolutionSpec, g: Quantity) -> str:
        trace_view = self.trace_view
        size = trace_view.trace.size
        training = trace_view.trace.training
        sentence = tr(
            "This weight was used at {n} positions. Each gives a value times a δ, and they add up.",
            n=spec.positions,
        )
        if size > 1:
            sentence += " " + tr("The gradient waits for all {n} examples of the batch.", n=size)
        if trace_view.update.fixed[trace_view.parameter_index(g)]:
            sentence += " " + tr("It is frozen or cut, so it does not change.")
        elif training.optimizer != "sgd":
            name = tr(OPTIMIZER_NAMES[training.optimizer])
            sentence += " " + tr("{optimizer} turns it into the change.", optimizer=name)
        if trace_view.formatter.delta_sign < 0:
            sentence += " " + tr("With this sign of δ, the gradient is minus their sum.")
        return sentence


def _sum(numbers: Sequence[GridNumber]) -> GridNumber:
    """Return the sum of some numbers, which is blank if any of them is."""
    values = [number.value for number in numbers if number.value is not None]
    return GridNumber(sum(values) if len(values) == len(numbers) else None)
