"""A convolution, told."""

from collections.abc import Sequence

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.convolution import ConvolutionSpec, convolution
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Block, Equation, LayerExplainer, Told, WeightUse
from neurosim.teaching.notation.formulas import number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# Of more channels than this, the layer's formula shows the first ones.
_MOST_CHANNELS = 3


class ConvolutionExplainer(LayerExplainer):
    name = tr_noop("convolution")
    factor = tr_noop("the filters")
    numpy_function = staticmethod(convolution)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        spec = _plan(trace_view, q.layer)
        weight = q._replace(kind="weight", unit=spec.column_of(q.unit))
        terms = [
            operand(weight._replace(source=row)) * operand(value)
            for row, value in enumerate(self.patch(trace_view, q))
            if value
        ]
        sentence = tr(
            "Multiply each value of the patch by the filter's weight that lies on it, add them "
            "up, and add the bias."
        )
        if len(terms) < spec.bias_row:
            sentence += " " + tr("The padding's zeros add nothing.")
        if spec.flips:
            sentence += " " + tr("The filter lies flipped.")
        return Told(sentence, explainer.with_bias(trace_view, weight, terms))

    def patch(self, trace_view: TraceView, q: Quantity) -> list[Quantity | None]:
        """For each of a filter's weights, what it multiplies in a cell's sum. None is padding."""
        spec = _plan(trace_view, q.layer)
        cells = (k if k is None else UnitAddress(spec.sources[0], k) for k in spec.patch(q.unit))
        return [place and trace_view.passed_on(place, q.example) for place in cells]

    def uses(self, trace_view: TraceView, weight: Quantity) -> list[WeightUse]:
        spec = _plan(trace_view, weight.layer)
        deltas = [weight._replace(kind="delta", unit=k, source=0) for k in spec.uses(weight.unit)]
        if weight.source == spec.bias_row:
            return [WeightUse(delta) for delta in deltas]
        return [
            WeightUse(
                delta, trace_view.passed_on(UnitAddress(spec.sources[0], cell), weight.example)
            )
            for delta, cell in zip(deltas, spec.swept(weight.source), strict=True)
            if cell is not None
        ]

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        spec = _plan(trace_view, layer)
        channel = place.unit * spec.input_shapes[0][0] // spec.widths[0]
        terms = [
            operand(Quantity("delta", layer, spec.uses(column)[position], example=example))
            * operand(Quantity("weight", layer, column, spec.row_at(channel, within), example))
            for column in range(spec.columns)
            for position, within in spec.windows_over(place.unit)
        ]
        if not terms:
            return Told(tr("No window covers this cell, so no error comes to it."), number(0))
        sentence = tr(
            "Wherever a filter covered {unit}, it takes its share of that δ, through the weight "
            "that lay on it.",
            unit=trace_view.formatter.unit_name(*place),
        )
        return Told(sentence, total(terms))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        formatter, spec = trace_view.formatter, _plan(trace_view, layer)
        q, n = Quantity("weight", layer, example=example), subscript(layer + 1)
        channels, padding = spec.input_shapes[0][0], spec.window.padding
        line: list[Block | str] = []
        for channel in range(min(channels, _MOST_CHANNELS)):
            source = explainer.passed_map(trace_view, spec.sources[0], example, channel, padding)
            line += ["+", source, "∗", _filter_as_it_lies(spec, q, channel)]
        if channels > _MOST_CHANNELS:
            line.append("+ …")
        sign = explainer.bias_sign(trace_view)
        line += [sign, [[q._replace(source=spec.bias_row)]]]
        notes = [explainer.stride_note(spec.window.stride)]
        if any(padding):
            notes.append(tr("The zeros around the map are its padding."))
        if spec.flips:
            notes.append(tr("The filter lies flipped."))
        symbols = f"{names[0]} ∗ {formatter.weight.upper()}{n} {sign} {formatter.bias}{n}"
        return Equation(symbols, [line[1:]], note=" ".join(notes))

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        assert isinstance(spec, ConvolutionSpec)
        flip, (_, stride, padding) = "[:, :, ::-1, ::-1]" * spec.flips, spec.window
        given = f"{names[0]}.reshape{spec.input_shapes[0]}, W{number}{flip}, B{number}"
        return [f"z = convolution({given}, stride={stride}, padding={padding}).ravel()"]

    def module(self, spec: LayerSpec) -> str:
        assert isinstance(spec, ConvolutionSpec)
        size, stride, padding = map(explainer.sides, spec.window)
        more = f", stride={stride}" * (stride != "1") + f", padding={padding}" * (padding != "0")
        return f"nn.Conv2d({spec.input_shapes[0][0]}, {spec.columns}, {size}{more})"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        assert isinstance(spec, ConvolutionSpec)
        filters = matrix[:-1].T.reshape(spec.written_shape)
        return {"weight": filters[..., ::-1, ::-1] if spec.flips else filters, "bias": matrix[-1]}


def _filter_as_it_lies(spec: ConvolutionSpec, weight: Quantity, channel: int) -> Block:
    """Return one channel of a filter, with each weight over the cell that it multiplies."""
    tall, wide = spec.window.size
    return explainer.grid(
        tall, wide, lambda y, x: weight._replace(source=spec.row_at(channel, y * wide + x))
    )


def _plan(trace_view: TraceView, layer: int) -> ConvolutionSpec:
    spec = trace_view.formatter.architecture.specs[layer]
    assert isinstance(spec, ConvolutionSpec)
    return spec
