"""A convolution's or a pooling's arithmetic, laid out as grids: as it is done by pencil."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers import UnitAddress
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.language import tr
from neurosim.project.settings.training import OPTIMIZER_NAMES
from neurosim.teaching.layers.convolution import ConvolutionExplainer
from neurosim.teaching.layers.pooling import TAKE_NAMES, PoolingExplainer
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.vocabulary import ACTIVATION_NAMES

Knows = Callable[[Quantity], bool]


class GridNumber(NamedTuple):
    # None while it is not worked out yet.
    value: float | None
    # Where it can be followed to, if it is one of the engine's numbers.
    quantity: Quantity | None = None
    is_lit: bool = False
    # What the step has changed a weight to.
    new: float | None = None


class NumberGrid(NamedTuple):
    # The sign that stands before it.
    sign: str
    title: str
    columns: int
    numbers: list[GridNumber]


class WindowCalculation(NamedTuple):
    about: str
    grids: list[NumberGrid]
    # From the grids to the result, which is the last.
    lines: list[tuple[str, GridNumber]]
    sentence: str


def window_calculation(
    trace_view: TraceView, q: Quantity, channel: int, knows: Knows
) -> WindowCalculation | None:
    """Return a number's arithmetic as grids, or None if a formula shows it better.

    `channel` picks one of a filter's grids.
    """
    spec = trace_view.spec(q.layer)
    builder = _Builder(trace_view, knows)
    if isinstance(spec, PoolingSpec) and q.kind in ("sum", "output", "delta"):
        return builder.pooled(spec, q)
    if isinstance(spec, ConvolutionSpec):
        if q.kind in ("sum", "output"):
            return builder.convolved(spec, q, channel)
        if q.kind in WEIGHT_KINDS and trace_view.trace.update:
            return builder.gradient(spec, q.like("gradient"))
    return None


class _Builder(NamedTuple):
    trace_view: TraceView
    knows: Knows

    def number(self, q: Quantity | None, is_lit: bool = False) -> GridNumber:
        """Where there is no quantity there is padding."""
        if q is None:
            return GridNumber(0.0)
        if not self.knows(q):
            return GridNumber(None, q, is_lit)
        changed = self.trace_view.changed_weight(q, self.knows)
        new = float(self.trace_view.value(changed)) if changed else None
        return GridNumber(float(self.trace_view.value(q)), q, is_lit, new)

    def products(self, *factors: Sequence[GridNumber], result: Quantity) -> list[GridNumber]:
        if not self.knows(result):
            return [GridNumber(None)] * len(factors[0])
        return [GridNumber((a.value or 0) * (b.value or 0)) for a, b in zip(*factors, strict=True)]

    def convolved(self, spec: ConvolutionSpec, q: Quantity, channel: int) -> WindowCalculation:
        formatter, z = self.trace_view.formatter, q.like("sum")
        weight = q._replace(kind="weight", unit=spec.column_of(q.unit))
        rows = [spec.row_at(channel, place) for place in range(spec.area)]
        cells = ConvolutionExplainer().patch(self.trace_view, q)
        patch = [self.number(cells[row]) for row in rows]
        kernel = [self.number(weight._replace(source=row)) for row in rows]
        products = self.products(patch, kernel, result=z)
        total, bias = _sum(products), self.number(weight._replace(source=spec.bias_row))
        lines = [(tr("their sum"), total)]
        if spec.input_shapes[0][0] > 1:
            rest = (row for row, cell in enumerate(cells) if cell and row not in rows)
            pairs = [(self.number(cells[k]), self.number(weight._replace(source=k))) for k in rest]
            others = _sum(self.products([a for a, _ in pairs], [b for _, b in pairs], result=z))
            lines.append(("+ " + tr("other channels"), others))
        lines += [
            ("− " + tr("threshold") if formatter.notation.threshold else "+ " + tr("bias"), bias),
            ("= " + tr("sum"), self.number(z)),
            (tr(ACTIVATION_NAMES[self.trace_view.activation(q)]), self.number(q.like("output"))),
        ]
        wide, source = spec.window.size[1], formatter.map_name(spec.sources[0], channel)
        grids = [
            NumberGrid("", tr("the patch of {map}", map=source), wide, patch),
            NumberGrid(
                "×", tr("the filter, flipped") if spec.flips else tr("the filter"), wide, kernel
            ),
            NumberGrid("=", tr("the products"), wide, products),
        ]
        sentence = tr(
            "Multiply each value by the weight that lies on it, add them up, and add the bias. "
            "The arrow keys slide the filter."
        )
        return WindowCalculation(formatter.unit_name(q.layer, q.unit), grids, lines, sentence)

    def gradient(self, spec: ConvolutionSpec, g: Quantity) -> WindowCalculation:
        trace_view, formatter = self.trace_view, self.trace_view.formatter
        deltas = [
            self.number(g._replace(kind="delta", unit=k, source=0))
            for k in spec.units_of_column(g.unit)
        ]
        if g.source == spec.bias_row:
            values = [GridNumber(formatter.bias_input)] * spec.positions
        else:
            places = (
                k if k is None else UnitAddress(spec.sources[0], k)
                for k in spec.cells_of_weight(g.source)
            )
            values = [self.number(k and trace_view.passed_on(k, g.example)) for k in places]
        # In a batch, this example's share is known before the whole gradient is.
        size, training = trace_view.trace.size, trace_view.trace.training
        last = g._replace(kind="delta", unit=spec.units_of_column(g.unit)[-1], source=0)
        products = self.products(values, deltas, result=last if size > 1 else g)
        lines = [(tr("this example's share") if size > 1 else tr("their sum"), _sum(products))]
        whole = tr("gradient")
        if size > 1:
            whole = tr("gradient of the batch")
        elif trace_view.trace.update and trace_view.trace.update.clipped < 1:
            whole = tr("gradient, clipped")
        elif training.l1 or training.l2:
            whole = tr("gradient, with the penalty")
        lines += [(whole, self.number(g)), (tr("change"), self.number(g.like("change")))]
        lines.append((tr("new weight"), self.number(g.like("new"))))
        wide, name = spec.output_shape[2], formatter.map_name(g.layer, g.unit)
        grids = [
            NumberGrid("", tr("what it multiplied"), wide, values),
            NumberGrid("×", tr("δ of {map}", map=name), wide, deltas),
            NumberGrid("=", tr("the products"), wide, products),
        ]
        sentence = tr(
            "This weight was used at {n} positions. Each gives a value times a δ, and they add up.",
            n=spec.positions,
        )
        if size > 1:
            sentence += " " + tr("The gradient waits for all {n} examples of the batch.", n=size)
        update = trace_view.trace.update
        if update and update.fixed[formatter.architecture.index(g.layer, g.source, g.unit)]:
            sentence += " " + tr("It is frozen or cut, so it does not change.")
        elif training.optimizer != "sgd":
            name = tr(OPTIMIZER_NAMES[training.optimizer])
            sentence += " " + tr("{optimizer} turns it into the change.", optimizer=name)
        if formatter.delta_sign < 0:
            sentence += " " + tr("With this sign of δ, the gradient is minus their sum.")
        weight = self.number(g.like("weight"))
        values_shown = (formatter.show(k) for k in (weight.value, weight.new) if k is not None)
        about = f"{trace_view.name(g.like('weight'))} = {' → '.join(values_shown)}"
        return WindowCalculation(about, grids, lines, sentence)

    def pooled(self, spec: PoolingSpec, q: Quantity) -> WindowCalculation:
        trace_view, explainer, delta = self.trace_view, PoolingExplainer(), q.like("delta")
        shares, wide = explainer.shares(trace_view, q), spec.window.size[1]
        is_shown = spec.take == "max" and self.knows(q.like("output"))
        cells = zip(explainer.window(trace_view, q), shares, strict=True)
        window = [self.number(cell, is_shown and bool(share)) for cell, share in cells]
        grids = [NumberGrid("", tr("the window"), wide, window)]
        lines = [(tr(TAKE_NAMES[spec.take]), self.number(q.like("output")))]
        sentence = explainer.explain_sum(trace_view, q).sentence
        if trace_view.has(delta) and self.knows(delta):
            value = float(trace_view.value(delta))
            handed = [GridNumber(share * value, None, is_shown and bool(share)) for share in shares]
            grids.append(NumberGrid("", tr("the error that goes back"), wide, handed))
            lines.append(("δ", self.number(delta)))
            sentence += " " + explainer.rule(spec)
        return WindowCalculation(
            trace_view.formatter.unit_name(q.layer, q.unit), grids, lines, sentence
        )


def _sum(numbers: Sequence[GridNumber]) -> GridNumber:
    values = [number.value for number in numbers if number.value is not None]
    return GridNumber(sum(values) if len(values) == len(numbers) else None)
