"""Formulas over named columns, as people type them, such as "2x² − sin x" or "a and not b".

They serve for features and for generated data, in English and in Italian. A formula is never run as
code. `parse` cuts it into tokens, and turns those into steps for a stack, in postfix order: "2x +
1" becomes 2, "x", multiply, 1, add. `Formula.evaluate` carries the steps out.
"""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few

# The most characters in a formula, and the most levels of nesting.
LONGEST = 1000
DEEPEST = 50

Operation = Callable[..., Any]


class StackOperation(NamedTuple):
    """A step that replaces the top values of the stack, `arity` of them, by its result."""

    operation: Operation
    arity: int


# A number or a column's name is a step that puts its value on the stack.
Step = float | str | StackOperation


def _equal(a: Any, b: Any) -> Any:
    """Compare as on paper, where 0.1 + 0.2 is 0.3."""
    return np.isclose(a, b, rtol=1e-13, atol=1e-15)


def _by_spelling(table: Mapping[str, Any]) -> dict[str, Any]:
    """Turn keys that list several spellings, with spaces between them, into a key for each."""
    return {spelling: value for spellings, value in table.items() for spelling in spellings.split()}


# The precedence of each kind of operator, from the loosest. ADJACENT is the unwritten product: 2x.
IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, ADJACENT, POWER = range(9)
# The loosest operator that a right operand may hold, where it is not simply the next level.
# 2^3^2 groups from the right, and 1/2x is half of x.
_RIGHT_SIDE = {IMPLIES: IMPLIES, PRODUCT: POWER, POWER: POWER}

# For each spelling of an operator: its precedence and its operation.
_BINARY: dict[str, tuple[int, Operation]] = _by_spelling(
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
_PREFIX: dict[str, tuple[int, Operation]] = _by_spelling(
    {"not non ¬ ! ~": (NOT, np.logical_not), "-": (POWER, np.negative), "+": (POWER, np.positive)}
)
# For each spelling of a function: its operation and its number of arguments.
_FUNCTIONS: dict[str, tuple[Operation, int]] = _by_spelling(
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
_CONSTANTS: dict[str, float] = _by_spelling(
    {"pi π": math.pi, "e": math.e, "true vero": 1.0, "false falso": 0.0}
)
_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|"}

_PLAIN_CHARACTERS = str.maketrans("₀₁₂₃₄₅₆₇₈₉−–“”", '0123456789--""')
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_LETTER = r"[^\W\d_⁰¹²³⁴-⁹]"
# A function may touch its value, as in sinx; an operator that is a word stands alone.
_SYMBOL = "|".join(
    rf"(?<!{_LETTER}){word}(?!{_LETTER})"
    if word.isalpha() and word not in (*_FUNCTIONS, "π")
    else re.escape(word)
    for word in sorted({*_BINARY, *_PREFIX, *_FUNCTIONS, *_CONSTANTS}, key=len, reverse=True)
)
# It is compiled on first use, since that takes milliseconds and most projects have no formula.
_TOKEN_PATTERN = (
    r"(?P<number>(?:[0-9]+(?:[.,][0-9]+|\.)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)"
    rf'|(?P<raised>⁻?[⁰¹²³⁴-⁹]+)|"(?P<quoted>[^"]*)"|(?P<symbol>{_SYMBOL}|e(?=\^)|[][(){{}},;])'
)


class Formula(NamedTuple):
    """A parsed formula, with the text that it was typed as."""

    text: str
    # The columns that it uses, in order of appearance.
    names: tuple[str, ...]
    steps: tuple[Step, ...]

    def evaluate(self, columns: Mapping[str, NDArray[Any]]) -> NDArray[np.float64]:
        """Return the formula's value in each row of these columns.

        True is 1 and false is 0. The value is NaN where it is undefined or a cell is missing.
        """
        stack: list[NDArray[np.float64]] = []
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, StackOperation):
                    operands = stack[-step.arity :]
                    del stack[-step.arity :]
                    is_missing = np.isnan(operands[0]) | np.isnan(operands[-1])
                    values = np.asarray(step.operation(*operands), float)
                    stack.append(np.where(is_missing, np.nan, values))
                elif isinstance(step, str):
                    stack.append(np.asarray(columns[step], float))
                else:
                    stack.append(np.asarray(step, float))
        result = stack[0]
        # A formula that names no column is a constant, which is repeated for every row.
        shape = result.shape if self.names else np.shape(next(iter(columns.values()), 0))
        return np.where(np.isfinite(result), result, np.full(shape, np.nan))


def parse(text: str, names: Iterable[str]) -> Formula:
    """Parse a formula over the columns of these names, or raise InputError."""
    if len(text) > LONGEST:
        raise InputError(tr("A formula may have at most {count} characters.", count=LONGEST))
    names = tuple(names)
    plain = " ".join(text.translate(_PLAIN_CHARACTERS).split())
    # In y = 2x − 1, the formula is what follows the sign, unless y is a column.
    left = re.match(r"(y|f ?\([\w ,;]*\)) ?=(?![=>])", plain)
    if left and left[1] not in map(_normalised, names):
        plain = plain[left.end() :]
    parser = _FormulaParser(list(_tokens(_with_separators(plain), names)))
    parser.expression(IMPLIES)
    parser.expect("")
    used = dict.fromkeys(step for step in parser.steps if isinstance(step, str))
    return Formula(text, tuple(used), tuple(parser.steps))


def _with_separators(text: str) -> str:
    """In max(0,1-x), make the comma a separator: max would otherwise lack its second value."""
    for call in re.finditer(r"(?i)(min|max) ?\(", text):
        depth = 1
        marks = []
        for place in range(call.end(), len(text)):
            if text[place] in "([{":
                depth += 1
            elif text[place] in ")]}":
                depth -= 1
            if depth == 0:
                break
            if depth == 1 and text[place] in ",;":
                marks.append(place)
        if len(marks) == 1 and re.fullmatch("[0-9],[0-9]", text[marks[0] - 1 : marks[0] + 2]):
            text = f"{text[: marks[0]]};{text[marks[0] + 1 :]}"
    return text


def variables(text: str) -> list[str]:
    """Return a formula's words that are no operator, function or constant, in sorted order."""
    words = re.findall(
        rf"(?<![0-9]){_LETTER}(?:{_LETTER}|[0-9_])*", text.translate(_PLAIN_CHARACTERS)
    )
    known = {*_BINARY, *_PREFIX, *_FUNCTIONS, *_CONSTANTS}
    unique = {word.lower(): word for word in reversed(words) if word.lower() not in known}
    return [unique[key] for key in sorted(unique)]


def spelling(operation: Operation) -> str:
    """Return the first of the ways in which an operation can be typed, such as "sin" or "+"."""
    tables = (_BINARY, _PREFIX, _FUNCTIONS)
    return next(text for table in tables for text, entry in table.items() if operation in entry)


class _FormulaToken(NamedTuple):
    """One piece of a formula. The token with no text marks the formula's end."""

    text: str
    # A number or a column's name; None for a symbol.
    value: float | str | None = None

    @property
    def symbol(self) -> str | None:
        """The operator, function, constant or bracket in lower case, or None for a value."""
        return self.text.lower() if self.value is None else None


def _normalised(name: str) -> str:
    """Return a column's name in the form in which it is compared with a formula's text."""
    return " ".join(name.translate(_PLAIN_CHARACTERS).split()).lower()


def _tokens(text: str, names: tuple[str, ...]) -> Iterator[_FormulaToken]:
    """Cut a formula into tokens. The longest reading wins, and a column wins a tie."""
    spellings = {_normalised(name): name for name in reversed(names)}
    name_lengths = sorted({len(spelling) for spelling in spellings} - {0}, reverse=True)

    def column_named(written: str) -> str | None:
        return written if written in names else spellings.get(_normalised(written))

    def name_at(start: int, least_length: int) -> str:
        """Return the longest name of a column that is written here, or an empty string."""
        for length in name_lengths:
            piece = text[start : start + length]
            is_name = piece.lower() in spellings and not piece.isdigit()
            if is_name and least_length <= length <= len(text) - start:
                # The column x1 is not the start of x12.
                goes_on = piece[-1].isalnum() and re.match("[0-9_]", text[start + length :])
                return "" if goes_on else piece
        return ""

    start = 0
    while start < len(text):
        if text[start] == " ":
            start += 1
            continue
        match = re.compile(_TOKEN_PATTERN, re.IGNORECASE).match(text, start)
        length = len(match[0]) if match else 0
        if name := name_at(start, length):
            length = len(name)
            yield _FormulaToken(name, column_named(name))
        elif not match:
            raise _unknown_word_error(_word_at(text, start), names)
        elif match["number"]:
            yield _FormulaToken(match[0], float(match[0].replace(",", ".")))
        elif match["raised"]:
            yield _FormulaToken("^")
            yield _FormulaToken(match[0], float(match[0].translate(_SUPERSCRIPTS)))
        elif match["symbol"]:
            # In Italian, e between two values is "and".
            is_and = start > 0 and re.match(r"(?i) e (?:[\w(\[¬!\"])", text[start - 1 :])
            yield _FormulaToken(" e " if is_and else match[0])
        elif quoted := column_named(match["quoted"]):
            yield _FormulaToken(match[0], quoted)
        else:
            raise _unknown_word_error(match["quoted"], names)
        start += length


def _word_at(text: str, at: int) -> str:
    """Return the whole word here, though its start passed for a column (the x of xylophone)."""
    before = re.split(r"\W", text[:at])[-1]
    after = re.split(r"\W", text[at:])[0]
    return before.lstrip("0123456789") + after if after else text[at]


def _unknown_word_error(word: str, names: tuple[str, ...]) -> InputError:
    return InputError(
        tr(
            "“{word}” is not a column, a function or an operator. The columns are {all}.",
            word=word,
            all=first_few(names),
        )
    )


class _FormulaParser:
    """A parser by precedence climbing, which collects `steps` in the order of evaluation."""

    def __init__(self, tokens: list[_FormulaToken]) -> None:
        # The tokens that are left, in reverse, so the next one is the last.
        self.tokens = [_FormulaToken(""), *reversed(tokens)]
        self.steps: list[Step] = []
        # The closing brackets that are still to come, the innermost last.
        self.closing: list[str] = []
        self.depth = 0

    def expression(self, loosest: int) -> None:
        """Parse as far as the first operator whose precedence is below `loosest`."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError(tr("The formula is nested too deeply."))
        self._operand()
        last_compared: list[Step] = []
        while (operator := self._next_operator()) and operator[0] >= loosest:
            level, operation = operator
            if level == ADJACENT and loosest == ADJACENT and self.tokens[-1].symbol in _FUNCTIONS:
                # In sin x cos x, the argument of sin ends before cos.
                break
            if level != ADJACENT:
                self.tokens.pop()
            # 0 < x < 1 means 0 < x and x < 1.
            chained = last_compared if level == COMPARISON else []
            self.steps += chained
            start = len(self.steps)
            self.expression(_RIGHT_SIDE.get(level, level + 1))
            last_compared = self.steps[start:] if level == COMPARISON else []
            self.steps.append(StackOperation(operation, 2))
            if chained:
                self.steps.append(StackOperation(np.logical_and, 2))
            if len(self.steps) > 4 * LONGEST:
                raise InputError(tr("The formula is nested too deeply."))
        self.depth -= 1

    def expect(self, symbol: str) -> None:
        """Consume this symbol or raise InputError. The empty symbol is the formula's end."""
        if self.tokens[-1].symbol != symbol:
            if not self.tokens[-1].text:
                raise InputError(tr("The formula lacks a closing “{bracket}”.", bracket=symbol))
            raise self._misplaced_error(self.tokens[-1])
        self.tokens.pop()

    def _next_operator(self) -> tuple[int, Operation] | None:
        """Return the precedence and operation of any next operator, without consuming it."""
        token = self.tokens[-1]
        if self.closing and token.symbol == self.closing[-1]:
            return None
        if token.symbol == " e ":
            return _BINARY["and"]
        if token.symbol in _BINARY:
            return _BINARY[token.symbol]
        operand_symbols = (*_FUNCTIONS, *_CONSTANTS, *_BRACKETS)
        starts_operand = isinstance(token.value, str) or token.symbol in operand_symbols
        return (ADJACENT, np.multiply) if starts_operand else None

    def _operand(self) -> None:
        """Parse a number, a column, a constant, a prefix operator, a bracket or a call."""
        token = self.tokens.pop()
        symbol = (token.symbol or "").strip()
        if token.value is not None:
            self.steps.append(token.value)
        elif symbol in _CONSTANTS:
            self.steps.append(_CONSTANTS[symbol])
        elif symbol in _PREFIX:
            level, operation = _PREFIX[symbol]
            self.expression(level)
            self.steps.append(StackOperation(operation, 1))
        elif symbol in _BRACKETS:
            self._enclosed(symbol, 1)
            if symbol == "|":
                self.steps.append(StackOperation(np.abs, 1))
        elif symbol in _FUNCTIONS:
            self._call(symbol)
        else:
            raise self._misplaced_error(token)

    def _enclosed(self, bracket: str, count: int) -> None:
        """Parse `count` expressions after an opening bracket, and then its closing one."""
        self.closing.append(_BRACKETS[bracket])
        self.expression(IMPLIES)
        for _ in range(1, count):
            if self.tokens.pop().symbol not in (",", ";"):
                raise self._needs_two_error()
            self.expression(IMPLIES)
        self.expect(self.closing.pop())

    def _call(self, name: str) -> None:
        """Parse what follows a function's name: any power, and its arguments."""
        operation, count = _FUNCTIONS[name]
        power: list[Step] = []
        if self.tokens[-1].symbol == "^":
            # sin²x is the square of sin x.
            exponent = self.tokens[-2].value
            if isinstance(exponent, float) and exponent > 0:
                power = [exponent, StackOperation(np.power, 2)]
                del self.tokens[-2:]
        if self.tokens[-1].symbol == "(":
            self._enclosed(self.tokens.pop().text, count)
        elif count > 1:
            raise self._needs_two_error()
        else:
            self.expression(ADJACENT)
        self.steps += [StackOperation(operation, count), *power]

    def _needs_two_error(self) -> InputError:
        return InputError(tr("min and max take two values, as in max(0; x)."))

    def _misplaced_error(self, token: _FormulaToken) -> InputError:
        if not token.text:
            return InputError(tr("The formula is not finished: a number or a column must follow."))
        return InputError(tr("“{text}” is out of place in the formula.", text=token.text.strip()))
