"""The contents of the page that shows a network in matrix form.

It has the network as a composition of functions, an equation for each layer, and the chain rule's
product from the loss down to one weight.
"""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers import UnitAddress
from neurosim.language import show, subscript, tr
from neurosim.teaching.explain.forward import jump_sentence
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.blocks import (
    GAP,
    MOST_SHOWN,
    Equation,
    MatrixCells,
    by_unit,
    shown_indices,
    vector,
)
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.vocabulary import ACTIVATION_NAMES


class Factor(NamedTuple):
    """One factor of the chain rule: in symbols, in words, and in numbers (which may be none)."""

    symbols: str
    meaning: str
    values: MatrixCells
    # The product of this factor and all before it.
    so_far: MatrixCells


def composition(trace_view: TraceView) -> str:
    """Return the network as a function, such as "ŷ = f(x) = f₂(f₁(x))"."""
    architecture = trace_view.architecture
    whole = f"{trace_view.formatter.output} = f(x)"
    if not architecture.is_chain:
        return whole
    nested = "x"
    for layer in range(architecture.depth):
        nested = f"f{subscript(layer + 1)}({nested})"
    return f"{whole} = {nested}"


def layer_equations(trace_view: TraceView, example: int) -> Iterator[Equation]:
    """Yield for each layer the equation that leads from what it reads to its outputs."""
    for layer in range(trace_view.architecture.depth):
        yield _layer_equation(trace_view, layer, example)


def step_lines(
    trace_view: TraceView, equation: Equation, knows: Callable[[Quantity], bool]
) -> list[list[MatrixCells | str]]:
    """Return "old → new" for each of an equation's blocks of weights that the step has changed.

    Narrow blocks share a line. `knows` says whether a number has been revealed yet.
    """
    blocks = (part for line in equation.lines for part in line if not isinstance(part, str))
    lines: list[list[MatrixCells | str]] = []
    columns_left = 0
    for block in blocks:
        cells = (cell for row in block for cell in row if isinstance(cell, Quantity))
        if not any(trace_view.changed_weight(cell, knows) for cell in cells):
            continue
        new = [
            [cell.with_kind("new") if isinstance(cell, Quantity) else cell for cell in row]
            for row in block
        ]
        if len(block[0]) > columns_left:
            lines.append([block, "→", new])
            columns_left = MOST_SHOWN - 1
        else:
            lines[-1] += [GAP, block, "→", new]
        columns_left -= len(block[0])
    return lines


def _layer_equation(trace_view: TraceView, layer: int, example: int) -> Equation:
    """Return a layer's own equation, followed by its activation and its dropout."""
    spec = trace_view.spec(layer)
    q = Quantity("sum", layer, example=example)
    names = [_values_name(trace_view, source) for source in spec.sources]
    for_sums = explainer_of(trace_view, layer).equation(trace_view, layer, names, example)

    def values(kind: Kind) -> MatrixCells:
        return by_unit(trace_view, spec, example, lambda unit: q._replace(kind=kind, unit=unit))

    symbols = for_sums.symbols
    notes = [for_sums.note]
    result: list[MatrixCells | str] = [
        f"{symbols} =" if for_sums.is_by_name else "=",
        values("sum"),
    ]
    lines = [*for_sums.lines, result]
    if spec.has_activation:
        symbols = f"{_activation_symbols(trace_view, layer)}({symbols})"
        result += ["→", values("output")]
        notes += _jump_rules(trace_view, layer)
    if spec.outputs_maps and spec.columns > 1:
        result.append(escape(tr("(the first of {n} maps)", n=spec.columns)))
    if trace_view.has(q.with_kind("passed")):
        symbols = f"D × {symbols}" if spec.has_activation else f"D × ({symbols})"
        factors = by_unit(
            trace_view, spec, example, lambda unit: trace_view.dropout_factor(layer, unit, example)
        )
        lines.append([factors, "×", values("output"), "=", values("passed")])
        notes += explainer_of(trace_view, layer).dropout_notes()
    function = f"f{subscript(layer + 1)}({', '.join(names)})"
    symbols = f"{_values_name(trace_view, layer)} = {function} = {symbols}"
    return Equation(symbols, lines, for_sums.definitions, " ".join(filter(None, notes)))


def _activation_symbols(trace_view: TraceView, layer: int) -> str:
    """Return the activation's name or, if the units differ, each name with its units' numbers."""
    architecture = trace_view.architecture
    spec = architecture.specs[layer]
    activation_spans = architecture.activation_spans(layer)
    names = [escape(tr(ACTIVATION_NAMES[name])) for name, _ in activation_spans]
    # Two softmaxes side by side are not one softmax.
    if len(names) == 1 or (len(set(names)) == 1 and activation_spans[0][0] != "softmax"):
        return names[0]
    parts = []
    for name, (_, units) in zip(names, activation_spans, strict=True):
        first = spec.column_of(units.start) + 1
        last = spec.column_of(units.stop - 1) + 1
        parts.append(f"{name}<sub>{first if first == last else f'{first}–{last}'}</sub>")
    return f"[{', '.join(parts)}]"


def _jump_rules(trace_view: TraceView, layer: int) -> list[str]:
    """Return a sentence for each step or sign of a layer, which says where it jumps."""
    architecture = trace_view.architecture
    rules = []
    for name, units in architecture.activation_spans(layer):
        if (zone := dead_zone(name, architecture.conventions)) is not None:
            rules.append(
                tr("The output is 0 if the sum is within {zone} of 0.", zone=show(zone, 6))
            )
        elif ACTIVATIONS[name].is_step:
            rules.append(jump_sentence(trace_view, Quantity("sum", layer, units.start)))
    return list(dict.fromkeys(rules))


def chain(trace_view: TraceView, weight: Quantity) -> Iterator[Factor]:
    """Yield the chain rule's factors for one example, from the loss down to a weight's unit.

    The caller adds the last factor, which is the weight's input. Where several layers read one,
    the chain rule is a sum and not a product, so the factors begin at that layer.
    """
    architecture = trace_view.architecture
    path = [weight.layer]
    while len(readers := architecture.readers(path[-1])) == 1:
        path += readers
    for layer in reversed(path[1:]):
        units = shown_indices(architecture.specs[layer].units)
        yield from _layer_factors(trace_view, layer, units, weight.example)
    yield from _layer_factors(trace_view, weight.layer, [weight.unit], weight.example)


def _layer_factors(
    trace_view: TraceView, layer: int, units: Sequence[int | None], example: int
) -> Iterator[Factor]:
    """Yield the factors that lead to these units' deltas. None stands for units left out."""
    formatter = trace_view.formatter
    q = Quantity("delta", layer, example=example)
    shown = [q._replace(unit=unit) for unit in units if unit is not None]
    d_loss = f"∂{formatter.loss}" if formatter.delta_sign > 0 else f"−∂{formatter.loss}"
    d_sums = f"∂z{subscript(layer + 1)}"
    d_outputs = f"∂{_values_name(trace_view, layer)}"
    errors = vector(q, "error", units)
    deltas = vector(q, "delta", units)
    if not all(trace_view.has(delta.with_kind("error")) for delta in shown):
        yield Factor(f"{d_loss}/{d_sums}", tr("the output's δ"), deltas, so_far=deltas)
        return

    readers = trace_view.architecture.readers(layer)
    if len(readers) == 1:
        explainer = explainer_of(trace_view, readers[0])
        addresses = [None if unit is None else UnitAddress(layer, unit) for unit in units]
        jacobian = explainer.jacobian(trace_view, readers[0], addresses)
        symbols = f"∂z{subscript(readers[0] + 1)}/{d_outputs}"
        if trace_view.has(q.with_kind("passed")):
            yield Factor(symbols, tr(explainer.chain_rule_factor), jacobian, so_far=[])
            yield Factor("D", "dropout", _dropout_row(trace_view, q, units), so_far=errors)
        else:
            yield Factor(symbols, tr(explainer.chain_rule_factor), jacobian, so_far=errors)
    else:
        meaning = tr("the sum over its routes") if readers else tr("the loss's slope")
        yield Factor(f"{d_loss}/{d_outputs}", meaning, errors, so_far=errors)

    symbols = f"{d_outputs}/{d_sums}"
    if all(trace_view.has(delta.with_kind("slope")) for delta in shown):
        slopes = vector(q, "slope", units)
        yield Factor(symbols, tr("the activation's slope"), slopes, so_far=deltas)
    else:
        yield Factor(symbols, tr("softmax's slopes"), [], so_far=deltas)


def _dropout_row(trace_view: TraceView, q: Quantity, units: Sequence[int | None]) -> MatrixCells:
    row = [
        None if unit is None else trace_view.dropout_factor(q.layer, unit, q.example)
        for unit in units
    ]
    return [row]


def _values_name(trace_view: TraceView, layer: int) -> str:
    """Return the HTML symbol for the vector of a layer's outputs, or of the inputs."""
    if layer == trace_view.architecture.depth - 1:
        return trace_view.formatter.output
    return f"h<sup>({layer + 1})</sup>" if layer >= 0 else "x"
