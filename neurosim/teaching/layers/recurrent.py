"""A recurrent layer, told."""

from collections.abc import Callable, Sequence

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.recurrent import recurrent
from neurosim.language import subscript, tr, tr_noop
from neurosim.teaching.layers import explainer
from neurosim.teaching.layers.explainer import Block, Equation, LayerExplainer, Told
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView

# In a script's line, it stands for the layer's activation of z.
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
    name = tr_noop("recurrent")
    factor = tr_noop("the weights")
    numpy_function: Callable[..., Array] = staticmethod(recurrent)

    def sum(self, trace_view: TraceView, q: Quantity) -> Told:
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
        return Told(sentence, self.weighted(trace_view, q, column))

    def carried(self, trace_view: TraceView, q: Quantity, row: int) -> Quantity | None:
        spec = trace_view.formatter.architecture.specs[q.layer]
        if (own := row - spec.widths[0]) < 0:
            return super().carried(trace_view, q, row)
        position = spec.position_of(q.unit)
        return (
            q._replace(kind="output", unit=spec.uses(own)[position - 1], source=0)
            if position
            else None
        )

    def own_share(self, trace_view: TraceView, q: Quantity) -> Told | None:
        spec = trace_view.formatter.architecture.specs[q.layer]
        if spec.position_of(q.unit) + 1 == trace_view.trace.lengths[q.example]:
            return None
        sentence = tr(
            "The next position read this output, so its δ come back through the layer's own "
            "weights."
        )
        row = spec.widths[0] + spec.column_of(q.unit)
        return Told(sentence, self.handed(trace_view, q._replace(unit=q.unit + 1), row))

    def sums(
        self, trace_view: TraceView, layer: int, names: Sequence[str], example: int
    ) -> Equation:
        spec = trace_view.formatter.architecture.specs[layer]
        symbols, matrices = self.recurrence(
            trace_view, layer, names[0], example, range(spec.columns)
        )
        inputs = explainer.passed(trace_view, spec.sources[0], example)
        lines = [explainer.named((names[0], inputs), *matrices)]
        note = tr("Each row is a position t. Before the first, the layer's outputs are 0.")
        return Equation(symbols, lines, note=note, is_by_name=True)

    def recurrence(
        self,
        trace_view: TraceView,
        layer: int,
        read: str,
        example: int,
        columns: range,
        mark: str = "",
    ) -> tuple[str, list[tuple[str, Block]]]:
        """Return the sums that these columns make, in symbols, and their named matrices."""
        formatter, spec = trace_view.formatter, trace_view.formatter.architecture.specs[layer]
        suffix = subscript(layer + 1) + (f"<sup>{mark}</sup>" if mark else "")
        of_inputs, of_state, bias = (
            k + suffix for k in (formatter.weight.upper(), "U", formatter.bias)
        )
        rows = {
            of_inputs: range(spec.widths[0]),
            of_state: range(spec.widths[0], spec.bias_row),
            bias: range(spec.bias_row, spec.rows),
        }
        matrices = [
            (name, explainer.matrices(trace_view, layer, example, own, columns))
            for name, own in rows.items()
        ]
        state, sign = f"h<sup>({layer + 1})</sup>[t−1]", explainer.bias_sign(trace_view)
        return f"{read}[t] · {of_inputs} + {state} · {of_state} {sign} {bias}", matrices

    def python(self, spec: LayerSpec, number: int, names: Sequence[str]) -> list[str]:
        return [f"z = recurrent({names[0]}, W{number}, B{number}, lambda z: {ACTIVATION})"]

    def module(self, spec: LayerSpec) -> str:
        sizes, name = f"{spec.widths[0]}, {spec.output_shape[0]}", spec.activation_of(0)
        if name in _IN_PYTORCH:
            return f'nn.RNN({sizes}, nonlinearity="{name}", batch_first=True)'
        return f"Recurrent({sizes}, lambda z: {ACTIVATION})"

    def call(self, spec: LayerSpec, module: str, names: Sequence[str]) -> str:
        return f"{module}({names[0]})[0]"

    def parameters(self, spec: LayerSpec, matrix: Array) -> dict[str, Array]:
        inputs, own = matrix[: spec.widths[0]].T, matrix[spec.widths[0] : -1].T
        biases = {"bias_ih_l0": matrix[-1], "bias_hh_l0": 0 * matrix[-1]}
        return {"weight_ih_l0": inputs, "weight_hh_l0": own} | biases

    def torch_source(self, spec: LayerSpec) -> str:
        return _RECURRENT * self.module(spec).startswith("Recurrent")
