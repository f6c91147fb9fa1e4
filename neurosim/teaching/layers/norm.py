"""Layer normalisation, told."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.norm import EPSILON, MEAN, NORMAL, SPREAD, layer_norm
from neurosim.language import show, subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Block, Equation, LayerExplainer, Told, some
from neurosim.teaching.notation.formulas import apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class NormExplainer(LayerExplainer):
    name = tr_noop("normalisation")
    offer = tr_noop("Add a normalisation after it")
    factor = tr_noop("the normalisation's slopes")
    numpy_function = staticmethod(layer_norm)
    words: ClassVar[Mapping[str, str]] = {
        MEAN.symbol: tr_noop("Mean"),
        SPREAD.symbol: tr_noop("Spread"),
        NORMAL.symbol: tr_noop("Normalised"),
    }

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        column = trace_view.formatter.architecture.specs[q.layer].column_of(q.unit)
        sentence = tr("Each normalised value has one weight and one bias, which are learned.")
        return Told(sentence, self.weighted(trace_view, q, column))

    def inner(self, trace_view: TraceView, q: Quantity) -> Told:
        spec = trace_view.formatter.architecture.specs[q.layer]
        inputs = [
            operand(trace_view.passed_on(place, q.example)) for place in _places(spec, q.unit)
        ]
        mean, spread = (operand(trace_view.inner(q, each)) for each in (MEAN, SPREAD))
        if q == mean.quantity:
            sentence = tr("μ is the mean of the values that come in for this example.")
            return Told(sentence, total(inputs) / spec.columns)
        if q == spread.quantity:
            sentence = tr("σ is their standard deviation. The tiny ε keeps it from being 0.")
            squares = total((value - mean) ** 2 for value in inputs)
            return Told(sentence, apply("root", squares / spec.columns + number(EPSILON, "ε")))
        sentence = tr("Take off the mean and divide by σ: the values now have mean 0 and spread 1.")
        return Told(sentence, (inputs[spec.column_of(q.unit)] - mean) / spread)

    def carried(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity:
        return trace_view.inner(q, NORMAL)

    def share(self, trace_view: TraceView, layer: int, place: UnitAddress, example: int) -> Told:
        spec = trace_view.formatter.architecture.specs[layer]
        units, own = spec.columns, spec.column_of(place.unit)
        deltas = [Quantity("delta", layer, k.unit, 0, example) for k in _places(spec, place.unit)]
        pulls = [
            operand(q) * operand(q._replace(kind="weight", unit=k)) for k, q in enumerate(deltas)
        ]
        normals = [operand(trace_view.inner(q, NORMAL)) for q in deltas]
        by_spread = total(pull * normal for pull, normal in zip(pulls, normals, strict=True))
        moved = pulls[own] - total(pulls) / units - normals[own] * by_spread / units
        sentence = tr(
            "{unit} moves its own normalised value, and through μ and σ all of the others.",
            unit=trace_view.formatter.unit_name(*place),
        )
        return Told(sentence, moved / operand(trace_view.inner(deltas[0], SPREAD)))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        formatter, spec = trace_view.formatter, trace_view.formatter.architecture.specs[layer]
        q, units = Quantity("weight", layer, example=example), some(spec.columns)
        n, sign = subscript(layer + 1), explainer.bias_sign(trace_view)
        normals = explainer.vector(trace_view.inner(q, NORMAL), "inner", units)
        mean, spread = (
            explainer.vector(trace_view.inner(q, k), "inner", [0]) for k in (MEAN, SPREAD)
        )
        inputs = explainer.passed(trace_view, spec.sources[0], example)
        if spec.outputs_sequence:
            mean, spread, normals = (
                explainer.inner_block(trace_view, layer, example, k) for k in spec.inner
            )
        lines: list[list[Block | str]] = [
            ["(", inputs, "−", mean, ") /", spread, "=", normals],
            [
                explainer.weights(q, [0], units),
                "×",
                normals,
                sign,
                explainer.weights(q, [1], units),
            ],
        ]
        symbols = f"{formatter.weight}{n} × ({names[0]} − μ) / σ {sign} {formatter.bias}{n}"
        mean_of = escape(tr("mean"))
        definitions = [
            f"μ = {mean_of}({names[0]})",
            f"σ = √({mean_of}(({names[0]} − μ)<sup>2</sup>) + {show(EPSILON, 6)})",
        ]
        note = tr("Each position has its own μ and σ.") if spec.outputs_sequence else ""
        return Equation(symbols, lines, definitions, note)

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = layer_norm({names[0]}, W{number}, B{number})"]

    def module(self, spec: LayerSpec) -> str:
        return f"nn.LayerNorm({spec.columns})"

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{module}({names[0]}{'.flatten(1)' * (len(spec.input_shapes[0]) == 3)})"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {"weight": matrix[0], "bias": matrix[1]}


def _places(spec: LayerSpec, unit: int) -> list[UnitAddress]:
    """What is normalised together with this unit."""
    return [UnitAddress(spec.sources[0], k) for k in spec.at(spec.position_of(unit))]
