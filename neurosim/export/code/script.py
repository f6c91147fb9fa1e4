"""The network as a Python script that needs nothing of neurosim and predicts as it does."""

import re
import textwrap
from collections.abc import Iterator

from neurosim.data.targets import Target
from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.engine.arithmetic import ROUNDING, Array, floats
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.engine.network import threshold
from neurosim.export.code.expressions import activation_source, variable
from neurosim.export.code.included_source import Included, included, included_function
from neurosim.export.code.kinds import script_parts
from neurosim.export.code.literals import is_packed, unpacking
from neurosim.export.code.pytorch.module import LOADING, ModuleWriter, activated
from neurosim.export.progress import Progress, range_with_progress
from neurosim.export.text_files import write_lines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.files.safe_writing import Path
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.recurrent import ACTIVATION
from neurosim.teaching.notation.formulas import PENCIL_DECIMALS


def write_script(
    open_project: OpenProject, path: Path, progress: Progress = None, torch: bool = False
) -> None:
    """With the weights of the moment that the bench shows. Users' text goes in only by `repr`."""
    compiled = open_project.deciding
    weights = floats(open_project.run.weights(open_project.position.step))
    parts = script_parts(compiled)

    # Each part is gathered first, since the script must begin with all that those import.
    preparing = "\n".join(parts.closing_lines(torch))
    copied = included(preparing)
    functions = [] if torch else _layer_functions(compiled.architecture)
    network = "\n".join(
        _torch_network(compiled, weights) if torch else _network(compiled.architecture)
    )
    has_packing = is_packed(preparing) or is_packed(network)
    modules = ["csv", "re", "sys", *(["base64", "io", "json", "zlib"] if has_packing else [])]

    def lines() -> Iterator[str]:
        yield f'"""{textwrap.fill(parts.about(), 88)}\n"""\n'
        yield from copied.import_lines(modules)
        yield "\nimport numpy as np"
        from_numpy = {imported for function in functions for imported in function.imports}
        yield from Included(from_numpy, source="").import_lines()
        yield "import torch\nfrom torch import nn\n" if torch else ""
        yield f"TITLE = {open_project.project.title!r}"
        yield from parts.example_lines()
        if has_packing:
            yield f"\n\n{unpacking()}"
        if not torch:
            yield "\n# " + tr("A row of weights for each input, with a column for each unit.")
            matrices = compiled.architecture.matrices(weights)
            for k in range_with_progress(len(matrices), progress):
                yield from _weights(k + 1, compiled.architecture.specs[k], matrices[k])
        yield from (f"\n\n{function.source}" for function in functions)
        yield network
        if parts.has_answer:
            yield from _answer(compiled, torch)
        yield "\n\n# " + tr("The definitions that follow are the ones that neurosim itself runs.")
        yield f"{copied.source}\n\n\n{preparing}"

    write_lines(path, lines())


def _weights(number: int, spec: LayerSpec, matrix: Array) -> Iterator[str]:
    if not spec.rows:
        return
    if len(spec.file_shape) == 4:
        yield "# " + tr("By filter, channel, row and column.")
        yield f"W{number} = np.array(["
        yield from (f"    {_listed(column)}," for column in matrix[:-1].T)
        yield f"]).reshape{spec.file_shape}"
    elif len(spec.file_shape) > 1:
        yield f"W{number} = np.array(["
        yield from (f"    {_listed(row)}," for row in matrix[: spec.bias_row])
        yield "])"
    else:
        yield f"W{number} = np.array({_listed(matrix[0])})"
    if spec.has_bias:
        yield f"B{number} = np.array({_listed(matrix[-1])})"


def _listed(values: Array) -> str:
    numbers = ", ".join(str(value + 0).removesuffix(".0") for value in values)
    return "[" + "\n     ".join(textwrap.wrap(numbers, 92, break_on_hyphens=False)) + "]"


def _layer(architecture: Architecture, layer: int) -> Iterator[str]:
    """Yield the lines that work out a layer's sums z, and then its outputs."""
    spec = architecture.specs[layer]
    names = [variable(architecture, source) for source in spec.sources]
    edge = threshold(architecture.heads[0]) if layer == architecture.depth - 1 else 0
    # A recurrent layer's lines have a place for its activation, which it applies at each position.
    first_name, _ = architecture.activation_spans(layer)[0]
    activation = activation_source(first_name, architecture.conventions, edge)
    if ACTIVATIONS[first_name].jump:
        activation = re.sub(r"\bz\b", f"z.round(decimals={PENCIL_DECIMALS})", activation)
    for line in EXPLAINERS[spec.kind].numpy_lines(spec, layer + 1, names):
        yield line.replace(ACTIVATION, activation)
    yield from _output_lines(architecture, layer, edge)


def _output_lines(architecture: Architecture, layer: int, edge: float) -> Iterator[str]:
    """Yield the lines that apply a layer's activations to z. A step fires at the sum `edge`."""
    spec = architecture.specs[layer]
    activation_spans = architecture.activation_spans(layer)
    outputs = variable(architecture, layer)
    conventions = architecture.conventions
    sources = {name: activation_source(name, conventions, edge) for name, _ in activation_spans}
    if spec.outputs_maps and "softmax" in sources:
        yield f"z = z.reshape({spec.columns}, -1).T"
        softmax = "(e := np.exp(z - z.max(-1)[:, None])) / e.sum(-1)[:, None]"
        yield f"{outputs} = ({softmax}).T.flatten()"
        return
    jumps = [name for name in sources if ACTIVATIONS[name].jump]
    if jumps and spec.shares_weights:
        yield f"z = z.round(decimals={PENCIL_DECIMALS})"
    elif jumps:
        yield from _settling(layer + 1, [dead_zone(name, conventions) for name in jumps], edge)
    if len(activation_spans) == 1 or (len(sources) == 1 and "softmax" not in sources):
        yield f"{outputs} = {sources[activation_spans[0][0]]}"
        return
    # In a sequence the last axis of z has one position's units.
    rows = spec.units // spec.output_width
    yield f"{outputs} = np.concatenate(["
    for name, span in activation_spans:
        own_sums = f"z[..., {span.start // rows}:{span.stop // rows}]"
        yield "    " + re.sub(r"\bz\b", own_sums, sources[name]) + ","
    yield "], -1)"


def _settling(number: int, zones: list[float | None], edge: float) -> Iterator[str]:
    yield "# " + tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
    yield f"dust = {ROUNDING} * (abs(x) @ abs(W{number}) + abs(B{number}))"
    for tie in dict.fromkeys(tie for zone in zones for tie in ((zone, -zone) if zone else (edge,))):
        distance = f"z - {tie!r}" if tie else "z"
        yield f"z = np.where(abs({distance}) < dust, {float(tie)!r}, z)"


def _layer_functions(architecture: Architecture) -> list[Included]:
    """Return a copy of the NumPy function of each kind of layer that the network has."""
    kinds = dict.fromkeys(spec.kind for spec in architecture.specs)
    return [included_function(EXPLAINERS[kind].numpy_function) for kind in kinds]


def _network(architecture: Architecture) -> Iterator[str]:
    yield _opening()
    yield from [f"    {first} = x"] if (first := variable(architecture, INPUTS)) != "x" else []
    yield from (
        f"    {line}" for layer in range(architecture.depth) for line in _layer(architecture, layer)
    )
    yield "    return z, x"


def _torch_network(compiled: CompiledProject, weights: Array) -> Iterator[str]:
    module, architecture = ModuleWriter(compiled), compiled.architecture
    held = module.weights(weights)
    yield f"\n\n{module.source()}\n\n\n{held}\ntorch.set_default_dtype(torch.float64)"
    yield "model = Network().eval().requires_grad_(False)\n" + LOADING.format(model="model")
    laid = f".reshape(1, {', '.join(map(str, architecture.output_shape(INPUTS)))})"
    lengths = ", torch.tensor([len(x)])" * module.takes_lengths
    yield _opening()
    yield f"    (z,) = model(x{'[None]' if architecture.sequence_length else laid}{lengths})"
    yield f"    return z, {activated(architecture, architecture.depth - 1)}"


def _opening() -> str:
    return f'\n\ndef network(x):\n    """{tr("The sums and the outputs of the last layer.")}"""'


def _answer(compiled: CompiledProject, torch: bool) -> Iterator[str]:
    architecture, data = compiled.architecture, compiled.project.data
    about = tr("What the network answers for one example's inputs.")
    yield f'\n\ndef answer(x):\n    """{about}"""'
    given = "torch.tensor(x if x.dtype.kind == 'i' else x.astype(float))" if torch else "x"
    yield f"    sums, outputs = network({given})"
    if not architecture.answers_each_position:
        yield "    return {"
        for head, target in zip(architecture.heads, compiled.targets, strict=True):
            names = [repr(data.columns[column]) for column in target.columns]
            yield from (
                f"        {name}: {answer},"
                for name, answer in zip(names, _answers(architecture, head, target), strict=True)
            )
        yield "    }"
        return
    width = len(data.targets) // architecture.sequence_length
    groups = [[*data.targets[k : k + width]] for k in range(0, len(data.targets), width)]
    yield f"    answers, targets = {{}}, {groups!r}"
    yield "    for names, sums, outputs in zip(targets, sums, outputs):"
    each = (
        k
        for pair in zip(architecture.heads, compiled.targets, strict=True)
        for k in _answers(architecture, *pair)
    )
    yield from (f"        answers[names[{k}]] = {answer}" for k, answer in enumerate(each))
    yield "    return answers"


def _answers(architecture: Architecture, head: OutputHead, target: Target) -> list[str]:
    """An expression for each of a target's columns."""
    if not head.levels or len(target.columns) > 1 or not (target.is_category or target.is_bounded):
        scaled = (target.mean, target.spread) != (0, 1)
        back = f" * {float(target.spread)!r} + {float(target.mean)!r}" if scaled else ""
        return [f"float(outputs[{head.first + k}]){back}" for k in range(len(target.columns))]
    labels, output, kind = (
        target.labels,
        f"outputs[{head.first + head.units - 1}]",
        ACTIVATIONS[head.activation],
    )
    if head.units > 1 and not head.cutoff:
        return [f"{labels!r}[int(sums[{head.first}:{head.first + head.units}].argmax())]"]
    if dead_zone(head.activation, architecture.conventions) is not None:
        undecided = "" if target.is_category else ", 0"
        return [f"{dict(zip(kind.levels, labels, strict=True))!r}.get(int({output}){undecided})"]
    middle = head.cutoff or sum(kind.levels if kind.jump else head.levels) / 2
    test = f"{'>=' if architecture.conventions.step_at_zero else '>'} {middle:.15g}"
    return [f"{labels[1]!r} if {output} {test} else {labels[0]!r}"]
