"""Partial credit: what share of a question's points a student's numbers earn.

A slip costs only its own cell, and the cells that follow correctly from it still count. But a guess
must earn next to nothing. Much of a table is 0, or a copy of the cell before, and a guess gets
those right. So such an *easy* cell counts only when the cells that it rests on were worked out. A
wrong rule that is used every time is no slip, and limits what the whole table can earn.
"""

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from neurosim.language import read_number
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import INTERMEDIATE_KINDS, AnswerSheet
from neurosim.teaching.exercises.wrong_rules import Finding, holds_wrong_rule

# The largest share of its points that a table with a wrong rule can earn.
MOST_WITH_WRONG_RULE = 0.4

# This many slips may be carried through at no further cost. Each one more halves what is carried.
_FREE_SLIPS = 2
# A table earns nothing if this share of its answers is one number, wrong in this many cells.
_REPEATED_SHARE = 0.8
_REPEATED_WRONG_CELLS = 3

# Each number that a cell is worked out from, with the student's value for it.
_Operands = list[tuple[Blank, float]]


class Credit(NamedTuple):
    """The result of marking the numbers of one question."""

    findings: dict[Blank, Finding]
    # The share of the points that the cells earn, taken one by one.
    by_cells: float
    # Whether a wrong rule takes points away from those.
    has_wrong_rule: bool = False

    @property
    def share(self) -> float:
        """The share of the question's points that is earned, from 0 to 1."""
        return min(self.by_cells, MOST_WITH_WRONG_RULE) if self.has_wrong_rule else self.by_cells


def credit_for(sheet: AnswerSheet, blanks: Sequence[Blank]) -> Credit:
    """Mark a student's answers to these blanks, which are in the order of working."""
    findings = {blank: _finding(sheet, blank) for blank in blanks}
    counts = Counter(findings.values())
    if counts["right"] == len(findings) or counts["blank"] == len(findings):
        return Credit(findings, counts["right"] / len(findings))
    if _is_filled_with_one_number(sheet, findings):
        return Credit(findings, 0)
    share = _share_by_cells(sheet, findings)
    is_limited = share > MOST_WITH_WRONG_RULE and holds_wrong_rule(sheet, findings)
    return Credit(findings, share, has_wrong_rule=is_limited)


def _finding(sheet: AnswerSheet, blank: Blank) -> Finding:
    if not sheet.answer(blank):
        return "blank"
    if sheet.is_right(blank):
        return "right"
    return "carried" if sheet.follows(blank) else "slip"


def _is_filled_with_one_number(sheet: AnswerSheet, findings: dict[Blank, Finding]) -> bool:
    typed = {
        blank: read_number(sheet.answer(blank))
        for blank, finding in findings.items()
        if finding != "blank"
    }
    commonest, count = Counter(typed.values()).most_common(1)[0]
    wrong = sum(value == commonest and findings[blank] != "right" for blank, value in typed.items())
    return (
        count >= _REPEATED_SHARE * len(typed)
        and count > _REPEATED_WRONG_CELLS
        and wrong >= _REPEATED_WRONG_CELLS
    )


def _share_by_cells(sheet: AnswerSheet, findings: dict[Blank, Finding]) -> float:
    """Return the share of the cells that count, as the module's docstring describes."""
    answered = {blank for blank, finding in findings.items() if finding != "blank"}
    operands = {blank: list(sheet.operands(blank)) for blank in findings}
    easy = {blank for blank in answered if _is_easy(sheet, blank, operands[blank])}
    rests_on = {blank: set(_asked_operands(sheet, operands[blank], findings)) for blank in findings}

    slips = sum(findings[blank] == "slip" for blank in answered)
    # A number that was used but not written is a slip too, unless it is a 0.
    unwritten = {operand for blank in answered for operand in rests_on[blank]} - answered
    slips += sum(sheet.value(blank) != 0 for blank in unwritten)
    hard_cells_done = sum(findings[blank] != "slip" for blank in answered - easy)
    if slips > _FREE_SLIPS and hard_cells_done == 0:
        return 0

    def counting_cells(forgive_slips: bool) -> int:
        """Return how many cells count, with or without those that rest on a slip."""
        worked_out: set[Blank] = set()
        for blank, finding in findings.items():
            is_good = finding == "right" or (forgive_slips and finding == "carried")
            stands_alone = is_good and blank not in easy
            # An easy cell, a forgiven one or an omitted 0 is as good as what it rests on.
            is_acceptable = (
                is_good or forgive_slips or (finding == "blank" and sheet.value(blank) == 0)
            )
            if stands_alone or (is_acceptable and rests_on[blank] <= worked_out):
                worked_out.add(blank)
        return sum(findings[blank] in ("right", "carried") for blank in worked_out)

    right_cells = counting_cells(forgive_slips=False)
    carried_cells = 0
    # Carrying a slip must have taken some work too.
    if slips <= max(hard_cells_done, 1):
        carried_cells = counting_cells(forgive_slips=True) - right_cells
    worth_of_carried = 0.5 ** max(slips - _FREE_SLIPS, 0)
    return (right_cells + carried_cells * worth_of_carried) / len(findings)


def _is_easy(sheet: AnswerSheet, blank: Blank, operands: _Operands) -> bool:
    """Return whether an answer could be a guess: 0, a copy of an operand, or a perceptron's ±1."""
    typed = read_number(sheet.answer(blank))
    kind = blank.quantity.kind
    if typed == 0:
        return True
    if (
        sheet.table.compiled.is_perceptron_or_adaline
        and kind in ("output", "miss")
        and abs(typed) == 1
    ):
        return True
    return kind in ("new", "output") and any(
        math.isclose(typed, value, abs_tol=1e-12) for _, value in operands
    )


def _asked_operands(
    sheet: AnswerSheet, operands: Iterable[tuple[Blank, float]], asked: Container[Blank]
) -> Iterator[Blank]:
    """Yield the operands that are asked for, looking through the intermediate ones that are not."""
    for operand, _ in operands:
        if operand in asked:
            yield operand
        elif operand.quantity.kind in INTERMEDIATE_KINDS:
            yield from _asked_operands(sheet, list(sheet.operands(operand)), asked)
