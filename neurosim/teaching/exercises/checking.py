"""Checking the numbers that a student has typed into the blanks of a step table.

A number is *right* if it agrees with the engine's, allowing for rounding. It *follows* if the
correct formula gives it from the student's own earlier numbers, even wrong ones. The lesson pane
uses this to give hints, and `credit.py` to give points.
"""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, SupportsFloat

from neurosim.engine.activations import ACTIVATIONS
from neurosim.language import InputError, read_number, tr
from neurosim.teaching.exercises.blanks import Blank, batch_column
from neurosim.teaching.exercises.slips import Slip, first_line, reminder, usual_slips
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.notation.formulas import Term
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.step_table import StepTable

# These are worked out on the way to a new weight, whether or not a table asks for them.
INTERMEDIATE_KINDS = ("change", "gradient", "passed", "mean", "square")
# Where no question asks for one of these, it is derived from the student's earlier numbers too.
_DERIVED_KINDS = ("inner", "sum", "output", "miss", "error", "slope", "delta")
# Deriving them through all of a larger network would take too long.
_MOST_DERIVED_UNITS = 48

# The whole part, the decimals and the exponent. A whole number alone is taken to be exact.
_ROUNDED = re.compile(r"[-+−]?([0-9]*)(?=[.,eE])(?:[.,]([0-9]+))?(?:[eE]([-+−]?[0-9]{1,2}))?")
_IN_BRACKETS = re.compile(r"\(\s*(.*?)\s*\)")
# Keyboards and phones put any of these dashes for a minus, and people leave a space after it.
_MINUS = re.compile(r"^[-\u2010-\u2015\u2212]\s*")


class Judgement(NamedTuple):
    """What a student is told about one answer: that it is right, or else a hint."""

    right: bool
    hint: str = ""


@lru_cache(maxsize=4096)
def plain_number(text: str) -> str:
    """Rewrite `- 1`, `(-1)` or `—1` as `-1`. The web page's script accepts the same forms."""
    text = text.strip()
    if len(text) < 200 and (match := _IN_BRACKETS.fullmatch(text)):
        text = match[1]
    return _MINUS.sub("-", text)


def split_answers(text: str, count: int) -> list[str]:
    """Split what was typed into one cell into `count` numbers, or raise InputError."""
    parts = re.split(r"\s*;\s*|,?\s+", text.strip().strip("()")) if count > 1 else [text.strip()]
    if len(parts) != count:
        raise InputError(tr("Type {n} numbers, with ; between them.", n=count))
    numbers = [plain_number(part) for part in parts]
    for number in numbers:
        read_number(number)
    return numbers


def agrees(text: str, value: SupportsFloat) -> bool:
    """Return whether a typed number is this value, exactly or fairly rounded.

    It must have at least two decimals or two significant figures. From two figures up the last may
    be off by one, as when a calculator's display is cut short.
    """
    typed = read_number(text)
    exact = float(value)
    if math.isclose(typed, exact, rel_tol=1e-9, abs_tol=1e-12):
        return True
    # 0.50002 to four decimals is 0.5000, and the zeros may be left off.
    if typed == round(exact, 4):
        return True
    match = _ROUNDED.fullmatch(text.strip())
    if not match or not math.isfinite(exact):
        return False
    whole, fraction, exponent = match.groups(default="")
    decimals = len(fraction) - int(read_number(exponent or "0"))
    figures = len((whole + fraction).lstrip("0"))
    if math.isclose(round(exact, decimals), exact, rel_tol=1e-9):
        # There was nothing to round.
        return False
    error_in_last_digit: float = abs(typed - exact) * 10**decimals
    if figures >= 2:
        return error_in_last_digit < 1
    return error_in_last_digit <= 0.5 and (decimals >= 3 or (decimals == 2 and figures == 1))


class AnswerSheet:
    """One student's typed numbers for a step table, and the checks that can be made on them."""

    def __init__(
        self, table: StepTable, answers: Mapping[str, str], derives_unwritten: bool = True
    ) -> None:
        """`answers` maps `str(blank)` to what was typed.

        With `derives_unwritten`, a unit's number that the student did not write down is worked out
        from their earlier answers. Without it, they are taken to have had the engine's value.
        """
        self.table = table
        self.answers = answers
        self._derives_unwritten = derives_unwritten and len(table.units) <= _MOST_DERIVED_UNITS
        # These are caches, since marking asks for each many times.
        self._texts: dict[Blank, str] = {}
        self._worked: dict[Blank, float] = {}
        self._formulas: dict[Blank, Term | None] = {}

    def answer(self, blank: Blank) -> str:
        """Return what was typed into a blank, or "" if that is not a number."""
        if blank not in self._texts:
            text = self.answers.get(str(blank), "")
            try:
                read_number(text)
            except InputError:
                text = ""
            self._texts[blank] = text
        return self._texts[blank]

    def value(self, blank: Blank) -> float:
        """Return the engine's value for a blank."""
        return float(self.table.trace_view(blank.example).value(blank.quantity))

    def is_right(self, blank: Blank) -> bool:
        """Return whether an answer is the engine's, or differs only through earlier rounding."""
        text = self.answer(blank)
        if not text:
            return False
        value = self.value(blank)
        if agrees(text, value):
            return True
        if self._has_exact_arithmetic(blank):
            return False
        is_close = abs(read_number(text) - value) <= 0.02 * max(abs(value), 0.05)
        return is_close and any(
            not math.isclose(worked, value, rel_tol=1e-9)
            and agrees(text, worked)
            and self._has_nearly_right_operands(blank)
            for worked in self._results_from_own_numbers(blank)
        )

    def follows(self, blank: Blank) -> bool:
        """Return whether an answer is what the student's earlier numbers give, right or wrong."""
        text = self.answer(blank)
        if not text:
            return False
        return any(agrees(text, worked) for worked in self._results_from_own_numbers(blank))

    def judge(self, blank: Blank, tries: int = 1) -> Judgement:
        """Judge an answer. From the second wrong try on, the hint also begins the working."""
        if self.is_right(blank):
            return Judgement(True)
        hint = self._hint(blank)
        if tries > 1:
            hint += "\n" + self._start_of_working(blank)
        return Judgement(False, hint)

    def usual_slip(self, blank: Blank) -> str:
        """Return the hint for the usual slip that gives this answer, or "" if none does."""

        def engine_value(example: int, quantity: Quantity) -> float:
            return self.value(Blank(example, quantity))

        text = self.answer(blank)
        slips = usual_slips(self.table, blank, engine_value)
        return next((slip.hint for slip in slips if agrees(text, slip.value)), "")

    def worked(self, blank: Blank) -> float:
        """Return what the right rule gives from the student's own earlier numbers."""
        if blank not in self._worked:
            self._worked[blank] = next(self._results_from_own_numbers(blank), math.nan)
        return self._worked[blank]

    def possible_slips(self, blank: Blank) -> Iterator[Slip]:
        """Yield what each usual slip gives from the student's own earlier numbers."""
        worked = self.worked(blank)

        def value_before_slip(example: int, quantity: Quantity) -> float:
            if (example, quantity) == blank:
                return worked
            return self._student_value(example, quantity)

        return usual_slips(self.table, blank, value_before_slip)

    def operands(self, blank: Blank) -> Iterator[tuple[Blank, float]]:
        """Yield each number that a blank is worked out from, with the student's value for it."""
        formula = self._formula(blank)
        if not formula:
            return
        example = blank.example
        for operand in dict.fromkeys(formula.operands()):
            yield self._blank_of(example, operand), self._student_value(example, operand)

    def _formula(self, blank: Blank) -> Term | None:
        if blank not in self._formulas:
            trace_view = self.table.trace_view(blank.example)
            self._formulas[blank] = general_formula(trace_view, blank.quantity)
        return self._formulas[blank]

    def _has_exact_arithmetic(self, blank: Blank) -> bool:
        """Return whether the engine computes in exact fractions, so that nothing is rounded."""
        return self.table.trace_view(blank.example).formatter.architecture.dtype == "object"

    def _hint(self, blank: Blank) -> str:
        if hint := self.usual_slip(blank):
            return hint
        quantity = blank.quantity
        trace_view = self.table.trace_view(blank.example)
        value = self.value(blank)
        if quantity.kind == "new":
            # A new weight is always near the old one, so it is the change that must be close.
            margin = 0.1 * float(trace_view.value(quantity.with_kind("change")))
        else:
            margin = 0.02 * value
        may_round = not self._has_exact_arithmetic(blank)
        if may_round and abs(read_number(self.answer(blank)) - value) < abs(margin):
            return tr("Close. Keep more decimals as you go.")
        return tr("Not yet.") + " " + reminder(trace_view, quantity)

    def _start_of_working(self, blank: Blank) -> str:
        """Return the formula that a student should begin from, with its numbers put in."""
        trace_view = self.table.trace_view(blank.example)
        quantity = blank.quantity
        if quantity.kind == "output":
            # An output's working begins with its sum, and a step's own line is its answer.
            weighted_sum = quantity.with_kind("sum")
            is_step = ACTIVATIONS[trace_view.activation(quantity)].is_step
            if is_step or not self.answer(Blank(blank.example, weighted_sum)):
                return first_line(trace_view, weighted_sum)
        return first_line(trace_view, quantity)

    def _has_nearly_right_operands(self, blank: Blank) -> bool:
        trace_view = self.table.trace_view(blank.example)
        formula = explain(trace_view, blank.quantity).formula
        if not formula:
            return True
        for operand in formula.operands():
            student_value = self._student_value(blank.example, operand)
            engine_value = float(trace_view.value(operand))
            if not abs(student_value - engine_value) <= 0.01 * max(abs(engine_value), 1):
                return False
        return True

    def _student_value(self, example: int, quantity: Quantity) -> float:
        """Return the student's answer for a quantity, or else what their other answers give."""
        trace_view = self.table.trace_view(example)
        blank = self._blank_of(example, quantity)
        if text := self.answer(blank):
            return read_number(text)
        is_derived = self._derives_unwritten and quantity.kind in _DERIVED_KINDS
        if is_derived or quantity.kind in INTERMEDIATE_KINDS:
            return self.worked(blank)
        return float(trace_view.value(quantity))

    def _blank_of(self, example: int, operand: Quantity) -> Blank:
        """Return the blank in which the student wrote an operand of this example's batch."""
        compiled = self.table.compiled
        batch_start = compiled.step_at(compiled.updates_at(example))
        if operand.kind == "weight" and batch_start > 0:
            # It was written as a new weight, at the last example of the batch before.
            previous = batch_start - 1
            column = batch_column(compiled, previous)
            return Blank(previous, operand._replace(kind="new", example=column))
        if operand.kind in WEIGHT_KINDS:
            return Blank(example, operand)
        return Blank(batch_start + operand.example, operand)

    def _results_from_own_numbers(self, blank: Blank) -> Iterator[float]:
        """Yield each value that a correct calculation could give from the student's numbers."""
        example, quantity = blank
        trace_view = self.table.trace_view(example)
        # The student's numbers may fall in another case of a formula than the engine's, so it is
        # the general formula that is used. But a loss's case is set by its target, which is given.
        if quantity.kind == "loss":
            formula = explain(trace_view, quantity).formula
        else:
            formula = self._formula(blank)
        if formula is None:
            yield float(trace_view.value(quantity))
            return

        def as_written(operand: Quantity) -> float:
            return self._student_value(example, operand)

        def as_displayed(operand: Quantity) -> float:
            return round(as_written(operand), trace_view.formatter.notation.digits)

        def from_written_error(operand: Quantity) -> float:
            # The update's formula has target − output, where a student takes the error they wrote.
            if operand.kind in ("output", "sum"):
                return as_written(operand.with_kind("target")) - as_written(
                    operand.with_kind("miss")
                )
            return as_written(operand)

        if quantity.kind == "change" and trace_view.formatter.compiled.is_perceptron_or_adaline:
            readings = (from_written_error, as_written)
        else:
            readings = (as_written, as_displayed)
        for value_of in readings:
            with contextlib.suppress(ArithmeticError, ValueError):
                yield formula.evaluate(value_of)
        if self._derives_unwritten:
            # The student may have had the right value for a number that they did not write down.
            trusting = AnswerSheet(self.table, self.answers, derives_unwritten=False)
            yield from trusting._results_from_own_numbers(blank)
