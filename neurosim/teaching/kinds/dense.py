"""A dense layer, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.language import later, subscript, tr
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told, some
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class DenseTelling(Telling):
    name = later("dense")
    factor = later("the weights")

    def sum(self, working: Working, q: Quantity) -> Told:
        sentence = (
            tr("Multiply each input by its weight, add them up, and take off the threshold.")
            if working.book.notation.threshold
            else tr("Multiply each input by its weight, add them up, and add the bias.")
        )
        column = working.book.shape.plans[q.layer].column_of(q.unit)
        return Told(sentence, self.weighted(working, q, column))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        book, plan = working.book, working.book.shape.plans[layer]
        q, units = Quantity("weight", layer, example=example), some(plan.columns)
        n, sign = subscript(layer + 1), telling.bias_sign(working)
        joined = names[0] if len(names) == 1 else f"[{' &nbsp;'.join(names)}]"
        inputs = (
            [telling.passed(working, k, example) for k in plan.reads]
            if plan.gives_sequence
            else [telling.read(working, plan.origins, example)]
        )
        line: list[Block | str] = [
            *inputs,
            "·",
            *(telling.weights(q, some(plan.bias), units), sign),
            telling.weights(q, [plan.bias], units),
        ]
        return Equation(f"{joined} · {book.weight.upper()}{n} {sign} {book.bias}{n}", [line])

    def slopes(self, working: Working, layer: int, places: Sequence[Place | None]) -> Block:
        plan = working.book.shape.plans[layer]
        rows = [place and plan.rows_from(place)[0] for place in places]
        return telling.weights(Quantity("weight", layer), rows, some(plan.units))

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        inputs = names[0] if len(names) == 1 else f"np.concatenate([{', '.join(names)}], -1)"
        return [*[f"x = {inputs}"] * (inputs != "x"), f"z = x @ W{number} + B{number}"]

    def module(self, plan: Plan) -> str:
        return f"nn.Linear({plan.bias}, {plan.columns})"

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        flat = [
            name + ".flatten(1)" * (len(k) == 3) for name, k in zip(names, plan.sees, strict=True)
        ]
        return (
            f"{module}(torch.cat([{', '.join(flat)}], -1))" if flat[1:] else f"{module}({flat[0]})"
        )
