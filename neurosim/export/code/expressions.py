"""An input's typed formula, and an activation, as Python expressions."""

import numpy as np

from neurosim.data.formulas import Formula, spelling
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.settings import Conventions
from neurosim.export.one_line_formulas import one_line
from neurosim.teaching.notation.activations import WRITINGS, jump_formula
from neurosim.teaching.notation.formulas import number

_TESTS = {"at_least": "{} >= {}", "above": "{} > {}", "below": "{} < {}"}
_SAME = "np.isclose({0}, {1}, rtol=1e-13, atol=1e-15)"
# The operations of a typed formula, by their spelling. Any other is NumPy's own, by its name.
_NUMBERS = {
    "+": "({} + {})",
    "-": "({} - {})",
    "*": "({} * {})",
    "/": "({} / {})",
    "round": "np.trunc({0} + np.copysign(0.5, {0}))",
    "relu": "np.maximum(0, {})",
    "sigmoid": "(1 / (1 + np.exp(-{})))",
}
_TRUTHS = {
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


def variable(architecture: Architecture, layer: int) -> str:
    """x has the latest layer's outputs. Those that a later layer skips back to are kept apart."""
    return "x" if architecture.readers(layer) in ([layer + 1], []) else f"h{layer + 1}"


def activation_source(
    name: str, conventions: Conventions, threshold: float, torch: bool = False
) -> str:
    """The outputs for the sums z, whose ties have been settled."""
    if not ACTIVATIONS[name].jump:
        return WRITINGS[name].torch if torch else WRITINGS[name].numpy
    where = "torch.where({}, {}, {}).double()" if torch else "np.where({}, {}, {})"
    formula = jump_formula(name, conventions, threshold, number(None, "z"))
    spellings = _TESTS | {"if": where, "pencil": "{}"}
    return one_line(formula, spellings, lambda leaf: leaf.name or repr(float(leaf.value)))


def formula_source(formula: Formula) -> str:
    """Write a formula as an expression over v, which has each column's cells by its name."""
    stack: list[str] = []
    for step in formula.steps:
        if not isinstance(step, tuple):
            stack.append(f"v[{step!r}]" if isinstance(step, str) else repr(min(step, 1e308)))
            continue
        operation, count = step
        stack, values, name = stack[:-count], stack[-count:], spelling(operation)
        if name in _TRUTHS or (name in _NUMBERS and operation not in (np.negative, np.positive)):
            text = _NUMBERS.get(name) or f"(1.0 * ({_TRUTHS[name]}))"
            if text.count("{0}") > 1 and max(map(len, values)) > 40:
                # Written out twice, nested operations would double in length at each level.
                letters = "ab"[:count]
                places = ", ".join(["{}"] * count)
                text = f"(lambda {', '.join(letters)}: {text.format(*letters)})({places})"
            stack.append(text.format(*values))
        else:
            stack.append(f"np.{operation.__name__}({', '.join(values)})")
    return stack[0]
