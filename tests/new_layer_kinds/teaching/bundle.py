"""The explanations, the menus and the exported code for the trial kind "bundle"."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from neurosim.engine.layers.bundle import BundleSpec, bundle

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.spec import Form
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import Derivation, LayerExplainer
from neurosim.teaching.layers.menus import OptionMenu, number_menu
from neurosim.teaching.notation.formulas import operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class BundleExplainer(LayerExplainer):
    """Explains a bundle."""

    name = "bundle"
    chain_rule_factor = "the bundle"
    numpy_function = staticmethod(bundle)
    add_entries: ClassVar[Mapping[Form, str]] = {"vector": "Add a bundle after it"}

    def option_menus(self) -> list[OptionMenu]:
        return [number_menu("Group", "group", (1, 2, 3))]

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = trace_view.spec(q.layer)
        units = range(q.unit * _group(spec), (q.unit + 1) * _group(spec))
        places = [UnitAddress(spec.sources[0], unit) for unit in units]
        values = [operand(trace_view.passed_on(place, q.example)) for place in places]
        return Derivation("Add up the group.", total(values))

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        unit = origin.unit // _group(trace_view.spec(layer))
        delta = Quantity("delta", layer, unit, example=example)
        return Derivation("Each value gets its group's δ.", operand(delta))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        values = blocks.outputs(trace_view, trace_view.spec(layer).sources[0], example)
        return Equation(f"bundle({names[0]})", [["bundle", values]])

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = bundle({names[0]}, {_group(spec)})"]

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{names[0]}.unflatten(-1, (-1, {_group(spec)})).sum(-1)"


def _group(spec: LayerSpec) -> int:
    assert isinstance(spec, BundleSpec)
    return spec.group
