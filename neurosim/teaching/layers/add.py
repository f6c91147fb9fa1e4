"""The explanations and the exported code for a residual sum."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.add import residual_sum
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells
from neurosim.teaching.layers.explainer import Derivation, LayerExplainer
from neurosim.teaching.notation.formulas import operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class AddExplainer(LayerExplainer):
    """Explains a residual sum."""

    name = tr_noop("residual sum")
    chain_rule_factor = tr_noop("1: a sum passes its δ on unchanged")
    numpy_function = staticmethod(residual_sum)
    unit_sign = "+"

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        sources = trace_view.spec(q.layer).sources
        terms = [trace_view.passed_on(UnitAddress(layer, q.unit), q.example) for layer in sources]
        sentence = tr("A residual sum has no weights: it adds the layers it reads, unit by unit.")
        return Derivation(sentence, total(operand(term) for term in terms))

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        sentence = tr("A residual sum hands its δ, unchanged, to each of its terms.")
        return Derivation(sentence, operand(Quantity("delta", layer, origin.unit, example=example)))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)
        line: list[MatrixCells | str] = []
        for source in spec.sources:
            values = blocks.output_map if spec.outputs_maps else blocks.outputs
            line += ["+", values(trace_view, source, example)]
        return Equation(" + ".join(names), [line[1:]])

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = residual_sum({', '.join(names)})"]

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return " + ".join(names)
