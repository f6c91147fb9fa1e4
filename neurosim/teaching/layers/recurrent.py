"""The explanations and the exported code for a recurrent layer."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.recurrent import recurrent
from neurosim.engine.layers.spec import Form
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import blocks
from neurosim.teaching.layers.blocks import Equation, MatrixCells
from neurosim.teaching.layers.explainer import (
    Derivation,
    LayerExplainer,
    Misreading,
    bias_sign,
    bias_symbol,
    matrix_symbol,
    row_order_note,
)
from neurosim.teaching.layers.menus import Replacement
from neurosim.teaching.notation.quantities import NotationFormatter, Quantity
from neurosim.teaching.notation.trace_view import TraceView

# In a line of exported code, the exporter replaces this by the layer's activation of z.
ACTIVATION = "ACTIVATION"
# nn.RNN has only these activations.
_IN_PYTORCH = ("tanh", "relu")
_RECURRENT = """class Recurrent(nn.RNN):
    def __init__(self, inputs, units, activation):
        super().__init__(inputs, units)
        self.activation = activation

    def forward(self, x):
        state, states = x.new_zeros(len(x), self.hidden_size), []
        for now in x.unbind(1):
            z = now @ self.weight_ih_l0.T + state @ self.weight_hh_l0.T
            states.append(state := self.activation(z + self.bias_ih_l0 + self.bias_hh_l0))
        return torch.stack(states, 1), state"""


class RecurrentExplainer(LayerExplainer):
    """Explains a recurrent layer."""

    name = tr_noop("recurrent")
    chain_rule_factor = tr_noop("the weights")
    numpy_function: Callable[..., Array] = staticmethod(recurrent)

    add_entries: ClassVar[Mapping[Form, str]] = {"sequence": tr_noop("A recurrent layer")}
    replacement = Replacement("lstm", tr_noop("Make it an LSTM"))

    def explain_sum(self, trace_view: TraceView, q: Quantity) -> Derivation:
        column, position = divmod(q.unit, trace_view.formatter.architecture.sequence_length)
        sentence = (
            tr(
                "Weigh this position's inputs and the layer's own outputs of the position "
                "before, add them up, and add the bias."
            )
            if position
            else tr(
                "At the first position the layer remembers nothing, so only the inputs and the "
                "bias count."
            )
        )
        return Derivation(sentence, self.weighted_sum(trace_view, q, column))

    def input_of_row(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity | None:
        spec = trace_view.spec(q.layer)
        if row < spec.widths[0]:
            return super().input_of_row(trace_view, q, row)
        position = spec.position_of(q.unit)
        if position == 0:
            return None
        earlier_unit = spec.units_of_column(row - spec.widths[0])[position - 1]
        return q._replace(kind="output", unit=earlier_unit, source=0)

    def explain_recurrent_error(self, trace_view: TraceView, q: Quantity) -> Derivation | None:
        spec = trace_view.spec(q.layer)
        if spec.position_of(q.unit) + 1 == trace_view.trace.lengths[q.example]:
            return None
        sentence = tr(
            "The next position read this output, so its δ come back through the layer's own "
            "weights."
        )
        row = spec.widths[0] + spec.column_of(q.unit)
        return Derivation(
            sentence, self.error_through_row(trace_view, q._replace(unit=q.unit + 1), row)
        )

    def misreadings(self, trace_view: TraceView, q: Quantity) -> list[Misreading]:
        if trace_view.spec(q.layer).position_of(q.unit) == 0:
            return []

        def unless_remembered(value: Quantity) -> Quantity | None:
            is_own_output = value.kind == "output" and value.layer == q.layer
            return None if is_own_output else value

        hint = tr("Have you counted the outputs of the position before?")
        return [Misreading("no memory", hint, unless_remembered)]

    def equation(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.spec(layer)
        symbols, matrices = self.recurrence(
            trace_view, layer, names[0], example, range(spec.columns)
        )
        inputs = blocks.outputs(trace_view, spec.sources[0], example)
        lines = [blocks.named_line((names[0], inputs), *matrices)]
        note = tr("Each row is a position t. Before the first, the layer's outputs are 0.")
        return Equation(symbols, lines, note=note, is_by_name=True)

    def recurrence(
        self,
        trace_view: TraceView,
        layer: int,
        input_name: str,
        example: int,
        columns: range,
        superscript: str = "",
    ) -> tuple[str, list[tuple[str, MatrixCells]]]:
        """Return the sums that these columns make, in symbols, and their named matrices."""
        spec = trace_view.spec(layer)
        suffix = f"<sup>{superscript}</sup>" if superscript else ""
        of_inputs = matrix_symbol(trace_view, layer) + suffix
        of_state = f"U{subscript(layer + 1)}{suffix}"
        bias = bias_symbol(trace_view, layer) + suffix
        rows_by_name = {
            of_inputs: range(spec.widths[0]),
            of_state: range(spec.widths[0], spec.bias_row),
            bias: range(spec.bias_row, spec.rows),
        }
        matrices = [
            (name, blocks.weights(trace_view, layer, example, rows, columns))
            for name, rows in rows_by_name.items()
        ]
        state = f"h<sup>({layer + 1})</sup>[t−1]"
        products = f"{input_name}[t] · {of_inputs} + {state} · {of_state}"
        return f"{products} {bias_sign(trace_view)} {bias}", matrices

    def numpy_lines(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = recurrent({names[0]}, W{number}, B{number}, lambda z: {ACTIVATION})"]

    def torch_module(self, spec: LayerSpec) -> str:
        sizes = f"{spec.widths[0]}, {spec.output_shape[0]}"
        name = spec.activation_of(0)
        if name in _IN_PYTORCH:
            return f'nn.RNN({sizes}, nonlinearity="{name}", batch_first=True)'
        return f"Recurrent({sizes}, lambda z: {ACTIVATION})"

    def torch_call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{module}({names[0]})[0]"

    def torch_parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        return {
            "weight_ih_l0": matrix[: spec.widths[0]].T,
            "weight_hh_l0": matrix[spec.widths[0] : -1].T,
            # PyTorch adds two biases, where this layer has one.
            "bias_ih_l0": matrix[-1],
            "bias_hh_l0": 0 * matrix[-1],
        }

    def torch_source(self, spec: LayerSpec) -> str:
        return _RECURRENT if self.torch_module(spec).startswith("Recurrent") else ""

    def title(self, activations: Sequence[str]) -> str:
        return ", ".join([tr(self.name), *activations])

    def worksheet_notes(
        self, formatter: NotationFormatter, layer: int, has_row_per_unit: bool
    ) -> list[str]:
        notes = [tr("before the first position, a recurrent layer holds 0")]
        return [*notes, row_order_note(formatter, layer)] if has_row_per_unit else notes

    def dropout_notes(self) -> list[str]:
        note = tr("The next position reads the layer's outputs before dropout.")
        return [*super().dropout_notes(), note]
