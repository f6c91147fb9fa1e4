"""A dense layer, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.language import later, subscript, tr
from neurosim.teaching.formulas import operand, total
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told, some
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class DenseTelling(Telling):
    name = later("dense")
    factor = later("the weights")
    torch_maker = """def dense(weights, biases):
    layer = nn.Linear(*weights.shape, dtype=torch.float64)
    layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})
    return layer"""

    def sum(self, working: Working, q: Quantity) -> Told:
        sources = range(working.book.shape.plans[q.layer].bias)
        links = (q._replace(kind="weight", source=source) for source in sources)
        terms = [operand(link) * operand(self.carried(working, link)) for link in links]
        sentence = (
            tr("Multiply each input by its weight, add them up, and take off the threshold.")
            if working.book.notation.threshold
            else tr("Multiply each input by its weight, add them up, and add the bias.")
        )
        return Told(sentence, telling.with_bias(working, q, terms))

    def carried(self, working: Working, weight: Quantity) -> Quantity:
        origin = working.book.shape.plans[weight.layer].origins[weight.source]
        return working.passed_on(origin, weight.example)

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        plan = working.book.shape.plans[layer]
        (row,) = plan.rows_from(place)
        links = [Quantity("weight", layer, unit, row, example) for unit in range(plan.units)]
        sentence = tr(
            "{unit} takes its share of each δ above it, through the weight that joins them.",
            unit=working.book.unit_name(*place),
        )
        terms = (operand(w._replace(kind="delta", source=0)) * operand(w) for w in links)
        return Told(sentence, total(terms))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        book, plan = working.book, working.book.shape.plans[layer]
        q, units = Quantity("weight", layer, example=example), some(plan.units)
        n, sign = subscript(layer + 1), telling.bias_sign(working)
        joined = names[0] if len(names) == 1 else f"[{' &nbsp;'.join(names)}]"
        line: list[Block | str] = [
            *(telling.read(working, plan.origins, example), "·"),
            *(telling.weights(q, some(plan.bias), units), sign),
            telling.weights(q, [plan.bias], units),
        ]
        return Equation(f"{joined} · {book.weight.upper()}{n} {sign} {book.bias}{n}", [line])

    def slopes(self, working: Working, layer: int, places: Sequence[Place | None]) -> Block:
        plan = working.book.shape.plans[layer]
        rows = [place and plan.rows_from(place)[0] for place in places]
        return telling.weights(Quantity("weight", layer), rows, some(plan.units))

    def python(self, plan: Plan, number: int, names: Sequence[str], torch: bool) -> list[str]:
        join = "torch.cat" if torch else "np.concatenate"
        inputs = names[0] if len(names) == 1 else f"{join}([{', '.join(names)}], -1)"
        lines = [] if inputs == "x" else [f"x = {inputs}"]
        return [*lines, f"z = self.layer{number}(x)" if torch else f"z = x @ W{number} + B{number}"]
