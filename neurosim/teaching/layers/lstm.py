"""The explanations and the exported code for an LSTM."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.lstm import GATE_DELTAS, GATES, MEMORY, MEMORY_ERROR, lstm
from neurosim.engine.layers.spec import Form
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells
from neurosim.teaching.layers.explainer import Derivation, Misreading
from neurosim.teaching.layers.menus import Replacement
from neurosim.teaching.layers.recurrent import RecurrentExplainer
from neurosim.teaching.notation.formulas import Term, apply, number, operand
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

_INPUT_GATE, _FORGET_GATE, _CANDIDATE, _OUTPUT_GATE = GATES
_SENTENCES = {
    "i": tr_noop(
        "The input gate, from 0 to 1, says how much of the candidate gets into the memory."
    ),
    "f": tr_noop("The forget gate, from 0 to 1, says how much of the old memory is kept."),
    "g": tr_noop("The candidate, from −1 to 1, is what could be added to the memory."),
    "o": tr_noop("The output gate, from 0 to 1, says how much of the memory is let out."),
}


class LstmExplainer(RecurrentExplainer):
    """Explains an LSTM."""

    name = "LSTM"
    words: ClassVar[Mapping[str, str]] = {
        "i": tr_noop("Input gate"),
        "f": tr_noop("Forget gate"),
        "g": tr_noop("Candidate"),
        "o": tr_noop("Output gate"),
        "c": tr_noop("Memory"),
        **{inner.symbol: tr_noop("Delta") for inner in (MEMORY_ERROR, *GATE_DELTAS)},
    }
    numpy_function = staticmethod(lstm)
    option_phrases: ClassVar[Mapping[str, str]] = {
        "forget_bias": tr_noop("forget gates start at {value}")
    }
    add_entries: ClassVar[Mapping[Form, str]] = {"sequence": tr_noop("An LSTM")}
    replacement = Replacement("recurrent", tr_noop("Make it a plain recurrent layer"))

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        o = operand(trace_view.inner(q, _OUTPUT_GATE))
        c = operand(trace_view.inner(q, MEMORY))
        return Derivation(
            tr("The output gate lets out a part of the memory."), o * apply("tanh", c)
        )

    def misreadings(self, trace_view: TraceView, q: Quantity) -> list[Misreading]:
        """Return none, since an LSTM's sum does not read the outputs of the position before."""
        return []

    def explain_inner(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = trace_view.spec(q.layer)
        inner = trace_view.formatter.architecture.inner[q.source]
        if inner in GATES:
            column = GATES.index(inner) * spec.output_shape[0] + spec.column_of(q.unit)
            activation = "tanh" if inner == _CANDIDATE else "sigmoid"
            formula = apply(activation, self.weighted_sum(trace_view, q, column))
            return Derivation(tr(_SENTENCES[inner.symbol]), formula)
        unit = _LstmUnit(trace_view, q)
        if inner == MEMORY:
            return unit.explain_memory()
        if inner == MEMORY_ERROR:
            return unit.explain_memory_error()
        return unit.explain_gate_delta(GATES[GATE_DELTAS.index(inner)])

    def delta_of_column(self, trace_view: TraceView, q: Quantity, column: int) -> Quantity:
        gate = column // trace_view.formatter.architecture.output_shape(q.layer)[0]
        return trace_view.inner(super().delta_of_column(trace_view, q, column), GATE_DELTAS[gate])

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)
        inputs = blocks.outputs(trace_view, spec.sources[0], example)
        units = spec.output_shape[0]
        definitions = ["c = f × c[t−1] + i × g"]
        lines: list[list[MatrixCells | str]] = [[f"{names[0]} =", inputs]]
        for index, gate in enumerate(GATES):
            columns = range(index * units, (index + 1) * units)
            sums, matrices = self.recurrence(
                trace_view, layer, names[0], example, columns, gate.symbol
            )
            activation = "tanh" if gate.symbol == "g" else escape(tr("sigmoid"))
            definitions.append(f"{gate.symbol} = {activation}({sums})")
            values = blocks.inner_values(trace_view, layer, example, gate)
            lines.append(blocks.named_line(*matrices, (gate.symbol, values)))
        lines.append(["c =", blocks.inner_values(trace_view, layer, example, MEMORY)])
        note = tr("Each row is a position t. Before the first, the outputs and the memory are 0.")
        return Equation("o × tanh(c)", lines, definitions, note, is_by_name=True)

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = lstm({names[0]}, W{number}, B{number})"]

    def torch_module(self, spec: LayerSpec) -> str:
        return f"nn.LSTM({spec.widths[0]}, {spec.output_shape[0]}, batch_first=True)"

    def error_name(self) -> str:
        return tr("mean |δ| of the memory")


class _LstmUnit:
    """One unit at one position, with its gates and its memory as terms for formulas."""

    def __init__(self, trace_view: TraceView, q: Quantity) -> None:
        self._trace_view = trace_view
        self._q = q
        position = trace_view.spec(q.layer).position_of(q.unit)
        self._is_first = position == 0
        self._is_last = position + 1 >= trace_view.trace.lengths[q.example]
        self._delta = operand(q._replace(kind="delta", source=0))

    def explain_memory(self) -> Derivation:
        i, f, g, _ = map(self._term, GATES)
        if self._is_first:
            return Derivation(tr("The memory starts at 0, so it holds just what gets in."), i * g)
        sentence = tr("The memory is what the forget gate keeps, plus what the input gate lets in.")
        return Derivation(sentence, f * self._term(MEMORY, later_by=-1) + i * g)

    def explain_memory_error(self) -> Derivation:
        tanh_memory = apply("tanh", self._term(MEMORY))
        formula = self._delta * self._term(_OUTPUT_GATE) * (1 - tanh_memory**2)
        if not self._is_last:
            formula += self._term(MEMORY_ERROR, later_by=1) * self._term(_FORGET_GATE, later_by=1)
        sentence = tr(
            "The memory's δ comes from the output, and from the next position's memory. That "
            "part is only multiplied by the forget gate, so it need not fade."
        )
        return Derivation(sentence, formula)

    def explain_gate_delta(self, gate: InnerValue) -> Derivation:
        i, f, g, o = map(self._term, GATES)
        memory_error = self._term(MEMORY_ERROR)
        if gate == _INPUT_GATE:
            formula = memory_error * g * i * (1 - i)
        elif gate == _FORGET_GATE and self._is_first:
            formula = number(0)
        elif gate == _FORGET_GATE:
            formula = memory_error * self._term(MEMORY, later_by=-1) * f * (1 - f)
        elif gate == _CANDIDATE:
            formula = memory_error * i * (1 - g**2)
        else:
            formula = self._delta * apply("tanh", self._term(MEMORY)) * o * (1 - o)
        sentence = tr(
            "A gate's δ is the δ that it acts on, times what it multiplies, times its own slope."
        )
        return Derivation(sentence, formula)

    def _term(self, inner: InnerValue, later_by: int = 0) -> Term:
        """Return one of this unit's inner values, here or some positions away."""
        moved = self._q._replace(unit=self._q.unit + later_by)
        return operand(self._trace_view.inner(moved, inner))
