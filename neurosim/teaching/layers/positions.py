"""Learned positions, told."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.positions import add_positions
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.embedding import EmbeddingExplainer
from neurosim.teaching.layers.explainer import Equation, Told
from neurosim.teaching.notation.formulas import operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class PositionsExplainer(EmbeddingExplainer):
    """It is an embedding of the positions, added to what it reads."""

    name = tr_noop("positions")
    factor = tr_noop("1: a sum passes its δ on unchanged")
    numpy_function = staticmethod(add_positions)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        read = UnitAddress(trace_view.formatter.architecture.specs[q.layer].sources[0], q.unit)
        column, position = divmod(q.unit, trace_view.formatter.architecture.sequence_length)
        weight = q._replace(kind="weight", unit=column, source=position)
        sentence = tr("Each position adds its own row of weights, so that order can be told.")
        return Told(sentence, operand(trace_view.passed_on(read, q.example)) + operand(weight))

    def row(self, trace_view: TraceView, position: int, example: int) -> int:
        return position

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        sentence = tr("Adding a position's weights changes no slope, so δ goes on as it is.")
        return Told(sentence, operand(Quantity("delta", layer, place.unit, example=example)))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        read = explainer.passed(
            trace_view, trace_view.formatter.architecture.specs[layer].sources[0], example
        )
        rows = explainer.matrices(trace_view, layer, example, trace_view.positions(layer, example))
        matrix = f"{trace_view.formatter.weight.upper()}{subscript(layer + 1)}"
        return Equation(f"{names[0]} + {matrix}", [[read, "+", rows]])

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = add_positions({names[0]}, W{number})"]

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{names[0]} + {module}.weight[: {names[0]}.shape[1]]"
