"""The explanations and the exported code for a dense layer."""

from collections.abc import Sequence

from neurosim.engine.layers import LayerSpec, UnitAddress
from neurosim.engine.layers.dense import dense
from neurosim.language import tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells, shown_indices
from neurosim.teaching.layers.explainer import (
    Derivation,
    LayerExplainer,
    bias_sign,
    bias_symbol,
    matrix_symbol,
    row_order_note,
)
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class DenseExplainer(LayerExplainer):
    """Explains a dense layer."""

    name = tr_noop("dense")
    chain_rule_factor = tr_noop("the weights")
    numpy_function = staticmethod(dense)

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        sentence = (
            tr("Multiply each input by its weight, add them up, and take off the threshold.")
            if trace_view.formatter.notation.threshold
            else tr("Multiply each input by its weight, add them up, and add the bias.")
        )
        column = trace_view.spec(q.layer).column_of(q.unit)
        return Derivation(sentence, self.weighted_sum(trace_view, q, column))

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)
        if spec.outputs_sequence:
            inputs = [blocks.outputs(trace_view, source, example) for source in spec.sources]
        else:
            inputs = [blocks.outputs_of_units(trace_view, spec.origins, example)]
        weights = blocks.weights(trace_view, layer, example, range(spec.bias_row))
        biases = blocks.weights(trace_view, layer, example, range(spec.bias_row, spec.rows))
        sign = bias_sign(trace_view)
        joined = names[0] if len(names) == 1 else f"[{' &nbsp;'.join(names)}]"
        product = f"{joined} · {matrix_symbol(trace_view, layer)}"
        symbols = f"{product} {sign} {bias_symbol(trace_view, layer)}"
        return Equation(symbols, [[*inputs, "·", weights, sign, biases]])

    def jacobian(
        self, trace_view: TraceView, layer: int, origins: Sequence[UnitAddress | None]
    ) -> MatrixCells:
        spec = trace_view.spec(layer)
        rows = [None if origin is None else spec.rows_from(origin)[0] for origin in origins]
        return blocks.weights_at(Quantity("weight", layer), rows, shown_indices(spec.units))

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        inputs = names[0] if len(names) == 1 else f"np.concatenate([{', '.join(names)}], -1)"
        call = f"z = dense(x, W{number}, B{number})"
        # The lines that settle ties read the inputs from x too.
        return [call] if inputs == "x" else [f"x = {inputs}", call]

    def table_words(self, spec: LayerSpec) -> list[str]:
        """Return nothing, since a layer is taken to be dense unless its title says otherwise."""
        return []

    def module_title(self, formatter: NotationFormatter, layer: int) -> str:
        return formatter.layer_name(layer)

    def torch_module(self, spec: LayerSpec) -> str:
        return f"nn.Linear({spec.bias_row}, {spec.columns})"

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        flat = [
            f"{name}.flatten(1)" if len(shape) == 3 else name
            for name, shape in zip(names, spec.input_shapes, strict=True)
        ]
        if len(flat) == 1:
            return f"{module}({flat[0]})"
        return f"{module}(torch.cat([{', '.join(flat)}], -1))"

    def worksheet_notes(
        self, formatter: NotationFormatter, layer: int, has_row_per_unit: bool
    ) -> list[str]:
        has_skip = len(formatter.architecture.specs[layer].sources) > 1
        return [row_order_note(formatter, layer)] if has_row_per_unit and has_skip else []
