"""An embedding, told."""

from collections.abc import Callable, Sequence

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.embedding import embedding
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Equation, LayerExplainer, Told, WeightUse
from neurosim.teaching.notation.formulas import operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class EmbeddingExplainer(LayerExplainer):
    name = tr_noop("embedding")
    factor = tr_noop("the token's row")
    numpy_function: Callable[..., Array] = staticmethod(embedding)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        column, position = divmod(q.unit, trace_view.formatter.architecture.sequence_length)
        row = self.row(trace_view, position, q.example)
        sentence = tr(
            "Each token has a row of weights, which stands for it. This is the row of “{token}”.",
            token=trace_view.formatter.token_name(row),
        )
        return Told(sentence, operand(q._replace(kind="weight", unit=column, source=row)))

    def row(self, trace_view: TraceView, position: int, example: int) -> int:
        """The row of weights that a position takes."""
        return trace_view.trace.tokens(example)[position]

    def uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        return [
            WeightUse(self.delta(trace_view, weight._replace(unit=position), weight.unit))
            for position in trace_view.positions(weight.layer, weight.example)
            if self.row(trace_view, position, weight.example) == weight.source
        ]

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        matrix = f"{trace_view.formatter.weight.upper()}{subscript(layer + 1)}"
        spec = trace_view.formatter.architecture.specs[layer]
        tokens = explainer.passed(trace_view, spec.sources[0], example)
        rows = explainer.matrices(trace_view, layer, example, range(spec.rows))
        line = explainer.named((names[0], tokens), (matrix, rows))
        note = tr("Each token's number picks a row, counting from 0.")
        return Equation(f"{matrix}[{names[0]}]", [line], note=note, is_by_name=True)

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = embedding({names[0]}, W{number})"]

    def module(self, spec: LayerSpec) -> str:
        return f"nn.Embedding({spec.rows}, {spec.columns})"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {"weight": matrix}
