"""A network as a composition of layers: vectors, matrices, and the chain rule's growing product."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers import Place, Plan
from neurosim.language import show, subscript, tr
from neurosim.teaching.kinds import telling_of
from neurosim.teaching.kinds.telling import (
    GAP,
    MOST_SHOWN,
    Block,
    Equation,
    by_position,
    grid,
    some,
    vector,
)
from neurosim.teaching.quantities import Kind, Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.teaching.working import Working


class Factor(NamedTuple):
    symbols: str
    meaning: str
    values: Block
    # The product of this factor and all before it.
    so_far: Block


def composition(working: Working) -> str:
    book, depth = working.book, working.book.shape.depth
    inner = "".join(f"f{subscript(n)}(" for n in range(depth, 0, -1))
    nested = f" = {inner}x{')' * depth}" if book.shape.is_chain else ""
    return f"{book.output} = f(x){nested}"


def layer_equations(working: Working, example: int) -> Iterator[Equation]:
    """Each layer's sums from the rows of values that it reads, and then its outputs."""
    for layer in range(working.book.shape.depth):
        yield _layer_equation(working, layer, example)


def step_lines(
    working: Working, equation: Equation, knows: Callable[[Quantity], bool]
) -> list[list[Block | str]]:
    """Return "old → new" for each of an equation's blocks of weights that the step has changed."""
    blocks = (part for line in equation.lines for part in line if not isinstance(part, str))
    lines: list[list[Block | str]] = []
    columns_left = 0
    for block in blocks:
        cells = (cell for row in block for cell in row if isinstance(cell, Quantity))
        if not any(working.changed_weight(cell, knows) for cell in cells):
            continue
        new = [[k.like("new") if isinstance(k, Quantity) else k for k in row] for row in block]
        if len(block[0]) > columns_left:
            lines.append([block, "→", new])
            columns_left = MOST_SHOWN - 1
        else:
            lines[-1] += [GAP, block, "→", new]
        columns_left -= len(block[0])
    return lines


def _layer_equation(working: Working, layer: int, example: int) -> Equation:
    """Return a layer's own equation, followed by its activation and its dropout."""
    plan, q = working.book.shape.plans[layer], Quantity("sum", layer, example=example)
    names = [_values_name(working, source) for source in plan.reads]
    own = telling_of(working, layer).sums(working, layer, names, example)

    def values(kind: Kind) -> Block:
        return _as_laid_out(working, plan, example, lambda k: q._replace(kind=kind, unit=k))

    symbols, notes = own.symbols, [own.note]
    result: list[Block | str] = [f"{symbols} =" if own.is_by_name else "=", values("sum")]
    lines = [*own.lines, result]
    if plan.has_activation:
        symbols = f"{_activation_symbols(working, layer)}({symbols})"
        result += ["→", values("output")]
        notes += _jump_rules(working, layer)
    if plan.gives_maps and plan.columns > 1:
        result.append(escape(tr("(the first of {n} maps)", n=plan.columns)))
    if working.has(q.like("passed")):
        symbols = f"D × {symbols}" if plan.has_activation else f"D × ({symbols})"
        factors = _as_laid_out(
            working, plan, example, lambda unit: working.dropout_factor(layer, unit, example)
        )
        lines.append([factors, "×", values("output"), "=", values("passed")])
        notes.append(tr("D is dropout: 0 for a dropped unit, and 1 / (1 − p) for a kept one."))
        if plan.is_recurrent:
            notes.append(tr("The next position reads the layer's outputs before dropout."))
    function = f"f{subscript(layer + 1)}({', '.join(names)})"
    symbols = f"{_values_name(working, layer)} = {function} = {symbols}"
    return Equation(symbols, lines, own.definitions, " ".join(filter(None, notes)))


def _activation_symbols(working: Working, layer: int) -> str:
    """Return the activation's name or, if the units differ, each name with its units' numbers."""
    shape = working.book.shape
    plan, stretches = shape.plans[layer], shape.stretches(layer)
    names = [escape(tr(ACTIVATION_NAMES[name])) for name, _ in stretches]
    # Two softmaxes side by side are not one softmax.
    if len(names) == 1 or (len(set(names)) == 1 and stretches[0][0] != "softmax"):
        return names[0]
    parts = []
    for name, (_, units) in zip(names, stretches, strict=True):
        first, last = plan.column_of(units.start) + 1, plan.column_of(units.stop - 1) + 1
        parts.append(f"{name}<sub>{first if first == last else f'{first}–{last}'}</sub>")
    return f"[{', '.join(parts)}]"


def _jump_rules(working: Working, layer: int) -> list[str]:
    """Return a sentence for each step or sign of a layer, which says where it jumps."""
    shape, rules = working.book.shape, []
    for name, units in shape.stretches(layer):
        if (zone := dead_zone(name, shape.conventions)) is not None:
            rules.append(
                tr("The output is 0 if the sum is within {zone} of 0.", zone=show(zone, 6))
            )
        elif ACTIVATIONS[name].jump:
            no, yes = ACTIVATIONS[name].levels
            edge = working.threshold(Quantity("sum", layer, units.start))
            rules.append(
                tr(
                    "The output is {yes} if the sum is {test}, and {no} if it is not.",
                    yes=show(yes),
                    no=show(no),
                    test=f"{'≥' if shape.conventions.step_at_zero else '>'} {show(edge)}",
                )
            )
    return list(dict.fromkeys(rules))


def chain(working: Working, weight: Quantity) -> Iterator[Factor]:
    """From the loss down to a weight, for one example. The last product is left to the caller.

    Where the way forks, the chain rule is a sum and no product, so the factors begin at the fork.
    """
    book, shape = working.book, working.book.shape
    loss = f"∂{book.loss}" if book.delta_sign > 0 else f"−∂{book.loss}"
    way = [weight.layer]
    while len(readers := shape.readers(way[-1])) == 1:
        way += readers
    for layer in reversed(way):
        q, readers = Quantity("delta", layer, example=weight.example), shape.readers(layer)
        units = [weight.unit] if layer == weight.layer else some(shape.plans[layer].units)
        sums, values = f"∂z{subscript(layer + 1)}", f"∂{_values_name(working, layer)}"
        errors, deltas = vector(q, "error", units), vector(q, "delta", units)
        shown = [q._replace(unit=unit) for unit in units if unit is not None]
        if not all(working.has(each.like("error")) for each in shown):
            yield Factor(f"{loss}/{sums}", tr("the output's δ"), deltas, deltas)
            continue
        if len(readers) == 1:
            telling = telling_of(working, readers[0])
            places = [None if unit is None else Place(layer, unit) for unit in units]
            meaning, slopes = tr(telling.factor), telling.slopes(working, readers[0], places)
            by_values = f"∂z{subscript(readers[0] + 1)}/{values}"
            if working.has(q.like("passed")):
                yield Factor(by_values, meaning, slopes, [])
                yield Factor("D", "dropout", _dropout_row(working, q, units), errors)
            else:
                yield Factor(by_values, meaning, slopes, errors)
        else:
            meaning = tr("the sum over its routes") if readers else tr("the loss's slope")
            yield Factor(f"{loss}/{values}", meaning, errors, errors)
        if all(working.has(each.like("slope")) for each in shown):
            slopes = vector(q, "slope", units)
            yield Factor(f"{values}/{sums}", tr("the activation's slope"), slopes, deltas)
        else:
            yield Factor(f"{values}/{sums}", tr("softmax's slopes"), [], deltas)


def _dropout_row(working: Working, q: Quantity, units: Sequence[int | None]) -> Block:
    return [[k if k is None else working.dropout_factor(q.layer, k, q.example) for k in units]]


def _as_laid_out(
    working: Working, plan: Plan, example: int, cell: Callable[[int], Quantity | float]
) -> Block:
    """Return a number for each of a layer's units: by position, as its first map, or as a row."""
    if plan.gives_sequence:
        return by_position(working, plan.gives, example, cell)
    if plan.gives_maps:
        _, height, width = plan.gives
        return grid(height, width, lambda y, x: cell(y * width + x))
    return [[None if unit is None else cell(unit) for unit in some(plan.units)]]


def _values_name(working: Working, layer: int) -> str:
    if layer == working.book.shape.depth - 1:
        return working.book.output
    return f"h<sup>({layer + 1})</sup>" if layer >= 0 else "x"
