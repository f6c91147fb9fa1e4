"""Made-up data: truth tables, clouds of points and curves. Two decimals keep it pencil-friendly."""

import re
from collections.abc import Callable
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from neurosim.data.base import Data
from neurosim.data.datasets import sequence_puzzles
from neurosim.data.formulas import parse, variables
from neurosim.data.options import Recipe
from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import InputError, tr, tr_noop

MOST_VARIABLES = 8


class RandomColumns:
    """Fresh random numbers, one for each example, on every call."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._chance, self._key = SeededRandom(recipe.seed), 0

    def between(self, low: float, high: float) -> Array:
        self._key += 1
        return low + (high - low) * self._chance.uniform(
            RandomStream.POINTS, self._key, self.recipe.count
        )

    def noise(self) -> Array:
        self._key += 1
        return self.recipe.noise * self._chance.normal(
            RandomStream.POINTS, self._key, self.recipe.count
        )

    def classes(self, count: int = 2) -> Array:
        return np.arange(self.recipe.count) % count


Columns = list[Array]
Family = Literal["gate", "points", "curve", "sequence"]


class Generator(NamedTuple):
    title: str
    family: Family
    make: Callable[[RandomColumns], Columns | Data]
    noise: float = 0.1
    examples: int = 300
    # The formula to start with, if it takes one.
    formula: str = ""
    length: int = 8


def _combinations(inputs: int) -> Columns:
    return list(np.array(list(product((0, 1), repeat=inputs))).T)


def _written(columns: Columns, recipe: Recipe) -> Columns:
    return [2 * column - 1 for column in columns] if recipe.bipolar else columns


def gate(title: str, *outputs: int) -> Generator:
    def make(draws: RandomColumns) -> Columns:
        return _written([*_combinations(len(outputs) // 2), np.array(outputs)], draws.recipe)

    return Generator(title, "gate", make)


def curve(title: str, f: Callable[[Array], Array]) -> Generator:
    def make(draws: RandomColumns) -> Columns:
        x = np.round(draws.between(-3, 3), 2)
        return [x, f(x) + draws.noise()]

    return Generator(title, "curve", make, examples=100)


# a, b and c of a·x₁ + b·x₂ + c = 0, the line that parts the classes below.
TRUE_LINE = (-2, 1, 1)


def line(draws: RandomColumns) -> Columns:
    x1, x2 = np.round(draws.between(-3, 3), 1), np.round(draws.between(-5, 5), 1)
    # No point lies on the line, where it would be neither above nor below.
    x2 += 0.5 * (abs(x2 - (2 * x1 - 1)) < 0.05)
    return [x1 + draws.noise(), x2 + draws.noise(), x2 > 2 * x1 - 1]


def _polar(draws: RandomColumns, radius: Array | float, angle: Array, y: Array) -> Columns:
    return [radius * np.cos(angle) + draws.noise(), radius * np.sin(angle) + draws.noise(), y]


def blobs(draws: RandomColumns) -> Columns:
    y = draws.classes(draws.recipe.classes)
    return _polar(draws, 1.5, np.pi / 4 + 2 * np.pi * y / draws.recipe.classes, y)


def circles(draws: RandomColumns) -> Columns:
    y = draws.classes()
    radius = np.where(y, 0.9 * np.sqrt(draws.between(0, 1)), draws.between(1.4, 2))
    return _polar(draws, radius, draws.between(0, 2 * np.pi), y)


def moons(draws: RandomColumns) -> Columns:
    y = draws.classes()
    x1, x2, _ = _polar(draws, 1.3, draws.between(0, np.pi) + np.pi * y, y)
    return [x1 + 1.3 * (y - 0.5), x2 + 0.65 * (y - 0.5), y]


def quadrants(draws: RandomColumns) -> Columns:
    x1, x2 = (x + 0.1 * np.sign(x) for x in (draws.between(-2, 2), draws.between(-2, 2)))
    return [x1 + draws.noise(), x2 + draws.noise(), x1 * x2 > 0]


def spirals(draws: RandomColumns) -> Columns:
    y, along = draws.classes(), np.sqrt(draws.between(0.01, 1))
    return _polar(draws, 2.2 * along, 3.2 * np.pi * along + np.pi * y, y)


def hill(draws: RandomColumns) -> Columns:
    x1, x2 = np.round(draws.between(-2, 2), 2), np.round(draws.between(-2, 2), 2)
    return [x1, x2, 2 * np.exp(-(x1**2 + x2**2) / 1.5) + draws.noise()]


def _graph(draws: RandomColumns) -> tuple[Array, Array]:
    """Random points on a typed function's graph, from −3 to 3, wherever it has a value."""
    x = np.arange(-300, 301) / 100
    y = parse(draws.recipe.formula, ("x", "x1")).evaluate({"x": x, "x1": x})
    defined = np.flatnonzero(abs(y) < 1e9)
    if not len(defined):
        raise InputError(tr("The formula has no usable value for x from −3 to 3."))
    chosen = defined[draws.between(0, len(defined)).astype(int)]
    return x[chosen], y[chosen]


def typed_curve(draws: RandomColumns) -> Columns:
    x, y = _graph(draws)
    return [x, y + draws.noise()]


def typed_sides(draws: RandomColumns) -> Columns:
    x1, edge = _graph(draws)
    low, high = np.percentile(edge, (5, 95))
    room = max((high - low) / 4, 1)
    x2 = np.round(draws.between(low - room, high + room), 2)
    x2 += 0.1 * (abs(x2 - edge) < 0.005)
    return [x1 + draws.noise(), x2 + draws.noise(), x2 > edge]


def _logic(recipe: Recipe) -> tuple[str, list[str]]:
    """A Boolean expression without any "y =" before it, and its variables."""
    text = re.sub(r"^\s*[yY]\s*=(?![=>])", "", recipe.formula)
    if not 1 <= len(names := variables(text)) <= MOST_VARIABLES:
        raise InputError(tr("Use from 1 to {n} variables, as in: a and not b.", n=MOST_VARIABLES))
    return text, names


def typed_logic(draws: RandomColumns) -> Columns:
    text, names = _logic(draws.recipe)
    inputs = dict(zip(names, _combinations(len(names)), strict=True))
    values = parse(text, names).evaluate(inputs)
    if np.isnan(values).any():
        raise InputError(tr("The formula has no value in some row of the truth table."))
    return _written([*inputs.values(), values != 0], draws.recipe)


def puzzle(title: str, make: Callable[[Recipe], Data], length: int = 8) -> Generator:
    return Generator(title, "sequence", lambda draws: make(draws.recipe), 0, 600, length=length)


GENERATORS = {
    "and": gate("AND", 0, 0, 0, 1),
    "or": gate("OR", 0, 1, 1, 1),
    "not": gate("NOT", 1, 0),
    "nand": gate("NAND", 1, 1, 1, 0),
    "nor": gate("NOR", 1, 0, 0, 0),
    "xor": gate("XOR", 0, 1, 1, 0),
    "line": Generator(tr_noop("Above or below a line"), "points", line, noise=0, examples=40),
    "blobs": Generator(tr_noop("Blobs"), "points", blobs, noise=0.4),
    "circles": Generator(tr_noop("Circles"), "points", circles),
    "moons": Generator(tr_noop("Two moons"), "points", moons, noise=0.2),
    "quadrants": Generator(tr_noop("Quadrants"), "points", quadrants, noise=0.05),
    "spirals": Generator(tr_noop("Spirals"), "points", spirals, noise=0.05, examples=400),
    "straight": curve(tr_noop("Straight line"), lambda x: 0.5 * x + 1),
    "parabola": curve(tr_noop("Parabola"), lambda x: x**2 / 3 - 1),
    "wave": curve(tr_noop("Wave"), lambda x: np.sin(2 * x)),
    "stairs": curve(tr_noop("Stairs"), lambda x: np.floor(x / 1.5) / 2),
    "hill": Generator(tr_noop("Hill"), "curve", hill, noise=0.05),
    "typed_curve": Generator(
        tr_noop("Formula: curve"), "curve", typed_curve, 0.1, 100, "x·sin(2x)"
    ),
    "typed_sides": Generator(
        tr_noop("Formula: above or below"), "points", typed_sides, 0, 200, "x²/2 − 1"
    ),
    "typed_logic": Generator(
        tr_noop("Formula: truth table"), "gate", typed_logic, formula="(a or b) and not c"
    ),
    "parity": puzzle(tr_noop("Parity: an odd number of 1s?"), sequence_puzzles.parity),
    "echo": puzzle(tr_noop("Echo: the symbol two back"), sequence_puzzles.echo),
    "first_symbol": puzzle(tr_noop("Remember the first symbol"), sequence_puzzles.first_symbol, 20),
}


def recipe_for(name: str) -> Recipe:
    generator = GENERATORS[name]
    return Recipe(
        name,
        generator.examples,
        generator.noise,
        formula=generator.formula,
        length=generator.length,
    )


def generate(recipe: Recipe) -> Data:
    generator = GENERATORS[recipe.name]
    columns = generator.make(RandomColumns(recipe))
    if isinstance(columns, Data):
        return columns
    names = ("x",) if len(columns) == 2 else tuple(f"x{i}" for i in range(1, len(columns)))
    if generator.make is typed_logic:
        names = tuple(_logic(recipe)[1])
    target = "f(…)" if "y" in names else "y"
    return TableData(
        (*names, target),
        Rows(np.round(np.column_stack(columns).astype(float), 2) + 0.0),
        targets=(target,),
        categories=("y",) if generator.family == "points" else (),
        split=(100, 0, 0) if generator.family == "gate" else (70, 30, 0),
        recipe=recipe,
    )


def to_draw_on() -> Data:
    """One point of each of two classes. Their names keep the classes when points are erased."""
    return TableData(
        ("x1", "x2", "y"), Rows.of([[-1.5, -1.5, "A"], [1.5, 1.5, "B"]]), targets=("y",)
    )
