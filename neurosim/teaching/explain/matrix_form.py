"""A network as a composition of layers: vectors, matrices, and the chain rule's growing product."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers import UnitAddress
from neurosim.language import show, subscript, tr
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.blocks import (
    GAP,
    MOST_SHOWN,
    Block,
    Equation,
    by_unit,
    shown_indices,
    vector,
)
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.vocabulary import ACTIVATION_NAMES


class Factor(NamedTuple):
    symbols: str
    meaning: str
    values: Block
    # The product of this factor and all before it.
    so_far: Block


def composition(trace_view: TraceView) -> str:
    formatter, depth = trace_view.formatter, trace_view.formatter.architecture.depth
    inner = "".join(f"f{subscript(n)}(" for n in range(depth, 0, -1))
    nested = f" = {inner}x{')' * depth}" if formatter.architecture.is_chain else ""
    return f"{formatter.output} = f(x){nested}"


def layer_equations(trace_view: TraceView, example: int) -> Iterator[Equation]:
    """Each layer's sums from the rows of values that it reads, and then its outputs."""
    for layer in range(trace_view.formatter.architecture.depth):
        yield _layer_equation(trace_view, layer, example)


def step_lines(
    trace_view: TraceView, equation: Equation, knows: Callable[[Quantity], bool]
) -> list[list[Block | str]]:
    """Return "old → new" for each of an equation's blocks of weights that the step has changed."""
    blocks = (part for line in equation.lines for part in line if not isinstance(part, str))
    lines: list[list[Block | str]] = []
    columns_left = 0
    for block in blocks:
        cells = (cell for row in block for cell in row if isinstance(cell, Quantity))
        if not any(trace_view.changed_weight(cell, knows) for cell in cells):
            continue
        new = [[k.like("new") if isinstance(k, Quantity) else k for k in row] for row in block]
        if len(block[0]) > columns_left:
            lines.append([block, "→", new])
            columns_left = MOST_SHOWN - 1
        else:
            lines[-1] += [GAP, block, "→", new]
        columns_left -= len(block[0])
    return lines


def _layer_equation(trace_view: TraceView, layer: int, example: int) -> Equation:
    """Return a layer's own equation, followed by its activation and its dropout."""
    spec, q = (
        trace_view.formatter.architecture.specs[layer],
        Quantity("sum", layer, example=example),
    )
    names = [_values_name(trace_view, source) for source in spec.sources]
    own = explainer_of(trace_view, layer).equation(trace_view, layer, names, example)

    def values(kind: Kind) -> Block:
        return by_unit(trace_view, spec, example, lambda k: q._replace(kind=kind, unit=k))

    symbols, notes = own.symbols, [own.note]
    result: list[Block | str] = [f"{symbols} =" if own.is_by_name else "=", values("sum")]
    lines = [*own.lines, result]
    if spec.has_activation:
        symbols = f"{_activation_symbols(trace_view, layer)}({symbols})"
        result += ["→", values("output")]
        notes += _jump_rules(trace_view, layer)
    if spec.outputs_maps and spec.columns > 1:
        result.append(escape(tr("(the first of {n} maps)", n=spec.columns)))
    if trace_view.has(q.like("passed")):
        symbols = f"D × {symbols}" if spec.has_activation else f"D × ({symbols})"
        factors = by_unit(
            trace_view, spec, example, lambda unit: trace_view.dropout_factor(layer, unit, example)
        )
        lines.append([factors, "×", values("output"), "=", values("passed")])
        notes += explainer_of(trace_view, layer).dropout_notes()
    function = f"f{subscript(layer + 1)}({', '.join(names)})"
    symbols = f"{_values_name(trace_view, layer)} = {function} = {symbols}"
    return Equation(symbols, lines, own.definitions, " ".join(filter(None, notes)))


def _activation_symbols(trace_view: TraceView, layer: int) -> str:
    """Return the activation's name or, if the units differ, each name with its units' numbers."""
    architecture = trace_view.formatter.architecture
    spec, activation_spans = architecture.specs[layer], architecture.activation_spans(layer)
    names = [escape(tr(ACTIVATION_NAMES[name])) for name, _ in activation_spans]
    # Two softmaxes side by side are not one softmax.
    if len(names) == 1 or (len(set(names)) == 1 and activation_spans[0][0] != "softmax"):
        return names[0]
    parts = []
    for name, (_, units) in zip(names, activation_spans, strict=True):
        first, last = spec.column_of(units.start) + 1, spec.column_of(units.stop - 1) + 1
        parts.append(f"{name}<sub>{first if first == last else f'{first}–{last}'}</sub>")
    return f"[{', '.join(parts)}]"


def _jump_rules(trace_view: TraceView, layer: int) -> list[str]:
    """Return a sentence for each step or sign of a layer, which says where it jumps."""
    architecture, rules = trace_view.formatter.architecture, []
    for name, units in architecture.activation_spans(layer):
        if (zone := dead_zone(name, architecture.conventions)) is not None:
            rules.append(
                tr("The output is 0 if the sum is within {zone} of 0.", zone=show(zone, 6))
            )
        elif ACTIVATIONS[name].jump:
            no, yes = ACTIVATIONS[name].levels
            edge = trace_view.threshold(Quantity("sum", layer, units.start))
            rules.append(
                tr(
                    "The output is {yes} if the sum is {test}, and {no} if it is not.",
                    yes=show(yes),
                    no=show(no),
                    test=f"{'≥' if architecture.conventions.step_at_zero else '>'} {show(edge)}",
                )
            )
    return list(dict.fromkeys(rules))


def chain(trace_view: TraceView, weight: Quantity) -> Iterator[Factor]:
    """From the loss down to a weight, for one example. The last product is left to the caller.

    Where the way forks, the chain rule is a sum and no product, so the factors begin at the fork.
    """
    formatter, architecture = trace_view.formatter, trace_view.formatter.architecture
    loss = f"∂{formatter.loss}" if formatter.delta_sign > 0 else f"−∂{formatter.loss}"
    way = [weight.layer]
    while len(readers := architecture.readers(way[-1])) == 1:
        way += readers
    for layer in reversed(way):
        q, readers = Quantity("delta", layer, example=weight.example), architecture.readers(layer)
        units = (
            [weight.unit]
            if layer == weight.layer
            else shown_indices(architecture.specs[layer].units)
        )
        sums, values = f"∂z{subscript(layer + 1)}", f"∂{_values_name(trace_view, layer)}"
        errors, deltas = vector(q, "error", units), vector(q, "delta", units)
        shown = [q._replace(unit=unit) for unit in units if unit is not None]
        if not all(trace_view.has(each.like("error")) for each in shown):
            yield Factor(f"{loss}/{sums}", tr("the output's δ"), deltas, deltas)
            continue
        if len(readers) == 1:
            explainer = explainer_of(trace_view, readers[0])
            places = [None if unit is None else UnitAddress(layer, unit) for unit in units]
            meaning, slopes = (
                tr(explainer.factor),
                explainer.jacobian(trace_view, readers[0], places),
            )
            by_values = f"∂z{subscript(readers[0] + 1)}/{values}"
            if trace_view.has(q.like("passed")):
                yield Factor(by_values, meaning, slopes, [])
                yield Factor("D", "dropout", _dropout_row(trace_view, q, units), errors)
            else:
                yield Factor(by_values, meaning, slopes, errors)
        else:
            meaning = tr("the sum over its routes") if readers else tr("the loss's slope")
            yield Factor(f"{loss}/{values}", meaning, errors, errors)
        if all(trace_view.has(each.like("slope")) for each in shown):
            slopes = vector(q, "slope", units)
            yield Factor(f"{values}/{sums}", tr("the activation's slope"), slopes, deltas)
        else:
            yield Factor(f"{values}/{sums}", tr("softmax's slopes"), [], deltas)


def _dropout_row(trace_view: TraceView, q: Quantity, units: Sequence[int | None]) -> Block:
    return [[k if k is None else trace_view.dropout_factor(q.layer, k, q.example) for k in units]]


def _values_name(trace_view: TraceView, layer: int) -> str:
    if layer == trace_view.formatter.architecture.depth - 1:
        return trace_view.formatter.output
    return f"h<sup>({layer + 1})</sup>" if layer >= 0 else "x"
