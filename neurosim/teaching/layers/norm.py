"""The explanations and the exported code for layer normalisation."""

from collections.abc import Mapping, Sequence
from html import escape
from typing import ClassVar

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.layer import InnerValue
from neurosim.engine.layers.norm import EPSILON, MEAN, NORMAL, SPREAD, layer_norm
from neurosim.engine.layers.spec import Form
from neurosim.language import show, subscript, tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells, shown_indices
from neurosim.teaching.layers.explainer import Derivation, LayerExplainer, bias_sign, bias_symbol
from neurosim.teaching.notation.formulas import apply, number, operand, total
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class NormExplainer(LayerExplainer):
    """Explains layer normalisation."""

    name = tr_noop("normalisation")
    chain_rule_factor = tr_noop("the normalisation's slopes")
    numpy_function = staticmethod(layer_norm)
    add_entries: ClassVar[Mapping[Form, str]] = {
        "vector": tr_noop("Add a normalisation after it"),
        "sequence": tr_noop("A normalisation"),
    }
    inner_on_canvas = (MEAN, SPREAD)
    words: ClassVar[Mapping[str, str]] = {
        MEAN.symbol: tr_noop("Mean"),
        SPREAD.symbol: tr_noop("Spread"),
        NORMAL.symbol: tr_noop("Normalised"),
    }

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        column = trace_view.spec(q.layer).column_of(q.unit)
        sentence = tr("Each normalised value has one weight and one bias, which are learned.")
        return Derivation(sentence, self.weighted_sum(trace_view, q, column))

    def explain_inner(self, trace_view: TraceView, q: Quantity) -> Derivation:
        spec = trace_view.spec(q.layer)
        inputs = [
            operand(trace_view.passed_on(origin, q.example))
            for origin in _normalised_together(spec, q.unit)
        ]
        mean = operand(trace_view.inner(q, MEAN))
        spread = operand(trace_view.inner(q, SPREAD))
        if q == mean.quantity:
            sentence = tr("μ is the mean of the values that come in for this example.")
            return Derivation(sentence, total(inputs) / spec.columns)
        if q == spread.quantity:
            sentence = tr("σ is their standard deviation. The tiny ε keeps it from being 0.")
            squares = total((value - mean) ** 2 for value in inputs)
            return Derivation(
                sentence, apply("root", squares / spec.columns + number(EPSILON, "ε"))
            )
        sentence = tr("Take off the mean and divide by σ: the values now have mean 0 and spread 1.")
        return Derivation(sentence, (inputs[spec.column_of(q.unit)] - mean) / spread)

    def input_of_row(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity:
        return trace_view.inner(q, NORMAL)

    def explain_error(
        self, trace_view: TraceView, layer: int, origin: UnitAddress, example: int
    ) -> Derivation:
        spec = trace_view.spec(layer)
        count = spec.columns
        column = spec.column_of(origin.unit)
        units = spec.units_at(spec.position_of(origin.unit))
        deltas = [Quantity("delta", layer, unit, example=example) for unit in units]
        # With p = δ · weight, the error is (p − mean(p) − n · mean(p · n)) / σ.
        products = [
            operand(delta) * operand(delta._replace(kind="weight", unit=index))
            for index, delta in enumerate(deltas)
        ]
        normals = [operand(trace_view.inner(delta, NORMAL)) for delta in deltas]
        through_mean = total(products) / count
        weighted = total(p * n for p, n in zip(products, normals, strict=True))
        through_spread = normals[column] * weighted / count
        spread = operand(trace_view.inner(deltas[0], SPREAD))
        sentence = tr(
            "{unit} moves its own normalised value, and through μ and σ all of the others.",
            unit=trace_view.formatter.unit_name(*origin),
        )
        return Derivation(sentence, (products[column] - through_mean - through_spread) / spread)

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)

        def values_of(inner: InnerValue) -> MatrixCells:
            if spec.outputs_sequence:
                return blocks.inner_values(trace_view, layer, example, inner)
            first = trace_view.inner(Quantity("sum", layer, example=example), inner)
            units = shown_indices(1 if inner.is_shared else spec.columns)
            return blocks.vector(first, "inner", units)

        inputs = blocks.outputs(trace_view, spec.sources[0], example)
        weights = blocks.weights(trace_view, layer, example, range(1))
        biases = blocks.weights(trace_view, layer, example, range(1, 2))
        sign = bias_sign(trace_view)
        lines: list[list[MatrixCells | str]] = [
            ["(", inputs, "−", values_of(MEAN), ") /", values_of(SPREAD), "=", values_of(NORMAL)],
            [weights, "×", values_of(NORMAL), sign, biases],
        ]
        (x,) = names
        weight = trace_view.formatter.weight + subscript(layer + 1)
        symbols = f"{weight} × ({x} − μ) / σ {sign} {bias_symbol(trace_view, layer)}"
        mean = escape(tr("mean"))
        definitions = [
            f"μ = {mean}({x})",
            f"σ = √({mean}(({x} − μ)<sup>2</sup>) + {show(EPSILON, 6)})",
        ]
        note = tr("Each position has its own μ and σ.") if spec.outputs_sequence else ""
        return Equation(symbols, lines, definitions, note)

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = layer_norm({names[0]}, W{number}, B{number})"]

    def torch_module(self, spec: LayerSpec) -> str:
        return f"nn.LayerNorm({spec.columns})"

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        reads_maps = len(spec.input_shapes[0]) == 3
        return f"{module}({names[0]}.flatten(1))" if reads_maps else f"{module}({names[0]})"


def _normalised_together(spec: LayerSpec, unit: int) -> list[UnitAddress]:
    """Return the source's units over which a unit's mean and spread are taken."""
    return [UnitAddress(spec.sources[0], other) for other in spec.units_at(spec.position_of(unit))]
