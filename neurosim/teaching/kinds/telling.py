"""What must be told of a kind of layer, and the rows and matrices in which it is shown."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from neurosim.engine.layers import Place, Plan
from neurosim.teaching.formulas import Term, operand, total
from neurosim.teaching.quantities import Kind, Quantity
from neurosim.teaching.working import Working

# A larger vector or matrix shows its first rows and columns. None stands for the rest.
MOST_SHOWN = 5
Block = list[list[Quantity | None]]


class Told(NamedTuple):
    sentence: str
    formula: Term


class Use(NamedTuple):
    """One use of a weight: the δ of the unit it went into, and the value it multiplied."""

    delta: Quantity
    # A bias multiplies nothing.
    value: Quantity | None = None


class Equation(NamedTuple):
    """A line in symbols (HTML), and the same as blocks of numbers with signs between them."""

    symbols: str
    lines: list[list[Block | str]]


class Telling:
    # For `tr`: what it is called, what a layer's menu calls adding one, and what a weight's
    # gradient or the error is multiplied by on the way down through it.
    name: ClassVar[str]
    offer: ClassVar[str] = ""
    factor: ClassVar[str]
    # For `tr`, by symbol: the word for each of the plan's inner values.
    words: ClassVar[Mapping[str, str]] = {}
    # In a PyTorch script: a function that makes its module from its weights and biases.
    torch_maker: ClassVar[str] = ""
    # In a NumPy script: a function that its lines call.
    numpy_function: ClassVar[str] = ""

    def sum(self, working: Working, q: Quantity) -> Told:
        raise NotImplementedError

    def inner(self, working: Working, q: Quantity) -> Told:
        raise NotImplementedError

    def carried(self, working: Working, weight: Quantity) -> Quantity:
        """The value that a weight multiplies."""
        raise NotImplementedError

    def uses(self, working: Working, weight: Quantity) -> list[Use]:
        """A weight's gradient is a sum over these."""
        is_bias = working.book.is_bias(weight.layer, weight.source)
        delta = weight._replace(kind="delta", source=0)
        return [Use(delta, None if is_bias else self.carried(working, weight))]

    def share(self, working: Working, layer: int, place: Place, example: int) -> Told:
        """What the layer passes down to a unit that it reads."""
        raise NotImplementedError

    def sums(self, working: Working, layer: int, names: Sequence[str], example: int) -> Equation:
        """All of its sums at once. `names` are those of the layers that it reads."""
        raise NotImplementedError

    def slopes(self, working: Working, layer: int, places: Sequence[Place | None]) -> Block:
        """How its sums move with these units that it reads, if a matrix of its numbers says so."""
        return []

    def python(self, plan: Plan, number: int, names: Sequence[str], torch: bool) -> list[str]:
        """Lines that work out z, its sums, from the variables with these names."""
        raise NotImplementedError

    def arguments(self, plan: Plan, number: int) -> str:
        """For its `torch_maker`."""
        return f"W{number}, B{number}"


def with_bias(working: Working, q: Quantity, terms: Sequence[Term]) -> Term:
    """A unit's terms, plus its bias or minus its threshold."""
    bias = operand(q._replace(kind="weight", source=working.book.shape.plans[q.layer].bias))
    return total([*terms, -bias if working.book.notation.threshold else bias])


def bias_sign(working: Working) -> str:
    return "−" if working.book.notation.threshold else "+"


def some(count: int) -> list[int | None]:
    return list(range(count)) if count <= MOST_SHOWN else [*range(MOST_SHOWN - 1), None]


def vector(q: Quantity, kind: Kind, units: Sequence[int | None]) -> Block:
    return [[None if unit is None else q._replace(kind=kind, unit=unit) for unit in units]]


def weights(q: Quantity, sources: Sequence[int | None], units: Sequence[int | None]) -> Block:
    return [
        [None] * len(units) if k is None else vector(q._replace(source=k), "weight", units)[0]
        for k in sources
    ]


def read(working: Working, places: Sequence[Place], example: int) -> Block:
    """What these units pass on, as a row."""
    return [[k if k is None else working.passed_on(places[k], example) for k in some(len(places))]]


def first_map(working: Working, layer: int, shape: tuple[int, ...], example: int) -> Block:
    """What a layer passes on in its first map, as it lies."""
    return grid(shape, lambda unit: working.passed_on(Place(layer, unit), example))


def grid(shape: tuple[int, ...], quantity: Callable[[int], Quantity]) -> Block:
    _, height, width = shape
    return [
        [None if y is None or x is None else quantity(y * width + x) for x in some(width)]
        for y in some(height)
    ]
