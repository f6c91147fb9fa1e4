"""The explanations and the exported code for a summary."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.options import OptionValues
from neurosim.engine.layers.summary import SummarySpec, summary
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation
from neurosim.teaching.layers.explainer import LENGTHS, Derivation, LayerExplainer
from neurosim.teaching.layers.menus import OptionMenu
from neurosim.teaching.notation.formulas import number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class SummaryExplainer(LayerExplainer):
    """Explains a summary."""

    name = tr_noop("summary")
    chain_rule_factor = tr_noop("the summary")
    numpy_function = staticmethod(summary)

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = trace_view.spec(q.layer)
        length = trace_view.trace.lengths[q.example]
        first = q.unit * spec.input_shapes[0][1]
        origins = [UnitAddress(spec.sources[0], first + position) for position in range(length)]
        values = [operand(trace_view.passed_on(origin, q.example)) for origin in origins]
        if _is_mean(spec):
            sentence = tr("The summary is the mean over the positions.")
            return Derivation(sentence, total(values) / length)
        return Derivation(tr("The summary is what stands at the last position."), values[-1])

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        column, position = divmod(origin.unit, trace_view.formatter.architecture.sequence_length)
        delta = Quantity("delta", layer, column, example=example)
        length = trace_view.trace.lengths[example]
        if _is_mean(trace_view.spec(layer)):
            return Derivation(
                tr("A mean hands each position an equal part of its δ."), operand(delta) / length
            )
        sentence = tr("Only the last position gets the summary's δ.")
        return Derivation(sentence, operand(delta) if position == length - 1 else number(0))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)
        word = tr("mean") if _is_mean(spec) else tr("last")
        return Equation(
            f"{word}({names[0]})", [[word, blocks.outputs(trace_view, spec.sources[0], example)]]
        )

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, SummarySpec)
        return [f'z = summary({names[0]}, "{spec.take}")']

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        (x,) = names
        if _is_mean(spec):
            return f"{x}.cumsum(1)[torch.arange(len({x})), {LENGTHS} - 1] / {LENGTHS}[:, None]"
        return f"{x}[torch.arange(len({x})), {LENGTHS} - 1]"

    def option_menus(self) -> list[OptionMenu]:
        takes: dict[object, str] = {
            "last": tr("the last position"),
            "mean": tr("the mean of the positions"),
        }
        return [OptionMenu(tr("It takes"), "take", takes)]

    def report_words(self, spec: LayerSpec, given: OptionValues) -> list[str]:
        return [tr("mean") if _is_mean(spec) else tr("the last position")]

    def sequence_subtitle(self, spec: LayerSpec) -> str:
        return tr("mean") if _is_mean(spec) else tr("last position")


def _is_mean(spec: LayerSpec) -> bool:
    return isinstance(spec, SummarySpec) and spec.take == "mean"
