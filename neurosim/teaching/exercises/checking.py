"""Whether a student's numbers are right, or at least follow from their own earlier ones."""

import contextlib
import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from neurosim.engine.activations import ACTIVATIONS
from neurosim.language import InputError, read_number, tr
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.slips import Slip, first_line, reminder, usual_slips
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.notation.formulas import Term
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.step_table import StepTable

# The whole part, the decimals and the exponent. A whole number alone is taken to be exact.
_ROUNDED = re.compile(r"[-+−]?([0-9]*)(?=[.,eE])(?:[.,]([0-9]+))?(?:[eE]([-+−]?[0-9]{1,2}))?")
# These are worked out on the way to a new weight, whether or not a table asks for them.
BETWEEN = ("change", "gradient", "passed", "mean", "square")
# A slip is carried through these too, where no question asks for them.
_DERIVED = ("inner", "sum", "output", "miss", "error", "slope", "delta")
_MOST_DERIVED_UNITS = 48
_IN_BRACKETS = re.compile(r"\(\s*(.*?)\s*\)")
# Keyboards and phones put any of these dashes for a minus, and people leave a space after it.
_MINUS = re.compile(r"^[-\u2010-\u2015\u2212]\s*")


class Judgement(NamedTuple):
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
    """The numbers typed into one cell. Raises InputError for any that is not one."""
    parts = re.split(r"\s*;\s*|,?\s+", text.strip().strip("()")) if count > 1 else [text.strip()]
    if len(parts) != count:
        raise InputError(tr("Type {n} numbers, with ; between them.", n=count))
    parts = [plain_number(part) for part in parts]
    for part in parts:
        read_number(part)
    return parts


def agrees(text: str, value: Any) -> bool:
    """Exactly, or by honest rounding: to two decimals or to two figures, or finer.

    From two figures up the last may be off by one, as when a calculator's display is cut short.
    """
    typed, value = read_number(text), float(value)
    if math.isclose(typed, value, rel_tol=1e-9, abs_tol=1e-12):
        return True
    # 0.50002 to four decimals is 0.5000, and the zeros may be left off.
    if typed == round(value, 4):
        return True
    match = _ROUNDED.fullmatch(text.strip())
    if not match or not math.isfinite(value):
        return False
    whole, fraction, exponent = match[1], match[2] or "", match[3] or "0"
    decimals = len(fraction) - int(read_number(exponent))
    figures = len((whole + fraction).lstrip("0"))
    if math.isclose(round(value, decimals), value, rel_tol=1e-9):
        # There was nothing to round.
        return False
    miss: float = abs(typed - value) * 10**decimals
    if figures >= 2:
        return miss < 1
    return miss <= 0.5 and (decimals >= 3 or (decimals == 2 and figures == 1))


class AnswerSheet:
    """A student's answers for a run, by blank."""

    def __init__(self, table: StepTable, answers: Mapping[str, str], derives: bool = True) -> None:
        """Unless it `derives`, a unit's number that was not written down is the engine's."""
        self.table, self.answers = table, answers
        # Going back through all of a large network would take too long.
        self._derives = derives and len(table.units) <= _MOST_DERIVED_UNITS
        # Marking asks for each of these many times.
        self._texts: dict[Blank, str] = {}
        self._worked: dict[Blank, float] = {}
        self._formulas: dict[Blank, Term | None] = {}

    def answer(self, blank: Blank) -> str:
        """Whatever is no number counts as no answer."""
        if blank not in self._texts:
            try:
                read_number(text := self.answers.get(str(blank), ""))
            except InputError:
                text = ""
            self._texts[blank] = text
        return self._texts[blank]

    def value(self, blank: Blank) -> float:
        """The engine's."""
        return float(self.table.trace_view(blank.example).value(blank.quantity))

    def is_right(self, blank: Blank) -> bool:
        """It is the engine's number, or what the rounded numbers before it give."""
        if not (text := self.answer(blank)):
            return False
        trace_view, value = self.table.trace_view(blank.example), self.value(blank)
        if agrees(text, value):
            return True
        if trace_view.formatter.architecture.dtype == "object":
            return False
        return abs(read_number(text) - value) <= 0.02 * max(abs(value), 0.05) and any(
            not math.isclose(worked, value, rel_tol=1e-9)
            and agrees(text, worked)
            and self._rests_on_right(blank)
            for worked in self._from_own_numbers(blank)
        )

    def follows(self, blank: Blank) -> bool:
        """It is what the student's own earlier numbers give, whether or not those are right."""
        text = self.answer(blank)
        return bool(text) and any(agrees(text, worked) for worked in self._from_own_numbers(blank))

    def judge(self, blank: Blank, tries: int = 1) -> Judgement:
        """From the second wrong try on, the hint also has the first line of the working."""
        if self.is_right(blank):
            return Judgement(True)
        trace_view, q = self.table.trace_view(blank.example), blank.quantity
        is_step = ACTIVATIONS[trace_view.activation(q)].jump
        # An output's working begins with its sum, and a step's own line is its answer.
        if q.kind == "output" and (is_step or not self.answer(Blank(blank.example, q.like("sum")))):
            q = q.like("sum")
        return Judgement(False, self._hint(blank) + f"\n{first_line(trace_view, q)}" * (tries > 1))

    def usual_slip(self, blank: Blank) -> str:
        """The hint for the usual slip that gives this answer, if one does."""
        text = self.answer(blank)
        slips = usual_slips(self.table, blank, lambda example, q: self.value(Blank(example, q)))
        return next((slip.hint for slip in slips if agrees(text, slip.value)), "")

    def worked(self, blank: Blank) -> float:
        """Return what the right rule gives from the student's own earlier numbers."""
        if blank not in self._worked:
            self._worked[blank] = next(self._from_own_numbers(blank), math.nan)
        return self._worked[blank]

    def possible_slips(self, blank: Blank) -> Iterator[Slip]:
        """Yield what each usual slip gives from the student's own earlier numbers."""
        worked = self.worked(blank)

        def in_hand(example: int, q: Quantity) -> float:
            return worked if (example, q) == blank else self._own(example, q)

        return usual_slips(self.table, blank, in_hand)

    def operands(self, blank: Blank) -> Iterator[tuple[Blank, float]]:
        """The numbers that one is worked from, and what the student had in hand for each."""
        formula = self._formula(blank)
        for q in dict.fromkeys(formula.operands()) if formula else ():
            yield self._blank_of(blank.example, q), self._own(blank.example, q)

    def _formula(self, blank: Blank) -> Term | None:
        if blank not in self._formulas:
            trace_view = self.table.trace_view(blank.example)
            self._formulas[blank] = general_formula(trace_view, blank.quantity)
        return self._formulas[blank]

    def _hint(self, blank: Blank) -> str:
        text, trace_view = self.answer(blank), self.table.trace_view(blank.example)
        if hint := self.usual_slip(blank):
            return hint
        value = self.value(blank)
        # A new weight is always near the old one, so it is the change that must be close.
        q = blank.quantity
        room = 0.1 * float(trace_view.value(q.like("change"))) if q.kind == "new" else 0.02 * value
        if trace_view.formatter.architecture.dtype != "object" and abs(
            read_number(text) - value
        ) < abs(room):
            return tr("Close. Keep more decimals as you go.")
        return tr("Not yet.") + " " + reminder(trace_view, q)

    def _rests_on_right(self, blank: Blank) -> bool:
        trace_view = self.table.trace_view(blank.example)
        formula = explain(trace_view, blank.quantity).formula
        for q in formula.operands() if formula else ():
            own, true = self._own(blank.example, q), float(trace_view.value(q))
            if not abs(own - true) <= 0.01 * max(abs(true), 1):
                return False
        return True

    def _own(self, example: int, q: Quantity) -> float:
        """What the student had in hand: their answer, or else what their answers give."""
        trace_view, blank = self.table.trace_view(example), self._blank_of(example, q)
        if text := self.answer(blank):
            return read_number(text)
        if q.kind in BETWEEN or (self._derives and q.kind in _DERIVED):
            return self.worked(blank)
        return float(trace_view.value(q))

    def _blank_of(self, example: int, q: Quantity) -> Blank:
        """Where an operand of this example's batch is answered. A weight is the last batch's."""
        compiled = self.table.compiled
        first = compiled.step_at(compiled.updates_at(example))
        if q.kind == "weight" and first:
            column = (first - 1) % compiled.training_count % compiled.batch
            return Blank(first - 1, q._replace(kind="new", example=column))
        return Blank(example if q.kind in WEIGHT_KINDS else first + q.example, q)

    def _from_own_numbers(self, blank: Blank) -> Iterator[float]:
        (example, q), trace_view = blank, self.table.trace_view(blank.example)
        # The student's own numbers may fall in another case. A loss's case is set by its target.
        formula = explain(trace_view, q).formula if q.kind == "loss" else self._formula(blank)

        def own(operand: Quantity) -> float:
            return self._own(example, operand)

        def shown(operand: Quantity) -> float:
            return round(own(operand), trace_view.formatter.notation.digits)

        def by_own_error(operand: Quantity) -> float:
            """The update is written with target − output, and a student takes their own error."""
            if operand.kind in ("output", "sum"):
                return own(operand.like("target")) - own(operand.like("miss"))
            return own(operand)

        if formula is None:
            yield float(trace_view.value(q))
            return
        stepped = q.kind == "change" and trace_view.formatter.compiled.has_step_rule
        for value_of in (by_own_error, own) if stepped else (own, shown):
            with contextlib.suppress(ArithmeticError, ValueError):
                yield formula.evaluate(value_of)
        if self._derives:
            # The student may have had the right value for a number that they did not write down.
            yield from AnswerSheet(self.table, self.answers, derives=False)._from_own_numbers(blank)
