"""A summary, told."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.summary import SummarySpec, summary
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import LENGTHS, Equation, LayerExplainer, Told
from neurosim.teaching.notation.formulas import number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class SummaryExplainer(LayerExplainer):
    name = tr_noop("summary")
    factor = tr_noop("the summary")
    numpy_function = staticmethod(summary)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        spec, length = (
            trace_view.formatter.architecture.specs[q.layer],
            trace_view.trace.lengths[q.example],
        )
        places = (
            UnitAddress(spec.sources[0], q.unit * spec.input_shapes[0][1] + t)
            for t in range(length)
        )
        values = [operand(trace_view.passed_on(place, q.example)) for place in places]
        if _is_mean(spec):
            return Told(tr("The summary is the mean over the positions."), total(values) / length)
        return Told(tr("The summary is what stands at the last position."), values[-1])

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        column, position = divmod(place.unit, trace_view.formatter.architecture.sequence_length)
        delta, length = (
            Quantity("delta", layer, column, 0, example),
            trace_view.trace.lengths[example],
        )
        if _is_mean(trace_view.formatter.architecture.specs[layer]):
            return Told(
                tr("A mean hands each position an equal part of its δ."), operand(delta) / length
            )
        sentence = tr("Only the last position gets the summary's δ.")
        return Told(sentence, operand(delta) if position == length - 1 else number(0))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.formatter.architecture.specs[layer]
        word = tr("mean") if _is_mean(spec) else tr("last")
        return Equation(
            f"{word}({names[0]})", [[word, explainer.passed(trace_view, spec.sources[0], example)]]
        )

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, SummarySpec)
        return [f'z = summary({names[0]}, "{spec.take}")']

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        (x,) = names
        if _is_mean(spec):
            return f"{x}.cumsum(1)[torch.arange(len({x})), {LENGTHS} - 1] / {LENGTHS}[:, None]"
        return f"{x}[torch.arange(len({x})), {LENGTHS} - 1]"


def _is_mean(spec: LayerSpec) -> bool:
    return isinstance(spec, SummarySpec) and spec.take == "mean"
