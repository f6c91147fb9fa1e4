"""A network as a plain `nn.Module`, whose parts have the canvas's names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.spelling import fold
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.layers import INPUTS
from neurosim.engine.network import threshold
from neurosim.engine.pencil import Array, floats
from neurosim.engine.shape import Shape
from neurosim.export.literals import array_literal
from neurosim.export.python import activation_source, variable
from neurosim.language import tr
from neurosim.project.parts import Notation
from neurosim.project.problem import Problem
from neurosim.teaching.formulas import PENCIL_DECIMALS
from neurosim.teaching.kinds import TELLINGS
from neurosim.teaching.kinds.recurrent import ACTIVATION
from neurosim.teaching.kinds.telling import LENGTHS
from neurosim.teaching.quantities import Book

_ON_PAPER = '''def on_paper(z):
    """{about}"""
    return z + (z.round(decimals={decimals}) - z).detach()'''


class Line(NamedTuple):
    text: str
    # The layer that it belongs to, if any.
    layer: int | None = None


class Module:
    """Its `forward` takes a batch, and gives the last layer's sums."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.shape, book = problem, problem.shape, Book(problem, Notation())
        titles = (
            book.layer_name(k) if plan.has_own_units else f"{tr(TELLINGS[plan.kind].name)} {k + 1}"
            for k, plan in enumerate(self.shape.plans)
        )
        self.names = [re.sub(r"[^a-z0-9]+", "_", fold(title)) for title in titles]
        self._dropout = dict(enumerate(problem.member.dropout, INPUTS))
        self._forward = [*self._forward_lines()]
        self.takes_lengths = any(LENGTHS in line.text for line in self._forward)

    def lines(self) -> Iterator[Line]:
        """The module, and then what it needs."""
        parts = [*self._parts()]
        yield from map(Line, ("class Network(nn.Module):", "    def __init__(self):"))
        yield Line("        super().__init__()")
        yield from (line._replace(text=f"        {line.text}") for line in parts)
        yield from map(
            Line, ("", f"    def forward(self, x{f', {LENGTHS}' * self.takes_lengths}):")
        )
        yield from (line._replace(text=f"        {line.text}") for line in self._forward)
        sources = [TELLINGS[plan.kind].torch_source(plan) for plan in self.shape.plans]
        if any("on_paper(" in line.text for line in (*parts, *self._forward)):
            about = tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
            sources.append(_ON_PAPER.format(about=about, decimals=PENCIL_DECIMALS))
        for source in filter(None, dict.fromkeys(sources)):
            yield from map(Line, f"\n\n{source}".split("\n"))

    def source(self) -> str:
        return "\n".join(line.text for line in self.lines())

    def parameters(self, flat: Array) -> dict[str, Array]:
        """A value for each weight and bias, under PyTorch's names and in its layout."""
        layers = zip(self.names, self.shape.plans, self.shape.matrices(floats(flat)), strict=True)
        return {
            f"{name}.{key}": np.ascontiguousarray(values)
            for name, plan, matrix in layers
            if plan.rows
            for key, values in TELLINGS[plan.kind].parameters(plan, matrix).items()
        }

    def weights(self, flat: Array) -> str:
        return tensors("WEIGHTS", self.parameters(flat))

    def _parts(self) -> Iterator[Line]:
        for layer, plan in [(INPUTS, None), *enumerate(self.shape.plans)]:
            if plan and (made := TELLINGS[plan.kind].module(plan)):
                if plan.is_recurrent:
                    made = made.replace(
                        ACTIVATION, activated(self.shape, layer, self._settled(layer, "z"))
                    )
                yield Line(f"self.{self.names[layer]} = {made}", layer)
            if share := self._dropout.get(layer):
                yield Line(f"self.dropout_{layer + 1} = nn.Dropout({share!r})", layer)

    def _forward_lines(self) -> Iterator[Line]:
        shape = self.shape

        def dropped(layer: int, value: str) -> str:
            return f"self.dropout_{layer + 1}({value})" if self._dropout.get(layer) else value

        if (line := f"{variable(shape, INPUTS)} = {dropped(INPUTS, 'x')}") != "x = x":
            yield Line(line, INPUTS)
        for layer, plan in enumerate(shape.plans):
            names = [variable(shape, source) for source in plan.reads]
            sums = TELLINGS[plan.kind].call(plan, f"self.{self.names[layer]}", names)
            sums = sums if plan.is_recurrent else self._settled(layer, sums)
            if layer == shape.depth - 1:
                yield Line(f"return {sums}", layer)
                return
            outputs = "z" if plan.is_recurrent else activated(shape, layer)
            if len(re.findall(r"\bz\b", outputs)) > 1:
                yield Line(f"z = {sums}", layer)
            else:
                outputs = re.sub(r"\bz\b", sums, outputs)
            yield Line(f"{variable(shape, layer)} = {dropped(layer, outputs)}", layer)

    def _settled(self, layer: int, sums: str) -> str:
        """A sum that is exactly on an edge, or that ties with another in a pooling, stays so."""
        shape = self.shape
        kinds = [ACTIVATIONS[name] for name, _ in shape.stretches(layer)]
        has_edge = shape.plans[layer].gives_maps or any(kind.kink for kind in kinds)
        matters = any(kind.jump for kind in kinds) or (shape.typed and has_edge)
        return f"on_paper({sums})" if matters and shape.dtype != "float32" else sums


def activated(shape: Shape, layer: int, sums: str = "z") -> str:
    """A layer's outputs, from a batch of its sums."""
    plan, parts = shape.plans[layer], []
    edge = threshold(shape.heads[0]) if layer == shape.depth - 1 else 0
    stretches = shape.stretches(layer)
    if len({name for name, _ in stretches} - {"softmax"}) == 1 == len({n for n, _ in stretches}):
        stretches = stretches[:1]
    for name, span in stretches:
        source = activation_source(name, shape.conventions, edge, torch=True)
        # A jump has the slope 0, which PyTorch must still be able to follow.
        source += " + 0 * z" * ACTIVATIONS[name].jump
        source = source.replace("z, -1)", "z, 1)") if plan.gives_maps else source
        first, stop = (k // plan.positions for k in (span.start, span.stop))
        own = f"{sums}[{':' if plan.gives_maps else '...'}, {first}:{stop}]"
        parts.append(re.sub(r"\bz\b", own if stretches[1:] else sums, source))
    return (
        f"torch.cat([{', '.join(parts)}], {1 if plan.gives_maps else -1})"
        if parts[1:]
        else parts[0]
    )


def tensors(name: str, arrays: dict[str, Array]) -> str:
    listed = (f'    "{key}": {array_literal(values, "    ")},' for key, values in arrays.items())
    return "\n".join([f"{name} = {{", *listed, "}"])


LOADING = (
    "{model}.load_state_dict({{name: torch.tensor(values) for name, values in WEIGHTS.items()}})"
)
