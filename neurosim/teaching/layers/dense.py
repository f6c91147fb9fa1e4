"""A dense layer, told."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.dense import dense
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Block, Equation, LayerExplainer, Told, some
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView


class DenseExplainer(LayerExplainer):
    name = tr_noop("dense")
    factor = tr_noop("the weights")
    numpy_function = staticmethod(dense)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
        sentence = (
            tr("Multiply each input by its weight, add them up, and take off the threshold.")
            if trace_view.formatter.notation.threshold
            else tr("Multiply each input by its weight, add them up, and add the bias.")
        )
        column = trace_view.formatter.architecture.specs[q.layer].column_of(q.unit)
        return Told(sentence, self.weighted(trace_view, q, column))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        formatter, spec = trace_view.formatter, trace_view.formatter.architecture.specs[layer]
        q, units = Quantity("weight", layer, example=example), some(spec.columns)
        n, sign = subscript(layer + 1), explainer.bias_sign(trace_view)
        joined = names[0] if len(names) == 1 else f"[{' &nbsp;'.join(names)}]"
        inputs = (
            [explainer.passed(trace_view, k, example) for k in spec.sources]
            if spec.outputs_sequence
            else [explainer.read(trace_view, spec.origins, example)]
        )
        line: list[Block | str] = [
            *inputs,
            "·",
            *(explainer.weights(q, some(spec.bias_row), units), sign),
            explainer.weights(q, [spec.bias_row], units),
        ]
        return Equation(
            f"{joined} · {formatter.weight.upper()}{n} {sign} {formatter.bias}{n}", [line]
        )

    def slopes(
        self, trace_view: TraceView, layer: int, places: Sequence[UnitAddress | None]
    ) -> Block:
        spec = trace_view.formatter.architecture.specs[layer]
        rows = [place and spec.rows_from(place)[0] for place in places]
        return explainer.weights(Quantity("weight", layer), rows, some(spec.units))

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        inputs = names[0] if len(names) == 1 else f"np.concatenate([{', '.join(names)}], -1)"
        call = f"z = dense(x, W{number}, B{number})"
        # The lines that settle ties read the inputs from x too.
        return [call] if inputs == "x" else [f"x = {inputs}", call]

    def module(self, spec: LayerSpec) -> str:
        return f"nn.Linear({spec.bias_row}, {spec.columns})"

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        flat = [
            name + ".flatten(1)" * (len(k) == 3)
            for name, k in zip(names, spec.input_shapes, strict=True)
        ]
        return (
            f"{module}(torch.cat([{', '.join(flat)}], -1))" if flat[1:] else f"{module}({flat[0]})"
        )
