"""A residual sum, told."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.add import residual_sum
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers.explainer import (
    Block,
    Equation,
    LayerExplainer,
    Told,
    passed,
    passed_map,
)
from neurosim.teaching.notation.formulas import operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class AddExplainer(LayerExplainer):
    name = tr_noop("residual sum")
    factor = tr_noop("1: a sum passes its δ on unchanged")
    numpy_function = staticmethod(residual_sum)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        places = (
            UnitAddress(k, q.unit) for k in trace_view.formatter.architecture.specs[q.layer].sources
        )
        sentence = tr("A residual sum has no weights: it adds the layers it reads, unit by unit.")
        return Told(sentence, total(operand(trace_view.passed_on(p, q.example)) for p in places))

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        sentence = tr("A residual sum hands its δ, unchanged, to each of its terms.")
        return Told(sentence, operand(Quantity("delta", layer, place.unit, example=example)))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.formatter.architecture.specs[layer]
        line: list[Block | str] = []
        for source in spec.sources:
            values = passed_map if spec.outputs_maps else passed
            line += ["+", values(trace_view, source, example)]
        return Equation(" + ".join(names), [line[1:]])

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = residual_sum({', '.join(names)})"]

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return " + ".join(names)
