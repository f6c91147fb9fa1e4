"""Made-up sequences with a right answer: tests of memory, and of what attention can look up.

`parity`, `echo` and `first_symbol` make tables from a recipe, for `generators`. The functions in
`TEXTS` write a text with a line for each example, such as "abcd=dcba", for `builtin`.
"""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from neurosim.data.base import Data
from neurosim.data.options import Recipe
from neurosim.data.rows import Cell, Rows
from neurosim.data.table.data import SequenceData
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

SYMBOLS = "abcd"
ECHO_DELAY = 2
# In a text, it parts a question from its answer.
QUESTION_END = "="


def _random_symbols(recipe: Recipe, kinds: int) -> Array:
    """Return random whole numbers below `kinds`, with the shape (examples, positions)."""
    bits = SeededRandom(recipe.seed).words(RandomStream.POINTS, 0, recipe.count * recipe.length)
    return np.asarray((bits >> 32).reshape(recipe.count, -1).astype(int) % kinds)


def _random_letters(recipe: Recipe) -> list[list[str]]:
    """Return a random sequence of the `SYMBOLS` for each example."""
    return [[SYMBOLS[index] for index in row] for row in _random_symbols(recipe, len(SYMBOLS))]


def _table(recipe: Recipe, rows: list[list[Cell]], tokens: str = "") -> Data:
    """Return the data for rows that have the inputs, and then one target or one a position."""
    positions = range(1, recipe.length + 1)
    inputs = tuple(f"x{position}" for position in positions)
    has_one_target = len(rows[0]) == recipe.length + 1
    targets = ("y",) if has_one_target else tuple(f"y{position}" for position in positions)
    return SequenceData(
        inputs + targets,
        Rows.of(rows),
        targets=targets,
        split=(70, 30, 0),
        recipe=recipe,
        sequence=recipe.length,
        tokens=tuple(tokens) or None,
    )


def parity(recipe: Recipe) -> Data:
    """Return sequences of bits. Each position's target says whether the 1s so far are odd."""
    bits = _random_symbols(recipe, 2)
    return _table(recipe, np.hstack([bits, bits.cumsum(axis=1) % 2]).tolist())


def echo(recipe: Recipe) -> Data:
    """Return sequences whose target is the symbol two positions back. The first two have none."""
    no_targets: list[Cell] = [None] * ECHO_DELAY
    rows = [[*row, *no_targets, *row[:-ECHO_DELAY]] for row in _random_letters(recipe)]
    return _table(recipe, rows, SYMBOLS)


def first_symbol(recipe: Recipe) -> Data:
    """Return sequences with one target, at the end, which is their first symbol."""
    return _table(recipe, [[*row, row[0]] for row in _random_letters(recipe)], SYMBOLS)


def _shuffles(symbols: str, key: int, count: int) -> Iterator[str]:
    """Return `count` random orders of the symbols. Each `key` gives other ones."""
    bits = SeededRandom(0).words(RandomStream.POINTS, key, count * len(symbols))
    orders = bits.reshape(count, -1).argsort()
    return ("".join(symbols[index] for index in order) for order in orders)


def _as_lines(pairs: Iterator[tuple[str, str]]) -> str:
    """Return a text with a line for each question and its answer, and with no line twice."""
    return "\n".join(
        dict.fromkeys(f"{question}{QUESTION_END}{answer}" for question, answer in pairs)
    )


def reverse() -> str:
    """Return lines of four letters and their reverse: gbda=adbg."""
    questions = (letters[:4] for letters in _shuffles("abcdefgh", key=1, count=1500))
    return _as_lines((question, question[::-1]) for question in questions)


def sort() -> str:
    """Return lines of four digits and the same in order: 7241=1247."""
    questions = (digits[:4] for digits in _shuffles("12345678", key=2, count=1500))
    return _as_lines((question, "".join(sorted(question))) for question in questions)


def look_up() -> str:
    """Return lines of three letters with a digit each, and one to look up: a3 b7 c1 b = 7."""

    def pairs() -> Iterator[tuple[str, str]]:
        all_letters = _shuffles("abcd", key=3, count=3000)
        all_digits = _shuffles("123456", key=4, count=3000)
        for number, (letters, digits) in enumerate(zip(all_letters, all_digits, strict=True)):
            listed = " ".join(map("".join, zip(letters[:3], digits, strict=False)))
            yield f"{listed} {letters[number % 3]} ", f" {digits[number % 3]}"

    return _as_lines(pairs())


def translation() -> str:
    """Return short Italian sentences and their English, whose adjectives go before the nouns."""
    nouns = {"gatto": "cat", "cane": "dog", "topo": "mouse", "lupo": "wolf"}
    adjectives = {"nero": "black", "rosso": "red", "grande": "big", "piccolo": "small"}
    verbs = {"vede": "sees", "segue": "follows"}
    phrases = {
        f"{noun} {adjective}": f"{adjectives[adjective]} {nouns[noun]}"
        for noun, adjective in product(nouns, adjectives)
    }
    return _as_lines(
        (f"{subject} {verb} {other} ", f" {phrases[subject]} {verbs[verb]} {phrases[other]}")
        for subject, verb, other in product(phrases, verbs, phrases)
    )


TEXTS: dict[str, Callable[[], str]] = {
    "reverse": reverse,
    "sort": sort,
    "look-up": look_up,
    "translation": translation,
}
