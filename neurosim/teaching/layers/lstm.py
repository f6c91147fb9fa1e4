"""An LSTM, told."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.lstm import GATE_DELTAS, GATES, MEMORY, MEMORY_ERROR, lstm
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Block, Equation, Told
from neurosim.teaching.layers.recurrent import RecurrentExplainer
from neurosim.teaching.notation.formulas import Term, apply, number, operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

_SENTENCES = {
    "i": tr_noop(
        "The input gate, from 0 to 1, says how much of the candidate gets into the memory."
    ),
    "f": tr_noop("The forget gate, from 0 to 1, says how much of the old memory is kept."),
    "g": tr_noop("The candidate, from −1 to 1, is what could be added to the memory."),
    "o": tr_noop("The output gate, from 0 to 1, says how much of the memory is let out."),
}


class LstmExplainer(RecurrentExplainer):
    name = "LSTM"
    words: ClassVar[Mapping[str, str]] = {
        "i": tr_noop("Input gate"),
        "f": tr_noop("Forget gate"),
        "g": tr_noop("Candidate"),
        "o": tr_noop("Output gate"),
        "c": tr_noop("Memory"),
        **{each.symbol: tr_noop("Delta") for each in (MEMORY_ERROR, *GATE_DELTAS)},
    }
    numpy_function = staticmethod(lstm)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        o, c = (operand(trace_view.inner(q, each)) for each in (GATES[3], MEMORY))
        return Told(tr("The output gate lets out a part of the memory."), o * apply("tanh", c))

    def inner(self, trace_view: TraceView, q: Quantity) -> Told:
        spec, inner = (
            trace_view.formatter.architecture.specs[q.layer],
            trace_view.formatter.architecture.inner[q.source],
        )
        column, position = divmod(q.unit, spec.positions)

        def at(each: InnerValue, later_by: int = 0) -> Term:
            return operand(trace_view.inner(q._replace(unit=q.unit + later_by), each))

        (i, f, g, o), kept = map(at, GATES), at(MEMORY_ERROR)
        if inner in GATES:
            z = self.weighted(trace_view, q, GATES.index(inner) * spec.output_shape[0] + column)
            form = "tanh" if inner.symbol == "g" else "sigmoid"
            return Told(tr(_SENTENCES[inner.symbol]), apply(form, z))
        if inner == MEMORY:
            if not position:
                return Told(tr("The memory starts at 0, so it holds just what gets in."), i * g)
            sentence = tr(
                "The memory is what the forget gate keeps, plus what the input gate lets in."
            )
            return Told(sentence, f * at(MEMORY, -1) + i * g)
        delta, squashed = operand(q._replace(kind="delta", source=0)), apply("tanh", at(MEMORY))
        if inner == MEMORY_ERROR:
            term = delta * o * (1 - squashed**2)
            if position + 1 < trace_view.trace.lengths[q.example]:
                term += at(MEMORY_ERROR, 1) * at(GATES[1], 1)
            sentence = tr(
                "The memory's δ comes from the output, and from the next position's memory. That "
                "part is only multiplied by the forget gate, so it need not fade."
            )
            return Told(sentence, term)
        terms = (
            kept * g * i * (1 - i),
            kept * at(MEMORY, -1) * f * (1 - f) if position else number(0),
            kept * i * (1 - g**2),
            delta * squashed * o * (1 - o),
        )
        sentence = tr(
            "A gate's δ is the δ that it acts on, times what it multiplies, times its own slope."
        )
        return Told(sentence, terms[GATE_DELTAS.index(inner)])

    def delta(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        gate = column // trace_view.formatter.architecture.output_shape(q.layer)[0]
        return trace_view.inner(super().delta(trace_view, q, column), GATE_DELTAS[gate])

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.formatter.architecture.specs[layer]
        inputs, units = explainer.passed(trace_view, spec.sources[0], example), spec.output_shape[0]
        definitions = ["c = f × c[t−1] + i × g"]
        lines: list[list[Block | str]] = [[f"{names[0]} =", inputs]]
        for place, gate in enumerate(GATES):
            columns = range(place * units, (place + 1) * units)
            sums, matrices = self.recurrence(
                trace_view, layer, names[0], example, columns, gate.symbol
            )
            squash = "tanh" if gate.symbol == "g" else escape(tr("sigmoid"))
            definitions.append(f"{gate.symbol} = {squash}({sums})")
            values = explainer.inner_block(trace_view, layer, example, gate)
            lines.append(explainer.named(*matrices, (gate.symbol, values)))
        lines.append(["c =", explainer.inner_block(trace_view, layer, example, MEMORY)])
        note = tr("Each row is a position t. Before the first, the outputs and the memory are 0.")
        return Equation("o × tanh(c)", lines, definitions, note, is_by_name=True)

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = lstm({names[0]}, W{number}, B{number})"]

    def module(self, spec: LayerSpec) -> str:
        return f"nn.LSTM({spec.widths[0]}, {spec.output_shape[0]}, batch_first=True)"
