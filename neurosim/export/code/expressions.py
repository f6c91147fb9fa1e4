"""Writes Python expressions for activations, and for the formulas that users type as inputs."""

import re

import numpy as np

from neurosim.data.formulas import Formula, spelling
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.network import threshold
from neurosim.export.one_line_formulas import one_line
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS, jump_formula
from neurosim.teaching.notation.formulas import number

_JUMP_COMPARISONS = {"at_least": "{} >= {}", "above": "{} > {}", "below": "{} < {}"}
# In a typed formula, values that differ only by rounding error count as equal.
_SAME = "np.isclose({0}, {1}, rtol=1e-13, atol=1e-15)"
# The operations of a typed formula, by their spelling. Any other is NumPy's own, by its name.
_ARITHMETIC = {
    "+": "({} + {})",
    "-": "({} - {})",
    "*": "({} * {})",
    "/": "({} / {})",
    "round": "np.trunc({0} + np.copysign(0.5, {0}))",
    "relu": "np.maximum(0, {})",
    "sigmoid": "(1 / (1 + np.exp(-{})))",
}
# These give booleans, which the script turns into 0 and 1.
_CONDITIONS = {
    "->": "({} == 0) | ({} != 0)",
    "xnor": "({} == 0) == ({} == 0)",
    "or": "({} != 0) | ({} != 0)",
    "xor": "({} == 0) != ({} == 0)",
    "nor": "({} == 0) & ({} == 0)",
    "and": "({} != 0) & ({} != 0)",
    "nand": "({} == 0) | ({} == 0)",
    "not": "{} == 0",
    "step": "{} >= 0",
    "=": _SAME,
    "≠": f"~{_SAME}",
    "<": f"({{0}} < {{1}}) & ~{_SAME}",
    ">": f"({{0}} > {{1}}) & ~{_SAME}",
    "<=": f"({{0}} < {{1}}) | {_SAME}",
    ">=": f"({{0}} > {{1}}) | {_SAME}",
}


def output_variable(architecture: Architecture, layer: int) -> str:
    """Return the script's variable for a layer's outputs.

    It is x, which the next layer overwrites, unless a later layer still needs them.
    """
    return "x" if architecture.readers(layer) in ([layer + 1], []) else f"h{layer + 1}"


def firing_threshold(architecture: Architecture, layer: int) -> float:
    """Return the sum at which a step or a sign fires in this layer."""
    return threshold(architecture.heads[0]) if layer == architecture.depth - 1 else 0


def activation_source(
    architecture: Architecture, layer: int, name: str, torch: bool = False
) -> str:
    """Return the expression for an activation of the sums z, whose ties are already settled."""
    if not ACTIVATIONS[name].is_step:
        return ACTIVATION_NOTATIONS[name].torch if torch else ACTIVATION_NOTATIONS[name].numpy
    edge = firing_threshold(architecture, layer)
    formula = jump_formula(name, architecture.conventions, edge, number(None, "z"))
    where = "torch.where({}, {}, {}).double()" if torch else "np.where({}, {}, {})"
    spellings = _JUMP_COMPARISONS | {"if": where, "pencil": "{}"}
    return one_line(formula, spellings, lambda leaf: leaf.name or repr(float(leaf.value)))


def with_sums(expression: str, sums: str) -> str:
    """Return an activation's expression with `sums` in place of each z."""
    return re.sub(r"\bz\b", sums, expression)


def formula_source(formula: Formula) -> str:
    """Return a typed formula as an expression over v, which has each column's cells by its name."""
    # The steps are in postfix order: a column's name, a number, or an operation on the last few.
    stack: list[str] = []
    for step in formula.steps:
        if isinstance(step, str):
            stack.append(f"v[{step!r}]")
        elif not isinstance(step, tuple):
            # Python has no literal for infinity.
            stack.append(repr(min(step, 1e308)))
        else:
            operation, count = step
            arguments = stack[-count:]
            del stack[-count:]
            name = spelling(operation)
            if name in _CONDITIONS:
                stack.append(_filled(f"(1.0 * ({_CONDITIONS[name]}))", arguments))
            elif name in _ARITHMETIC and operation not in (np.negative, np.positive):
                stack.append(_filled(_ARITHMETIC[name], arguments))
            else:
                stack.append(f"np.{operation.__name__}({', '.join(arguments)})")
    return stack[0]


def _filled(template: str, arguments: list[str]) -> str:
    """Put arguments into a template, through a lambda if it would repeat a long one."""
    if template.count("{0}") > 1 and max(map(len, arguments)) > 40:
        # Written out twice, nested operations would double in length at each level.
        parameters = ["a", "b"][: len(arguments)]
        function = f"lambda {', '.join(parameters)}: {template.format(*parameters)}"
        return f"({function})({', '.join(arguments)})"
    return template.format(*arguments)
