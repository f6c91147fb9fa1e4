"""A pooling, told."""

from collections.abc import Sequence

import numpy as np

from neurosim.engine.layers import Place, Plan
from neurosim.engine.layers.pooling import PoolingPlan, winners
from neurosim.language import later, tr
from neurosim.teaching.formulas import Term, apply, number, operand, total
from neurosim.teaching.kinds.telling import Equation, Telling, Told, passed_map, sides, stride_note
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class PoolingTelling(Telling):
    name = later("pooling")
    factor = later("the pooling")
    numpy_function = """def pooling(maps, take, size, stride):
    windows = np.lib.stride_tricks.sliding_window_view(maps, size, axis=(1, 2))
    return take(windows[:, :: stride[0], :: stride[1]], axis=(3, 4))"""

    def sum(self, working: Working, q: Quantity) -> Told:
        cells = [*map(operand, self.window(working, q))]
        if _plan(working, q.layer).take == "mean":
            return Told(tr("Pooling takes the mean of its window."), total(cells) / len(cells))
        return Told(tr("Pooling keeps the largest value of its window."), apply("max", *cells))

    def window(self, working: Working, q: Quantity) -> list[Quantity]:
        """The values that a cell is pooled from, in reading order."""
        plan = _plan(working, q.layer)
        cells = plan.under(q.unit, plan.column_of(q.unit))
        return [
            working.passed_on(Place(plan.reads[0], k), q.example) for k in cells if k is not None
        ]

    def shares(self, working: Working, q: Quantity) -> list[float]:
        """The part of a cell's δ that goes to each of those."""
        plan, values = _plan(working, q.layer), [*map(working.value, self.window(working, q))]
        if plan.take == "mean":
            return [1 / plan.area] * plan.area
        wins = winners(np.array(values), np.array(max(values)), working.book.shape.typed)
        return [float(win) for win in wins]

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        plan = _plan(working, layer)
        cells = plan.uses(place.unit * plan.columns // plan.widths[0])
        over = [
            (Quantity("delta", layer, cells[k], example=example), at)
            for k, at in plan.over(place.unit)
        ]
        if not over:
            return Told(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = self.rule(plan)
        if plan.take == "mean":
            return Told(sentence, total(operand(delta) / plan.area for delta, _ in over))
        if working.is_general:
            return Told(sentence, total(self._if_first(working, *each) for each in over))
        won = [operand(delta) for delta, at in over if self.shares(working, delta)[at]]
        if not won:
            return Told(f"{sentence} {tr('This one is not.')}", number(0))
        return Told(sentence, total(won))

    def rule(self, plan: PoolingPlan) -> str:
        if plan.take == "mean":
            return tr("A mean hands each cell of its window an equal part of its δ.")
        return tr("Only the largest cell of a window gets its δ; of equals, the first.")

    def _if_first(self, working: Working, delta: Quantity, at: int) -> Term:
        cells = [apply("pencil", operand(cell)) for cell in self.window(working, delta)]
        largest, term = apply("pencil", operand(delta.like("sum"))), operand(delta)
        if at:
            term = apply("if", apply("below", apply("max", *cells[:at]), largest), term, 0)
        return apply("if", apply("at_least", cells[at], largest), term, 0)

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        plan = _plan(working, layer)
        take = tr("mean") if plan.take == "mean" else "max"
        word = f"{take}<sub>{'×'.join(map(str, plan.window.size))}</sub>"
        first = passed_map(working, plan.reads[0], example)
        return Equation(
            f"{word}({names[0]})", [[word, first]], note=stride_note(plan.window.stride)
        )

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(plan, PoolingPlan)
        maps, (size, stride, _) = f"{names[0]}.reshape{plan.sees[0]}", plan.window
        return [f"z = pooling({maps}, np.{plan.take}, size={size}, stride={stride}).ravel()"]

    def module(self, plan: Plan) -> str:
        assert isinstance(plan, PoolingPlan)
        size, stride, _ = map(sides, plan.window)
        pool = "MaxPool2d" if plan.take == "max" else "AvgPool2d"
        return f"nn.{pool}({size}{f', stride={stride}' * (stride != size)})"


def _plan(working: Working, layer: int) -> PoolingPlan:
    plan = working.book.shape.plans[layer]
    assert isinstance(plan, PoolingPlan)
    return plan
