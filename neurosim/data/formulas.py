"""Formulas over named columns, as people type them. They are parsed, and never run as code."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.language import InputError, tr
from neurosim.language.user_text import few

LONGEST = 1000
DEEPEST = 50

Operation = Callable[..., Any]
# A number, a column's name, or an operation and how many values it takes from the stack.
Step = float | str | tuple[Operation, int]


def _equal(a: Any, b: Any) -> Any:
    """As on paper, where 0.1 + 0.2 is 0.3."""
    return np.isclose(a, b, rtol=1e-13, atol=1e-15)


def _spelled(table: Mapping[str, Any]) -> dict[str, Any]:
    return {spelling: value for spellings, value in table.items() for spelling in spellings.split()}


# How tightly each kind of operator binds.
IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, ADJACENT, POWER = range(9)
# 2^3^2 groups from the right, and 1/2x is half of x.
_RIGHT_SIDE = {IMPLIES: IMPLIES, PRODUCT: POWER, POWER: POWER}

_BINARY: dict[str, tuple[int, Operation]] = _spelled(
    {
        "-> => → ⇒ implies implica": (IMPLIES, lambda a, b: (a == 0) | (b != 0)),
        "xnor <-> <=> ↔ ⇔": (IMPLIES, lambda a, b: (a == 0) == (b == 0)),
        "or o oppure ∨ | ||": (OR, np.logical_or),
        "xor aut ⊕ ⊻": (OR, np.logical_xor),
        "nor ⊽ ↓": (OR, lambda a, b: (a == 0) & (b == 0)),
        "and ∧ & &&": (AND, np.logical_and),
        "nand ⊼ ↑": (AND, lambda a, b: (a == 0) | (b == 0)),
        "= ==": (COMPARISON, _equal),
        "≠ != <>": (COMPARISON, lambda a, b: ~_equal(a, b)),
        "<": (COMPARISON, lambda a, b: (a < b) & ~_equal(a, b)),
        ">": (COMPARISON, lambda a, b: (a > b) & ~_equal(a, b)),
        "<= ≤": (COMPARISON, lambda a, b: (a < b) | _equal(a, b)),
        ">= ≥": (COMPARISON, lambda a, b: (a > b) | _equal(a, b)),
        "+": (SUM, np.add),
        "-": (SUM, np.subtract),
        "* · × ⋅ ∙": (PRODUCT, np.multiply),
        "/ ÷ :": (PRODUCT, np.divide),
        "mod": (PRODUCT, np.mod),
        "^ **": (POWER, np.power),
    }
)
_PREFIX: dict[str, tuple[int, Operation]] = _spelled(
    {"not non ¬ ! ~": (NOT, np.logical_not), "-": (POWER, np.negative), "+": (POWER, np.positive)}
)
_FUNCTIONS: dict[str, tuple[Operation, int]] = _spelled(
    {
        "sin sen": (np.sin, 1),
        "cos": (np.cos, 1),
        "tan tg": (np.tan, 1),
        "asin arcsin arcsen": (np.arcsin, 1),
        "acos arccos": (np.arccos, 1),
        "atan arctan arctg": (np.arctan, 1),
        "sinh": (np.sinh, 1),
        "cosh": (np.cosh, 1),
        "tanh": (np.tanh, 1),
        "exp": (np.exp, 1),
        "ln log": (np.log, 1),
        "log10": (np.log10, 1),
        "log2": (np.log2, 1),
        "sqrt radq √": (np.sqrt, 1),
        "abs": (np.abs, 1),
        "sign sgn segno": (np.sign, 1),
        "floor": (np.floor, 1),
        "ceil": (np.ceil, 1),
        "round arrotonda": (lambda a: np.trunc(a + np.copysign(0.5, a)), 1),
        "step scalino": (lambda a: a >= 0, 1),
        "relu": (partial(np.maximum, 0), 1),
        "sigmoid sigmoide": (lambda a: 1 / (1 + np.exp(-a)), 1),
        "min": (np.minimum, 2),
        "max": (np.maximum, 2),
    }
)
_CONSTANTS: dict[str, float] = _spelled(
    {"pi π": math.pi, "e": math.e, "true vero": 1.0, "false falso": 0.0}
)
_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|"}

_PLAIN = str.maketrans("₀₁₂₃₄₅₆₇₈₉−–“”", '0123456789--""')
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LETTER = r"[^\W\d_⁰¹²³⁴-⁹]"
# A function may touch its value, as in sinx; an operator that is a word stands alone.
_SYMBOL = "|".join(
    rf"(?<!{_LETTER}){word}(?!{_LETTER})"
    if word.isalpha() and word not in (*_FUNCTIONS, "π")
    else re.escape(word)
    for word in sorted({*_BINARY, *_PREFIX, *_FUNCTIONS, *_CONSTANTS}, key=len, reverse=True)
)
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    rf'|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)|"(?P<quoted>[^"]*)"|(?P<symbol>{_SYMBOL}|e(?=\^)|[][(){{}},;])',
    re.IGNORECASE,
)


class Formula(NamedTuple):
    text: str
    # The columns that it uses, in order of appearance.
    names: tuple[str, ...]
    steps: tuple[Step, ...]

    def evaluate(self, columns: Mapping[str, NDArray[Any]]) -> NDArray[np.float64]:
        """True is 1 and false 0. The result is NaN where it is undefined or a value is missing."""
        stack: list[NDArray[np.float64]] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, tuple):
                    values = [stack.pop() for _ in range(step[1])][::-1]
                    unknown = np.isnan(values[0]) | np.isnan(values[-1])
                    stack.append(np.where(unknown, np.nan, np.asarray(step[0](*values), float)))
                else:
                    stack.append(
                        np.asarray(columns[step] if isinstance(step, str) else step, float)
                    )
        shape = np.shape(next(iter(columns.values()), 0)) if not self.names else stack[0].shape
        return np.where(np.isfinite(stack[0]), stack[0], np.full(shape, np.nan))


def parse(text: str, names: Iterable[str]) -> Formula:
    if len(text) > LONGEST:
        raise InputError(tr("A formula may have at most {count} characters.", count=LONGEST))
    names = tuple(names)
    plain = " ".join(text.translate(_PLAIN).split())
    # In y = 2x − 1, the formula is what follows the sign, unless y is a column.
    left = re.match(r"(y|f ?\([\w ,;]*\)) ?=(?![=>])", plain)
    if left and left[1] not in map(_plain, names):
        plain = plain[left.end() :]
    parser = _Parser(list(_tokens(_with_separators(plain), names)))
    parser.expression(IMPLIES)
    parser.expect("")
    used = dict.fromkeys(step for step in parser.steps if isinstance(step, str))
    return Formula(text, tuple(used), tuple(parser.steps))


def _with_separators(text: str) -> str:
    """In max(0,1-x), make the comma a separator: max would otherwise lack its second value."""
    for call in re.finditer(r"(?i)(min|max) ?\(", text):
        depth, marks = 1, []
        for place in range(call.end(), len(text)):
            depth += (text[place] in "([{") - (text[place] in ")]}")
            if depth == 0:
                break
            if depth == 1 and text[place] in ",;":
                marks.append(place)
        if len(marks) == 1 and re.fullmatch("[0-9],[0-9]", text[marks[0] - 1 : marks[0] + 2]):
            text = f"{text[: marks[0]]};{text[marks[0] + 1 :]}"
    return text


def variables(text: str) -> list[str]:
    """The words of a formula that are no operator, function or constant, in alphabetical order."""
    words = re.findall(rf"(?<![0-9]){_LETTER}(?:{_LETTER}|[0-9_])*", text.translate(_PLAIN))
    known = {*_BINARY, *_PREFIX, *_FUNCTIONS, *_CONSTANTS}
    unique = {word.lower(): word for word in reversed(words) if word.lower() not in known}
    return [unique[key] for key in sorted(unique)]


def spelling(operation: Operation) -> str:
    """The first way to type an operation of a formula's steps."""
    tables = (_BINARY, _PREFIX, _FUNCTIONS)
    return next(text for table in tables for text, entry in table.items() if operation in entry)


class _Token(NamedTuple):
    text: str
    # A number or a column's name; None for a symbol.
    value: float | str | None = None

    @property
    def symbol(self) -> str | None:
        return self.text.lower() if self.value is None else None


def _plain(name: str) -> str:
    return " ".join(name.translate(_PLAIN).split()).lower()


def _tokens(text: str, names: tuple[str, ...]) -> Iterator[_Token]:
    """At each place the longest reading wins, and a column wins a tie."""
    spellings = {_plain(name): name for name in reversed(names)}
    sizes = sorted({len(spelling) for spelling in spellings} - {0}, reverse=True)

    def column(written: str) -> str | None:
        return written if written in names else spellings.get(_plain(written))

    at = 0
    while at < len(text):
        if text[at] == " ":
            at += 1
            continue
        match = _TOKEN.match(text, at)
        size = len(match[0]) if match else 0
        pieces = (text[at : at + n] for n in sizes if size <= n <= len(text) - at)
        name = next((p for p in pieces if p.lower() in spellings and not p.isdigit()), "")
        if name and not (name[-1].isalnum() and re.match("[0-9_]", text[at + len(name) :])):
            size = len(name)
            yield _Token(name, column(name))
        elif not match:
            raise _unknown(_word_at(text, at), names)
        elif match["number"]:
            yield _Token(match[0], float(match[0].replace(",", ".")))
        elif match["raised"]:
            yield from (_Token("^"), _Token(match[0], float(match[0].translate(_RAISED))))
        elif match["symbol"]:
            # In Italian, e between two values is "and".
            joins = at and re.match(r"(?i) e (?:[\w(\[¬!\"])", text[at - 1 :])
            yield _Token(" e " if joins else match[0])
        elif quoted := column(match["quoted"]):
            yield _Token(match[0], quoted)
        else:
            raise _unknown(match["quoted"], names)
        at += size


def _word_at(text: str, at: int) -> str:
    """The whole word, though its start may have passed for a column: xylophone, not ylophone."""
    before, after = re.split(r"\W", text[:at])[-1], re.split(r"\W", text[at:])[0]
    return before.lstrip("0123456789") + after if after else text[at]


def _unknown(word: str, names: tuple[str, ...]) -> InputError:
    return InputError(
        tr(
            "“{word}” is not a column, a function or an operator. The columns are {all}.",
            word=word,
            all=few(names),
        )
    )


class _Parser:
    """Precedence climbing, which leaves the steps in the order of their evaluation."""

    def __init__(self, tokens: list[_Token]) -> None:
        self.tokens = [_Token(""), *reversed(tokens)]
        self.steps: list[Step] = []
        self.closing: list[str] = []
        self.depth = 0

    def expression(self, loosest: int) -> None:
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError(tr("The formula is nested too deeply."))
        self._value()
        compared: list[Step] = []
        while (operator := self._operator()) and operator[0] >= loosest:
            level, operation = operator
            if level == ADJACENT and loosest == ADJACENT and self.tokens[-1].symbol in _FUNCTIONS:
                break
            if level != ADJACENT:
                self.tokens.pop()
            # 0 < x < 1 means 0 < x and x < 1.
            chained = compared if level == COMPARISON else []
            self.steps += chained
            start = len(self.steps)
            self.expression(_RIGHT_SIDE.get(level, level + 1))
            compared = self.steps[start:] if level == COMPARISON else []
            self.steps += [(operation, 2), *([(np.logical_and, 2)] if chained else [])]
            if len(self.steps) > 4 * LONGEST:
                raise InputError(tr("The formula is nested too deeply."))
        self.depth -= 1

    def expect(self, symbol: str) -> None:
        if self.tokens[-1].symbol != symbol:
            if not self.tokens[-1].text:
                raise InputError(tr("The formula lacks a closing “{bracket}”.", bracket=symbol))
            raise self._misplaced(self.tokens[-1])
        self.tokens.pop()

    def _operator(self) -> tuple[int, Operation] | None:
        token = self.tokens[-1]
        if self.closing and token.symbol == self.closing[-1]:
            return None
        if token.symbol == " e ":
            return _BINARY["and"]
        if token.symbol in _BINARY:
            return _BINARY[token.symbol]
        follows = isinstance(token.value, str) or token.symbol in (
            *_FUNCTIONS,
            *_CONSTANTS,
            *_BRACKETS,
        )
        return (ADJACENT, np.multiply) if follows else None

    def _value(self) -> None:
        token = self.tokens.pop()
        symbol = (token.symbol or "").strip()
        if token.value is not None:
            self.steps.append(token.value)
        elif symbol in _CONSTANTS:
            self.steps.append(_CONSTANTS[symbol])
        elif symbol in _PREFIX:
            level, operation = _PREFIX[symbol]
            self.expression(level)
            self.steps.append((operation, 1))
        elif symbol in _BRACKETS:
            self._enclosed(symbol, 1)
            self.steps += [(np.abs, 1)] if symbol == "|" else []
        elif symbol in _FUNCTIONS:
            self._call(symbol)
        else:
            raise self._misplaced(token)

    def _enclosed(self, bracket: str, count: int) -> None:
        self.closing.append(_BRACKETS[bracket])
        self.expression(IMPLIES)
        for _ in range(1, count):
            if self.tokens.pop().symbol not in (",", ";"):
                raise self._needs_two()
            self.expression(IMPLIES)
        self.expect(self.closing.pop())

    def _call(self, name: str) -> None:
        operation, count = _FUNCTIONS[name]
        power: list[Step] = []
        if (
            self.tokens[-1].symbol == "^"
            and isinstance(n := self.tokens[-2].value, float)
            and n > 0
        ):
            # sin²x
            power = [n, (np.power, 2)]
            del self.tokens[-2:]
        if self.tokens[-1].symbol == "(":
            self._enclosed(self.tokens.pop().text, count)
        elif count > 1:
            raise self._needs_two()
        else:
            self.expression(ADJACENT)
        self.steps += [(operation, count), *power]

    def _needs_two(self) -> InputError:
        return InputError(tr("min and max take two values, as in max(0; x)."))

    def _misplaced(self, token: _Token) -> InputError:
        if not token.text:
            return InputError(tr("The formula is not finished: a number or a column must follow."))
        return InputError(tr("“{text}” is out of place in the formula.", text=token.text.strip()))
