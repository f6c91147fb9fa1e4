"""A pooling, told."""

from collections.abc import Sequence

import numpy as np

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.pooling import PoolingSpec, pooling, winners
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers.explainer import (
    Equation,
    LayerExplainer,
    Told,
    passed_map,
    sides,
    stride_note,
)
from neurosim.teaching.notation.formulas import Term, apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PoolingExplainer(LayerExplainer):
    name = tr_noop("pooling")
    factor = tr_noop("the pooling")
    numpy_function = staticmethod(pooling)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        cells = [*map(operand, self.window(trace_view, q))]
        if _plan(trace_view, q.layer).take == "mean":
            return Told(tr("Pooling takes the mean of its window."), total(cells) / len(cells))
        return Told(tr("Pooling keeps the largest value of its window."), apply("max", *cells))

    def window(self, trace_view: TraceView, q: Quantity) -> list[Quantity]:
        """The values that a cell is pooled from, in reading order."""
        spec = _plan(trace_view, q.layer)
        cells = spec.cells_under(q.unit, spec.column_of(q.unit))
        return [
            trace_view.passed_on(UnitAddress(spec.sources[0], k), q.example)
            for k in cells
            if k is not None
        ]

    def shares(self, trace_view: TraceView, q: Quantity) -> list[float]:
        """The part of a cell's δ that goes to each of those."""
        spec, values = (
            _plan(trace_view, q.layer),
            [*map(trace_view.value, self.window(trace_view, q))],
        )
        if spec.take == "mean":
            return [1 / spec.area] * spec.area
        wins = winners(
            np.array(values), np.array(max(values)), trace_view.formatter.architecture.typed
        )
        return [float(win) for win in wins]

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        spec = _plan(trace_view, layer)
        cells = spec.uses(place.unit * spec.columns // spec.widths[0])
        over = [
            (Quantity("delta", layer, cells[k], example=example), at)
            for k, at in spec.windows_over(place.unit)
        ]
        if not over:
            return Told(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = self.rule(spec)
        if spec.take == "mean":
            return Told(sentence, total(operand(delta) / spec.area for delta, _ in over))
        if trace_view.is_general:
            return Told(sentence, total(self._if_first(trace_view, *each) for each in over))
        won = [operand(delta) for delta, at in over if self.shares(trace_view, delta)[at]]
        if not won:
            return Told(f"{sentence} {tr('This one is not.')}", number(0))
        return Told(sentence, total(won))

    def rule(self, spec: PoolingSpec) -> str:
        if spec.take == "mean":
            return tr("A mean hands each cell of its window an equal part of its δ.")
        return tr("Only the largest cell of a window gets its δ; of equals, the first.")

    def _if_first(self, trace_view: TraceView, delta: Quantity, at: int) -> Term:
        cells = [apply("pencil", operand(cell)) for cell in self.window(trace_view, delta)]
        largest, term = apply("pencil", operand(delta.like("sum"))), operand(delta)
        if at:
            term = apply("if", apply("below", apply("max", *cells[:at]), largest), term, 0)
        return apply("if", apply("at_least", cells[at], largest), term, 0)

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = _plan(trace_view, layer)
        take = tr("mean") if spec.take == "mean" else "max"
        word = f"{take}<sub>{'×'.join(map(str, spec.window.size))}</sub>"
        first = passed_map(trace_view, spec.sources[0], example)
        return Equation(
            f"{word}({names[0]})", [[word, first]], note=stride_note(spec.window.stride)
        )

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, PoolingSpec)
        maps, (size, stride, _) = f"{names[0]}.reshape{spec.input_shapes[0]}", spec.window
        return [f'z = pooling({maps}, "{spec.take}", size={size}, stride={stride}).ravel()']

    def module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, PoolingSpec)
        size, stride, _ = map(sides, spec.window)
        pool = "MaxPool2d" if spec.take == "max" else "AvgPool2d"
        return f"nn.{pool}({size}{f', stride={stride}' * (stride != size)})"


def _plan(trace_view: TraceView, layer: int) -> PoolingSpec:
    spec = trace_view.formatter.architecture.specs[layer]
    assert isinstance(spec, PoolingSpec)
    return spec
