"""A network as a composition of layers: vectors, matrices, and the chain rule's growing product."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

from neurosim.language import subscript, tr
from neurosim.teaching.explain import Working
from neurosim.teaching.quantities import Kind, Quantity

# A larger vector or matrix shows its first rows and columns. None stands for the rest.
MOST_SHOWN = 5
Block = list[list[Quantity | None]]


class Equation(NamedTuple):
    """A line in symbols (HTML), and the same as blocks of numbers with signs between them."""

    symbols: str
    lines: list[list[Block | str]]


class Factor(NamedTuple):
    symbols: str
    meaning: str
    values: Block
    # The product of this factor and all before it.
    so_far: Block


def composition(working: Working) -> str:
    depth = working.book.shape.depth
    inner = "".join(f"f{subscript(n)}(" for n in range(depth, 0, -1))
    return f"{working.book.output} = f(x) = {inner}x{')' * depth}"


def layer_equations(working: Working, example: int, activations: list[str]) -> Iterator[Equation]:
    """Each layer takes a row of values, times its matrix of weights, plus its row of biases."""
    book, shape = working.book, working.book.shape
    sign = "−" if book.notation.threshold else "+"
    for layer, name in enumerate(activations):
        n, units = subscript(layer + 1), _some(shape.sizes[layer + 1])
        q = Quantity("weight", layer, example=example)
        inputs = [
            None if k is None else book.feeding(working.trace, q._replace(source=k))
            for k in _some(shape.sizes[layer])
        ]
        biases = _weights(q, [shape.sizes[layer]], units)
        before, after = _values_name(working, layer - 1), _values_name(working, layer)
        yield Equation(
            (
                f"{after} = f{n}({before}) = {escape(name)}({before} · "
                f"{book.weight.upper()}{n} {sign} {book.bias}{n})"
            ),
            [
                [[inputs], "·", _weights(q, _some(shape.sizes[layer]), units), sign, biases],
                ["=", _vector(q, "sum", units), "→", _vector(q, "output", units)],
            ],
        )


def chain(working: Working, weight: Quantity) -> Iterator[Factor]:
    """From the loss down to a weight, for one example. The last product is left to the caller."""
    book, shape = working.book, working.book.shape
    loss = "−" * (book.delta_sign < 0) + f"∂{book.loss}"
    for layer in reversed(range(weight.layer, shape.depth)):
        q, last = Quantity("delta", layer, example=weight.example), layer == shape.depth - 1
        units = [weight.unit] if layer == weight.layer else _some(shape.sizes[layer + 1])
        sums, values = f"∂z{subscript(layer + 1)}", f"∂{_values_name(working, layer)}"
        errors, deltas = _vector(q, "error", units), _vector(q, "delta", units)
        shown = [q._replace(unit=unit) for unit in units if unit is not None]
        if last and not all(working.has(each.like("error")) for each in shown):
            yield Factor(f"{loss}/{sums}", tr("the output's δ"), deltas, deltas)
            continue
        if last:
            yield Factor(f"{loss}/{values}", tr("the loss's slope"), errors, errors)
        else:
            links = _weights(q._replace(layer=layer + 1), units, _some(shape.sizes[layer + 2]))
            dropped = working.has(q.like("passed"))
            meaning = tr("the weights, and dropout") if dropped else tr("the weights")
            yield Factor(f"∂z{subscript(layer + 2)}/{values}", meaning, links, errors)
        if all(working.has(each.like("slope")) for each in shown):
            yield Factor(
                f"{values}/{sums}", tr("the activation's slope"), _vector(q, "slope", units), deltas
            )
        else:
            yield Factor(f"{values}/{sums}", tr("softmax's slopes"), [], deltas)


def _values_name(working: Working, layer: int) -> str:
    if layer == working.book.shape.depth - 1:
        return working.book.output
    return f"h<sup>({layer + 1})</sup>" if layer >= 0 else "x"


def _some(count: int) -> list[int | None]:
    return list(range(count)) if count <= MOST_SHOWN else [*range(MOST_SHOWN - 1), None]


def _vector(q: Quantity, kind: Kind, units: Sequence[int | None]) -> Block:
    return [[None if unit is None else q._replace(kind=kind, unit=unit) for unit in units]]


def _weights(q: Quantity, sources: Sequence[int | None], units: Sequence[int | None]) -> Block:
    return [
        [None] * len(units) if k is None else _vector(q._replace(source=k), "weight", units)[0]
        for k in sources
    ]
