"""The network as a Python script that needs nothing of neurosim and predicts as it does."""

import re
import textwrap
from collections.abc import Iterator

import numpy as np

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers import INPUTS, Plan
from neurosim.engine.network import threshold
from neurosim.engine.pencil import ROUNDING, Array, floats
from neurosim.engine.shape import Shape
from neurosim.export import script_reading
from neurosim.export.listing import Progress, counted
from neurosim.export.python import activation_source, formula_source
from neurosim.export.script_reading import cell_of
from neurosim.export.tables import write_lines
from neurosim.lab.bench import Bench
from neurosim.lab.plane import varied_columns
from neurosim.language import tr
from neurosim.project.problem import Problem
from neurosim.project.writing import Path
from neurosim.teaching.formulas import PENCIL_DECIMALS
from neurosim.teaching.kinds import TELLINGS

_EXAMPLES = 5


def write_script(bench: Bench, path: Path, progress: Progress = None, torch: bool = False) -> None:
    """With the weights of the moment that the bench shows. Users' text goes in only by `repr`."""
    problem = bench.run.problem
    matrices = problem.shape.matrices(floats(bench.run.weights(bench.position.step)))
    about = tr(
        "A network from neurosim. Call predict(row) with a row such as those of EXAMPLES, "
        "or run this script with the name of a CSV file that has those columns."
    )

    def lines() -> Iterator[str]:
        yield f'"""{textwrap.fill(about, 88)}\n"""\n\nimport csv\nimport re\nimport sys'
        yield "import unicodedata\n\nimport numpy as np"
        yield "import torch\nfrom torch import nn\n" if torch else ""
        yield f"TITLE = {bench.project.title!r}"
        yield from _constants(problem)
        yield "\n# " + tr("A row of weights for each input, with a column for each unit.")
        for k in counted(len(matrices), progress):
            yield from _weights(k + 1, problem.shape.plans[k], matrices[k])
        yield from _inputs(problem)
        yield from _network(problem.shape, torch)
        yield from _predict(problem, torch)
        yield script_reading.file_functions(problem.project.data)

    write_lines(path, lines())


def _weights(number: int, plan: Plan, matrix: Array) -> Iterator[str]:
    if not plan.rows:
        return
    if plan.gives_maps:
        yield "# " + tr("By filter, channel, row and column.")
        yield f"W{number} = np.array(["
        yield from (f"    {_listed(column)}," for column in matrix[:-1].T)
        yield f"]).reshape{plan.written_shape}"
    elif len(plan.written_shape) > 1:
        yield f"W{number} = np.array(["
        yield from (f"    {_listed(row)}," for row in matrix[:-1])
        yield "])"
    else:
        yield f"W{number} = np.array({_listed(matrix[0])})"
    yield f"B{number} = np.array({_listed(matrix[-1])})"


def _listed(values: Array) -> str:
    numbers = ", ".join(str(value + 0).removesuffix(".0") for value in values)
    return "[" + "\n     ".join(textwrap.wrap(numbers, 92, break_on_hyphens=False)) + "]"


def _constants(problem: Problem) -> Iterator[str]:
    data, encoder = problem.project.data, problem.encoder
    used = sorted(varied_columns(problem.examples))
    yield "EXAMPLES = ["
    for row in range(min(len(data.rows), 1 if len(used) > 20 else _EXAMPLES)):
        yield f"    { ({data.columns[c]: data.rows.cell(row, c) for c in used})!r},"
    yield "]\n# " + tr("What stands in for a missing value.")
    yield "FILL = {"
    yield from (f"    {data.columns[c]!r}: {cell_of(data, c, encoder.fill[c])!r}," for c in used)
    yield "}"
    yield from script_reading.constants(problem)
    if data.scale:
        yield "# " + tr(
            "The network sees each value scaled, by the training rows' mean and spread."
        )
        yield f"MEAN = np.array({_listed(encoder.mean)})"
        yield f"SPREAD = np.array({_listed(encoder.spread)})"


def _inputs(problem: Problem) -> Iterator[str]:
    data, encoder = problem.project.data, problem.encoder
    yield from script_reading.cell_functions(data)
    about = tr("The numbers that go into the network.")
    yield f'\n\ndef inputs(row, mark=DECIMAL or "."):\n    """{about}"""\n    v = values(row, mark)'
    if np.isnan(encoder.codes).all() and not data.features:
        yield "    x = np.array([*v.values()])"
    else:
        yield "    x = np.array(["
        for column, code in zip(encoder.columns.tolist(), encoder.codes.tolist(), strict=True):
            hot = "" if np.isnan(code) else f" == {cell_of(data, column, code)!r}"
            yield f"        v[{data.columns[column]!r}]{hot},"
        yield from (f"        {formula_source(formula)}," for formula in encoder.formulas)
        yield "    ], dtype=float)"
    yield "    return (x - MEAN) / SPREAD" if data.scale else "    return x"


def _variable(shape: Shape, layer: int) -> str:
    """x has the latest layer's outputs. Those that a later layer skips back to are kept apart."""
    return "x" if shape.readers(layer) in ([layer + 1], []) else f"h{layer + 1}"


def _layer(shape: Shape, layer: int, torch: bool) -> Iterator[str]:
    """The lines that work out a layer's sums z, and its outputs."""
    plan, stretches = shape.plans[layer], shape.stretches(layer)
    names = [_variable(shape, source) for source in plan.reads]
    yield from TELLINGS[plan.kind].python(plan, layer + 1, names, torch)
    edge = threshold(shape.heads[0]) if layer == shape.depth - 1 else 0
    activations = dict.fromkeys(name for name, _ in stretches)
    jumps = [name for name in activations if ACTIVATIONS[name].jump]
    if plan.gives_maps and "softmax" in activations:
        yield f"z = z.reshape({plan.columns}, -1).T"
        outputs = (
            "z.softmax(-1)"
            if torch
            else "(e := np.exp(z - z.max(-1)[:, None])) / e.sum(-1)[:, None]"
        )
        yield f"{_variable(shape, layer)} = ({outputs}).T.flatten()"
        return
    if jumps and plan.gives_maps:
        yield f"z = z.round(decimals={PENCIL_DECIMALS})"
    elif jumps:
        yield from _settling(
            layer + 1, [dead_zone(k, shape.conventions) for k in jumps], edge, torch
        )
    sources = {
        name: activation_source(name, shape.conventions, edge, torch) for name in activations
    }
    if len(stretches) == 1 or (len(sources) == 1 and "softmax" not in sources):
        yield f"{_variable(shape, layer)} = {sources[stretches[0][0]]}"
        return
    yield f"{_variable(shape, layer)} = {'torch.cat' if torch else 'np.concatenate'}(["
    for name, span in stretches:
        yield "    " + re.sub(r"\bz\b", f"z[..., {span.start}:{span.stop}]", sources[name]) + ","
    yield "], -1)"


def _settling(number: int, zones: list[float | None], edge: float, torch: bool) -> Iterator[str]:
    library, weights, biases = "np", f"W{number}", f"B{number}"
    if torch:
        library, module = "torch", f"self.layer{number}"
        weights, biases = f"{module}.weight.T", f"{module}.bias"
    yield "# " + tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
    yield f"dust = {ROUNDING} * (abs(x) @ abs({weights}) + abs({biases}))"
    for tie in dict.fromkeys(tie for zone in zones for tie in ((zone, -zone) if zone else (edge,))):
        distance = f"z - {tie!r}" if tie else "z"
        yield f"z = {library}.where(abs({distance}) < dust, {float(tie)!r}, z)"


def _network(shape: Shape, torch: bool) -> Iterator[str]:
    about = tr("The sums and the outputs of the last layer.")
    kept = [] if (first := _variable(shape, INPUTS)) == "x" else [f"{first} = x"]
    layers = (line for layer in range(shape.depth) for line in _layer(shape, layer, torch))
    body = [f'"""{about}"""', *kept, *layers, "return z, x"]
    if not torch:
        functions = (TELLINGS[plan.kind].numpy_function for plan in shape.plans)
        yield from (f"\n\n{function}" for function in dict.fromkeys(functions) if function)
        yield "\n\ndef network(x):"
        yield from (f"    {line}" for line in body)
        return
    kinds = {k: plan.kind for k, plan in enumerate(shape.plans, 1) if plan.rows}
    yield from (f"\n\n{TELLINGS[kind].torch_maker}" for kind in dict.fromkeys(kinds.values()))
    yield "\n\nclass Network(nn.Module):\n    def __init__(self):\n        super().__init__()"
    for k, kind in kinds.items():
        yield f"        self.layer{k} = {kind}({TELLINGS[kind].arguments(shape.plans[k - 1], k)})"
    yield "\n    def forward(self, x):"
    yield from (f"        {line}" for line in body)
    yield "\n\nnetwork = Network().requires_grad_(False)"


def _predict(problem: Problem, torch: bool) -> Iterator[str]:
    shape, data = problem.shape, problem.project.data
    about = tr("The answer for each target, in its own units or by the name of its class.")
    yield f'\n\ndef predict(row, mark=DECIMAL or "."):\n    """{about}"""'
    given = "torch.tensor(inputs(row, mark))" if torch else "inputs(row, mark)"
    yield f"    sums, outputs = network({given})"
    yield "    return {"
    for head, target in zip(shape.heads, problem.targets, strict=True):
        names = [data.columns[column] for column in target.columns]
        if not head.levels or len(names) > 1 or not (target.is_category or target.is_bounded):
            scaled = (target.mean, target.spread) != (0, 1)
            back = f" * {float(target.spread)!r} + {float(target.mean)!r}" if scaled else ""
            yield from (
                f"        {n!r}: float(outputs[{k}]){back},"
                for k, n in enumerate(names, head.first)
            )
            continue
        labels = [cell_of(data, target.columns[0], code) for code in target.codes]
        output, kind = f"outputs[{head.first}]", ACTIVATIONS[head.activation]
        if head.units > 1:
            choice = f"{labels!r}[int(sums[{head.first}:{head.first + head.units}].argmax())]"
        elif dead_zone(head.activation, shape.conventions) is not None:
            undecided = "" if target.is_category else ", 0"
            choice = (
                f"{dict(zip(kind.levels, labels, strict=True))!r}.get(int({output}){undecided})"
            )
        else:
            middle = sum(kind.levels if kind.jump else head.levels) / 2
            test = f"{'>=' if shape.conventions.step_at_zero else '>'} {middle:g}"
            choice = f"{labels[1]!r} if {output} {test} else {labels[0]!r}"
        yield f"        {names[0]!r}: {choice},"
    yield "    }"
