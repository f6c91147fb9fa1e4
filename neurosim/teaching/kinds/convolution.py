"""A convolution, told."""

from collections.abc import Sequence

from neurosim.engine.layers import Place, Plan
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.pencil import Array
from neurosim.language import later, subscript, tr
from neurosim.teaching.formulas import number, operand, total
from neurosim.teaching.kinds import telling
from neurosim.teaching.kinds.telling import Block, Equation, Telling, Told, Use
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.working import Working

# Of more channels than this, the layer's formula shows the first ones.
_MOST_CHANNELS = 3


class ConvolutionTelling(Telling):
    name = later("convolution")
    factor = later("the filters")
    numpy_function = """def convolution(maps, weights, biases, stride, padding):
    maps = np.pad(maps, [(0, 0), (padding[0], padding[0]), (padding[1], padding[1])])
    patches = np.lib.stride_tricks.sliding_window_view(maps, weights.shape[2:], axis=(1, 2))
    patches = patches[:, :: stride[0], :: stride[1]]
    return np.einsum("cyxij,fcij->fyx", patches, weights) + biases[:, None, None]"""

    def sum(self, working: Working, q: Quantity) -> Told:
        plan = _plan(working, q.layer)
        weight = q._replace(kind="weight", unit=plan.column_of(q.unit))
        terms = [
            operand(weight._replace(source=row)) * operand(value)
            for row, value in enumerate(self.patch(working, q))
            if value
        ]
        sentence = tr(
            "Multiply each value of the patch by the filter's weight that lies on it, add them "
            "up, and add the bias."
        )
        if len(terms) < plan.bias:
            sentence += " " + tr("The padding's zeros add nothing.")
        if plan.flips:
            sentence += " " + tr("The filter lies flipped.")
        return Told(sentence, telling.with_bias(working, weight, terms))

    def patch(self, working: Working, q: Quantity) -> list[Quantity | None]:
        """For each of a filter's weights, what it multiplies in a cell's sum. None is padding."""
        plan = _plan(working, q.layer)
        cells = (k if k is None else Place(plan.reads[0], k) for k in plan.patch(q.unit))
        return [place and working.passed_on(place, q.example) for place in cells]

    def uses(self, working: Working, weight: Quantity) -> list[Use]:
        plan = _plan(working, weight.layer)
        deltas = [weight._replace(kind="delta", unit=k, source=0) for k in plan.uses(weight.unit)]
        if weight.source == plan.bias:
            return [Use(delta) for delta in deltas]
        return [
            Use(delta, working.passed_on(Place(plan.reads[0], cell), weight.example))
            for delta, cell in zip(deltas, plan.swept(weight.source), strict=True)
            if cell is not None
        ]

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        plan = _plan(working, layer)
        channel = place.unit * plan.sees[0][0] // plan.widths[0]
        terms = [
            operand(Quantity("delta", layer, plan.uses(column)[position], example=example))
            * operand(Quantity("weight", layer, column, plan.row_at(channel, within), example))
            for column in range(plan.columns)
            for position, within in plan.over(place.unit)
        ]
        if not terms:
            return Told(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = tr(
            "Wherever a filter covered {unit}, it takes its share of that δ, through the weight "
            "that lay on it.",
            unit=working.book.unit_name(*place),
        )
        return Told(sentence, total(terms))

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        book, plan = working.book, _plan(working, layer)
        q, n = Quantity("weight", layer, example=example), subscript(layer + 1)
        channels, padding = plan.sees[0][0], plan.window.padding
        line: list[Block | str] = []
        for channel in range(min(channels, _MOST_CHANNELS)):
            source = telling.passed_map(working, plan.reads[0], example, channel, padding)
            line += ["+", source, "∗", _filter_as_it_lies(plan, q, channel)]
        if channels > _MOST_CHANNELS:
            line.append("+ …")
        sign = telling.bias_sign(working)
        line += [sign, [[q._replace(source=plan.bias)]]]
        notes = [telling.stride_note(plan.window.stride)]
        if any(padding):
            notes.append(tr("The zeros around the map are its padding."))
        if plan.flips:
            notes.append(tr("The filter lies flipped."))
        symbols = f"{names[0]} ∗ {book.weight.upper()}{n} {sign} {book.bias}{n}"
        return Equation(symbols, [line[1:]], note=" ".join(notes))

    def python(self, plan: Plan, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(plan, ConvolutionPlan)
        flip, (_, stride, padding) = "[:, :, ::-1, ::-1]" * plan.flips, plan.window
        given = f"{names[0]}.reshape{plan.sees[0]}, W{number}{flip}, B{number}"
        return [f"z = convolution({given}, stride={stride}, padding={padding}).ravel()"]

    def module(self, plan: Plan) -> str:
        assert isinstance(plan, ConvolutionPlan)
        size, stride, padding = map(telling.sides, plan.window)
        more = f", stride={stride}" * (stride != "1") + f", padding={padding}" * (padding != "0")
        return f"nn.Conv2d({plan.sees[0][0]}, {plan.columns}, {size}{more})"

    def parameters(self, plan: Plan, matrix: Array) -> dict[str, Array]:
        assert isinstance(plan, ConvolutionPlan)
        filters = matrix[:-1].T.reshape(plan.written_shape)
        return {"weight": filters[..., ::-1, ::-1] if plan.flips else filters, "bias": matrix[-1]}


def _filter_as_it_lies(plan: ConvolutionPlan, weight: Quantity, channel: int) -> Block:
    """Return one channel of a filter, with each weight over the cell that it multiplies."""
    tall, wide = plan.window.size
    return telling.grid(
        tall, wide, lambda y, x: weight._replace(source=plan.row_at(channel, y * wide + x))
    )


def _plan(working: Working, layer: int) -> ConvolutionPlan:
    plan = working.book.shape.plans[layer]
    assert isinstance(plan, ConvolutionPlan)
    return plan
