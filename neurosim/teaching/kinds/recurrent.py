"""A recurrent layer, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Plan
from neurosim.engine.pencil import Array
from neurosim.language import later, subscript, tr
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working

# In a script's line, it stands for the layer's activation of z.
ACTIVATION = "ACTIVATION"
# nn.RNN has only these activations.
_IN_PYTORCH = ("tanh", "relu")
_RECURRENT = """class Recurrent(nn.RNN):
    def __init__(self, inputs, units, activation):
        super().__init__(inputs, units)
        self.activation = activation

    def forward(self, x):
        state, states = x.new_zeros(len(x), self.hidden_size), []
        for now in x.unbind(1):
            z = now @ self.weight_ih_l0.T + state @ self.weight_hh_l0.T
            states.append(state := self.activation(z + self.bias_ih_l0 + self.bias_hh_l0))
        return torch.stack(states, 1), state"""


class RecurrentTelling(Telling):
    name = later("recurrent")
    factor = later("the weights")
    numpy_function = """def through_time(sequence, weights, biases, activation):
    state, sums = np.zeros(len(biases)), []
    for x in sequence:
        sums.append(np.concatenate([x, state]) @ weights + biases)
        state = activation(sums[-1])
    return np.array(sums)"""

    def sum(self, working: Working, q: Quantity) -> Told:
        column, position = divmod(q.unit, working.book.shape.length)
        sentence = (
            tr(
                "Weigh this position's inputs and the layer's own outputs of the position "
                "before, add them up, and add the bias."
            )
            if position
            else tr(
                "At the first position the layer remembers nothing, so only the inputs and the "
                "bias count."
            )
        )
        return Told(sentence, self.weighted(working, q, column))

    def carried(self, working: Working, q: Quantity, row: int) -> Quantity | None:
        plan = working.book.shape.plans[q.layer]
        if (own := row - plan.widths[0]) < 0:
            return super().carried(working, q, row)
        position = plan.position_of(q.unit)
        return (
            q._replace(kind="output", unit=plan.uses(own)[position - 1], source=0)
            if position
            else None
        )

    def own_share(self, working: Working, q: Quantity) -> Told | None:
        plan = working.book.shape.plans[q.layer]
        if plan.position_of(q.unit) + 1 == working.trace.lengths[q.example]:
            return None
        sentence = tr(
            "The next position read this output, so its δ come back through the layer's own "
            "weights."
        )
        row = plan.widths[0] + plan.column_of(q.unit)
        return Told(sentence, self.handed(working, q._replace(unit=q.unit + 1), row))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        plan = working.book.shape.plans[layer]
        symbols, matrices = self.recurrence(working, layer, names[0], example, range(plan.columns))
        inputs = telling.passed(working, plan.reads[0], example)
        lines = [telling.named((names[0], inputs), *matrices)]
        note = tr("Each row is a position t. Before the first, the layer's outputs are 0.")
        return Equation(symbols, lines, note=note, is_by_name=True)

    def recurrence(
        self, working: Working, layer: int, read: str, example: int, columns: range, mark: str = ""
    ) -> tuple[str, list[tuple[str, Block]]]:
        """Return the sums that these columns make, in symbols, and their named matrices."""
        book, plan = working.book, working.book.shape.plans[layer]
        suffix = subscript(layer + 1) + (f"<sup>{mark}</sup>" if mark else "")
        of_inputs, of_state, bias = (k + suffix for k in (book.weight.upper(), "U", book.bias))
        rows = {
            of_inputs: range(plan.widths[0]),
            of_state: range(plan.widths[0], plan.bias),
            bias: range(plan.bias, plan.rows),
        }
        matrices = [
            (name, telling.matrices(working, layer, example, own, columns))
            for name, own in rows.items()
        ]
        state, sign = f"h<sup>({layer + 1})</sup>[t−1]", telling.bias_sign(working)
        return f"{read}[t] · {of_inputs} + {state} · {of_state} {sign} {bias}", matrices

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = through_time({names[0]}, W{number}, B{number}, lambda z: {ACTIVATION})"]

    def module(self, plan: Plan) -> str:
        sizes, name = f"{plan.widths[0]}, {plan.gives[0]}", plan.activation_of(0)
        if name in _IN_PYTORCH:
            return f'nn.RNN({sizes}, nonlinearity="{name}", batch_first=True)'
        return f"Recurrent({sizes}, lambda z: {ACTIVATION})"

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        return f"{module}({names[0]})[0]"

    def parameters(self, plan: Plan, matrix: Array) -> dict[str, Array]:
        inputs, own = matrix[: plan.widths[0]].T, matrix[plan.widths[0] : -1].T
        biases = {"bias_ih_l0": matrix[-1], "bias_hh_l0": 0 * matrix[-1]}
        return {"weight_ih_l0": inputs, "weight_hh_l0": own} | biases

    def torch_source(self, plan: Plan) -> str:
        return _RECURRENT * self.module(plan).startswith("Recurrent")
