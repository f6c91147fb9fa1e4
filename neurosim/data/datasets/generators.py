"""Made-up data: truth tables, clouds of points, curves and sequences.

`GENERATORS` lists them by name. `recipe_for` gives a generator's default settings, and `generate`
makes the data for such a recipe. The same recipe always gives the same data. Numbers are rounded to
two decimals, so that they can be worked with by pencil.
"""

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
    """A source of random columns for a recipe, with a number for each example.

    Every call gives new numbers, so the order of the calls decides the data.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self._random = SeededRandom(recipe.seed)
        self._key = 0

    def between(self, low: float, high: float) -> Array:
        """Return numbers that are evenly spread from `low` to `high`."""
        self._key += 1
        uniform = self._random.uniform(RandomStream.POINTS, self._key, self.recipe.count)
        return low + (high - low) * uniform

    def noise(self) -> Array:
        """Return normal noise, whose standard deviation is the recipe's."""
        self._key += 1
        normal = self._random.normal(RandomStream.POINTS, self._key, self.recipe.count)
        return self.recipe.noise * normal

    def classes(self, count: int = 2) -> Array:
        """Return the classes 0, 1, … in turn, so that all have as many examples."""
        return np.arange(self.recipe.count) % count


# The inputs, and then the target.
Columns = list[Array]
Family = Literal["gate", "points", "curve", "sequence"]


class Generator(NamedTuple):
    """One kind of made-up data, with the settings that it starts with."""

    title: str
    family: Family
    make: Callable[[RandomColumns], Columns | Data]
    noise: float = 0.1
    examples: int = 300
    # The formula to start with, if it takes one.
    formula: str = ""
    length: int = 8


def _truth_table_inputs(inputs: int) -> Columns:
    """Return columns whose rows are all the combinations of 0 and 1, in counting order."""
    return list(np.array(list(product((0, 1), repeat=inputs))).T)


def _in_chosen_coding(columns: Columns, recipe: Recipe) -> Columns:
    """Return columns of 0 and 1 as they are, or as −1 and 1 if the recipe is bipolar."""
    return [2 * column - 1 for column in columns] if recipe.bipolar else columns


def gate(title: str, *outputs: int) -> Generator:
    """Return the generator of a truth table with these outputs: 2 for one input, 4 for two."""

    def make(random: RandomColumns) -> Columns:
        inputs = _truth_table_inputs(len(outputs) // 2)
        return _in_chosen_coding([*inputs, np.array(outputs)], random.recipe)

    return Generator(title, "gate", make)


def curve(title: str, f: Callable[[Array], Array]) -> Generator:
    """Return the generator of noisy points on the graph of `f`, for x from −3 to 3."""

    def make(random: RandomColumns) -> Columns:
        x = np.round(random.between(-3, 3), 2)
        return [x, f(x) + random.noise()]

    return Generator(title, "curve", make, examples=100)


# a, b and c of a·x₁ + b·x₂ + c = 0, the line that parts the classes below.
TRUE_LINE = (-2, 1, 1)


def line(random: RandomColumns) -> Columns:
    """Return points whose class says whether they lie above the line x₂ = 2x₁ − 1."""
    x1 = np.round(random.between(-3, 3), 1)
    x2 = np.round(random.between(-5, 5), 1)
    # No point lies on the line, where it would be neither above nor below.
    x2[abs(x2 - (2 * x1 - 1)) < 0.05] += 0.5
    return [x1 + random.noise(), x2 + random.noise(), x2 > 2 * x1 - 1]


def _noisy_polar(random: RandomColumns, radius: Array | float, angle: Array, y: Array) -> Columns:
    """Return the points at these radii and angles, with noise, and then their classes `y`."""
    return [radius * np.cos(angle) + random.noise(), radius * np.sin(angle) + random.noise(), y]


def blobs(random: RandomColumns) -> Columns:
    """Return a round cloud of points for each class, evenly spaced around a circle."""
    y = random.classes(random.recipe.classes)
    return _noisy_polar(random, 1.5, np.pi / 4 + 2 * np.pi * y / random.recipe.classes, y)


def circles(random: RandomColumns) -> Columns:
    """Return a disc of class 1 inside a ring of class 0."""
    y = random.classes()
    radius = np.where(y, 0.9 * np.sqrt(random.between(0, 1)), random.between(1.4, 2))
    return _noisy_polar(random, radius, random.between(0, 2 * np.pi), y)


def moons(random: RandomColumns) -> Columns:
    """Return two half circles that hook into each other."""
    y = random.classes()
    x1, x2, _ = _noisy_polar(random, 1.3, random.between(0, np.pi) + np.pi * y, y)
    return [x1 + 1.3 * (y - 0.5), x2 + 0.65 * (y - 0.5), y]


def quadrants(random: RandomColumns) -> Columns:
    """Return points whose class says whether their two coordinates have the same sign."""
    x1 = random.between(-2, 2)
    x2 = random.between(-2, 2)
    # The points keep a little away from the axes.
    x1 += 0.1 * np.sign(x1)
    x2 += 0.1 * np.sign(x2)
    return [x1 + random.noise(), x2 + random.noise(), x1 * x2 > 0]


def spirals(random: RandomColumns) -> Columns:
    """Return two spirals that wind around each other."""
    y = random.classes()
    along = np.sqrt(random.between(0.01, 1))
    return _noisy_polar(random, 2.2 * along, 3.2 * np.pi * along + np.pi * y, y)


def hill(random: RandomColumns) -> Columns:
    """Return points with two inputs, and as their target the height of a round hill."""
    x1 = np.round(random.between(-2, 2), 2)
    x2 = np.round(random.between(-2, 2), 2)
    return [x1, x2, 2 * np.exp(-(x1**2 + x2**2) / 1.5) + random.noise()]


def _points_on_graph(random: RandomColumns) -> tuple[Array, Array]:
    """Return x and y of random points on the typed function, wherever it has a value."""
    x = np.arange(-300, 301) / 100
    y = parse(random.recipe.formula, ("x", "x1")).evaluate({"x": x, "x1": x})
    defined = np.flatnonzero(abs(y) < 1e9)
    if not len(defined):
        raise InputError(tr("The formula has no usable value for x from −3 to 3."))
    chosen = defined[random.between(0, len(defined)).astype(int)]
    return x[chosen], y[chosen]


def typed_curve(random: RandomColumns) -> Columns:
    """Return noisy points on the graph of the formula that the user typed."""
    x, y = _points_on_graph(random)
    return [x, y + random.noise()]


def typed_sides(random: RandomColumns) -> Columns:
    """Return points whose class says whether they lie above the typed formula's graph."""
    x1, edge = _points_on_graph(random)
    low, high = np.percentile(edge, (5, 95))
    margin = max((high - low) / 4, 1)
    x2 = np.round(random.between(low - margin, high + margin), 2)
    # No point lies on the graph.
    x2[abs(x2 - edge) < 0.005] += 0.1
    return [x1 + random.noise(), x2 + random.noise(), x2 > edge]


def _logic_formula(recipe: Recipe) -> tuple[str, list[str]]:
    """Return the typed Boolean expression without any "y =" before it, and its variables."""
    text = re.sub(r"^\s*[yY]\s*=(?![=>])", "", recipe.formula)
    names = variables(text)
    if not 1 <= len(names) <= MOST_VARIABLES:
        raise InputError(tr("Use from 1 to {n} variables, as in: a and not b.", n=MOST_VARIABLES))
    return text, names


def typed_logic(random: RandomColumns) -> Columns:
    """Return the truth table of the Boolean expression that the user typed."""
    text, names = _logic_formula(random.recipe)
    inputs = dict(zip(names, _truth_table_inputs(len(names)), strict=True))
    values = parse(text, names).evaluate(inputs)
    if np.isnan(values).any():
        raise InputError(tr("The formula has no value in some row of the truth table."))
    return _in_chosen_coding([*inputs.values(), values != 0], random.recipe)


def puzzle(title: str, make: Callable[[Recipe], Data], length: int = 8) -> Generator:
    """Return the generator for one of `sequence_puzzles`."""
    return Generator(
        title, "sequence", lambda random: make(random.recipe), noise=0, examples=600, length=length
    )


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
        tr_noop("Formula: curve"), "curve", typed_curve, examples=100, formula="x·sin(2x)"
    ),
    "typed_sides": Generator(
        tr_noop("Formula: above or below"),
        "points",
        typed_sides,
        noise=0,
        examples=200,
        formula="x²/2 − 1",
    ),
    "typed_logic": Generator(
        tr_noop("Formula: truth table"), "gate", typed_logic, formula="(a or b) and not c"
    ),
    "parity": puzzle(tr_noop("Parity: an odd number of 1s?"), sequence_puzzles.parity),
    "echo": puzzle(tr_noop("Echo: the symbol two back"), sequence_puzzles.echo),
    "first_symbol": puzzle(
        tr_noop("Remember the first symbol"), sequence_puzzles.first_symbol, length=20
    ),
}


def recipe_for(name: str) -> Recipe:
    """Return the default settings of the generator that has this name."""
    generator = GENERATORS[name]
    return Recipe(
        name,
        count=generator.examples,
        noise=generator.noise,
        formula=generator.formula,
        length=generator.length,
    )


def generate(recipe: Recipe) -> Data:
    """Make the data that a recipe describes, or raise InputError for a formula that is no use."""
    generator = GENERATORS[recipe.name]
    columns = generator.make(RandomColumns(recipe))
    if isinstance(columns, Data):
        return columns
    names = ("x",) if len(columns) == 2 else tuple(f"x{i}" for i in range(1, len(columns)))
    if generator.make is typed_logic:
        names = tuple(_logic_formula(recipe)[1])
    target = "f(…)" if "y" in names else "y"
    # Adding 0 turns −0 into 0.
    values = np.round(np.column_stack(columns).astype(float), 2) + 0.0
    return TableData(
        (*names, target),
        Rows(values),
        targets=(target,),
        categories=("y",) if generator.family == "points" else (),
        split=(100, 0, 0) if generator.family == "gate" else (70, 30, 0),
        recipe=recipe,
    )


def to_draw_on() -> Data:
    """Return the table that drawing points by hand starts from, with one point of each class.

    The classes are words, so that a class stays even when all its points are erased.
    """
    return TableData(
        ("x1", "x2", "y"), Rows.of([[-1.5, -1.5, "A"], [1.5, 1.5, "B"]]), targets=("y",)
    )
