"""What a student's numbers earn. A slip costs its own cell, and a guess earns next to nothing.

Much of a table is 0, or a copy of the cell before, and a guess gets those right. So such an easy
cell counts only when the cells that it rests on were worked out. A wrong rule that is used every
time is no slip, and limits what the whole table can earn.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from neurosim.language import read_number
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import BETWEEN, AnswerSheet
from neurosim.teaching.exercises.wrong_rules import Finding, holds_wrong_rule
from neurosim.teaching.lessons.questions import Question

MOST_WITH_WRONG_RULE = 0.4

# So many slips may be carried through for nothing. Each further one halves what is carried.
_FREE_SLIPS = 2
# A table is no working if this share of it is one number, which is often wrong.
_MOSTLY, _OFTEN = 0.8, 3


class Credit(NamedTuple):
    findings: dict[Blank, Finding]
    # The share of the points that the cells earn, taken one by one.
    by_cells: float
    # A wrong rule takes points away from those.
    has_wrong_rule: bool = False

    @property
    def share(self) -> float:
        return min(self.by_cells, MOST_WITH_WRONG_RULE) if self.has_wrong_rule else self.by_cells


def credit(question: Question, answers: Mapping[str, str]) -> Credit:
    return credit_for(question.sheet(answers), question.all_blanks)


def credit_for(sheet: AnswerSheet, blanks: Sequence[Blank]) -> Credit:
    findings = {blank: _finding(sheet, blank) for blank in blanks}
    counts = Counter(findings.values())
    if counts["right"] == len(findings) or counts["blank"] == len(findings):
        return Credit(findings, counts["right"] / len(findings))
    if _is_filled_alike(sheet, findings):
        return Credit(findings, 0)
    share = _share(sheet, findings)
    is_limited = share > MOST_WITH_WRONG_RULE and holds_wrong_rule(sheet, findings)
    return Credit(findings, share, is_limited)


def _finding(sheet: AnswerSheet, blank: Blank) -> Finding:
    if not sheet.answer(blank):
        return "blank"
    return "right" if sheet.is_right(blank) else "carried" if sheet.follows(blank) else "slip"


def _is_filled_alike(sheet: AnswerSheet, findings: dict[Blank, Finding]) -> bool:
    typed = {b: read_number(sheet.answer(b)) for b, found in findings.items() if found != "blank"}
    ((usual, count),) = Counter(typed.values()).most_common(1)
    wrong = sum(value == usual and findings[b] != "right" for b, value in typed.items())
    return count >= _MOSTLY * len(typed) and wrong >= _OFTEN and count > _OFTEN


def _share(sheet: AnswerSheet, findings: dict[Blank, Finding]) -> float:
    given = {blank for blank, found in findings.items() if found != "blank"}
    operands = {blank: [*sheet.operands(blank)] for blank in findings}
    easy = {blank for blank in given if _is_easy(sheet, blank, operands[blank])}
    rests_on = {blank: [*_asked(sheet, operands[blank], findings)] for blank in findings}
    # A number that was used but not written is a slip too, unless it is a 0.
    used = {each for blank in given for each in rests_on[blank]} - given
    slips = sum(findings[blank] == "slip" for blank in given) + sum(
        map(bool, map(sheet.value, used))
    )
    hard = sum(findings[blank] != "slip" for blank in given - easy)
    if slips > _FREE_SLIPS and not hard:
        return 0

    def earned(forgiving: bool) -> int:
        worked: set[Blank] = set()
        for blank, found in findings.items():
            is_good = found == "right" or (forgiving and found == "carried")
            is_passed = is_good or forgiving or (found == "blank" and not sheet.value(blank))
            if (is_good and blank not in easy) or (is_passed and worked >= {*rests_on[blank]}):
                worked.add(blank)
        return sum(findings[blank] in ("right", "carried") for blank in worked)

    own = earned(False)
    # Carrying a slip must have taken some work too.
    carried = earned(True) - own if slips <= max(hard, 1) else 0
    return (own + carried * 0.5 ** max(slips - _FREE_SLIPS, 0)) / len(findings)


def _is_easy(sheet: AnswerSheet, blank: Blank, operands: list[tuple[Blank, float]]) -> bool:
    typed = read_number(sheet.answer(blank))
    is_level = sheet.table.compiled.has_step_rule and blank.quantity.kind in ("output", "miss")
    copies = blank.quantity.kind in ("new", "output") and any(
        math.isclose(typed, value, abs_tol=1e-12) for _, value in operands
    )
    return not typed or copies or (is_level and abs(typed) == 1)


def _asked(
    sheet: AnswerSheet, operands: list[tuple[Blank, float]], asked: Mapping[Blank, object]
) -> Iterator[Blank]:
    for operand, _ in operands:
        if operand in asked:
            yield operand
        elif operand.quantity.kind in BETWEEN:
            yield from _asked(sheet, [*sheet.operands(operand)], asked)
