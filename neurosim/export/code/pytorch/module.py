"""Writes a network as the source of a PyTorch `nn.Module`, with the canvas's names for its layers.

Exported scripts hold this source, and the window's code view shows it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.spelling import fold
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import Form
from neurosim.export.code.expressions import activation_source, output_variable, with_sums
from neurosim.export.code.literals import array_literal
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Notation
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.explainer import LENGTHS
from neurosim.teaching.layers.recurrent import ACTIVATION
from neurosim.teaching.notation.formulas import PENCIL_DECIMALS
from neurosim.teaching.notation.quantities import NotationFormatter

LOAD_WEIGHTS = (
    "model.load_state_dict({name: torch.tensor(values) for name, values in WEIGHTS.items()})"
)

_ON_PAPER = '''def on_paper(z):
    """{about}"""
    return z + (z.round(decimals={decimals}) - z).detach()'''

# The axis along which a batch has its units or its maps, and the index that spans the earlier axes.
_UNIT_AXES: dict[Form, tuple[int, str]] = {
    "vector": (-1, "..."),
    "sequence": (-1, "..."),
    "maps": (1, ":"),
}


class CodeLine(NamedTuple):
    """One line of the module's source."""

    text: str
    # The layer that it belongs to, if any.
    layer: int | None = None


class ModuleWriter:
    """Writes the class `Network`, whose `forward` returns the last layer's sums for a batch."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.architecture = compiled.architecture
        # The module's attribute for each layer, such as "hidden_1".
        self.names = _attribute_names(compiled)
        # The probability of dropout by layer, beginning with the inputs.
        self._dropout = dict(enumerate(compiled.training_setup.dropout, INPUTS))
        self._forward = list(self._forward_lines())
        # Whether `forward` also takes the lengths of the sequences.
        self.takes_lengths = any(LENGTHS in line.text for line in self._forward)

    def lines(self) -> Iterator[CodeLine]:
        """Yield the class, and then the functions and classes that it needs."""
        constructor = list(self._constructor_lines())
        yield CodeLine("class Network(nn.Module):")
        yield CodeLine("    def __init__(self):")
        yield CodeLine("        super().__init__()")
        yield from (line._replace(text=f"        {line.text}") for line in constructor)
        yield CodeLine("")
        parameters = f"x, {LENGTHS}" if self.takes_lengths else "x"
        yield CodeLine(f"    def forward(self, {parameters}):")
        yield from (line._replace(text=f"        {line.text}") for line in self._forward)
        sources = [EXPLAINERS[spec.kind].torch_source(spec) for spec in self.architecture.specs]
        if any("on_paper(" in line.text for line in (*constructor, *self._forward)):
            about = tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
            sources.append(_ON_PAPER.format(about=about, decimals=PENCIL_DECIMALS))
        for source in filter(None, dict.fromkeys(sources)):
            yield from map(CodeLine, f"\n\n{source}".split("\n"))

    def source(self) -> str:
        return "\n".join(line.text for line in self.lines())

    def parameters(self, flat: Array) -> dict[str, Array]:
        """Return the flat parameters as PyTorch's `state_dict` names and shapes them."""
        matrices = self.architecture.matrices(floats(flat))
        arrays = {}
        for name, spec, matrix in zip(self.names, self.architecture.specs, matrices, strict=True):
            if spec.rows:
                for key, values in EXPLAINERS[spec.kind].torch_parameters(spec, matrix).items():
                    arrays[f"{name}.{key}"] = np.ascontiguousarray(values)
        return arrays

    def weights_source(self, flat: Array) -> str:
        """Return the constant WEIGHTS, which holds these flat parameters."""
        return arrays_source("WEIGHTS", self.parameters(flat))

    def _constructor_lines(self) -> Iterator[CodeLine]:
        yield from self._dropout_module_lines(INPUTS)
        for layer, spec in enumerate(self.architecture.specs):
            module = EXPLAINERS[spec.kind].torch_module(spec)
            if module:
                if ACTIVATION in module:
                    sums = self._with_exact_ties(layer, "z")
                    outputs = outputs_source(self.architecture, layer, sums)
                    module = module.replace(ACTIVATION, outputs)
                yield CodeLine(f"self.{self.names[layer]} = {module}", layer)
            yield from self._dropout_module_lines(layer)

    def _dropout_module_lines(self, layer: int) -> Iterator[CodeLine]:
        if probability := self._dropout.get(layer):
            yield CodeLine(f"self.dropout_{layer + 1} = nn.Dropout({probability!r})", layer)

    def _forward_lines(self) -> Iterator[CodeLine]:
        architecture = self.architecture

        def with_dropout(layer: int, value: str) -> str:
            return f"self.dropout_{layer + 1}({value})" if self._dropout.get(layer) else value

        line = f"{output_variable(architecture, INPUTS)} = {with_dropout(INPUTS, 'x')}"
        if line != "x = x":
            yield CodeLine(line, INPUTS)
        for layer, spec in enumerate(architecture.specs):
            names = [output_variable(architecture, source) for source in spec.sources]
            sums = EXPLAINERS[spec.kind].torch_call(spec, f"self.{self.names[layer]}", names)
            if spec.is_recurrent:
                # Its module has applied the activation already.
                outputs = "z"
            else:
                sums = self._with_exact_ties(layer, sums)
                outputs = outputs_source(architecture, layer)
            if layer == architecture.depth - 1:
                yield CodeLine(f"return {sums}", layer)
                return
            if len(re.findall(r"\bz\b", outputs)) > 1:
                # The sums are used several times, so they need a variable.
                yield CodeLine(f"z = {sums}", layer)
            else:
                outputs = with_sums(outputs, sums)
            yield CodeLine(
                f"{output_variable(architecture, layer)} = {with_dropout(layer, outputs)}", layer
            )

    def _with_exact_ties(self, layer: int, sums: str) -> str:
        """Return the expression for a layer's sums, rounded if rounding error could decide a tie.

        That is so at any step or sign. With weights typed by hand, it is also so at ReLU's kink,
        and between two values that a pooling compares.
        """
        architecture = self.architecture
        if architecture.dtype == "float32":
            return sums
        activations = [ACTIVATIONS[name] for name, _ in architecture.activation_spans(layer)]
        has_jump = any(activation.is_step for activation in activations)
        has_kink = any(activation.kink for activation in activations)
        if has_jump or (
            architecture.has_typed_weights and (has_kink or architecture.specs[layer].outputs_maps)
        ):
            return f"on_paper({sums})"
        return sums


def _attribute_names(compiled: CompiledProject) -> list[str]:
    """Return each layer's title as a Python name, in the user's language."""
    formatter = NotationFormatter(compiled, Notation())
    names = []
    for layer, spec in enumerate(compiled.architecture.specs):
        title = EXPLAINERS[spec.kind].module_title(formatter, layer)
        names.append(re.sub(r"[^a-z0-9]+", "_", fold(title)))
    return names


def outputs_source(architecture: Architecture, layer: int, sums: str = "z") -> str:
    """Return the expression for a layer's outputs, from the one for a batch of its sums."""
    spec = architecture.specs[layer]
    axis, earlier_axes = _UNIT_AXES[spec.form]
    activation_spans = architecture.activation_spans(layer)
    names = {name for name, _ in activation_spans}
    if len(names) == 1 and "softmax" not in names:
        activation_spans = activation_spans[:1]
    parts = []
    for name, span in activation_spans:
        source = activation_source(architecture, layer, name, torch=True)
        if ACTIVATIONS[name].is_step:
            # A jump has the slope 0, which PyTorch must still be able to follow.
            source += " + 0 * z"
        # A softmax is written along the last axis, which is not the units' axis in maps.
        source = source.replace("z, -1)", f"z, {axis})")
        columns = f"{span.start // spec.positions}:{span.stop // spec.positions}"
        span_sums = f"{sums}[{earlier_axes}, {columns}]" if len(activation_spans) > 1 else sums
        parts.append(with_sums(source, span_sums))
    return f"torch.cat([{', '.join(parts)}], {axis})" if len(parts) > 1 else parts[0]


def arrays_source(name: str, arrays: dict[str, Array]) -> str:
    """Return the statement that gives a name to a dictionary of arrays."""
    listed = (f'    "{key}": {array_literal(values, "    ")},' for key, values in arrays.items())
    return "\n".join([f"{name} = {{", *listed, "}"])
