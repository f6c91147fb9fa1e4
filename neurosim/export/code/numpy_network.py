"""Writes a network in NumPy: its weights W1, B1, W2 …, and the statements that use them.

In the code that is written, z is a layer's sums and x its outputs, for one example.
"""

import textwrap
from collections.abc import Iterator

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import ROUNDING, Array
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.export.code.expressions import (
    activation_source,
    firing_threshold,
    output_variable,
    with_sums,
)
from neurosim.export.code.included_source import Included, included_function
from neurosim.export.progress import Progress, range_with_progress
from neurosim.language import tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.recurrent import ACTIVATION
from neurosim.teaching.notation.formulas import PENCIL_DECIMALS

_ROUNDED_SUMS = f"z.round(decimals={PENCIL_DECIMALS})"


def weight_lines(architecture: Architecture, weights: Array, progress: Progress) -> Iterator[str]:
    """Yield the arrays of every layer's weights and biases, from the flat parameters."""
    yield "\n# " + tr("A row of weights for each input, with a column for each unit.")
    matrices = architecture.matrices(weights)
    for layer in range_with_progress(len(matrices), progress):
        yield from _layer_weight_lines(layer + 1, architecture.specs[layer], matrices[layer])


def layer_functions(architecture: Architecture) -> list[Included]:
    """Return a copy of the NumPy function of each kind of layer that the network has."""
    kinds = dict.fromkeys(spec.kind for spec in architecture.specs)
    return [included_function(EXPLAINERS[kind].numpy_function) for kind in kinds]


def forward_lines(architecture: Architecture) -> Iterator[str]:
    """Yield the statements that take the inputs x through all the layers."""
    inputs = output_variable(architecture, INPUTS)
    if inputs != "x":
        yield f"{inputs} = x"
    for layer in range(architecture.depth):
        yield from _sum_lines(architecture, layer)
        yield from _output_lines(architecture, layer)


def _layer_weight_lines(number: int, spec: LayerSpec, matrix: Array) -> Iterator[str]:
    """Yield the arrays of the layer with this number (from 1), shaped as in a project file."""
    if not spec.rows:
        return
    if len(spec.file_shape) == 4:
        yield "# " + tr("By filter, channel, row and column.")
        yield f"W{number} = np.array(["
        yield from (f"    {_number_list(column)}," for column in matrix[:-1].T)
        yield f"]).reshape{spec.file_shape}"
    elif len(spec.file_shape) > 1:
        yield f"W{number} = np.array(["
        yield from (f"    {_number_list(row)}," for row in matrix[: spec.bias_row])
        yield "])"
    else:
        yield f"W{number} = np.array({_number_list(matrix[0])})"
    if spec.has_bias:
        yield f"B{number} = np.array({_number_list(matrix[-1])})"


def _number_list(values: Array) -> str:
    # Adding 0 turns −0.0 into 0.0.
    numbers = ", ".join(str(value + 0).removesuffix(".0") for value in values)
    return "[" + "\n     ".join(textwrap.wrap(numbers, 92, break_on_hyphens=False)) + "]"


def _sum_lines(architecture: Architecture, layer: int) -> Iterator[str]:
    """Yield the lines that work out a layer's sums z."""
    spec = architecture.specs[layer]
    sources = [output_variable(architecture, source) for source in spec.sources]
    # A recurrent layer's lines have a place for its activation, which it applies at each position.
    name, _ = architecture.activation_spans(layer)[0]
    activation = activation_source(architecture, layer, name)
    if ACTIVATIONS[name].is_step:
        activation = with_sums(activation, _ROUNDED_SUMS)
    for line in EXPLAINERS[spec.kind].numpy_lines(spec, layer + 1, sources):
        yield line.replace(ACTIVATION, activation)


def _output_lines(architecture: Architecture, layer: int) -> Iterator[str]:
    """Yield the lines that apply a layer's activations to z."""
    spec = architecture.specs[layer]
    spans = architecture.activation_spans(layer)
    outputs = output_variable(architecture, layer)
    expressions = {name: activation_source(architecture, layer, name) for name, _ in spans}
    if spec.outputs_maps and "softmax" in expressions:
        yield f"z = z.reshape({spec.columns}, -1).T"
        softmax = "(e := np.exp(z - z.max(-1)[:, None])) / e.sum(-1)[:, None]"
        yield f"{outputs} = ({softmax}).T.flatten()"
        return
    jumps = [name for name in expressions if ACTIVATIONS[name].is_step]
    if jumps and spec.shares_weights:
        yield f"z = {_ROUNDED_SUMS}"
    elif jumps:
        yield from _tie_lines(architecture, layer, jumps)
    # Two softmaxes side by side are not one softmax.
    if len(spans) == 1 or (len(expressions) == 1 and "softmax" not in expressions):
        first_name, _ = spans[0]
        yield f"{outputs} = {expressions[first_name]}"
        return
    # In a sequence the last axis of z has one position's units.
    rows = spec.units // spec.output_width
    yield f"{outputs} = np.concatenate(["
    for name, span in spans:
        sums = f"z[..., {span.start // rows}:{span.stop // rows}]"
        yield f"    {with_sums(expressions[name], sums)},"
    yield "], -1)"


def _tie_lines(architecture: Architecture, layer: int, jumps: list[str]) -> Iterator[str]:
    """Yield lines that put a sum exactly on a jump, if only rounding error separates the two."""
    edges: list[float] = []
    for name in jumps:
        zone = dead_zone(name, architecture.conventions)
        edges += [zone, -zone] if zone else [firing_threshold(architecture, layer)]
    yield "# " + tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
    yield f"dust = {ROUNDING} * (abs(x) @ abs(W{layer + 1}) + abs(B{layer + 1}))"
    for edge in dict.fromkeys(edges):
        distance = f"z - {edge!r}" if edge else "z"
        yield f"z = np.where(abs({distance}) < dust, {float(edge)!r}, z)"
