"""A summary, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.engine.layers.summary import SummaryPlan
from neurosim.language import later, tr
from neurosim.teaching.formulas import number, operand, total
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import LENGTHS, Equation, Telling, Told
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class SummaryTelling(Telling):
    name = later("summary")
    factor = later("the summary")

    def sum(self, working: Working, q: Quantity) -> Told:
        plan, length = working.book.shape.plans[q.layer], working.trace.lengths[q.example]
        places = (Place(plan.reads[0], q.unit * plan.sees[0][1] + t) for t in range(length))
        values = [operand(working.passed_on(place, q.example)) for place in places]
        if _is_mean(plan):
            return Told(tr("The summary is the mean over the positions."), total(values) / length)
        return Told(tr("The summary is what stands at the last position."), values[-1])

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        column, position = divmod(place.unit, working.book.shape.length)
        delta, length = Quantity("delta", layer, column, 0, example), working.trace.lengths[example]
        if _is_mean(working.book.shape.plans[layer]):
            return Told(
                tr("A mean hands each position an equal part of its δ."), operand(delta) / length
            )
        sentence = tr("Only the last position gets the summary's δ.")
        return Told(sentence, operand(delta) if position == length - 1 else number(0))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        plan = working.book.shape.plans[layer]
        word = tr("mean") if _is_mean(plan) else tr("last")
        return Equation(
            f"{word}({names[0]})", [[word, telling.passed(working, plan.reads[0], example)]]
        )

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = {names[0]}.mean(0)" if _is_mean(plan) else f"z = {names[0]}[-1]"]

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        (x,) = names
        if _is_mean(plan):
            return f"{x}.cumsum(1)[torch.arange(len({x})), {LENGTHS} - 1] / {LENGTHS}[:, None]"
        return f"{x}[torch.arange(len({x})), {LENGTHS} - 1]"


def _is_mean(plan: Plan) -> bool:
    return isinstance(plan, SummaryPlan) and plan.take == "mean"
