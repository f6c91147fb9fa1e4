"""Learned positions, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.language import later, subscript, tr
from neurosim.teaching.formulas import operand
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.embedding import EmbeddingTelling
from neurosim.teaching.kinds.telling import Equation, Told
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class PositionsTelling(EmbeddingTelling):
    """It is an embedding of the positions, added to what it reads."""

    name = later("positions")
    factor = later("1: a sum passes its δ on unchanged")

    def sum(self, working: Working, q: Quantity) -> Told:
        read = Place(working.book.shape.plans[q.layer].reads[0], q.unit)
        column, position = divmod(q.unit, working.book.shape.length)
        weight = q._replace(kind="weight", unit=column, source=position)
        sentence = tr("Each position adds its own row of weights, so that order can be told.")
        return Told(sentence, operand(working.passed_on(read, q.example)) + operand(weight))

    def row(self, working: Working, position: int, example: int) -> int:
        return position

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        sentence = tr("Adding a position's weights changes no slope, so δ goes on as it is.")
        return Told(sentence, operand(Quantity("delta", layer, place.unit, example=example)))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        read = telling.passed(working, working.book.shape.plans[layer].reads[0], example)
        rows = telling.matrices(working, layer, example, working.positions(layer, example))
        matrix = f"{working.book.weight.upper()}{subscript(layer + 1)}"
        return Equation(f"{names[0]} + {matrix}", [[read, "+", rows]])

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = {names[0]} + W{number}[: len({names[0]})]"]

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        return f"{names[0]} + {module}.weight[: {names[0]}.shape[1]]"
