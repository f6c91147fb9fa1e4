"""A convolution's or a pooling's arithmetic, laid out as grids: as it is done by pencil."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from neurosim.engine.layers import Place
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.language import tr
from neurosim.teaching.kinds.convolution import ConvolutionTelling
from neurosim.teaching.kinds.pooling import PoolingTelling
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES, OPTIMIZER_NAMES, TAKE_NAMES
from neurosim.teaching.working import Working

Knows = Callable[[Quantity], bool]


class Number(NamedTuple):
    # None while it is not worked out yet.
    value: float | None
    # Where it can be followed to, if it is one of the engine's numbers.
    quantity: Quantity | None = None
    is_lit: bool = False
    # What the step has changed a weight to.
    new: float | None = None


class Grid(NamedTuple):
    # The sign that stands before it.
    sign: str
    title: str
    columns: int
    numbers: list[Number]


class Layout(NamedTuple):
    about: str
    grids: list[Grid]
    # From the grids to the result, which is the last.
    lines: list[tuple[str, Number]]
    sentence: str


def laid_out(working: Working, q: Quantity, channel: int, knows: Knows) -> Layout | None:
    """None for a number that is better told as a formula. `channel` picks a filter's grid."""
    plan = working.book.shape.plans[q.layer]
    if isinstance(plan, PoolingPlan) and q.kind in ("sum", "output", "delta"):
        return _Builder(working, knows).pooled(plan, q)
    if isinstance(plan, ConvolutionPlan) and q.kind in ("sum", "output"):
        return _Builder(working, knows).convolved(plan, q, channel)
    if isinstance(plan, ConvolutionPlan) and q.kind in WEIGHT_KINDS and working.trace.update:
        return _Builder(working, knows).gradient(plan, q.like("gradient"))
    return None


class _Builder(NamedTuple):
    working: Working
    knows: Knows

    def number(self, q: Quantity | None, is_lit: bool = False) -> Number:
        """Where there is no quantity there is padding."""
        if q is None:
            return Number(0.0)
        if not self.knows(q):
            return Number(None, q, is_lit)
        changed = self.working.changed_weight(q, self.knows)
        new = float(self.working.value(changed)) if changed else None
        return Number(float(self.working.value(q)), q, is_lit, new)

    def products(self, *factors: Sequence[Number], result: Quantity) -> list[Number]:
        if not self.knows(result):
            return [Number(None)] * len(factors[0])
        return [Number((a.value or 0) * (b.value or 0)) for a, b in zip(*factors, strict=True)]

    def convolved(self, plan: ConvolutionPlan, q: Quantity, channel: int) -> Layout:
        book, z = self.working.book, q.like("sum")
        weight = q._replace(kind="weight", unit=plan.column_of(q.unit))
        rows = [plan.row_at(channel, place) for place in range(plan.area)]
        cells = ConvolutionTelling().patch(self.working, q)
        patch = [self.number(cells[row]) for row in rows]
        kernel = [self.number(weight._replace(source=row)) for row in rows]
        products = self.products(patch, kernel, result=z)
        total, bias = _sum(products), self.number(weight._replace(source=plan.bias))
        lines = [(tr("their sum"), total)]
        if plan.sees[0][0] > 1:
            rest = (row for row, cell in enumerate(cells) if cell and row not in rows)
            pairs = [(self.number(cells[k]), self.number(weight._replace(source=k))) for k in rest]
            others = _sum(self.products([a for a, _ in pairs], [b for _, b in pairs], result=z))
            lines.append(("+ " + tr("other channels"), others))
        lines += [
            ("− " + tr("threshold") if book.notation.threshold else "+ " + tr("bias"), bias),
            ("= " + tr("sum"), self.number(z)),
            (tr(ACTIVATION_NAMES[self.working.activation(q)]), self.number(q.like("output"))),
        ]
        wide, source = plan.window.size[1], book.map_name(plan.reads[0], channel)
        grids = [
            Grid("", tr("the patch of {map}", map=source), wide, patch),
            Grid("×", tr("the filter, flipped") if plan.flips else tr("the filter"), wide, kernel),
            Grid("=", tr("the products"), wide, products),
        ]
        sentence = tr(
            "Multiply each value by the weight that lies on it, add them up, and add the bias. "
            "The arrow keys slide the filter."
        )
        return Layout(book.unit_name(q.layer, q.unit), grids, lines, sentence)

    def gradient(self, plan: ConvolutionPlan, g: Quantity) -> Layout:
        working, book = self.working, self.working.book
        deltas = [
            self.number(g._replace(kind="delta", unit=k, source=0)) for k in plan.uses(g.unit)
        ]
        if g.source == plan.bias:
            values = [Number(book.bias_input)] * plan.positions
        else:
            places = (k if k is None else Place(plan.reads[0], k) for k in plan.swept(g.source))
            values = [self.number(k and working.passed_on(k, g.example)) for k in places]
        # In a batch, this example's share is known before the whole gradient is.
        size, training = working.trace.size, working.trace.training
        last = g._replace(kind="delta", unit=plan.uses(g.unit)[-1], source=0)
        products = self.products(values, deltas, result=last if size > 1 else g)
        lines = [(tr("this example's share") if size > 1 else tr("their sum"), _sum(products))]
        whole = tr("gradient")
        if size > 1:
            whole = tr("gradient of the batch")
        elif working.trace.update and working.trace.update.clipped < 1:
            whole = tr("gradient, clipped")
        elif training.l1 or training.l2:
            whole = tr("gradient, with the penalty")
        lines += [(whole, self.number(g)), (tr("change"), self.number(g.like("change")))]
        lines.append((tr("new weight"), self.number(g.like("new"))))
        wide, name = plan.gives[2], book.map_name(g.layer, g.unit)
        grids = [
            Grid("", tr("what it multiplied"), wide, values),
            Grid("×", tr("δ of {map}", map=name), wide, deltas),
            Grid("=", tr("the products"), wide, products),
        ]
        sentence = tr(
            "This weight was used at {n} positions. Each gives a value times a δ, and they add up.",
            n=plan.positions,
        )
        if size > 1:
            sentence += " " + tr("The gradient waits for all {n} examples of the batch.", n=size)
        update = working.trace.update
        if update and update.fixed[book.shape.index(g.layer, g.source, g.unit)]:
            sentence += " " + tr("It is frozen or cut, so it does not change.")
        elif training.optimizer != "sgd":
            name = tr(OPTIMIZER_NAMES[training.optimizer])
            sentence += " " + tr("{optimizer} turns it into the change.", optimizer=name)
        if book.delta_sign < 0:
            sentence += " " + tr("With this sign of δ, the gradient is minus their sum.")
        weight = self.number(g.like("weight"))
        values_shown = (book.show(k) for k in (weight.value, weight.new) if k is not None)
        about = f"{working.name(g.like('weight'))} = {' → '.join(values_shown)}"
        return Layout(about, grids, lines, sentence)

    def pooled(self, plan: PoolingPlan, q: Quantity) -> Layout:
        working, telling, delta = self.working, PoolingTelling(), q.like("delta")
        shares, wide = telling.shares(working, q), plan.window.size[1]
        is_shown = plan.take == "max" and self.knows(q.like("output"))
        cells = zip(telling.window(working, q), shares, strict=True)
        window = [self.number(cell, is_shown and bool(share)) for cell, share in cells]
        grids = [Grid("", tr("the window"), wide, window)]
        lines = [(tr(TAKE_NAMES[plan.take]), self.number(q.like("output")))]
        sentence = telling.sum(working, q).sentence
        if working.has(delta) and self.knows(delta):
            value = float(working.value(delta))
            handed = [Number(share * value, None, is_shown and bool(share)) for share in shares]
            grids.append(Grid("", tr("the error that goes back"), wide, handed))
            lines.append(("δ", self.number(delta)))
            sentence += " " + telling.rule(plan)
        return Layout(working.book.unit_name(q.layer, q.unit), grids, lines, sentence)


def _sum(numbers: Sequence[Number]) -> Number:
    values = [number.value for number in numbers if number.value is not None]
    return Number(sum(values) if len(values) == len(numbers) else None)
