"""Writes a script's function `answer`, which turns the network's outputs into named answers.

An answer is a number in the data's own units, or the name of a class: {"species": "setosa"}.
"""

from collections.abc import Iterator

from neurosim.data.targets import Target
from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.architecture import Architecture, OutputHead
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject


def answer_lines(compiled: CompiledProject, torch: bool) -> Iterator[str]:
    """Yield the function's source. With `torch`, the script's network is a PyTorch module."""
    about = tr("What the network answers for one example's inputs.")
    yield f'\n\ndef answer(x):\n    """{about}"""'
    inputs = "torch.tensor(x if x.dtype.kind == 'i' else x.astype(float))" if torch else "x"
    yield f"    sums, outputs = network({inputs})"

    architecture = compiled.architecture
    data = compiled.project.data
    columns: list[int] = []
    expressions: list[str] = []
    for head, target in zip(architecture.heads, compiled.targets, strict=True):
        columns += target.columns
        expressions += _answer_expressions(architecture, head, target)

    if architecture.answers_each_position:
        width = len(data.targets) // architecture.sequence_length
        names_by_position = [
            list(data.targets[first : first + width])
            for first in range(0, len(data.targets), width)
        ]
        yield f"    answers, targets = {{}}, {names_by_position!r}"
        yield "    for names, sums, outputs in zip(targets, sums, outputs):"
        for index, expression in enumerate(expressions):
            yield f"        answers[names[{index}]] = {expression}"
        yield "    return answers"
    else:
        yield "    return {"
        for column, expression in zip(columns, expressions, strict=True):
            yield f"        {data.columns[column]!r}: {expression},"
        yield "    }"


def _answer_expressions(architecture: Architecture, head: OutputHead, target: Target) -> list[str]:
    """Return an expression over `sums` and `outputs` for each of a target's columns."""
    is_one_class = len(target.columns) == 1 and (target.is_category or target.is_bounded)
    if head.no_yes_values and is_one_class:
        return [_class_expression(architecture, head, target, head.no_yes_values)]
    unscaling = ""
    if (target.mean, target.spread) != (0, 1):
        unscaling = f" * {float(target.spread)!r} + {float(target.mean)!r}"
    units = range(head.first, head.first + len(target.columns))
    return [f"float(outputs[{unit}]){unscaling}" for unit in units]


def _class_expression(
    architecture: Architecture, head: OutputHead, target: Target, no_yes_values: tuple[float, float]
) -> str:
    """Return an expression for the class chosen, given the targets for "no" and "yes"."""
    labels = target.labels
    if head.units > 1 and not head.cutoff:
        return f"{labels!r}[int(sums[{head.first}:{head.first + head.units}].argmax())]"
    # There are two classes, and the head's last unit speaks for the second.
    output = f"outputs[{head.first + head.units - 1}]"
    activation = ACTIVATIONS[head.activation]
    if dead_zone(head.activation, architecture.conventions) is not None:
        label_by_output = dict(zip(activation.no_yes_values, labels, strict=True))
        # Inside the dead zone the answer is None for a category, and 0 for a number.
        default = "" if target.is_category else ", 0"
        return f"{label_by_output!r}.get(int({output}){default})"
    no, yes = activation.no_yes_values if activation.is_step else no_yes_values
    cutoff = head.cutoff or (no + yes) / 2
    comparison = ">=" if architecture.conventions.step_at_zero else ">"
    return f"{labels[1]!r} if {output} {comparison} {cutoff:.15g} else {labels[0]!r}"
