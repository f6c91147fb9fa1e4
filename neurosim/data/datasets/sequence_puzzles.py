"""Made-up sequences with a right answer: tests of memory, and of what attention can look up."""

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


def _drawn(recipe: Recipe, kinds: int) -> Array:
    words = SeededRandom(recipe.seed).words(RandomStream.POINTS, 0, recipe.count * recipe.length)
    return np.asarray((words >> 32).reshape(recipe.count, -1).astype(int) % kinds)


def _table(recipe: Recipe, rows: list[list[Cell]], tokens: str = "") -> Data:
    xs = [f"x{t + 1}" for t in range(recipe.length)]
    ys = [f"y{t + 1}" for t in range(recipe.length)] if len(rows[0]) > len(xs) + 1 else ["y"]
    return SequenceData(
        (*xs, *ys),
        Rows.of(rows),
        targets=(*ys,),
        split=(70, 30, 0),
        recipe=recipe,
        sequence=recipe.length,
        tokens=(*tokens,) or None,
    )


def parity(recipe: Recipe) -> Data:
    """At each position: is the number of 1s so far odd?"""
    bits = _drawn(recipe, 2)
    return _table(recipe, np.hstack([bits, bits.cumsum(axis=1) % 2]).tolist())


def echo(recipe: Recipe) -> Data:
    """At each position: the symbol of two positions before. The first two have no target."""
    rows = [[SYMBOLS[k] for k in row] for row in _drawn(recipe, len(SYMBOLS))]
    wait: list[Cell] = [None] * ECHO_DELAY
    return _table(recipe, [[*row, *wait, *row[:-ECHO_DELAY]] for row in rows], SYMBOLS)


def first_symbol(recipe: Recipe) -> Data:
    """At the end: the symbol at the start."""
    rows = [[SYMBOLS[k] for k in row] for row in _drawn(recipe, len(SYMBOLS))]
    return _table(recipe, [[*row, row[0]] for row in rows], SYMBOLS)


def _shuffles(symbols: str, key: int, count: int) -> Iterator[str]:
    orders = (
        SeededRandom(0)
        .words(RandomStream.POINTS, key, count * len(symbols))
        .reshape(count, -1)
        .argsort()
    )
    return ("".join(symbols[k] for k in order) for order in orders)


def _asked(pairs: Iterator[tuple[str, str]]) -> str:
    return "\n".join(
        dict.fromkeys(f"{question}{QUESTION_END}{answer}" for question, answer in pairs)
    )


def reverse() -> str:
    return _asked((each[:4], each[3::-1]) for each in _shuffles("abcdefgh", 1, 1500))


def sort() -> str:
    return _asked((each[:4], "".join(sorted(each[:4]))) for each in _shuffles("12345678", 2, 1500))


def look_up() -> str:
    """Three letters with a digit each, then one of the letters: a3 b7 c1 b = 7."""

    def pairs() -> Iterator[tuple[str, str]]:
        drawn = zip(_shuffles("abcd", 3, 3000), _shuffles("123456", 4, 3000), strict=True)
        for number, (letters, digits) in enumerate(drawn):
            listed = " ".join(map("".join, zip(letters[:3], digits, strict=False)))
            yield f"{listed} {letters[number % 3]} ", f" {digits[number % 3]}"

    return _asked(pairs())


def translation() -> str:
    """Ten words of Italian into English, where the adjective goes before its noun."""
    nouns = {"gatto": "cat", "cane": "dog", "topo": "mouse", "lupo": "wolf"}
    adjectives = {"nero": "black", "rosso": "red", "grande": "big", "piccolo": "small"}
    verbs = {"vede": "sees", "segue": "follows"}
    return _asked(
        (
            f"{a} {b} {verb} {c} {d} ",
            f" {adjectives[b]} {nouns[a]} {verbs[verb]} {adjectives[d]} {nouns[c]}",
        )
        for a, b, verb, c, d in product(nouns, adjectives, verbs, nouns, adjectives)
    )


TEXTS: dict[str, Callable[[], str]] = {
    "reverse": reverse,
    "sort": sort,
    "look-up": look_up,
    "translation": translation,
}
