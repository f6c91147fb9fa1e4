"""A network as a plain `nn.Module`, whose parts have the canvas's names."""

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
from neurosim.engine.network import threshold
from neurosim.export.code.expressions import activation_source, variable
from neurosim.export.code.literals import array_literal
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Notation
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.explainer import LENGTHS
from neurosim.teaching.layers.recurrent import ACTIVATION
from neurosim.teaching.notation.formulas import PENCIL_DECIMALS
from neurosim.teaching.notation.quantities import NotationFormatter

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
    text: str
    # The layer that it belongs to, if any.
    layer: int | None = None


class ModuleWriter:
    """Its `forward` takes a batch, and gives the last layer's sums."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled, self.architecture, formatter = (
            compiled,
            compiled.architecture,
            NotationFormatter(compiled, Notation()),
        )
        titles = (
            formatter.layer_name(k)
            if spec.has_own_units
            else f"{tr(EXPLAINERS[spec.kind].name)} {k + 1}"
            for k, spec in enumerate(self.architecture.specs)
        )
        self.names = [re.sub(r"[^a-z0-9]+", "_", fold(title)) for title in titles]
        self._dropout = dict(enumerate(compiled.training_setup.dropout, INPUTS))
        self._forward = [*self._forward_lines()]
        self.takes_lengths = any(LENGTHS in line.text for line in self._forward)

    def lines(self) -> Iterator[CodeLine]:
        """The module, and then what it needs."""
        parts = [*self._parts()]
        yield from map(CodeLine, ("class Network(nn.Module):", "    def __init__(self):"))
        yield CodeLine("        super().__init__()")
        yield from (line._replace(text=f"        {line.text}") for line in parts)
        yield from map(
            CodeLine, ("", f"    def forward(self, x{f', {LENGTHS}' * self.takes_lengths}):")
        )
        yield from (line._replace(text=f"        {line.text}") for line in self._forward)
        sources = [EXPLAINERS[spec.kind].torch_source(spec) for spec in self.architecture.specs]
        if any("on_paper(" in line.text for line in (*parts, *self._forward)):
            about = tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
            sources.append(_ON_PAPER.format(about=about, decimals=PENCIL_DECIMALS))
        for source in filter(None, dict.fromkeys(sources)):
            yield from map(CodeLine, f"\n\n{source}".split("\n"))

    def source(self) -> str:
        return "\n".join(line.text for line in self.lines())

    def parameters(self, flat: Array) -> dict[str, Array]:
        """A value for each weight and bias, under PyTorch's names and in its layout."""
        layers = zip(
            self.names,
            self.architecture.specs,
            self.architecture.matrices(floats(flat)),
            strict=True,
        )
        return {
            f"{name}.{key}": np.ascontiguousarray(values)
            for name, spec, matrix in layers
            if spec.rows
            for key, values in EXPLAINERS[spec.kind].torch_parameters(spec, matrix).items()
        }

    def weights(self, flat: Array) -> str:
        return tensors("WEIGHTS", self.parameters(flat))

    def _parts(self) -> Iterator[CodeLine]:
        for layer, spec in [(INPUTS, None), *enumerate(self.architecture.specs)]:
            if spec and (made := EXPLAINERS[spec.kind].torch_module(spec)):
                if ACTIVATION in made:
                    outputs = activated(self.architecture, layer, self._settled(layer, "z"))
                    made = made.replace(ACTIVATION, outputs)
                yield CodeLine(f"self.{self.names[layer]} = {made}", layer)
            if share := self._dropout.get(layer):
                yield CodeLine(f"self.dropout_{layer + 1} = nn.Dropout({share!r})", layer)

    def _forward_lines(self) -> Iterator[CodeLine]:
        architecture = self.architecture

        def dropped(layer: int, value: str) -> str:
            return f"self.dropout_{layer + 1}({value})" if self._dropout.get(layer) else value

        if (line := f"{variable(architecture, INPUTS)} = {dropped(INPUTS, 'x')}") != "x = x":
            yield CodeLine(line, INPUTS)
        for layer, spec in enumerate(architecture.specs):
            names = [variable(architecture, source) for source in spec.sources]
            sums = EXPLAINERS[spec.kind].torch_call(spec, f"self.{self.names[layer]}", names)
            if spec.is_recurrent:
                # Its module has applied the activation already.
                outputs = "z"
            else:
                sums = self._settled(layer, sums)
                outputs = activated(architecture, layer)
            if layer == architecture.depth - 1:
                yield CodeLine(f"return {sums}", layer)
                return
            if len(re.findall(r"\bz\b", outputs)) > 1:
                yield CodeLine(f"z = {sums}", layer)
            else:
                outputs = re.sub(r"\bz\b", sums, outputs)
            yield CodeLine(f"{variable(architecture, layer)} = {dropped(layer, outputs)}", layer)

    def _settled(self, layer: int, sums: str) -> str:
        """A sum that is exactly on an edge, or that ties with another in a pooling, stays so."""
        architecture = self.architecture
        kinds = [ACTIVATIONS[name] for name, _ in architecture.activation_spans(layer)]
        has_edge = architecture.specs[layer].outputs_maps or any(kind.kink for kind in kinds)
        matters = any(kind.jump for kind in kinds) or (architecture.typed and has_edge)
        return f"on_paper({sums})" if matters and architecture.dtype != "float32" else sums


def activated(architecture: Architecture, layer: int, sums: str = "z") -> str:
    """Return the expression for a layer's outputs, from the one for a batch of its sums."""
    spec = architecture.specs[layer]
    axis, earlier_axes = _UNIT_AXES[spec.form]
    edge = threshold(architecture.heads[0]) if layer == architecture.depth - 1 else 0
    activation_spans = architecture.activation_spans(layer)
    names = {name for name, _ in activation_spans}
    if len(names) == 1 and "softmax" not in names:
        activation_spans = activation_spans[:1]
    parts = []
    for name, span in activation_spans:
        source = activation_source(name, architecture.conventions, edge, torch=True)
        if ACTIVATIONS[name].jump:
            # A jump has the slope 0, which PyTorch must still be able to follow.
            source += " + 0 * z"
        source = source.replace("z, -1)", f"z, {axis})")
        columns = f"{span.start // spec.positions}:{span.stop // spec.positions}"
        own_sums = f"{sums}[{earlier_axes}, {columns}]" if len(activation_spans) > 1 else sums
        parts.append(re.sub(r"\bz\b", own_sums, source))
    return f"torch.cat([{', '.join(parts)}], {axis})" if len(parts) > 1 else parts[0]


def tensors(name: str, arrays: dict[str, Array]) -> str:
    listed = (f'    "{key}": {array_literal(values, "    ")},' for key, values in arrays.items())
    return "\n".join([f"{name} = {{", *listed, "}"])


LOADING = (
    "{model}.load_state_dict({{name: torch.tensor(values) for name, values in WEIGHTS.items()}})"
)
