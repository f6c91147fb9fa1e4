"""A residual sum, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.language import later, tr
from neurosim.teaching.formulas import operand, total
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told, passed, passed_map
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class AddTelling(Telling):
    name = later("residual sum")
    factor = later("1: a sum passes its δ on unchanged")

    def sum(self, working: Working, q: Quantity) -> Told:
        places = (Place(k, q.unit) for k in working.book.shape.plans[q.layer].reads)
        sentence = tr("A residual sum has no weights: it adds the layers it reads, unit by unit.")
        return Told(sentence, total(operand(working.passed_on(p, q.example)) for p in places))

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        sentence = tr("A residual sum hands its δ, unchanged, to each of its terms.")
        return Told(sentence, operand(Quantity("delta", layer, place.unit, example=example)))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        plan = working.book.shape.plans[layer]
        line: list[Block | str] = []
        for source in plan.reads:
            values = passed_map if plan.gives_maps else passed
            line += ["+", values(working, source, example)]
        return Equation(" + ".join(names), [line[1:]])

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = {' + '.join(names)}"]

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        return " + ".join(names)
