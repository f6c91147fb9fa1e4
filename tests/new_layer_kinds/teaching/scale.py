"""The explanations, the menus and the exported code for the trial kind "scale"."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from neurosim.engine.layers.scale import ScaleSpec, scale

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.spec import Form
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import Derivation, LayerExplainer
from neurosim.teaching.layers.menus import OptionMenu, number_menu
from neurosim.teaching.notation.formulas import operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class ScaleExplainer(LayerExplainer):
    """Explains a scale."""

    name = "scale"
    chain_rule_factor = "the scale"
    numpy_function = staticmethod(scale)
    add_entries: ClassVar[Mapping[Form, str]] = {"vector": "Add a scale after it"}

    def option_menus(self) -> list[OptionMenu]:
        return [number_menu("Factor", "factor", (0.5, 2.0, 3.0))]

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = trace_view.spec(q.layer)
        value = trace_view.passed_on(UnitAddress(spec.sources[0], q.unit), q.example)
        return Derivation("Multiply by the factor.", operand(value) * _factor(spec))

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        delta = Quantity("delta", layer, origin.unit, example=example)
        factor = _factor(trace_view.spec(layer))
        return Derivation("The δ is multiplied by the factor too.", operand(delta) * factor)

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        values = blocks.outputs(trace_view, trace_view.spec(layer).sources[0], example)
        return Equation(f"scale({names[0]})", [["scale", values]])

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = scale({names[0]}, {_factor(spec)})"]

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{names[0]} * {_factor(spec)}"


def _factor(spec: LayerSpec) -> float:
    assert isinstance(spec, ScaleSpec)
    return spec.factor
