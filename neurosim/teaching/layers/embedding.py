"""The explanations and the exported code for an embedding."""

from collections.abc import Callable, Sequence

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.embedding import embedding
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import (
    Derivation,
    LayerExplainer,
    WeightUse,
    matrix_symbol,
    row_order_note,
)
from neurosim.teaching.notation.formulas import operand
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class EmbeddingExplainer(LayerExplainer):
    """Explains an embedding."""

    name = tr_noop("embedding")
    chain_rule_factor = tr_noop("the token's row")
    numpy_function: Callable[..., Array] = staticmethod(embedding)

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        column, position = divmod(q.unit, trace_view.formatter.architecture.sequence_length)
        row = self.weight_row_at(trace_view, position, q.example)
        sentence = tr(
            "Each token has a row of weights, which stands for it. This is the row of “{token}”.",
            token=trace_view.formatter.token_name(row),
        )
        return Derivation(sentence, operand(q._replace(kind="weight", unit=column, source=row)))

    def weight_row_at(self, trace_view: TraceView, position: int, example: int) -> int:
        """Return the row of weights that is looked up at a position."""
        return trace_view.trace.tokens(example)[position]

    def weight_uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        return [
            WeightUse(self.delta_of_column(trace_view, weight._replace(unit=position), weight.unit))
            for position in trace_view.positions(weight.layer, weight.example)
            if self.weight_row_at(trace_view, position, weight.example) == weight.source
        ]

    def gradient_sentence(self, spec: LayerSpec, usual: str) -> str:
        return tr(
            "This weight is only looked up, so its gradient adds up the δ of each place where "
            "it was used."
        )

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        matrix = matrix_symbol(trace_view, layer)
        spec = trace_view.spec(layer)
        tokens = blocks.outputs(trace_view, spec.sources[0], example)
        rows = blocks.weights(trace_view, layer, example, range(spec.rows))
        line = blocks.named_line((names[0], tokens), (matrix, rows))
        note = tr("Each token's number picks a row, counting from 0.")
        return Equation(f"{matrix}[{names[0]}]", [line], note=note, is_by_name=True)

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = embedding({names[0]}, W{number})"]

    def torch_module(self, spec: LayerSpec) -> str:
        return f"nn.Embedding({spec.rows}, {spec.columns})"

    def torch_parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {"weight": matrix}

    def worksheet_notes(
        self, formatter: NotationFormatter, layer: int, has_row_per_unit: bool
    ) -> list[str]:
        return [row_order_note(formatter, layer)] if has_row_per_unit else []
