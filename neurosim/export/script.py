"""The network as a Python script that needs nothing of neurosim and predicts as it does."""

import re
import textwrap
from collections.abc import Iterator

from neurosim.data.targets import Target
from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers import INPUTS, Plan
from neurosim.engine.network import threshold
from neurosim.engine.pencil import ROUNDING, Array, floats
from neurosim.engine.shape import Head, Shape
from neurosim.export import script_predicting, script_writing
from neurosim.export.included import included
from neurosim.export.listing import Progress, counted
from neurosim.export.literals import is_packed, unpacking
from neurosim.export.python import activation_source, variable
from neurosim.export.pytorch.module import LOADING, Module, activated
from neurosim.export.tables import write_lines
from neurosim.lab.bench import Bench
from neurosim.lab.writer import can_write
from neurosim.language import tr
from neurosim.project.problem import Problem
from neurosim.project.writing import Path
from neurosim.teaching.formulas import PENCIL_DECIMALS
from neurosim.teaching.kinds import TELLINGS
from neurosim.teaching.kinds.recurrent import ACTIVATION


def write_script(bench: Bench, path: Path, progress: Progress = None, torch: bool = False) -> None:
    """With the weights of the moment that the bench shows. Users' text goes in only by `repr`."""
    problem = bench.deciding
    weights = floats(bench.run.weights(bench.position.step))
    about = tr(
        "A network from neurosim. Call predict(row) with a row such as those of EXAMPLES, "
        "or run this script with the name of a CSV file that has those columns."
    )
    data = problem.project.data
    if data.series:
        about = tr(
            "A network from neurosim. Call predict(values) or forecast(values, count), or run this "
            "script with the name of a CSV file that has the dates to forecast."
        )
    elif data.text:
        about = tr(
            "A language model from neurosim. Call write(start, length, temperature), or run this "
            "script with the words to start from."
        )

    # Each part is gathered first, since the script must begin with all that those import.
    preparing = "\n".join(_preparation(problem, torch))
    copied = included(preparing)
    network = "\n".join(_torch_network(problem, weights) if torch else _network(problem.shape))
    has_packing = is_packed(preparing) or is_packed(network)
    modules = ["csv", "re", "sys", *(["base64", "io", "json", "zlib"] if has_packing else [])]

    def lines() -> Iterator[str]:
        yield f'"""{textwrap.fill(about, 88)}\n"""\n'
        yield from copied.import_lines(modules)
        yield "\nimport numpy as np"
        yield "import torch\nfrom torch import nn\n" if torch else ""
        yield f"TITLE = {bench.project.title!r}"
        if not data.text:
            yield from script_predicting.example_lines(problem)
        if has_packing:
            yield f"\n\n{unpacking()}"
        if not torch:
            yield "\n# " + tr("A row of weights for each input, with a column for each unit.")
            matrices = problem.shape.matrices(weights)
            for k in counted(len(matrices), progress):
                yield from _weights(k + 1, problem.shape.plans[k], matrices[k])
        yield network
        if not (data.text or data.series):
            yield from _answer(problem, torch)
        yield "\n\n# " + tr("The definitions that follow are the ones that neurosim itself runs.")
        yield f"{copied.source}\n\n\n{preparing}"

    write_lines(path, lines())


def _preparation(problem: Problem, torch: bool) -> Iterator[str]:
    """Yield all that comes after the network: the fitted preparation, and the ways to use it."""
    data = problem.project.data
    if data.text:
        yield script_writing.token_list(problem)
        yield script_writing.writing(problem, torch)
        yield script_writing.writing_main()
    elif data.series:
        yield from script_predicting.forecasting_lines(problem, torch)
    else:
        *constants, functions = script_predicting.predicting_lines(problem)
        yield from constants
        if can_write(problem):
            yield script_writing.writing(problem, torch)
        yield functions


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
        yield from (f"    {_listed(row)}," for row in matrix[: plan.bias])
        yield "])"
    else:
        yield f"W{number} = np.array({_listed(matrix[0])})"
    if plan.has_bias:
        yield f"B{number} = np.array({_listed(matrix[-1])})"


def _listed(values: Array) -> str:
    numbers = ", ".join(str(value + 0).removesuffix(".0") for value in values)
    return "[" + "\n     ".join(textwrap.wrap(numbers, 92, break_on_hyphens=False)) + "]"


def _layer(shape: Shape, layer: int) -> Iterator[str]:
    """The lines that work out a layer's sums z, and its outputs."""
    plan, stretches = shape.plans[layer], shape.stretches(layer)
    names = [variable(shape, source) for source in plan.reads]
    edge = threshold(shape.heads[0]) if layer == shape.depth - 1 else 0
    own = activation_source(stretches[0][0], shape.conventions, edge) if plan.is_recurrent else ""
    if own and ACTIVATIONS[stretches[0][0]].jump:
        own = re.sub(r"\bz\b", f"z.round(decimals={PENCIL_DECIMALS})", own)
    for line in TELLINGS[plan.kind].python(plan, layer + 1, names):
        yield line.replace(ACTIVATION, own)
    activations = dict.fromkeys(name for name, _ in stretches)
    jumps = [name for name in activations if ACTIVATIONS[name].jump]
    if plan.gives_maps and "softmax" in activations:
        yield f"z = z.reshape({plan.columns}, -1).T"
        outputs = "(e := np.exp(z - z.max(-1)[:, None])) / e.sum(-1)[:, None]"
        yield f"{variable(shape, layer)} = ({outputs}).T.flatten()"
        return
    if jumps and plan.shares_weights:
        yield f"z = z.round(decimals={PENCIL_DECIMALS})"
    elif jumps:
        yield from _settling(layer + 1, [dead_zone(k, shape.conventions) for k in jumps], edge)
    sources = {name: activation_source(name, shape.conventions, edge) for name in activations}
    if len(stretches) == 1 or (len(sources) == 1 and "softmax" not in sources):
        yield f"{variable(shape, layer)} = {sources[stretches[0][0]]}"
        return
    yield f"{variable(shape, layer)} = np.concatenate(["
    for name, span in stretches:
        first, stop = (k // plan.positions**plan.gives_sequence for k in (span.start, span.stop))
        yield "    " + re.sub(r"\bz\b", f"z[..., {first}:{stop}]", sources[name]) + ","
    yield "], -1)"


def _settling(number: int, zones: list[float | None], edge: float) -> Iterator[str]:
    yield "# " + tr("As on paper, where 0.1 + 0.2 - 0.3 is exactly 0.")
    yield f"dust = {ROUNDING} * (abs(x) @ abs(W{number}) + abs(B{number}))"
    for tie in dict.fromkeys(tie for zone in zones for tie in ((zone, -zone) if zone else (edge,))):
        distance = f"z - {tie!r}" if tie else "z"
        yield f"z = np.where(abs({distance}) < dust, {float(tie)!r}, z)"


def _network(shape: Shape) -> Iterator[str]:
    functions = (TELLINGS[plan.kind].numpy_function for plan in shape.plans)
    yield from (f"\n\n{function}" for function in dict.fromkeys(functions) if function)
    yield _opening()
    yield from [f"    {first} = x"] if (first := variable(shape, INPUTS)) != "x" else []
    yield from (f"    {line}" for layer in range(shape.depth) for line in _layer(shape, layer))
    yield "    return z, x"


def _torch_network(problem: Problem, weights: Array) -> Iterator[str]:
    module, shape = Module(problem), problem.shape
    held = module.weights(weights)
    yield f"\n\n{module.source()}\n\n\n{held}\ntorch.set_default_dtype(torch.float64)"
    yield "model = Network().eval().requires_grad_(False)\n" + LOADING.format(model="model")
    laid = f".reshape(1, {', '.join(map(str, shape.gives(INPUTS)))})"
    lengths = ", torch.tensor([len(x)])" * module.takes_lengths
    yield _opening()
    yield f"    (z,) = model(x{'[None]' if shape.length else laid}{lengths})"
    yield f"    return z, {activated(shape, shape.depth - 1)}"


def _opening() -> str:
    return f'\n\ndef network(x):\n    """{tr("The sums and the outputs of the last layer.")}"""'


def _answer(problem: Problem, torch: bool) -> Iterator[str]:
    shape, data = problem.shape, problem.project.data
    about = tr("What the network answers for one example's inputs.")
    yield f'\n\ndef answer(x):\n    """{about}"""'
    given = "torch.tensor(x if x.dtype.kind == 'i' else x.astype(float))" if torch else "x"
    yield f"    sums, outputs = network({given})"
    if not shape.answers_each_position:
        yield "    return {"
        for head, target in zip(shape.heads, problem.targets, strict=True):
            names = [repr(data.columns[column]) for column in target.columns]
            yield from (
                f"        {name}: {answer},"
                for name, answer in zip(names, _answers(shape, head, target), strict=True)
            )
        yield "    }"
        return
    width = len(data.targets) // shape.length
    groups = [[*data.targets[k : k + width]] for k in range(0, len(data.targets), width)]
    yield f"    answers, targets = {{}}, {groups!r}"
    yield "    for names, sums, outputs in zip(targets, sums, outputs):"
    each = (
        k for pair in zip(shape.heads, problem.targets, strict=True) for k in _answers(shape, *pair)
    )
    yield from (f"        answers[names[{k}]] = {answer}" for k, answer in enumerate(each))
    yield "    return answers"


def _answers(shape: Shape, head: Head, target: Target) -> list[str]:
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
    if dead_zone(head.activation, shape.conventions) is not None:
        undecided = "" if target.is_category else ", 0"
        return [f"{dict(zip(kind.levels, labels, strict=True))!r}.get(int({output}){undecided})"]
    middle = head.cutoff or sum(kind.levels if kind.jump else head.levels) / 2
    test = f"{'>=' if shape.conventions.step_at_zero else '>'} {middle:.15g}"
    return [f"{labels[1]!r} if {output} {test} else {labels[0]!r}"]
