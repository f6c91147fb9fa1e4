"""Layer normalisation, told."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.layers import Place, Plan
from neurosim.engine.layers.norm import EPSILON, MEAN, NORMAL, SPREAD
from neurosim.engine.pencil import Array
from neurosim.language import later, show, subscript, tr
from neurosim.teaching.formulas import apply, number, operand, total
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told, some
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working


class NormTelling(Telling):
    name = later("normalisation")
    offer = later("Add a normalisation after it")
    factor = later("the normalisation's slopes")
    words: ClassVar[Mapping[str, str]] = {
        MEAN.symbol: later("Mean"),
        SPREAD.symbol: later("Spread"),
        NORMAL.symbol: later("Normalised"),
    }

    def sum(self, working: Working, q: Quantity) -> Told:
        column = working.book.shape.plans[q.layer].column_of(q.unit)
        sentence = tr("Each normalised value has one weight and one bias, which are learned.")
        return Told(sentence, self.weighted(working, q, column))

    def inner(self, working: Working, q: Quantity) -> Told:
        plan = working.book.shape.plans[q.layer]
        inputs = [operand(working.passed_on(place, q.example)) for place in _places(plan, q.unit)]
        mean, spread = (operand(working.inner(q, each)) for each in (MEAN, SPREAD))
        if q == mean.quantity:
            sentence = tr("μ is the mean of the values that come in for this example.")
            return Told(sentence, total(inputs) / plan.columns)
        if q == spread.quantity:
            sentence = tr("σ is their standard deviation. The tiny ε keeps it from being 0.")
            squares = total((value - mean) ** 2 for value in inputs)
            return Told(sentence, apply("root", squares / plan.columns + number(EPSILON, "ε")))
        sentence = tr("Take off the mean and divide by σ: the values now have mean 0 and spread 1.")
        return Told(sentence, (inputs[plan.column_of(q.unit)] - mean) / spread)

    def carried(self, working: Working, q: Quantity, row: int) -> Quantity:
        return working.inner(q, NORMAL)

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        plan = working.book.shape.plans[layer]
        units, own = plan.columns, plan.column_of(place.unit)
        deltas = [Quantity("delta", layer, k.unit, 0, example) for k in _places(plan, place.unit)]
        pulls = [
            operand(q) * operand(q._replace(kind="weight", unit=k)) for k, q in enumerate(deltas)
        ]
        normals = [operand(working.inner(q, NORMAL)) for q in deltas]
        by_spread = total(pull * normal for pull, normal in zip(pulls, normals, strict=True))
        moved = pulls[own] - total(pulls) / units - normals[own] * by_spread / units
        sentence = tr(
            "{unit} moves its own normalised value, and through μ and σ all of the others.",
            unit=working.book.unit_name(*place),
        )
        return Told(sentence, moved / operand(working.inner(deltas[0], SPREAD)))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        book, plan = working.book, working.book.shape.plans[layer]
        q, units = Quantity("weight", layer, example=example), some(plan.columns)
        n, sign = subscript(layer + 1), telling.bias_sign(working)
        normals = telling.vector(working.inner(q, NORMAL), "inner", units)
        mean, spread = (telling.vector(working.inner(q, k), "inner", [0]) for k in (MEAN, SPREAD))
        inputs = telling.passed(working, plan.reads[0], example)
        if plan.gives_sequence:
            mean, spread, normals = (
                telling.inner_block(working, layer, example, k) for k in plan.inner
            )
        lines: list[list[Block | str]] = [
            ["(", inputs, "−", mean, ") /", spread, "=", normals],
            [telling.weights(q, [0], units), "×", normals, sign, telling.weights(q, [1], units)],
        ]
        symbols = f"{book.weight}{n} × ({names[0]} − μ) / σ {sign} {book.bias}{n}"
        mean_of = escape(tr("mean"))
        definitions = [
            f"μ = {mean_of}({names[0]})",
            f"σ = √({mean_of}(({names[0]} − μ)<sup>2</sup>) + {show(EPSILON, 6)})",
        ]
        note = tr("Each position has its own μ and σ.") if plan.gives_sequence else ""
        return Equation(symbols, lines, definitions, note)

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        (x,) = names
        return [
            f"mean, variance = {x}.mean(-1, keepdims=True), {x}.var(-1, keepdims=True)",
            f"n = ({x} - mean) / np.sqrt(variance + {EPSILON})",
            f"z = W{number} * n + B{number}",
        ]

    def module(self, plan: Plan) -> str:
        return f"nn.LayerNorm({plan.columns})"

    def call(self, plan: Plan, module: str, names: Sequence[str]) -> str:
        return f"{module}({names[0]}{'.flatten(1)' * (len(plan.sees[0]) == 3)})"

    def parameters(self, plan: Plan, matrix: Array) -> dict[str, Array]:
        return {"weight": matrix[0], "bias": matrix[1]}


def _places(plan: Plan, unit: int) -> list[Place]:
    """What is normalised together with this unit."""
    return [Place(plan.reads[0], k) for k in plan.at(plan.position_of(unit))]
