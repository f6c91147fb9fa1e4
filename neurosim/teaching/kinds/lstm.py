"""An LSTM, told."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.layers import Plan
from neurosim.engine.layers.layer import Inner
from neurosim.engine.layers.lstm import GATE_DELTAS, GATES, MEMORY, MEMORY_ERROR
from neurosim.language import later, tr
from neurosim.teaching.formulas import Term, apply, number, operand
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.recurrent import RecurrentTelling
from neurosim.teaching.kinds.telling import Block, Equation, Told
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working

_SENTENCES = {
    "i": later("The input gate, from 0 to 1, says how much of the candidate gets into the memory."),
    "f": later("The forget gate, from 0 to 1, says how much of the old memory is kept."),
    "g": later("The candidate, from −1 to 1, is what could be added to the memory."),
    "o": later("The output gate, from 0 to 1, says how much of the memory is let out."),
}


class LstmTelling(RecurrentTelling):
    name = "LSTM"
    words: ClassVar[Mapping[str, str]] = {
        "i": later("Input gate"),
        "f": later("Forget gate"),
        "g": later("Candidate"),
        "o": later("Output gate"),
        "c": later("Memory"),
        **{each.symbol: later("Delta") for each in (MEMORY_ERROR, *GATE_DELTAS)},
    }
    numpy_function = """def lstm(sequence, weights, biases):
    state = memory = np.zeros(len(biases) // 4)
    outputs = []
    for x in sequence:
        i, f, g, o = np.split(np.concatenate([x, state]) @ weights + biases, 4)
        i, f, o = (0.5 + 0.5 * np.tanh(z / 2) for z in (i, f, o))  # sigmoid
        memory = f * memory + i * np.tanh(g)
        state = o * np.tanh(memory)
        outputs.append(state)
    return np.array(outputs)"""

    def sum(self, working: Working, q: Quantity) -> Told:
        o, c = (operand(working.inner(q, each)) for each in (GATES[3], MEMORY))
        return Told(tr("The output gate lets out a part of the memory."), o * apply("tanh", c))

    def inner(self, working: Working, q: Quantity) -> Told:
        plan, inner = working.book.shape.plans[q.layer], working.book.shape.inner[q.source]
        column, position = divmod(q.unit, plan.positions)

        def at(each: Inner, later_by: int = 0) -> Term:
            return operand(working.inner(q._replace(unit=q.unit + later_by), each))

        (i, f, g, o), kept = map(at, GATES), at(MEMORY_ERROR)
        if inner in GATES:
            z = self.weighted(working, q, GATES.index(inner) * plan.gives[0] + column)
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
            if position + 1 < working.trace.lengths[q.example]:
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

    def delta(self, working: Working, q: Quantity, column: int) -> Quantity:
        gate = column // working.book.shape.gives(q.layer)[0]
        return working.inner(super().delta(working, q, column), GATE_DELTAS[gate])

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        plan = working.book.shape.plans[layer]
        inputs, units = telling.passed(working, plan.reads[0], example), plan.gives[0]
        definitions = ["c = f × c[t−1] + i × g"]
        lines: list[list[Block | str]] = [[f"{names[0]} =", inputs]]
        for place, gate in enumerate(GATES):
            columns = range(place * units, (place + 1) * units)
            sums, matrices = self.recurrence(
                working, layer, names[0], example, columns, gate.symbol
            )
            squash = "tanh" if gate.symbol == "g" else escape(tr("sigmoid"))
            definitions.append(f"{gate.symbol} = {squash}({sums})")
            values = telling.inner_block(working, layer, example, gate)
            lines.append(telling.named(*matrices, (gate.symbol, values)))
        lines.append(["c =", telling.inner_block(working, layer, example, MEMORY)])
        note = tr("Each row is a position t. Before the first, the outputs and the memory are 0.")
        return Equation("o × tanh(c)", lines, definitions, note, is_by_name=True)

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = lstm({names[0]}, W{number}, B{number})"]

    def module(self, plan: Plan) -> str:
        return f"nn.LSTM({plan.widths[0]}, {plan.gives[0]}, batch_first=True)"
