"""An embedding, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Plan
from neurosim.engine.pencil import Array
from neurosim.language import later, subscript, tr
from neurosim.teaching.formulas import operand
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Equation, Telling, Told, Use
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class EmbeddingTelling(Telling):
    name = later("embedding")
    factor = later("the token's row")

    def sum(self, working: Working, q: Quantity) -> Told:
        column, position = divmod(q.unit, working.book.shape.length)
        row = self.row(working, position, q.example)
        sentence = tr(
            "Each token has a row of weights, which stands for it. This is the row of “{token}”.",
            token=working.book.token_name(row),
        )
        return Told(sentence, operand(q._replace(kind="weight", unit=column, source=row)))

    def row(self, working: Working, position: int, example: int) -> int:
        """The row of weights that a position takes."""
        return working.trace.tokens(example)[position]

    def uses(self, working: Working, weight: Quantity) -> list[Use]:
        return [
            Use(self.delta(working, weight._replace(unit=position), weight.unit))
            for position in working.positions(weight.layer, weight.example)
            if self.row(working, position, weight.example) == weight.source
        ]

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        matrix = f"{working.book.weight.upper()}{subscript(layer + 1)}"
        plan = working.book.shape.plans[layer]
        tokens = telling.passed(working, plan.reads[0], example)
        rows = telling.matrices(working, layer, example, range(plan.rows))
        line = telling.named((names[0], tokens), (matrix, rows))
        note = tr("Each token's number picks a row, counting from 0.")
        return Equation(f"{matrix}[{names[0]}]", [line], note=note, is_by_name=True)

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = W{number}[{names[0]}]"]

    def module(self, plan: Plan) -> str:
        return f"nn.Embedding({plan.rows}, {plan.columns})"

    def parameters(self, plan: Plan, matrix: Array) -> dict[str, Array]:
        return {"weight": matrix}
