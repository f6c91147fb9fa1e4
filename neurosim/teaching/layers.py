"""A network as a composition of layers: vectors, matrices, and the chain rule's growing product."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from neurosim.engine.layers import Place, Plan
from neurosim.language import subscript, tr
from neurosim.teaching.kinds import telling_of
from neurosim.teaching.kinds.telling import Block, Equation, by_position, grid, some, vector
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.vocabulary import activation_names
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
    shape = working.book.shape
    for layer, plan in enumerate(shape.plans):
        names = [_values_name(working, source) for source in plan.reads]
        sums, lines = telling_of(working, layer).sums(working, layer, names, example)
        q = Quantity("sum", layer, example=example)
        result: list[Block | str] = ["=", _values(working, q, plan)]
        if plan.has_activation:
            name = escape(activation_names(shape, layer))
            sums = (
                f"[{name}]({sums})"
                if len({k for k, _ in shape.stretches(layer)}) > 1
                else f"{name}({sums})"
            )
            result += ["→", _values(working, q.like("output"), plan)]
        if plan.gives_maps and plan.columns > 1:
            result.append(escape(tr("(the first of {n} maps)", n=plan.columns)))
        function = f"f{subscript(layer + 1)}({', '.join(names)})"
        yield Equation(f"{_values_name(working, layer)} = {function} = {sums}", [*lines, result])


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
            meaning = tr(telling.factor)
            if working.has(q.like("passed")):
                meaning = tr("{factor}, and dropout", factor=meaning)
            slopes = telling.slopes(working, readers[0], places)
            yield Factor(f"∂z{subscript(readers[0] + 1)}/{values}", meaning, slopes, errors)
        else:
            meaning = tr("the sum over its routes") if readers else tr("the loss's slope")
            yield Factor(f"{loss}/{values}", meaning, errors, errors)
        if all(working.has(each.like("slope")) for each in shown):
            slopes = vector(q, "slope", units)
            yield Factor(f"{values}/{sums}", tr("the activation's slope"), slopes, deltas)
        else:
            yield Factor(f"{values}/{sums}", tr("softmax's slopes"), [], deltas)


def _values(working: Working, q: Quantity, plan: Plan) -> Block:
    if plan.gives_sequence:
        return by_position(working, plan.gives, q.example, lambda unit: q._replace(unit=unit))
    if plan.gives_maps:
        return grid(plan.gives, lambda unit: q._replace(unit=unit))
    return vector(q, q.kind, some(plan.units))


def _values_name(working: Working, layer: int) -> str:
    if layer == working.book.shape.depth - 1:
        return working.book.output
    return f"h<sup>({layer + 1})</sup>" if layer >= 0 else "x"
