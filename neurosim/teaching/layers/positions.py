"""The explanations and the exported code for learned positions."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.positions import add_positions
from neurosim.engine.layers.spec import Form
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.embedding import EmbeddingExplainer
from neurosim.teaching.layers.explainer import Derivation, matrix_symbol
from neurosim.teaching.notation.formulas import operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PositionsExplainer(EmbeddingExplainer):
    """Explains learned positions, as an embedding of each position that is added to the input."""

    name = tr_noop("positions")
    chain_rule_factor = tr_noop("1: a sum passes its δ on unchanged")
    numpy_function = staticmethod(add_positions)
    add_entries: ClassVar[Mapping[Form, str]] = {"sequence": tr_noop("Positions")}
    unit_sign = "+"
    joint_titles = (tr_noop("Embedding"), tr_noop("and position"))

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        origin = UnitAddress(trace_view.spec(q.layer).sources[0], q.unit)
        column, position = divmod(q.unit, trace_view.formatter.architecture.sequence_length)
        weight = q._replace(kind="weight", unit=column, source=position)
        sentence = tr("Each position adds its own row of weights, so that order can be told.")
        return Derivation(
            sentence, operand(trace_view.passed_on(origin, q.example)) + operand(weight)
        )

    def weight_row_at(self, trace_view: TraceView, position: int, example: int) -> int:
        return position

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        sentence = tr("Adding a position's weights changes no slope, so δ goes on as it is.")
        return Derivation(sentence, operand(Quantity("delta", layer, origin.unit, example=example)))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        inputs = blocks.outputs(trace_view, trace_view.spec(layer).sources[0], example)
        rows = blocks.weights(trace_view, layer, example, trace_view.positions(layer, example))
        matrix = matrix_symbol(trace_view, layer)
        return Equation(f"{names[0]} + {matrix}", [[inputs, "+", rows]])

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = add_positions({names[0]}, W{number})"]

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{names[0]} + {module}.weight[: {names[0]}.shape[1]]"
