"""The explanations, the menus and the exported code for the trial kind "prelu"."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from neurosim.engine.layers.prelu import NEGATIVE, prelu

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.spec import Form
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import Derivation, LayerExplainer
from neurosim.teaching.layers.menus import OptionMenu, number_menu
from neurosim.teaching.notation.formulas import Term, apply, operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PreluExplainer(LayerExplainer):
    """Explains a PReLU."""

    name = "PReLU"
    chain_rule_factor = "the PReLU's slopes"
    numpy_function = staticmethod(prelu)
    add_entries: ClassVar[Mapping[Form, str]] = {"vector": "Add a PReLU after it"}
    words: ClassVar[Mapping[str, str]] = {NEGATIVE.symbol: "Negative part"}

    def option_menus(self) -> list[OptionMenu]:
        return [number_menu("Starting slope", "start_slope", (0.0, 0.1, 0.25, 0.5))]

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        positive = apply("max", _input(trace_view, q), 0)
        column = trace_view.spec(q.layer).column_of(q.unit)
        formula = positive + self.weighted_sum(trace_view, q, column)
        return Derivation("Only a negative value is multiplied by the slope.", formula)

    def explain_inner(self, trace_view: TraceView, q: Quantity) -> Derivation:
        x = _input(trace_view, q)
        return Derivation("The negative part.", apply("if", apply("above", x, 0), 0, x))

    def input_of_row(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity:
        return trace_view.inner(q, NEGATIVE)

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        q = Quantity("delta", layer, origin.unit, example=example)
        is_positive = apply("above", _input(trace_view, q), 0)
        formula = apply("if", is_positive, operand(q), operand(q) * _slope(trace_view, q))
        return Derivation("Below 0, the δ is multiplied by the slope.", formula)

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        values = blocks.outputs(trace_view, trace_view.spec(layer).sources[0], example)
        slopes = blocks.weights(trace_view, layer, example, range(1))
        return Equation(f"PReLU({names[0]})", [["PReLU(", values, ",", slopes, ")"]])

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        # Maps are flat here, so each map's slope is repeated for its cells.
        slopes = f"np.repeat(W{number}, {spec.positions})" if spec.outputs_maps else f"W{number}"
        return [f"z = prelu({names[0]}, {slopes})"]

    def torch_module(self, spec: LayerSpec) -> str:
        return f"nn.PReLU({spec.columns})"

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        if spec.outputs_sequence:
            # nn.PReLU has a slope for each index of axis 1, where a sequence has its positions.
            return f"{module}({names[0]}.mT).mT"
        return f"{module}({names[0]})"


def _input(trace_view: TraceView, q: Quantity) -> Term:
    """Return the value that a unit reads."""
    source = trace_view.spec(q.layer).sources[0]
    return operand(trace_view.passed_on(UnitAddress(source, q.unit), q.example))


def _slope(trace_view: TraceView, q: Quantity) -> Term:
    """Return the weight that is a unit's slope."""
    column = trace_view.spec(q.layer).column_of(q.unit)
    return operand(Quantity("weight", q.layer, column, 0, q.example))
