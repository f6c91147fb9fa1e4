"""Telling a wrong rule, which a student uses every time, from a slip, which they make once.

A table uses each of its formulas in several cells. A student holds a wrong rule if they got a
formula wrong at least twice, and no cell shows that they know the right one. One wrong cell is
always a slip, even if the table has no other chance to use its formula.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from neurosim.language import read_number
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.exercises.checking import AnswerSheet, agrees
from neurosim.teaching.notation.quantities import WEIGHT_KINDS

# "carried" is wrong, but follows from the student's own earlier numbers.
Finding = Literal["right", "carried", "slip", "blank"]

_LEAST_USES = 2


def holds_wrong_rule(sheet: AnswerSheet, findings: Mapping[Blank, Finding]) -> bool:
    slips = [blank for blank, found in findings.items() if found == "slip"]
    counts = Counter(formula for blank in slips for formula in _formulas_of(sheet, blank))
    for formula in (formula for formula, count in counts.items() if count >= _LEAST_USES):
        cells = [blank for blank in findings if formula in _formulas_of(sheet, blank)]
        wrong = [blank for blank in cells if findings[blank] == "slip"]
        # A cell that is right without following from the student's own numbers proves nothing.
        sound = [blank for blank in cells if blank not in wrong and sheet.follows(blank)]
        if _is_never_right(sheet, wrong, sound) or _repeats_a_usual_slip(sheet, wrong, sound):
            return True
    return False


def _formulas_of(sheet: AnswerSheet, blank: Blank) -> Iterator[object]:
    """Yield a name for each formula that a student would say this cell is a case of."""
    trace_view, q = sheet.table.trace_view(blank.example), blank.quantity
    if q.kind in WEIGHT_KINDS:
        # A student may be wrong about all of them, or only about the biases or the weights.
        yield q.kind
        yield q.kind, trace_view.formatter.is_bias(q.layer, q.source)
    elif q.kind == "inner":
        yield q.kind, trace_view.formatter.architecture.inner[q.source].symbol
    elif q.kind == "sum":
        yield q.kind, trace_view.formatter.architecture.specs[q.layer].kind
    elif q.kind in ("output", "slope"):
        yield q.kind
        yield q.kind, trace_view.activation(q)
    else:
        # The errors of an output come from its loss, and those of a hidden unit from above.
        yield q.kind, trace_view.loss_of(q)


def _is_never_right(sheet: AnswerSheet, wrong: list[Blank], sound: list[Blank]) -> bool:
    """Find a wrong rule of any kind, by its failing wherever there was something to work out."""
    if all(_is_rounded(sheet, blank) for blank in wrong):
        return False
    if not all(_is_trivial(sheet, blank) for blank in sound):
        return False
    return not sound or sum(not _is_trivial(sheet, blank) for blank in wrong) >= _LEAST_USES


def _is_rounded(sheet: AnswerSheet, blank: Blank) -> bool:
    """Tell whether a slip is only the right number with too few decimals."""
    return read_number(sheet.answer(blank)) == round(sheet.worked(blank), 1) != 0


def _is_trivial(sheet: AnswerSheet, blank: Blank) -> bool:
    """Tell whether the cell is 0 or an unchanged weight, which most wrong rules get right too."""
    if blank.quantity.kind == "new":
        blank = blank._replace(quantity=blank.quantity.like("change"))
    return math.isclose(sheet.worked(blank), 0, abs_tol=1e-9)


def _repeats_a_usual_slip(sheet: AnswerSheet, wrong: list[Blank], sound: list[Blank]) -> bool:
    """Find a known wrong rule, even where it happens to give some of the right numbers."""

    def rules(blank: Blank, fitting: bool) -> set[str]:
        """Return the wrong rules that give the student's number, or those that do not."""
        text = sheet.answer(blank)
        return {k.rule for k in sheet.possible_slips(blank) if agrees(text, k.value) == fitting}

    uses = Counter(rule for blank in wrong for rule in rules(blank, fitting=True))
    repeated = {rule for rule, count in uses.items() if count >= _LEAST_USES}
    for blank in sound if repeated else ():
        repeated -= rules(blank, fitting=False)
    return bool(repeated)
